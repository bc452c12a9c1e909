"""Patterns for the parts of names, and combining two sources' lists of the same authors."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import lru_cache

from msgspec.structs import replace

from sourcefold.model import Author
from sourcefold.text.cleaning import words
from sourcefold.text.patterns import regex

ORGANISATION = regex(
    r"\b(?:academy|administration|agenc(?:y|ies)|alliance|and|association|authority|bureau|cent(?:er|re)s?|"
    r"collaborat\w+|college|commission|committee|company|consortium|corp|corporation|council|department|"
    r"editors|federation|for|foundation|gmbh|group|hospital|inc|initiative|institut\w*|investigators|"
    r"journal|laborator\w+|labs?|llc|ltd|magazine|ministry|network|news|of|office|organi[sz]ation|panel|"
    r"press|program(?:me)?|project|research|services?|society|staff|study|team|times|trialists|universi\w+)\b"
    r"|[\d&@/:]",
    re.I,
)
SUFFIX = r"(?:Jr\.?|Sr\.?|II|III|IV|2nd|3rd|4th)"
SUFFIX_IN_NAME = regex(rf",? ({SUFFIX})(?=,|$)")
JOB = regex(
    r"(?i:.*\b(?:analyst|candidate|ceo|columnist|contributor|correspondent|critic|cto|director|editor"
    r"|engineer|fellow|founder|journalist|lecturer|manager|officer|president|producer|professor|reporter"
    r"|researcher|scientist|student"
    r"|(?:contributing|freelance|guest|science|senior|sports|staff|technical) writer)s?\b.*)"
)
DEGREE_OR_JOB = regex(
    r"Ph\.? ?D\.?|M\.?D\.?|M\.?P\.?H\.?|M\.?Sc\.?|MBA|MBBS|DPhil|PharmD|PsyD|DVM|RN|CFA|CPA|Esq\.?|"
    + JOB.pattern
)
INITIALS = regex(r"(?:[^\W\d_]\.[ -]?)+|[A-Z]{1,3}")
_FINAL_SUFFIX = regex(rf",? {SUFFIX}$")


def has_parts(author: Author) -> bool:
    """Whether the source said how the name divides, or that it does not."""
    return author.organisation or author.family is not None


def fullest(lists: Iterable[tuple[Author, ...]]) -> tuple[Author, ...]:
    """The longest of several lists of one work's authors, and of those the one with most parts."""
    return max(lists, key=lambda authors: (len(authors), sum(map(has_parts, authors))))


def completed(authors: tuple[Author, ...], others: tuple[Author, ...]) -> tuple[Author, ...]:
    """`authors`, with the parts and ids that `others` has for the same people."""
    if authors is others or not any(other.id or has_parts(other) for other in (*authors, *others)):
        return authors
    pairs = zip(authors, others, strict=True)
    if len(authors) == len(others) and all(a.name == b.name or _are_one(a, b) for a, b in pairs):
        return tuple(map(_joined, authors, others, strict=True))
    by_word: dict[str, list[Author]] = defaultdict(list)
    for other in others:
        for word in _long_words(other):
            by_word[word].append(other)
    matches = [
        {other for word in _long_words(author) for other in by_word.get(word, ()) if _are_one(author, other)}
        for author in authors
    ]
    # "W. Li" could be either of two colleagues, and must not give its id to the wrong one.
    claims = Counter(other for found in matches for other in found)
    return tuple(
        _joined(author, *found) if sum(claims[other] for other in found) == 1 else author
        for author, found in zip(authors, matches, strict=True)
    )


def _joined(author: Author, other: Author) -> Author:
    if has_parts(author) != has_parts(other):
        parted, whole = (author, other) if has_parts(author) else (other, author)
        ending = f" {parted.family}"
        given = whole.name.removesuffix(ending)
        # One source knows where the family name starts, and the other what the initials stand for.
        if given != whole.name and _is_abbreviated(parted.given or "") and not _is_abbreviated(given):
            parted = Author.person(parted.family, given, parted.suffix)
        return replace(parted, id=author.id or other.id)
    return replace(author, id=other.id) if other.id and not author.id else author


def _is_abbreviated(given: str) -> bool:
    return all(map(INITIALS.fullmatch, given.split()))


def _are_one(a: Author, b: Author) -> bool:
    if has_parts(b) and not has_parts(a):
        a, b = b, a
    own, theirs = _words(a), _words(b)
    if own == theirs or a.organisation or b.organisation or not own:
        return own == theirs
    size = len(words(a.family)) if a.family else 1
    family, given = own[-size:], own[:-size]
    if theirs[-size:] == family:
        rest = theirs[:-size]
    elif theirs[:size] == family and a.family and not b.family:
        rest = theirs[size:]
    elif size > 1 and not b.family and len(family[0]) > 3 and theirs[-1:] == family[:1]:
        rest = theirs[:-1]  # An index may have only the first of two family names.
    else:
        return False
    shorter, longer = sorted(("".join(given[:1]), "".join(rest[:1])), key=len)
    return shorter == longer or (len(shorter) == 1 and longer.startswith(shorter))


def _long_words(author: Author) -> set[str]:
    return {word for word in _words(author) if len(word) > 1 or not word.isascii()}


@lru_cache(4096)
def _words(author: Author) -> list[str]:
    """The folded words of a name, given names first and without a suffix."""
    if author.family:
        return words(f"{author.given or ''} {author.family}")
    family, _, given = _FINAL_SUFFIX.sub("", author.name).partition(",")
    return words(f"{given} {family}")
