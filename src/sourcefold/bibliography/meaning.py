"""From the values that exports hold to the record that is matched, and from that to a work to cite."""

from collections.abc import Iterable
from typing import Any, get_args

from sourcefold.bibliography.file_format import Record
from sourcefold.bibliography.people import written
from sourcefold.bibliography.records import hit_from_record
from sourcefold.bibliography.values import DATE_FOR_A_RANGE, DOI, KINDS, PEOPLE, clean
from sourcefold.model import Hit, PaperType, Work
from sourcefold.text.cleaning import plain, tidy
from sourcefold.text.identifiers import clean_ids
from sourcefold.text.names import completed, has_parts

IDS = ("doi", "arxiv", "pmid", "pmcid")
_MAY_HOLD_MORE = frozenset({"published", "issued", "url", "open_access_url", "isbn", "doi"})
_TEXTS = {slot: slot for slot in ("title", "venue", "volume", "issue", "pages", "issued")}
_TEXTS |= {"abstract": "snippet", "publisher": "publisher", "series": "series", "edition": "edition"}
_LISTS = {"authors": "authors", "editors": "editors", "isbn": "isbns"}
_MENTIONING = frozenset({"citation", "named_ids"})
_RANGES = ("pages", "issue")
_DAMAGED = "as_dates"
"""Ranges that a spreadsheet made into dates. They are evidence for matching, but are never cited."""
_PAPER_TYPES = get_args(PaperType)


def understand(meanings: Iterable[tuple[str, str, Any]]) -> tuple[Record, tuple[str, ...]]:
    """The record that a format's `meanings` make, and the names of the fields that it holds whole."""
    record: Record = {}
    understood = []
    held: dict[str, Any] = {}
    mentioned: Record = {}
    for slot, name, value in meanings:
        if not value:
            continue
        if slot in _MENTIONING or (slot == "venue" and "Date of Publication" in value):
            mentioned = (clean("citation" if slot == "venue" else slot, value) or {}) | mentioned
        elif slot in record:
            if held.get(slot) == value:
                understood.append(name)
        elif cleaned := clean(slot, value):
            record[slot] = cleaned
            if slot not in _MAY_HOLD_MORE or _holds_all(slot, cleaned, value):
                held[slot] = value
                understood.append(name)
        elif slot in _RANGES and DATE_FOR_A_RANGE.fullmatch(value):
            record.setdefault(_DAMAGED, {})[slot] = value

    if "published" in record or "issued" in record:
        _settle_dates(record)
    if inverted := record.pop("inverted_authors", None):
        record["authors"] = list(completed(tuple(record.get("authors") or inverted), tuple(inverted)))
    first, last = record.pop("first_page", None), record.pop("last_page", None)
    if first:
        record.setdefault(
            "pages", f"{first}-{last}" if last not in (None, first) and "-" not in first else first
        )
    for slot, value in mentioned.items():
        if value:
            record.setdefault(slot, value)
    if record.get("type") in KINDS:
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
    return {
        slot: list(map(written, value)) if slot in PEOPLE else value
        for slot, value in record.items()
        if slot != _DAMAGED
    }


def _holds_all(slot: str, cleaned: Any, value: Any) -> bool:
    match slot:
        case "published" | "issued":
            return bool(len(cleaned) > 4 or cleaned == value)
        case "url" | "open_access_url":
            return bool(cleaned == tidy(value))
        case "isbn":
            return sum(map(str.isdigit, value)) == sum(map(str.isdigit, "".join(cleaned)))
    return cleaned == value or len(set(DOI.findall(value.lower()))) < 2


def as_work(record: Record, work_id: str = "") -> Work:
    """`record` alone as a work, for the writers of citations."""
    described = _description(record)
    if "kind" not in record:
        # Only our own output has a kind. Other programs' venue is never a book's publisher.
        described.setdefault("publisher", "")
    return Work(
        **described,
        id=work_id,
        kind=record.get("kind", "paper"),
        url=record.get("url", ""),
        open_access_url=record.get("open_access_url"),
        ids={name: record[name] for name in IDS if name in record} | ids_of(record),
    )


def as_hit(record: Record) -> Hit:
    """The hit that `hit_from_record` makes. Most records need none of its cleaning and guessing again."""
    if _DAMAGED in record:
        record = record[_DAMAGED] | record
    authors = record.get("authors", ())
    if "kind" in record or not (len(authors) > 1 or (authors and has_parts(authors[0]))):
        return hit_from_record(record)
    return Hit(
        **_description(record),
        kind="paper",
        url=hit_from_record({"url": record["url"]}).url if "url" in record else "",
        retracted=record.get("retracted"),
        ids=ids_of(record),
        link_is_shared=True,
    )


def _description(record: Record) -> dict[str, Any]:
    described: dict[str, Any] = {"title": ""}
    for slot, value in record.items():
        if slot in _TEXTS:
            # The text is tidy already, so only markup and the controls of Windows-1252 are left to remove.
            is_plain = value.isascii() and "<" not in value and "&" not in value
            if text := value if is_plain else plain(value):
                described[_TEXTS[slot]] = text
        elif slot in _LISTS:
            described[_LISTS[slot]] = tuple(value)
    if "year" in record or "published" in record:
        described["published"] = record.get("published") or str(record["year"])
    if record.get("type") in _PAPER_TYPES:
        described["type"] = record["type"]
    return described


def ids_of(record: Record) -> dict[str, str]:
    return clean_ids({name: record[name] for name in IDS if name in record})
