"""Query terms as patterns over text. Words match as words, singular or plural."""

import re
import unicodedata
from functools import lru_cache
from itertools import repeat
from math import inf

from sourcefold.model import Term, Terms
from sourcefold.query.parser import MAX_REQUIRED_WORDS
from sourcefold.text.cleaning import SIGNS, fold, is_unspaced, words
from sourcefold.text.exponents import has_joints, without_joints

_GAP = re.compile(rf"(?:[^\w{SIGNS}]|_)+")
# What makes two numbers a power or a fraction. The same must stand between them in the text.
_OPERATOR = re.compile(r"(?<=\d)(?:(\^)[({]?([-−]?)\+?|[/⁄])(?=\d)")
_BEFORE_NUMBER = re.compile(r"(?<=[a-z]{2})(?=\d+(?![a-z\d]))")
_LONGEST_WHOLE_RUN = 4
_MARKS = re.compile(r"(?<=[a-z0-9])[+#]+$")


def inflections(word: str) -> tuple[str, ...]:
    """`word` with its regular English singular or plural."""
    if len(word) < 3 or not (word.isascii() and word.isalpha()) or word == "news":
        return (word,)
    if word.endswith("us") and len(word) > 3:  # `viruses`, but also `GPU`
        return word, word + "es", word[:-1]
    if word.endswith(("ss", "us", "x", "ch", "sh")):
        return word, word + "es"
    if word.endswith("ies") and len(word) > 4:
        return word, word[:-3] + "y", word[:-1]
    if word.endswith(("sses", "uses", "xes", "ches", "shes")):
        return word, word[:-2], word[:-1]
    if word.endswith("s"):
        return (word, word[:-1]) if len(word) > 3 else (word,)
    if word.endswith("y") and word[-2] not in "aeiou":
        return word, word[:-1] + "ies"
    return word, word + "s"


class WordSequence:
    """Words that must stand one after another. A regex for each would take longer to compile than to use."""

    def __init__(self, parts: list[str], *, inflect: bool, marks: str = "", operators: str = "") -> None:
        """`operators` are those of the term's powers and fractions: 10⁶ finds neither 106 nor 10⁻⁶."""
        self.ascii_only = all(map(str.isascii, parts))
        """Whether scanning the entries' ASCII words, which is quicker, can find it."""
        self._operators = operators
        self.words = parts
        self.endings = inflections(parts[-1]) if inflect else (parts[-1],)
        forms = ([*parts[:-1], ending + marks] for ending in self.endings)
        self._forms = [(first, rest) for first, *rest in forms]
        self._bounded_left = not is_unspaced(parts[0])
        self._bounded_right = not (marks or is_unspaced(parts[-1]))

    def count(self, folded: str, most: float = inf) -> int:
        found = self._count(folded, most)
        if found < most and has_joints(folded):
            return max(found, self._count(without_joints(folded), most))
        return found

    def _count(self, folded: str, most: float) -> int:
        found = 0
        for first, rest in self._forms:
            at = folded.find(first)
            while at >= 0:
                end = at + len(first)
                if not (self._bounded_left and _is_letter(folded[at - 1 : at])) and self._continues(
                    folded, end, rest
                ):
                    found += 1
                    if found >= most:
                        return found
                at = folded.find(first, end)
        return found

    def _continues(self, folded: str, at: int, rest: list[str]) -> bool:
        start = at
        for word in rest:
            at = gap.end() if (gap := _GAP.match(folded, at)) else at
            if not folded.startswith(word, at):
                return False
            at += len(word)
        if self._operators and _operators(folded[start - 1 : at]) != self._operators:
            return False
        following = folded[at : at + 1]
        return not (_is_letter(following) if self._bounded_right else _is_sign(following))


def _operators(folded: str) -> str:
    return "".join((caret or "/") + "-" * len(minus) for caret, minus in _OPERATOR.findall(folded))


def _is_letter(character: str) -> bool:
    return (character.isalnum() or _is_sign(character)) and not is_unspaced(character)


def _is_sign(character: str) -> bool:
    """Whether it is a vowel sign or the like, which makes the letter before it another."""
    return character > "\u08ff" and unicodedata.category(character).startswith("M")


class Pattern:
    """One term. It matches a text that holds at least `needed` of its runs."""

    def __init__(self, term: Term, *, loosely: bool = False) -> None:
        folded = fold(term.text)
        # Parted from its number, `GPT4` matches `GPT-4` as well.
        parts = words(_BEFORE_NUMBER.sub(" ", folded))
        if not term.phrase and len(parts) > _LONGEST_WHOLE_RUN and is_unspaced(term.text):
            # A long stretch without spaces is several words, and character pairs stand in for them.
            self.runs = [WordSequence(parts[at : at + 2], inflect=False) for at in range(len(parts) - 1)]
        elif loosely and not term.phrase and "-" in term.text and all(len(part) > 3 for part in parts):
            # Where any word will do, `shock-induced` is also about shocks.
            self.runs = [WordSequence([part], inflect=True) for part in parts]
        else:
            marks = found[0] if (found := _MARKS.search(without_joints(folded))) else ""
            # A typed slash also stands in dates and names, which are written in many ways.
            operators = _operators(folded) if "^" in folded or "⁄" in folded else ""
            self.runs = [
                WordSequence(parts, inflect=not term.phrase and not marks, marks=marks, operators=operators)
            ]
        self.needed = (len(self.runs) + 1) // 2

    def found_in(self, folded: str) -> bool:
        missing = self.needed
        for run in self.runs:
            missing -= run.count(folded, most=1)
            if not missing:
                return True
        return False


class Matcher:
    """A whole query. Its methods take text that has been through `fold`."""

    def __init__(self, terms: Terms) -> None:
        self.groups = [
            [Pattern(term, loosely=len(group) > MAX_REQUIRED_WORDS) for term in group]
            for group in terms.groups
        ]
        self.wanted = [pattern for group in self.groups for pattern in group]
        self.runs = [run for pattern in self.wanted for run in pattern.runs]
        self.excluded = [Pattern(term) for term in terms.excluded]

    def matches(self, folded: str, may_miss: int = 0) -> bool:
        for group in self.groups:
            may_miss -= not _any_in(group, folded)
            if may_miss < 0:
                return False
        return not self.excludes(folded)

    def excludes(self, folded: str) -> bool:
        return _any_in(self.excluded, folded)

    def relevance(self, title: str, snippet: str) -> float:
        """The share of terms that a result shows, from 0 to 1. One in the snippet alone counts half."""
        title = fold(title)
        others = [term for term in self.wanted if not term.found_in(title)]
        snippet = fold(snippet) if others else ""
        shown = len(self.wanted) - len(others) + 0.5 * sum([term.found_in(snippet) for term in others])
        return shown / len(self.wanted) if self.wanted else 0.0


def _any_in(patterns: list[Pattern], folded: str) -> bool:
    return any(map(Pattern.found_in, patterns, repeat(folded)))


@lru_cache(maxsize=256)
def matcher(terms: Terms) -> Matcher:
    return Matcher(terms)
