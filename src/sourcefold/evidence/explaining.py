"""What every front end says about how a search went, so that they all say the same."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import get_args

from sourcefold.model import Filter, Outcome, Search, Status, Work

_REMOVED_BY = {
    "other_site": "the site filter",
    "excluded_site": "the excluded-sites filter",
    "out_of_window": "the date filter",
    "undated": "the date filter",
    "other_language": "the language filter",
    "other_type": "the type filter",
    "no_open_copy": "the open-access filter",
    "not_matching": "a check against the query",
}
_UNUSABLE = {
    "advertisement": "advertising",
    "no_link": "without a link",
    "not_a_paper": "not a paper",
    "unmatched": "without a record",
    "not_a_video": "not a video",
}
_SITES_NAMED = 3


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def stopped_after(received: int, usable: int) -> str:
    """The explanation for a source that stopped looking after `received` results."""
    passed = f", of which {usable or 'none'} passed the query and its filters" if usable < received else ""
    return f"it looked only at the first {counted(received, 'result')}{passed}; more may match"


def only_stopped(outcome: Outcome) -> bool:
    """Whether the source stopped before the end of its matches, though nothing went wrong."""
    return outcome.truncated and not (outcome.error or outcome.failed_parts or outcome.stale)


def stopped_early(status: Status, outcomes: Sequence[Outcome]) -> bool:
    """Whether a search has no results because its sources stopped looking, and not because any failed."""
    short = [outcome for outcome in outcomes if outcome.fell_short]
    return status == "failed" and bool(short) and all(map(only_stopped, short))


def not_needed(status: Status, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """The sources that failed in a search that did well without them, unless it is one real failure.

    A refused key is not among them, since it is the user's to correct.
    """
    failed = [each for each in outcomes if each.error and each.error.kind != "auth" and not each.count]
    return (
        failed
        if status == "ok" and (len(failed) > 1 or all(each.status == "rejected" for each in failed))
        else []
    )


def verdict(status: Status, outcomes: Sequence[Outcome]) -> str:
    """One short sentence, or none for a search that went well."""
    if stopped_early(status, outcomes):
        return "The search stopped early, with no results."
    if status == "empty":
        return "No results are left." if _dropped(outcomes) else "Nothing was found."
    return {"ok": "", "partial": "The search is incomplete.", "failed": "The search failed."}[status]


def why_no_results(
    search: Search, status: Status, outcomes: Sequence[Outcome], *, brief: bool = False
) -> str:
    """What follows the verdict on a search without results. A `brief` one leaves out the filters' values."""
    if status in ("ok", "partial"):
        return ""
    removed, in_force = removals(outcomes), _filters_in_force(search, outcomes, brief)
    sentences = [
        status == "failed" and not brief and "That does not mean that nothing exists.",
        removed and f"{removed[0].upper()}{removed[1:]}.",
        in_force and not (brief and removed) and f"Filters in force: {in_force}.",
    ]
    return " ".join(sentence for sentence in sentences if sentence)


def removals(outcomes: Iterable[Outcome]) -> str:
    """Which filters removed how many hits, and how many were of no use for other reasons."""
    dropped = _dropped(outcomes)
    by_filter: Counter[str] = Counter()
    unusable = []
    for reason, count in sorted(dropped.items()):
        if reason in _REMOVED_BY:
            by_filter[_REMOVED_BY[reason]] += count
        else:
            unusable.append(f"{counted(count, 'hit')} could not be used ({_UNUSABLE.get(reason, reason)})")
    clauses = []
    for name, count in by_filter.most_common():
        undated = dropped["undated"] if name == _REMOVED_BY["undated"] else 0
        clauses.append(
            f"{name} removed {counted(count, 'hit')}" + (f" ({undated:,} undated)" if undated else "")
        )
    return "; ".join(clauses + unusable)


def removed_by_filters(outcome: Outcome) -> int:
    """How many of a source's hits were left out on purpose."""
    return sum(count for reason, count in outcome.dropped.items() if reason in (*_REMOVED_BY, "not_a_paper"))


def totals(search: Search, works: Sequence[Work], outcomes: Iterable[Outcome]) -> str:
    """ "source: 10 of 2,000 matches", for each source that reports more matches than are in `works`."""
    shown = Counter(source for work in works for source in work.sources)
    at_least = "at least " if search.expansions else ""
    return "; ".join(
        f"{outcome.source}: {shown[outcome.source]:,} of {at_least}{outcome.total:,} matches"
        for outcome in outcomes
        if outcome.total and outcome.total > shown[outcome.source]
    )


def remarks(status: Status, outcomes: Iterable[Outcome]) -> list[str]:
    """A line for each source that has notes, ignored a filter or had undated hits left out.

    Sources with the same remarks share a line.
    """
    sources: dict[str, list[str]] = {}
    for outcome in outcomes:
        if outcome.status in ("ok", "empty", "partial") or (outcome.status, status) == ("skipped", "failed"):
            # Without an error, the line on what fell short gives the notes.
            notes = [] if outcome.fell_short and not outcome.error else list(outcome.notes)
            if ignored := [name for name, handling in outcome.filters.items() if handling == "unsupported"]:
                notes.append(f"it cannot filter by {' or '.join(ignored)}")
            if status in ("ok", "partial") and (undated := outcome.dropped.get("undated")):
                notes.append(f"the date filter left out {counted(undated, 'undated hit')}")
            if notes:
                sources.setdefault("; ".join(notes), []).append(outcome.source)
    return [f"{', '.join(names)}: {remark}" for remark, names in sources.items()]


def _dropped(outcomes: Iterable[Outcome]) -> Counter[str]:
    return sum((Counter(outcome.dropped) for outcome in outcomes), Counter[str]())


def _filters_in_force(search: Search, outcomes: Sequence[Outcome], brief: bool) -> str:
    answered = [outcome for outcome in outcomes if outcome.status in ("ok", "empty", "partial")]
    applied = {name for each in answered for name, how in each.filters.items() if how != "unsupported"}
    values = {name: getattr(search, name) for name in get_args(Filter) if name in applied}
    return "; ".join(
        name if brief else f"{name} = {_written(value)}" for name, value in values.items() if value != "off"
    )


def _written(value: str | bool | tuple[str, ...]) -> str:
    if not isinstance(value, tuple):
        return "yes" if value is True else str(value)
    others = len(value) - _SITES_NAMED
    return ", ".join(value[:_SITES_NAMED]) + (f" and {others} more" if others > 0 else "")
