"""What a PDF's pages have around their text: running heads, page numbers, watermarks and line numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from math import inf
from typing import NamedTuple

from sourcefold.reading.pdf.lines import Line

_REPEATS = 3
_NUMBER = re.compile(r"(?<!\d)\d{1,6}(?!\d)")
_PAGE_NUMBER = re.compile(r"\W*\d+\W*")
_CAPTION = re.compile(r"(?i:.*\b(?:fig\.?|figure|table|chapter|section|step|question) S?)")
_LINE_NUMBER = re.compile(r"(\d{1,5})(?: +|$)")
_NUMBERED_LINES = 10


class _Mark(NamedTuple):
    """What a running line has in common with those on other pages."""

    place: int
    text: str
    offset: int | None = None
    """How far a number that was taken out of `text` is from the page's."""


def without_running_lines(pages: list[list[Line]], body_size: float) -> list[list[Line]]:
    """One stays where it first stands, since it may be all that names the journal or a table's columns."""
    outermost = [_outermost(page, body_size) for page in pages]
    bottom, top = _text_area(pages, outermost)
    marks = [
        {
            line: set(_marks(line, number))
            for line in lines
            if line.direction != (1, 0) or not bottom - body_size / 2 < line.baseline < top + body_size / 2
        }
        for number, lines in enumerate(outermost)
    ]
    counts = Counter(mark for page in marks for mark in set().union(*page.values()))
    seen: set[_Mark] = set()
    dropped = set()
    for number, page in enumerate(marks):
        for line, own in page.items():
            repeated = {mark for mark in own if counts[mark] >= _REPEATS}
            counts_pages = any(mark.offset is not None for mark in repeated)
            if repeated & seen or (counts_pages and (number or _PAGE_NUMBER.fullmatch(line.text))):
                dropped.add(line)
            seen |= repeated
    return [[line for line in page if line not in dropped] for page in pages]


def _outermost(page: list[Line], body_size: float) -> list[Line]:
    """Slanted lines, and the top and bottom ones if a gap parts them from the rest."""
    found = [line for line in page if all(line.direction)]
    upright = sorted((line for line in page if line.direction == (1, 0)), key=lambda line: line.baseline)
    for lines in (upright[:5], upright[:-6:-1]):
        gaps = (
            at
            for at, (a, b) in enumerate(pairwise(lines), 1)
            if abs(a.baseline - b.baseline) > 1.7 * body_size
        )
        found += [line for line in lines[: next(gaps, 0)] if line.size < 1.4 * body_size]
    return found


def _text_area(pages: list[list[Line]], outermost: list[list[Line]]) -> tuple[float, float]:
    """How far down and up the text goes on full pages. A line that repeats in there is part of it."""
    inner = [
        baselines
        for page, outer in zip(pages, outermost, strict=True)
        if (baselines := [line.baseline for line in page if line.direction == (1, 0) and line not in outer])
    ]
    if not inner:
        return inf, -inf
    odd_pages = len(inner) // 3
    return sorted(map(min, inner))[odd_pages], sorted(map(max, inner))[-1 - odd_pages]


def _marks(line: Line, page: int) -> Iterator[_Mark]:
    place = round(line.baseline / 4)
    yield _Mark(place, line.text)
    numbers = list(_NUMBER.finditer(line.text))
    for found in numbers[:1] + numbers[-2:]:
        rest = line.text[: found.start()] + line.text[found.end() :]
        if not _CAPTION.fullmatch(line.text[: found.start()]):
            yield _Mark(place, rest, int(found[0]) - page)


def without_line_numbers(pages: list[list[Line]]) -> list[list[Line]]:
    """A manuscript's. Unlike the numbers of a table's rows, they stand in the middle of sentences."""
    numbered = [page for page in pages if _counts_up(page)]
    texts = [
        _LINE_NUMBER.sub("", line.text, count=1)
        for page in numbered
        for line in page
        if _LINE_NUMBER.match(line.text)
    ]
    prose = sum(text[:1].islower() and text.count(" ") > 6 for text in texts)
    if 3 * len(numbered) < len(pages) or prose < 0.3 * len(texts):
        return pages
    for page in numbered:
        for line in page:
            if found := _LINE_NUMBER.match(line.text):
                line.text, line.has_columns = line.text[found.end() :], False
    return [[line for line in page if line.text] for page in pages]


def _counts_up(page: list[Line]) -> bool:
    numbers = [int(found[1]) for line in page if (found := _LINE_NUMBER.match(line.text))]
    steps = sum(b == a + 1 for a, b in pairwise(numbers))
    return steps >= max(_NUMBERED_LINES, 0.7 * len(page))
