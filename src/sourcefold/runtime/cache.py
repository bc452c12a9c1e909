"""The cache: decoded values in memory, in front of the store."""

import time
from typing import Any

from msgspec import Struct

from sourcefold.model import SourceError
from sourcefold.runtime.tasks import Background
from sourcefold.store import Store
from sourcefold.store.lru import Lru
from sourcefold.store.typed import decode, encode

STALE_FOR = 86400.0
"""How long past its lifetime an answer may stand in for a source that is down."""

_MEMORY_BYTES = 32 * 2**20


def excuses_stale(error: SourceError) -> bool:
    """Whether `error` means that the source is down, rather than that we asked wrongly."""
    return error.kind not in ("auth", "invalid_request", "too_large", "internal")


class Kept[T](Struct, frozen=True):
    value: T
    at: float

    @property
    def age(self) -> float:
        # After the clock was set back, an entry must not stay fresh for longer.
        return abs(time.time() - self.at)


class Cache:
    """With no `store`, nothing reaches the disk."""

    def __init__(self, store: Store | None, background: Background) -> None:
        self.store = store
        self.memory: Lru[str, Any] = Lru(_MEMORY_BYTES)
        self._background = background

    def peek(self, key: str) -> Kept[Any] | None:
        return self.memory.get(key)

    async def get[T](self, key: str, shape: type[T]) -> Kept[T] | None:
        """The store's value, which another process may have renewed; else the one in memory."""
        if self.store and (content := await self.store.get(key)):
            stored, ours = decode(content, Kept[shape]), self.peek(key)  # type: ignore[valid-type]
            if stored and (ours is None or stored.at > ours.at):
                self.memory.put(key, stored, len(content))
        return self.peek(key)

    def put(self, key: str, value: object, keep_for: float) -> None:
        kept = Kept(value, time.time())
        content = encode(kept)
        self.memory.put(key, kept, len(content))
        self.write(key, content, keep_for)

    def write(self, key: str, content: bytes, keep_for: float) -> None:
        if self.store:
            self._background.start(self.store.put(key, content, keep_for))
