"""One spelling for all the ways of writing a word that a search treats alike."""

import unicodedata
from functools import lru_cache
from html import unescape

from sourcefold.text.exponents import END_OF_EXPONENT
from sourcefold.text.patterns import regex

# Accents, Arabic's and Hebrew's optional points, and the invisible characters that may stand inside a
# word. The vowel signs of Indic scripts and Thai, and Japanese voicing marks, make other words and stay.
_DIACRITIC = regex(
    "[\xad\u02bb\u02be\u02bf\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u0730-\u074a\u1ab0-\u1aff"
    "\u1dc0-\u1dff\u200b\u200e\u200f\u2060\u20d0-\u20ff\ufe00-\ufe0f\ufe20-\ufe2f\ufeff]"
)
# Letters that Unicode does not take apart, as people type them without the key.
_TYPED_AS = {"æ": "ae", "œ": "oe", "þ": "th", "ð": "d", "ı": "i", "ŋ": "n", "ə": "e", "ʼ": "'", "ٱ": "ا"}
_WITH_A_STROKE = regex(r"LATIN SMALL LETTER ([A-Z]) WITH ")
# Without their marks these would mean something else: й is not и, and ≠ is not =.
_KEPT_WHOLE = "й≠"
_MAY_COMBINE = regex("[\u0306\u0338\u0900-\u0dff\u1025\u1160-\u11ff\u3099\u309a\uff9e\uff9f]")

# Temporary marks around exponents and before subscripts, replaced once the whole text is folded.
_OPENS, _CLOSES, _APART = "\ufdd0", "\ufdd1", "\ufdd2"
_AFTER_A_DIGIT = regex(rf"{_APART}(?<=\d.)(?<!{_APART}\d.)")
_FEW = 24


def fold_characters(text: str, unusual: str) -> str:
    """`text` folded, given a string that has all its characters beyond ASCII.

    An exponent follows a caret, and a subscript or fraction is parted from a digit before it:
    `10⁶` starts `10^6`, `CO₂` is `co2` and `2½` is `2 1⁄2`.
    """
    distinct = set(unusual)
    combining = _MAY_COMBINE.search("".join(distinct))
    if combining:
        text = _composed(text)
        distinct = set(text)
    changes = {each: folded for each in distinct if each > "\x7f" and (folded := _folded(each)) != each}
    if len(changes) <= _FEW:
        for character, folded in changes.items():
            text = text.replace(character, folded)
    else:
        text = text.translate(str.maketrans(changes))
    # Only ASCII is left to lower, which is much quicker in bytes.
    text = text.encode(errors="surrogatepass").lower().decode(errors="surrogatepass")
    if _OPENS in text:
        text = text.replace(_CLOSES + _OPENS, "").replace(_OPENS, "^").replace(_CLOSES, END_OF_EXPONENT)
    if _APART in text:
        text = _AFTER_A_DIGIT.sub(" ", text).replace(_APART, "")
    return _composed(text) if combining else text


def _composed(text: str) -> str:
    # In pieces, because normalising is quadratic in a run of combining marks.
    return "".join([unicodedata.normalize("NFC", text[at : at + 2000]) for at in range(0, len(text), 2000)])


@lru_cache(maxsize=16384)
def _folded(character: str) -> str:
    if character < "\xa0":  # A control that `plain` reads as Windows-1252 does.
        character = unescape(f"&#{ord(character)};") or character
    if character.lower() in _KEPT_WHOLE:
        return character.lower()
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    folded = unicodedata.normalize("NFC", "".join(map(_without_a_stroke, _DIACRITIC.sub("", parts))))
    form = unicodedata.decomposition(character)
    if form.startswith("<super>"):
        return _OPENS + folded + _CLOSES
    return _APART + folded if form.startswith(("<sub>", "<fraction>")) and folded[:1].isdigit() else folded


def _without_a_stroke(letter: str) -> str:
    base = _WITH_A_STROKE.match(unicodedata.name(letter, ""))
    return base[1].lower() if base else _TYPED_AS.get(letter, letter)
