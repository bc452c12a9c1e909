"""Typed records in the store."""

from collections.abc import Callable
from functools import cache
from typing import Any, Protocol

import msgspec

from sourcefold.store import ResilientStore


class Record(Protocol):
    """State that holds times by the store's clock."""

    written_at: float

    def move_back(self, seconds: float) -> None:
        """Make each time in the record that much earlier."""


_LIFETIME = 32 * 86400.0

encode = msgspec.msgpack.Encoder().encode


@cache
def _decoder(shape: type) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(shape)


def decode[T](content: bytes | None, shape: type[T]) -> T | None:
    """None also for what cannot be read: the state is disposable."""
    try:
        return _decoder(shape).decode(content) if content else None  # type: ignore[arg-type]
    except msgspec.DecodeError, UnicodeError:
        return None


async def amend[R: Record, T](
    store: ResilientStore, key: str, shape: type[R], change: Callable[[R, float], T], *, strict: bool = False
) -> T:
    """Let `change` alter the record in place, atomically. A record with only defaults is not kept."""

    def apply(content: bytes | None, now: float) -> tuple[bytes | None, T]:
        record = decode(content, shape) or shape()
        if (ahead := record.written_at - now) > 0:
            # The clock has been set back, which must not make any wait longer.
            record.move_back(ahead)
            record.written_at = now
        result = change(record, now)
        unchanged = encode(record) == content
        record.written_at = 0.0
        if record == shape():
            return None, result
        record.written_at = now
        return (content if unchanged else encode(record)), result

    return await store.update(key, apply, _LIFETIME, strict=strict)
