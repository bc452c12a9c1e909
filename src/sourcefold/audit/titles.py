"""How far a reference's title is from a record's."""

import re
from difflib import SequenceMatcher
from enum import IntEnum

from rapidfuzz.distance import OSA

from sourcefold.matching.alphabet import plain_words
from sourcefold.matching.likeness import Likeness, contained, likeness, overlap
from sourcefold.matching.titles import Title

# Embase follows a translated title with the original's language.
_LANGUAGE = re.compile(
    r"(?:[.?\]] | [(\[])(?:in )?(?:chinese|czech|danish|dutch|finnish|french|german|greek|hebrew"
    r"|hungarian|italian|japanese|korean|norwegian|persian|polish|portuguese|russian|spanish"
    r"|swedish|turkish)\W*$",
    re.I,
)
_GREEK = re.compile("alpha|beta|gamma|delta|epsilon|kappa|lambda|mu|rho|sigma|tau|omega")
_MARKS = re.compile(r"['’]s\b|\(R\)|®", re.I)
# Each start turns a word round if it stands in the other's place: hypertension and hypotension.
_OPPOSITE_STARTS = (
    *(("hyper", "hypo"), ("macro", "micro"), ("inter", "intra"), ("intra", "extra"), ("endo", "exo")),
    *(("in", "de"), ("in", "ex"), ("pre", "post"), ("ab", "ad"), ("af", "ef"), ("fe", "")),
    *((negation, "") for negation in ("a", "an", "ab", "dis", "il", "im", "in", "ir", "un")),
)
_SHORTEST_STEM = 4
_LIKE_DIGITS = str.maketrans("ilo", "110")
_SHORTEST_MISSPELLED, _SHORTEST_MISSPELLED_TWICE = 4, 10
_MOST_WORDS = 100
_MOST_OF_A_NOTICE = 0.75
_MOST_WRONG_LETTERS = 3


class Change(IntEnum):
    """From the slightest to the greatest."""

    NONE = 0
    """Case, accents, punctuation, or another accepted spelling."""
    PART = 1
    """One title has a subtitle or a label that the other lacks."""
    SLIP = 2
    """Words are misspelled, abbreviated or in another order, or a Greek letter is lost."""
    WORD = 3
    """A word is missing or badly misspelled, or words are missing at either end."""
    OTHER = 4


def change_between(cited: Title, found: Title) -> Change:
    titles = likeness(cited, found)
    if titles >= Likeness.RESPELLED:
        return Change.NONE
    if cited.marks.negations != found.marks.negations and titles is not Likeness.SHORTENED:
        return Change.OTHER
    if titles >= Likeness.LABELLED or (titles is Likeness.EXTENDED and contained(cited, found)):
        return Change.PART
    if cited.marks.notice and found.marks.notice and overlap(cited, found) >= _MOST_OF_A_NOTICE:
        return Change.WORD  # Each index has its own way to mark a correction.
    ours, theirs = _words(cited), _words(found)
    if set(ours) == set(theirs):
        return Change.SLIP
    if not (ours and theirs) or max(len(ours), len(theirs)) > _MOST_WORDS:
        return Change.OTHER
    added = 0
    for kind, *at in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        short, long = sorted((ours[at[0] : at[1]], theirs[at[2] : at[3]]), key=lambda run: len("".join(run)))
        if any(map(_are_opposites, short, long, strict=False)):
            return Change.OTHER
        if kind == "equal" or _is_slip(short, long):
            continue
        if short and not _is_garbled("".join(short), "".join(long)):
            return Change.OTHER
        added += 1 if short else len(long)
    if not added:
        return Change.SLIP
    return Change.WORD if added == 1 or contained(cited, found) else Change.OTHER


def names_a_language(title: str) -> bool:
    return _LANGUAGE.search(title) is not None


def _words(title: Title) -> list[str]:
    """Those that carry meaning. `18F` is two, like `F-18`."""
    words = plain_words(_MARKS.sub("", title.text))
    return [part for word in words if word in title.content for part in re.findall(r"\d+|\D+", word)]


def _are_opposites(one: str, other: str) -> bool:
    return any(
        a.startswith(start) and len(stem := a[len(start) :]) >= _SHORTEST_STEM and b == opposite + stem
        for a, b in ((one, other), (other, one))
        for start, opposite in _OPPOSITE_STARTS
    )


def _is_slip(short: list[str], long: list[str]) -> bool:
    """Whether two runs of words say the same. A letter or a number alone is meant: vitamin D, type 2."""
    first, second = "".join(short), "".join(long)
    if first.translate(_LIKE_DIGITS) == second.translate(_LIKE_DIGITS):
        return True
    # An export drops a Greek letter, or puts a Latin one in its place.
    if first == _GREEK.sub("", second) or (len(first) == 1 and _GREEK.fullmatch(second)):
        return True
    if (
        len(short) == 1
        and len(first) > 1
        and "".join(word[0] for word in long) in (first, first + long[-1][0])
    ):
        return True
    if second == f"{first}s" and len(first) > 2:
        return True
    if len(short) == len(long) > 1:
        return all(
            _is_slip(*sorted(([a], [b]), key=lambda run: len(run[0])))
            for a, b in zip(short, long, strict=True)
        )
    return _is_misspelling(first, second)


def _is_garbled(short: str, long: str) -> bool:
    is_near = OSA.distance(short, long) <= min(len(short) // 2, _MOST_WRONG_LETTERS)
    return is_near and re.findall(r"\d", short) == re.findall(r"\d", long)


def _is_misspelling(short: str, long: str) -> bool:
    """A word's start may turn its meaning round: atypical, efferent, macro, hypo, intra."""
    if len(short) < _SHORTEST_MISSPELLED or not (short + long).isalpha() or short[0] != long[0]:
        return False
    if {short[:5], long[:5]} == {"macro", "micro"}:
        return False
    may_be_two = len(long) >= _SHORTEST_MISSPELLED_TWICE and short[:5] == long[:5]
    return OSA.distance(short, long) <= 1 + may_be_two
