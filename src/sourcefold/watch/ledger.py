"""The watches, and each one's cursors and queue of items, within one transaction."""

import sqlite3
from collections.abc import Mapping
from datetime import datetime, timedelta
from hashlib import blake2b

import msgspec
from msgspec.structs import asdict, replace

from sourcefold.model import UsageError, unknown_name
from sourcefold.model.windows import Window
from sourcefold.text.dates import instant
from sourcefold.text.private_urls import public_url
from sourcefold.watch.model import Gap, Item, Watch, WatchDigest, WatchStanding
from sourcefold.watch.notices import Notices, inferred, with_reported
from sourcefold.watch.windows import Cursor, joined

_RECENT = timedelta(days=60)
_ALWAYS_RECENT = 100


class Listing(msgspec.Struct, frozen=True):
    """What one state of a feed gave a watch, as far as a run that passes over the feed has to know it."""

    entries: list[int]
    """A number for each hit, to count it once among all feeds."""
    places: list[int]
    """The `place_number` of each hit."""
    dropped: dict[str, int]


def to_text(value: object) -> str:
    return msgspec.json.encode(value).decode()


def to_number(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def public(watch: Watch) -> Watch:
    return replace(watch, feeds=tuple(map(public_url, watch.feeds)))


class Ledger:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database

    def add(self, watch: Watch, notices: Notices) -> None:
        name = watch.name
        if any(account.watch.name == name for account in self.accounts()):
            raise UsageError(f"there is already a watch named {name!r}; remove it, or choose another name")
        self.database.execute("INSERT INTO watches (name, definition) VALUES (?, ?)", (name, to_text(watch)))
        self.account(name).keep_notices(notices)

    def accounts(self) -> list[Account]:
        rows = self.database.execute("SELECT id, definition FROM watches ORDER BY name")
        return [Account(self.database, id, msgspec.json.decode(text, type=Watch)) for id, text in rows]

    def account(self, name: str) -> Account:
        by_name = {account.watch.name: account for account in self.accounts()}
        if name not in by_name:
            raise UsageError(
                unknown_name("watch", name, by_name) if by_name else f"there is no watch {name!r}"
            )
        return by_name[name]


class Account:
    """One watch's part of the ledger."""

    def __init__(self, database: sqlite3.Connection, id: int, watch: Watch) -> None:
        self.database = database
        self.id = id
        self.watch = watch

    def execute(self, statement: str, *values: object) -> sqlite3.Cursor:
        """`?1` is the watch, and `values` follow it."""
        return self.database.execute(statement, (self.id, *values))

    def remove(self) -> None:
        for table in ("cursors", "works", "hits", "keys", "items", "gaps", "notices", "listings"):
            self.execute(f"DELETE FROM {table} WHERE watch = ?1")
        self.execute("DELETE FROM watches WHERE id = ?1")

    def standing(self) -> WatchStanding:
        checked = {
            name: instant(each.checked) if each.checked else None for name, each in self.cursors().items()
        }
        return WatchStanding(**asdict(public(self.watch)), waiting=self.queue_length(), checked=checked)

    def redefine(self, watch: Watch) -> None:
        """The text of the old definition is overwritten, and does not stay in a free page."""
        self.database.execute("PRAGMA secure_delete = ON")
        self.execute("UPDATE watches SET definition = ?2 WHERE id = ?1", to_text(watch))

    def notices(self) -> Notices:
        row = self.execute("SELECT notices FROM notices WHERE watch = ?1").fetchone()
        return msgspec.json.decode(row[0], type=Notices) if row else inferred(self.watch, [*self.cursors()])

    def keep_notices(self, notices: Notices) -> None:
        self.execute("REPLACE INTO notices VALUES (?1, ?)", to_text(notices))

    def cursors(self) -> dict[str, Cursor]:
        rows = self.execute("SELECT source, cursor FROM cursors WHERE watch = ?1 ORDER BY source")
        return {source: msgspec.json.decode(text, type=Cursor) for source, text in rows}

    def move_cursor(self, source: str, cursor: Cursor) -> None:
        self.execute("REPLACE INTO cursors VALUES (?1, ?, ?)", source, to_text(cursor))

    def listings(self) -> dict[str, Listing]:
        rows = self.execute("SELECT name, listing FROM listings WHERE watch = ?1")
        return {name: msgspec.json.decode(text, type=Listing) for name, text in rows}

    def keep_listings(self, listings: Mapping[str, Listing]) -> None:
        """These and no others. A name stands for a feed's content, so its listing never changes."""
        stored = {name for (name,) in self.execute("SELECT name FROM listings WHERE watch = ?1")}
        for name in stored - listings.keys():
            self.execute("DELETE FROM listings WHERE watch = ?1 AND name = ?", name)
        for name in listings.keys() - stored:
            self.execute("INSERT INTO listings VALUES (?1, ?, ?)", name, to_text(listings[name]))

    def queue(self, limit: int | None) -> list[Item]:
        return self._items("delivered_at IS NULL ORDER BY place LIMIT ?", limit or -1)

    def queue_length(self) -> int:
        statement = "SELECT count(*) FROM items WHERE watch = ?1 AND delivered_at IS NULL"
        return int(self.execute(statement).fetchone()[0])

    def recent_items(self, since: str = "") -> list[Item]:
        return self._items("delivered_at >= ? ORDER BY delivered_at DESC, place", since)

    def add_gaps(self, source: str, windows: tuple[Window, ...]) -> list[Gap]:
        """Queue those that are new, and return the others, which a look-back has met again."""
        rows = self.execute("SELECT since, until FROM gaps WHERE watch = ?1 AND source = ?", source)
        known = joined(Window(*map(datetime.fromisoformat, row)) for row in rows)
        again = []
        for window in windows:
            gap = Gap(source, *map(instant, window))
            if any(each.holds(window) for each in known):
                again.append(gap)
            else:
                self.execute("INSERT INTO gaps VALUES (?1, ?, ?, ?, NULL)", source, gap.since, gap.until)
        return again

    def gaps(self, *, delivered: bool) -> list[Gap]:
        statement = "SELECT source, since, until FROM gaps WHERE watch = ?1 AND (delivered_at NOT NULL) = ?"
        return [Gap(*row) for row in self.execute(statement, delivered)]

    def mark_delivered(self, digest: WatchDigest, now: datetime) -> None:
        marking = "SET delivered_at = ?2 WHERE watch = ?1 AND delivered_at IS NULL AND"
        for item in digest.items:
            self.execute(f"UPDATE items {marking} id = ?", instant(now), item.id)
        for gap in digest.gaps:
            statement = f"UPDATE gaps {marking} (source, since, until) = (?, ?, ?)"
            self.execute(statement, instant(now), gap.source, gap.since, gap.until)
        self.keep_notices(with_reported(self.notices(), digest.outcomes, instant(now)[:10]))
        # Only the history and an Atom feed have a use for what was delivered. The works themselves stay.
        long_ago = instant(now - _RECENT)
        self.execute("DELETE FROM gaps WHERE watch = ?1 AND delivered_at < ?", long_ago)
        self.execute(
            "DELETE FROM items WHERE watch = ?1 AND delivered_at < min(?, (SELECT delivered_at FROM items "
            "WHERE watch = ?1 ORDER BY delivered_at DESC LIMIT 1 OFFSET ?))",
            long_ago,
            _ALWAYS_RECENT - 1,
        )

    def is_published_in(self, atom_file: str) -> bool:
        return bool(
            self.execute("SELECT 1 FROM watches WHERE id = ?1 AND atom_file = ?", atom_file).fetchone()
        )

    def publish_in(self, atom_file: str) -> None:
        self.execute("UPDATE watches SET atom_file = ?2 WHERE id = ?1", atom_file)

    def _items(self, condition: str, *values: object) -> list[Item]:
        rows = self.execute(f"SELECT item FROM items WHERE watch = ?1 AND {condition}", *values)
        return [msgspec.json.decode(text, type=Item) for (text,) in rows]
