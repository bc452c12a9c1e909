"""Text as words without case or accents."""

import unicodedata

from sourcefold.text.cleaning import ASCII_WORDS, unusual, words
from sourcefold.text.patterns import regex

_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau "
    "upsilon phi chi psi omega"
)
_PLAIN_LETTERS = {
    **dict.fromkeys(range(0x300, 0x370), ""),
    **{ord(a): b for a, b in zip("øłđðıæœþ’", ("o", "l", "d", "d", "i", "ae", "oe", "th", "'"), strict=True)},
}
_SPELLED_GREEK = dict(enumerate(_GREEK.split(), ord("α")))
_LONE_GREEK = regex(r"(?<![α-ω])[α-ω](?![α-ω])")
_BEYOND_ASCII_AND_PUNCTUATION = regex("[^\x00-\x7f\xa0\u2000-\u206f]")


def unaccented(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.replace("™", "")).casefold().translate(_PLAIN_LETTERS)
    return letters if letters.isascii() else unicodedata.normalize("NFC", letters)


def plain_words(text: str) -> list[str]:
    """The words of `text` without case or accents, and with Greek symbols spelled out."""
    if not text.isascii() and _has_other_letters(text) and _has_other_letters(text := unaccented(text)):
        return words(_LONE_GREEK.sub(lambda letter: letter[0].translate(_SPELLED_GREEK), text))
    return text.encode("ascii", "replace").translate(ASCII_WORDS).decode().split()


def _has_other_letters(text: str) -> bool:
    return _BEYOND_ASCII_AND_PUNCTUATION.search(unusual(text)) is not None
