"""The files of the watches: the ledger, and for each watch a lock and its private feeds' addresses."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, closing
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from sourcefold.model import Error
from sourcefold.store.files import save
from sourcefold.text.cleaning import duration
from sourcefold.text.private_urls import public_url
from sourcefold.watch.ledger import Account, Ledger, public
from sourcefold.watch.ledger_file import make_private_file, transaction
from sourcefold.watch.model import Watch

_LOCK_WAIT = 120.0
_LOCK_POLL = 0.05


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.ledger = path / "ledger.sqlite3"

    async def transact[T](
        self, action: Callable[[Ledger], T], *, keep: bool = True, verify: bool = True
    ) -> T:
        def act() -> T:
            with transaction(self.ledger, keep=keep, verify=verify) as database:
                return action(Ledger(database))

        return await asyncio.to_thread(act)

    @asynccontextmanager
    async def delivering(self, name: str) -> AsyncIterator[None]:
        """One run at a time. SQLite's lock holds between processes and threads, and ends with its holder."""
        path, loop = self._file(name, "lock"), asyncio.get_running_loop()
        deadline = loop.time() + _LOCK_WAIT
        make_private_file(path)
        with closing(sqlite3.connect(path, timeout=0)) as lock:
            while not _acquired(lock, path):
                if loop.time() > deadline:
                    raise Error(f"another run has been delivering {name!r} for over {duration(_LOCK_WAIT)}")
                await asyncio.sleep(_LOCK_POLL)
            yield

    def keep_private_feeds(self, name: str, feeds: Sequence[str]) -> None:
        """Credentials stay out of the ledger, which gets copied and backed up."""
        path = self._file(name, "private")
        if all(public_url(url) == url for url in feeds):
            path.unlink(missing_ok=True)
        else:
            save(path, "\n".join(feeds).encode(), private=True)

    def move_private_feeds(self, account: Account) -> None:
        """Take the tokens out of a definition that a release which recognised fewer has saved."""
        if (shown := public(account.watch)) != account.watch:
            self.keep_private_feeds(account.watch.name, self.with_private_feeds(account.watch).feeds)
            account.redefine(shown)

    def with_private_feeds(self, watch: Watch) -> Watch:
        path = self._file(watch.name, "private")
        if not path.exists():
            return watch
        return replace(watch, feeds=tuple(path.read_text(encoding="utf-8").splitlines()))

    def _file(self, name: str, suffix: str) -> Path:
        return self._path / f"{sha256(name.encode()).hexdigest()[:16]}.{suffix}"


def _acquired(lock: sqlite3.Connection, path: Path) -> bool:
    try:
        lock.execute("PRAGMA journal_mode = OFF")
        lock.execute("BEGIN IMMEDIATE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return False
        raise Error(f"cannot lock {path}: {error}") from None
    return True
