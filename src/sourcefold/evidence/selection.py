"""Sections and PDF pages, as people and models name them."""

import re
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from math import inf

from sourcefold.evidence.document import Document, Heading, Span
from sourcefold.evidence.layout import GAP, defused
from sourcefold.evidence.passages import stem
from sourcefold.model import UsageError
from sourcefold.text.cleaning import fold, shorten, tidy, words
from sourcefold.text.markdown import heading_title

_NUMBER = re.compile(r"(?:(?:section|chapter|appendix) )?((?:\d+|[a-z]|[ivx]+)(?:\.\d+)*)[.):]?(?: |$)")
_PAGE_WORD = re.compile(r"\b(?:pages?|pp?)\b\.?|[\[\]()]")
_RANGE = re.compile(r"\s*(?:[-–—]|\.\.|\bto\b)\s*")
_MOST_RANGES = 1000
_MOST_NAMED, _MOST_COMPARED = 12, 2000


def section_spans(document: Document, name: str) -> list[Span]:
    """The sections that `name` fits best: by title, number, some of its words, or `Parent > Title`."""
    if not document.headings:
        advice = "pages or a question" if document.pages else "a question"
        raise UsageError(f"the text has no headings, so it has no section {_shown(name)}; give {advice}")
    name = tidy(heading_title(name.lstrip("§ ")))
    # The document's own title often has the words of one of its sections.
    inner_headings = [each for each in document.headings if not document.is_title(each)]
    found = _named(inner_headings, name) or _named(document.headings[:1], name)
    if not found and " > " in name:
        outermost, *inner = name.split(" > ")
        found = _named(document.headings, outermost)
        for part in inner:
            within = set(found)
            found = _named([each for each in document.headings if within & {*each.path()[:-1]}], part)
    if not found:
        titles = list(dict.fromkeys(each.title for each in document.headings[:_MOST_COMPARED]))
        if nearest := get_close_matches(name, titles, n=3):
            raise UsageError(f"there is no section {_shown(name)}; did you mean {_listed(nearest)}?")
        outer = [each.title for each in sorted(document.headings, key=lambda each: each.level)]
        raise UsageError(f"there is no section {_shown(name)}; the outline has {_listed(outer)}")
    return _merged(sorted((each.start, each.end) for each in found))


def _named(headings: list[Heading], name: str) -> list[Heading]:
    # The blocks shorten long titles.
    folded, is_cut = fold(name.removesuffix(GAP)), name.endswith(GAP)
    own, number = _spaced(folded), _NUMBER.fullmatch(folded)
    tests: list[Callable[[str], object]] = [
        lambda title: title.startswith(folded) if is_cut else title == folded,
        lambda title: number and (found := _NUMBER.match(title)) and found[1] == number[1],
        lambda title: own.strip() and own in (_spaced(title), _spaced(_unnumbered(title))),
        lambda title: own.strip() and not folded.replace(".", "").isdigit() and own in _spaced(title),
    ]
    titles = [fold(each.title) for each in headings]
    found: list[Heading] = []
    for test in tests:
        # An abstract's own "Methods" must not hide the paper's "Materials and methods".
        level = min((each.level for each in found), default=inf)
        above = {outer for each in found for outer in each.path()}
        found += [
            each
            for each, title in zip(headings, titles, strict=True)
            if each.level < level and each not in above and test(title)
        ]
    return found


def _spaced(folded: str) -> str:
    return f" {' '.join(stem(word) or word for word in words(folded))} "


def _unnumbered(title: str) -> str:
    return title[found.end() :] if (found := _NUMBER.match(title)) else title


def page_spans(document: Document, written: str) -> list[Span]:
    """`3`, `3-5,9` or `12-`. A printed number, such as `iv`, serves where it cannot be a position."""
    if not (pages := document.pages):
        raise UsageError(
            "only a PDF has pages, and this text did not come from one; give a section or a question, "
            "or read the PDF's own link"
        )
    last = pages[-1].number
    printed = {page.label.lower(): page.number for page in reversed(pages) if page.label}

    def position(name: str, *, may_overrun: bool = False) -> int:
        number = int(name) if name.isdecimal() and len(name) < 10 else 0
        if 1 <= number <= last:
            return number
        if name in printed:
            return printed[name]
        if number and may_overrun:
            return last
        raise UsageError(
            f"there is no PDF page {_shown(name)}: the text has pages 1 to {last}; write 3, or 3-5,9"
        )

    items = re.split(r"[,;\s]+", _RANGE.sub("-", tidy(_PAGE_WORD.sub(" ", written.lower()))).strip(",; "))
    if len(items) > _MOST_RANGES:
        raise UsageError(f"give at most {_MOST_RANGES:,} pages or ranges")
    ranges = []
    for item in items:
        start, dash, end = (item, "", "") if item in printed else item.partition("-")
        first = position(start)
        final = position(end, may_overrun=True) if end else last if dash else first
        if final < first:
            raise UsageError(f"the pages {_shown(item)} run backwards")
        ranges.append(range(first, final + 1))
    ends = [*(page.start for page in pages[1:]), len(document.text)]
    wanted = (
        (page.start, end)
        for page, end in zip(pages, ends, strict=True)
        if any(page.number in each for each in ranges)
    )
    if not (spans := _merged(wanted)):
        raise UsageError(f"the PDF has no text on {_shown(written)}")
    return spans


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged


def _shown(name: str) -> str:
    return repr(defused(shorten(name, 60, GAP)))


def _listed(titles: list[str]) -> str:
    more = f" and {len(titles) - _MOST_NAMED:,} more" if len(titles) > _MOST_NAMED else ""
    return ", ".join(map(_shown, titles[:_MOST_NAMED])) + more
