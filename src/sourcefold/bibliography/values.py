"""The value of each slot, from the text that an export has for it."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, get_args

from sourcefold.bibliography.people import read_byline
from sourcefold.bibliography.records import isbns_in
from sourcefold.formats.citations.genres import GENRES
from sourcefold.model import Author, Kind
from sourcefold.text.cleaning import fold, tidy
from sourcefold.text.dates import parse_date
from sourcefold.text.identifiers import clean_ids

YES = ("true", "yes", "1", "retracted")
PEOPLE = ("authors", "inverted_authors", "editors")
KINDS = get_args(Kind)
DOI = re.compile(r"10\.\d{4,9}(?:/|%2[fF])\S+")
_TYPES = {
    **{
        name.lower().replace("-", ""): genre
        for genre, names in GENRES.items()
        for name in (names.ris, names.csl)
    },
    **{names.bibtex: genre for genre, names in GENRES.items() if names.bibtex != "misc"},
    **{genre: genre for genre in GENRES},
    **dict.fromkeys(("journalarticle", "electronicarticle", "ejour", "review", "j"), "article"),
    **dict.fromkeys(("conferencepaper", "conferenceproceedings", "proceedingspaper", "conf"), "conference"),
    **dict.fromkeys(("proceeding", "proceedingsarticle", "conferenceproceedingsarticle"), "conference"),
    **dict.fromkeys(("booksection", "bookchapter", "inbook", "echap"), "chapter"),
    **dict.fromkeys(("edbook", "ebook", "editedbook", "electronicbook", "collection", "mvbook", "b"), "book"),
    **dict.fromkeys(("monograph", "bookwhole"), "book"),
    **dict.fromkeys(("aggr", "dbase", "onlinedatabase", "aggregateddatabase"), "dataset"),
    **dict.fromkeys(("elec", "online"), "web"),
    **dict.fromkeys(("mastersthesis", "dissertation", "dissertationthesis"), "thesis"),
    "newspaperarticle": "news",
    "blogpost": "blog",
    "videorecording": "video",
}
_ABSENT = re.compile(
    r"n/?a|nan|null|none|#n/a|-|\[no \w[\w ]* (?:available|found|listed)\]|\[anonymous\],?", re.I
)
_LONGEST_ABSENT = 30
_OFTEN_REPEATED = frozenset(
    {"year", "published", "venue", "volume", "issue", "pages", "first_page", "last_page", "publisher", "type"}
)
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?:(?!\d)|(?=[01]\d[0-3]\d\b))")
_THOUSANDS = re.compile(r"(?<=\d)[,. ](?=\d{3}(?:[,. ]\d{3})*$)")
# Excel turns the pages 3-10 into the third of October.
DATE_FOR_A_RANGE = re.compile(r"\d\d?[-. ]+[^\W\d]{3}|[^\W\d]{3}[-. ]+\d\d|\d+([/.-])\d\d?\1\d+")
_DAY = re.compile(r"\d{8}|\d{4}[/-]\d\d?[/-]\d\d?/?")
_SPREADSHEET_INTEGER = re.compile(r"(\d+)[.,]0+")
# Ovid splits "No Pagination Specified" into a first and a last page. "146p" is a number of pages.
_NO_PAGES = re.compile(r"(?i:no|specified|no[ -]pagination(?: specified)?|no-specified|n\.pag)|\d+ ?pp?\.?")
_PAGES_LABEL = re.compile(r"^pp?\.? +|^pp?\.")
# Embase puts the authors' addresses where an article in press has no issue yet.
_LONGEST_ISSUE = 60
_EMBASE_CITATION = re.compile(
    r"(?P<venue>.{1,400}?) \((?P<year>\d{4})\)(?: (?P<volume>[^ :(.]+)(?::(?P<issue>[^(.]+?))?)?"
    r"(?: SUPPL\.? ?\w*| Supplement ?\w*)?(?: \((?P<pages>[^()]+)\))?(?: Article Number: \S+)?"
    r"\.(?: Date of Publication|$)"
)
_OTHER_EMBASE_CITATION = re.compile(
    r"(?P<venue>.{1,400}?)(?: \((?P<year>\d{4})\).{0,200})?\. Date of Publication"
)
_PUBMED_CITATION = re.compile(
    r"(?:^(?P<venue>[^.]{1,200})\. )?(?P<year>\d{4})[^;]{0,12}; ?(?P<volume>\d+)?(?:\((?P<issue>[^)]+)\))?"
    r"(?::(?P<pages>[\w-]+))?"
)
_NAMED_ID = re.compile(r"^(pmid|medline|arxiv|pmcid|doi): ?(\S+)", re.I | re.M)
_PMID_LABEL = re.compile(r"(?:^|,)PUBMED (\d+)|^(\d+) \[PMID\]", re.M)
_LINKED_DOI = re.compile(r"(?:doi\.org/|\bid=doi:|_id=info:doi/)(10\.\d{4,9}(?:/|%2[fF])[^\s&]+)")
_LINK = re.compile(r"(?<!\S)(?:\w+://|[\w-]+\.\w)\S*?(?=[;,]?\s|$)")


def clean(slot: str, value: Any) -> Any:
    """The value for `slot`, or a false one if `value` has none."""
    if slot in PEOPLE:
        return _people(value)
    if slot == "named_ids":
        return _named_ids(value)
    return _often_repeated(slot, value) if slot in _OFTEN_REPEATED else _from_text(slot, value)


def _from_text(slot: str, value: str) -> Any:
    text = tidy(value)
    if len(text) < _LONGEST_ABSENT and _ABSENT.fullmatch(text):
        return None
    return _READERS.get(slot, _number)(text)


_often_repeated = lru_cache(1 << 16)(_from_text)


@lru_cache(256)
def genre_named(text: str) -> str | None:
    return _TYPES.get(re.sub(r"[^a-z_]|_(?!p)", "", text.partition(";")[0].lower()))


def links_in(text: str) -> list[str]:
    """EndNote also puts `<Go to ISI>://WOS:…` among a record's links."""
    return _LINK.findall(tidy(text))


def parts_of_citation(text: str) -> dict[str, Any]:
    """The venue, year, volume, issue and pages in a citation as Embase or PubMed writes one."""
    found = (
        _EMBASE_CITATION.match(text) or _OTHER_EMBASE_CITATION.match(text) or _PUBMED_CITATION.search(text)
    )
    parts = {slot: part for slot, part in found.groupdict().items() if part} if found else {}
    if "Date of Publication" in text:
        parts.setdefault("year", text.rpartition("Date of Publication")[2])
    return parts | {"year": _year(parts["year"])} if "year" in parts else parts


def _people(value: str | list[Author]) -> list[Author]:
    authors = read_byline(value) if isinstance(value, str) else value
    return [
        author for author in authors if author.given or (author.name and not _ABSENT.fullmatch(author.name))
    ]


def _named_ids(text: str) -> dict[str, str]:
    """The identifiers that a note labels, or that a link resolves."""
    found: dict[str, str] = {}
    if "doi" in text and (link := _LINKED_DOI.search(text)):
        found |= clean_ids({"doi": link[1]})
    if pmid := _PMID_LABEL.search(text):
        found["pmid"] = pmid[1] or pmid[2]
    return found | {name.lower().replace("medline", "pmid"): each for name, each in _NAMED_ID.findall(text)}


def _year(text: str) -> int | None:
    year = _YEAR.fullmatch(text) or _YEAR.search(_THOUSANDS.sub("", fold(text)))
    return int(year[0]) if year else None


def _date(text: str) -> str | None:
    return parse_date(text.rstrip("/")) or (year[0] if (year := _YEAR.search(text)) else None)


def _number(text: str) -> str | None:
    if text.isdigit():
        return text
    if whole := _SPREADSHEET_INTEGER.fullmatch(text):
        return whole[1]
    return None if DATE_FOR_A_RANGE.fullmatch(text) else text


def _pages(text: str) -> str | None:
    return None if _NO_PAGES.fullmatch(text) else _number(_PAGES_LABEL.sub("", text))


_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("title", "abstract", "venue", "publisher", "series", "arxiv"), str),
    **dict.fromkeys(("published", "issued"), _date),
    **dict.fromkeys(("pages", "first_page", "last_page"), _pages),
    "year": _year,
    "issue": lambda text: None if len(text) > _LONGEST_ISSUE else _number(text),
    "retracted": lambda text: text.lower() in YES,
    "url": lambda text: next(iter(links_in(text)), None),
    "open_access_url": lambda text: next((link for link in links_in(text) if link.startswith("http")), None),
    "pmid": lambda text: _number(_THOUSANDS.sub("", text.removeprefix("PUBMED "))),
    "doi": lambda text: (doi := DOI.search(text)) and doi[0],
    "isbn": lambda text: list(isbns_in(text)),
    # EndNote keeps the day on which an article came online in the field for the edition.
    "edition": lambda text: None if _DAY.fullmatch(text) else _number(text),
    "type": genre_named,
    "kind": lambda text: text if text in KINDS else None,
    "citation": parts_of_citation,
}
