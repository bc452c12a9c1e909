"""Markup to plain text, and text to words."""

from html import unescape

from sourcefold.text.folding import fold_characters
from sourcefold.text.markup import decode_entities as decode_entities
from sourcefold.text.markup import without_markup
from sourcefold.text.patterns import regex

# Fillers and selectors that Python calls printable, though they show nothing and can carry hidden text.
_BLANK = "\u034f\u115f\u1160\u3164\uffa0\U000e0100-\U000e01ef"
_MAY_BE_BLANK = regex(f"[{_BLANK}\u200c\u200d\ufe00-\ufe0f]")
# Those, and controls, bidirectional overrides, zero-width spaces, tag characters and lone surrogates.
_INVISIBLE = regex(
    "[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\xad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u206f"
    f"\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff\U000e0000-\U000e007f{_BLANK}]"
)
# Persian, Indic scripts and emoji are spelled with joiners and selectors, but never in runs or after ASCII.
_JOINER = "[\u200c\u200d\ufe00-\ufe0f]"
_STRAY_JOINERS = regex(f"{_JOINER}(?:{_JOINER}{{2,}}|(?<=[ -~].)(?!\u20e3){_JOINER}?)")

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""Scripts that are matched by runs of characters, not by words. Korean attaches particles to its words."""
_UNSPACED = regex(f"[{UNSPACED}]")
SIGNS = "\u0900-\u0963\u0966-\u0dff\u0e31-\u0e4e\u0eb1-\u0ecd\u0f71-\u0fbc\u102b-\u103e\u17b6-\u17d3"
"""Character ranges that hold the vowel signs and tone marks which `\\w` leaves out."""
_WORD = regex(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]+|[\u0900-\u0963\u0966-\u0dff\u0f71-\u0fbc]+)+")
_C1 = regex("[\x80-\x9f]")
_ASCII_WORD = regex(r"[a-z0-9]+")
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))
ASCII_WORDS = bytes(byte if bytes([byte]).isalnum() else 32 for byte in range(256)).lower()
"""For `bytes.translate`: ASCII's letters to lower case, and all but those and its digits to spaces."""
_SHORT = 100


def unusual(text: str) -> str:
    """A string with all the characters of `text` that are not printable ASCII, and few others.

    Finding them takes a fifth of the time of one regex pass, and in most text they are a handful.
    """
    if len(text) < _SHORT:
        return text
    rest = text.encode("utf-8", "surrogatepass").translate(None, _PRINTABLE_ASCII)
    return rest.decode("utf-8", "surrogatepass")


def tidy(text: str) -> str:
    """One line of visible text: white space collapsed, control and invisible characters removed."""
    odd = unusual(text)
    if odd.isprintable() and "  " not in text and (odd.isascii() or not _MAY_BE_BLANK.search(odd)):
        return text.strip()
    return " ".join((visible(text) if _INVISIBLE.search(odd) or _MAY_BE_BLANK.search(odd) else text).split())


def visible(text: str) -> str:
    """`text` without control and invisible characters; line breaks and tabs stay."""
    text = _INVISIBLE.sub("", text)
    return text if text.isascii() else _STRAY_JOINERS.sub("", text)


def plain(markup: str | None) -> str:
    """The text of an HTML, JATS or MathML fragment, on one line. `10<sup>6</sup>` is `10⁶`."""
    if not markup:
        return ""
    text = without_markup(markup)
    # As in HTML, these controls stand for the dashes and quotes that Windows-1252 has in their place.
    if not text.isascii() and _C1.search(unusual(text)):
        text = _C1.sub(lambda control: unescape(f"&#{ord(control[0])};"), text)
    return tidy(text)


def fold(text: str) -> str:
    """`text` with the differences of case, of Unicode form and of diacritics removed, in any script."""
    return text.lower() if text.isascii() else fold_characters(text, unusual(text))


def words(text: str) -> list[str]:
    """The folded words of `text`. In a script without spaces, each character is one."""
    return (_ASCII_WORD if text.isascii() else _WORD).findall(fold(text))


def is_unspaced(text: str) -> bool:
    return not text.isascii() and _UNSPACED.search(text) is not None


def shorten(text: str, max_chars: int, ending: str = "") -> str:
    """`text` cut at a word boundary, so that with `ending` it is at most `max_chars` long."""
    if len(text) <= max_chars:
        return text
    room = max_chars - len(ending)
    boundary = text.rfind(" ", room // 2, room + 1)
    return text[: boundary if boundary > 0 else room].rstrip() + ending


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{round(seconds, 2 if seconds < 10 else None):g} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{round(seconds / 3600, 1):g} h"
