"""Choosing the format of a list that is written, and checking where it goes."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from pathlib import Path

from sourcefold.bibliography.bibtex import BibTeX
from sourcefold.bibliography.file_format import FileFormat, Writable
from sourcefold.bibliography.json_formats import Csl, JsonArray, JsonLines
from sourcefold.bibliography.ris import Ris
from sourcefold.bibliography.table import Table
from sourcefold.formats.spreadsheet import marked_as_utf8
from sourcefold.model import UsageError

_WRITERS: dict[str, type[Writable]] = {each.name: each for each in (Ris, BibTeX, JsonLines, JsonArray, Csl)}
_SUFFIXES = {
    ".bib": "bibtex",
    ".ris": "ris",
    ".csl": "csl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".json": "json",
}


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


def check_paths(inputs: Sequence[str], outputs: Mapping[str, Path | None]) -> None:
    """`outputs` are by the option that names them."""
    named = {option: path for option, path in outputs.items() if path}
    for option, path in named.items():
        if any(_are_one_file(path, Path(each)) for each in inputs):
            raise UsageError(f"{option} {path} is one of the input files; choose another name")
        if not path.parent.is_dir():
            raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
        if path.suffix.lower() in (".xls", ".xlsx", ".gz"):
            endings = {"--review": [".csv"], "--account": [".md", ".json"]}.get(option, _SUFFIXES)
            raise UsageError(
                f"cannot write a {path.suffix} file; end the name with one of {', '.join(endings)}"
            )
    for (option, path), (other, its_path) in combinations(named.items(), 2):
        if _are_one_file(path, its_path):
            raise UsageError(f"{option} and {other} are the same file; give each its own")


def _are_one_file(a: Path, b: Path) -> bool:
    return a.samefile(b) if a.exists() and b.exists() else a.resolve() == b.resolve()
