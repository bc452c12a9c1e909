"""The Redis and Valkey back end. Lifetimes, and the time that a change is given, are the server's."""

import math
import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import redis
from redis import exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from sourcefold.store.base import Area, StoreError, Usage
from sourcefold.store.connection import DELETE, FORMAT, Edit, Write

_SILENCE_SECONDS = 0.7
_CONTENTION_SECONDS = 10
_TURN_SECONDS = 0.2
_LONGEST_TURN_SECONDS = 1.5
_SCAN_COUNT = 1000

# Compare and set, where the longest waiter wins. A writer that was overtaken leaves its ticket (the time
# of its first try), and later tickets give way to it. The ticket lapses, in case its owner died.
# A refusal carries the value and the time, so that the next try takes one round trip.
_SWAP = """
local key, turn = KEYS[1], KEYS[2]
local ticket, old, new, ttl, turn_ttl = unpack(ARGV)
local stored = redis.call('MGET', key, turn)
if stored[2] and stored[2] < ticket then return {stored[1] or 0, redis.call('TIME')} end
if (stored[1] and '=' .. stored[1] or '') ~= old then
    redis.call('SET', turn, ticket, 'PX', turn_ttl)
    return {stored[1] or 0, redis.call('TIME')}
end
if ttl == '0' then redis.call('DEL', key) else redis.call('SET', key, new, 'PX', ttl) end
redis.call('DEL', turn)
return 1
"""

# `order` lists the cached keys, oldest first; `sizes` holds their sizes and the total. A value that has
# expired counts until its turn to be evicted, which errs towards using less memory.
_PUT = """
local order, sizes, key = KEYS[1], KEYS[2], KEYS[3]
local value, ttl, max_bytes = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local function forget(name)
    redis.call('HINCRBY', sizes, 'total', 0 - (redis.call('HGET', sizes, name) or 0))
    redis.call('HDEL', sizes, name)
    redis.call('ZREM', order, name)
end
local deleted = 0
if ttl > 0 then redis.call('SET', key, value, 'PX', ARGV[2]) else deleted = redis.call('DEL', key) end
if redis.call('EXISTS', order, sizes) < 2 then redis.call('DEL', order, sizes) end
if redis.call('HEXISTS', sizes, key) == 1 then forget(key) end
if ttl > 0 then
    local size = #value + 3 * #key + 200
    local total = redis.call('HINCRBY', sizes, 'total', size)
    redis.call('HSET', sizes, key, size)
    redis.call('ZADD', order, (redis.call('ZRANGE', order, -1, -1, 'WITHSCORES')[2] or 0) + 1, key)
    while total > max_bytes do
        local oldest = redis.call('ZRANGE', order, 0, 0)[1]
        if not oldest then break end
        redis.call('DEL', oldest)
        forget(oldest)
        total = tonumber(redis.call('HGET', sizes, 'total'))
    end
    local lifetime = math.max(ttl, redis.call('PTTL', sizes))
    redis.call('PEXPIRE', order, lifetime)
    redis.call('PEXPIRE', sizes, lifetime)
end
if redis.call('EXISTS', order) == 0 then redis.call('DEL', sizes) end
return deleted
"""

# We word the errors ourselves, because those of the server and the client may repeat the password.
_REASONS: tuple[tuple[type[Exception], str], ...] = (
    (exceptions.AuthenticationError, "Redis refused the user name or password"),
    (exceptions.NoPermissionError, "this Redis user lacks a permission"),
    (exceptions.BusyLoadingError, "Redis is still loading its data"),
    (exceptions.OutOfMemoryError, "Redis is out of memory"),
    (exceptions.ReadOnlyError, "Redis is read-only"),
    (exceptions.TimeoutError, "Redis does not answer"),
    (exceptions.ConnectionError, "Redis cannot be reached"),
    (exceptions.RedisError, "Redis refused a command"),
)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except exceptions.RedisError as error:
        raise StoreError(next(reason for kind, reason in _REASONS if isinstance(error, kind))) from None


class RedisConnection:
    def __init__(self, url: str, area: Area) -> None:
        self._root = f"sourcefold:{FORMAT}:".encode()
        self._prefix = self._root + f"{area}:".encode()
        # A bare connection, because the client's retries could apply a write twice, and its checks
        # lengthen the time in which a write can be overtaken.
        pool: Any = redis.ConnectionPool.from_url(
            url,
            socket_timeout=_SILENCE_SECONDS,
            socket_connect_timeout=_SILENCE_SECONDS,
            retry=Retry(NoBackoff(), 0),
        )
        self._server = pool.make_connection()

    @_explained()
    def update(self, edits: Mapping[bytes, Edit]) -> None:
        started = time.monotonic()
        values, clock = self._send([("MGET", *(self._prefix + key for key in edits)), ("TIME",)])
        ticket = f"{_seconds(clock):020.6f}{os.urandom(4).hex()}"
        seen = {key: (value, clock) for key, value in zip(edits, values, strict=True)}
        while swaps := {
            key: self._swap(key, old, write, ticket, time.monotonic() - started)
            for key, (old, clock) in seen.items()
            if (write := edits[key](old, _seconds(clock))) is not None
        }:
            if time.monotonic() - started > _CONTENTION_SECONDS:
                raise StoreError("Redis is too busy")
            replies = zip(swaps, self._send_once(list(swaps.values())), strict=True)
            refusals = {key: reply for key, reply in replies if reply != 1}
            latest = {key: (None if value == 0 else value, at) for key, (value, at) in refusals.items()}
            if latest and all(value == seen[key][0] for key, (value, _) in latest.items()):
                time.sleep(0.001)  # It is another writer's turn.
            seen = latest

    @_explained()
    def get(self, keys: Sequence[bytes]) -> list[bytes | None]:
        # A reply of many megabytes to one MGET would hold up the server's other clients.
        return self._send([("GET", self._prefix + key) for key in keys])

    @_explained()
    def put(self, writes: Mapping[bytes, Write], max_bytes: int) -> None:
        self._send([self._put(self._prefix + key, write, max_bytes) for key, write in writes.items()])

    @_explained()
    def clear(self, prefix: bytes) -> int:
        return sum(
            sum(self._send([self._put(key, DELETE, 0) for key in keys])) for keys in self._scan(prefix)
        )

    @_explained()
    def usage(self) -> Usage:
        sizes: dict[bytes, int] = {}
        for keys in self._scan(b""):
            sizes.update(zip(keys, self._send([("STRLEN", key) for key in keys]), strict=True))
        return Usage(len(sizes), sum(sizes.values()))

    def close(self) -> None:
        self._server.disconnect()

    def _swap(
        self, key: bytes, old: bytes | None, write: Write, ticket: str, waited: float
    ) -> tuple[object, ...]:
        # A writer that is far away or short of CPU needs a longer turn.
        turn = _milliseconds(min(_TURN_SECONDS + waited, _LONGEST_TURN_SECONDS))
        keys = self._prefix + key, self._root + b"turn:" + key
        expected = b"" if old is None else b"=" + old
        return "EVAL", _SWAP, len(keys), *keys, ticket, expected, write.value, _milliseconds(write.ttl), turn

    def _put(self, name: bytes, write: Write, max_bytes: int) -> tuple[object, ...]:
        keys = self._root + b"order", self._root + b"sizes", name
        return "EVAL", _PUT, len(keys), *keys, write.value, _milliseconds(write.ttl), max_bytes

    def _scan(self, prefix: bytes) -> Iterator[list[bytes]]:
        pattern = re.sub(rb"[][*?\\]", rb"\\\g<0>", self._prefix + prefix) + b"*"
        cursor = None
        while cursor != b"0":
            [(cursor, keys)] = self._send([("SCAN", cursor or 0, "MATCH", pattern, "COUNT", _SCAN_COUNT)])
            yield keys

    def _send(self, commands: Sequence[tuple[object, ...]]) -> list[Any]:
        """Send commands that are safe to repeat. The server may have hung up since the last ones."""
        try:
            return self._send_once(commands)
        except exceptions.ConnectionError:
            self._server.disconnect()
            return self._send_once(commands)

    def _send_once(self, commands: Sequence[tuple[object, ...]]) -> list[Any]:
        """One round trip. Scripts are sent whole, so a restarted server needs no preparing."""
        self._server.send_packed_command(self._server.pack_commands(commands))
        return [self._server.read_response() for _ in commands]


def _seconds(clock: list[bytes]) -> float:
    return int(clock[0]) + int(clock[1]) / 1e6


def _milliseconds(seconds: float) -> int:
    return math.ceil(seconds * 1000)
