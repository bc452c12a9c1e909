"""Politeness to the many hosts of feeds and pages: a few requests at a time, spaced and paused as asked."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from math import inf
from weakref import WeakValueDictionary

from msgspec import Struct

from sourcefold.limits.rate import Limits, RateLimiter
from sourcefold.model import Refusal
from sourcefold.runtime.deadline import Deadline, clock
from sourcefold.runtime.resources import Resources
from sourcefold.runtime.sharing import Sharing
from sourcefold.store.typed import amend
from sourcefold.text.cleaning import duration
from sourcefold.text.secrets import fingerprint

_LONGEST_INTERVAL = 3600.0
# All pauses are one record, so that one look at the store serves all the feeds of a search.
_PAUSES_KEY = "pauses:documents"
_TRUSTED_FOR = 1.0


class _Pauses(Struct, omit_defaults=True):
    until: dict[str, float] = {}
    written_at: float = 0.0

    def move_back(self, seconds: float) -> None:
        self.until = {name: until - seconds for name, until in self.until.items()}


class HostLimiter:
    """Every process shares the pauses and the spacing. With `pause_each_url`, as for feeds, a pause
    holds for the one address that asked for it, and not for its whole host."""

    def __init__(self, resources: Resources, connections: int, *, pause_each_url: bool = False) -> None:
        self._resources = resources
        self._scope = str if pause_each_url else _host
        self._connections = asyncio.Semaphore(connections)
        self._slots: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._paused_until: dict[str, float] = {}
        self._read_at = -inf
        self._sharing: Sharing[None] = Sharing()

    @asynccontextmanager
    async def turn(
        self, url: str, per_host: int, *, interval: float = 0.0, wait_until: float = -inf
    ) -> AsyncIterator[None]:
        """Hold a turn for one request. Raises `Refusal` at once if a pause or `interval` runs too long."""
        host = _host(url)
        async with self._slots.get(host) or self._slots.setdefault(host, asyncio.Semaphore(per_host)):
            while True:
                if pause := await self._pause_left(url):
                    if clock() + pause > wait_until:
                        message = f"the host asked for a pause, and the next turn is in {duration(pause)}"
                        raise Refusal("rate_limited", message, retry_after=round(pause, 1))
                    await asyncio.sleep(pause)
                spacing = (
                    self._spacing(host, interval).turn(Deadline(wait_until)) if interval else nullcontext()
                )
                async with spacing, self._connections:
                    if not await self._pause_left(url):  # One may have begun while we waited.
                        yield
                        return

    async def pause(self, url: str, seconds: float) -> None:
        await self._amend({fingerprint(self._scope(url)): seconds})

    def _spacing(self, host: str, interval: float) -> RateLimiter:
        return RateLimiter(
            f"host:{fingerprint(host)}", Limits(min(interval, _LONGEST_INTERVAL)), self._resources
        )

    async def _pause_left(self, url: str) -> float:
        if clock() - self._read_at > _TRUSTED_FOR:
            await self._sharing.run(_PAUSES_KEY, lambda: self._amend({}))
        if not self._paused_until:
            return 0.0
        return max(0.0, self._paused_until.get(fingerprint(self._scope(url)), 0.0) - clock())

    async def _amend(self, added: dict[str, float]) -> None:
        def change(record: _Pauses, now: float) -> dict[str, float]:
            for name, seconds in added.items():
                record.until[name] = max(record.until.get(name, 0.0), now + seconds)
            record.until = {name: until for name, until in record.until.items() if until > now}
            return {name: until - now for name, until in record.until.items()}

        waits = await amend(self._resources.store, _PAUSES_KEY, _Pauses, change)
        self._read_at = clock()
        self._paused_until = {name: self._read_at + wait for name, wait in waits.items()}


def _host(url: str) -> str:
    return url.partition("//")[2].partition("/")[0].partition("?")[0].rpartition("@")[2].lower()
