"""Several authors' names in one string."""

import re

from sourcefold.model import Author
from sourcefold.text.cleaning import is_unspaced, tidy
from sourcefold.text.names import DEGREE_OR_JOB, JOB, ORGANISATION, SUFFIX
from sourcefold.text.patterns import regex

_AUTHOR_SEPARATOR = regex(r"(?<!&amp);|\||//|\n|[；，、]")
_AND = regex(r",? (?:and|&) ")
_SCOPUS_ID = regex(r" \(\d{6,}\)")
_INITIALS = r"(?:(?:[^\W\d_]\.[ -]*)+[A-Z]?|[A-Z](?:[ -]?[A-Z]){0,2}\.?)"
_NO_NAME_ALONE = regex(rf"{_INITIALS}|{SUFFIX}|Inc\.?|Ltd\.?")
_ENDS_IN_INITIALS = regex(rf" {_INITIALS}$")
_AND_ELSEWHERE = "and|AND|und|y|och|og|и"
_MAY_BE_SEVERAL = regex(rf"[,;&；，、،]| (?:{_AND_ELSEWHERE}|et|/) |^[Bb][Yy]:? ")
_BY = regex(r"^(?:By|by|BY):? ")
_OUTSIDE_BRACKETS = r"(?![^()]{0,200}\))"
_SEMICOLON = regex(rf"(?:(?<!&amp);|[；，、]){_OUTSIDE_BRACKETS}(?: ?and )?")
_CONJUNCTION = regex(rf",? (?:{_AND_ELSEWHERE}|et(?! al)|[&/]) {_OUTSIDE_BRACKETS}")
_COMMA = regex(rf"[,،]{_OUTSIDE_BRACKETS}")
_ASIDE = regex(r" ?\(.*| in [A-Z].*")
_FOLLOWS_A_NAME = regex(rf"{_INITIALS}|{SUFFIX}|et al\.?|{DEGREE_OR_JOB.pattern}")
# Words in the names of news outlets. Some are family names too, so they only stop a byline being split.
_OUTLET = regex(
    r"^the |\b(?:bulletin|chronicle|courier|daily|dispatch|gazette|globe|guardian|herald|insider|media|mirror"
    r"|monthly|observer|online|post|radio|report|review|standard|telegraph|today|tribune|tv|weekly|wire)$"
    r"|^(?:new (?:york|delhi)|los angeles|san (?:francisco|diego)|hong kong)\b",
    re.I,
)
# What shows `Van der Berg, Jan Willem` and `Ortega Ruiz, Ana María` to be one person each.
_OPENS_A_FAMILY_NAME = regex(r"(?:V[ao]n de[rn]?|Von|De [lL]a|Della|Dos|Ten|Ter) ")
_SECOND_GIVEN_NAME = regex(
    r" (?:Alberto|Andrés|Ángel|Antonio|Carlos|Carmen|Cristina|Eduardo|Elena|Enrique|Isabel|Javier|Jesús|José"
    r"|Luisa?|Manuel|Mar[ií]a|Miguel|Pablo|Paulo|Pedro|Teresa)$"
)
_PERSON_AND_MORE = regex(r"([^ ,(]+(?: [^ ,(]+){1,3})(?:, (.+)| \([^()]+\))")
_GROUP = regex(r"\b(?:collaborat(?:ion|ors)|consortium|investigators)$|^the .* (?:group|team)$", re.I)


def authors_in(byline: str) -> tuple[Author, ...]:
    """The authors in a feed's or a web page's byline.

    Such a byline is usually one name, so it is split only where the pieces look like people.
    """
    if not _MAY_BE_SEVERAL.search(byline):
        return (Author(byline),) if byline else ()
    lists = filter(None, map(str.strip, _SEMICOLON.split(_BY.sub("", tidy(byline)))))
    return tuple(Author(name) for each in lists for name in _people(each))


def without_affiliation(name: str) -> str:
    """The person in `Ann Alpha, Example Post`, `Ann Alpha, Editor` or `Ann Alpha (Example)`, else `name`."""
    found = _PERSON_AND_MORE.fullmatch(name)
    if found and _is_person(found[1]) and (not found[2] or JOB.match(found[2]) or _is_organisation(found[2])):
        return found[1]
    return name


def _people(text: str) -> list[str]:
    names = [name for run in _CONJUNCTION.split(text) for name in _people_between_commas(run)]
    known = [_is_person(name) or bool(_GROUP.search(name)) for name in names]
    # "Department of Health, Social Services and Public Safety" shows what it is only at its start.
    return names if sum(known) > 1 and (known[0] or not ORGANISATION.search(names[0])) else [text]


def _people_between_commas(text: str) -> list[str]:
    parts = [part for part in map(str.strip, _COMMA.split(text)) if part]
    if len(parts) == 2 and _is_family_then_given(*parts) and not _GROUP.search(parts[1]):
        return [text]
    inverted = len(parts) % 2 == 0 and sum(" " not in part for part in parts) * 2 >= len(parts)
    names: list[str] = []
    for at, part in enumerate(parts):
        is_given_name = inverted and names and " " not in names[-1] and not is_unspaced(part)
        after_a_job = at > 0 and JOB.fullmatch(parts[at - 1]) is not None
        is_employer = not _GROUP.search(part) and (
            (after_a_job and at == len(parts) - 1)
            or ((after_a_job or len(parts) < 3) and _is_organisation(_ASIDE.sub("", part)))
        )
        if names and (is_given_name or is_employer or _FOLLOWS_A_NAME.fullmatch(part)):
            names[-1] += f", {part}"
        else:
            names.append(part)
    return names


def _is_organisation(name: str) -> bool:
    return bool(ORGANISATION.search(name) or _OUTLET.search(name))


def _is_person(name: str) -> bool:
    first, comma, rest = _ASIDE.sub("", name).partition(",")
    if " " in first:
        return (
            first.count(" ") < 6 and not ORGANISATION.search(first) and (bool(comma) or not first.islower())
        )
    return not ORGANISATION.search(rest) if comma else is_unspaced(first)


def _is_family_then_given(first: str, second: str) -> bool:
    if _ENDS_IN_INITIALS.search(first) or is_unspaced(first):
        return False
    if " " not in first or " " not in second or first[0].islower() or _OPENS_A_FAMILY_NAME.match(first):
        return True
    # Two capitals without stops may be a family name, as in `Ann Alpha, Jun LI`.
    initials = _ENDS_IN_INITIALS.search(second) and not (second[-2:].isalpha() and second.count(" ") == 1)
    return bool(initials or _SECOND_GIVEN_NAME.search(second)) and not _SECOND_GIVEN_NAME.search(
        f" {first.split()[0]}"
    )


def split_authors(byline: str) -> list[str]:
    """The names in a reference's list of authors, whichever of the usual ways it lists them."""
    byline = _SCOPUS_ID.sub("", byline).strip()
    if byline.startswith(("['", '["')) and byline.endswith("]"):
        names = re.split(r"""['"], ?['"]""", byline[2:-2])
    elif _AUTHOR_SEPARATOR.search(byline):
        names = _AUTHOR_SEPARATOR.split(byline)
    else:
        runs = _AND.split(byline)
        # A word alone before or after "and" is part of an organisation's name.
        runs = runs if all(" " in run for run in runs) else [byline]
        names = [name for run in runs for name in _split_at_commas(run)]
    return [tidy(name) for name in names]


def list_of_names(names: list[str]) -> str:
    """The text that `split_authors` takes for `names`. A final semicolon keeps a lone name in one piece."""
    return f"{names[0]};" if len(names) == 1 and len(split_authors(names[0])) > 1 else "; ".join(names)


def _split_at_commas(text: str) -> list[str]:
    parts = [part.strip() for part in text.split(",") if part.strip()]
    if len(parts) == 2 and _is_family_then_given(*parts):
        return [text]
    names: list[str] = []
    for part in parts:
        if names and (_NO_NAME_ALONE.fullmatch(part) or (len(parts) % 2 == 0 and " " not in names[-1])):
            names[-1] += f", {part}"
        else:
            names.append(part)
    return names
