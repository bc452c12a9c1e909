"""Polling for the works that cite a watch's seeds."""

from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from sourcefold.engine.core import Engine
from sourcefold.literature.graph import SourceLinks, find_seeds, follow, graph_sources, read_seeds
from sourcefold.literature.inquiry import Inquiry
from sourcefold.model import Outcome
from sourcefold.model.windows import midnight
from sourcefold.query.arguments import to_query
from sourcefold.text.dates import instant
from sourcefold.watch.model import Watch
from sourcefold.watch.planning import to_search
from sourcefold.watch.results import PollResult, arrivals_of, matches
from sourcefold.watch.windows import Cursor

# PubMed is left out, since Europe PMC has its records and can filter them.
_USUAL = ("openalex", "semantic_scholar", "europepmc")
# A citation may be indexed long after its work's date, so up to this many are all read in every run.
_MOST_READ_WHOLE = 2000
_LOOK_BACK = timedelta(days=180)
_ALWAYS = datetime(1000, 1, 1, tzinfo=UTC)


def citing_sources(watch: Watch, engine: Engine, now: datetime) -> list[str]:
    return graph_sources(Inquiry(engine, to_search(watch, now), {}), "citations", _USUAL)


async def poll_citations(
    watch: Watch, engine: Engine, now: datetime, cursors: Mapping[str, Cursor], timeout: float
) -> list[PollResult]:
    """`cursors` has one for each source to ask."""
    inquiry = Inquiry(engine, to_search(watch, now), {"fresh": True, "timeout": timeout})
    names, start = list(cursors), _ALWAYS
    seeds = await find_seeds(inquiry, read_seeds(watch.cites), names)
    if max((work.citations or 0 for work in seeds.works), default=0) > _MOST_READ_WHOLE:
        start = midnight(min(_start(cursor, now) for cursor in cursors.values()))
        inquiry.search = replace(inquiry.search, since=instant(start))
        filtering = [
            name for name in names if "citations" in getattr(inquiry.adapter(name), "filtered_graph", ())
        ]
        names = filtering if filtering and not watch.sources else names
    results = {
        links.outcome.source: _result(links, inquiry, cursors[links.outcome.source], start)
        for links in await follow(inquiry, "citations", seeds, names, None)
    }
    unasked = ("it cannot list only the recent citations of a work that has so many",)
    return [
        results.get(name) or PollResult(Outcome(source=name, status="skipped", notes=unasked), cursor=cursor)
        for name, cursor in cursors.items()
    ]


def _start(cursor: Cursor, now: datetime) -> datetime:
    return cursor.checked - _LOOK_BACK if cursor.checked else min(now - _LOOK_BACK, cursor.since)


def _result(links: SourceLinks, inquiry: Inquiry, cursor: Cursor, start: datetime) -> PollResult:
    outcome, query = links.outcome, to_query(inquiry.search)
    found = [each for each in links.found if matches(each.hit, query)]
    if unmatched := len(links.found) - len(found):
        outcome = replace(outcome, count=len(found), dropped={**outcome.dropped, "not_matching": unmatched})
    moved = replace(cursor, checked=inquiry.search.searched_at, origin=cursor.origin or start)
    answered = not outcome.error and outcome.status != "skipped"
    return PollResult(outcome, arrivals_of(found, cursor), cursor=moved if answered else cursor)
