"""A document cut into the pieces from which passages are chosen."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sourcefold.evidence.document import Document
from sourcefold.evidence.tokens import fits

_SHORTEST, _LONGEST = 40, 400
_NOT_AN_ABBREVIATION = r"(?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|No|vs|al)\.)(?<!\b(?:Mrs|Fig|e\.g|i\.e)\.)"
# A lower-case letter after a stop or a line break continues the sentence, as in a PDF's wrapped lines.
_STOP = (
    rf"""[.!?]{_NOT_AN_ABBREVIATION}["'”’»)\]]*+(?=\s++[^a-z])"""
    r"|[。！？।۔؟።။][」』”’）]*+|\n(?![a-z])|\Z"
)
_SENTENCE = re.compile(
    rf"\S(?:.{{{_SHORTEST},{_LONGEST}}}?(?:{_STOP})|.{{0,{_LONGEST}}}(?!\S)|.{{{_LONGEST}}})", re.S
)
_LINES = re.compile(rf"[^\n](?:.{{0,{_LONGEST}}}(?=\n|\Z)|.{{{_LONGEST}}})", re.S)
_ROW = re.compile(r".+")


class Unit(NamedTuple):
    start: int
    end: int
    kind: Literal["part", "whole", "row", "heading", "header"] = "part"
    """A `part` may be cut further. A `heading` or a table's `header` is shown with what it introduces."""


def units(document: Document, largest: int) -> Iterator[Unit]:
    """Sentences and table rows, and code blocks and formulas whole if they are within `largest` tokens."""
    text = document.text

    def parts(pattern: re.Pattern[str], start: int, end: int) -> Iterator[Unit]:
        return (Unit(*found.span()) for found in pattern.finditer(text, start, end))

    for span in document.selected:
        for block in document.blocks_within(*span):
            kind, start, end = block
            if kind == "prose":
                yield from parts(_SENTENCE, start, end)
            elif kind == "heading":
                yield Unit(start, end, "heading" if document.introduces(start) else "part")
            elif kind == "table":
                [(_, body)] = document.frame_of(block)
                yield Unit(start, body, "header" if body < end else "part")
                for row in _ROW.finditer(text, body, end):
                    if fits(row[0], largest):
                        yield Unit(*row.span(), "row")
                    else:
                        yield from parts(_SENTENCE, *row.span())
            elif kind != "page":
                if fits(text[start:end], largest):
                    yield Unit(start, end, "whole")
                else:
                    yield from parts(_LINES, start, end)
