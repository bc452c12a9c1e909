"""A PDF's title, authors and identifiers. Metadata is often a template's, so the page must agree with it."""

import re
from collections.abc import Callable
from itertools import groupby

from sourcefold.model import Author, Hit
from sourcefold.reading.pdf.blocks import Body, as_prose
from sourcefold.reading.pdf.hyphens import rejoined
from sourcefold.reading.pdf.lines import Line
from sourcefold.text.authors import authors_in
from sourcefold.text.cleaning import tidy, words
from sourcefold.text.dates import parse_date
from sourcefold.text.identifiers import clean_ids

_TOP_LINES = 12
_FULL_TITLE = 4
_LONGEST_VALUE = 5000
_NO_TITLE = re.compile(r"untitled|microsoft word|.*\.(?:pdf|dvi|docx?|tex|txt|indd|qxd)$|[!-~]*$", re.I)
_ARXIV_STAMP = re.compile(r"arXiv:(\S+?)(v\d+) +\[[\w.-]+\] +(\d+ \w+ \d{4})")
_FOOTNOTE_MARKS = "∗*†‡§ "


def title_of(declared: str, page: list[Line], body: Body) -> str:
    declared = "" if _NO_TITLE.match(declared := tidy(declared[:_LONGEST_VALUE])) else declared
    if declared and _squeezed(declared) in _squeezed(" ".join(line.text for line in page)):
        return declared
    lines = [line for line in page if line.direction == (1, 0) and len(line.text) > 3]
    top = sorted(lines, key=lambda line: -line.baseline)[:_TOP_LINES]
    groups = [
        list(each)
        for (size, bold), each in groupby(top, lambda line: (line.size, line.bold))
        if size > 1.1 * body.size or (bold and size >= body.size and not body.bold)
    ]
    if not groups:
        return declared or (top[0].text if top else "")
    best = max(groups, key=lambda lines: lines[0].size)
    if _word_count(best) < _FULL_TITLE:
        # A figure's label may be larger than the title above it.
        above = (each for each in groups[: groups.index(best)] if _word_count(each) > _FULL_TITLE)
        best = next((each for each in above if each[0].size > 1.3 * body.size), best)
    return tidy(rejoined(as_prose(best if len(best) <= 4 else best[:1]))).rstrip(_FOOTNOTE_MARKS)


def _word_count(lines: list[Line]) -> int:
    return sum(len(line.text.split()) for line in lines)


def described(value: Callable[[str], str], title: str, opening: list[Line]) -> Hit | None:
    """`value` gives the metadata by key. The day that the file was made is not that of publication."""
    stamp = next(
        filter(None, (_ARXIV_STAMP.match(line.text) for line in opening if line.direction != (1, 0))), None
    )
    # Publishers put the citation in `Subject`.
    ids = clean_ids(
        {"doi": value("doi") or value("Subject")[:_LONGEST_VALUE], "arxiv": stamp[1] if stamp else ""}
    )
    authors = _authors(value("Author")[:_LONGEST_VALUE], opening)
    if not (ids or authors):
        return None
    published = parse_date(stamp[3]) if stamp and stamp[2] == "v1" else None
    return Hit(
        kind="paper" if ids else "web", title=title, url="", authors=authors, published=published, ids=ids
    )


def _authors(byline: str, opening: list[Line]) -> tuple[Author, ...]:
    authors = authors_in(byline) if " " in byline.strip() else ()
    if len(authors) == 1:
        # Some publishers name only the first author, and then the byline has more than this name.
        name = _squeezed(authors[0].name)
        return authors if any(_squeezed(line.text).rstrip("0123456789") == name for line in opening) else ()
    shown = _squeezed(" ".join(line.text for line in opening))
    return authors if all(_squeezed(each.name.split()[-1]) in shown for each in authors) else ()


def _squeezed(text: str) -> str:
    return "".join(words(text))
