"""Works as CSV whose text a spreadsheet cannot take for a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from sourcefold.formats.citations.names import authors_of, editors_of
from sourcefold.model import Work
from sourcefold.text.authors import list_of_names
from sourcefold.text.cleaning import visible

# Excel also acts on the full-width signs, and other programs skip leading white space.
_FORMULA = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]")
# Where the decimal sign is a comma, Excel splits at semicolons, and then also at line breaks inside a cell.
# Lists and negative numbers are left alone: only a call or a link to a program can do harm.
_INNER = r"(?=[=＝]|[+\-@＋－＠][^;\n]{0,200}?(?:\w\(|\|))"
_INNER_FORMULA = re.compile(rf"([;\n]){_INNER}")
_INNER_APOSTROPHE = re.compile(rf"([;\n])'{_INNER}")
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_NUMBER_OR_DASH = re.compile(r"[+-]?[\d.,]*")
_COLUMNS = (
    "id kind title authors published venue volume issue pages type doi arxiv pmid pmcid url open_access_url "
    "citations retracted language tags sources snippet"
)
# These came later, and follow `text` so that no column has moved.
_CITATION_COLUMNS = "issued authors_family_first editors publisher series edition isbns"


def to_csv(works: Sequence[Work]) -> str:
    columns = _COLUMNS.split()
    if any(work.text for work in works):
        columns.append("text")
    columns += _CITATION_COLUMNS.split()
    if any(work.seeds for work in works):
        columns.append("seeds")
    return table([columns, *([_cell(work, column) for column in columns] for work in works)])


def table(rows: Iterable[Iterable[str]], delimiter: str = ",") -> str:
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter, lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return written.getvalue()


def as_typed(cell: str) -> str:
    """A cell without the apostrophes that kept it from being a formula."""
    if "'" not in cell:
        return cell
    cell = _INNER_APOSTROPHE.sub(r"\1", cell)
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _inert(text: str) -> str:
    shown = text
    if not text.isprintable():
        text = _CONTROLS.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
        shown = visible(text)
    if ";" in text or "\n" in text:
        text = _INNER_FORMULA.sub(r"\1'", text)
    return f"'{text}" if _FORMULA.match(shown) and not _NUMBER_OR_DASH.fullmatch(text) else text


def _cell(work: Work, column: str) -> str:
    if column == "authors":
        return "; ".join(author.name for author in work.authors)
    if column == "authors_family_first":
        return list_of_names([name.inverted for name in authors_of(work)])
    if column == "editors":
        return list_of_names([name.inverted for name in editors_of(work)])
    value = getattr(work, column) if column in work.__struct_fields__ else work.ids.get(column)
    if isinstance(value, tuple):
        return "; ".join(value)
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def marked_as_utf8(data: bytes) -> bytes:
    """Without a byte order mark, Excel reads UTF-8 as a legacy encoding."""
    return data if data.isascii() else b"\xef\xbb\xbf" + data
