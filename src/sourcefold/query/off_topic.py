"""Detects a batch of results that is not about the query at all. In doubt, a batch is on topic."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from urllib.parse import unquote

from sourcefold.model import Hit, Terms
from sourcefold.query.matcher import inflections
from sourcefold.query.prose import MOST_KEYWORDS
from sourcefold.text.cleaning import UNSPACED, fold, is_unspaced, words
from sourcefold.text.exponents import has_joints, without_joints
from sourcefold.text.patterns import regex
from sourcefold.text.stopwords import STOP_WORDS

_FEWEST_HITS = 3
_MOST_HITS = 20
_MOST_WORDS = 40
_LONG_QUERY = 6
_READ_OF_SNIPPET = 500

_UNSPACED_RUN = regex(f"([{UNSPACED}]+)")
# Small numbers, years, the parts that all links share, and Japanese particles and endings.
_UNTELLING = regex(r"\d\d?|(?:19|20)\d\d|https?|www|com|org|html?|.?[\u3041-\u309f].?")
_NOT_HAN = regex("[^\u4e00-\u9fff]+")
_ACCENTED = regex("[\u00df-\u00f6\u00f8-\u024f\u1e00-\u1eff]")
_FOREIGN_FUNCTION_WORDS = frozenset(
    """
    der das ein eine und ist ich wie mit von zum zur nicht warum le les une du et est avec dans quel quelle
    pourquoi el una del que como cual por para uma il di che della het een hoe voor jak och hur
    """.split()  # noqa: SIM905
)


def is_off_topic(hits: Sequence[Hit], terms: Terms) -> bool:
    """A batch in another script or language than the query's is given the benefit of the doubt."""
    hits = hits[:_MOST_HITS]
    if len(hits) < _FEWEST_HITS:
        return False
    prose = [f"{hit.title} {hit.snippet[:_READ_OF_SNIPPET]}" for hit in hits]
    wordings = [Wording(f"{text} {unquote(hit.url)}") for text, hit in zip(prose, hits, strict=True)]
    asked = _telling_words(terms)
    # Exact words settle most batches, and are much cheaper to look for than similar ones.
    if _is_answered(asked, [{word for word in asked if each.has(word)} for each in wordings]):
        return False
    scripts = _main_scripts(prose)
    comparable = [word for word in asked if _script(word) in scripts]
    if not comparable or _is_translated(terms.text, " ".join(prose)):
        return False
    if any(_script(word) != "LATIN" for word in comparable):
        # Latin words amid another script are names, which a page in that script keeps.
        comparable = asked
    shown = [_shown(asked, each) for each in wordings]
    if _is_answered(comparable, shown):
        return False
    counts = Counter(word for each in shown for word in each)
    # Bing at times answers the first word alone. With two words, the second may have a synonym.
    if counts.keys() == {asked[0]} and len(comparable) >= 3 and len(hits) >= 5 and _is_keywords(terms):
        return True
    many = max(2, 0.4 * len(hits))
    if len(asked) < _LONG_QUERY:
        return sum(map(bool, shown)) < many
    # Some word of a long query is always there by chance; much of it, or one word in many hits, is not.
    return len(counts) < 0.4 * len(asked) and max(counts.values(), default=0) < many


def _is_answered(asked: list[str], shown: list[set[str]]) -> bool:
    """Whether one hit shows most of the query, or several show more of it than chance would."""
    several = 2 if len(asked) < 2 * _LONG_QUERY else 3
    return any(len(each) * 3 >= len(asked) * 2 for each in shown) or sum(
        len(each) >= several for each in shown
    ) >= max(2, 0.25 * len(shown))


def _is_keywords(terms: Terms) -> bool:
    """Whether the query is a list of keywords. In a question, most words may be beside the subject."""
    typed = terms.text.split()
    return (
        3 <= len(terms.groups) == len(terms.wanted) <= MOST_KEYWORDS
        and terms.wanted[0].text in typed[0]
        and "?" not in terms.text
    )


def _telling_words(terms: Terms) -> list[str]:
    """The query's distinctive words. In a script without spaces, these are pairs of characters."""
    found: list[str] = []
    for term in terms.wanted:
        for part in _UNSPACED_RUN.split(term.text):
            if is_unspaced(part):
                found += [part[at : at + 2] for at in range(max(1, len(part) - 1))]
            else:
                found += [word for word in words(part) if word not in STOP_WORDS or part.isupper()]
    telling = [
        word for word in found if not _UNTELLING.fullmatch(word) and word not in _FOREIGN_FUNCTION_WORDS
    ]
    return list(dict.fromkeys(telling))[:_MOST_WORDS]


def _shown(asked: list[str], wording: Wording) -> set[str]:
    shown = {word for word in asked if wording.resembles(word)}
    initials = "".join(word[0] for word in asked)
    for acronym in wording.acronyms:
        if (start := initials.find(acronym)) >= 0:
            shown.update(asked[start : start + len(acronym)])
    return shown


def _script(word: str) -> str:
    return unicodedata.name(word[0], "").partition(" ")[0]


def _main_scripts(texts: list[str]) -> set[str]:
    """The scripts of at least a quarter of the words, which leaves out those used only for names."""
    counts = Counter(_script(word) for text in texts for word in words(text) if not word.isdigit())
    return {script for script, count in counts.items() if count * 4 >= counts.total()}


def _is_translated(query: str, prose: str) -> bool:
    """Whether the batch seems to be in another language than the query, though in the same script."""
    marks = _language_marks(query)
    if marks and marks.isdisjoint(_language_marks(prose)):
        return True
    return {_han_style(query), _han_style(prose)} == {"simplified", "traditional"}


def _language_marks(text: str) -> set[str]:
    marks = set(_FOREIGN_FUNCTION_WORDS.intersection(words(text)))
    return marks | {"accents"} if _ACCENTED.search(text.lower()) else marks


def _han_style(text: str) -> str | None:
    """Each style of Chinese has a legacy encoding that lacks the other's own characters."""
    simplified, traditional = (
        len(_NOT_HAN.sub("", text).encode(each, "ignore")) for each in ("gb2312", "big5")
    )
    return None if simplified == traditional else "simplified" if simplified > traditional else "traditional"


_CAPITALS = regex(r"\b([A-Z]{2,6})s?\b")
_ENDING = regex(r"(?:(?<=([a-z]))\1)?(?:ing|ed|er|est)$|e$")


class Wording:
    def __init__(self, text: str) -> None:
        self._text = text
        self._sequence = words(folded := fold(text))
        self._words = set(self._sequence)
        if has_joints(folded):
            self._words.update(words(without_joints(folded)))
        self._joined = "".join(self._sequence)

    @cached_property
    def acronyms(self) -> set[str]:
        return {found.lower() for found in _CAPITALS.findall(self._text)}

    @cached_property
    def _initials(self) -> str:
        """Of all the words, and of all but the stop words, since acronyms are made both ways."""
        every = "".join(word[0] for word in self._sequence)
        return every + " " + "".join(word[0] for word in self._sequence if word not in STOP_WORDS)

    def has(self, word: str) -> bool:
        """As it is, or with its spaces moved: `stackoverflow` is in "Stack Overflow"."""
        if not self._words.isdisjoint(inflections(word)):
            return True
        return (len(word) > 5 or is_unspaced(word)) and word in self._joined

    def resembles(self, word: str) -> bool:
        """Also inflected, misspelt, as part of a compound, or spelled out from its initials."""
        if self.has(word):
            return True
        if is_unspaced(word) or word.isdigit():
            return False
        if 2 <= len(word) <= 5 and word in self._initials:
            return True
        return len(word) > 2 and any(_are_akin(word, other) for other in self._words - STOP_WORDS)


def _are_akin(word: str, other: str) -> bool:
    from rapidfuzz.distance import OSA, Prefix

    short, long = sorted((word, other), key=len)
    if len(short) >= 4 and len(short) * 4 >= len(long) and (long.startswith(short) or long.endswith(short)):
        return True
    if len(short) < 3:
        return False
    if word[0] != other[0]:
        return len(short) >= 6 and OSA.distance(word, other, score_cutoff=2) <= 1 + (len(short) >= 8)
    shared = Prefix.similarity(word, other)
    if shared >= min(6, max(4, len(short) - 2)) or _ENDING.sub("", word) == _ENDING.sub("", other):
        return True
    if len(long) < 5:
        return sorted(word) == sorted(other)
    slips = 1 + (len(long) >= 7) + (len(long) >= 10)
    return OSA.distance(word, other, score_cutoff=slips) <= slips
