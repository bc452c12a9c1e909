"""The SQLite back end: a file for each area, so that the two never wait for one lock.

Nearly every write is a single statement. SQLite then takes and frees the lock in one call that runs without
the GIL, so a process that is busy with something else cannot keep the others waiting.
"""

import math
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from zlib import crc32

from sourcefold.store.base import Area, Usage
from sourcefold.store.connection import FORMAT, Edit, Write
from sourcefold.store.sqlite_file import Damaged, SqliteFile

_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, expires REAL, checksum INTEGER, value BLOB)",
    "CREATE INDEX IF NOT EXISTS by_expiry ON entries (expires)",
)
_SWAP = """
    INSERT OR REPLACE INTO entries SELECT ?, ?, ?, ?
    WHERE (SELECT value FROM entries WHERE key = ? AND expires > ?) IS ?
"""
_USED_BYTES = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
_EVICT_OLDEST = """
    DELETE FROM entries WHERE rowid IN
    (SELECT rowid FROM entries ORDER BY rowid LIMIT 1 + (SELECT count(*) FROM entries) / 32)
"""
_OPTIMISTIC_ROUNDS = 4
_SWEEP_SECONDS = 60


class SqliteConnection:
    def __init__(self, folder: Path, area: Area) -> None:
        self._path = folder / f"{area}-{FORMAT}.sqlite"
        self._file = SqliteFile(self._path, _SCHEMA)
        self._swept = -math.inf

    def update(self, edits: Mapping[bytes, Edit]) -> None:
        self._file.use(lambda: self._update(edits))

    def get(self, keys: Sequence[bytes]) -> list[bytes | None]:
        return self._file.use(lambda: self._read(keys)[0])

    def put(self, writes: Mapping[bytes, Write], max_bytes: int) -> None:
        self._file.use(lambda: self._put(writes, max_bytes))

    def clear(self, prefix: bytes) -> int:
        return self._file.use(lambda: self._clear(prefix))

    def usage(self) -> Usage:
        sql = "SELECT count(*), coalesce(sum(length(value)), 0) FROM entries WHERE expires > ?"
        return self._file.use(lambda: Usage(*self._file.rows(sql, time.time())[0]))

    def close(self) -> None:
        self._file.close()

    def _read(self, keys: Sequence[bytes]) -> tuple[list[bytes | None], float]:
        """The live values, and a time that is no earlier than when any of them was written."""
        sql = f"SELECT key, expires, checksum, value FROM entries WHERE key IN ({_marks('?', len(keys))})"
        rows = self._file.rows(sql, *keys)
        now = time.time()
        live = {}
        for key, expires, checksum, value in rows:
            # SQLite checks the structure of a file, but not the values in it.
            if not (isinstance(value, bytes) and isinstance(expires, float) and crc32(value) == checksum):
                raise Damaged(f"{self._path} is damaged")
            if expires > now:
                live[key] = value
        return [live.get(key) for key in keys], now

    def _update(self, edits: Mapping[bytes, Edit]) -> None:
        for _ in range(_OPTIMISTIC_ROUNDS):
            if not (edits := self._swap(edits)):
                return
        # Other processes keep changing the values first, so take the write lock.
        self._file.change("BEGIN IMMEDIATE")
        if self._swap(edits):
            raise Damaged(f"{self._path} is damaged")
        self._file.change("COMMIT")

    def _swap(self, edits: Mapping[bytes, Edit]) -> dict[bytes, Edit]:
        """Apply the edits, and return those whose values another process changed meanwhile."""
        values, now = self._read(list(edits))
        overtaken = {}
        for (key, edit), old in zip(edits.items(), values, strict=True):
            if (write := edit(old, now)) is None:
                continue
            if self._file.change(_SWAP, *_row(key, write, now), key, now, old):
                self._sweep_if_due()
            else:
                overtaken[key] = edit
        return overtaken

    def _put(self, writes: Mapping[bytes, Write], max_bytes: int) -> None:
        now = time.time()
        fields = [field for key, write in writes.items() for field in _row(key, write, now)]
        sql = f"INSERT OR REPLACE INTO entries VALUES {_marks('(?, ?, ?, ?)', len(writes))}"
        self._file.change(sql, *fields)
        self._sweep_if_due()
        # Freed pages are used again, so this bounds the file too.
        while self._file.rows(_USED_BYTES)[0][0] > max_bytes:
            if not (self._sweep() or self._file.change(_EVICT_OLDEST)):
                break
        self._file.bound_log()

    def _clear(self, prefix: bytes) -> int:
        self._sweep()
        # No UTF-8 text holds the byte FF, so this range has every key with the prefix.
        count = self._file.change("DELETE FROM entries WHERE key >= ? AND key < ?", prefix, prefix + b"\xff")
        # Deleted values stay readable in free pages and in the log until both are rewritten.
        self._file.change("VACUUM")
        self._file.empty_log()
        return count

    def _sweep_if_due(self) -> None:
        if time.monotonic() - self._swept > _SWEEP_SECONDS:
            self._sweep()

    def _sweep(self) -> int:
        self._swept = time.monotonic()
        return self._file.change("DELETE FROM entries WHERE expires <= ?", time.time())


def _row(key: bytes, write: Write, now: float) -> tuple[bytes, float, int, bytes]:
    return key, now + write.ttl if write.ttl else 0, crc32(write.value), write.value


def _marks(mark: str, count: int) -> str:
    return ", ".join([mark] * count)
