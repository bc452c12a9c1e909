"""Which blocks of a PDF are headings: those that its bookmarks name, and those that are set like one."""

import re
from collections import defaultdict
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

from sourcefold.reading.pdf.blocks import USUAL_HEADING, Block, Body, as_prose, blocks_of
from sourcefold.reading.pdf.lines import Line
from sourcefold.text.cleaning import tidy, words

_NUMBERED = re.compile(
    r"(?:(?P<digits>(?:\d{1,2}|[A-Z](?=\.\d))(?:\.\d{1,2})*)\.?|[IVX]{1,5}\.|[A-Z]\.) +(?=[^\W\d])"
)
_LABEL = re.compile(r"(?i:(?:appendix|chapter|section|part) )?(?:[\dA-Z]{1,2}|[IVX]+)(?:\.\d+)*[.:]? +")
_ENTRY = re.compile(r"(.+) \d+")
_ROMAN = re.compile(r"[IVX]+\. ")
_CHAPTER = re.compile(r"[^\W\d]{4,} [\dA-Z]{1,2}")
_NO_HEADING = re.compile(
    r"(?:fig(?:ure)?|table|algorithm|listing)\.? ?[A-Z]?[\dIVX]|.*(?:(?:\. ?){4}|[=@]|[,;]$)", re.I
)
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
    if any(line.bold or line.size > body.size for line in pages[0]):
        _mark_named(pages[0], title, 1)
    for bookmark in bookmarks:
        if bookmark.page < len(pages):
            _mark_named(pages[bookmark.page], bookmark.title, min(bookmark.depth + 2, _DEEPEST))
    found = _by_looks([blocks_of(page, body) for page in pages], body)
    found = _without_contents(found, pages)
    has_roman = any(block[0].text.startswith("II. ") for _, block in found)
    numbered = [_numbered_level(block[0].text, has_roman) for _, block in found]
    known: defaultdict[_Style, list[int]] = defaultdict(list)
    for line in (line for page in pages for line in page if line.heading > 1):
        known[_style(line)].append(line.heading)
    for (_, block), level in zip(found, numbered, strict=True):
        known[_style(block[0])] += [level] if level else []
    levels, above = {}, 1
    for style in sorted(known, reverse=True):
        levels[style] = above = median_low(known[style]) if known[style] else min(above + 1, _DEEPEST)
    for (number, block), level in zip(found, numbered, strict=True):
        style = _style(block[0])
        is_main = USUAL_HEADING.fullmatch(block[0].text) and not known[style]
        _join(pages[number], block, level or (2 if is_main else levels[style]))
    for page in pages:
        _join_chapter_numbers(page)


def _without_contents(found: list[tuple[int, Block]], pages: list[list[Line]]) -> list[tuple[int, Block]]:
    """An entry in a table of contents is another heading followed by its page."""
    names = {_key(block[0].text) for _, block in found}
    names |= {_key(line.text) for page in pages for line in page if line.heading}
    return [
        (number, block)
        for number, block in found
        if not (
            (entry := _ENTRY.fullmatch(block[0].text)) and entry[1][0].isdigit() and _key(entry[1]) in names
        )
    ]


def _join_chapter_numbers(page: list[Line]) -> None:
    for line, following in pairwise(page[:4]):
        if line.heading > following.heading > 1 and _CHAPTER.fullmatch(line.text):
            _join(page, [line, following], following.heading)
            return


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
    label = _LABEL.match(text := tidy(text[: 2 * _LONGEST]))
    return "".join(words(text[label.end() if label else 0 :]))


def _join(page: list[Line], block: Block, level: int) -> None:
    block[0].text, block[0].heading = as_prose(block).replace("\n", " "), level
    for line in block[1:]:
        page.remove(line)


def _by_looks(pages: list[list[Block]], body: Body) -> list[tuple[int, Block]]:
    """Names and the labels of figures stand out too, but no prose follows them, or their style is rare."""
    found, unnumbered = [], []
    sure_styles = set()
    pages_with: defaultdict[_Style, set[int]] = defaultdict(set)
    is_before_prose = False
    for number, block in reversed([(number, block) for number, page in enumerate(pages) for block in page]):
        first = block[0]
        is_strong = first.bold or first.size > _LARGER * body.size
        if first.heading:
            sure_styles.add(_style(first))
        elif not _stands_out(block, body):
            is_before_prose = any(_is_prose(line, body) for line in block[:2])
        elif USUAL_HEADING.fullmatch(first.text) or (
            _NUMBERED.match(first.text) and (is_before_prose or is_strong)
        ):
            found.append((number, block))
            sure_styles.add(_style(first))
        elif is_before_prose and is_strong:
            unnumbered.append((number, block))
            pages_with[_style(first)].add(number)
        else:
            is_before_prose = False
    styles = sure_styles | {
        style for style, places in pages_with.items() if len(places) > 1 or len(pages) < 3
    }
    return found + [(number, block) for number, block in unnumbered if _style(block[0]) in styles]


def _stands_out(block: Block, body: Body) -> bool:
    first, text = block[0], " ".join(line.text for line in block[: _MOST_LINES + 1])
    if (
        len(block) > _MOST_LINES
        or len(text) > _LONGEST
        or first.direction != (1, 0)
        or _NO_HEADING.match(text)
    ):
        return False
    numbered = _NUMBERED.match(text)
    if 3 * sum(map(str.isalpha, text)) < len(text) + 3 or (first.has_columns and text[-1].isdigit()):
        return False
    if not numbered and (text[0].islower() or text[0] in "*(" or text.endswith(".") or first.has_columns):
        return False
    if first.size > _LARGER * body.size or (
        USUAL_HEADING.fullmatch(text) and (first.bold or first.size >= body.size)
    ):
        return True
    # Neither a list's item nor a quantity looks like `2.1 Methods`.
    is_subsection = (
        numbered
        and "." in (numbered["digits"] or "")
        and text[numbered.end()].isupper()
        and not text.endswith(".")
    )
    is_set_off = (not body.bold and all(line.bold for line in block)) or first.italic or text.isupper()
    return first.size > 0.85 * body.size and bool(is_set_off or is_subsection) and not first.fixed_width


def _is_prose(line: Line, body: Body) -> bool:
    is_long = len(line.text) >= _SHORTEST_PROSE or line.right - line.left > 20 * line.size
    return is_long and 0.85 * body.size < line.size < _LARGER * body.size and not line.has_columns


def _style(line: Line) -> _Style:
    return _Style(
        round(line.size * 2), line.text.isupper() and len(line.text) > 6, line.bold, not line.italic
    )


def _numbered_level(text: str, has_roman: bool) -> int:
    """0 unless the number tells. Physics journals go from `I.` down to `A.` and then to `1.`."""
    if not (found := _NUMBERED.match(text)):
        return 0
    if has_roman and "." not in (found["digits"] or ""):
        return 2 if _ROMAN.match(text) else 4 if found["digits"] else 3
    return min(found["digits"].count(".") + 2, _DEEPEST) if found["digits"] else 0
