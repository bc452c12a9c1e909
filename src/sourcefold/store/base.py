"""The interface that a store offers. Pacing, quotas and circuits are built on `update`, once."""

from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol

Area = Literal["cache", "state"]

type Change[T] = Callable[[bytes | None, float], tuple[bytes | None, T]]
"""Takes the stored value and the store's clock (Unix seconds); returns the value to keep and a result.

It has no side effects, since a store may call it again or on another thread. Returning the value that
it was given writes nothing; None deletes.
"""


class StoreError(Exception):
    """The store cannot be used at the moment."""


class Usage(NamedTuple):
    entries: int
    bytes: int


class Store(Protocol):
    """Disposable shared state. No method blocks the event loop, and any may raise `StoreError`."""

    async def update[T](self, key: str, change: Change[T], ttl: float) -> T:
        """Apply `change` to a `state` value atomically across all users of the store."""

    async def get(self, key: str) -> bytes | None:
        """A `cache` value that has not expired."""

    async def put(self, key: str, value: bytes, ttl: float) -> None:
        """Keep a `cache` value. The store bounds their total size, and never evicts `state` for them."""

    async def clear(self, area: Area, prefix: str = "") -> int:
        """Delete the values whose keys start with `prefix`, and return how many there were."""

    async def usage(self, area: Area) -> Usage: ...

    async def close(self) -> None: ...
