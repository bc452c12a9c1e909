"""The words of an entry's raw text, as a search folds them, at a small part of the cost of cleaning it."""

import re
from collections import defaultdict
from functools import lru_cache
from html import unescape

from sourcefold.index.texts import Texts
from sourcefold.text.cleaning import ASCII_WORDS, decode_entities, fold, plain
from sourcefold.text.exponents import has_joints, without_joints
from sourcefold.text.patterns import regex

_ASCII = bytes(range(128))
_LOWER_CASE = bytes(range(256)).lower()
_JOINTS = ("^", "_(", "_{")
# All but the punctuation, scripts and emoji that `fold` leaves without a Latin letter or a digit.
_MAY_FOLD_TO_ASCII = regex(
    "[^\xa0-\xa9\xab\xac\xae-\xb1\xb6\xb7\xbb\xbf\xd7\u0370-\u1aaf\u2000-\u200a\u200c\u200d\u2010-\u205f\u20ac"
    "\u2190-\u245f\u2500-\u27ff\u3000-\u31ff\u3400-\u9fff\uac00-\ud7ff\ufe0f\uff01-\uff0f\uff1a-\uff20"
    "\U0001f300-\U0001faff]"
)
_RARE_ENTITY = regex(rb"&(?!amp;|[lg]t;|quot;|nbsp;|#82[1-3]\d;|#0?3\d;|#x2\w;|#160;|[lr][sd]quo;)#?\w++;")
_NAMES = r"(?:[\w.-]++:)?(?:su[bp]|inf|math|su(?:b|per)script)"
# Elements that may stand inside a word, as in `CO<sub>2</sub>`. A footnote's link does not.
_INSIDE_A_WORD = re.compile(rf"</(?<!</a></){_NAMES}\s*>", re.I)
_REST_OF_A_WORD = r"(?:<[^<>]*+>|\S)*+"
_ELEMENT = regex(rf"<({_NAMES})[\s>](?:[^<]++|<(?!/?\1[\s>]))*+(?:</\1\s*>)?{_REST_OF_A_WORD}", re.I)
_CLOSING_TAG = re.compile(_INSIDE_A_WORD.pattern.encode())
_NAME_STARTS = [before + name for before in (b"</", b":") for name in (b"su", b"inf", b"math")]
_WORD_START = 200


def ascii_words(raw: list[str]) -> Texts:
    """For each text, every word that folds to ASCII, in lower case and between spaces.

    Few texts have a word that needs folding, so all are searched at once for the characters that show one.
    """
    encoded = [text.encode(errors="replace") for text in raw]
    texts = Texts(encoded)
    marks: defaultdict[int, set[str]] = defaultdict(set)
    for joint in _JOINTS:
        for number in texts.holders(joint.encode()):
            marks[number].update(_JOINTS)
    for found in _RARE_ENTITY.finditer(texts.whole):
        if _may_be_a_letter(entity := found[0].decode()):
            marks[texts.number_at(found.start())].add(entity)
    for character in set(_MAY_FOLD_TO_ASCII.findall(texts.whole.translate(None, _ASCII).decode())):
        needle, letters = character.encode(), _letters(character)
        for number in texts.holders(needle):
            if letters is None:
                marks[number].add(character)
            else:
                encoded[number] = encoded[number].replace(needle, letters)
    for number, own in marks.items():
        any_mark = "|".join(map(re.escape, sorted(own)))
        encoded[number] += _words_at(raw[number], re.compile(f"(?:{any_mark}){_REST_OF_A_WORD}"))
    for number in _with_elements(texts.translated(_LOWER_CASE)):
        encoded[number] += _words_at(raw[number], _ELEMENT)
    return Texts(encoded).translated(ASCII_WORDS)


def _with_elements(texts: Texts) -> set[int]:
    """Those that hold a subscript, an exponent or a formula."""
    whole = texts.whole
    places = (at for start in _NAME_STARTS for at in texts.places(start))
    return {
        texts.number_at(at)
        for at in places
        if _CLOSING_TAG.match(whole, whole.rfind(b"<", max(0, at - _WORD_START), at + 1))
    }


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
