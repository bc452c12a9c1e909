"""A store for one process."""

import threading
import time

from sourcefold.store.base import Area, Change, Usage
from sourcefold.store.lru import Lru

# Roughly what Python spends on an entry, so that tiny values are bounded too.
_ENTRY_OVERHEAD = 200


class _Table:
    """Values with lifetimes. Past `max_bytes`, the least recently used go first."""

    def __init__(self, max_bytes: int) -> None:
        self._entries: Lru[str, tuple[bytes, float]] = Lru(max_bytes)

    def get(self, key: str, now: float) -> bytes | None:
        if (entry := self._entries.get(key)) is None:
            return None
        value, expires = entry
        if expires <= now:
            self.discard(key)
            return None
        return value

    def set(self, key: str, value: bytes | None, expires: float) -> None:
        if value is None:
            self.discard(key)
        else:
            self._entries.put(key, (value, expires), len(key) + len(value) + _ENTRY_OVERHEAD)

    def discard(self, key: str) -> None:
        self._entries.discard(key)

    def sweep(self, now: float) -> dict[str, bytes]:
        """Drop what has expired, and return the rest."""
        return {key: value for key in self._entries.all_keys() if (value := self.get(key, now)) is not None}


class MemoryStore:
    """Safe to share between threads and event loops. `max_bytes` bounds the cache."""

    MAX_BYTES = 32 << 20

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._tables: dict[Area, _Table] = {"cache": _Table(max_bytes), "state": _Table(self.MAX_BYTES)}
        self._lock = threading.Lock()

    async def update[T](self, key: str, change: Change[T], ttl: float) -> T:
        with self._lock:
            now = time.time()
            old = self._tables["state"].get(key, now)
            new, result = change(old, now)
            if new != old:
                self._tables["state"].set(key, new, now + ttl)
            return result

    async def get(self, key: str) -> bytes | None:
        with self._lock:
            return self._tables["cache"].get(key, time.time())

    async def put(self, key: str, value: bytes, ttl: float) -> None:
        with self._lock:
            self._tables["cache"].set(key, value if ttl > 0 else None, time.time() + ttl)

    async def clear(self, area: Area, prefix: str = "") -> int:
        with self._lock:
            keys = [key for key in self._tables[area].sweep(time.time()) if key.startswith(prefix)]
            for key in keys:
                self._tables[area].discard(key)
            return len(keys)

    async def usage(self, area: Area) -> Usage:
        with self._lock:
            values = self._tables[area].sweep(time.time()).values()
        return Usage(len(values), sum(map(len, values)))

    async def close(self) -> None:
        pass
