"""Who wrote a paper and where it appeared, in the many styles that databases use."""

import re
from collections.abc import Sequence
from functools import lru_cache

from sourcefold.matching.alphabet import plain_words
from sourcefold.matching.title_cleanup import without_lost_characters
from sourcefold.model import Author
from sourcefold.text.patterns import regex
from sourcefold.text.stopwords import STOP_WORDS

MAX_AUTHORS = 30

_NOT_A_NAME = frozenset(
    {"et", "al", "others", "anonymous", "anon", "unknown", "jr", "sr", "ii", "iii", "na", "等"}
)
_NO_AUTHORS = regex(r"no authors?\b", re.I)
_BODY = regex(
    r"\b(?:corporate|group|consortium|committee|collaborat\w+|investigators|team|network|organi[sz]ation)\b",
    re.I,
)
_TRAILING_INITIALS = regex(r"(?<=[^\sA-Z])\s+[A-Z]{2,3}\.?$")
_DIGITS = regex(r"\d{1,9}", re.A)
_PAGE_RANGE = regex(r"(\d{1,9})(?:\s*[-–—‐−]+\s*[a-z]*(\d{1,9}))?", re.A | re.I)
_PAGES_ONLY = regex(r"\d{3} ?[-–] ?\d{3}\b")
_VOLUME_BEFORE = regex(r"^\d+ ?[,:] ?(?=\d+ ?[-–])")
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec"
_MONTH = regex(rf"\b(?:{_MONTHS.replace(' ', '|')})\b", re.I)
# A page count, or a whole date, from which the range that a spreadsheet took for it cannot be told.
_NOT_PAGES = regex(r"\d\s*(?:pp?\b|pages)|\b\d+([-/.])\d\d?\1\d+\b", re.I)
_VENUE_FILLER = STOP_WORDS | {"proceedings", "proc", "international", "int", "annual", "de", "der", "la"}


def surnames(authors: Sequence[Author]) -> tuple[str, ...]:
    return tuple(filter(None, [_surname(author.family or author.name) for author in authors[:MAX_AUTHORS]]))


@lru_cache(maxsize=1 << 14)
def _surname(name: str) -> str:
    if name.isalpha() and name.isascii() and len(name) > 1 and name.lower() not in _NOT_A_NAME:
        return name.lower()
    if _NO_AUTHORS.search(name):
        return ""
    family = _TRAILING_INITIALS.sub("", name.partition(",")[0])
    if not family.isascii():
        family = without_lost_characters(family)
    for word in reversed(plain_words(family.replace("?", "").replace("'", ""))):
        if len(word) > 1 and word not in _NOT_A_NAME and not word.isdigit():
            return word
    return "" if name.isascii() or name in _NOT_A_NAME else "".join(plain_words(name))


def is_body(author: Author) -> bool:
    return author.organisation or _BODY.search(author.name) is not None


def shared_names(names: Sequence[str], others: Sequence[str], authors: Sequence[Author]) -> int:
    """How many of `names` are among `authors`, whose surnames are `others`."""
    missing = [name for name in names if name not in others]
    if missing:
        from rapidfuzz.fuzz import ratio

        # A compound surname may be filed under any part, names may run together, and a letter be lost.
        parts = plain_words(" ".join(author.name for author in authors[:MAX_AUTHORS]))
        run_together = "".join(parts)
        spare = [other for other in others if other not in names]
        missing = [
            name
            for name in missing
            if name not in (parts if len(name) < 5 else run_together)
            and (len(name) < 4 or not any(ratio(name, other) >= 80 for other in spare))
        ]
    return len(names) - len(missing)


def number(text: str | None) -> int | None:
    """The first number in a volume or an issue."""
    return int(found[0]) if text and (found := _DIGITS.search(text)) else None


def volume_number(volume: str) -> int | None:
    # Embase exports leave the end of "(Suppl. 1)" in this field, and citation parsers a range of pages.
    return None if volume.count(")") > volume.count("(") or _PAGES_ONLY.match(volume) else number(volume)


def page_range(pages: str) -> tuple[int, int] | None:
    if not (found := _PAGE_RANGE.fullmatch(pages)):
        # A spreadsheet turns 3-12 into 03-Dec, and 3-20 into Mar-20.
        pages = _MONTH.sub(lambda month: str(_MONTHS.index(month[0].lower()) // 4 + 1), pages)
        if _NOT_PAGES.search(pages) or not (found := _PAGE_RANGE.search(_VOLUME_BEFORE.sub("", pages))):
            return None
    first, last = found[1], found[2] or found[1]
    # MEDLINE writes 1338-1348 as 1338-48.
    last = first[: max(len(first) - len(last), 0)] + last
    return (int(first), int(last)) if int(first) <= int(last) else None


@lru_cache(maxsize=4096)
def same_venue(a: str, b: str) -> bool:
    """Whether one name abbreviates the other. Unlike names may still be one venue."""
    short, long = sorted(
        (_venue_words(a), _venue_words(b)), key=lambda found: (len(found), len("".join(found)))
    )
    if not short:
        return False
    if len(short) == 1 and len(short[0]) > 2 and short[0] in "".join(word[0] for word in long):
        return True
    # "Gastroenterology" is not the "United European Gastroenterology Journal".
    remaining = iter(long[:1] if len(short) == 1 else long)
    return all(any(_abbreviates(word, other) for other in remaining) for word in short)


def _venue_words(venue: str) -> list[str]:
    return [word for word in plain_words(venue) if word not in _VENUE_FILLER and word.isalpha()]


def _abbreviates(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    letters = iter(long)
    return short[0] == long[0] and all(letter in letters for letter in short)
