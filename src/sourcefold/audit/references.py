"""The references to check, from a file, a pasted list or a program's own records."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import to_builtins
from msgspec.structs import replace

from sourcefold.audit.lists import entries_in, without_marker
from sourcefold.audit.parsing import MAX_ENTRY_CHARS, WrittenReference, is_dated
from sourcefold.bibliography.file_format import FileFormat, FileProblem, FileRecord
from sourcefold.bibliography.files import format_of, load, records_in
from sourcefold.bibliography.records import hit_from_record
from sourcefold.model import Description, Hit, UsageError, Work
from sourcefold.text.cleaning import shorten, tidy
from sourcefold.text.identifiers import ids_in_url

MAX_REFERENCES = 10_000
_MAX_LIST_CHARS = 5_000_000
_AUTHORS_NAMED = 3
_FILE_NAME = re.compile(r"[^\n]{1,1000}\.[a-z]{2,6}")
_LABELLED_DOI = re.compile(r"(?:\bdoi(?:: ?|\.org/)| (?=10\.\d+/))(\S+)", re.I)
_STRUCTURED = re.compile(r"\s*(?:<[?!\w]+[ >]|[{\[]\s*[\"{])")

type References = str | PathLike[str] | Iterable[str | Mapping[str, Any] | Work]


class Cited(NamedTuple):
    place: str
    text: str
    """As it was written, or made up from its fields."""
    hit: Hit
    written: WrittenReference | None = None
    entry: FileRecord | None = None
    problem: str | None = None
    """Why it cannot be checked."""
    malformed_doi: str | None = None
    last_line: int = 0

    def readings(self, work: Description) -> list[Hit]:
        """What its fields may be if it is this work, the likeliest first."""
        aligned = self.written and self.written.around(work)
        return [_as_paper(aligned), self.hit] if aligned else [self.hit]


class ReferenceList(NamedTuple):
    references: list[Cited]
    file_format: FileFormat | None = None
    text: str = ""
    """Of a list that is not in a file format."""


def read_references(given: References) -> ReferenceList:
    if isinstance(given, PathLike) or (isinstance(given, str) and _names_a_file(given)):
        return read_list(load(fspath(given)), fspath(given))
    if isinstance(given, str):
        return read_list(given, "line")
    if isinstance(given, bytes | Mapping) or not isinstance(given, Iterable):
        raise UsageError(f"references must be a path, a text or a list, not {type(given).__name__}")
    return ReferenceList(_limited((_item(str(at), each) for at, each in enumerate(given, 1)), "the list"))


def read_list(text: str, name: str, most: int = MAX_REFERENCES) -> ReferenceList:
    """`text` is a file's content in any format. It is never taken for a path."""
    text = re.sub(r"\r\n?", "\n", text)
    whole = "the text" if name == "line" else name
    try:
        file_format = format_of(text, name)
    except UsageError:
        if _STRUCTURED.match(text):
            raise
        if len(text) > _MAX_LIST_CHARS:
            raise UsageError(f"{whole} has more than {_MAX_LIST_CHARS:,} characters; split it") from None
        return ReferenceList(_limited(_entries(text, name), whole, most), text=text)
    return ReferenceList(_limited(_records(text, name, file_format), whole, most), file_format)


def _names_a_file(text: str) -> bool:
    if "\n" in text or len(text) > 1000:
        return False
    is_file_name = _FILE_NAME.fullmatch(text) and "://" not in text and not text.startswith("10.")
    return text == "-" or Path(text).is_file() or bool(is_file_name and not (" " in text and is_dated(text)))


def _limited(references: Iterable[Cited], name: str, most: int = MAX_REFERENCES) -> list[Cited]:
    listed = list(islice(references, most + 1))
    if not listed:
        raise UsageError(f"{name} has no references")
    if len(listed) > most:
        raise UsageError(f"{name} has more than {most:,} references; split it")
    return listed


def _entries(text: str, name: str) -> Iterable[Cited]:
    authors: list[str] = []
    for each in entries_in(text):
        cited = _written(f"{name}:{each.line}", each.text, authors)
        authors = [author.name for author in cited.hit.authors]
        yield cited._replace(last_line=each.last_line)


def _records(text: str, name: str, file_format: FileFormat) -> Iterable[Cited]:
    problems: list[FileProblem] = []

    def unreadable() -> list[Cited]:
        """An entry that cannot be read must not pass the audit by its absence."""
        lost = [each for each in problems if each.left_out]
        problems.clear()
        return [Cited(each.place, "", Hit(title="", url=""), problem=each.message) for each in lost]

    for entry in records_in(text, name, file_format, problems.append):
        yield from unreadable()
        # Reading drops a DOI that is malformed.
        dois = (value for slot, _, value in file_format.meanings(entry.fields) if slot == "doi")
        yield _with_fields(entry.place, {"doi": next(dois, None), **entry.record})._replace(entry=entry)
    yield from unreadable()


def _item(place: str, item: object) -> Cited:
    if isinstance(item, str):
        return _written(place, without_marker(tidy(item)))
    if isinstance(item, Work):
        return _with_fields(place, to_builtins(item) | item.ids)
    if isinstance(item, Mapping):
        return _with_fields(place, item)
    raise UsageError(f"reference {place} must be a text or a mapping, not {type(item).__name__}")


def _written(place: str, text: str, authors_above: Sequence[str] = ()) -> Cited:
    if len(text) > MAX_ENTRY_CHARS:
        problem = f"it has more than {MAX_ENTRY_CHARS:,} characters; put each reference on a line of its own"
        return Cited(place, shorten(text, 200, "…"), Hit(title="", url=""), problem=problem)
    written = WrittenReference(text, authors_above)
    labelled = _LABELLED_DOI.search(text)
    return _checkable(Cited(place, text, _as_paper(written.guess()), written), labelled and labelled[1])


def _with_fields(place: str, record: Mapping[str, Any]) -> Cited:
    hit = _as_paper(record)
    names = ", ".join(author.name for author in hit.authors[:_AUTHORS_NAMED])
    names += " et al" * (len(hit.authors) > _AUTHORS_NAMED)
    where = " ".join(filter(None, (hit.venue, hit.volume, hit.pages)))
    parts = (names, (hit.issued or hit.published or "")[:4], hit.title, where)
    text = ". ".join(part.rstrip(".") for part in parts if part)
    return _checkable(Cited(place, text or next(iter(hit.ids.values()), hit.url), hit), record.get("doi"))


def _checkable(cited: Cited, doi: object) -> Cited:
    if "doi" not in cited.hit.ids and isinstance(doi, str) and "/" in doi and re.search(r"\d", doi):
        cited = cited._replace(malformed_doi=tidy(doi))
    if cited.hit.title or cited.hit.ids or (cited.hit.authors and cited.hit.pages):
        return cited
    return cited._replace(problem="it has no title or identifier to look for")


def _as_paper(record: Mapping[str, Any]) -> Hit:
    hit = hit_from_record({**record, "kind": "paper"})
    return replace(hit, ids=ids_in_url(hit.url) | hit.ids)
