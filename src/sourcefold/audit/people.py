"""Which of a reference's authors a record has, however either writes their names."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import OSA
from rapidfuzz.fuzz import ratio

from sourcefold.matching.alphabet import plain_words
from sourcefold.matching.authors_and_venues import MAX_AUTHORS, is_body, shared_names, surnames
from sourcefold.model import Author
from sourcefold.text.names import ORGANISATION

_SHOWN = 6
_MOST_LOST_LETTERS = 3
_UMLAUT = re.compile("(?<=[aou])e")
_LOST_LETTER = re.compile("[?\ufffd]")
# Only those that change the initial.
_FULL_NAME = {
    **dict.fromkeys(("beth", "betty", "liz"), "elizabeth"),
    "bill": "william",
    "bob": "robert",
    "dick": "richard",
    "peggy": "margaret",
    "sasha": "alexander",
    "ted": "edward",
    "tony": "anthony",
}


def people_among(authors: Sequence[Author]) -> list[Author]:
    return [each for each in authors[:MAX_AUTHORS] if surnames([each]) and not is_group(each)]


def is_group(author: Author) -> bool:
    named = ORGANISATION.search(author.name)
    # "Press, W." and "W. Press" are people, and a digit may be the mark of a footnote.
    is_worded = named and len(named[0]) > 2 and not re.search(r"\b[A-Z]{1,2}\b|,", author.name)
    return is_body(author) or author.name.startswith("The ") or bool(is_worded)


def listed(authors: Sequence[Author]) -> str:
    return "; ".join(each.name for each in authors[:_SHOWN]) + " et al." * (len(authors) > _SHOWN)


def is_among(person: Author, team: Sequence[Author]) -> bool:
    return any(_is_same(person, other) for other in team)


def is_misspelled(person: Author, other: Author) -> bool:
    """Whether the names are one but for a letter of the family name, or a scanner's `l` for `I`."""
    for one, two in ((person, other), (other, person)):
        [family] = surnames([one])
        for part in _parts(two):
            if len(part) > 2 and OSA.distance(family.replace("rn", "m"), part.replace("rn", "m")) <= 1:
                first, second = (
                    {"i" if letter == "l" else letter for letter in letters}
                    for letters in (_initials(one, family), _initials(two, part))
                )
                if first & second:
                    return True
    return False


def _is_same(person: Author, other: Author) -> bool:
    """Either's family name may be anywhere in the other's name, since sources put the parts in any order."""
    for one, two in ((person, other), (other, person)):
        family = surnames([one])
        if shared_names(family, surnames([two]), [two]):
            first, second = _initials(one, family[0]), _initials(two, family[0])
            if not (first and second) or first & second:
                return True
    return any(_is_written_as(one, two) for one, two in ((person, other), (other, person)))


def _is_written_as(person: Author, other: Author) -> bool:
    """Whether one name's parts stand for the other's: `Doering` for `Döring`, `Mvob` for initials."""
    ours, theirs = ([_UMLAUT.sub("", part) for part in _parts(each)] for each in (person, other))
    shared = {part for part in ours if len(part) > 2 and any(_fits(part, each) for each in theirs)}
    initials = [part[0] for part in theirs if not any(_fits(each, part) for each in shared)]
    rest = "".join(part for part in ours if (part not in shared and part not in theirs) or len(part) == 1)
    return set(rest) <= set(initials) and len(shared) >= (1 if rest else 2)


def _fits(part: str, other: str) -> bool:
    """`_` in `part` is a lost letter."""
    is_damaged = 0 < part.count("_") <= _MOST_LOST_LETTERS
    return part == other or (is_damaged and re.fullmatch(part.replace("_", ".{1,2}"), other) is not None)


def _parts(person: Author) -> list[str]:
    # The capitals of `Smith AB` are two initials.
    name = re.sub(r"\b[A-Z]{2,3}\b", lambda run: " ".join(run[0]), person.name)
    return [part.replace("0", "_") for part in plain_words(_LOST_LETTER.sub("0", name))]


def _initials(person: Author, family: str) -> set[str]:
    if _LOST_LETTER.search(person.name):  # The initial may be among the letters that an export has lost.
        return set()
    given = [part for part in _parts(person) if ratio(part, family) < 75]
    return {name[0] for part in given for name in (part, _FULL_NAME.get(part, part))}
