"""Counting a query's words in entries' raw text, where a word inside a tag can only add to a count."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise, starmap
from operator import add
from typing import NamedTuple

from sourcefold.index.shelf import Shelf
from sourcefold.index.texts import Texts
from sourcefold.model import Query
from sourcefold.query.matcher import Matcher, WordSequence, matcher
from sourcefold.text.cleaning import is_unspaced

# A stem this long rarely begins an unrelated word, so one scan serves for all its endings.
_TELLING_STEM = 5


type EntryKey = tuple[str | None, ...]


class _Needles(NamedTuple):
    joined: list[bytes]
    """The forms of some words written as one."""
    parts: list[_Needles]


class Scan:
    """How often each run of a query's words may occur in each entry of one shelf."""

    __slots__ = ("_counts", "_query", "accepted", "rejected", "shelf")

    def __init__(self, shelf: Shelf, query: Matcher) -> None:
        self.shelf = shelf
        self.accepted: dict[int, EntryKey] = {}
        self.rejected: dict[int, str | None] = {}
        """Entries that a closer look ruled out, with the filter's reason if it was a filter."""
        self._query = query
        self._counts: list[list[int]] = []

    def counts(self) -> list[list[int]]:
        if not self._counts:
            self._counts = [list(_counts(self.shelf, run)) for run in self._query.runs]
        return self._counts

    def lengths(self) -> list[int]:
        return self.shelf.lengths() if self._query.runs else []


def scans_of(shelf: Shelf, query: Query) -> list[Scan]:
    """One for the query, and one for each expansion."""
    scans = [Scan(shelf, matcher(terms)) for terms in (query.terms, *query.expansions)]
    # A new shelf is scanned on arrival, so that little is left to do at the deadline.
    if not shelf.was_scanned:
        for scan in scans:
            scan.counts()
            scan.lengths()
    return scans


def _counts(shelf: Shelf, run: WordSequence) -> Iterable[int]:
    return counts_in(shelf.ascii_words() if run.ascii_only else shelf.folded_texts(), run)


def counts_in(texts: Texts, run: WordSequence) -> Iterable[int]:
    return _least(texts, _needles(run))


def _least(texts: Texts, needles: _Needles) -> Iterable[int]:
    """The occurrences of the rarest part, and of all the parts written as one word."""
    counts = _occurrences(texts, needles.joined)
    parts = [_least(texts, part) for part in needles.parts]
    return map(add, map(min, *parts, strict=True), counts, strict=True) if parts else counts


def _occurrences(texts: Texts, forms: list[bytes]) -> Iterable[int]:
    total = texts.counts(forms[0])
    for form in forms[1:]:
        total = map(add, total, texts.counts(form), strict=True)
    return total


@lru_cache(maxsize=1024)
def _needles(run: WordSequence) -> _Needles:
    """A name and its number are one part, since a text may join just those, as in `CO2 emissions`."""

    def needles(first: int, end: int) -> _Needles:
        start = "".join(run.words[first : end - 1])
        endings = run.endings if end == len(run.words) else run.words[end - 1 : end]
        is_open = run.prefix and end == len(run.words)
        forms = _forms(tuple(start + ending for ending in endings), is_open=is_open)
        joined = [(form if run.ascii_only else form.strip()).encode() for form in forms]
        if not start or all(map(is_unspaced, run.words)):
            return _Needles(joined, [])
        inner = range(first + 1, end)
        cuts = [at for at in inner if not (run.words[at].isdigit() and run.words[at - 1][-1].isalpha())]
        return _Needles(joined, list(starmap(needles, pairwise([first, *(cuts or inner), end]))))

    return needles(0, len(run.words))


def _forms(spellings: tuple[str, ...], *, is_open: bool) -> list[str]:
    stem = min(spellings, key=len)
    is_telling = len(spellings) > 1 and len(stem) >= _TELLING_STEM
    if is_open or (is_telling and all(each.startswith(stem) for each in spellings)):
        return [f" {stem}"]
    return [f" {spelling} " for spelling in spellings]
