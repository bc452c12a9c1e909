"""A rough guess at a short text's language: enough to tell that two texts are not in the same one."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence

from sourcefold.text.patterns import regex
from sourcefold.text.stopwords import STOP_WORDS

LAST_LATIN = "\u036f"
"""Folded letters beyond this one are of other scripts."""

# Folded, and without those that are also English words.
_FUNCTION_WORDS = {
    language: frozenset(listed.split())
    for language, listed in {
        "de": "der das dem den des ein eine einer und ist sind mit von vom zum zur zu fur auf im bei aus wie"
        " nicht sich uber nach wird werden",
        "es": "el la los las una un del de en que y por para con se es como sobre su sus mas entre",
        "fr": "le la les une un du des de et est sont en que qui avec dans pour sur au aux pas ce cette ses",
        "id": "yang dan di untuk dengan dari pada ini itu dalam tidak",
        "it": "il lo la gli le di che della delle dei del degli nel nella con una un sono sul sulla alla",
        "nl": "de het een van en voor op niet zijn dat naar bij hoe wordt",
        "pl": "na sie nie jest jak dla oraz przez czy ze od po",
        "pt": "os uma um da das dos de em que para com nao na nas nos ao pelo pela sobre como mais",
        "sv": "och og att av det som pa til inte ikke ett har fran hur",
        "tr": "ve bir bu icin ile olarak nasil daha olan gibi",
        "vi": "cua va cac trong duoc nhung khong voi mot cho",
    }.items()
}
_NOT_ENGLISH = frozenset[str]().union(*_FUNCTION_WORDS.values())
_KANA = regex("[\u3041-\u30ff]")


def not_english(vocabulary: Collection[str]) -> set[str]:
    """The words that suggest another language. It is a quick way to pick the texts that are worth a guess."""
    found = {word for word in _NOT_ENGLISH if word in vocabulary}
    return (
        found if "".join(vocabulary).isascii() else found | {word for word in vocabulary if word > LAST_LATIN}
    )


def language_of(words: Sequence[str]) -> str | None:
    """A language tag, or a script's name if it is not Latin, or None. `words` are folded."""
    if not (joined := "".join(words)).isascii() and (script := _other_script(words)):
        return "ja" if _KANA.search(joined) else script
    if _NOT_ENGLISH.isdisjoint(words):
        return None if STOP_WORDS.isdisjoint(words) else "en"
    counts = {"en": len(STOP_WORDS.intersection(words))}
    counts |= {language: len(listed.intersection(words)) for language, listed in _FUNCTION_WORDS.items()}
    return max(counts, key=counts.__getitem__)


def _other_script(words: Sequence[str]) -> str | None:
    """The script of at least a quarter of the words. Latin words amid another script are mostly names."""
    initials = [word[0] for word in words]
    scripts = Counter(unicodedata.name(each, "").partition(" ")[0] for each in initials if each > LAST_LATIN)
    return scripts.most_common(1)[0][0] if scripts and scripts.total() * 4 >= len(initials) else None
