"""A store over blocking connections, which it keeps off the event loop."""

import asyncio
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from sourcefold.store.base import Area, Change, Usage
from sourcefold.store.connection import DELETE, Connection, Write
from sourcefold.store.connection_thread import ConnectionThread

CLOSE_SECONDS = 2
_LONGEST_TTL = 10 * 365 * 86400


class Attempt[T]:
    """Runs a change and keeps its result or exception, so that its errors are not blamed on the store."""

    _result: T

    def __init__(self, change: Change[T]) -> None:
        self._change = change
        self._error: Exception | None = None

    def __call__(self, value: bytes | None, now: float) -> tuple[bytes | None, None]:
        self._error = None
        try:
            value, self._result = self._change(value, now)
        except Exception as error:
            self._error = error
        return value, None

    def result(self) -> T:
        if self._error:
            raise self._error
        return self._result


class _Update(NamedTuple):
    key: bytes
    attempt: Attempt[Any]
    ttl: float


class ThreadedStore:
    """Each area has its own thread and connection, so that large values never hold up pacing."""

    def __init__(self, connect: Callable[[Area], Connection], max_cache_bytes: int) -> None:
        self._max_cache_bytes = max_cache_bytes
        areas: tuple[Area, ...] = ("cache", "state")
        self._threads = {
            area: ConnectionThread(f"sourcefold-{area}", partial(connect, area)) for area in areas
        }

    async def update[T](self, key: str, change: Change[T], ttl: float) -> T:
        attempt = Attempt(change)
        await self._threads["state"].call(_update, _Update(_encoded(key), attempt, ttl))
        return attempt.result()

    async def get(self, key: str) -> bytes | None:
        value: bytes | None = await self._threads["cache"].call(_get, _encoded(key))
        return value

    async def put(self, key: str, value: bytes, ttl: float) -> None:
        # One value may not push out most of the others.
        write = _write(value if len(value) <= self._max_cache_bytes // 4 else None, ttl)
        await self._threads["cache"].call(self._put, (_encoded(key), write), len(write.value))

    async def clear(self, area: Area, prefix: str = "") -> int:
        count: int = await self._threads[area].call(_clear, _encoded(prefix))
        return count

    async def usage(self, area: Area) -> Usage:
        usage: Usage = await self._threads[area].call(_usage)
        return usage

    async def close(self) -> None:
        await asyncio.sleep(0)  # Writes started as tasks join the queue first.
        await asyncio.wait([thread.close() for thread in self._threads.values()], timeout=CLOSE_SECONDS)

    def _put(self, connection: Connection, writes: list[tuple[bytes, Write]]) -> list[None]:
        connection.put(dict(writes), self._max_cache_bytes)
        return [None] * len(writes)


def _update(connection: Connection, updates: list[_Update]) -> list[None]:
    by_key: dict[bytes, list[_Update]] = {}
    for update in updates:
        by_key.setdefault(update.key, []).append(update)
    connection.update({key: partial(_combined_write, queued) for key, queued in by_key.items()})
    return [None] * len(updates)


def _combined_write(updates: list[_Update], value: bytes | None, now: float) -> Write | None:
    """The one write that has the effect of several updates to a key."""
    write = None
    for update in updates:
        new, _ = update.attempt(value, now)
        if new != value:
            write = _write(new, update.ttl)
            value = new if write.ttl else None
    return write


def _get(connection: Connection, keys: list[bytes]) -> list[bytes | None]:
    return connection.get(keys)


def _clear(connection: Connection, prefixes: list[bytes]) -> list[int]:
    return [connection.clear(prefix) for prefix in prefixes]


def _usage(connection: Connection, requests: list[None]) -> list[Usage]:
    return [connection.usage()] * len(requests)


def _write(value: bytes | None, ttl: float) -> Write:
    return Write(value, min(ttl, _LONGEST_TTL)) if value is not None and ttl > 0 else DELETE


def _encoded(key: str) -> bytes:
    return key.encode(errors="surrogatepass")
