"""One run of an adapter: stepping its generator, and handing over what it has found."""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress
from math import inf
from typing import Any

from msgspec.structs import replace

from sourcefold.index.search import with_best_entries
from sourcefold.model import Delivery, Failure, Query, Refusal, SourceError
from sourcefold.model.jobs import Harvest, Job, Links, LookUp, Reference
from sourcefold.model.query_tree import clauses
from sourcefold.query.off_topic import is_off_topic
from sourcefold.query.prose import ENOUGH_RESULTS, relaxation_note, relaxed
from sourcefold.runner.collector import Collector
from sourcefold.runner.documents import is_large
from sourcefold.runner.executor import Executor
from sourcefold.runtime.deadline import Deadline
from sourcefold.runtime.tasks import in_thread
from sourcefold.source import (
    Document,
    Flow,
    Note,
    Parallel,
    Pause,
    Response,
    Shelf,
    Skipped,
    Source,
    Truncated,
)
from sourcefold.source.plain_queries import CHECKED, prepared
from sourcefold.source.steps import Exchange, Finding, Step
from sourcefold.text.cleaning import words

# Seconds past the deadline for ranking the entries that have arrived. They are counted in CPU time, so
# that searches which time out together do not use up each other's.
_OVERTIME = 0.06

_Awaited = Exchange | Pause | Parallel

log = logging.getLogger("sourcefold")


class AdapterRun:
    def __init__(self, adapter: Source, query: Query, *, as_it_is: bool = False) -> None:
        self._adapter = adapter
        own = query if as_it_is else prepared(query, adapter.info)
        self._skipped = own if isinstance(own, Skipped) else None
        self._query = own if isinstance(own, Query) else query
        self._collector = Collector(adapter, self._query)
        self._waiting: dict[Collector, tuple[Flow, Document]] = {}
        self._reading: set[asyncio.Task[_Awaited | None]] = set()
        self._ended = False

    @property
    def finished(self) -> bool:
        return self._collector.finished

    @property
    def error(self) -> SourceError | None:
        return self._collector.error

    async def run(self, executor: Executor) -> None:
        """Whatever goes wrong in the adapter becomes `error`, and is not raised."""
        try:
            await self._run_flow(self._search(), self._collector, executor)
        finally:
            self._ended = True
        if self._adapter.info.scraped and is_off_topic(self._collector.delivery().hits, self._query.terms):
            message = "the results have nothing to do with the query, as when an engine is blocking"
            self.fail(SourceError("off_topic", message))

    def fail(self, error: SourceError) -> None:
        """End with `error`, and without the hits so far."""
        self._collector.discard(error)

    async def finish_reading(self, within: float) -> None:
        """Wait until no reply that has already arrived is still being read."""
        if not self._reading:
            return
        with suppress(TimeoutError):
            async with asyncio.timeout(within):
                while self._reading:
                    await asyncio.wait(self._reading)

    def use_old_copies(self, old_copy: Callable[[Document, str], Shelf | None]) -> None:
        """Answer each flow that still waits for a document. The run must be cancelled next."""
        for part, (flow, document) in self._waiting.items():
            if shelf := old_copy(document, part.name):
                self._advance(flow, part, flow.send, shelf)

    async def delivery(
        self, deadline: Deadline | None = None, interrupted_by: Failure | None = None
    ) -> Delivery:
        """All that has come so far. Entries are ranked on a thread, until just after `deadline`."""
        delivery, shelves = self._collector.delivery(interrupted_by), self._collector.shelves()
        if not shelves:
            return delivery
        now, abandoned, overtime_ends = asyncio.get_running_loop().time, False, inf

        def out_of_time() -> bool:
            nonlocal overtime_ends
            if abandoned or not deadline or deadline.thorough or now() <= deadline.at:
                return abandoned
            overtime_ends = min(overtime_ends, time.thread_time() + _OVERTIME)
            return time.thread_time() > overtime_ends

        try:
            kind = self._adapter.info.kind
            return await in_thread(with_best_entries, delivery, shelves, self._query, kind, out_of_time)
        finally:
            abandoned = True

    def _search(self) -> Flow:
        if self._skipped:
            yield self._skipped
            return
        if missing := self._adapter.lacks():
            raise SourceError("invalid_request", missing)
        if clauses(self._query.checked).parts:
            yield CHECKED
        if self._query.job:
            yield from self._do(self._query.job)
            return
        yield from self._adapter.search(self._query)
        info, terms = self._adapter.info, self._query.terms
        if terms.may_miss and info.reads_operators and not (info.loose or info.can_list):
            yield from self._search_relaxed(self._collector.delivery())

    def _do(self, job: Job) -> Flow:
        match job:
            case LookUp(scheme, values):
                yield from (yield from self._adapter.look_up(scheme, values))
            case Reference(text):
                yield from self._adapter.find_reference(text)
            case Links():
                yield from self._adapter.links(self._query, job)
            case Harvest():
                yield from self._adapter.harvest(self._query, job)

    def _search_relaxed(self, first: Delivery) -> Flow:
        """Ask for works with only some of a sentence's words, if too few have them all."""
        query, typed = self._query, words(self._query.text)
        # By date, works with few of the words would lead.
        if query.newest_first or first.skipped or first.truncated:
            return
        is_enough = len(first.hits) >= min(query.limit, ENOUGH_RESULTS)
        if is_enough or any(words(hit.title) == typed for hit in first.hits):
            return
        self._collector.try_again()
        try:
            yield Note(relaxation_note(len(first.hits)))
            yield from self._adapter.search(replace(query, terms=relaxed(query.terms)))
        except Refusal:
            self._collector.forget_second_try()
            reason = "few results have all the words, and the service's limits left no turn to ask for fewer"
            yield Truncated(reason, transient=True)

    async def _run_flow(self, flow: Flow, part: Collector, executor: Executor) -> None:
        step = self._advance(flow, part, flow.send, None)
        try:
            while step is not None:
                if isinstance(step, Document):
                    self._waiting[part] = flow, step
                resume: Callable[[Any], Step] = flow.send
                try:
                    reply = await self._carry_out(step, part, executor)
                except Exception as error:
                    resume, reply = flow.throw, error
                self._waiting.pop(part, None)
                if isinstance(reply, Response) and is_large(reply):
                    reading = asyncio.create_task(in_thread(self._advance, flow, part, resume, reply))
                    self._reading.add(reading)
                    reading.add_done_callback(self._reading.discard)
                    step = await reading
                else:
                    step = self._advance(flow, part, resume, reply)
        finally:
            with suppress(ValueError):  # A thread is still running it.
                flow.close()

    async def _carry_out(self, step: _Awaited, part: Collector, executor: Executor) -> Any:
        if not isinstance(step, Parallel):
            return await executor.perform(step, part.name)
        async with asyncio.TaskGroup() as group:
            for name, flow in step.flows.items():
                # Started eagerly, a flow that the cache answers never has to wait for the event loop.
                group.create_task(self._run_flow(flow, part.part(name), executor), eager_start=True)
        return None

    def _advance(
        self, flow: Flow, part: Collector, resume: Callable[[Any], Step], reply: Any
    ) -> _Awaited | None:
        """Run the flow up to its next step that takes waiting, or to its end."""
        try:
            while isinstance(step := resume(reply), Finding):
                if self._ended:  # This thread has outlived the search.
                    return None
                part.add(step)
                resume, reply = flow.send, None
            if isinstance(step, _Awaited):
                return step
            raise TypeError(f"a source cannot yield {type(step).__name__}")
        except StopIteration:
            pass
        except SourceError as error:
            part.error = error.with_traceback(None)
        except Exception as error:
            part.error = internal_error(self._adapter.info.name, error)
        part.finished = True
        return None


def internal_error(source: str, error: Exception) -> SourceError:
    # An exception's text may quote a key or a vendor's prose, so only its type and place are told.
    from traceback import extract_tb, format_list

    frames = extract_tb(error.__traceback__)
    log.debug("%s raised %s\n%s", source, type(error).__name__, "".join(format_list(frames)))
    place = f" in {frames[-1].name}, line {frames[-1].lineno}" if frames else ""
    return SourceError(
        "internal", f"a bug in the {source} source ({type(error).__name__}{place}); please report it"
    )
