"""Files with an item on each line, as people type them or a spreadsheet saves them."""

import csv
import io
import re
from contextlib import suppress
from pathlib import Path

from sourcefold.bibliography.files import load
from sourcefold.formats.spreadsheet import as_typed
from sourcefold.model import UsageError
from sourcefold.text.cleaning import tidy

_HEADINGS = {
    "query": re.compile(r"(?:search )?quer(?:y|ies)|search (?:term|string)s?", re.I),
    "target": re.compile(r"(?:target|url|link)s?", re.I),
}
# Anywhere but in the first row of a table, these may be items themselves.
_LOOSE_HEADINGS = {"query": ("q", "question", "questions", "search"), "target": ("doi", "address")}
_TITLE_ROWS = 10
# `#metoo` is no comment.
_NO_ITEM = re.compile(r"|#+(?: .*)?|```\w*")
# A spreadsheet puts a cell that has quotation marks in quotation marks, and doubles its own.
_SAVED_CELL = re.compile(r'"((?:[^"]*+"")++[^"]*+)"')

type _Row = tuple[int, list[str]]
"""The number of its line, and its cells."""


def items_in(path: str, encoding: str | None, noun: str) -> list[str]:
    """The lines of a text, or a column of a table: the one that is headed `noun`, or the only one."""
    text, suffix = load(path, encoding), Path(path.removesuffix(".gz")).suffix.lower()
    if text.lstrip().startswith(('{"', "{\\rtf")) or suffix in (".json", ".jsonl"):
        raise UsageError(f"{path} is not plain text or CSV; give one {noun} on each line")
    if suffix in (".csv", ".tsv"):
        items = _column(text, path, noun)
    elif (column := _headed_column(text, "\t", noun, least_columns=2)) is not None:
        items = column
    else:
        items = [_unquoted(line.strip()) for line in text.split("\n")]
        items = items[bool(_HEADINGS[noun].fullmatch(items[0])) and len(items) > 1 :]
    if not (items := [item for item in map(tidy, items) if not _NO_ITEM.fullmatch(item)]):
        raise UsageError(f"{path} has no {noun}; give one on each line")
    return items


def _unquoted(line: str) -> str:
    return cell[1].replace('""', '"') if (cell := _SAVED_CELL.fullmatch(line)) else line


def _column(text: str, path: str, noun: str) -> list[str]:
    text = re.sub(r"\Asep=.", "", text)
    for least_columns in (2, 1):
        for delimiter in ",;\t|":
            if (items := _headed_column(text, delimiter, noun, least_columns)) is not None:
                return items
    delimiter = (
        "\t" if "\t" in text else ";" if all(";" in line for line in text.split("\n") if line) else ","
    )
    try:
        rows = [(line, [cell for cell in cells if cell.strip()]) for line, cells in _rows(text, delimiter)]
    except csv.Error as error:
        raise UsageError(f"{path} is not CSV ({error}); for plain lines, end its name in .txt") from None
    if wide := next((line for line, cells in rows if len(cells) > 1), None):
        raise UsageError(
            f"{path}:{wide}: there are several columns; head the one to use with the word {noun}, "
            "or for plain lines end the file's name in .txt"
        )
    return [as_typed(cell) for _, cells in rows for cell in cells]


def _headed_column(text: str, delimiter: str, noun: str, least_columns: int) -> list[str] | None:
    """None unless a row near the top has the heading, and no row has cells beyond that row's."""
    with suppress(csv.Error):
        rows = [cells for _, cells in _rows(text, delimiter)]
        for at, header in enumerate(rows[:_TITLE_ROWS]):
            names = [tidy(cell).lower() for cell in header]
            named = [column for column, name in enumerate(names) if _HEADINGS[noun].fullmatch(name)]
            named += [names.index(name) for name in _LOOSE_HEADINGS[noun] if at == 0 and name in names]
            # In a single column, what stands above a heading cannot be told from an item.
            if named and len(header) >= least_columns and (len(header) > 1 or not any(map(any, rows[:at]))):
                below = rows[at + 1 :]
                if not any(cell.strip() for cells in below for cell in cells[len(header) :]):
                    return [as_typed(cells[named[0]]) for cells in below if cells[named[0] :]]
    return None


def _rows(text: str, delimiter: str) -> list[_Row]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    return [(reader.line_num, cells) for cells in reader]
