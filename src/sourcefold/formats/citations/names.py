"""The parts of an author's name, which citation styles abbreviate and sort by."""

import re
from typing import NamedTuple

from sourcefold.formats.citations.tex import to_unicode
from sourcefold.model import Author, Work
from sourcefold.text.authors import without_affiliation
from sourcefold.text.cleaning import is_unspaced, tidy
from sourcefold.text.names import DEGREE_OR_JOB, INITIALS, ORGANISATION, SUFFIX, SUFFIX_IN_NAME, has_parts

# A place, a note or a phrase, as in "Ada Author in Paris" or "First Dog on the Moon".
_MORE_THAN_A_NAME = re.compile(r"[(|]| (?:at|in|on|the) |^The ")
_BODY_ELSEWHERE = re.compile(
    r"\b(?:grupo|groupe|gruppo|\w*gruppe|sociedade?|société|società|\w*gesellschaft|minist[eéè]r(?:io|e|o|ium)"
    r"|as{1,2}ocia(?:ción|ção|zione)|organiza(?:ción|ção)|comit[éê]|comisión|conse[ji][ol]|fundaci[oó]n?) \w",
    re.I,
)
_PINYIN = re.compile(r"(?:(?:[zcs]h|[b-df-hj-np-tw-z])?[aeiouü]{1,3}(?:ng?)?-?){1,2}", re.I)
_CAPITALISED_PARTICLES = frozenset(
    {"Da", "De", "Del", "Della", "Den", "Der", "Di", "Dos", "El", "La", "Van", "Von"}
)
_MOST_WORDS = 7
_AND_OTHERS = re.compile(r",? et al\.?$")
# Many people write their family name in capitals, and these are short enough to look like initials.
_SHORT_FAMILY_NAMES = """
    BAI BAO CAI CAO CHO CHU CUI DAI DU FAN FU GAO GE GU GUO HAN HE HO HOU HU ITO JIA JIN KIM LAI LAM LAU
    LEE LEI LI LIM LIN LIU LU LUO LV MA MAO NG NIU PAN QI QIN QIU QU REN SHI SU SUN TAN TAO WAN WEI WU
    XIA XIE XU XUE YAN YAO YE YIN YU ZHU ZOU
"""
_LOOKS_LIKE_INITIALS = frozenset(_SHORT_FAMILY_NAMES.split())


class Name(NamedTuple):
    family: str
    """With its particles. The whole name of an organisation, or of anyone whose name has no parts."""
    given: str = ""
    suffix: str = ""

    @property
    def whole(self) -> str:
        """For a name with no given part, where no format has a place for a suffix."""
        return f"{self.family} {self.suffix}".rstrip()

    @property
    def inverted(self) -> str:
        """As RIS has it. A final comma keeps EndNote from splitting an organisation's name."""
        if self.given:
            return ", ".join(filter(None, self))
        return f"{self.whole}," if " " in self.whole else self.whole


def authors_of(work: Work) -> list[Name]:
    # A channel or an account is cited as it is written, however much it looks like a person.
    if work.kind in ("video", "forum", "code"):
        return _names(work.authors, may_guess=False)
    return _names(work.authors if work.kind == "paper" else tuple(map(_person, work.authors)), may_guess=True)


def _person(byline: Author) -> Author:
    return byline if has_parts(byline) else Author(without_affiliation(byline.name))


def editors_of(work: Work) -> list[Name]:
    return _names(work.editors, may_guess=True)


def _names(authors: tuple[Author, ...], may_guess: bool) -> list[Name]:
    # In a list such as "Smith JA, Jones LI", capitals are initials throughout.
    endings = [author.name.rpartition(" ")[2] for author in authors if not has_parts(author)]
    initials_last = endings == ["MA"] or any(
        INITIALS.fullmatch(word) and word not in _LOOKS_LIKE_INITIALS and not re.fullmatch(SUFFIX, word)
        for word in endings
    )
    names = []
    for author in authors:
        if family := _text(author.family):
            names.append(Name(family, _text(author.given), _text(author.suffix)))
        elif whole := _text(author.name):
            names.append(
                split_name(whole, initials_last) if may_guess and not author.organisation else Name(whole)
            )
    return names


def _text(part: str | None) -> str:
    return tidy(to_unicode(part or ""))


def split_name(name: str, initials_last: bool = False) -> Name:
    """A guess at the parts of `Ada van Author`, `van Author, Ada` or `van Author AB`."""
    name = _AND_OTHERS.sub("", name)
    person, *credentials = name.split(", ")
    if " " in person and credentials and all(map(DEGREE_OR_JOB.fullmatch, credentials)):
        name = person
    found = SUFFIX_IN_NAME.search(name)
    suffix, rest = (found[1], SUFFIX_IN_NAME.sub("", name, 1)) if found else ("", name)
    parts = rest.split()
    if not 1 < len(parts) <= _MOST_WORDS or rest.count(",") > 1 or is_unspaced(rest):
        return Name(name)
    if _MORE_THAN_A_NAME.search(rest) or _BODY_ELSEWHERE.search(rest):
        return Name(name)
    family, comma, given = (part.strip() for part in rest.partition(","))
    # "Press, W. H." is a person.
    if ORGANISATION.search(rest) and not (comma and " " not in family and INITIALS.fullmatch(given)):
        return Name(name)
    if comma:
        return Name(family, given, suffix) if family and given else Name(name)

    if parts[-1] in _LOOKS_LIKE_INITIALS and not initials_last:
        return Name(parts[-1], " ".join(parts[:-1]), suffix)
    if parts[0].isupper() and parts[-1].istitle() and _is_family_name(parts[0], parts[-1]):
        start = next(at for at, part in enumerate(parts) if not part.isupper() or at == len(parts) - 1)
        return Name(" ".join(parts[:start]), " ".join(parts[start:]), suffix)

    start = len(parts)
    while start > 1 and INITIALS.fullmatch(parts[start - 1]) and not INITIALS.fullmatch(parts[0]):
        start -= 1
    if start < len(parts) and not (rest.isupper() and "." not in rest and len(parts[-1]) > 2):
        initials = (part if "." in part else ". ".join(part) + "." for part in parts[start:])
        return Name(" ".join(parts[:start]), " ".join(initials), suffix)

    start = len(parts) - 1
    if not rest.islower():
        start = next((at for at in range(1, start) if _is_particle(parts[at])), start)
        # "Ortega y Ruiz" is one family name.
        start -= start > 1 and parts[start] in ("y", "i")
    return Name(" ".join(parts[start:]), " ".join(parts[:start]), suffix)


def _is_family_name(capitals: str, last: str) -> bool:
    """`MA Yun` starts with a family name, and Google Scholar's `MA Rodriguez` with initials."""
    if capitals in _LOOKS_LIKE_INITIALS:
        return len(capitals) > 2 or _PINYIN.fullmatch(last) is not None
    return len(capitals) > 3 and capitals.isalpha()


def _is_particle(word: str) -> bool:
    return word.islower() or word in _CAPITALISED_PARTICLES
