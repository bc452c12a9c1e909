"""The small differences that make two similar titles different works."""

from itertools import pairwise

from sourcefold.matching.alphabet import unaccented
from sourcefold.matching.numerals import NUMBER_WORDS, numbers_in
from sourcefold.text.patterns import regex

_NOTICE = regex(
    r"^\W*(?:(?:author|publisher)'?s?'? )?(?:errat(?:um|a)|corrigend(?:um|a)|addendum|retraction"
    r"|correction(?= to| for|\s*[:.])|expression of concern|reply|rejoinder|letter (?:by|regarding)"
    r"|response(?=:| to (?:[\"“'‘]|comment|letter))|comment(?:s|ary)?(?= on|:)|re(?=:)"
    r"|supplementary (?:material|data)|decision letter|reviewer #\d|editor's evaluation"
    r"|(?:preregistration|slides|video abstract)(?=:))\b"
    # Whatever names another work after a preposition is about that work: 'Slides for "…"', "Daten zu: …".
    r"|^(?:\S+ ){1,6}(?:for|from|of|on|to|with|zu|fur|de|pour|para)(?: ?:| [\"“«].{20,}[\"”»]\W*$)"
    r"|(?:[:.(-] ?(?:erratum|corrigendum|correction|comment|rejoinder)|\breply)\W*$"
    # Web of Science and Embase follow an erratum's title with the place of the article.
    r"|\(vol \d+, pg | \(\d{4}\) \d+[^)]*\)\)\W*$"
)
_SEQUEL = regex(r"\b(?:revisited|follow.?up|an update|(?:study|trial) protocol|protocol for an?)\b")
_DIVISIONS = frozenset(
    {"part", "pt", "vol", "volume", "chapter", "episode", "teil", "partie", "parte", "tome", "book", "paper"}
)
_NEGATIONS = frozenset(
    """
    not no never without cannot neither nicht kein keine keinen ohne pas sans jamais nunca nao niet geen nie
    inte ikke nem degil tidak khong не нет ні لا لن لم ليس לא नहीं
    """.split()  # noqa: SIM905
)
# Not in "non-profit", nor in the Chinese for "future", "very", "Africa", "constantly" or "drone".
_OTHER_NEGATION = regex(
    r"n't\b|\bnon |不(?![断斷仅僅动動])|未(?![来來])|(?<![南中])非(?![常洲])|[无無](?!人[机機]|[线線锡])"
    r"|(?<![是能])否|[没沒勿]|ない|なかっ|ません|せず|されず|[않못없]|아니|아냐|(?<!\S)안(?!\S)"
)
_DECIMAL = regex(r"\d+\.\d\d?(?![\d.])")
_NEGATIVE = regex(r"(?:(\d{1,9})⁻| [-−])([\d⁰¹²³⁴-⁹]+)")
_BELOW = regex(r"[<≤]( ?\d+)")
_POSITIVE = regex(r"\w+(?=[+⁺] )")


def signs_conflict(a: str, b: str) -> bool:
    """Whether the punctuation that titles are compared without matters: 2.5 and 25, 10⁻⁶ and 10⁶."""
    return a != b and (_has_other_sign(a, b) or _has_other_sign(b, a))


def _has_other_sign(text: str, other: str) -> bool:
    changed = []
    if "+" in text or "⁺" in text:
        changed += [f"{word}{sign} " for word in _POSITIVE.findall(text) for sign in "-−–⁻"]
    if "⁻" in text or "−" in text or " -" in f" {text}":
        changed += [f" {base}{power} " for base, power in _NEGATIVE.findall(f" {text}")]
    if "<" in text or "≤" in text:
        changed += [sign + bound for bound in _BELOW.findall(text) for sign in ">≥"]
    if "." in text[:-1]:
        changed += [f" {number.replace('.', '')}" for number in _DECIMAL.findall(text)]
    return any(each in f" {other} " and each not in f" {text} " for each in changed)


class Marks:
    __slots__ = ("negations", "notice", "numbers", "parts", "sequel")

    def __init__(self, title: str, words: list[str]) -> None:
        text = unaccented(title)
        self.notice = _NOTICE.search(text) is not None
        self.sequel = _SEQUEL.search(text) is not None
        self.negations = sum(map(_NEGATIONS.__contains__, words))
        if "n't" in text or "non " in text or not text.isascii():
            self.negations += len(_OTHER_NEGATION.findall(text))
        self.numbers = numbers_in(text, words)
        self.parts: set[str] = set()
        if not _DIVISIONS.isdisjoint(words):
            self.parts = {
                NUMBER_WORDS.get(label, label)
                for name, label in pairwise(words)
                if name in _DIVISIONS
                and (label in NUMBER_WORDS or label.isdigit() or (name == "part" and len(label) == 1))
            }
