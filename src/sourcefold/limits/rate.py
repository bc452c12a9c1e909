"""Pacing, concurrency, daily quota and cool-downs at a service, in a queue that every process shares."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from datetime import UTC, datetime, time, timedelta, tzinfo
from functools import partial
from math import inf
from typing import NamedTuple

from msgspec import Struct

from sourcefold.model import Failure, Refusal, SourceError
from sourcefold.runtime.configured_source import ConfiguredSource
from sourcefold.runtime.deadline import Deadline, clock
from sourcefold.runtime.resources import Resources
from sourcefold.store import StoreError
from sourcefold.store.typed import amend
from sourcefold.text.cleaning import duration

_POLL = 0.02
_LONGEST_NAP = 0.5
# A waiter that is late in coming back is soon passed over. Later it is taken for dead, and loses its place.
_GRACE, _LATENESS = 0.25, 1.0
_LONGEST_LEASE = 60.0


class Limits(NamedTuple):
    interval: float = 0.0
    concurrency: int | None = None
    daily_quota: int | None = None
    zone: tzinfo = UTC

    @property
    def margin(self) -> float:
        """Extra seconds between turns, since network delay can bring two requests closer together."""
        return min(self.interval / 2, 0.2)

    @property
    def spacing(self) -> float:
        return self.interval + self.margin


class Go(NamedTuple):
    pass


class Wait(NamedTuple):
    nap: float
    """When to ask again."""
    expected: float


class CoolDown(Struct):
    until: float
    quota: bool = False


class RateRecord(Struct, omit_defaults=True):
    """A service's queue. Every entry expires, so a killed process does not keep its place for long."""

    next_start: float = 0.0
    last_ticket: str = ""
    waiting: dict[str, float] = {}
    running: dict[str, float] = {}
    cool_downs: dict[str, CoolDown] = {}
    used: int = 0
    resets_at: float = 0.0
    written_at: float = 0.0

    def move_back(self, seconds: float) -> None:
        self.next_start = max(0.0, self.next_start - seconds)
        self.waiting = {ticket: until - seconds for ticket, until in self.waiting.items()}
        self.running = {ticket: until - seconds for ticket, until in self.running.items()}
        for cool_down in self.cool_downs.values():
            cool_down.until -= seconds

    def ask(
        self, ticket: str, path: str, limits: Limits, now: float, *, patience: float, time_left: float
    ) -> Go | Wait | Failure:
        """Take the turn, or a place in the queue if the turn should come within `patience`."""
        self.expire(now)
        if self.resets_at:  # It lies further ahead if the clock has been set back.
            self.resets_at = min(self.resets_at, _midnight_after(now, limits.zone))
        on_time = now + _LATENESS - _GRACE
        queue = [each for each, until in self.waiting.items() if until > on_time or each == ticket]
        ahead = queue.index(ticket) if ticket in queue else len(queue)
        cool_down = self.cool_downs.get(path, CoolDown(now))
        wait = max(self.next_start - now, cool_down.until - now, 0.0) + ahead * limits.interval
        if refusal := self._refusal(limits, cool_down, wait, patience, now):
            self.waiting.pop(ticket, None)
            return refusal
        if wait > 0 or (limits.concurrency and len(self.running) + ahead >= limits.concurrency):
            nap = min(max(wait - limits.margin, min(wait, _POLL) or _POLL), _LONGEST_NAP)
            self.waiting[ticket] = now + nap + _LATENESS
            return Wait(nap, wait)
        self.waiting.pop(ticket, None)
        self._start(ticket, limits, now, time_left)
        return Go()

    def leave(self, ticket: str, limits: Limits, now: float, *, answered: bool) -> None:
        self.waiting.pop(ticket, None)
        self.running.pop(ticket, None)
        if answered and self.last_ticket == ticket:
            # The request has surely arrived by now, so no margin is needed beyond this moment.
            self.next_start = min(self.next_start, now + limits.interval)

    def give_back(self, ticket: str) -> None:
        """The request never reached the service, so it counts towards neither pacing nor quota."""
        self.running.pop(ticket, None)
        self.used = max(0, self.used - 1)
        if self.last_ticket == ticket:
            self.next_start = 0.0

    def cool_down(self, path: str, until: float, *, quota: bool) -> None:
        if path not in self.cool_downs or self.cool_downs[path].until < until:
            self.cool_downs[path] = CoolDown(until, quota)

    def expire(self, now: float) -> None:
        self.waiting = {ticket: until for ticket, until in self.waiting.items() if until > now}
        self.running = {ticket: until for ticket, until in self.running.items() if until > now}
        self.cool_downs = {path: each for path, each in self.cool_downs.items() if each.until > now}
        if self.resets_at <= now:
            self.used, self.resets_at = 0, 0.0

    def _refusal(
        self, limits: Limits, cool_down: CoolDown, wait: float, patience: float, now: float
    ) -> Failure | None:
        if limits.daily_quota is not None and self.used >= limits.daily_quota:
            left = _midnight_after(now, limits.zone) - now
            message = f"the daily quota of {limits.daily_quota} is used up; it resets in {duration(left)}"
            return Failure("quota", message, False, round(left, 1))
        if wait <= max(patience, 0.0):
            return None
        cause = "the service asked for a pause" if cool_down.until > now else "requests are paced"
        message = f"{cause}, and the next turn is in {duration(wait)}; try again then"
        return Failure("quota" if cool_down.quota else "rate_limited", message, True, round(wait, 2))

    def _start(self, ticket: str, limits: Limits, now: float, time_left: float) -> None:
        if limits.interval:
            self.next_start, self.last_ticket = now + limits.spacing, ticket
        if limits.concurrency:
            self.running[ticket] = now + min(time_left + _LATENESS, _LONGEST_LEASE)
        if limits.daily_quota is not None:
            self.used += 1
            self.resets_at = _midnight_after(now, limits.zone)


def _midnight_after(now: float, zone: tzinfo) -> float:
    tomorrow = datetime.fromtimestamp(now, zone).date() + timedelta(days=1)
    return datetime.combine(tomorrow, time(), zone).timestamp()


BRIEF_WAIT = 0.5
"""A wait this short is cheaper than turning to another source."""
# Up to this interval, a source that has begun on a search waits for its further pages and phrasings.
_WORTH_FINISHING = 1.0


def rate_limiter_of(source: ConfiguredSource, resources: Resources) -> RateLimiter:
    rate = source.rate
    limits = Limits(rate.min_interval, rate.max_concurrency, rate.daily_quota, UTC)
    if rate.daily_quota is not None and rate.quota_zone != "UTC":
        from zoneinfo import ZoneInfo

        limits = limits._replace(zone=ZoneInfo(rate.quota_zone))
    fails_closed = source.billed and source.settings.daily_quota is not None
    return RateLimiter(source.rate_key, limits, resources, lambda: source.path, fails_closed=fails_closed)


class RateLimiter:
    """`path` identifies the endpoint and proxy in use. A cool-down holds only for the path that met it."""

    def __init__(
        self,
        key: str,
        limits: Limits,
        resources: Resources,
        path: Callable[[], str] = str,
        *,
        fails_closed: bool = False,
    ) -> None:
        self.has_limits = limits != Limits()
        self._limits = limits
        self._path = path
        self._background = resources.background
        self._amend = partial(amend, resources.store, key, RateRecord)
        self._fails_closed = fails_closed
        self._free_at = self._last_sent = -inf
        # With no interval to say how long a wait will be, our own requests queue here, not in the store.
        unpaced = limits.concurrency if not limits.interval else None
        self._own_queue = asyncio.Semaphore(unpaced) if unpaced else nullcontext()

    @asynccontextmanager
    async def turn(self, deadline: Deadline) -> AsyncIterator[None]:
        """Hold a turn for one request, or raise `Refusal`."""
        ticket = os.urandom(6).hex()
        queued = answered = unsent = False

        def leave(record: RateRecord, now: float) -> None:
            if unsent:
                record.give_back(ticket)
            record.leave(ticket, self._limits, now, answered=answered)

        async with self._own_queue:
            try:
                queued = True
                await self._wait(ticket, deadline)
                queued = False
                yield
                answered = True
            except SourceError as error:
                if unsent := not error.connected:
                    self._last_sent = -inf
                raise
            finally:
                if (
                    queued
                    or self._limits.interval
                    or self._limits.concurrency
                    or (unsent and self.has_limits)
                ):
                    self._background.start(self._amend(leave))

    def expected_wait(self, requests: int) -> float:
        """Until the last of so many requests could go, as far as this process has seen the queue."""
        return max(0.0, self._free_at - clock()) + (requests - 1) * self._limits.spacing

    def announce(self, requests: int) -> None:
        """Count requests that are about to queue, so that searches which choose at once spread out."""
        self._free_at = max(self._free_at, clock()) + requests * self._limits.spacing

    async def cool_down(self, seconds: float, *, quota: bool = False) -> None:
        path = self._path()
        await self._amend(lambda record, now: record.cool_down(path, now + seconds, quota=quota))

    async def state(self) -> tuple[float | None, int | None]:
        """The seconds of cool-down and the requests of today's quota that are left."""
        path, quota = self._path(), self._limits.daily_quota

        def look(record: RateRecord, now: float) -> tuple[float | None, int | None]:
            record.expire(now)
            cooling = record.cool_downs[path].until - now if path in record.cool_downs else None
            return cooling, None if quota is None else max(0, quota - record.used)

        return await self._amend(look)

    async def _wait(self, ticket: str, deadline: Deadline) -> None:
        began, paced_before = clock(), deadline.paced
        is_in_line = False
        while isinstance(verdict := await self._ask(ticket, deadline, is_in_line=is_in_line), Wait):
            deadline.paced = paced_before + clock() - began + verdict.expected
            is_in_line = True
            await asyncio.sleep(verdict.nap)
        if isinstance(verdict, Failure):
            self._free_at = max(self._free_at, clock() + min(verdict.retry_after or 0.0, _LONGEST_LEASE))
            raise Refusal.of(verdict)
        # A process that stalled after it was given a turn would send that request and the next together.
        self._last_sent = max(self._last_sent + self._limits.interval, clock())
        if (early := self._last_sent - clock()) > 0:
            await asyncio.sleep(early)
        deadline.paced = paced_before + clock() - began
        deadline.turns.granted = True

    async def _ask(self, ticket: str, deadline: Deadline, *, is_in_line: bool) -> Go | Wait | Failure:
        path, time_left, turns = self._path(), deadline.left, deadline.turns

        def ask(record: RateRecord, now: float) -> Go | Wait | Failure:
            # Read here, since the phrasings of a search all ask before the first has its answer.
            finishing = turns.admitted and self._limits.interval <= _WORTH_FINISHING
            patience = time_left if turns.waits or is_in_line or finishing else min(BRIEF_WAIT, time_left)
            verdict = record.ask(ticket, path, self._limits, now, patience=patience, time_left=time_left)
            turns.admitted |= not isinstance(verdict, Failure)
            return verdict

        try:
            return await self._amend(ask, strict=self._fails_closed)
        except StoreError:
            return Failure("quota", "the store that counts this billed source's quota is out of reach", True)
