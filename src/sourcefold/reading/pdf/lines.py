"""Runs as lines of text, with their exponents and subscripts."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from sourcefold.reading.pdf.runs import Run
from sourcefold.text.exponents import lowered, raised

# Type that is smaller than this share of the line's may be an exponent. Under half, it follows a drop cap.
_SCRIPT_SIZE, _SMALLEST_SCRIPT = 0.87, 0.42
# These are shares of the type's size.
_RAISED_BY, _LOWERED_BY, _SAME_LINE = 0.15, 0.06, 0.62
_SPACE, _SURE_SPACE, _COLUMN_GAP = 0.14, 0.25, 1.8
_SPARSE = 0.72
_MOST_DROP_CAPS = 5
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdcf\ufe70-\ufefc]")
_ORDINAL = re.compile(r"st|nd|rd|th")
_NEGATED = re.compile("\u0338 ?(.)")
_ALPHANUMERIC = re.compile(r"\w")


@dataclass(slots=True, eq=False)
class Line:
    text: str
    size: float
    left: float
    right: float
    baseline: float
    direction: tuple[float, float]
    bold: bool
    italic: bool
    fixed_width: bool
    has_columns: bool
    heading: int = 0
    """Its level, if it is a heading."""


def lines_of(runs: list[Run]) -> list[Line]:
    lines = [line for each in _by_line(runs) if (line := _line(each)).text]
    for capital in [line for line in lines if len(line.text) == 1 and line.text.isupper()][:_MOST_DROP_CAPS]:
        if beside := [line for line in lines if _follows_drop_cap(line, capital)]:
            first = max(beside, key=lambda line: line.baseline)
            first.text = capital.text + first.text
            lines.remove(capital)
    return lines


def _follows_drop_cap(line: Line, capital: Line) -> bool:
    is_beside = (
        abs(line.left - capital.right) < line.size and -1 < line.baseline - capital.baseline < capital.size
    )
    return is_beside and capital.size > 2 * line.size and line.direction == capital.direction


def _by_line(runs: list[Run]) -> Iterator[list[Run]]:
    line: list[Run] = []
    anchor = None
    for run in filter(lambda run: run.text, runs):
        if anchor and not _is_beside(run, anchor, line[-1]):
            yield line
            line, anchor = [], None
        if (
            line
            and run.text.isdecimal()
            and run.right < line[0].left - run.size / 2
            and not _RIGHT_TO_LEFT.search(line[0].text)
        ):
            # A line's number, which was drawn after the line.
            line[:1] = [run, line[0]._replace(gap=" ")]
            continue
        line.append(run)
        if not anchor or _weight(run) > _weight(anchor):
            anchor = run
    if line:
        yield line


def _weight(run: Run) -> tuple[bool, float]:
    """The run with the most sets the line's baseline. Large brackets and drop caps have their own."""
    return not run.font.symbols and bool(_ALPHANUMERIC.search(run.text)), round(run.size)


def _is_beside(run: Run, anchor: Run, last: Run) -> bool:
    is_drop_cap = (
        len(anchor.text) == 1 and anchor.text.isupper() and run.size < _SMALLEST_SCRIPT * anchor.size
    )
    if is_drop_cap or run.direction != anchor.direction:
        return False
    size, offset = max(run.size, anchor.size), abs(run.baseline - anchor.baseline)
    if offset < 0.2 * size and min(run.size, anchor.size) > _SMALLEST_SCRIPT * size:
        return True
    if abs(run.left - last.right) < size and not (_weight(run)[0] and _weight(anchor)[0]):
        return offset < 1.5 * size
    return run.left > last.left - size and offset < _SAME_LINE * size


def _line(runs: list[Run]) -> Line:
    main = _main(runs)
    text = _written(runs, main) if len(runs) > 1 else main.text
    if _RIGHT_TO_LEFT.search(text):  # PDFium has put these in the order of reading, and places mislead.
        text = "".join(" " * bool(run.gap) + run.text for run in runs)
    if "\u0338" in text:
        text = _NEGATED.sub(lambda found: unicodedata.normalize("NFC", found[1] + "\u0338"), text)
    worded = [run for run in runs if run.size > _SCRIPT_SIZE * main.size and _weight(run)[0]] or runs
    right = max(run.right for run in runs)
    # PDFium shows a gap inside one run as a single space, so there only the line's width tells.
    is_sparse = (
        " " in text
        and text.isascii()
        and not text.isupper()
        and right - runs[0].left > _SPARSE * main.size * len(text)
    )
    return Line(
        text=text.replace("LᴬTEX", "LaTeX").strip(),
        size=round(main.size, 1),
        left=runs[0].left,
        right=right,
        baseline=main.baseline,
        direction=main.direction,
        bold=worded[0].font.bold and sum(len(run.text) * (1 if run.font.bold else -4) for run in worded) > 0,
        italic=all(run.font.italic for run in worded),
        fixed_width=all(run.font.fixed_width for run in worded),
        has_columns=is_sparse or any(b.left - a.right > _COLUMN_GAP * main.size for a, b in pairwise(runs)),
    )


def _main(runs: list[Run]) -> Run:
    """The longest run in the line's full size."""
    if len(runs) == 1:
        return runs[0]
    worded = [run for run in runs if _weight(run)[0]] or runs
    largest = max(run.size for run in worded)
    return max((run for run in worded if run.size > _SCRIPT_SIZE * largest), key=lambda run: len(run.text))


def _written(runs: list[Run], main: Run) -> str:
    parts: list[str] = []
    at, reached = 0, runs[0].left
    while at < len(runs):
        run, side = runs[at], _side(runs[at], main)
        end = at + 1
        # An exponent's own scripts are smaller still.
        while side and end < len(runs) and _continues(runs[end], runs[end - 1], run, main):
            end += 1
        if at and _is_apart(run, reached, main.size):
            parts.append(" ")
        text = _written(runs[at:end], run) if end > at + 1 else run.text
        if side > 0 and not (_ORDINAL.fullmatch(text) and parts and parts[-1][-1:].isdigit()):
            text = raised(text)
        parts.append(lowered(text) if side < 0 else text)
        reached = max(runs[end - 1].right, reached if side else runs[end - 1].right)
        at = end
    return "".join(parts)


def _side(run: Run, main: Run) -> int:
    """1 for an exponent, -1 for a subscript, and otherwise 0."""
    if not _SMALLEST_SCRIPT * main.size < run.size < _SCRIPT_SIZE * main.size:
        return 0
    rise = (run.baseline - main.baseline) / main.size
    return 1 if rise > _RAISED_BY else -1 if rise < -_LOWERED_BY else 0


def _continues(run: Run, last: Run, first: Run, main: Run) -> bool:
    is_script = run.size < _SCRIPT_SIZE * first.size or _side(run, main) == _side(first, main)
    return is_script and run.left - last.right < main.size / 2


def _is_apart(run: Run, reached: float, size: float) -> bool:
    distance = (run.left - reached) / min(size, run.size / _SCRIPT_SIZE / _SCRIPT_SIZE)
    if not run.gap:
        return distance > _SURE_SPACE
    # A run may also start far back, as a cell of a table can.
    return distance > (0.03 if run.gap.strip(" ") == "" else _SPACE) or distance < -2
