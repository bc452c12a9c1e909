"""The works that a watch has seen, found again by key so that a run's cost does not grow with them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from sourcefold._version import __version__
from sourcefold.matching.blocking import blocking_keys
from sourcefold.matching.entries import has_guid, path_of
from sourcefold.model import Found, Hit
from sourcefold.text.secrets import fingerprint
from sourcefold.watch.events import Facts
from sourcefold.watch.ledger import Account, to_number, to_text
from sourcefold.watch.model import Item
from sourcefold.watch.rereading import wording

# A key that more works share says little by itself, as when every title starts with the query.
_FEW = 3
_LATEST = 8
# This hit's keys change if the MinHash library does, which shows that stored keys are out of date.
_SAMPLE = Hit(kind="news", title="Any headline of several words will do", url="https://example.org/a")


class Remembered(NamedTuple):
    id: int
    facts: Facts
    hits: dict[int, Found]
    """By row."""
    queued: Item | None


def names(found: Found) -> list[str]:
    """What shows a hit to be a later state of an earlier one, whatever the rules of matching are."""
    hit = found.hit
    by_link = [f"{found.source} link {hit.url} {hit.entry_id}"] if hit.url else []
    if not hit.entry_id:
        return by_link
    # A feed's ids outlast a new link or date, but some feeds give one id to all their entries.
    entry = f"{found.source} entry {hit.venue} {hit.entry_id} {hit.title}"
    return [*by_link, entry if has_guid(hit) else f"{entry} {path_of(hit)}"]


class Memory:
    def __init__(self, account: Account, threshold: float) -> None:
        self._account = account
        self._execute = account.execute
        self._threshold = threshold

    def is_unchanged(self, found: Found) -> bool:
        statement = "SELECT 1 FROM hits WHERE watch = ?1 AND signature = ?"
        return self._execute(statement, _signature(found)).fetchone() is not None

    def keys(self, found: Found) -> set[int]:
        keys = *blocking_keys(found.hit, threshold=self._threshold), *names(found), wording(found)
        return {to_number(key) for key in keys if key}

    def update_keys(self) -> None:
        """Compute them all again if the rules may have changed, as they may with any release."""
        rules = fingerprint(__version__, sorted(blocking_keys(_SAMPLE, threshold=self._threshold)))
        if self._execute("SELECT key_rules FROM watches WHERE id = ?1").fetchone()[0] == rules:
            return
        self._execute("DELETE FROM keys WHERE watch = ?1")
        for work, text in self._execute("SELECT work, found FROM hits WHERE watch = ?1"):
            self.add_keys(work, self.keys(msgspec.json.decode(text, type=Found)))
        self._execute("UPDATE watches SET key_rules = ?2 WHERE id = ?1", rules)

    def candidates(self, keys: Iterable[int]) -> set[int]:
        """The works that a hit with these keys is worth comparing with."""
        shared: Counter[int] = Counter()
        chosen: set[int] = set()
        for key in keys:
            statement = "SELECT work FROM keys WHERE watch = ?1 AND key = ? ORDER BY work DESC LIMIT ?"
            works = [work for (work,) in self._execute(statement, key, _LATEST)]
            chosen.update(works if len(works) <= _FEW else ())
            shared.update(works)
        return chosen.union(work for work, count in shared.most_common(_FEW) if count > 1)

    def recall(self, work: int) -> Remembered:
        database = self._account.database
        (facts,) = database.execute("SELECT facts FROM works WHERE id = ?", (work,)).fetchone()
        hits = database.execute("SELECT id, found FROM hits WHERE work = ?", (work,))
        queued = database.execute("SELECT item FROM items WHERE work = ? AND delivered_at IS NULL", (work,))
        return Remembered(
            work,
            msgspec.json.decode(facts, type=Facts),
            {row: msgspec.json.decode(text, type=Found) for row, text in hits},
            next((msgspec.json.decode(text, type=Item) for (text,) in queued.fetchall()), None),
        )

    def save_work(self, work: int | None, facts: Facts) -> int:
        saved = self._execute("REPLACE INTO works (watch, id, facts) VALUES (?1, ?, ?)", work, to_text(facts))
        return work or saved.lastrowid or 0

    def save_hit(self, work: int, row: int | None, found: Found) -> None:
        statement = "REPLACE INTO hits (watch, id, work, signature, found) VALUES (?1, ?, ?, ?, ?)"
        self._execute(statement, row, work, _signature(found), to_text(found))

    def add_keys(self, work: int, keys: Iterable[int]) -> None:
        rows = ((self._account.id, key, work) for key in keys)
        self._account.database.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?, ?)", rows)

    def absorb(self, work: int, other: Remembered) -> None:
        """Make one of two works that a later hit has tied together. `other` is left with no hits."""
        self._account.database.execute("UPDATE hits SET work = ? WHERE work = ?", (work, other.id))
        self.dequeue(other.id)
        for found in other.hits.values():
            self.add_keys(work, self.keys(found))

    def enqueue(self, work: int, item: Item) -> None:
        """A work has one place in the queue, which it keeps when its item is brought up to date."""
        values = (work, item.id, to_text(item))
        waiting = "UPDATE items SET id = ?2, item = ?3 WHERE work = ?1 AND delivered_at IS NULL"
        if not self._account.database.execute(waiting, values).rowcount:
            self._execute("INSERT INTO items (watch, work, id, item) VALUES (?1, ?, ?, ?)", *values)

    def dequeue(self, work: int) -> None:
        self._account.database.execute("DELETE FROM items WHERE work = ? AND delivered_at IS NULL", (work,))


def _signature(found: Found) -> int:
    """A digest of the fields of a hit that do not change from one day to the next."""
    hit = found.hit
    steady = replace(hit, score=None, citations=None, authority=None, extra={"": hit.extra.get("updated")})
    return to_number(to_text((found.source, steady)))
