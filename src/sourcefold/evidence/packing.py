"""The best passages of some works, within a budget that covers every character of the block."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from sourcefold.evidence.document import Document
from sourcefold.evidence.excerpts import Excerpts
from sourcefold.evidence.layout import GAP, brief_heading, frame, heading
from sourcefold.evidence.passages import Passage, Passages
from sourcefold.model import UsageError, Work
from sourcefold.query.parser import parse

# A sentence that does not fit is cut in steps, and below the shortest part only if nothing else is shown.
_STEP, _SHORTEST_PART = 12, 60
_USUAL_PASSAGE_TOKENS = 40
_ORDINARY_URL_TOKENS = 100
# Each costs a few more calls of the tokenizer.
_MOST_PASSED_OVER = 3


class Wording(NamedTuple):
    """What a block says besides its entries."""

    guide: str
    account: str


class Packer:
    """Fills a budget with the best passages. It counts the whole block, as token counts do not add up."""

    def __init__(
        self,
        works: Sequence[Work],
        documents: Sequence[Document],
        queries: Sequence[str],
        budget: int,
        count: Callable[[str], int],
        *,
        by_stems: bool = False,
    ) -> None:
        check_budget(budget)
        self._works = works
        self._excerpts = [Excerpts(document, budget // 4) for document in documents]
        # One code block must leave room for the other works.
        largest = budget * 3 // 4 if len(works) == 1 else budget // 2
        terms = [parse(query).terms for query in queries]
        self.passages = Passages(documents, terms, largest, by_stems=by_stems)
        self._budget = budget
        self._count = count
        self._headings = cache(self._heading)

    def filled(self, wordings: Sequence[Wording]) -> str:
        """The block in the first of `wordings` that leaves most of the budget to the evidence."""
        allowance = self._budget // 3 if self._works else self._budget
        for wording in dict.fromkeys(wordings):
            bare = self._render(wording, [])
            if (cost := self._count(bare)) <= allowance:
                break
        if cost > self._budget:
            raise too_small(self._budget)
        return self._fill(wording, cost) or self._fill(wording, cost, brief=True) or bare

    def _fill(self, wording: Wording, bare_cost: int, *, brief: bool = False) -> str | None:
        # No passage costs less than a token, so no more than these can fit.
        order = list(islice(self.passages.by_worth(), self._budget))

        def cost(passages: Sequence[Passage]) -> int:
            return self._count(self._render(wording, passages, brief=brief))

        chosen, spent, rest = self._extended([], bare_cost, order, cost)
        # If another work's heading does not fit, more passages from the works already shown still may.
        shown = {passage.text for passage in chosen}
        if rest and rest[0].text not in shown:
            chosen, *_ = self._extended(chosen, spent, [each for each in rest if each.text in shown], cost)
        return self._render(wording, chosen, brief=brief) if chosen else None

    def _extended(
        self, chosen: list[Passage], spent: int, more: list[Passage], cost: Callable[[list[Passage]], int]
    ) -> tuple[list[Passage], int, list[Passage]]:
        """`chosen`, then as many of `more` as fit, then what fits of the next; its cost; and the rest."""

        def with_whole(count: int) -> list[Passage]:
            return chosen + more[:count]

        for passed_over in range(_MOST_PASSED_OVER + 1):
            taken, spent = _most(
                lambda n: cost(with_whole(n)), len(more), spent, self._budget, _USUAL_PASSAGE_TOKENS
            )
            chosen, more = with_whole(taken), more[taken:]
            if not (chosen and more and more[0].whole):
                break
            # Code, a formula or a row that does not fit gives way to what does.
            room = self._budget - spent if passed_over < _MOST_PASSED_OVER - 1 else 0
            more = [each for each in more[1:] if not each.whole or self.passages.fits(each, room)]
        if not more:
            return chosen, spent, more
        last = more[0]
        shortest = min(_SHORTEST_PART, self._budget // 4) if chosen else 2 * _STEP

        def with_part(steps: int) -> list[Passage]:
            return (
                [*chosen, self.passages.narrowed(last, shortest + _STEP * (steps - 1))] if steps else chosen
            )

        most_steps = max(0, (last.end - last.start - shortest) // _STEP + 1)
        steps, spent = _most(lambda n: cost(with_part(n)), most_steps, spent, self._budget, _STEP // 4)
        return with_part(steps), spent, [] if steps else more

    def _render(self, wording: Wording, passages: Sequence[Passage], *, brief: bool = False) -> str:
        spans: dict[int, list[tuple[int, int]]] = {}
        for passage in sorted(passages):
            spans.setdefault(passage.text, []).append((passage.start, passage.end))
        entries, cut = [], 0
        for at, chosen in spans.items():
            lines = self._excerpts[at].lines(chosen)
            cut += GAP in lines
            head = brief_heading(self._works[at]) if brief else self._headings(at)
            entries.append("\n".join([head, *lines]))
        total = len(self._works)
        losses = [
            f"{total - len(spans)} of {total} results left out" if len(spans) < total else "",
            f"{cut} shortened" if cut else "",
        ]
        loss = f"To fit the budget: {', '.join(filter(None, losses))}." if any(losses) else ""
        return frame(wording.guide, entries, f"{wording.account} {loss}")

    def _heading(self, at: int) -> str:
        # Ten redirect links of a news aggregator would otherwise use up the default budget.
        affordable = max(_ORDINARY_URL_TOKENS, self._budget // (2 * min(len(self._works), 10)))
        return heading(self._works[at], affordable, self._budget // 8)


def _most(cost: Callable[[int], int], limit: int, base: int, budget: int, usual: int) -> tuple[int, int]:
    """The most items, up to `limit`, that fit the budget, and their cost. `base` is the cost of none.

    A caller's tokenizer may be slow or remote, so the search interpolates, starting from the `usual`
    cost of an item. Every third guess bisects, which bounds the worst case.
    """
    low, low_cost, high, high_cost = 0, base, limit + 1, None
    guesses = 0
    while high - low > 1:
        guesses += 1
        if high_cost is None:
            each = max(low_cost - base, 1) / low if low else usual
            step = max(int((budget - low_cost) / each), 2 ** max(guesses - 3, 0))
        elif guesses % 3:
            step = int((high - low) * (budget - low_cost) / (high_cost - low_cost))
        else:
            step = (high - low) // 2
        guess = min(low + max(step, 1), high - 1)
        if (found := cost(guess)) <= budget:
            low, low_cost = guess, found
        else:
            high, high_cost = guess, found
    return low, low_cost


def check_budget(budget: object) -> None:
    if not isinstance(budget, int) or isinstance(budget, bool) or budget < 1:
        raise UsageError(f"budget must be a positive whole number of tokens, not {budget!r}")


def too_small(budget: int) -> UsageError:
    return UsageError(f"a budget of {budget} tokens is too small to hold anything; give at least 100")
