"""Whether two words are one word, spelled in two ways."""

from functools import lru_cache

from sourcefold.matching.numerals import NUMBER_WORDS
from sourcefold.text.patterns import regex

NO_VOWELS = str.maketrans("", "", "aeiou")
# British spellings and their American forms. Each is narrow enough to keep "four" from "for".
_AMERICAN = [
    (regex(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=[a-z]{3}[iy])s(?=e|ing|a[bt])", "z"),
        (r"(?<=[a-z]{2})our|(?<=^m)ou(?=l[dt])", lambda found: found[0].replace("u", "")),
        (r"(?<=[btv])re(?=s?$)", "er"),
        (r"(?<=[btv])red$", "ered"),
        (r"[ao]e(?=[a-z]{3}|a)", "e"),
        (r"(?<=[a-z]{2}[aeo])ll|(?<=fi|ti)ll(?=ment|s?$)|(?<=i)ll(?=ful)", "l"),
        (r"(?<=og)ue(?=s?$)|(?<=gram)me(?=s?$)|(?<=dg)e(?=ment)|(?<=ag)e(?=ing)|(?<=alumin)i", ""),
        (r"(?<=focus)s|(?<=bias)s|(?:(?<=logic)|(?<=graphic)|(?<=metric))al$", ""),
        (r"(?<=[a-z]{3}[ei])([rt])\1(?=ed$|ing$)", r"\1"),
        (r"(?<=[a-z]{3}en)c(?=es?$)", "s"),
        (r"sulph", "sulf"),
        (r"^(?:leuc|scep)", lambda found: found[0].replace("c", "k")),
        (r"^grey", "gray"),
        (r"^tyre", "tire"),
        (r"^artef", "artif"),
        (r"^practiz", "practic"),
        (r"^plough", "plow"),
    )
]
_INFLECTIONS = (
    *(("s", ""), ("ies", "y"), ("ae", "a"), ("ed", "e"), ("ing", "e")),
    *((f"{end}es", end) for end in "hosxz"),
)
# Müller and Mueller; Zelensky, Zelenskyy and Zelenskii.
_TRANSLITERATED = regex(r"(?<=[aou])e(?=[a-z]{3})|(?<=sk)[iyj]+$")
_ORDINAL_ENDING = regex(r"(?<=\d)(?:st|nd|rd|th)$")
_GREEK = ("alpha", "beta", "gamma", "delta", "kappa")


@lru_cache(maxsize=4096)
def as_symbol(word: str) -> str:
    """One form for "second", "2nd" and "II", and for "1beta" and "1b"."""
    if word.endswith(_GREEK):
        return word[:-3] if word.endswith("beta") else word[:-4]
    return _ORDINAL_ENDING.sub("", word) if word[0].isdigit() else NUMBER_WORDS.get(word, word)


def is_respelling(a: str, b: str) -> bool:
    """Whether only a convention of spelling or an inflection sets two words apart. A typo is another word."""
    return abs(len(a) - len(b)) <= 3 and not _forms(a).isdisjoint(_forms(b))


def is_slip(a: str, b: str) -> bool:
    """Whether two long words are one keystroke apart, and not at an end, where real words differ so.

    Microvascular and macrovascular differ at the start, chloride and chlorine at the end.
    """
    from rapidfuzz.distance import OSA

    start = 2 if len(a) == len(b) else 1
    is_inside = a[:start] == b[:start] and a[-3:] == b[-3:]
    return is_inside and min(len(a), len(b)) >= 8 and (a + b).isalpha() and OSA.distance(a, b) == 1


def swaps_a_consonant(a: str, b: str) -> bool:
    """That may make another word of the same kind: osteoblast and osteoclast."""
    return len(a) == len(b) and sorted(a.translate(NO_VOWELS)) != sorted(b.translate(NO_VOWELS))


def look_alike(a: str, b: str) -> bool:
    from rapidfuzz.fuzz import ratio

    return ratio(a, b) >= 65


@lru_cache(maxsize=4096)
def _forms(word: str) -> frozenset[str]:
    if len(word) < 3 or not word.isalpha():
        return frozenset((word,))
    american = word
    for pattern, replacement in _AMERICAN:
        american = pattern.sub(replacement, american)
    forms = {word, american, _TRANSLITERATED.sub("", word) if len(word) > 4 else word}
    for ending, base in _INFLECTIONS:
        forms |= {
            stem + base
            for form in (word, american)
            if form.endswith(ending) and len(stem := form.removesuffix(ending)) + len(base) > 3
        }
    return frozenset(forms)
