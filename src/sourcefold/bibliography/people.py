"""Names as reference files write them: `Family, Given, Suffix`, and an organisation with a final comma."""

import re
from collections.abc import Iterable
from functools import lru_cache

from sourcefold.formats.citations.names import split_name
from sourcefold.model import Author
from sourcefold.text.authors import split_authors
from sourcefold.text.cleaning import decode_entities, plain
from sourcefold.text.names import DEGREE_OR_JOB, INITIALS, ORGANISATION, SUFFIX, SUFFIX_IN_NAME

_IS_A_LIST = re.compile(r";|\|| [A-Z]{1,3}\.?,.* [A-Z]{1,3}\.?$")
# Google Scholar cuts a long list short with an ellipsis.
_AND_OTHERS = re.compile(r"[,;]? ?(?:\.\.\.|…|\bet al\.?)$")
# PubMed has commas between people, a semicolon before a group, and a stop only at the end.
_PUBMED_LIST = re.compile(r"[^.;]+(?:; .+)?\.$")
_PUBMED_NAME = re.compile(rf"(.+?) ([^\W\d]{{1,4}})(?: ({SUFFIX}))?")
_ONE_GROUP = re.compile(
    r"(?:[^,;|]*\d|The )[^,;|]* (?:Collaborat\w+|Committee|Consortium|Group|Investigators)\.?"
)
_LIFE_DATES = re.compile(r"\d{4}-(?:\d{4})?")
_SEMICOLON = re.compile(r" *; *")
_HONORIFICS = re.compile(
    r"^(?:(?:(?:Prof|Dr|Ing|Dipl|Assoc|Asst|Mrs?|Ms|habil|rer|nat|med)\.|Professor)[ -]*)+"
)
_BEFORE_A_CAPITAL = re.compile(r" (?:Mac|De|Del|Di|Da|Du|La|Le|Lo|Van|Fitz|Al|El|St\.)$")


@lru_cache(1 << 16)
def read_name(text: str) -> Author:
    """A name with the parts that its commas mark. One without a comma has none."""
    text = plain(text)
    if "," not in text:
        return Author(text)
    name = text.rstrip(", ")
    if ",," in name:
        # EndNote doubles the first comma inside an organisation's name.
        return Author(name.replace(",,", ",", 1), organisation=True)
    found = SUFFIX_IN_NAME.search(name)
    family, *others = map(str.strip, SUFFIX_IN_NAME.sub("", name, 1).split(","))
    given, *suffixes = others or [""]
    # ProQuest and library catalogues add degrees and dates, which no citation prints.
    suffixes = [
        each for each in suffixes if not (DEGREE_OR_JOB.fullmatch(each) or _LIFE_DATES.fullmatch(each))
    ]
    suffixes += found.groups() if found else ()
    is_person = INITIALS.fullmatch(given) or not (
        ORGANISATION.search(given)
        or DEGREE_OR_JOB.fullmatch(given)
        or (" " in family and (name != text or ORGANISATION.search(family)))
    )
    suffix = ", ".join(suffixes)
    is_list = _IS_A_LIST.search(", ".join((family, given, *suffixes)))
    if family and given and is_person and " " not in suffix and not is_list:
        return Author(name, family=family, given=given, suffix=suffix or None)
    return Author(name, organisation=name != text)


def read_names(texts: Iterable[str]) -> list[Author]:
    """The names of a tagged record. Among names with commas, one without is an organisation's."""
    # An entity ends in a semicolon too.
    listed = (_SEMICOLON.split(plain(text)) if ";" in text else (text,) for text in texts)
    authors = [author for names in listed for name in names if (author := read_name(name)).name]
    if not any(author.family for author in authors):
        return authors
    return [
        author if "," in author.name or _has_initials(author.name) else organisation(author.name)
        for author in authors
    ]


def read_byline(text: str) -> list[Author]:
    """The names in a cell that lists them all."""
    text = _AND_OTHERS.sub("", decode_entities(text))
    if _PUBMED_LIST.match(text):
        people, *groups = text.removesuffix(".").split("; ")
        found = [_PUBMED_NAME.fullmatch(name) for name in people.split(", ")]
        if (parts := [each.groups() for each in found if each and each[2].isupper()]) and len(parts) == len(
            found
        ):
            return [
                *(
                    Author.person(plain(family), ". ".join(initials) + ".", suffix)
                    for family, initials, suffix in parts
                ),
                *map(organisation, groups),
            ]
    return [organisation(text)] if _ONE_GROUP.fullmatch(text) else list(map(read_name, split_authors(text)))


def split_run_together(text: str) -> list[str]:
    """The names in `Ada AuthorProf. Bo McWriter`, as SpringerLink lists them."""
    starts = [0, *(at for at in range(1, len(text)) if _may_start_a_name(text, at))]
    names: list[str] = []
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        piece = text[start:end]
        ends_a_name = " " not in piece and (
            end == len(text) or _BEFORE_A_CAPITAL.search(text, max(0, start - 5), start)
        )
        if names and (ends_a_name or " " not in _HONORIFICS.sub("", names[-1])):
            names[-1] += piece
        else:
            names.append(piece)
    return [_HONORIFICS.sub("", name) for name in names]


def _may_start_a_name(text: str, at: int) -> bool:
    before = text[at - 1]
    if not text[at].isupper() or text.endswith("Mc", 0, at):
        return False
    return before.islower() or ((before == "." or before.isupper()) and text[at + 1 : at + 2].islower())


def organisation(name: str) -> Author:
    return Author(plain(name), organisation=True)


def written(author: Author) -> str:
    """The text that `read_name` takes for the same name."""
    if author.family and author.given:
        return ", ".join(filter(None, (author.family, author.given, author.suffix)))
    if (author.organisation or author.family) and split_name(author.name).given:
        return author.name.replace(",", ",,", 1) if "," in author.name else f"{author.name},"
    return author.name


def _has_initials(name: str) -> bool:
    first, _, rest = name.partition(" ")
    last = rest.rpartition(" ")[2]
    return "." in name or len(first) == 1 or (len(last) < 3 and last.isupper() and last not in ("UK", "US"))
