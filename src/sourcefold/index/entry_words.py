"""The words of an entry's raw text, as a search folds them, at a small part of the cost of cleaning it."""

import re
from functools import lru_cache
from html import unescape

from sourcefold.text.cleaning import decode_entities, fold, plain
from sourcefold.text.exponents import has_joints, without_joints

_ASCII = bytes(range(128))
# All but the punctuation, scripts and emoji that `fold` leaves without a Latin letter or a digit.
_MAY_FOLD_TO_ASCII = re.compile(
    "[^\xa0-\xa9\xab\xac\xae-\xb1\xb6\xb7\xbb\xbf\xd7\u0370-\u1aaf\u2000-\u200a\u200c\u200d\u2010-\u205f\u20ac"
    "\u2190-\u245f\u2500-\u27ff\u3000-\u31ff\u3400-\u9fff\uac00-\ud7ff\ufe0f\uff01-\uff0f\uff1a-\uff20"
    "\U0001f300-\U0001faff]"
)
_RARE_ENTITY = re.compile(
    r"&(?!amp;|[lg]t;|quot;|nbsp;|#82[1-3]\d;|#0?3\d;|#x2\w;|#160;|[lr][sd]quo;)#?\w++;"
)
_NAMES = r"(?:[\w.-]++:)?(?:su[bp]|inf|math|su(?:b|per)script)"
# Elements that may stand inside a word, as in `CO<sub>2</sub>`. A footnote's link does not.
_INSIDE_A_WORD = re.compile(rf"</(?<!</a></){_NAMES}\s*>", re.I)
_REST_OF_A_WORD = r"(?:<[^<>]*+>|\S)*+"
_ELEMENT = re.compile(rf"<({_NAMES})[\s>](?:[^<]++|<(?!/?\1[\s>]))*+(?:</\1\s*>)?{_REST_OF_A_WORD}", re.I)
ELEMENT_NAMES = (b" sub ", b" sup ", b" inf ", b" math ", b"script ")
"""An entry whose ASCII words have none of these needs no `words_with_elements`."""
_WORD_START = 200


def ascii_text(raw: str) -> bytes:
    """Bytes in which every word of `raw` that folds to ASCII stands in ASCII, in any case."""
    encoded = raw.encode(errors="replace")
    marks = ["^", "_(", "_{"] if has_joints(raw) else []
    if "&" in raw:
        marks += filter(_may_be_a_letter, set(_RARE_ENTITY.findall(raw)))
    if not raw.isascii():
        for character in set(_MAY_FOLD_TO_ASCII.findall(encoded.translate(None, _ASCII).decode())):
            if (letters := _letters(character)) is None:
                marks.append(character)
            else:
                encoded = encoded.replace(character.encode(), letters)
    if not marks:
        return encoded
    any_mark = "|".join(map(re.escape, sorted(marks)))
    return encoded + _words_at(raw, re.compile(f"(?:{any_mark}){_REST_OF_A_WORD}"))


def words_with_elements(raw: str) -> bytes:
    """The words that hold a subscript, an exponent or a formula."""
    return _words_at(raw, _ELEMENT) if _INSIDE_A_WORD.search(raw) else b""


def folded_text(raw: str) -> bytes:
    folded = fold(f" {plain(raw)} " if _INSIDE_A_WORD.search(raw) else decode_entities(raw))
    if has_joints(folded):
        # `m²` is found both as `m` and as `m2`.
        folded += " ".join(set(without_joints(folded).split()).difference(folded.split())) + " "
    return folded.encode(errors="replace")


def _words_at(raw: str, pattern: re.Pattern[str]) -> bytes:
    """The words whose ends `pattern` matches, folded. Folding all of `raw` would be most of a search."""
    found, end = [], 0
    while match := pattern.search(raw, end):
        before = raw[max(end, match.start() - _WORD_START) : match.start()]
        # A space inside a tag does not part two words, nor does a line break before an element.
        start = before.rstrip().rfind(" ")
        while (tag := before.rfind("<", 0, start + 1)) > before.rfind(">", 0, start + 1):
            start = before.rfind(" ", 0, tag)
        found.append(before[start + 1 :] + match[0])
        end = match.end()
    return folded_text(f" {' '.join(found)} ")


@lru_cache(maxsize=4096)
def _letters(character: str) -> bytes | None:
    """What takes the character's place in any word. None if that depends on its neighbours, as for `²`."""
    folded = fold(character)
    return folded.encode() if fold(f"1{character}") == f"1{folded}" and "^" not in folded else None


@lru_cache(maxsize=1024)
def _may_be_a_letter(entity: str) -> bool:
    character = unescape(entity)
    return character.isalnum() if character.isascii() else _MAY_FOLD_TO_ASCII.search(character) is not None
