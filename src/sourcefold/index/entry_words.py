"""The words of an entry's raw text, as a search folds them, at a small part of the cost of cleaning it."""

import re
from functools import lru_cache
from html import unescape
from itertools import groupby

from sourcefold.index.texts import Texts
from sourcefold.text.cleaning import ASCII_WORDS, decode_entities, fold, plain
from sourcefold.text.exponents import has_joints, without_joints
from sourcefold.text.patterns import regex

_ASCII = bytes(range(128))
# With a colon as `<`, the name of an element starts alike with and without a prefix.
_TAG_STARTS = bytes(range(256)).lower().replace(b":", b"<")
_JOINTS = (b"^", b"_(", b"_{")
# All but the punctuation, scripts and emoji that `fold` leaves without a Latin letter or a digit.
_MAY_FOLD_TO_ASCII = regex(
    "[^\xa0-\xa9\xab\xac\xae-\xb1\xb6\xb7\xbb\xbf\xd7\u0370-\u1aaf\u2000-\u200a\u200c\u200d\u2010-\u205f\u20ac"
    "\u2190-\u245f\u2500-\u27ff\u3000-\u31ff\u3400-\u9fff\uac00-\ud7ff\ufe0f\uff01-\uff0f\uff1a-\uff20"
    "\U0001f300-\U0001faff]"
)
_RARE_ENTITY = regex(rb"&(?!amp;|[lg]t;|quot;|nbsp;|#82[1-3]\d;|#0?3\d;|#x2\w;|#160;|[lr][sd]quo;)#?\w++;")
ELEMENT_NAMES = r"(?:[\w.-]++:)?(?:su[bp]|inf|math|su(?:b|per)script)"
# Elements that may stand inside a word, as in `CO<sub>2</sub>`. A footnote's link does not.
_INSIDE_A_WORD = regex(rf"</(?<!</a></){ELEMENT_NAMES}\s*>", re.I)
_NAME_STARTS = (b"<su", b"<inf", b"<math")
_OPENING_TAG = regex(rf"<{ELEMENT_NAMES}[\s>]".encode(), re.I)
_ELEMENT = rf"<({ELEMENT_NAMES})[\s>](?:[^<]++|<(?!/?\1[\s>]))*+(?:</\1\s*>)?"
_REST_OF_A_WORD = regex(rf"(?:[^<\s]++|{_ELEMENT}|<[^<>]*+>|<)*+".encode(), re.I)
_WORD_START = 200


def ascii_words(raw: list[bytes]) -> Texts:
    """For each text in UTF-8, every word that folds to ASCII, in lower case and between spaces.

    Few texts have a word that needs folding, so all are searched at once for the marks that show one.
    """
    texts, folded = Texts.of(raw), raw.copy()
    marks = texts.places(*_JOINTS) + _elements(texts)
    marks += [entity.start() for entity in _RARE_ENTITY.finditer(texts.whole) if _may_join_a_word(entity[0])]
    for character in set(_MAY_FOLD_TO_ASCII.findall(texts.whole.translate(None, _ASCII).decode())):
        needle = character.encode()
        if (letters := _letters(character)) is None:
            marks += texts.places(needle)
        else:
            for number in texts.holders(needle):
                folded[number] = folded[number].replace(needle, letters)
    for number, places in groupby(sorted(marks), texts.number_at):
        words = _words_at(raw[number], [place - texts.starts[number] for place in places])
        folded[number] += folded_text(words)
    return (texts if folded == raw else Texts.of(folded)).translated(ASCII_WORDS)


def _elements(texts: Texts) -> list[int]:
    """Where each subscript, exponent and formula starts."""
    whole = texts.whole
    names = texts.translated(_TAG_STARTS).places(*_NAME_STARTS)
    tags = (whole.rfind(b"<", max(0, at - _WORD_START), at + 1) for at in names)
    return [at for at in tags if at >= 0 and _OPENING_TAG.match(whole, at)]


def folded_text(raw: str) -> bytes:
    folded = fold(f" {plain(raw)} " if _INSIDE_A_WORD.search(raw) else decode_entities(raw))
    if has_joints(folded):
        # `m²` is found both as `m` and as `m2`.
        folded += " ".join(set(without_joints(folded).split()).difference(folded.split())) + " "
    return folded.encode(errors="replace")


def _words_at(raw: bytes, places: list[int]) -> str:
    """The words of `raw` that hold one of `places`. Folding all of it would be most of a search."""
    found, end = [b""], 0
    for place in places:
        if place >= end and (rest := _REST_OF_A_WORD.match(raw, place)):
            before = raw[max(end, place - _WORD_START) : place]
            # A space inside a tag does not part two words, nor does a line break before an element.
            start = before.rstrip().rfind(b" ")
            while (tag := before.rfind(b"<", 0, start + 1)) > before.rfind(b">", 0, start + 1):
                start = before.rfind(b" ", 0, tag)
            found.append(before[start + 1 :] + rest[0])
            end = rest.end()
    return b" ".join([*found, b""]).decode(errors="ignore")


@lru_cache(maxsize=4096)
def _letters(character: str) -> bytes | None:
    """What takes the character's place in any word. None if that depends on its neighbours, as for `²`."""
    folded = fold(character)
    return folded.encode() if fold(f"1{character}") == f"1{folded}" and "^" not in folded else None


@lru_cache(maxsize=1024)
def _may_join_a_word(entity: bytes) -> bool:
    character = unescape(entity.decode())
    if character.isascii():
        return character.isalnum() or character in "^_"
    return _MAY_FOLD_TO_ASCII.search(character) is not None
