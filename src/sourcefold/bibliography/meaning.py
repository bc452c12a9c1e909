"""From the values that exports hold to the record that is matched, and from that to a work to cite."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, get_args

from sourcefold.bibliography.file_format import Record
from sourcefold.bibliography.people import read_name, written
from sourcefold.formats.citations.genres import GENRES
from sourcefold.matching.records import isbns_in
from sourcefold.model import Author, Kind, PaperType, Work
from sourcefold.text.authors import split_authors
from sourcefold.text.cleaning import fold, plain, tidy
from sourcefold.text.dates import parse_date
from sourcefold.text.identifiers import clean_ids
from sourcefold.text.names import completed

IDS = ("doi", "arxiv", "pmid", "pmcid")
YES = ("true", "yes", "1", "retracted")
PEOPLE = ("authors", "inverted_authors", "editors")
_KINDS = get_args(Kind)
_PAPER_TYPES = get_args(PaperType)
_TYPES = {
    **{
        name.lower().replace("-", ""): genre
        for genre, names in GENRES.items()
        for name in (names.ris, names.csl)
    },
    **{names.bibtex: genre for genre, names in GENRES.items() if names.bibtex != "misc"},
    **{genre: genre for genre in GENRES},
    **dict.fromkeys(("journalarticle", "ejour", "review", "j"), "article"),
    **dict.fromkeys(("conferencepaper", "conferenceproceedings", "proceedingspaper", "conf"), "conference"),
    **dict.fromkeys(("booksection", "bookchapter", "inbook", "echap"), "chapter"),
    **dict.fromkeys(("edbook", "ebook", "editedbook", "electronicbook", "collection", "mvbook", "b"), "book"),
    **dict.fromkeys(("aggr", "dbase", "onlinedatabase", "aggregateddatabase"), "dataset"),
    **dict.fromkeys(("elec", "online"), "web"),
    "mastersthesis": "thesis",
    "newspaperarticle": "news",
    "blogpost": "blog",
    "videorecording": "video",
}
_ABSENT = re.compile(
    r"n/?a|nan|null|none|#n/a|-|\[no \w[\w ]* (?:available|found|listed)\]|\[anonymous\],?", re.I
)
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?:(?!\d)|(?=[01]\d[0-3]\d\b))")
_THOUSANDS = re.compile(r"(?<=\d)[,. ](?=\d{3}(?:[,. ]\d{3})*$)")
# Excel turns the pages 3-10 into the third of October.
_DATE_FOR_A_RANGE = re.compile(r"\d\d?[-. ]+[^\W\d]{3}|[^\W\d]{3}[-. ]+\d\d|\d+([/.-])\d\d?\1\d+")
_DAY = re.compile(r"\d{8}|\d{4}[/-]\d\d?[/-]\d\d?/?")
_SPREADSHEET_INTEGER = re.compile(r"(\d+)[.,]0+")
_CITATION = re.compile(r"\d{4}[^;]{0,12}; ?(?P<volume>\d+)?(?:\((?P<issue>[^)]+)\))?(?::(?P<pages>[\w-]+))?")
_NAMED_ID = re.compile(r"^(pmid|medline|arxiv|pmcid|doi): ?(\S+)", re.I | re.M)
_DOI = re.compile(r"10\.\d{4,9}(?:/|%2[fF])\S+")
_LINK = re.compile(r"(?<!\S)(?:\w+://|[\w-]+\.\w)\S*?(?=[;,]?\s|$)")


def understand(meanings: Iterable[tuple[str, str, Any]]) -> tuple[Record, tuple[str, ...]]:
    """The record that a format's `meanings` make, and the names of the fields that it holds whole."""
    record: Record = {}
    understood = []
    held: dict[str, Any] = {}
    for slot, name, value in meanings:
        if slot not in record and value and (clean := _clean(slot, value)):
            record[slot] = clean
            if _holds_all(slot, clean, value):
                held[slot] = value
        if slot in held and held[slot] == value:
            understood.append(name)

    _settle_dates(record)
    if inverted := record.pop("inverted_authors", None):
        record["authors"] = list(completed(tuple(record.get("authors") or inverted), tuple(inverted)))
    first, last = record.pop("first_page", None), record.pop("last_page", None)
    if first:
        record.setdefault("pages", f"{first}-{last}" if last and "-" not in first else first)
    for name, value in [*record.pop("citation", {}).items(), *record.pop("named_ids", {}).items()]:
        if value:
            record.setdefault(name, value)
    if record.get("type") in _KINDS:
        record.setdefault("kind", record.pop("type"))
    return record, tuple(understood)


def _settle_dates(record: Record) -> None:
    """`year` is the year to cite. `issued` stays only beside another date, as in sourcefold's own output."""
    if "issued" in record and "published" in record:
        record["year"] = int(record["issued"][:4])
        return
    date = record.pop("issued", None) or record.pop("published", None)
    if date and date.startswith(f"{record.setdefault('year', int(date[:4]))}-"):
        record["published"] = date


def spelled_out(record: Record) -> Record:
    """`record` with its names as text, for a table or JSON."""
    return {slot: list(map(written, value)) if slot in PEOPLE else value for slot, value in record.items()}


def links_in(text: str) -> list[str]:
    """EndNote also puts `<Go to ISI>://WOS:…` among a record's links."""
    return _LINK.findall(tidy(text))


def _holds_all(slot: str, clean: Any, value: Any) -> bool:
    match slot:
        case "published" | "issued":
            return bool(len(clean) > 4 or clean == value)
        case "url" | "open_access_url":
            return bool(clean == tidy(value))
        case "isbn":
            return sum(map(str.isdigit, value)) == sum(map(str.isdigit, "".join(clean)))
        case "doi":
            return len(set(_DOI.findall(value.lower()))) < 2
    return slot not in ("citation", "named_ids")


def _clean(slot: str, value: Any) -> Any:
    if slot in PEOPLE:
        names = split_authors(value) if isinstance(value, str) else value
        authors = (name if isinstance(name, Author) else read_name(name) for name in names)
        return [author for author in authors if author.name and not _ABSENT.fullmatch(author.name)]
    if slot == "named_ids":
        return {name.lower().replace("medline", "pmid"): found for name, found in _NAMED_ID.findall(value)}
    text = tidy(value)
    if len(text) < 30 and _ABSENT.fullmatch(text):
        return None
    match slot:
        case "title" | "abstract" | "venue" | "publisher" | "series":
            return text
        case "retracted":
            return text.lower() in YES
        case "open_access_url":
            return next((link for link in links_in(text) if link.startswith("http")), None)
        case "year":
            return (year := _YEAR.search(_THOUSANDS.sub("", fold(text)))) and int(year[0])
        case "published" | "issued":
            return parse_date(text.rstrip("/")) or ((year := _YEAR.search(text)) and year[0])
        case "pmid":
            text = _THOUSANDS.sub("", text)
        case "doi":
            return (doi := _DOI.search(text)) and doi[0]
        case "isbn":
            return list(isbns_in(text))
        case "edition" if _DAY.fullmatch(text):
            # EndNote keeps the day on which an article came online in the same field.
            return None
        case "url":
            return next(iter(links_in(text)), None)
        case "type" | "kind":
            return genre_named(text) if slot == "type" or text in _KINDS else None
        case "citation":
            return (cited := _CITATION.search(text)) and cited.groupdict()
    if whole := _SPREADSHEET_INTEGER.fullmatch(text):
        return whole[1] if slot != "arxiv" else text
    return None if _DATE_FOR_A_RANGE.fullmatch(text) else text


@lru_cache(256)
def genre_named(text: str) -> str | None:
    return _TYPES.get(re.sub(r"[^a-z_]|_(?!p)", "", text.partition(";")[0].lower()))


def as_work(record: Record, work_id: str) -> Work:
    """`record` alone as a work, for the writers of citations."""
    return Work(
        id=work_id,
        kind=record.get("kind", "paper"),
        type=record["type"] if record.get("type") in _PAPER_TYPES else None,
        title=plain(record.get("title")),
        url=record.get("url", ""),
        snippet=plain(record.get("abstract")),
        authors=tuple(record.get("authors", ())),
        editors=tuple(record.get("editors", ())),
        published=record.get("published") or str(record.get("year", "")) or None,
        issued=record.get("issued"),
        publisher=plain(record.get("publisher")),
        series=plain(record.get("series")),
        edition=record.get("edition"),
        isbns=tuple(record.get("isbn", ())),
        open_access_url=record.get("open_access_url"),
        venue=plain(record.get("venue")),
        volume=record.get("volume"),
        issue=record.get("issue"),
        pages=record.get("pages"),
        ids={name: record[name] for name in IDS if name in record} | ids_of(record),
    )


def ids_of(record: Record) -> dict[str, str]:
    return clean_ids({name: record[name] for name in IDS if name in record})
