"""A private SQLite file that many processes share, and that any of them replaces when it is damaged."""

import os
import random
import sqlite3
import stat
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sourcefold.store.base import StoreError

# We give up on a lock once its holder has written nothing for this long and this many tries.
_STUCK_SECONDS = 0.5
_STUCK_LOOKS = 25
_LONGEST_WAIT_SECONDS = 10
_MAX_LOG_BYTES = 8 << 20
_LOG_INDEX_BYTES = 32 << 10
_jitter = random.SystemRandom()  # Leaves the caller's seeded sequence alone.

# The data is disposable, so nothing waits for the disk. That risks damage only if the power fails.
_SETTINGS = (
    "PRAGMA synchronous = OFF",
    "PRAGMA journal_mode = WAL",
    "PRAGMA secure_delete = OFF",
    "PRAGMA temp_store = MEMORY",
)
_BUSY = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_PROTOCOL}
# A plain SQLITE_ERROR means that the tables are not ours.
_DAMAGE = {
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_IOERR_SHORT_READ,
}


class Damaged(StoreError):
    """The file does not hold what was written to it."""


class _Busy(Exception):
    """SQLite reported a lock in a result, not in an error."""


class SqliteFile:
    def __init__(self, path: Path, schema: Sequence[str]) -> None:
        self._path = path
        self._log = path.with_name(f"{path.name}-wal")
        self._log_index = path.with_name(f"{path.name}-shm")
        self._schema = schema
        self._db: sqlite3.Connection | None = None
        self._inode: int | None = None
        self._log_inodes: tuple[int | None, int | None] = (None, None)

    def use[T](self, work: Callable[[], T]) -> T:
        """Do `work`, which calls the other methods; if the file is damaged, do it again on a new one."""
        try:
            try:
                self._ensure_open()
                return work()
            except (Damaged, sqlite3.Error, UnicodeDecodeError) as error:
                if not (_is_damage(error) or _inode(self._path) != self._inode):
                    raise
            self._renew()
            self._ensure_open()
            return work()
        except sqlite3.Error as error:
            raise StoreError(f"{self._path}: {error}") from None
        except OSError as error:
            raise StoreError(f"{error.filename or self._path}: {error.strerror}") from None

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self._retry_while_locked(lambda db: db.execute(sql, parameters).fetchall())

    def change(self, sql: str, *parameters: object) -> int:
        """Run a statement and return the number of rows that it changed."""
        return self._retry_while_locked(lambda db: db.execute(sql, parameters).rowcount)

    def empty_log(self) -> None:
        def checkpoint(db: sqlite3.Connection) -> None:
            if db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]:
                raise _Busy

        self._retry_while_locked(checkpoint)

    def bound_log(self) -> None:
        """Empty a large log. SQLite's own checkpoints never catch up while several processes write."""
        if self._log.stat().st_size > _MAX_LOG_BYTES:
            self.empty_log()

    def close(self) -> None:
        db, self._db = self._db, None
        if db:
            db.close()

    def _ensure_open(self) -> None:
        if self._db is None:
            self._open()
        elif (_inode(self._path), self._current_log_inodes()) != (self._inode, self._log_inodes):
            raise Damaged(f"{self._path} was replaced")

    def _current_log_inodes(self) -> tuple[int | None, int | None]:
        # The index is mapped into memory, so using one that was cut short would kill the process.
        return _inode(self._log), _inode(self._log_index, min_size=_LOG_INDEX_BYTES)

    def _open(self) -> None:
        self._inode = _inode(self._path)
        if self._inode is None:
            self._renew()
            self._inode = _inode(self._path)
        _make_private(self._path)
        for path in (self._log, self._log_index):
            # Logs made while the file was read-only would stay so after it was mended.
            _make_private(path, grant=0o600)
        self._db = sqlite3.connect(
            # `Path.as_uri` would import the HTTP client, which a search from the cache does not need.
            f"file:{quote(bytes(self._path), safe='')}?mode=rw",
            uri=True,
            timeout=0,
            isolation_level=None,
            check_same_thread=False,
        )
        for statement in (*_SETTINGS, *self._schema):
            self.rows(statement)
        self._log_inodes = self._current_log_inodes()

    def _renew(self) -> None:
        """Replace a missing or damaged file with an empty one, unless another process just did."""
        folder = self._path.parent
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if all(".sqlite" in path.name for path in folder.iterdir()):  # Leave a shared folder's mode alone.
            _make_private(folder)
        if sys.platform == "win32":  # An open file cannot be deleted there.
            self.close()
        with _locked(folder):
            if _inode(self._path) in (None, self._inode):
                for path in (self._path, self._log, self._log_index):
                    path.unlink(missing_ok=True)
                self._path.touch(mode=0o600, exist_ok=False)  # SQLite gives its logs the same mode.
        # Close last: SQLite then finds its file deleted, and leaves the new file's logs alone.
        self.close()

    def _retry_while_locked[T](self, step: Callable[[sqlite3.Connection], T]) -> T:
        """Retry `step` for as long as the lock's holders keep writing.

        SQLite's `busy_timeout` is not enough: processes that open a new file together, or checkpoint
        together, can fail at once in spite of it.
        """
        assert self._db
        started = progressed = time.monotonic()
        last_write, looks = None, 0
        while True:
            try:
                return step(self._db)
            except (sqlite3.OperationalError, _Busy) as error:
                if not isinstance(error, _Busy) and _code(error) & 0xFF not in _BUSY:
                    raise
            now, looks = time.monotonic(), looks + 1
            if (written := (_modified(self._path), _modified(self._log))) != last_write:
                last_write, progressed, looks = written, now, 0
            stuck = now - progressed > _STUCK_SECONDS and looks > _STUCK_LOOKS
            if stuck or now - started > _LONGEST_WAIT_SECONDS:
                raise StoreError(f"{self._path} is locked by another program")
            time.sleep(_jitter.uniform(0, min(0.001 * (looks + 1), 0.008)))


def _code(error: Exception) -> int:
    """SQLite's code. The module raises without one when it cannot decode a row."""
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)


def _is_damage(error: Exception) -> bool:
    return _code(error) in _DAMAGE or _code(error) & 0xFF in _DAMAGE


def _status(path: Path) -> os.stat_result | None:
    try:
        return path.stat()
    except FileNotFoundError:
        return None


def _inode(path: Path, min_size: int = 0) -> int | None:
    status = _status(path)
    return status.st_ino if status and status.st_size >= min_size else None


def _modified(path: Path) -> int | None:
    status = _status(path)
    return status.st_mtime_ns if status else None


def _make_private(path: Path, grant: int = 0) -> None:
    with suppress(FileNotFoundError, PermissionError):
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode != (private := mode & 0o700 | grant) and not mode & stat.S_ISVTX:
            path.chmod(private)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems cannot lock a folder.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
