"""The text of a PDF's page as runs: pieces of a line in one font, with their size and place."""

import re
from collections import defaultdict
from collections.abc import Iterator
from ctypes import c_double, create_string_buffer
from itertools import groupby
from math import hypot
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from sourcefold.reading.pdf.accents import MOVED, attach_accents
from sourcefold.reading.pdf.fonts import Font, font_named

_WORD = re.compile(rf"[^ \r\n{MOVED}]+")
# PDFium puts one of these in the place of a hyphen that ends a line.
_HYPHENS = re.compile("(?<=\\w)[\ufffe\x02]")
_LETTER = re.compile("[a-z]")
_ENOUGH_LETTERS = 10


class Run(NamedTuple):
    """Places are measured along the text's own direction and across it, so turned text is like any other."""

    text: str
    gap: str
    """The white space that PDFium found before it."""
    font: Font
    size: float
    left: float
    right: float
    baseline: float
    direction: tuple[float, float]


def runs_of(page: pdfium.PdfTextPage) -> list[Run]:
    text = _characters(page)
    text, accented = attach_accents(page, text)
    matrix, box, x, y = raw.FS_MATRIX(), raw.FS_RECTF(), c_double(), c_double()
    handle, runs, last_end = page.raw, [], 0
    for font, start, end in _with_fonts(page, text):
        raw.FPDFText_GetMatrix(handle, start, matrix)
        raw.FPDFText_GetCharOrigin(handle, start, x, y)
        raw.FPDFText_GetLooseCharBox(handle, end - 1, box)
        scale = hypot(matrix.a, matrix.b) or 1.0
        cos, sin = round(matrix.a / scale, 2), round(matrix.b / scale, 2)
        # Many producers set every font at size 1 and scale it.
        size = abs(raw.FPDFText_GetFontSize(handle, start) * (matrix.d * cos - matrix.c * sin))
        right = max(box.left * cos, box.right * cos) + max(box.top * sin, box.bottom * sin)
        left, baseline = x.value * cos + y.value * sin, y.value * cos - x.value * sin
        written = (
            "".join(accented.get(at, text[at]) for at in range(start, end)) if accented else text[start:end]
        )
        runs.append(
            Run(
                font.decode(written),
                text[last_end:start],
                font,
                size or 1.0,
                left,
                right,
                baseline,
                (cos, sin),
            )
        )
        last_end = end
    return runs


def _characters(page: pdfium.PdfTextPage) -> str:
    """One for each of PDFium's indexes. The text that it gives leaves some out, and pairs surrogates."""
    count = page.count_chars()
    text: str = page.get_text_range()
    if len(text) != count:
        codes = (raw.FPDFText_GetUnicode(page.raw, at) for at in range(count))
        text = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
    return _HYPHENS.sub(
        lambda found: "-" if raw.FPDFText_IsHyphen(page.raw, found.start()) else found[0], text
    )


def _spans(handle: Any, text: str) -> Iterator[tuple[int, int]]:
    """The stretches that one text object draws. Asking at each word's end saves most of the calls."""

    def owner(at: int) -> bytes:
        return bytes(raw.FPDFText_GetTextObject(handle, at))

    start, end, current = 0, 0, None
    for word in _WORD.finditer(text):
        first, last = word.span()
        if first == end + 1 and text[end] == " " and owner(last - 1) == current:
            end = last
            continue
        if end:
            yield start, end
        start, end, current = first, last, owner(last - 1)
        if owner(first) != current:
            *others, (start, end) = (
                (each[0], each[-1] + 1)
                for each in (list(places) for _, places in groupby(range(first, last), owner))
            )
            yield from others
    if end:
        yield start, end


def _with_fonts(page: pdfium.PdfTextPage, text: str) -> list[tuple[Font, int, int]]:
    fonts: dict[bytes, Font] = {}
    letters: defaultdict[bytes, dict[str, int]] = defaultdict(dict)
    spans = []
    for start, end in _spans(page.raw, text):
        own = raw.FPDFTextObj_GetFont(raw.FPDFText_GetTextObject(page.raw, start))
        key = bytes(own)
        if (fonts.get(key) or fonts.setdefault(key, _font(own))).is_bitmap:
            letters[key] |= {found[0]: found.start() for found in _LETTER.finditer(text, start, end)}
        spans.append((key, start, end))
    # Without a name, only the letters' widths tell a typewriter's font.
    for key, places in letters.items():
        widths = [(box := page.get_charbox(at, loose=True))[2] - box[0] for at in places.values()]
        if len(widths) >= _ENOUGH_LETTERS and 0 < 0.85 * max(widths) < min(widths):
            fonts[key] = fonts[key]._replace(fixed_width=True)
    return [(fonts[key], start, end) for key, start, end in spans]


def _font(handle: Any) -> Font:
    name = create_string_buffer(256)
    raw.FPDFFont_GetBaseFontName(handle, name, len(name))
    return font_named(name.value.decode("latin-1"), max(0, raw.FPDFFont_GetFlags(handle)))
