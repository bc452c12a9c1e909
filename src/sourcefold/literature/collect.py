"""Every match of a query, fetched in a way that survives being stopped."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, Unpack, cast

from msgspec.structs import replace

from sourcefold.config.folders import data_folder
from sourcefold.engine.core import Engine, now
from sourcefold.evidence.explaining import removals
from sourcefold.formats.account import Account, Input, account_of
from sourcefold.literature.harvester import Harvester
from sourcefold.literature.inquiry import (
    Controls,
    Filters,
    Inquiry,
    check_names,
    key_of,
    ranked,
    whole_number,
)
from sourcefold.literature.saved_pages import SavedPages, discard, idle_days
from sourcefold.matching.profile import Profile
from sourcefold.model import Found, Outcome, UsageError
from sourcefold.query.arguments import Criteria, make_search
from sourcefold.query.parser import parse
from sourcefold.report import Report
from sourcefold.runtime.garbage import collector_paused
from sourcefold.text.secrets import fingerprint

_USUAL = ("pubmed", "europepmc", "openalex", "arxiv", "semantic_scholar")
_USUAL_MAX, _HIGHEST_MAX = 50_000, 1_000_000
_RESUMED_WITHIN_DAYS = 14
# Saved hits are read in small batches, with pauses (in seconds), so that no request is late for its turn.
_READ_AT_ONCE = 50
_BETWEEN_READINGS, _WHEN_ALL_IS_READ = 0.005, 0.1


class Tally(NamedTuple):
    source: str
    total: int | None
    """None if the source could not count."""
    retrieved: int
    remarks: str
    """What fetching will cost of an allowance, or why the source could not count."""


class CollectOptions(Controls, Filters, total=False):
    """With `fresh`, an unfinished collection of the same query is not resumed, but begun again."""

    native: Mapping[str, str] | None
    max: int | None
    """Refuse if the sources' totals add up to more."""
    progress: Callable[[list[Tally]], None] | None
    """Called once the sources are counted and before anything is fetched, and then after each page."""


async def collect(engine: Engine, query: str, **options: Unpack[CollectOptions]) -> Report:
    """Every match, merged, newest first. A call that was stopped, or fell short, goes on when repeated."""
    with collection(engine, query, options) as opened:
        progress = options.get("progress") or (lambda tallies: None)
        progress(await opened.count())
        return await opened.fetch(progress)


@contextmanager
def collection(engine: Engine, query: str, options: CollectOptions) -> Iterator[Collection]:
    """What is fetched stays on disk until it is all there and the block has ended without an error."""
    check_names(options, CollectOptions)
    most = whole_number("max", options.get("max"), _USUAL_MAX, _HIGHEST_MAX)
    wanted = ("sources", "native", *Filters.__optional_keys__)
    criteria = cast(Criteria, {name: value for name, value in options.items() if name in wanted})
    inquiry = Inquiry(engine, make_search(query, criteria, now()), options)
    names = _sources(inquiry)
    # A key is left out, so that one can be added when the allowance without it is spent.
    services = [
        (name, (adapter := inquiry.adapter(name)).endpoint, adapter.options) for name in sorted(names)
    ]
    identity = fingerprint(services, _typed(inquiry))
    path = data_folder() / "collections" / f"{identity}.sqlite"
    # Whoever repeats a query after so long wants what there is today.
    if options.get("fresh") or idle_days(path) > _RESUMED_WITHIN_DAYS:
        discard(path)
    saved, keep = SavedPages(path), True
    try:
        # A span such as `7d` must mean the same days when the collection is resumed.
        inquiry.search = replace(
            inquiry.search, limit=most, searched_at=saved.began(inquiry.search.searched_at)
        )
        opened = Collection(inquiry, names, saved)
        try:
            yield opened
        finally:
            keep = opened.has_hits
        keep = keep and not opened.is_finished
    finally:
        saved.close(keep=keep)


class Collection:
    def __init__(self, inquiry: Inquiry, names: list[str], saved: SavedPages) -> None:
        outcomes, counts = saved.outcomes(), saved.counts()
        self._inquiry = inquiry
        self._saved = saved
        self._harvesters = [
            Harvester(inquiry, name, saved, outcomes.get(name), counts[name]) for name in names
        ]
        self._is_resumed = self.has_hits
        self.is_finished = False
        self._found: list[Found] = []
        self._profiles: dict[int, Profile] = {}
        """By the identity of the hit."""

    @property
    def has_hits(self) -> bool:
        return any(each.retrieved for each in self._harvesters)

    @property
    def is_counted(self) -> bool:
        """Whether each source that could have matches has given its total."""
        return not any(each.counted.error or each.counted.truncated for each in self._harvesters)

    async def count(self) -> list[Tally]:
        await asyncio.gather(*(each.count() for each in self._harvesters))
        return self._tallies()

    async def fetch(self, progress: Callable[[list[Tally]], None]) -> Report:
        most, totals = (
            self._inquiry.search.limit,
            {each.name: each.counted.total for each in self._harvesters},
        )
        if (total := sum(filter(None, totals.values()))) > most:
            parts = ", ".join(f"{name} {count:,}" for name, count in totals.items() if count)
            advice = "narrow the query, or raise --max"
            raise UsageError(f"there are {total:,} matches ({parts}), and the most is {most:,}; {advice}")
        tasks = [
            asyncio.create_task(each.fetch(lambda: progress(self._tallies()))) for each in self._harvesters
        ]
        try:
            while unfinished := [task for task in tasks if not task.done()]:
                pause = _BETWEEN_READINGS if self._read_more() else _WHEN_ALL_IS_READ
                for task in (await asyncio.wait(unfinished, timeout=pause))[0]:
                    task.result()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        self.is_finished = all(each.is_finished for each in self._harvesters)
        with collector_paused():
            return await self._report()

    def _tallies(self) -> list[Tally]:
        return [
            Tally(each.name, each.counted.total, each.retrieved, each.remarks) for each in self._harvesters
        ]

    def _read_more(self) -> bool:
        """Prepare some saved hits for matching, which uses the time that is spent waiting for turns."""
        found = self._saved.found(len(self._found), _READ_AT_ONCE)
        self._found += found
        self._profiles.update((id(each.hit), Profile(each.hit)) for each in found)
        return bool(found)

    async def _report(self) -> Report:
        while self._read_more():  # noqa: ASYNC110 - it gives way to other tasks, and waits for nothing
            await asyncio.sleep(0)
        # Pages arrive in any order, so the hits get one that depends only on what they are.
        self._found.sort(key=lambda each: (each.hit.published or "", key_of(each)), reverse=True)
        found, self._found = ranked(self._found), []
        works = [
            work for work, _ in await self._inquiry.merge(found, lambda hit: self._profiles.pop(id(hit)))
        ]
        self._profiles.clear()
        works.sort(key=lambda work: work.published or "", reverse=True)
        outcomes = [each.outcome() for each in self._harvesters]
        notes = []
        if self._is_resumed:
            began = f"{self._inquiry.search.searched_at:%Y-%m-%d}"
            notes.append(f"This resumed a collection from {began}; --fresh would begin a new one")
        if not self.is_finished:
            notes.append("Repeat the same command or call to fetch what is missing")
        looked = any(each.status != "skipped" for each in outcomes)
        is_whole = looked and not any(each.fell_short for each in outcomes)
        return self._inquiry.report(works, outcomes, is_whole=is_whole, notes=notes)


def account(report: Report) -> Account:
    """What PRISMA-S asks for, from the report of a collection."""
    day = f"{report.query.searched_at:%Y-%m-%d}"
    inputs = [
        Input(each.source, each.count, each.sent or None, day, each.total, _shortfall(each))
        for each in report.outcomes
    ]
    places = {each.name: place for place, each in enumerate(inputs)}
    return account_of(inputs, ([places[name] for name in work.sources] for work in report.results))


def _shortfall(outcome: Outcome) -> str | None:
    reasons = [removals([outcome])]
    if outcome.fell_short or outcome.status == "skipped":
        reasons = [*outcome.notes, outcome.error.message if outcome.error else "", *reasons]
    return "; ".join(filter(None, reasons)) or None


def _typed(inquiry: Inquiry) -> tuple[object, ...]:
    search = inquiry.search
    filters = (getattr(search, name) or None for name in sorted(Filters.__optional_keys__))
    return search.text, sorted((search.native or {}).items()), *filters


def _sources(inquiry: Inquiry) -> list[str]:
    search, terms = inquiry.search, parse(inquiry.search.text).terms
    if terms.ids:
        raise UsageError("the query is only identifiers; use lookup for those")
    native = list(search.native or ())
    inquiry.require(lambda source: source.harvesting, "give every match", native)
    if search.sources and (unasked := set(native).difference(search.sources)):
        raise UsageError(f"there is a native query for {min(unasked)}, which is not among the sources")
    if not (terms.wanted or terms.native or (native and set(search.sources) <= set(native))):
        raise UsageError("the query has no word to search for")
    names = inquiry.sources(_USUAL, lambda source: source.harvesting)
    if not search.sources and (terms.native or not terms.wanted):
        names = [terms.native] if terms.native else []
    if not (names := list(dict.fromkeys([*names, *native]))):
        raise UsageError(
            f"every source that gives every match is disabled; enable one of {', '.join(_USUAL)}"
        )
    return names
