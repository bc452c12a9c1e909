"""The numbers that a text states, in digits or in words."""

from collections.abc import Iterable

from sourcefold.text.patterns import regex

_ROMAN = "i ii iii iv v vi vii viii ix x xi xii"
_SERIES = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen",
    _ROMAN,
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
# Two to ten in other languages, whose words for one are articles. "-" replaces a word that is English too.
_ABROAD = (
    "zwei drei vier funf sechs sieben acht neun zehn",
    "deux trois quatre cinq six - huit neuf dix",
    "dos tres cuatro cinco seis siete ocho nueve diez",
    "- tre quattro cinque sei sette - nove dieci",
)
ROMAN = frozenset(_ROMAN.split())
NUMBER_WORDS = {
    **{word: str(value) for names in _SERIES for value, word in enumerate(names.split(), 1)},
    **{word: str(value) for names in _ABROAD for value, word in enumerate(names.split(), 2)},
    **{word: f"{value}0" for value, word in enumerate(_TENS.split(), 2)},
}

_HAN_DIGITS = dict(zip("〇零一二两兩三四五六七八九", "0012223456789", strict=True))
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000}
_HAN = "".join([*_HAN_DIGITS, *_HAN_UNITS])
# Alone, 一 is part of many words ("further", "unify"), and a number only before a counter.
_NUMBER = regex(rf"\d+(?:[.,·]\d+)?|(?!一(?![{_HAN}人名个個死年月万萬亿億]))[{_HAN}]{{1,12}}|[万萬亿億]")
# The comma of 4,103, the century that "COVID-19" and "VLDB '99" leave out, and what marks the 6 of 10^6.
_OPTIONAL = regex(r"(?<=\d),(?=\d{3}\b)|(?<![\d,.])(?:19|20)(?=\d\d\b)|(?<=\d)(?:\^[{(]?|\()(?=\d)")
_SIGNS = str.maketrans(",·萬億", "..万亿")


def numbers_in(text: str, words: Iterable[str]) -> set[str]:
    """`text` has no capitals or accents, and `words` are its words."""
    found = {NUMBER_WORDS[word] for word in NUMBER_WORDS.keys() & words}
    if _NUMBER.search(text):
        for number in _NUMBER.findall(_OPTIONAL.sub("", text)):
            found.add((_han_value(number) if number[0] in _HAN else number.translate(_SIGNS)).lstrip("0"))
    return found


def _han_value(numeral: str) -> str:
    total, digits = 0, ""
    for character in numeral:
        if character in _HAN_UNITS:
            total, digits = total + int(digits or 1) * _HAN_UNITS[character], ""
        else:
            digits += _HAN_DIGITS[character]
    return str(total + int(digits or 0))
