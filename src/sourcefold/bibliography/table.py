"""CSV and tab-separated tables."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import Any

from sourcefold.bibliography.file_format import (
    KEY,
    Fields,
    FileFormat,
    FileProblem,
    OnProblem,
    Record,
    Writable,
    distinct,
)
from sourcefold.bibliography.headings import headings_by_slot, plain_heading
from sourcefold.bibliography.meaning import spelled_out
from sourcefold.bibliography.people import split_run_together
from sourcefold.bibliography.values import YES
from sourcefold.formats.spreadsheet import as_typed, table
from sourcefold.model import UsageError
from sourcefold.text.authors import list_of_names

_ROWS_ABOVE_HEADER = 30
_HEADER_CHARS = 20_000
_LINE = re.compile(r".*\n|.+")
_YEAR = re.compile(r"\d{4}")
_IDENTIFYING = frozenset({"title", "doi", "pmid", "arxiv", "url"})
_LABELS = {"": "note", "notes": "note", "citationkey": KEY, "citekey": KEY}
_LABELS |= dict.fromkeys(("tags", "manualtags", "authorkeywords"), "keywords")
_OF_A_VENUE = frozenset({"volume", "issue", "pages", "issn", "publisher", "sourcetype", "workid"})
_DATABASE = re.compile(
    r"(?:scopus|pubmed|medline|embase|ovid|web of science|wos|cochrane(?: library| central)?|central|cinahl"
    r"|psycinfo|ebsco\w*|proquest|eric|(?:google|semantic) scholar|openalex|crossref|dimensions|lens"
    r"|ieee(?: xplore)?|acm(?: dl)?|(?:hand|manual|citation)[ -]?search\w*|snowball\w*|other)(?:$|\s*[;,(])",
    re.I,
)
# EBSCO writes a number as a formula, so that Excel keeps its leading zeros.
_TEXT_AS_FORMULA = re.compile(r'="([^"]*)"')
# A table that is copied from a chat comes between two of these.
_FENCE = re.compile(r"```\w*")
_REPEAT = "\0"
"""Added to a heading that is empty or repeated, to keep its column apart."""


class Table(Writable):
    name = "csv"

    def __init__(self, delimiter: str = ",", header: Sequence[str] = (), header_line: int = 0) -> None:
        self.delimiter = delimiter
        self.header_line = header_line
        self._name_columns(header)

    def _name_columns(self, header: Sequence[str]) -> None:
        self._columns: dict[str, None] = {}
        for heading in header:
            heading = as_typed(heading).strip()
            while heading in self._columns:
                heading += _REPEAT
            self._columns[heading] = None
        self._headings = dict(headings_by_slot(self._columns))
        self._spelled = {plain_heading(heading): heading for heading in self._columns}
        self._source_column = self._spelled.get("source")
        if self._source_column and "venue" not in self._headings:
            # "Source" is the journal in some tables, a whole citation in others, and often the database.
            is_venue = not _OF_A_VENUE.isdisjoint(self._spelled)
            self._headings.setdefault("venue" if is_venue else "citation", self._source_column)
        self._slots = {heading: slot for slot, heading in self._headings.items()}
        self._is_springers = {"itemtitle", "itemdoi"} <= self._spelled.keys()
        self._type_column = self._spelled.get("type")

    @classmethod
    def sniff(cls, text: str) -> Table | None:
        """The table in `text`: its header is the row, and its delimiter the one, that names most slots."""
        best, most = None, 0
        for line_number, line in zip(range(1, _ROWS_ABOVE_HEADER + 1), _LINE.finditer(text), strict=False):
            # A heading in quotes can go on over several lines.
            lines = _LINE.findall(text, line.start(), line.start() + _HEADER_CHARS)
            for delimiter in ",;\t|":
                header = next(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
                named = headings_by_slot(header)
                if len(named) > most and not _IDENTIFYING.isdisjoint(named):
                    best, most = cls(delimiter, header, line_number), len(named)
        return best

    def read(self, text: str, path: str, on_problem: OnProblem) -> Iterator[tuple[str, Fields]]:
        columns = list(self._columns)
        header = [name.rstrip(_REPEAT) for name in columns]
        for line, row in rows_of(text, self.delimiter, path, len(columns)):
            cells = list(map(_as_meant, row))
            is_fence = len(cells) == 1 and _FENCE.fullmatch(cells[0])
            if line == self.header_line or not any(cells) or cells == header or is_fence:
                continue
            if _is_header(cells):
                raise UsageError(
                    f"{path}:{line}: this is the header of another table than line {self.header_line}'s; "
                    "give each table as a file of its own"
                )
            if line < self.header_line:
                on_problem(FileProblem(f"{path}:{line}", "this line is above the header, and is not copied"))
            elif any(cells[len(columns) :]):
                message = f"more cells than headings; is a {self.delimiter!r} not in quotes?"
                on_problem(FileProblem(f"{path}:{line}", message, left_out=True))
            else:
                yield f"{path}:{line}", {name: cell for name, cell in zip_longest(columns, cells) if cell}

    def slot(self, name: str, fields: Fields) -> str | None:
        # A column that is just called "Type" may hold the user's own categories.
        return (
            None if name == self._type_column or self._names_database(name, fields) else self._slots.get(name)
        )

    def _names_database(self, name: str, fields: Fields) -> bool:
        return name == self._source_column and _DATABASE.match(fields.get(name, "")) is not None

    def meanings(self, fields: Fields) -> Iterator[tuple[str, str, Any]]:
        for name, slot in self._slots.items():
            if name in fields and not self._names_database(name, fields):
                value = fields[name]
                if self._is_springers and slot == "authors" and not {",", ";"} & set(value):
                    value = list_of_names(split_run_together(value))
                yield slot, name, value

    def labelled(self, name: str, value: Any) -> tuple[str, str]:
        return _LABELS.get(plain_heading(name)) or name.rstrip(_REPEAT), value

    def holds(self, other: FileFormat) -> bool:
        return isinstance(other, Table) and other._headings.items() <= self._headings.items()

    def render(self, record: Record) -> Fields:
        values = spelled_out(record)
        if "inverted_authors" in self._headings and "authors" in values:
            values["inverted_authors"] = values["authors"]
        if "pages" in values and "pages" not in self._headings and "first_page" in self._headings:
            values["first_page"], *last = re.split(r" ?[-–]+ ?", values.pop("pages"), maxsplit=1)
            values["last_page"] = "".join(last)
        fields = {}
        for slot, value in values.items():
            if value:
                self._slots[self._headings.setdefault(slot, slot)] = slot
                fields[self._headings[slot]] = _cell(value)
        return fields

    def flag_retracted(self, fields: Fields) -> None:
        name = self._headings.get("retracted") or self._spelled.setdefault("retracted", "retracted")
        said = [cell for cell in fields.get(name, "").split("; ") if cell.lower() not in ("", "false")]
        if not any(cell.lower() in YES for cell in said):
            said.append("true")
        fields[name] = "; ".join(said)

    def add(self, fields: Fields, label: str, text: str) -> None:
        name = self._spelled.setdefault(plain_heading(label), label)
        self.combine(fields, name, [fields[name], text] if name in fields else [text])

    def combine(self, fields: Fields, name: str, values: list[Any]) -> None:
        fields[name] = "; ".join(distinct(values))

    def write(self, merged: Sequence[Fields], inputs: Sequence[FileFormat]) -> str:
        held = (each._columns for each in inputs if isinstance(each, Table) and self.holds(each))
        used = (fields for fields in merged)
        columns = list(dict.fromkeys(chain(*held, self._headings.values(), chain.from_iterable(used))))
        rows = ([fields.get(name, "") for name in columns] for fields in merged)
        return table(chain([[name.rstrip(_REPEAT) for name in columns]], rows), self.delimiter)


def rows_of(text: str, delimiter: str, path: str, columns: int = 0) -> list[tuple[int, list[str]]]:
    """Each row with the number of its first line."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    tabbed = delimiter == "\t"
    lines = _LINE.findall(text)
    # Web of Science and EndNote quote nothing, so a quotation mark is itself.
    unquoted = ((number, line.split("\t")) for number, line in enumerate(lines, 1))
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=not tabbed)
    rows = []
    while (start := reader.line_num + 1) <= len(lines):
        try:
            rows.append((start, next(reader)))
        except csv.Error:
            if tabbed:
                return list(unquoted)
            if reader.line_num > start:
                raise UsageError(
                    f"{path}:{start}: a quotation mark is not closed, so later rows run together"
                ) from None
            # Only the quoting is amiss, as in `"Quoted" words`; the cells are still counted.
            rows.append((start, next(csv.reader([lines[start - 1]], delimiter=delimiter))))
        if tabbed and _are_whole_rows(lines[start - 1 : reader.line_num], columns):
            return list(unquoted)
    return rows


def _are_whole_rows(lines: list[str], columns: int) -> bool:
    """Whether lines that quotation marks have joined each have a cell for every column."""
    return len(lines) > 1 and all(line.count("\t") >= columns - 1 > 0 for line in lines)


def _as_meant(cell: str) -> str:
    cell = cell.strip()
    return found[1] if cell[:1] == "=" and (found := _TEXT_AS_FORMULA.fullmatch(cell)) else as_typed(cell)


def _cell(value: object) -> str:
    return list_of_names(value) if isinstance(value, list) else "true" if value is True else str(value)


def _is_header(cells: list[str]) -> bool:
    # A screening sheet can have "title" and "abstract" as values, but such a row has its year too.
    return (
        any(cell.lower().endswith(("title", "doi")) or cell in ("TI", "PMID") for cell in cells)
        and not any(map(_YEAR.search, cells))
        and len(headings_by_slot(cells)) > 2
    )
