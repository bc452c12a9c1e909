"""Opening a user's file, finding its format, and saving the result."""

import gzip
import json
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from sourcefold.bibliography.bibtex import BibTeX
from sourcefold.bibliography.endnote_xml import EndNoteXml
from sourcefold.bibliography.field_rows import FieldRows
from sourcefold.bibliography.file_format import FileFormat, FileProblem, FileRecord, OnProblem
from sourcefold.bibliography.json_formats import sniff_json
from sourcefold.bibliography.meaning import IDS, understand
from sourcefold.bibliography.other_tagged import EndNote, Medline, RefWorks, WebOfScience
from sourcefold.bibliography.ris import Ris
from sourcefold.bibliography.table import Table
from sourcefold.bibliography.tagged import Tagged
from sourcefold.model import UsageError

MAX_BYTES = 500 * 10**6
_IDENTIFYING = frozenset({"title", "url", *IDS})
_JSON = re.compile(r"\s*(?:\{|\[\s*[{\]])")
_JSON_FURTHER_DOWN = re.compile(r'^[\[{\s]{0,20}\{\s*"', re.M)
_MARKUP = re.compile(r"\s*<")
_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def load(path: str, encoding: str | None = None) -> str:
    """The text of a file, or of standard input for `-`, with every line ending as a line feed."""
    data = read_bytes(path)
    refuse_workbook(data, path)
    advice = ", or name its encoding (Excel's in Western Europe and the Americas is --encoding cp1252)"
    text = decoded(data, path, encoding, advice)
    # Exports that were joined into one file have a byte order mark at each seam.
    return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")


def refuse_workbook(data: bytes, path: str) -> None:
    if data.startswith(_WORKBOOK):
        raise UsageError(f"{path} is a workbook or an archive; save the sheet as 'CSV UTF-8'")


def decoded(data: bytes, path: str, encoding: str | None = None, more_advice: str = "") -> str:
    try:
        return data.decode(encoding or json.detect_encoding(data))
    except LookupError:
        raise UsageError(f"unknown encoding {encoding!r}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problem = f"{path}:{line}: the text is not {error.encoding}"
        raise UsageError(f"{problem}; save it as UTF-8{more_advice}") from None


def read_bytes(path: str) -> bytes:
    too_large = UsageError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB; split it")
    try:
        if path != "-" and Path(path).stat().st_size > MAX_BYTES:
            raise too_large
        data = bytearray()
        with (
            nullcontext(sys.stdin.buffer)
            if path == "-"
            else (gzip.open if path.endswith(".gz") else open)(path, "rb") as file
        ):
            while chunk := file.read(1 << 20):
                data += chunk
                if len(data) > MAX_BYTES:
                    raise too_large
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    return bytes(data)


def format_of(text: str, path: str) -> FileFormat:
    """The format is told from the text, since most of these programs name any export `.txt`."""
    if _JSON.match(text):
        return sniff_json(text, path)
    if _MARKUP.match(text) and EndNoteXml.signature.search(text, 0, 10_000):
        return EndNoteXml()
    if FieldRows.signature.search(text, 0, 10_000):
        return FieldRows()
    table = Table.sniff(text)
    candidates: tuple[type[Tagged | BibTeX], ...] = (Ris, Medline, WebOfScience, EndNote, RefWorks, BibTeX)
    # A cell can hold a BibTeX entry, and a note can hold a table: what comes first decides.
    starts = {each: found.start() for each in candidates if (found := each.signature.search(text, 0, 10**6))}
    if starts:
        first = min(starts, key=starts.__getitem__)
        if not table or text.count("\n", 0, starts[first]) < table.header_line:
            return first()
    if table:
        return table
    if _JSON_FURTHER_DOWN.search(text, 0, 10_000):
        return sniff_json(text, path)
    if _MARKUP.match(text):
        raise UsageError(f"{path} is HTML, or XML that is not EndNote's; export the references as RIS")
    raise UsageError(
        f"{path} is not RIS, BibTeX or JSON, nor a table whose header has a Title, DOI, PMID or URL column"
    )


def records_in(text: str, path: str, file_format: FileFormat, on_problem: OnProblem) -> Iterator[FileRecord]:
    """The records of `text`. `path` is only its name in messages."""
    unidentified = []
    found: set[str] = set()
    count = 0
    for count, (place, fields) in enumerate(file_format.read(text, path, on_problem), 1):  # noqa: B007
        record, understood = understand(file_format.meanings(fields))
        found.update(record)
        if _IDENTIFYING.isdisjoint(record):
            unidentified.append(place)
        yield FileRecord(place, file_format, fields, record, understood)
    if len(unidentified) < count:
        for place in unidentified:
            on_problem(
                FileProblem(place, "the record has no title, identifier or link to match it by; it is kept")
            )
    # Pages and posts in our own output, which alone has kinds, often have no authors.
    wanted = {"title": "titles"} if "kind" in found else {"title": "titles", "authors": "authors"}
    if count and (missing := [name for slot, name in wanted.items() if slot not in found]):
        advice = "; if a column has them, name it Title or Authors" * isinstance(file_format, Table)
        on_problem(
            FileProblem(path, f"no {' or '.join(missing)} were found, so duplicates may be missed{advice}")
        )
