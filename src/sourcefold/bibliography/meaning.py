"""From the values that exports hold to the record that is matched, and from that to a work to cite."""

from collections.abc import Iterable
from typing import Any, get_args

from sourcefold.bibliography.file_format import Record
from sourcefold.bibliography.people import written
from sourcefold.bibliography.values import DOI, KINDS, PEOPLE, clean
from sourcefold.model import PaperType, Work
from sourcefold.text.cleaning import plain, tidy
from sourcefold.text.identifiers import clean_ids
from sourcefold.text.names import completed

IDS = ("doi", "arxiv", "pmid", "pmcid")
_PAPER_TYPES = get_args(PaperType)


def understand(meanings: Iterable[tuple[str, str, Any]]) -> tuple[Record, tuple[str, ...]]:
    """The record that a format's `meanings` make, and the names of the fields that it holds whole."""
    record: Record = {}
    understood = []
    held: dict[str, Any] = {}
    mentioned: Record = {}
    for slot, name, value in meanings:
        if slot == "venue" and "Date of Publication" in value:
            slot = "citation"
        if slot in ("citation", "named_ids"):
            mentioned = (clean(slot, value) or {}) | mentioned
            continue
        if slot not in record and value and (cleaned := clean(slot, value)):
            record[slot] = cleaned
            if _holds_all(slot, cleaned, value):
                held[slot] = value
        if slot in held and held[slot] == value:
            understood.append(name)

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
    return {slot: list(map(written, value)) if slot in PEOPLE else value for slot, value in record.items()}


def _holds_all(slot: str, cleaned: Any, value: Any) -> bool:
    match slot:
        case "published" | "issued":
            return bool(len(cleaned) > 4 or cleaned == value)
        case "url" | "open_access_url":
            return bool(cleaned == tidy(value))
        case "isbn":
            return sum(map(str.isdigit, value)) == sum(map(str.isdigit, "".join(cleaned)))
        case "doi":
            return len(set(DOI.findall(value.lower()))) < 2
    return True


def as_work(record: Record, work_id: str = "") -> Work:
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
        # Only our own output has a kind. Other programs' venue is never a book's publisher.
        publisher=plain(record.get("publisher")) or (None if "kind" in record else ""),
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
