"""What a font's name tells of its style, and of what its characters mean."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from sourcefold.text.cleaning import visible

_ITALIC, _FORCE_BOLD = 1 << 6, 1 << 18
_BOLD_NAME = re.compile(
    r"(?i:bold|black|heavy|demi|-medi(?!um))|^(?:CM|SF|EC)(?:SS)?(?:BX|SX|B\d)|[.-]B[dI]?(?:$|\+)|T[BX]I?$"
)
_ITALIC_NAME = re.compile(r"(?i:ital|obli|slant)|^(?:CM|SF|EC)(?:BX)?(?:TI|SL)|[.-]B?It?(?:$|\+)")
_FIXED_NAME = re.compile(
    r"(?i:mono(?!type)|courier|consol|menlo|monl|typewriter|(?<!uni)code)|^(?:CM|SF|EC)\w{0,2}TT|^t1?xtt"
)

_LIGATURES = dict(zip("ﬀﬁﬂﬃﬄ", ("ff", "fi", "fl", "ffi", "ffl"), strict=True))
# A font from TeX that has no table of Unicode values gives its own codes, which are these.
_TEX_LIGATURES = re.compile(r"[\x1b-\x1f](?=[a-z])|(?<=[A-Za-z])[\x1b-\x1f]|[\x0b\x0c\x0e](?=[a-z]{2})")
_TEX_LETTERS = dict(
    zip("\x1b\x1c\x1d\x1e\x1f\x0b\x0c\x0e", ["ff", "fi", "fl", "ffi", "ffl", "ff", "fi", "ffi"], strict=True)
)
_TEX_PUNCTUATION = str.maketrans("\x10\x11\x12\x13\x14\x15\x16", "“”„«»–—")
_WORDED = re.compile("[A-Za-z0-9]")
# It may be a minus or a dash, and without a mark in its place `5–10` would be `510`.
_UNKNOWN_SIGN = re.compile("[\0-\x1f]")
_SYMBOL_FONTS = {"CMSY": ("CMSY", "CMBSY", "LMMathSymbols"), "CMEX": ("CMEX", "LMMathExtension")}
_MATH_ITALIC = ("CMMI", "LMMathItalic")
_TEX_VARIABLES = str.maketrans("\x0f`", "ϵℓ")
_TEX_SYMBOLS: dict[str, Mapping[int, int | None]] = {
    "CMSY": str.maketrans("016hik", "′∞\u0338⟨⟩‖", "7"),
    "CMEX": str.maketrans(
        '\0\1\2\3\x08\t\x0c\x10\x11\x12\x13\x14\x15\x1a\x1b!"#hinoPXQYRZpqrs',
        "()[]{}|()()[]{})[][]{}∑∑∏∏∫∫√√√√",
    ),
}
_UNUSUAL = re.compile("[^ -~]")
_AS_TEXT = str.maketrans(_LIGATURES | dict.fromkeys("\t\n\x0b\x0c\r\x1c\x1d\x1e\x85\xa0\u2028\u2029", " "))


class Font(NamedTuple):
    bold: bool
    italic: bool
    fixed_width: bool
    symbols: str
    """The family of TeX's symbol fonts that it belongs to, if any."""
    is_math_italic: bool
    is_bitmap: bool
    """Such a font has no name, and TeX makes most of them."""

    def decode(self, text: str) -> str:
        """Without this, a prime is `0` and `≠` is `6=`."""
        if self.symbols:
            text = text.translate(_TEX_SYMBOLS[self.symbols])
        elif self.is_math_italic:
            text = text.translate(_TEX_VARIABLES)
        if not _UNUSUAL.search(text):
            return text
        text = _TEX_LIGATURES.sub(lambda code: _TEX_LETTERS[code[0]], text)
        if self.is_bitmap and _WORDED.search(text):
            text = text.translate(_TEX_PUNCTUATION)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = re.sub("\xad$", "-", text).translate(_AS_TEXT)
        return visible(text if self.symbols == "CMEX" else _UNKNOWN_SIGN.sub("\ufffd", text))


@lru_cache(maxsize=1024)
def font_named(name: str, flags: int) -> Font:
    name = re.sub(r"^[A-Z]{6}\+", "", name)
    return Font(
        bold=bool(flags & _FORCE_BOLD or _BOLD_NAME.search(name)),
        italic=bool(flags & _ITALIC or _ITALIC_NAME.search(name)),
        fixed_width=bool(_FIXED_NAME.search(name)),
        symbols=next((family for family, names in _SYMBOL_FONTS.items() if name.startswith(names)), ""),
        is_math_italic=name.startswith(_MATH_ITALIC),
        is_bitmap=not name,
    )
