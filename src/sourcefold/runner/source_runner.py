"""One source's policy: cache → coalesce → circuit → bulkhead."""

import asyncio
from collections.abc import Hashable
from functools import cached_property

from msgspec.structs import replace

from sourcefold.limits.circuit import EXCUSED, Circuit, is_doubtful
from sourcefold.model import Delivery, Query, Refusal, Search
from sourcefold.runner.adapter_run import AdapterRun
from sourcefold.runner.documents import Documents
from sourcefold.runner.driver import internal_error
from sourcefold.runner.sender import Sender
from sourcefold.runner.track import Track
from sourcefold.runtime.cache import STALE_FOR, Kept
from sourcefold.runtime.configured_source import ConfiguredSource
from sourcefold.runtime.deadline import Deadline
from sourcefold.runtime.resources import Resources
from sourcefold.text.secrets import fingerprint

MAX_RUNNING = 128
MAX_QUEUED = 512
# "No results" is sometimes a soft block, so it is believed only briefly.
_EMPTY_LIFETIME = 300.0
# An answer about the last hour is out of date long before one about the last year.
_SHARE_OF_WINDOW = 1 / 24


class SourceRunner:
    def __init__(self, binding: ConfiguredSource, resources: Resources) -> None:
        self.binding = binding
        self.metrics = resources.metrics[binding.name]
        self.sender = Sender(binding, resources)
        self.background = resources.background
        self.reachability = resources.reachability
        self._resources = resources
        self._documents = Documents(binding, self.sender, resources)
        self._cache = None if binding.info.reads_documents else resources.cache
        self._flights: dict[Hashable, AdapterRun] = {}
        self._bulkhead = asyncio.Semaphore(MAX_RUNNING)
        self._inside = 0

    @cached_property
    def circuit(self) -> Circuit:
        return Circuit(
            self.binding.circuit_key, self._resources.settings.circuit, self._resources.store, self.background
        )

    def answer_key(self, query: Query, search: Search) -> str:
        """The dates count as they were typed, so that `7d` is the same question a minute later."""
        timeless = replace(query, since=None, until=None, now=None)
        digest = fingerprint(self.binding.identity, timeless, search.since, search.until)
        return f"answer:{self.binding.name}:{digest}"

    def is_fresh(self, kept: Kept[Delivery], query: Query) -> bool:
        lifetime = self.binding.cache_ttl
        if query.since:
            lifetime = min(lifetime, (query.now - query.since).total_seconds() * _SHARE_OF_WINDOW)
        return kept.age < (lifetime if kept.value.hits else min(lifetime, _EMPTY_LIFETIME))

    def remembered(self, key: str) -> Kept[Delivery] | None:
        return self._cache.peek(key) if self._cache else None

    async def stored(self, key: str) -> Kept[Delivery] | None:
        kept = await self._cache.get(key, Delivery) if self._cache else None
        return kept if kept and kept.age < self.binding.cache_ttl + STALE_FOR else None

    def board(
        self, key: str, query: Query, schedule: Deadline, *, fresh: bool, track: Track | None
    ) -> AdapterRun:
        """Join the flight that is asking this already, or start one. Every passenger must `leave`."""
        route = (key, schedule.patient, fresh, id(track))
        flight = self._flights.get(route)
        if flight and flight.passengers and not (flight.harvest.finished or flight.given_up):
            flight.schedule.deadline = max(flight.schedule.deadline, schedule.deadline)
            self.metrics.coalesced += 1
        else:
            flight = AdapterRun(
                self.binding.source, query, schedule, self.sender, self._documents, fresh=fresh, track=track
            )
            flight.task = self.background.start(self._fly(flight, key, track), expendable=True)
            flight.task.add_done_callback(lambda _: self._forget(route, flight))
            self._flights[route] = flight
        flight.passengers += 1
        return flight

    def leave(self, flight: AdapterRun) -> None:
        flight.passengers -= 1
        if not flight.passengers:
            flight.task.cancel()

    def _forget(self, route: Hashable, flight: AdapterRun) -> None:
        if self._flights.get(route) is flight:
            del self._flights[route]

    async def _fly(self, flight: AdapterRun, key: str, track: Track | None) -> None:
        harvest = flight.harvest
        try:
            if self.binding.info.reads_documents:
                await self._documents.pauses.refresh()
            if self.binding.info.reads_documents or (track and track.script):
                await self._within_bulkhead(flight)
            else:
                await self._through_circuit(flight)
            delivery = flight.delivery()
            if self._cache and not (harvest.error or delivery.failed_parts or delivery.transient):
                self._cache.put(key, delivery, self.binding.cache_ttl + STALE_FOR)
        except Refusal as refusal:
            harvest.discard(refusal)
        except Exception as error:
            harvest.discard(internal_error(self.binding.name, error))
        harvest.finished = True

    async def _through_circuit(self, flight: AdapterRun) -> None:
        circuit = self.circuit
        admission = flight.admission = await circuit.admit(flight.schedule.left)
        try:
            await self._within_bulkhead(flight)
        finally:
            error = flight.harvest.error if flight.harvest.finished else flight.timed_out or EXCUSED
            # A failure that may be ours is judged when its search ends, by how the other sources fared.
            if error and is_doubtful(error):
                self.reachability.doubt(self.binding.name)
            else:
                circuit.settle(admission, error)

    async def _within_bulkhead(self, flight: AdapterRun) -> None:
        if self._inside >= MAX_RUNNING + MAX_QUEUED:
            raise Refusal("unavailable", "too many searches are waiting for this source; try again shortly")
        self._inside += 1
        try:
            async with self._bulkhead:
                await flight.fly()
        finally:
            self._inside -= 1
