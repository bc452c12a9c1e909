"""The ledger's SQLite file. Unlike the cache, it is never repaired or replaced."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from weakref import WeakSet

import msgspec

from sourcefold.model import Error, UsageError
from sourcefold.watch.soundness import Soundness, doubt

SCHEMA_VERSION = 1

_APPLICATION_ID = int.from_bytes(b"SFwl")
_BUSY_WAIT = 120.0
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
_SCHEMA = f"""
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {SCHEMA_VERSION};
CREATE TABLE watches (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, definition TEXT NOT NULL,
    key_rules TEXT, atom_file TEXT
);
CREATE TABLE cursors (
    watch INTEGER NOT NULL, source TEXT NOT NULL, cursor TEXT NOT NULL, PRIMARY KEY (watch, source)
);
CREATE TABLE works (id INTEGER PRIMARY KEY AUTOINCREMENT, watch INTEGER NOT NULL, facts TEXT NOT NULL);
CREATE TABLE hits (
    id INTEGER PRIMARY KEY, watch INTEGER NOT NULL, work INTEGER NOT NULL, signature INTEGER NOT NULL,
    found TEXT NOT NULL
);
CREATE INDEX hits_by_signature ON hits (watch, signature);
CREATE INDEX hits_by_work ON hits (work);
CREATE TABLE keys (
    watch INTEGER NOT NULL, key INTEGER NOT NULL, work INTEGER NOT NULL, PRIMARY KEY (watch, key, work)
) WITHOUT ROWID;
CREATE TABLE items (
    place INTEGER PRIMARY KEY, watch INTEGER NOT NULL, work INTEGER NOT NULL, id TEXT NOT NULL UNIQUE,
    item TEXT NOT NULL, delivered_at TEXT
);
CREATE INDEX items_by_delivery ON items (watch, delivered_at);
CREATE INDEX items_by_work ON items (work) WHERE delivered_at IS NULL;
CREATE TABLE gaps (
    watch INTEGER NOT NULL, source TEXT NOT NULL, since TEXT NOT NULL, until TEXT NOT NULL, delivered_at TEXT
)
"""
# Any release of this schema version can read a ledger with or without these.
_OPTIONAL_TABLES = (
    "CREATE TABLE IF NOT EXISTS notices (watch INTEGER PRIMARY KEY, notices TEXT NOT NULL)",
    "CREATE TABLE IF NOT EXISTS listings "
    "(watch INTEGER NOT NULL, name TEXT NOT NULL, listing TEXT NOT NULL, PRIMARY KEY (watch, name))",
)


class LedgerError(UsageError):
    """The ledger is damaged, is not one, or is from a newer release. It is left as it is."""


class _Connection(sqlite3.Connection):
    """SQLite keeps its locks while a query is half read, as one that a traceback holds may stay for long."""

    def __init__(self, path: Path | str) -> None:
        super().__init__(path, timeout=_BUSY_WAIT)
        self._queries: WeakSet[sqlite3.Cursor] = WeakSet()

    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        self._queries.add(query := super().execute(sql, parameters))
        return query

    def close(self) -> None:
        for query in self._queries:
            query.close()
        super().close()


@contextmanager
def transaction(path: Path, *, keep: bool = True, verify: bool = True) -> Iterator[sqlite3.Connection]:
    """All or nothing, and on the disk when it ends. Without `keep`, always nothing."""
    try:
        if keep:
            make_private_file(path)
        with closing(_Connection(path if path.exists() else ":memory:")) as database:
            # SQLite commits by deleting its journal, which only this level flushes.
            database.execute("PRAGMA synchronous = EXTRA")
            # Each new key lands on a page of its own, so pages are small, and stay in memory until the end.
            database.execute("PRAGMA page_size = 1024")
            database.execute("PRAGMA cache_size = -32000")
            database.execute("BEGIN IMMEDIATE")
            soundness = Soundness(path)
            _check(database, path)
            if verify and not soundness.is_known:
                _verify(database, path)
                soundness.passed()
            for statement in _OPTIONAL_TABLES:
                database.execute(statement)
            yield database
            if keep:
                database.commit()
        soundness.save()
    except (sqlite3.Error, msgspec.DecodeError, UnicodeDecodeError) as error:
        if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE:
            doubt(path)
            raise _refusal(path, f"is damaged ({error})") from None
        raise Error(f"cannot use the ledger of watches, {path}: {error}") from None
    except OSError as error:
        raise Error(f"cannot use the ledger of watches, {path}: {error.strerror}") from None


def make_private_file(path: Path) -> None:
    # Closing any descriptor of a file drops this process's locks on it, so one that exists is not opened.
    if not path.exists():
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def _check(database: sqlite3.Connection, path: Path) -> None:
    (owner,) = database.execute("PRAGMA application_id").fetchone()
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if not (owner or version or database.execute("SELECT 1 FROM sqlite_master").fetchone()):
        for statement in _SCHEMA.split(";"):
            database.execute(statement)
    elif owner != _APPLICATION_ID or version < 1:
        raise _refusal(path, "is some other database")
    elif version > SCHEMA_VERSION:
        raise LedgerError(
            f"the ledger of watches, {path}, is from a newer release (its schema version is {version}, "
            f"and this release reads up to {SCHEMA_VERSION}); upgrade sourcefold"
        )


def _verify(database: sqlite3.Connection, path: Path) -> None:
    if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
        raise _refusal(path, "is damaged (it fails SQLite's check)")


def _refusal(path: Path, problem: str) -> LedgerError:
    return LedgerError(
        f"the ledger of watches, {path}, {problem}. It has been left as it is: "
        "restore it from a backup, or move it away to start afresh"
    )
