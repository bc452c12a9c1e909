"""Politeness to each host: a few requests at a time, spaced as it asks, across processes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit
from weakref import WeakValueDictionary

from sourcefold.limits.rate import Limits, RateLimiter
from sourcefold.runtime.deadline import Deadline
from sourcefold.runtime.resources import Resources
from sourcefold.text.secrets import fingerprint

_PER_HOST = 4
_IN_ALL = 64
_LONGEST_INTERVAL = 3600.0


class Hosts:
    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._slots: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._connections = asyncio.Semaphore(_IN_ALL)

    @asynccontextmanager
    async def turn(self, url: str, interval: float, deadline: float) -> AsyncIterator[None]:
        """Hold a turn for one request, or raise `Refusal` at once if it would come too late."""
        async with (
            self._slots.setdefault(_key(url), asyncio.Semaphore(_PER_HOST)),
            self._gate(url, interval).turn(Deadline(deadline)),
            self._connections,
        ):
            yield

    async def pause(self, url: str, seconds: float) -> None:
        await self._gate(url).cool_down(seconds)

    def _gate(self, url: str, interval: float = 0.0) -> RateLimiter:
        return RateLimiter(_key(url), Limits(min(interval, _LONGEST_INTERVAL)), self._resources)


def _key(url: str) -> str:
    return f"host:{fingerprint(urlsplit(url).netloc.rpartition('@')[2].lower())}"
