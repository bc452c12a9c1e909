"""A search's evidence for a prompt, with an account of how the search went."""

from collections.abc import Callable, Sequence

from sourcefold.evidence.document import Document
from sourcefold.evidence.explaining import not_needed, only_stopped, remarks, totals, verdict, why_no_results
from sourcefold.evidence.layout import GAP, GUIDE
from sourcefold.evidence.packing import Packer, Wording
from sourcefold.evidence.tokens import estimate_tokens
from sourcefold.model import Outcome, Search, Status, Work
from sourcefold.text.cleaning import shorten

_EXPLANATION = 200


def build_context(
    search: Search,
    status: Status,
    works: Sequence[Work],
    outcomes: Sequence[Outcome],
    budget: int,
    count_tokens: Callable[[str], int] | None = None,
    notes: Sequence[str] = (),
    *,
    links: bool = False,
) -> str:
    """The passages of `works` that best answer the search, then what failed or was left out."""
    accounts = [account.strip() for account in _accounts(search, status, works, outcomes, notes)]
    guide = GUIDE if works else ""
    wordings = [Wording(guide, each) for each in accounts] + [Wording("", each) for each in accounts[-3:]]
    documents = [Document.for_prompt(work.text or work.snippet, links=links) for work in works]
    queries = (search.text, *search.expansions)
    return Packer(works, documents, queries, budget, count_tokens or estimate_tokens).filled(wordings)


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
    lines = [
        *(f"Note: {line}" for line in own_notes),
        *(f"Note on {line}" for line in remarks(status, outcomes)),
    ]
    notes = "".join(f" {shorten(line, _EXPLANATION, GAP)}." for line in lines)
    return [full + counts + notes, full + counts, full, shorter + counts, shorter, brief, bare]


def _reason(outcome: Outcome) -> str:
    if outcome.stale:
        return "failed; an old answer stands in"
    if outcome.fell_short:
        return shorten(outcome.explanation, _EXPLANATION, GAP)
    return "covered only part of the period"
