"""The CSV in which a person decides doubtful pairs. Rows are only ever added, so nothing typed is lost."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sourcefold.bibliography.file_format import FileRecord, Record
from sourcefold.bibliography.files import read_bytes, refuse_workbook
from sourcefold.bibliography.headings import plain_heading
from sourcefold.bibliography.meaning import ids_of
from sourcefold.bibliography.people import written
from sourcefold.formats.spreadsheet import table
from sourcefold.matching.review import Decision, Doubt
from sourcefold.model import UsageError
from sourcefold.store.files import save
from sourcefold.text.cleaning import fold, plain, shorten, tidy, words

_SHOWN = ("title", "authors", "year", "venue", "citation", "doi", "abstract", "place", "id")
_HEADER = ["decision", "agrees", "differs", *(f"{name}_{side}" for name in _SHOWN for side in (1, 2))]
_NEEDED = ("decision", "id1", "id2")
_ANSWERS: dict[str, bool | None] = {
    **dict.fromkeys(("same", "s", "yes", "y", "true", "1", "duplicate", "merge"), True),
    **dict.fromkeys(("different", "no", "n", "false", "0", "distinct", "notduplicate"), False),
    **dict.fromkeys(("", "unsure", "maybe"), None),
}
_IDENTIFYING = ("title", "year", "venue", "volume", "issue", "pages", "url")
_ID = re.compile(r"r[0-9a-f]{12}")
_OPENING_CHARS = 200
_ROWS_ABOVE_HEADER = 30
_CELL_CHARS = 600


class Row(NamedTuple):
    line: int
    ids: tuple[str, str]
    same: bool | None


def record_id(record: Record) -> str:
    """Made from what the record says, so that it does not depend on the record's file or place."""
    texts = [str(record.get(slot, "")) for slot in _IDENTIFYING]
    texts += (record.get("abstract", "")[:_OPENING_CHARS], *ids_of(record).values())
    names = sorted(word for author in record.get("authors", ()) for word in words(author.name))
    said = "\n".join(map(" ".join, (*map(words, texts), names)))
    # The letter keeps a spreadsheet from reading an id as a number.
    return "r" + blake2b(said.encode(errors="replace"), digest_size=6).hexdigest()


class ReviewFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows: list[Row] = []
        self._header, self._delimiter = _HEADER, ","
        self._text, self._encoding = _decoded(path)
        if self._text.strip():
            self._read()

    def decisions(self, ids: Sequence[str]) -> dict[Decision, Row]:
        """What the rows say about the records that have `ids`. Identical records share an id."""
        indexes = defaultdict(list)
        for index, each in enumerate(ids):
            indexes[each].append(index)
        decisions: dict[Decision, Row] = {}
        for row in self.rows:
            firsts, seconds = (indexes.get(each) for each in row.ids)
            if row.same is not None and firsts and seconds:
                pairs = [*((firsts[0], each) for each in seconds), *((each, seconds[0]) for each in firsts)]
                decisions |= {Decision(a, b, row.same): row for a, b in pairs if a != b}
        return decisions

    def add(self, doubts: Sequence[Doubt], entries: Sequence[FileRecord]) -> None:
        """Save the file with a row for each of `doubts`, in its own columns, delimiter and encoding."""
        is_new = not self._text.strip()
        if not (doubts or is_new):
            return
        headings = list(map(plain_heading, self._header))
        rows = [self._header] * is_new
        for doubt in doubts:
            cells = {"agrees": doubt.agrees, "differs": doubt.differs}
            for side, index in enumerate((doubt.first, doubt.second), 1):
                cells |= {f"{name}{side}": text for name, text in _shown(entries[index])}
            rows.append([cells.get(heading, "") for heading in headings])
        before = "" if is_new else self._text
        line_end = "\r\n" if "\r\n" in before else "\n"
        gap = "" if is_new or before.endswith(("\n", "\r")) else line_end
        text = before + gap + table(rows, self._delimiter).replace("\n", line_end)
        # Without a byte order mark, Excel reads UTF-8 as a legacy encoding.
        encoding = "utf-8-sig" if self._encoding == "utf-8" and not text.isascii() else self._encoding
        save(self.path, text.encode(encoding, "replace"))

    def _read(self) -> None:
        rows = self._below_header()
        headings = list(map(plain_heading, self._header))
        if headings.count("decision") > 1:
            raise UsageError(f"{self.path} has two columns named decision; rename one")
        columns = list(map(headings.index, _NEEDED))
        for line, cells in rows:
            if any("\n" in cell and len(_ID.findall(cell)) > 1 for cell in cells):
                raise UsageError(
                    f"{self.path}:{line}: a quotation mark is not closed, so later rows run together"
                )
            self._read_row(line, *(tidy("".join(cells[at : at + 1])) for at in columns))

    def _below_header(self) -> Iterator[tuple[int, list[str]]]:
        for delimiter in ",;\t|":
            rows = self._rows(delimiter)
            for _, header in islice(rows, _ROWS_ABOVE_HEADER):
                if set(_NEEDED) <= set(map(plain_heading, header)):
                    self._header, self._delimiter = header, delimiter
                    return rows
        raise UsageError(
            f"{self.path} is not a review file, as it lacks the columns decision, id_1 and id_2; "
            "restore them, or choose another name"
        )

    def _rows(self, delimiter: str) -> Iterator[tuple[int, list[str]]]:
        csv.field_size_limit(max(csv.field_size_limit(), len(self._text)))
        reader = csv.reader(io.StringIO(self._text, newline=None), delimiter=delimiter, skipinitialspace=True)
        line = 1
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1

    def _read_row(self, line: int, decision: str, first: str, second: str) -> None:
        answer = "unsure" if decision.endswith("?") else plain_heading(fold(decision)) or decision
        ids = (first.lower(), second.lower())
        if answer == "decision" or not (answer or first or second):
            return
        if answer not in _ANSWERS and all(ids):
            raise UsageError(
                f"{self.path}:{line}: the decision is {shorten(decision, 40, '…')!r}; "
                "write same or different, or leave it empty"
            )
        if all(map(_ID.fullmatch, ids)):
            self.rows.append(Row(line, ids, _ANSWERS[answer]))
        elif _ANSWERS.get(answer) is not None:
            raise UsageError(
                f"{self.path}:{line}: the row has a decision but no record's id under id_1 or id_2; "
                "have its cells moved?"
            )


def _decoded(path: Path) -> tuple[str, str]:
    """The file's text and its encoding."""
    data = read_bytes(str(path)) if path.exists() else b""
    refuse_workbook(data, str(path))
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError:
        # Ids and decisions are ASCII in every legacy encoding, and Latin-1 gives all other bytes back.
        return data.decode("latin-1"), "latin-1"


def _shown(entry: FileRecord) -> Iterator[tuple[str, str]]:
    record = entry.record
    # The labels keep a spreadsheet from turning these numbers into a date.
    labels = {"volume": "vol.", "issue": "no.", "pages": "p."}
    made = {
        "authors": "; ".join(map(written, record.get("authors", ()))),
        "citation": ", ".join(f"{label} {record[slot]}" for slot, label in labels.items() if slot in record),
    }
    for name in _SHOWN:
        text = made[name] if name in made else plain(str(record.get(name, "")))
        yield name, shorten(text, _CELL_CHARS, "…")
    yield "place", tidy(entry.place)
    yield "id", record_id(record)
