"""Names as reference files write them: `Family, Given, Suffix`, and an organisation with a final comma."""

import re
from collections.abc import Iterable

from sourcefold.formats.citations.names import split_name
from sourcefold.model import Author
from sourcefold.text.cleaning import plain
from sourcefold.text.names import DEGREE_OR_JOB, INITIALS, ORGANISATION, SUFFIX_IN_NAME

_IS_A_LIST = re.compile(r";|\|| [A-Z]{1,3}\.?,.* [A-Z]{1,3}\.?$")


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
    suffixes += found.groups() if found else ()
    is_person = INITIALS.fullmatch(given) or not (
        ORGANISATION.search(given)
        or DEGREE_OR_JOB.fullmatch(given)
        or (" " in family and (name != text or ORGANISATION.search(family)))
    )
    suffix = ", ".join(suffixes)
    if family and given and is_person and " " not in suffix and not _IS_A_LIST.search(name):
        return Author(name, family=family, given=given, suffix=suffix or None)
    return Author(name, organisation=name != text)


def read_names(texts: Iterable[str]) -> list[Author]:
    """The names of a tagged record. Among names with commas, one without is an organisation's."""
    authors = [read_name(text) for text in texts]
    if not any(author.family for author in authors):
        return authors
    return [
        author if "," in author.name or _has_initials(author.name) else organisation(author.name)
        for author in authors
    ]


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
