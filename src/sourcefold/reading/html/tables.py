"""Tables made fit for Markdown, which has one line for a row and no merged cells."""

from copy import deepcopy
from itertools import groupby

from lxml.html import HtmlElement

from sourcefold.reading.html.formulas import DISPLAY, INLINE
from sourcefold.reading.html.tree import HEADINGS, holds, new, parent_of, rewrite, text_of

_WIDEST = 100
# A few cells with huge spans must not make a huge table.
_SPARE_CELLS, _SPARE_FOR_EACH_CELL = 500, 5
# In characters. A longer cell is not repeated in each row that it spans.
_LONGEST_REPEATED = 60
_LONGEST_CELL = 1500


def normalise(root: HtmlElement) -> None:
    """Tables of data become plain grids, and tables that only lay a page out become blocks."""
    # Inner tables come first, since what they become decides what the outer one is.
    for table in reversed(list(root.iter("table"))):
        rows = [row for row in table.xpath("tr | */tr") if _cells(row)]
        if _is_equations(table):
            _as_equations(table, rows)
        elif _is_layout(table, rows):
            _as_blocks(table, rows)
        else:
            _as_grids(table, rows)


def _cells(row: HtmlElement) -> list[HtmlElement]:
    return list(row.iterchildren("td", "th"))


def _is_equations(table: HtmlElement) -> bool:
    names = table.get("class", "").lower()
    return any(word in names for word in ("equation", "formula", "numblk")) and holds(table, INLINE, DISPLAY)


def _as_equations(table: HtmlElement, rows: list[HtmlElement]) -> None:
    """A row is one equation, with its sides and its number in cells of their own."""
    for row in rows:
        if parts := list(row.iter(INLINE, DISPLAY)):
            tex = " ".join(part.text or "" for part in parts)
            for part in parts:
                part.text = ""
            rest = text_of(row)
            rewrite(row, "tr", "")
            row.extend([new(INLINE, tex), new("span", f" {rest}")])
            row[0].set("display", "")
    _as_blocks(table, rows)


def _is_layout(table: HtmlElement, rows: list[HtmlElement]) -> bool:
    if all(len(_cells(row)) < 2 for row in rows):
        return True
    if any(cell.tag == "th" for row in rows for cell in _cells(row)):
        return False
    return table.get("role") in ("presentation", "none") or 2 * sum(map(_needs_lines, rows)) >= len(rows)


def _needs_lines(row: HtmlElement) -> bool:
    return (
        holds(row, "table")
        or any("\n" in pre.text_content() for pre in row.iter("pre"))
        or any(holds(cell, *HEADINGS) and holds(cell, "p") for cell in row.iterchildren("td"))
        or any(holds(cell, "p", "br", "div") and len(text_of(cell)) > _LONGEST_CELL for cell in row)
    )


def _as_blocks(table: HtmlElement, rows: list[HtmlElement]) -> None:
    for part in (table, *table.iterchildren("caption", "thead", "tbody", "tfoot")):
        part.tag = "div"
    for row in rows:
        _as_block(row)


def _as_block(row: HtmlElement) -> None:
    for part in (row, *_cells(row)):
        part.tag = "div"


def _as_grids(table: HtmlElement, rows: list[HtmlElement]) -> None:
    """A row that cannot be one line interrupts the table, which goes on below it under the same header."""
    _split_merged_cells(rows)
    parts = list(table.iterchildren("caption"))
    for caption in parts:
        caption.tag = "p"
    header = None
    for needs_lines, run in groupby([row for row in rows if text_of(row)], _needs_lines):
        group = list(run)
        if needs_lines:
            for row in group:
                _as_block(row)
            parts += group
            continue
        if header is None:
            header = (
                group.pop(0)
                if not any(part.tag == "div" for part in parts) and _is_header(group[0])
                else _blank(group[0])
            )
        for row in group:
            _part_values(row)
        parts.append(grid := new("table"))
        grid.extend([deepcopy(header), *group])
    rewrite(table, "div", "")
    table.extend(parts)


def _part_values(row: HtmlElement) -> None:
    """On one line, the items of a list would run together, and so would two numbers."""
    for item in list(row.iter("li")):
        if item.getnext() is not None and text_of(item)[-1:] not in ",;.:":
            item.append(new("span", ";"))
    for line_break in row.iter("br"):
        before = line_break.getprevious()
        text = parent_of(line_break).text if before is None else before.tail or before.text_content()
        if (text or "").rstrip()[-1:].isdecimal() and (line_break.tail or "").lstrip()[:1].isdecimal():
            rewrite(line_break, "span", "; ")


def _is_header(row: HtmlElement) -> bool:
    """Markdown makes a header of the first row, which is wrong where that is a label and its value."""
    cells = _cells(row)
    if all(cell.tag == "th" or not text_of(cell) for cell in cells) or parent_of(row).tag == "thead":
        return True
    return cells[0].tag == "td" and (len(cells) > 2 or all(holds(cell, "b", "strong") for cell in cells))


def _blank(like: HtmlElement) -> HtmlElement:
    row = new("tr")
    row.extend(new("th") for _ in like)
    return row


def _split_merged_cells(rows: list[HtmlElement]) -> None:
    """Each value stays in its column, and a label that spans rows stands in each."""
    above: dict[int, tuple[HtmlElement, int]] = {}
    group, spare = None, _SPARE_CELLS
    for at, row in enumerate(rows):
        if parent_of(row) is not group:
            group, above = parent_of(row), {}
        if spare < 0:
            for cell in row:
                cell.attrib.clear()
            continue
        own = _cells(row)[::-1]
        cells: list[HtmlElement] = []
        spare += _SPARE_FOR_EACH_CELL * len(own)
        while own or any(column >= len(cells) and end > at for column, (_, end) in above.items()):
            spanning, end = above.get(len(cells), (row, 0))
            if end > at:
                is_short = len(text_of(spanning)) <= _LONGEST_REPEATED
                cells.append(deepcopy(spanning) if is_short else new("td"))
            elif own:
                cell = own.pop()
                height, width = (
                    _span(cell, "rowspan"),
                    min(_span(cell, "colspan"), max(1, _WIDEST - len(cells))),
                )
                for part in (cell, *(new(str(cell.tag)) for _ in range(width - 1))):
                    if height > 1 and len(cells) < _WIDEST:
                        above[len(cells)] = part, at + height
                    cells.append(part)
            else:
                cells.append(new("td"))
        row[:] = cells
        spare -= len(cells)


def _span(cell: HtmlElement, name: str) -> int:
    value = cell.attrib.pop(name, "").strip()
    return max(1, int(value)) if value.isdecimal() and len(value) < 6 else 1
