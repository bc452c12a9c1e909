"""An unfinished collection on disk: the hits so far, and the pages that are still to be fetched."""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

import msgspec

from sourcefold.literature.inquiry import key_of
from sourcefold.model import Error, Found, Outcome, UsageError
from sourcefold.model.jobs import Harvest

VERSION = 1

_SCHEMA = f"""
BEGIN;
PRAGMA user_version = {VERSION};
CREATE TABLE collection (began TEXT NOT NULL);
CREATE TABLE sources (name TEXT PRIMARY KEY, outcome BLOB NOT NULL);
CREATE TABLE pages (id INTEGER PRIMARY KEY AUTOINCREMENT, source TEXT NOT NULL, job BLOB NOT NULL);
CREATE TABLE hits (source TEXT NOT NULL, key TEXT NOT NULL UNIQUE, found BLOB NOT NULL);
COMMIT;
"""

type Pending = tuple[int, Harvest]


class SavedPages:
    """One process has the file at a time. Each page is saved whole or not at all."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, timeout=0)
        try:
            self._prepare()
        except Error:
            self._database.close()
            raise

    def began(self, now: datetime) -> datetime:
        """When the collection was started: `now`, unless it is being resumed."""
        with self._explained(), self._database as database:
            if saved := database.execute("SELECT began FROM collection").fetchone():
                return datetime.fromisoformat(saved[0])
            database.execute("INSERT INTO collection VALUES (?)", (now.isoformat(),))
            return now

    def outcomes(self) -> dict[str, Outcome]:
        """For each source that has been counted: what it has done so far."""
        with self._explained():
            rows = self._database.execute("SELECT name, outcome FROM sources")
            return {name: msgspec.json.decode(outcome, type=Outcome) for name, outcome in rows}

    def counts(self) -> Counter[str]:
        with self._explained():
            return Counter(dict(self._database.execute("SELECT source, count(*) FROM hits GROUP BY source")))

    def pending(self, source: str) -> list[Pending]:
        with self._explained():
            rows = self._database.execute("SELECT id, job FROM pages WHERE source = ? ORDER BY id", (source,))
            return [(id, msgspec.json.decode(job, type=Harvest)) for id, job in rows]

    def save(
        self, outcome: Outcome, found: Iterable[Found], done: int | None, following: Iterable[Harvest]
    ) -> tuple[int, list[Pending]]:
        """Put `following` in the place of the page `done`. Returns them, after the number of new hits."""
        encode, source = msgspec.json.encode, outcome.source
        with self._explained(), self._database as database:
            database.execute("REPLACE INTO sources VALUES (?, ?)", (source, encode(outcome)))
            database.execute("DELETE FROM pages WHERE id = ?", (done,))
            rows = [(source, key_of(each), encode(each)) for each in found]
            added = database.executemany("INSERT OR IGNORE INTO hits VALUES (?, ?, ?)", rows).rowcount
            add = "INSERT INTO pages (source, job) VALUES (?, ?) RETURNING id"
            return added, [
                (database.execute(add, (source, encode(job))).fetchone()[0], job) for job in following
            ]

    def found(self, skipped: int, most: int) -> list[Found]:
        """In the order of saving. No hit is ever deleted, so SQLite numbers them without gaps."""
        with self._explained():
            rows = self._database.execute(
                "SELECT found FROM hits WHERE rowid > ? ORDER BY rowid LIMIT ?", (skipped, most)
            )
            return [msgspec.json.decode(found, type=Found) for (found,) in rows]

    def close(self, *, keep: bool) -> None:
        # Closing would first force all of the file onto the disk.
        self._database.setconfig(sqlite3.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, not keep)
        self._database.close()
        if not keep:
            remove(self.path)

    def _prepare(self) -> None:
        with self._explained():
            for setting in ("locking_mode = EXCLUSIVE", "journal_mode = WAL", "synchronous = NORMAL"):
                self._database.execute(f"PRAGMA {setting}")
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if not version:
                self._database.executescript(_SCHEMA)
            elif version != VERSION:
                raise UsageError(
                    f"the unfinished collection in {self.path} has format {version}, and this release reads "
                    f"{VERSION}; finish it with the release that began it, or start again with --fresh"
                )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, msgspec.DecodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                raise AlreadyRunning("this collection is already running; wait for it to end") from None
            is_damaged = isinstance(error, msgspec.DecodeError) or code in _DAMAGE
            advice = "; start again with --fresh" if is_damaged else ""
            raise Error(f"cannot keep the collection's progress in {self.path}: {error}{advice}") from None


class AlreadyRunning(Error):
    """Another process or call has the same collection open."""


_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


def idle_days(path: Path) -> float:
    """Since a run last saved anything of this collection, or 0 if there is none."""
    times = [each.stat().st_mtime for each in _files(path) if each.exists()]
    return (time.time() - max(times)) / 86400 if times else 0


def discard(path: Path) -> None:
    """Remove a saved collection, even a damaged one, unless it is running."""
    try:
        SavedPages(path).close(keep=False)
    except AlreadyRunning:
        raise
    except Error:
        remove(path)


def remove(path: Path) -> None:
    for each in _files(path):
        each.unlink(missing_ok=True)


def _files(path: Path) -> tuple[Path, Path]:
    return path.with_name(f"{path.name}-wal"), path
