"""Searches, from arguments to report."""

from collections.abc import Awaitable, Callable, Hashable, Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from inspect import isawaitable, iscoroutinefunction
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypedDict

from msgspec.structs import replace

from sourcefold import adapters
from sourcefold.config.settings import MAX_TIMEOUT, Settings
from sourcefold.engine.build_report import make_report, rank, top_works
from sourcefold.engine.cascade import Stop
from sourcefold.engine.plan import NAMED, Lane, make_plan
from sourcefold.engine.search_run import SearchRun
from sourcefold.model import Outcome, Search, Terms, UsageError, Work
from sourcefold.ranking.order import Ballot, Pool, Ranking, pool
from sourcefold.report import Report
from sourcefold.runner.source_runner import SourceRunner
from sourcefold.runtime.configured_source import ConfiguredSource, find_key
from sourcefold.runtime.deadline import clock
from sourcefold.runtime.resources import Resources
from sourcefold.runtime.tasks import in_thread
from sourcefold.store import Store
from sourcefold.store.lru import Lru

if TYPE_CHECKING:
    from sourcefold.reading import Reader

_POOLED_HITS = 3000
# With full text, a slow source must leave some of the deadline for reading.
_READING_SHARE = 0.4

type Rerank = Callable[[str, list[Work]], Iterable[Work] | Awaitable[Iterable[Work]]]
"""From the query text and all candidates to the candidates in a better order."""


class Progress(NamedTuple):
    outcomes: list[Outcome]
    pending: list[str]


class Controls(TypedDict, total=False):
    """How to search."""

    timeout: float | None
    fresh: bool
    """Ask every source and read every page again, and serve nothing stale."""
    stop: Stop | None
    rerank: Rerank | None
    progress: Callable[[Progress], None] | None
    record: str | PathLike[str] | None


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


class Engine:
    """`remote`: searches come from a model or over a network, so naming a source activates no key."""

    def __init__(self, settings: Settings, store: Store, *, remote: bool = False) -> None:
        self.settings = settings
        self.resources = Resources(settings, store, remote=remote)
        self._configured = {
            *(settings.plan or ()),
            *(name for lane in settings.lanes.values() for tier in lane.tiers or () for name in tier),
        }
        self._stations: dict[tuple[str, str | None, bool], SourceRunner] = {}
        self._pools: Lru[Hashable, Pool] = Lru(_POOLED_HITS if settings.cache else 0)

    def station(self, name: str, *, named: bool) -> SourceRunner:
        named = name in self._configured or (named and not self.resources.remote)
        key = name, find_key(name, self.settings, named=named), named
        if key not in self._stations:
            binding = ConfiguredSource(name, self.settings, self.resources.proxies, named=named)
            self._stations[key] = SourceRunner(binding, self.resources)
        return self._stations[key]

    @cached_property
    def reader(self) -> Reader:
        from sourcefold.reading import Reader

        return Reader(self.resources)

    def deadline(self, timeout: float | None) -> float:
        if timeout is None:
            timeout = self.settings.timeout
        if not isinstance(timeout, int | float) or not 0 < timeout <= MAX_TIMEOUT:
            raise UsageError(f"timeout must be above 0 and at most {MAX_TIMEOUT} seconds, not {timeout!r}")
        return clock() + timeout

    async def search(
        self, search: Search, controls: Controls, on_report: Callable[[Report], None] | None = None
    ) -> Report:
        """`on_report` gets a fresh ranking whenever a source has answered and others have not."""
        deadline = self.deadline(controls.get("timeout"))
        search = replace(search, sources=tuple(dict.fromkeys(map(adapters.full_name, search.sources))))
        lanes = make_plan(search, self.resources)
        reader = self.reader if search.full_text else None
        sources_deadline = deadline - (deadline - clock()) * _READING_SHARE if reader else deadline
        fresh = controls.get("fresh", False)
        recorder = None
        if folder := controls.get("record"):
            from sourcefold.replay.recorder import Recorder

            recorder = Recorder(Path(folder))
        run = SearchRun(
            search,
            lanes,
            self.settings,
            self._station_in,
            self._pool,
            stop=controls.get("stop"),
            fresh=fresh,
            tracks=recorder.track if recorder else None,
        )
        await run.complete(sources_deadline, _observer(controls.get("progress"), on_report))
        ranking = rank(run)
        order = await _reranked(ranking, search, hook) if (hook := controls.get("rerank")) else ranking.order
        results = top_works(run, ranking, order)
        if reader:
            results = await reader.fill(results, deadline, fresh=fresh)
        report = make_report(run, ranking, results)
        for outcome in report.outcomes:
            self.resources.metrics[outcome.source].count(outcome)
        if recorder:
            recorder.save(run, report, reranked=hook is not None)
        return report

    def _station_in(self, name: str, lane: Lane) -> SourceRunner:
        return self.station(name, named=lane.name == NAMED)

    def _pool(self, ballots: Sequence[Ballot], terms: Terms) -> Pool:
        """Merging is most of a cached search's work, so it is remembered for the very same hits."""
        # A kept pool holds its hits, so their ids cannot pass to other objects.
        key = terms, *((*ballot[:3], *[id(found.hit) for found in ballot.found]) for ballot in ballots)
        if (pooled := self._pools.get(key)) is None:
            pooled = pool(ballots, terms, self.settings.ranking.similarity)
            self._pools.put(key, pooled, 1 + sum(map(len, pooled.choices)))
        return pooled


def _observer(
    progress: Callable[[Progress], None] | None, on_report: Callable[[Report], None] | None
) -> Callable[[SearchRun], None]:
    reported = 0

    def observe(run: SearchRun) -> None:
        nonlocal reported
        if progress:
            progress(Progress(run.outcomes(), run.pending))
        if on_report and (answered := len(run.outcomes())) > reported:
            reported = answered
            ranking = rank(run)
            on_report(make_report(run, ranking, top_works(run, ranking, ranking.order)))

    return observe


async def _reranked(ranking: Ranking, search: Search, rerank: Rerank) -> list[int]:
    works = [ranking.work(at) for at in ranking.order]
    places = {work.id: at for work, at in zip(works, ranking.order, strict=True)}
    # A model takes time, and other searches share this loop.
    chosen = (
        rerank(search.text, works)
        if iscoroutinefunction(rerank)
        else await in_thread(rerank, search.text, works)
    )
    if isawaitable(chosen):
        chosen = await chosen
    try:
        return list(dict.fromkeys(places[work.id] for work in chosen))
    except KeyError, AttributeError, TypeError:
        raise UsageError("rerank must return works that it was given, in their new order") from None
