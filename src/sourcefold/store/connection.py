"""What a blocking back end implements. `ThreadedStore` makes a store of it."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol

from sourcefold.store.base import Usage

FORMAT = 1
"""Part of every file's and key's name, so that releases with different layouts never meet."""


class Write(NamedTuple):
    value: bytes
    ttl: float
    """Seconds, and finite. Zero deletes."""


DELETE = Write(b"", 0)

type Edit = Callable[[bytes | None, float], Write | None]
"""Takes the stored value and the time; returns what to write, if anything. It is called again on a retry."""


class Connection(Protocol):
    """One area of a store, used by one thread at a time and closed after any failure.

    Each method bounds its own waiting. A `StoreError`'s message is shown to the user.
    """

    def update(self, edits: Mapping[bytes, Edit]) -> None:
        """Apply each edit atomically."""

    def get(self, keys: Sequence[bytes]) -> list[bytes | None]: ...

    def put(self, writes: Mapping[bytes, Write], max_bytes: int) -> None:
        """Write, then evict the oldest values until the area fits in `max_bytes`."""

    def clear(self, prefix: bytes) -> int: ...

    def usage(self) -> Usage: ...

    def close(self) -> None: ...
