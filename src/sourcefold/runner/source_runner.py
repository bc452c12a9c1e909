"""Asking one source one query: cache → share a run → circuit → run → stale answer."""

import asyncio
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from sourcefold.limits.circuit import EXCUSED, Admission, Circuit, is_doubtful
from sourcefold.model import CLOSED, CutOff, Delivery, Error, FailedPart, Query, Refusal, Search, SourceError
from sourcefold.model.jobs import Harvest
from sourcefold.runner.adapter_run import AdapterRun, internal_error
from sourcefold.runner.documents import Documents
from sourcefold.runner.executor import LiveExecutor, Wrapper
from sourcefold.runner.sender import Sender
from sourcefold.runtime.cache import STALE_FOR, Kept, excuses_stale
from sourcefold.runtime.configured_source import ConfiguredSource
from sourcefold.runtime.deadline import Deadline, OwnTimeout, clock
from sourcefold.runtime.latency import Latency
from sourcefold.runtime.resources import Resources
from sourcefold.text.dates import instant
from sourcefold.text.secrets import fingerprint

MAX_RUNNING = 128
MAX_QUEUED = 512
# "No results" is sometimes a soft block, so it is believed only briefly.
_EMPTY_LIFETIME = 300.0
# An answer about the last hour is out of date long before one about the last year.
_SHARE_OF_WINDOW = 1 / 24
# Silence for this long is the service's fault; less may only be a caller's short deadline.
_BLAMEWORTHY_SILENCE = 5.0
# Seconds past the deadline for reading a large reply that arrived in time.
_READING_OVERTIME = 0.25


class Question(NamedTuple):
    query: Query
    search: Search
    """The caller's search that `query` was made from."""
    fresh: bool = False
    wrapper: Wrapper | None = None
    """Sees every step, as a recorder must. Such a run is neither shared nor answered from the cache."""


class Doubt(NamedTuple):
    """A failure that may have been our own network's. The circuit hears of it when the search ends."""

    admission: Admission
    error: SourceError
    stands_alone: bool
    """It counts even if no other source was asked. Mere silence does not: our packets may be lost."""


class Reply(NamedTuple):
    delivery: Delivery
    error: SourceError | None = None
    cached: bool = False
    stale: bool = False
    doubt: Doubt | None = None

    @property
    def can_be_cached(self) -> bool:
        return not (self.error or self.delivery.failed_parts or self.delivery.transient or self.stale)

    @classmethod
    def failed(cls, query: Query, error: SourceError) -> Reply:
        return cls(Delivery(fetched_at=instant(query.now)), error)


@dataclass
class _SharedRun:
    """A run, and the identical searches that wait for it."""

    run: AdapterRun
    live: LiveExecutor
    task: asyncio.Task[Delivery] = field(init=False)
    waiters: int = 0
    admission: Admission | None = None
    """How the circuit let the run through. None once the circuit has been told of its end."""


class SourceRunner:
    def __init__(self, source: ConfiguredSource, resources: Resources) -> None:
        self.source = source
        self.sender = Sender(source, resources)
        self.latency = Latency(source.info.usual_seconds)
        self._resources = resources
        self._documents = Documents(source, self.sender, resources)
        self._cache = None if source.info.reads_documents else resources.cache
        self._runs: dict[Hashable, _SharedRun] = {}
        self._running = asyncio.Semaphore(MAX_RUNNING)
        self._running_or_queued = 0

    @cached_property
    def circuit(self) -> Circuit:
        return Circuit(self.source.circuit_key, self._resources)

    async def ask(self, question: Question, deadline: Deadline, stop: asyncio.Future[SourceError]) -> Reply:
        """The source's reply. Once `stop` has a result, it is what has come so far, with that error."""
        query = question.query
        if problem := self.source.key_problem():
            return Reply.failed(query, problem)
        key = self._answer_key(question)
        kept = None if question.fresh else await self._kept(key, query, stop)
        if kept and self._is_fresh(kept, query):
            return Reply(kept.value, cached=True)
        if stop.done():
            reply = Reply.failed(query, stop.result())
        else:
            reply = await self._reply_of_run(key, question, deadline, stop)
        if (
            reply.error
            and excuses_stale(reply.error)
            and kept
            and kept.value.hits
            and not reply.delivery.hits
        ):
            return reply._replace(delivery=kept.value, cached=True, stale=True)
        return reply

    def settle(self, doubt: Doubt, began: float, *, was_paused: bool) -> None:
        """Judge a failure by how the other sources have fared since its search `began`."""
        network_worked = self._resources.reachability.worked_since(began)
        counts = not was_paused and (doubt.stands_alone if network_worked is None else network_worked)
        self.circuit.settle(doubt.admission, doubt.error if counts else EXCUSED)

    def _answer_key(self, question: Question) -> str:
        """The dates count as they were typed, so that `7d` is the same question a minute later."""
        timeless = replace(question.query, since=None, until=None, now=None)
        digest = fingerprint(self.source.identity, timeless, question.search.since, question.search.until)
        return f"answer:{self.source.name}:{digest}"

    def _is_fresh(self, kept: Kept[Delivery], query: Query) -> bool:
        lifetime = self.source.cache_ttl
        if query.since:
            lifetime = min(lifetime, (query.now - query.since).total_seconds() * _SHARE_OF_WINDOW)
        return kept.age < (lifetime if kept.value.hits else min(lifetime, _EMPTY_LIFETIME))

    async def _kept(self, key: str, query: Query, stop: asyncio.Future[SourceError]) -> Kept[Delivery] | None:
        if not self._cache:
            return None
        kept = self._cache.peek(key)
        if self._cache.store and not (kept and self._is_fresh(kept, query)):
            loading = self._resources.background.start(self._cache.get(key, Delivery), expendable=True)
            await asyncio.wait((loading, stop), return_when=asyncio.FIRST_COMPLETED)
            if loading.cancelled():
                raise Error(CLOSED)
            kept = loading.result() if loading.done() else kept
        return kept if kept and kept.age < self.source.cache_ttl + STALE_FOR else None

    async def _reply_of_run(
        self, key: str, question: Question, deadline: Deadline, stop: asyncio.Future[SourceError]
    ) -> Reply:
        route = key, deadline.patient, deadline.turns.waits, question.fresh, question.wrapper
        shared = self._runs[route] = self._join(route, deadline) or self._start(key, question, deadline)
        run, live = shared.run, shared.live
        shared.waiters += 1
        try:
            await asyncio.wait((shared.task, stop), return_when=asyncio.FIRST_COMPLETED)
            # A replay reads each recorded reply in full, so a search that is recorded must too.
            await run.finish_reading(inf if question.wrapper else _READING_OVERTIME)
        finally:
            shared.waiters -= 1
            interruption = stop.result() if stop.done() and not run.finished else None
            doubt = self._tell_circuit(shared, interruption) if run.finished or not shared.waiters else None
            if not shared.waiters:
                self._end(route, shared, interruption)
        # These are read now, since the run may go on for other searches while its entries are ranked.
        error, cached = interruption or run.error, live.all_cached
        stale = [FailedPart(*each) for each in sorted(live.stale.items())]
        try:
            delivery = await _delivery(shared, interruption)
        except Exception as bug:
            return Reply.failed(question.query, internal_error(self.source.name, bug))
        if delivery is None:
            raise Error(CLOSED)
        delivery = replace(
            self._documents.for_caller(delivery), failed_parts=(*delivery.failed_parts, *stale)
        )
        return Reply(delivery, error, cached, bool(stale), doubt)

    def _end(self, route: Hashable, shared: _SharedRun, interruption: SourceError | None) -> None:
        """The last search has stopped waiting for this run."""
        run, live = shared.run, shared.live
        if self._runs.get(route) is shared:
            del self._runs[route]
        # This ends any ranking that is under way, once it has had its overtime.
        live.deadline.at = min(live.deadline.at, clock())
        if interruption:
            run.use_old_copies(partial(live.old_copy, failure=interruption.failure))
        if interruption or not run.finished:
            live.given_up = True
            shared.task.cancel()

    def _join(self, route: Hashable, deadline: Deadline) -> _SharedRun | None:
        shared = self._runs.get(route)
        if shared is None or shared.run.finished:
            return None
        deadline.join(shared.live.deadline)
        self._resources.metrics[self.source.name].coalesced += 1
        return shared

    def _start(self, key: str, question: Question, deadline: Deadline) -> _SharedRun:
        live = LiveExecutor(self.sender, self._documents, deadline, fresh=question.fresh)
        shared = _SharedRun(AdapterRun(self.source.adapter, question.query), live)
        shared.task = self._resources.background.start(self._run(shared, key, question), expendable=True)
        return shared

    async def _run(self, shared: _SharedRun, key: str, question: Question) -> Delivery:
        run, live = shared.run, shared.live
        early = None
        try:
            if not self.source.info.reads_documents:
                shared.admission = await self.circuit.admit(live.deadline.left)
            elif not live.deadline.thorough:
                early = asyncio.create_task(_rank_early(run, live.deadline))
            await self._run_in_turn(run, live, question.wrapper)
        except Refusal as refusal:
            run.fail(refusal)
        except Exception as bug:
            run.fail(internal_error(self.source.name, bug))
        finally:
            if early:
                early.cancel()
        delivery = await run.delivery(live.deadline)
        # A collection keeps its own pages, which would crowd all else out of the cache.
        is_wanted = not isinstance(question.query.job, Harvest)
        if self._cache and is_wanted and Reply(delivery, run.error, stale=bool(live.stale)).can_be_cached:
            self._cache.put(key, delivery, self.source.cache_ttl + STALE_FOR)
        return delivery

    async def _run_in_turn(self, run: AdapterRun, live: LiveExecutor, wrapper: Wrapper | None) -> None:
        if self._running_or_queued >= MAX_RUNNING + MAX_QUEUED:
            raise Refusal("unavailable", "too many searches are waiting for this source; try again shortly")
        self._running_or_queued += 1
        try:
            async with self._running:
                await run.run(wrapper(live) if wrapper else live)
        finally:
            self._running_or_queued -= 1

    def _tell_circuit(self, shared: _SharedRun, interruption: SourceError | None) -> Doubt | None:
        admission, shared.admission = shared.admission, None
        if admission is None:
            return None
        run, sent_at = shared.run, shared.live.deadline.sent_at
        own_timeout = isinstance(interruption, OwnTimeout)
        error = run.error if run.finished else EXCUSED
        was_silent = sent_at is not None and (own_timeout or clock() - sent_at > _BLAMEWORTHY_SILENCE)
        if interruption and was_silent and not isinstance(interruption, CutOff):
            error = interruption
        if error and is_doubtful(error):
            self._resources.reachability.doubt(self.source.name)
            return Doubt(admission, error, run.finished or own_timeout)
        self.circuit.settle(admission, error)
        return None


async def _delivery(shared: _SharedRun, interruption: SourceError | None) -> Delivery | None:
    """None if closing the client has cancelled the run."""
    if interruption or (shared.waiters and not shared.task.done()):
        return await shared.run.delivery(Deadline(clock()), interruption.failure if interruption else None)
    if not shared.task.done():
        await asyncio.wait([shared.task])
    if not shared.task.cancelled():
        return shared.task.result()
    if shared.task.cancelling():
        return None
    raise RuntimeError("the adapter raised CancelledError")


async def _rank_early(run: AdapterRun, deadline: Deadline) -> None:
    """Ruling entries out can take longer than the overtime, so it starts early while a feed is slow."""
    await asyncio.sleep(deadline.left / 2)
    with suppress(Exception):  # The real delivery reports it.
        await run.delivery(deadline)
