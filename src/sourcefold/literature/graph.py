"""The citation graph: what a few works cite, and what cites them."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple, Unpack, cast

from msgspec.structs import replace

from sourcefold.engine.core import Engine
from sourcefold.engine.outcome import combined
from sourcefold.evidence.explaining import counted, stopped_after
from sourcefold.literature.identifiers import Asked, Identifiers, read_identifiers
from sourcefold.literature.inquiry import (
    Filters,
    Inquiry,
    RecordedControls,
    check_names,
    is_down,
    key_of,
    ranked,
    whole_number,
)
from sourcefold.literature.lookup import (
    Trace,
    look_up,
    lookups_of,
    search_for,
    traces_of,
    unanswered,
    works_of,
)
from sourcefold.model import Found, Hit, Lookup, Outcome, UsageError, Work
from sourcefold.model.jobs import Direction, Links
from sourcefold.query.arguments import Criteria
from sourcefold.replay.format import Call
from sourcefold.report import Report

GRAPHS = ("openalex", "semantic_scholar", "europepmc", "pubmed", "crossref")
MAX_SEEDS = 1000
MAX_LIMIT = 100_000
DEPTH = 10_000
"""The links of one seed that a source is asked for, where the first few will not do."""

_USUAL_LIMIT = 10


class GraphOptions(RecordedControls, Filters, total=False):
    limit: int | None


class SourceLinks(NamedTuple):
    outcome: Outcome
    found: list[Found]
    seeds: dict[str, list[str]]
    """By the `key_of` a hit: the seeds that led to it."""


class Seeds(NamedTuple):
    found: list[tuple[str, Trace]]
    """Each with its name. A work that was given twice, say by DOI and by PMID, goes by the first."""
    works: list[Work]
    lookups: list[Lookup]


async def references(engine: Engine, seeds: Identifiers, **options: Unpack[GraphOptions]) -> Report:
    """The works that `seeds` cite. Those that more seeds share come first, and then the most cited."""
    return await _report(engine, "references", seeds, options)


async def citations(engine: Engine, seeds: Identifiers, **options: Unpack[GraphOptions]) -> Report:
    """The works that cite `seeds`. Those that cite more seeds come first, and then the most cited."""
    return await _report(engine, "citations", seeds, options)


def read_seeds(given: Identifiers) -> list[Asked]:
    if len(asked := read_identifiers(given)) > MAX_SEEDS:
        raise UsageError(f"there are {len(asked):,} seeds; the most is {MAX_SEEDS:,}")
    return asked


def graph_sources(inquiry: Inquiry, direction: Direction, usual: Sequence[str] = GRAPHS) -> list[str]:
    inquiry.require(lambda source: direction in source.graph, f"list {direction}")
    if not (names := inquiry.sources(usual, lambda source: direction in source.graph)):
        raise UsageError(f"every source that lists {direction} is disabled; enable one of {', '.join(usual)}")
    return names


async def find_seeds(inquiry: Inquiry, asked: list[Asked], names: Sequence[str]) -> Seeds:
    """Each source's own record of each seed."""
    traces = traces_of(asked)
    await asyncio.gather(*(look_up(inquiry, name, traces.values()) for name in names))
    # PubMed does not know an arXiv id, but another source may have told us the paper's DOI.
    for trace in traces.values():
        for found in sorted(trace.found, key=lambda each: each.source):
            trace.ids = found.hit.ids | trace.ids
    await asyncio.gather(
        *(
            look_up(
                inquiry, name, [each for each in traces.values() if name not in each.looked + each.failed]
            )
            for name in names
        )
    )
    answers = await works_of(inquiry, traces)
    works = {name: each[0] for name, each in answers.items() if each}
    first_names: dict[str, str] = {}
    named = [(first_names.setdefault(work.id, name), traces[name]) for name, work in works.items()]
    return Seeds(named, list(works.values()), lookups_of(asked, traces, answers))


async def follow(
    inquiry: Inquiry, direction: Direction, seeds: Seeds, names: Sequence[str], enough: int | None
) -> list[SourceLinks]:
    """Each source's links of each seed: all of them, or the first that are `enough`."""
    looked_up = {outcome.source: outcome for outcome in inquiry.outcomes()}
    walks = (_Walk(inquiry, name, direction, enough).run(seeds.found, looked_up.get(name)) for name in names)
    return await asyncio.gather(*walks)


async def _report(engine: Engine, direction: Direction, seeds: Identifiers, options: GraphOptions) -> Report:
    check_names(options, GraphOptions)
    asked, limit = read_seeds(seeds), whole_number("limit", options.get("limit"), _USUAL_LIMIT, MAX_LIMIT)
    criteria = {
        name: value for name, value in options.items() if name in ("sources", *Filters.__optional_keys__)
    }
    search = search_for(asked, cast(Criteria, criteria), limit)
    inquiry = Inquiry(engine, replace(search, text=f"{direction} of {search.text}"), options)
    run = partial(graph_report, inquiry, direction, asked)
    return await inquiry.recorded(options.get("record"), Call(direction, list(asked)), run)


async def graph_report(inquiry: Inquiry, direction: Direction, asked: list[Asked]) -> Report:
    limit = inquiry.search.limit
    # Only whole lists show what seeds share, and a list of references is short.
    enough = limit if direction == "citations" and len(asked) == 1 else None
    names = graph_sources(inquiry, direction)
    found = await find_seeds(inquiry, asked, names)
    graph = await follow(inquiry, direction, found, names, enough)
    works = await _works(inquiry, graph, [each.name for each in asked])
    outcomes, notes = [each.outcome for each in graph], unanswered(found.lookups)
    found_seeds = all(each.status == "found" for each in found.lookups)
    is_whole = found_seeds and not any(outcome.fell_short for outcome in outcomes)
    if len(works) > limit:
        notes.append(f"These are the first {limit:,} of {len(works):,} works found; raise the limit for more")
    if direction == "references" and is_whole and not (works or any(each.filters for each in outcomes)):
        notes.append("No source lists any references, though the work may have some")
    return inquiry.report(works[:limit], outcomes, is_whole=is_whole, notes=notes, lookups=found.lookups)


async def _works(inquiry: Inquiry, graph: list[SourceLinks], names: list[str]) -> list[Work]:
    found = [each for links in graph for each in links.found]
    led_by = {key: seeds for links in graph for key, seeds in links.seeds.items()}
    places = {name: place for place, name in enumerate(dict.fromkeys(names))}
    works = []
    for work, members in await inquiry.merge(found):
        seeds = {seed for at in members for seed in led_by[key_of(found[at])]}
        works.append(replace(work, seeds=tuple(sorted(seeds, key=places.__getitem__))))
    works.sort(
        key=lambda work: (len(work.seeds or ()), work.citations or 0, work.published or ""), reverse=True
    )
    return works


class _Walk:
    """One source's pages of links."""

    def __init__(self, inquiry: Inquiry, name: str, direction: Direction, enough: int | None) -> None:
        self._inquiry = inquiry
        self._name = name
        self._direction = direction
        self._enough = enough
        self._depth = max(DEPTH, inquiry.search.limit)
        self._outcomes: list[Outcome] = []
        self._totals: list[int | None] = []
        """Those of the seeds whose links were not all read."""

    async def run(self, seeds: Sequence[tuple[str, Trace]], looked_up: Outcome | None) -> SourceLinks:
        own = {
            key_of(each): (seed, each.hit)
            for seed, trace in seeds
            for each in trace.found
            if each.source == self._name
        }
        found: list[Found] = []
        led_by = defaultdict(list)
        for seed, hit in own.values():
            for each in await self._pages(hit):
                found.append(each)
                led_by[key_of(each)].append(seed)
            if self._outcomes and is_down(self._outcomes[-1]):
                break
        if looked_up and (looked_up.fell_short or looked_up.status == "skipped"):
            self._outcomes.append(replace(looked_up, count=0, sent=""))
        found = ranked(found)
        lacking = len({seed for seed, _ in seeds} - {seed for seed, _ in own.values()})
        return SourceLinks(self._outcome(len(found), lacking), found, led_by)

    async def _pages(self, seed: Hit) -> list[Found]:
        found: list[Found] = []
        cursors: deque[str | None] = deque([None])
        received, total = 0, None
        # A source that leaves the filters to us may have to give many hits for one that passes.
        size = self._enough if self._enough and not self._inquiry.has_filters else self._depth
        while cursors and len(found) < (self._enough or self._depth + 1):
            if received >= self._depth:
                last = self._outcomes[-1]
                note = stopped_after(received, len(found))
                self._outcomes[-1] = replace(
                    last, status="partial", truncated=True, notes=(*last.notes, note)
                )
                break
            result = await self._inquiry.ask(
                self._name, Links(self._direction, seed, size, cursors.popleft())
            )
            self._outcomes.append(outcome := result.outcome)
            found += result.found
            cursors += result.cursors
            received += outcome.count + sum(outcome.dropped.values())
            total = outcome.total if total is None else total
            if outcome.error:
                break
        if cursors or self._outcomes[-1].fell_short:
            self._totals.append(total)
        return found

    def _outcome(self, count: int, lacking: int) -> Outcome:
        if not self._outcomes:
            return Outcome(source=self._name, status="skipped", notes=("it has no record of any seed",))
        outcome = combined(self._outcomes)
        notes = list(outcome.notes)
        if unmatched := outcome.dropped.get("unmatched"):
            notes.append(f"it has no record for {unmatched:,} of the {self._direction} that it lists")
        if lacking and not outcome.error:
            notes.append(f"it has no record of {counted(lacking, 'seed')}")
        sent = " | ".join(dict.fromkeys(each.sent for each in self._outcomes if each.sent))
        # The seeds' links overlap, so the largest of their totals is a lower bound.
        stated = [total for total in self._totals if total is not None]
        total = max(count, *stated) if stated else None if self._totals or outcome.error else count
        return replace(outcome, count=count, total=total, sent=sent, notes=tuple(notes))
