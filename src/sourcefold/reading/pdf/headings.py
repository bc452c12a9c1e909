"""Which blocks of a PDF are headings: those that its bookmarks name, and those that are set like one."""

import re
from collections import defaultdict
from statistics import median_low
from typing import NamedTuple

from sourcefold.reading.pdf.blocks import Block, Body, as_prose, blocks_of
from sourcefold.reading.pdf.lines import Line
from sourcefold.text.cleaning import words

_NUMBERED = re.compile(r"(?:(?P<digits>(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*)\.?|[IVX]{1,5}\.|[A-Z]\.) +(?=[^\W\d])")
_LABEL = re.compile(r"(?i:(?:appendix|chapter|section|part) )?(?:[\dA-Z]{1,2}|[IVX]+)(?:\.\d+)*[.:]? +")
_USUAL = re.compile(
    r"abstract|introduction|background|(?:materials? and )?methods|results(?: and discussion)?|discussion"
    r"|conclusions?|acknowledge?ments?|references|bibliography",
    re.I,
)
_NO_HEADING = re.compile(r"(?:fig(?:ure)?|table|algorithm|listing)\.? ?[A-Z]?[\dIVX]|.*(?:(?:\. ?){4}|[=@]|[,;]$)", re.I)
_MOST_LINES, _LONGEST = 3, 160
_SHORTEST_PROSE = 40
_LARGER = 1.1
_DEEPEST = 6


class Bookmark(NamedTuple):
    page: int
    depth: int
    title: str


class _Style(NamedTuple):
    """The more prominent is the greater."""

    size: int
    capitals: bool
    bold: bool
    upright: bool


def mark_headings(pages: list[list[Line]], body: Body, bookmarks: list[Bookmark], title: str) -> None:
    """Make each heading one line, and set its level. Only the title has level 1."""
    if title and pages:
        _mark_named(pages[0], title, 1)
    for bookmark in bookmarks:
        if bookmark.page < len(pages):
            _mark_named(pages[bookmark.page], bookmark.title, min(bookmark.depth + 2, _DEEPEST))
    found = _by_looks([blocks_of(page, body) for page in pages], body)
    known: defaultdict[_Style, list[int]] = defaultdict(list)
    for line in (line for page in pages for line in page if line.heading > 1):
        known[_style(line)].append(line.heading)
    for _, block in found:
        known[_style(block[0])] += [level] if (level := _numbered_level(block[0])) else []
    levels, above = {}, 1
    for style in sorted(known, reverse=True):
        levels[style] = above = median_low(known[style]) if known[style] else min(above + 1, _DEEPEST)
    for number, block in found:
        level = _numbered_level(block[0]) or levels[_style(block[0])]
        _join(pages[number], block, level if known[_style(block[0])] or not _USUAL.fullmatch(block[0].text) else 2)


def _mark_named(page: list[Line], name: str, level: int) -> None:
    wanted = _key(name)
    found = []
    for start, first in enumerate(page):
        if wanted and not first.heading and wanted.startswith(_key(first.text)[:8] or "?"):
            candidates = (page[start : start + count] for count in range(1, _MOST_LINES + 2))
            found += [each for each in candidates if _key(" ".join(line.text for line in each)) == wanted][:1]
    if found := [block for block in found if not any(line.heading for line in block)]:
        _join(page, max(found, key=lambda block: (block[0].size, block[0].bold)), level)


def _key(text: str) -> str:
    """A bookmark may have the section's number or not."""
    label = _LABEL.match(text)
    return "".join(words(text[label.end() if label else 0 : 2 * _LONGEST]))


def _join(page: list[Line], block: Block, level: int) -> None:
    block[0].text, block[0].heading = as_prose(block).replace("\n", " "), level
    for line in block[1:]:
        page.remove(line)


def _by_looks(pages: list[list[Block]], body: Body) -> list[tuple[int, Block]]:
    """Names and the labels of figures stand out too, but no prose follows them, or their style is on one page."""
    found, unnumbered = [], []
    pages_with: defaultdict[_Style, set[int]] = defaultdict(set)
    is_before_prose = False
    for number, block in reversed([(number, block) for number, page in enumerate(pages) for block in page]):
        first = block[0]
        if first.heading:
            pages_with[_style(first)].add(number)
        elif not _stands_out(block, body):
            is_before_prose = any(_is_prose(line, body) for line in block[:2])
        elif _USUAL.fullmatch(first.text) or (_NUMBERED.match(first.text) and (is_before_prose or first.bold)):
            found.append((number, block))
            pages_with[_style(first)].add(number)
        elif is_before_prose and (first.bold or first.size > _LARGER * body.size):
            unnumbered.append((number, block))
            pages_with[_style(first)].add(number)
        else:
            is_before_prose = False
    return found + [
        (number, block)
        for number, block in unnumbered
        if len(pages) < 3 or max(pages_with[_style(block[0])]) > 0
    ]


def _stands_out(block: Block, body: Body) -> bool:
    first, text = block[0], " ".join(line.text for line in block[: _MOST_LINES + 1])
    if len(block) > _MOST_LINES or len(text) > _LONGEST or first.direction != (1, 0) or _NO_HEADING.match(text):
        return False
    if _USUAL.fullmatch(text):
        return text[0].isupper() and (first.bold or text.isupper() or first.size >= body.size)
    is_numbered = _NUMBERED.match(text)
    # An entry in a table of contents ends in its page.
    if sum(map(str.isalpha, text)) < max(2, len(text) / 2) or (is_numbered and re.search(r" \d+$", text) and first.right - first.left > 0.8 * first.size * len(text)):
        return False
    if not is_numbered and (text[0].islower() or text.endswith(".") or first.has_columns):
        return False
    if first.size > _LARGER * body.size:
        return True
    is_set_off = (not body.bold and all(line.bold for line in block)) or first.italic or text.isupper()
    return first.size > 0.85 * body.size and is_set_off and not first.fixed_width


def _is_prose(line: Line, body: Body) -> bool:
    is_long = len(line.text) >= _SHORTEST_PROSE or line.right - line.left > 20 * line.size
    return is_long and 0.85 * body.size < line.size < _LARGER * body.size and not line.has_columns


def _style(line: Line) -> _Style:
    return _Style(round(line.size * 2), line.text.isupper() and len(line.text) > 6, line.bold, not line.italic)


def _numbered_level(line: Line) -> int:
    """0 unless the number tells. A lone `1.` in italics is below `A.` and `I.`."""
    found = _NUMBERED.match(line.text)
    if not (found and found["digits"]) or (line.italic and "." not in found["digits"]):
        return 0
    return min(found["digits"].count(".") + 2, _DEEPEST)
