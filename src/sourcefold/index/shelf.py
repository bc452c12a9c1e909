"""Entries that come with no ranking of their own, kept in a form that is quick to scan."""

from collections import Counter
from collections.abc import Callable, Sequence
from copy import copy
from typing import Protocol

from sourcefold.index.entry_words import ascii_words, folded_text
from sourcefold.index.texts import Texts
from sourcefold.model import Hit


class Entry(Protocol):
    """A possible hit. Only the best few are ever turned into one, since cleaning text is the cost."""

    @property
    def title(self) -> str:
        """May hold markup, as may `body`."""

    @property
    def body(self) -> str: ...

    @property
    def published(self) -> str | None: ...

    def hit(self, text: str) -> Hit:
        """The entry in full; `text` is `body` with its markup already removed."""


type Observer = Callable[[list[Hit], Counter[str]], None]


class Shelf:
    """Yield one to have the runtime match and rank its entries, together with any other shelves."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        self.entries = entries
        self.left_out = 0
        """How many more entries there are, which hold none of the query's words and were not read."""
        self.estimated_length: int | None = None
        """Of all their texts together. A reader that may leave some out sets it, whether it does or not."""
        self.authority: float | None = None
        self.checksum: int | None = None
        """Of all that the entries were read from. While it stays the same, a watch passes over them."""
        self.observer: Observer | None = None
        # Filled in place, so that copies share it.
        self._texts: dict[str, Texts] = {}
        self._lengths: list[int] = []

    def with_authority(self, authority: float | None) -> Shelf:
        """The same entries, whose hits will have this authority."""
        if authority is None:
            return self
        twin = copy(self)
        twin.authority = authority
        return twin

    def with_observer(self, observer: Observer) -> Shelf:
        """For a search without a limit: `observer` is told the hits, and the counts of dropped entries."""
        twin = copy(self)
        twin.observer = observer
        return twin

    @property
    def was_scanned(self) -> bool:
        return bool(self._texts)

    def lengths(self) -> list[int]:
        """Of the entries' raw texts, in characters."""
        self.ascii_words()
        return self._lengths

    def ascii_words(self) -> Texts:
        """For each entry, the words that are ASCII once folded, between spaces, markup and all."""
        if "ascii" not in self._texts:
            parts = [(entry.title, entry.body) for entry in self.entries]
            self._lengths[:] = [2 * len(title) + len(body) + 6 for title, body in parts]
            self._texts["ascii"] = ascii_words([_raw_text(*each) for each in parts])
        return self._texts["ascii"]

    def folded_texts(self) -> Texts:
        """In UTF-8, for words of other scripts, which take several times the work."""
        if "folded" not in self._texts:
            raw = (_raw_text(entry.title, entry.body).decode() for entry in self.entries)
            self._texts["folded"] = Texts.of(list(map(folded_text, raw)))
        return self._texts["folded"]


def _raw_text(title: str, body: str) -> bytes:
    """The title stands twice, so that a word in it counts double."""
    heading = title.encode("utf-8", "replace")
    return b"  ".join((b"", heading, heading, body.encode("utf-8", "replace"), b""))
