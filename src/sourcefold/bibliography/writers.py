"""Choosing the format of a list that is written."""

from collections.abc import Sequence
from pathlib import Path

from sourcefold.bibliography.bibtex import BibTeX
from sourcefold.bibliography.file_format import FileFormat, Writable
from sourcefold.bibliography.json_formats import Csl, JsonArray, JsonLines
from sourcefold.bibliography.ris import Ris
from sourcefold.bibliography.table import Table
from sourcefold.formats.spreadsheet import marked_as_utf8
from sourcefold.formats.suffixes import SUFFIXES

_WRITERS: dict[str, type[Writable]] = {each.name: each for each in (Ris, BibTeX, JsonLines, JsonArray, Csl)}
_SUFFIXES = {suffix: name for suffix, name in SUFFIXES.items() if name in (*_WRITERS, "csv", "tsv")}


def writer_for(named: str | None, path: Path | None, inputs: Sequence[FileFormat]) -> Writable:
    """The format that is named, or else that of the output's suffix, or else that of the first input."""
    own = [each for each in inputs if isinstance(each, Writable)]
    name = named or (_SUFFIXES.get(path.suffix.lower()) if path else None)
    if name is None or (not named and name == "json" and own and isinstance(own[0], Csl)):
        return own[0] if own else Ris()
    if name not in ("csv", "tsv"):
        return _WRITERS[name]()
    table = next((each for each in own if isinstance(each, Table)), Table())
    if (name == "tsv") != (table.delimiter == "\t"):
        table.delimiter = "\t" if name == "tsv" else ","
    return table


def encoded(text: str, output: Writable) -> bytes:
    data = text.encode(errors="backslashreplace")
    return marked_as_utf8(data) if output.name == "csv" else data
