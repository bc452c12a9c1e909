"""One run of an adapter, which identical searches share."""

import asyncio
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from sourcefold.config.settings import MAX_TIMEOUT
from sourcefold.limits.circuit import Admission
from sourcefold.model import Delivery, FailedPart, Failure, Query, SourceError
from sourcefold.runner.collector import Collector
from sourcefold.runner.documents import Documents
from sourcefold.runner.driver import Driver
from sourcefold.runner.sender import Sender
from sourcefold.runner.track import Noted, Track
from sourcefold.runtime.cache import STALE_FOR
from sourcefold.runtime.deadline import Deadline, clock
from sourcefold.runtime.tasks import in_thread
from sourcefold.source import Call, Document, Pause, Render, Request, Response, Shelf, Source
from sourcefold.source.steps import Exchange
from sourcefold.text.private_urls import public_url

_OVERTIME = 0.06
"""Seconds past the deadline for ranking what has arrived."""


class AdapterRun:
    task: asyncio.Task[None]

    def __init__(
        self,
        source: Source,
        query: Query,
        schedule: Deadline,
        sender: Sender,
        documents: Documents,
        *,
        fresh: bool,
        track: Track | None,
    ) -> None:
        self.harvest = Collector(source, query)
        self.schedule = schedule
        self.passengers = 0
        self.timed_out: SourceError | None = None
        """Set when the flight is given up on for the service's own slowness."""
        self.given_up = False
        self.admission: Admission | None = None
        """How the circuit let it through, until a search takes over the duty to tell the circuit its end."""
        self._driver = Driver(self.harvest)
        self._sender = sender
        self._documents = documents
        self._fresh = fresh
        self._track = track
        self._cached: list[bool] = []
        self._stale: dict[str, Failure] = {}
        self._delivery: Delivery | None = None

    @property
    def cached(self) -> bool:
        return bool(self._cached) and all(self._cached)

    @property
    def stale(self) -> bool:
        return bool(self._stale)

    def delivery(self, interrupted_by: Failure | None = None) -> Delivery:
        if self._delivery:
            return self._delivery
        if self.schedule.thorough:
            delivery = self.harvest.delivery(interrupted_by)
        else:
            stop_at = (clock() if interrupted_by else self.schedule.deadline) + _OVERTIME
            delivery = self.harvest.delivery(
                interrupted_by, lambda: clock() > stop_at, self._documents.choices
            )
        delivery = self._documents.for_caller(delivery)
        if self._stale:
            stood_in = (FailedPart(*each) for each in sorted(self._stale.items()))
            delivery = replace(delivery, failed_parts=(*delivery.failed_parts, *stood_in))
        if self.harvest.finished:
            self._delivery = delivery
        return delivery

    def give_up(self, failure: Failure) -> None:
        """Old copies stand in for the feeds that have not come."""

        def stand_in(document: Document, part: str) -> Shelf | None:
            # A list of feeds is no use, since there is no time left to ask them.
            if not isinstance(shelf := self._documents.at_hand(document, STALE_FOR), Shelf):
                return None
            self._cached.append(True)
            self._stale[part or public_url(document.location)] = failure
            return shelf

        self.given_up = True
        if self.harvest.source.info.reads_documents and not self._fresh:
            self._driver.hurry(stand_in)

    async def fly(self) -> None:
        if self._track:
            self._track.begun = True
        rehearsal = asyncio.get_running_loop().call_later(
            min(self.schedule.left, MAX_TIMEOUT) / 2, self._rehearse
        )
        try:
            await self._driver.run(self)
        finally:
            rehearsal.cancel()
        if self.schedule.answer_timeout is not None:
            # Checking thousands of entries takes seconds, in which other sources must not time out.
            await in_thread(self.delivery)

    def _rehearse(self) -> None:
        """Ruling entries out can take long. Scans remember it, so it is done early if a feed is slow."""
        with suppress(Exception):  # The real delivery reports it.
            self.delivery()

    def at_hand(self, step: Exchange | Pause) -> Any:
        parsed = self._documents.at_hand(step) if isinstance(step, Document) and not self._fresh else None
        if parsed is not None:
            self._cached.append(True)
        return parsed

    async def perform(self, step: Exchange | Pause, part: str) -> Any:
        playing = self._track is not None and self._track.script is not None
        if isinstance(step, Pause):
            return None if playing else await self._sender.gate.cool_down(step.seconds)
        if isinstance(step, Call):
            if playing:
                raise SourceError("unavailable", "this source is not HTTP, so it cannot be replayed", False)
            with self.schedule.waiting_on_service():
                return await step.function()
        if self._track:
            return await self._on_track(self._track, step, part)
        if not isinstance(step, Document):
            return await self._fetch(step)
        obtained = await self._documents.obtain(step, self.schedule, fresh=self._fresh)
        self._cached.append(obtained.cached)
        if obtained.stale_because:
            self._stale[part or public_url(step.location)] = obtained.stale_because
        return obtained.parsed

    async def _fetch(self, step: Request | Document | Render) -> Response:
        if isinstance(step, Request):
            return await self._sender.send(step, self.schedule)
        if isinstance(step, Render):
            return await self._sender.render(step, self.schedule)
        return await self._documents.fetch(step, self.schedule, {})

    async def _on_track(self, track: Track, step: Request | Document | Render, part: str) -> Any:
        """An exchange is noted only as the flow gets it, so that a replay has the same cut-off."""
        if isinstance(step, Document):
            track.documents.append(step.location)
        try:
            response = track.script.next(part) if track.script else await self._fetch(step)
        except SourceError as error:
            track.noted.append(Noted(part, step, error))
            raise
        try:
            result = await self._documents.parse(step, response) if isinstance(step, Document) else response
        except SourceError:
            track.noted.append(Noted(part, step, response))
            raise
        track.noted.append(Noted(part, step, response))
        return result
