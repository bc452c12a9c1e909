"""The lines that every format for people shares."""

from collections.abc import Iterable

from sourcefold.evidence.explaining import counted as counted
from sourcefold.model import Outcome, Work
from sourcefold.text.urls import host

_NOTICES = {
    "correction": "a correction",
    "expression_of_concern": "an expression of concern",
    "partial_retraction": "a partial retraction",
    "retraction": "a retraction notice",
}


def byline(work: Work) -> list[str]:
    """Date, venue, authors, sources, notices and seeds, as far as they are known."""
    names = [author.name for author in work.authors]
    authors = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
    parts = [
        (work.published or "")[:10],
        work.venue or host(work.url),
        authors,
        f"via {', '.join(work.sources)}",
        ", ".join(dict.fromkeys(f"has {_NOTICES[each.type]}" for each in work.notices or ())),
        f"{counted(len(work.seeds), 'seed')}: {', '.join(work.seeds)}" if work.seeds else "",
    ]
    return list(dict.fromkeys(filter(None, parts)))


def troubles(outcomes: Iterable[Outcome]) -> list[str]:
    """What fell short, with sources that failed alike on one line."""
    by_explanation: dict[str, list[str]] = {}
    for outcome in outcomes:
        if outcome.fell_short:
            stale = " (an older answer is shown)" if outcome.stale else ""
            by_explanation.setdefault(outcome.explanation + stale, []).append(outcome.source)
    return [f"{', '.join(names)}: {explanation}" for explanation, names in by_explanation.items()]
