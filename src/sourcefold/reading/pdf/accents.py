"""Accents that a PDF draws as characters of their own, over or under their letters."""

import re
import unicodedata
from itertools import chain

import pypdfium2 as pdfium

MOVED = "\ufde0"
"""Stands where an accent was. Unicode sets it aside for a program's own use."""

_COMBINING = dict(
    zip(
        "`´ˆ^˜~¯ˉ˘˙¨˚˝ˇ¸˛",
        "\u0300\u0301\u0302\u0302\u0303\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{re.escape(''.join(_COMBINING))}]")
_DOTLESS = {"ı": "i", "ȷ": "j"}
# PDFium orders the pieces of a line by where they start, so an accent may come a line's length late.
_FARTHEST = 120
# ASCII's accents are mostly signs in code, and too many to search that far for each.
_NEAR = 3


def attach_accents(page: pdfium.PdfTextPage, text: str) -> tuple[str, dict[int, str]]:
    """`text` without the accents that stand on a letter, and those letters, accented, by their index."""
    accented: dict[int, str] = {}
    moved = []
    for found in _ACCENT.finditer(text):
        if (at := _letter_under(page, text, found.start())) is not None:
            letter = accented.get(at) or _DOTLESS.get(text[at], text[at])
            accented[at] = unicodedata.normalize("NFC", letter + _COMBINING[found[0]])
            moved.append(found.start())
    if moved:
        characters = list(text)
        for at in moved:
            characters[at] = MOVED
        text = "".join(characters)
    return text, accented


def _letter_under(page: pdfium.PdfTextPage, text: str, accent: int) -> int | None:
    left, bottom, right, top = page.get_charbox(accent)
    x, y = (left + right) / 2, (bottom + top) / 2
    is_lone = text[accent - 1 : accent].isspace()
    reach = _NEAR if text[accent].isascii() and not is_lone else _FARTHEST
    for at in chain(
        range(accent + 1, min(accent + 1 + _NEAR, len(text))),
        range(accent - 1, max(accent - reach, 0) - 1, -1),
    ):
        if text[at].isalpha() and text[at] not in _COMBINING:
            left, bottom, right, top = page.get_charbox(at)
            margin, height = (right - left) * 0.15, top - bottom
            below = height * 0.5 if text[accent] in "¸˛" else -height * 0.5
            if left - margin < x < right + margin and bottom - below < y < top + height * 0.6:
                return at
    return None
