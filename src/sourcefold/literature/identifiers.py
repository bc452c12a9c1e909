"""Identifiers as people list them: as arguments, lines of a file or a spreadsheet's column."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from sourcefold.model import UsageError, Work
from sourcefold.text.cleaning import shorten, tidy
from sourcefold.text.identifiers import ID_NAMES, ids_in_list

MAX_IDS = 50_000

_LONGEST_LINE = 200_000
_LONGEST_SHOWN = 200
# `#N/A` is a spreadsheet's error, and not a comment.
_HEADING_OR_COMMENT = re.compile(
    r"#(?!(?-i:[A-Z/0]+[!?]?$)).*|```.*|sep=.|\W*(?:(?:doi|pmid|pmcid|arxiv|pubmed|id|identifier|url|link)s?\W*)*",
    re.I,
)
_NUMBERS = re.compile(r"""["']?\d[\d\s,;"']*""", re.A)
# As a spreadsheet may save a number: with its thousands marked, or with `.0`.
_FORMATTED_NUMBER = re.compile(r"""["']?(\d{1,3}(?:[,.' ]\d{3})+|\d+(?=\.0\b))(?:\.0)?["']?[,;]?""", re.A)

type Identifiers = str | Work | Iterable[str | Work]


class Asked(NamedTuple):
    given: str
    ids: dict[str, str]
    """Empty if `given` is no identifier."""

    @property
    def name(self) -> str:
        return f"{self.scheme}:{self.ids[self.scheme]}" if self.ids else self.given

    @property
    def scheme(self) -> str:
        return next(scheme for scheme in ID_NAMES if scheme in self.ids)


def read_identifiers(given: Identifiers) -> list[Asked]:
    """One for each identifier, in order, and one for each line that holds something else."""
    if isinstance(given, bytes) or not isinstance(given, str | Work | Iterable):
        raise UsageError(f"identifiers must be a list of texts, not {type(given).__name__}")
    asked: list[Asked] = []
    for item in [given] if isinstance(given, str | Work) else given:
        if isinstance(item, Work):
            asked.append(Asked(item.id, {name: item.ids[name] for name in ID_NAMES if name in item.ids}))
        elif isinstance(item, str | int):
            for line in str(item).splitlines():
                asked += _in_line(line)
                _check_size(asked)
        else:
            raise UsageError(f"an identifier must be text, not {type(item).__name__}")
        _check_size(asked)
    if not any(each.ids for each in asked):
        problem = f"{asked[0].given!r} is not" if asked else "give"
        raise UsageError(f"{problem} a DOI, a PMID, a PMCID, an arXiv id or a link to a paper")
    return asked


def is_plain_list(text: str) -> bool:
    """Whether `text` begins with an identifier, after any heading."""
    first = (each for line in text.splitlines() for each in _in_line(line[:_LONGEST_LINE]))
    return bool(next(first, Asked("", {})).ids)


def _check_size(asked: list[Asked]) -> None:
    if len(asked) > MAX_IDS:
        raise UsageError(f"there are more than {MAX_IDS:,} identifiers; split the list")


def _in_line(line: str) -> list[Asked]:
    if len(line) > _LONGEST_LINE:
        raise UsageError(f"a line has {len(line):,} characters; give one identifier on each")
    if _HEADING_OR_COMMENT.fullmatch(line := tidy(line)):
        return []
    # In a search a bare number may be anything, but here it can only be a PMID.
    digits = unicodedata.normalize("NFKC", line)
    if formatted := _FORMATTED_NUMBER.fullmatch(digits):
        digits = re.sub(r"\D", "", formatted[1])
    if _NUMBERS.fullmatch(digits):
        works = [(ids_in_list(f"pmid:{number}") or [{}])[0] for number in re.findall(r"\d+", digits)]
    else:
        works = ids_in_list(line) or [{}]
    return [Asked(shorten(line, _LONGEST_SHOWN, "…"), ids) for ids in works]
