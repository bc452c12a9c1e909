"""Leaving out the entries of an XML document that a query cannot match, which saves parsing them."""

from collections.abc import Iterable
from itertools import repeat
from typing import NamedTuple, Self

import stringzilla

from sourcefold.index.selection import saves_work, worth_parsing
from sourcefold.index.texts import Texts
from sourcefold.model import Query
from sourcefold.text.patterns import regex

_ENTRY_START = regex(rb"\s*+<(?:item|entry)[\s>]")
_FIRST_ENTRY = regex(rb"<(item|entry)[\s>]")
_OTHER_ENCODING = regex(rb"[^>]*?\sencoding\s*=\s*.(?!(?i:utf-8))")
_SELDOM_ESCAPED = regex(r"[A-Za-z0-9_:/.?=%~+-]++")


class Selection(NamedTuple):
    """A feed, cut between its entries. `chosen` numbers those that may match."""

    head: bytes
    entries: Texts
    tail: bytes
    chosen: set[int]

    @classmethod
    def of(cls, body: bytes, query: Query) -> Self | None:
        """None if it would save little, or the feed is not in UTF-8, or its entries are not a plain list."""
        if _OTHER_ENCODING.match(body) or not (first := _FIRST_ENTRY.search(body)):
            return None
        start, closing_tag = first.start(), b"</%b>" % first[1]
        if not saves_work(body, stringzilla.count(body, closing_tag), query):
            return None
        entries = Texts.cut_after(closing_tag, body[start:])
        is_flat = stringzilla.count(entries.whole, b"<" + first[1]) == len(entries.starts)
        if not is_flat or not all(map(_ENTRY_START.match, repeat(entries.whole), entries.starts)):
            return None
        try:
            chosen = worth_parsing(entries, query)
        except UnicodeDecodeError:
            return None
        return cls(body[:start], entries, body[start + len(entries.whole) :], chosen)

    @property
    def left_out(self) -> int:
        return len(self.entries.starts) - len(self.chosen)

    def others_with(self, link: str) -> frozenset[int]:
        """The entries left out that may hold `link`, which is that of a chosen entry."""
        stretch = max(_SELDOM_ESCAPED.findall(link), key=len, default="<")
        holders = frozenset(self.entries.holders(stretch.encode()))
        # If not even the link's own entry has it, the feed escapes more, such as `/` as `&#x2F;`.
        if holders.isdisjoint(self.chosen):
            holders = frozenset(range(len(self.entries.starts)))
        return holders - self.chosen

    def document_with(self, numbers: Iterable[int]) -> bytes:
        return b"".join([self.head, *map(self.entries.text, sorted(numbers)), self.tail])
