"""Evidence for a prompt, within a budget that covers every character of it."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from sourcefold.evidence.explaining import not_needed, only_stopped, remarks, totals, verdict, why_no_results
from sourcefold.evidence.layout import GAP, GUIDE, excerpts, frame, heading, quoted
from sourcefold.evidence.passages import Passage, Passages
from sourcefold.evidence.tokens import estimate_tokens
from sourcefold.model import Outcome, Search, Status, UsageError, Work
from sourcefold.query.parser import parse
from sourcefold.text.cleaning import shorten, visible

_TITLE, _SHORT_TITLE = 200, 40
_EXPLANATION = 200
# A sentence that does not fit is cut in steps, and below the shortest part only if nothing else is shown.
_STEP, _SHORTEST_PART = 12, 60
_USUAL_PASSAGE_TOKENS = 40
_ORDINARY_URL_TOKENS = 100
_LAST_BREAKS = [re.compile(rf".*{end}", re.S) for end in (r"\n", r"(?:[.!?](?=\s)|[。！？])", r"\s")]


class _Wording(NamedTuple):
    """What a block says besides its entries."""

    guide: str
    account: str


def build_context(
    search: Search,
    status: Status,
    works: Sequence[Work],
    outcomes: Sequence[Outcome],
    budget: int,
    count_tokens: Callable[[str], int] | None = None,
    notes: Sequence[str] = (),
) -> str:
    """The passages of `works` that best answer the search, then what failed or was left out."""
    accounts = [account.strip() for account in _accounts(search, status, works, outcomes, notes)]
    guide = GUIDE if works else ""
    wordings = [_Wording(guide, each) for each in accounts] + [_Wording("", each) for each in accounts[-3:]]
    block = _Block(works, (search.text, *search.expansions), budget, count_tokens or estimate_tokens)
    return block.filled(wordings)


def document_passages(work: Work, question: str, budget: int) -> str:
    """The passages of one document that best answer `question`."""
    return _Block([work], [question], budget, estimate_tokens).filled([_Wording(GUIDE, ""), _Wording("", "")])


def document_page(work: Work, page: int, budget: int) -> str:
    """One page of a document, counted from 1. The pages of one budget together hold all of its text."""
    _check_budget(budget)
    text = _text_of(work)

    def block(guide: str, head: str, part: str, number: int, pages: int) -> str:
        return frame(guide, ["\n".join([head, *quoted(part)])], f"Page {number} of {pages}.")

    for guide, head in (
        (GUIDE, heading(work, title_length=_TITLE, with_url=True)),
        ("", heading(work, title_length=_TITLE, with_url=True)),
        ("", heading(work, title_length=_SHORT_TITLE, with_url=False)),
        ("", heading(work, title_length=len(GAP), with_url=False)),
    ):
        room = budget - estimate_tokens(block(guide, head, "", len(text), len(text)))
        if room >= max(budget // 3, 10):
            break
    else:
        raise _too_small(budget)
    pages = list(_pages(text, room)) or [""]
    if not 1 <= page <= len(pages):
        raise UsageError(f"there is no page {page}: at this budget the pages run from 1 to {len(pages)}")
    return block(guide, head, pages[page - 1], page, len(pages))


def _pages(text: str, room: int) -> Iterator[str]:
    start, length = 0, room * 4
    while start < len(text):
        while True:
            part = text[start : start + length]
            if start + length < len(text):
                breaks = (pattern.match(part, length * 3 // 4) for pattern in _LAST_BREAKS)
                part = part[: next((found.end() for found in breaks if found), length)]
            cost = estimate_tokens("\n".join(["", *quoted(part)]))
            length = max(1, min(len(part) * room // (cost + 1), room * 8))
            if cost <= room:
                break
        yield part
        start += len(part)


class _Block:
    """Fills a budget with the best passages. It counts the whole block, as token counts do not add up."""

    def __init__(
        self, works: Sequence[Work], queries: Sequence[str], budget: int, count: Callable[[str], int]
    ) -> None:
        _check_budget(budget)
        self._works = works
        self._texts = [_text_of(work) for work in works]
        self._passages = Passages(self._texts, [parse(query).terms for query in queries])
        self._budget = budget
        self._count = count

    def filled(self, wordings: Sequence[_Wording]) -> str:
        """The block in the first of `wordings` that leaves most of the budget to the evidence."""
        allowance = self._budget // 3 if self._works else self._budget
        for wording in dict.fromkeys(wordings):
            bare = self._render(wording, [])
            if (cost := self._count(bare)) <= allowance:
                break
        if cost > self._budget:
            raise _too_small(self._budget)
        return self._fill(wording, cost) or self._fill(wording, cost, brief=True) or bare

    def _fill(self, wording: _Wording, bare_cost: int, *, brief: bool = False) -> str | None:
        # No passage costs less than a token, so no more than these can fit.
        order = list(islice(self._passages.by_worth(), self._budget))

        def cost(passages: Sequence[Passage]) -> int:
            return self._count(self._render(wording, passages, brief=brief))

        chosen, spent = self._extended([], bare_cost, order, cost)
        # If another work's heading does not fit, more passages from the works already shown still may.
        shown = {passage.text for passage in chosen}
        rest = order[len(chosen) :]
        if rest and rest[0].text not in shown and chosen == order[: len(chosen)]:
            chosen, _ = self._extended(chosen, spent, [each for each in rest if each.text in shown], cost)
        return self._render(wording, chosen, brief=brief) if chosen else None

    def _extended(
        self, chosen: list[Passage], spent: int, more: list[Passage], cost: Callable[[list[Passage]], int]
    ) -> tuple[list[Passage], int]:
        """`chosen`, then as many of `more` as fit, then what fits of the next; and the cost of it all."""
        taken, spent = _most(
            lambda n: cost(chosen + more[:n]), len(more), spent, self._budget, _USUAL_PASSAGE_TOKENS
        )
        whole = chosen + more[:taken]
        if taken == len(more):
            return whole, spent
        last = more[taken]
        shortest = min(_SHORTEST_PART, self._budget // 4) if whole else 2 * _STEP

        def with_part(steps: int) -> list[Passage]:
            return [*whole, self._passages.narrowed(last, shortest + _STEP * (steps - 1))] if steps else whole

        most_steps = max(0, (last.end - last.start - shortest) // _STEP + 1)
        steps, spent = _most(lambda n: cost(with_part(n)), most_steps, spent, self._budget, _STEP // 4)
        return with_part(steps), spent

    def _render(self, wording: _Wording, passages: Sequence[Passage], *, brief: bool = False) -> str:
        spans: dict[int, list[tuple[int, int]]] = {}
        for passage in sorted(passages):
            spans.setdefault(passage.text, []).append((passage.start, passage.end))
        entries, cut = [], 0
        for at, chosen in spans.items():
            lines = excerpts(self._texts[at], chosen)
            cut += GAP in lines
            entries.append("\n".join([self._heading(self._works[at], brief), *lines]))
        total = len(self._works)
        losses = [
            f"{total - len(spans)} of {total} results left out" if len(spans) < total else "",
            f"{cut} shortened" if cut else "",
        ]
        loss = f"To fit the budget: {', '.join(filter(None, losses))}." if any(losses) else ""
        return frame(wording.guide, entries, f"{wording.account} {loss}")

    def _heading(self, work: Work, brief: bool) -> str:
        if brief:
            return heading(work, title_length=_SHORT_TITLE, with_url=False)
        # Ten redirect links of a news aggregator would otherwise use up the default budget.
        affordable = max(_ORDINARY_URL_TOKENS, self._budget // (2 * min(len(self._works), 10)))
        with_url = len(work.url) <= affordable or estimate_tokens(work.url) <= affordable
        return heading(work, title_length=_TITLE, with_url=with_url)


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


def _accounts(
    search: Search,
    status: Status,
    works: Sequence[Work],
    outcomes: Sequence[Outcome],
    own_notes: Sequence[str],
) -> list[str]:
    """How the search went, from the fullest account to the shortest."""
    short = [outcome for outcome in outcomes if outcome.fell_short or outcome.truncated or outcome.stale]
    bare = verdict(status, outcomes)
    full = f"{bare} {why_no_results(search, status, outcomes)}"
    brief = shorter = f"{bare} {why_no_results(search, status, outcomes, brief=True)}"
    if unneeded := not_needed(status, outcomes):
        short = [outcome for outcome in short if outcome not in unneeded]
        full += f" Enough was found without {', '.join(each.source for each in unneeded)}."
    if short:
        reasons = "; ".join(f"{outcome.source} ({_reason(outcome)})" for outcome in short)
        names = ", ".join(
            f"{each.source} ({each.error.kind})" if each.error else each.source for each in short
        )
        how = "stopped early" if all(map(only_stopped, short)) else "failed or fell short"
        full += f" Sources that {how}: {reasons}."
        shorter += f" Fell short: {names}."
        if not bare:
            bare = brief = "Some sources fell short."
    beyond = totals(search, works, outcomes)
    counts = f" Results by source: {beyond}." if beyond else ""
    notes = "".join(
        f" Note on {shorten(line, _EXPLANATION, GAP)}." for line in (*own_notes, *remarks(status, outcomes))
    )
    return [full + counts + notes, full + counts, full, shorter + counts, shorter, brief, bare]


def _reason(outcome: Outcome) -> str:
    if outcome.stale:
        return "failed; an old answer stands in"
    if outcome.fell_short:
        return shorten(outcome.explanation, _EXPLANATION, GAP)
    return "covered only part of the period"


def _text_of(work: Work) -> str:
    return visible(work.text or work.snippet).strip()


def _check_budget(budget: object) -> None:
    if not isinstance(budget, int) or isinstance(budget, bool) or budget < 1:
        raise UsageError(f"budget must be a positive whole number of tokens, not {budget!r}")


def _too_small(budget: int) -> UsageError:
    return UsageError(f"a budget of {budget} tokens is too small to hold anything; give at least 100")
