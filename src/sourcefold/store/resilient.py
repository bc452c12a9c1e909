"""Keeps searches going in memory while a store is out of order."""

import asyncio
import logging
import math
import os
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from sourcefold.store.base import Area, Change, Store, StoreError, Usage
from sourcefold.store.memory import MemoryStore
from sourcefold.store.threaded import CLOSE_SECONDS, Attempt, ThreadedStore
from sourcefold.store.watched_call import TICK, WatchedCall

log = logging.getLogger("sourcefold")

# Seconds to wait for an answer. Our back ends report a stuck lock or a dead server themselves, so their long
# wait only catches a hung disk or resolver. A caller's store may just hang, so its wait is short.
_OWN_PATIENCE = 5.0
_FOREIGN_PATIENCE = 0.7
_UPKEEP_PATIENCE = 20.0

_PROBE_KEY = "store-probe"
_PROBE_BYTES = 64 << 10
_FIRST_PROBE_SECONDS = 0.5
_PROBE_SECONDS = 1.0
_LONGEST_RELAPSE_SECONDS = 30.0
_QUIET_SECONDS = 300.0


class _Outage:
    """A failure of the store or of its writes. A background task probes for recovery, so no search waits."""

    def __init__(self, probe: Callable[[], Awaitable[object]]) -> None:
        self.reason: str | None = None
        self._probe = probe
        self._recovery: asyncio.Task[None] | None = None
        self._pause = _FIRST_PROBE_SECONDS
        self._ended = -math.inf

    def begin(self, reason: str) -> None:
        if self.reason is None:
            # A store that passes the probe and fails in use waits longer for each new probe.
            relapsed = time.monotonic() - self._ended < _LONGEST_RELAPSE_SECONDS
            self._pause = min(2 * self._pause, _LONGEST_RELAPSE_SECONDS) if relapsed else _FIRST_PROBE_SECONDS
            self.reason = reason

    def keep_probing(self) -> None:
        if self.reason is not None and (self._recovery is None or self._recovery.done()):
            self._recovery = asyncio.create_task(self._recover())

    def stop_probing(self) -> None:
        if self._recovery:
            self._recovery.cancel()

    async def _recover(self) -> None:
        await asyncio.sleep(self._pause)
        while True:
            with suppress(StoreError):
                await self._probe()
                break
            await asyncio.sleep(_PROBE_SECONDS)
        self.reason = None
        self._ended = time.monotonic()
        log.info("the shared store works again")


class ResilientStore:
    """Wraps any store, whatever it raises and however long it hangs. For one event loop at a time.

    A call whose caller is cancelled still runs to its end, so an update is never left half done and a
    hung store is noticed even by searches with very short deadlines.
    """

    def __init__(self, primary: Store) -> None:
        self._primary = primary
        self._own = isinstance(primary, ThreadedStore)
        self._patience = _OWN_PATIENCE if self._own else _FOREIGN_PATIENCE
        self._memory = MemoryStore()
        self._whole = _Outage(self._probe_whole)
        # A store with no room for results may still have room for pacing, which matters more.
        self._puts = _Outage(self._probe_puts)
        self._calls: set[asyncio.Task[Any]] = set()
        self._last_failure = -math.inf
        self._closed = False

    @property
    def degraded(self) -> bool:
        """Whether memory is standing in for any part of the store."""
        return self._whole.reason is not None or self._puts.reason is not None

    async def update[T](self, key: str, change: Change[T], ttl: float, *, strict: bool = False) -> T:
        """With `strict`, raise `StoreError` rather than go on in memory."""
        attempt = Attempt(change)
        try:
            await self._use(lambda: self._primary.update(key, attempt, ttl), self._whole)
        except StoreError:
            if strict:
                raise
            return await self._memory.update(key, change, ttl)
        return attempt.result()

    async def get(self, key: str) -> bytes | None:
        if self._puts.reason is not None and (value := await self._memory.get(key)) is not None:
            return value
        try:
            return await self._use(lambda: self._primary.get(key), self._whole)
        except StoreError:
            return await self._memory.get(key)

    async def put(self, key: str, value: bytes, ttl: float) -> None:
        try:
            await self._use(lambda: self._primary.put(key, value, ttl), self._puts)
        except StoreError:
            await self._memory.put(key, value, ttl)
        else:
            await self._memory.put(key, b"", 0)  # An older value must not come back in the next outage.

    async def clear(self, area: Area, prefix: str = "") -> int:
        await self._memory.clear(area, prefix)
        return await self._watch(lambda: self._primary.clear(area, prefix), _UPKEEP_PATIENCE)

    async def usage(self, area: Area) -> Usage:
        return await self._watch(lambda: self._primary.usage(area), _UPKEEP_PATIENCE)

    async def close(self) -> None:
        """Finish the writes under way, within a bound, and close the wrapped store."""
        self._closed = True
        self._whole.stop_probing()
        self._puts.stop_probing()
        await asyncio.sleep(0)  # Writes started as tasks get under way first.
        if self._calls and not self.degraded:
            await asyncio.wait(self._calls, timeout=CLOSE_SECONDS)
        with suppress(StoreError):
            await self._watch(self._primary.close, TICK if self.degraded else _FOREIGN_PATIENCE)
        for call in self._calls:
            call.cancel()

    async def _use[T](self, call: Callable[[], Awaitable[T]], outage: _Outage) -> T:
        if (reason := self._whole.reason or outage.reason) is not None:
            self._keep_probing()  # The loop that was probing may have ended.
            raise StoreError(reason)
        return await self._watch(call, self._patience, outage)

    def _watch[T](
        self, call: Callable[[], Awaitable[T]], patience: float, outage: _Outage | None = None
    ) -> asyncio.Future[T]:
        """The call's result or a `StoreError`. The call is a task, as it may ignore being cancelled."""

        def report(cause: str | BaseException) -> str:
            reason = cause if isinstance(cause, str) else self._describe(cause)
            if outage:
                self._degrade(outage, reason)
            return reason

        watched = WatchedCall(call, patience, report)
        self._calls.add(watched.task)
        watched.task.add_done_callback(self._calls.discard)
        return watched.answer

    def _describe(self, error: BaseException) -> str:
        """The reason to log. The message of a caller's store is left out, as it may hold a password."""
        if self._own and isinstance(error, StoreError):
            return str(error)
        return f"it raised {type(error).__name__}"

    def _degrade(self, outage: _Outage, reason: str) -> None:
        if not self.degraded and time.monotonic() - self._last_failure > _QUIET_SECONDS:
            log.warning("the shared store cannot be used (%s); going on in memory until it recovers", reason)
        self._last_failure = time.monotonic()
        outage.begin(reason)
        self._keep_probing()

    def _keep_probing(self) -> None:
        if not self._closed:
            self._whole.keep_probing()
            self._puts.keep_probing()

    async def _probe_whole(self) -> None:
        mark = os.urandom(8)
        await self._watch(
            lambda: self._primary.update(_PROBE_KEY, lambda *_: (mark, None), 1), self._patience
        )
        await self._watch(lambda: self._primary.get(_PROBE_KEY), self._patience)

    async def _probe_puts(self) -> None:
        await self._watch(lambda: self._primary.put(_PROBE_KEY, bytes(_PROBE_BYTES), 0.001), self._patience)
