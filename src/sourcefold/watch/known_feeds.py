"""Passing over the feeds that are as they were at the last run, since all their entries are in the ledger."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from sourcefold._version import __version__
from sourcefold.index.search import entry_key
from sourcefold.index.shelf import Shelf
from sourcefold.model import Found, Hit
from sourcefold.text.secrets import fingerprint
from sourcefold.watch.ledger import Listing, to_number, to_text


class KnownFeeds:
    """Stands between a source and its documents for one poll. Listings are named by their feed's content."""

    def __init__(self, source: str, earlier: Mapping[str, Listing]) -> None:
        self._source = source
        self._earlier = earlier
        self._read: dict[str, Listing] = {}
        self._executor: Any = None
        self._no_entries = Shelf([])
        self._unchanged: dict[str, Listing] = {}
        self.dropped: Counter[str] = Counter()
        """What the filters would have taken from the unchanged feeds."""

    def around(self, executor: Any) -> KnownFeeds:
        self._executor = executor
        return self

    async def perform(self, step: Any, part: str) -> Any:
        reply = await self._executor.perform(step, part)
        if not isinstance(reply, Shelf) or reply.checksum is None:
            return reply
        # Another release may read the same feed differently.
        name = fingerprint(__version__, self._source, reply.checksum)
        if name not in self._earlier:
            return reply.with_observer(partial(self._note, name))
        self._unchanged[name] = self._earlier[name]
        self.dropped.update(self._earlier[name].dropped)
        return self._no_entries

    def _note(self, name: str, hits: list[Hit], dropped: Counter[str]) -> None:
        self._read[name] = Listing(list(map(_entry_number, hits)), list(map(place_number, hits)), dropped)

    def tally(self, found: Iterable[Found]) -> tuple[int, dict[str, Listing]]:
        """The number of entries in all feeds, and the listings that the next run may rely on."""
        arrived = {_entry_number(each.hit) for each in found}
        count = len(arrived.union(*(each.entries for each in self._unchanged.values())))
        whole = {name: each for name, each in self._read.items() if arrived.issuperset(each.entries)}
        return count, self._unchanged | whole


def place_number(hit: Hit) -> int:
    """Stands for the link and the id, by which an entry counts as still listed."""
    return to_number(to_text((hit.url, hit.entry_id)))


def _entry_number(hit: Hit) -> int:
    return to_number(to_text(entry_key(hit)))
