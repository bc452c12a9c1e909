"""The names that a written reference opens with."""

import re

from sourcefold.audit.details import YEAR

LONGEST_OPENING = 600
CAPITAL = r"[A-ZÀ-ÖØ-ÞĆČĐŁŚŞŠŻŽİА-Я]"

_PARTICLES = r"v[ao]n|de[lnr]?|d[aiou]s?|l[ae]|te[nr]|al|el|bin"
_PARTICLE = rf"(?:(?:{_PARTICLES})[ -]|d['’])"
_FAMILY = rf"{_PARTICLE}{{0,3}}{CAPITAL}[\w'’-]++(?: {_PARTICLE}{{0,3}}{CAPITAL}[^\W\dA-Z][\w'’-]*+){{0,2}}"
_DOTTED = rf"{CAPITAL}\.(?: ?-?{CAPITAL}\.){{0,3}}+"
_UNDOTTED = rf"{CAPITAL}(?:-?{CAPITAL}){{0,3}}"
_NAME = (
    rf"(?:{_FAMILY},? {_DOTTED}|{_DOTTED} ?{_FAMILY}|{_FAMILY},? {_UNDOTTED}(?=[,.;:]| [(&\d]| and| et ))"
    r"(?:,? (?:Jr|Sr|II+|\d(?:nd|rd|th))\b\.?)?"
)
AUTHORS = re.compile(
    rf"{_NAME}(?:[,;] {_NAME})*+(?:[,;]? (?:and|&|…|\.\.\.|\. \. \.) {_NAME})*+"
    r"(?:[,;]? (?:et al|and others)\b\.?)?"
)
"""Names with initials."""
YEAR_AFTER_AUTHORS = re.compile(
    rf"[ ,.]{{0,5}}(?:\((?:(?:\d\d? )?[A-Z]\w+\.? (?:\d\d?, )?)?(?:{YEAR}|n\.d\.|in press)[^()]{{0,22}}\)"
    rf"|{YEAR}[a-z]?\b)(?: \[{YEAR}\])?[.,:]? "
)
NO_NAMES = re.compile(
    rf" ?\([^()]*\)|\[?\b{YEAR}[a-z]?\b\]?|\bet\.? al\b\.?|\band others\b|\b(?:eds?|editors?)\."
    r"|…|\.(?: ?\.){2}|[—_]{2,}"
)
DITTO = re.compile(r"(?:(?:and )?[—–_-]{2,}[.,]? )+")
_FULL_NAMES = re.compile(rf"(?:{_UNDOTTED} |{_DOTTED} )?{_FAMILY}(?:,| and| et| {_DOTTED}) ")
# A word in lower case, or a stop after a whole word with more to come.
_NOT_IN_A_BYLINE = re.compile(
    rf"(?<![\w'’-])(?!(?:{_PARTICLES}|and|y|d)\b)[a-z]|^In\b|\d|[?!“]|: \w"
    r"|(?<!\bSt)(?<=\w[a-z])(?<!\b[JS]r)\. +\w"
)
_END_OF_FULL_NAMES = re.compile(rf"^\w+, \w\w+ [A-Z]\. (?!and )|(?<!\b{CAPITAL})\. |(?= \(\d{{4}})")
# What shows `Tom B. Brown, …` to be a full name, and not a family name with an initial.
_MORE_NAMES = re.compile(rf",? (?:and|&) | {CAPITAL}\w+(?:,| and) {CAPITAL}")
_INVERTED = re.compile(rf"{_FAMILY}, {_DOTTED}[,;] {_FAMILY}, {CAPITAL}\.")
_WORDS_AFTER_A_STOP = re.compile(rf"\.? {CAPITAL}[\w-]+:? {CAPITAL}")
_WORDS_IN_A_ROW = re.compile(r"(?<!\w)[^\W\d]\w*+(?:[,:]? [^\W\d][\w'’-]*+){2}")


def is_byline(text: str) -> bool:
    """Whether `text` is only names, in any form, and perhaps a year."""
    return (text[:1].isalpha() or bool(DITTO.match(text))) and not _NOT_IN_A_BYLINE.search(
        NO_NAMES.sub("", text)
    )


def end_of_dated_byline(text: str) -> int | None:
    """Where the title starts, if names and then a year come before it."""
    year = YEAR_AFTER_AUTHORS.search(text)
    if not (year and is_byline(byline := text[: year.start()])):
        return None
    # In `Alpha A. Sea Otters. 2019`, the capitals are a title's.
    named = AUTHORS.match(byline)
    has_title = named and _WORDS_AFTER_A_STOP.match(byline, named.end())
    return None if has_title else year.end()


def end_of_byline(text: str) -> int:
    """For names with no year after them. 0 if there seem to be none."""
    named = AUTHORS.match(text)
    if named and (_INVERTED.match(text) or not _MORE_NAMES.match(text, named.end())):
        return named.end()
    return stop.end() if (stop := _END_OF_FULL_NAMES.search(text)) else 0


def starts_with_authors(text: str) -> bool:
    return bool(AUTHORS.match(text.lstrip()) or _FULL_NAMES.match(text.lstrip()))


def is_reference(text: str) -> bool:
    """Whether `text` opens as only a reference does: names and initials, a year or a stop, and a title."""
    named = AUTHORS.match(text := text[:LONGEST_OPENING].replace("*", ""))
    if not (named and _WORDS_IN_A_ROW.search(text, named.end())):
        return False
    follows = text[named.end() - 1 :]
    return bool(YEAR_AFTER_AUTHORS.match(text, named.end()) or re.match(r".?[.:,] [“\"A-Z]", follows))
