"""Query terms as patterns over text. Words match as words, singular or plural."""

import unicodedata
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate
from math import inf
from typing import NamedTuple, Self

from sourcefold.model import Hit, Terms
from sourcefold.model.query_tree import EVERYTHING, AnyOf, Node, Term, clauses, terms_in
from sourcefold.query.names import read_name
from sourcefold.query.prose import MOST_KEYWORDS
from sourcefold.text.cleaning import SIGNS, fold, is_unspaced, words
from sourcefold.text.exponents import has_joints, without_joints
from sourcefold.text.patterns import regex

_GAP = regex(rf"(?:[^\w{SIGNS}]|_)+")
# What makes two numbers a power or a fraction. The same must stand between them in the text.
_OPERATOR = regex(r"(?<=\d)(?:(\^)[({]?([-−]?)\+?|[/⁄])(?=\d)")
_BEFORE_NUMBER = regex(r"(?<=[a-z]{2})(?=\d+(?![a-z\d]))")
_LONGEST_WHOLE_RUN = 4
_MARKED = regex(r"(?<=[a-z0-9])(?:[+#]+|\*)(?!\S)")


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

    def __init__(
        self,
        parts: list[str],
        *,
        inflect: bool,
        prefix: bool = False,
        marks: Mapping[int, str] | None = None,
        operators: str = "",
    ) -> None:
        """`marks` are the signs that must follow a word, as in `C++`, by the number of letters before them.

        `operators` are those of the term's powers and fractions: 10⁶ finds neither 106 nor 10⁻⁶.
        """
        self.ascii_only = all(map(str.isascii, parts))
        """Whether scanning the entries' ASCII words, which is quicker, can find it."""
        self._operators = operators
        self.words = parts
        self.prefix = prefix
        ends = accumulate(map(len, parts))
        *start, last = (part + (marks or {}).get(end, "") for part, end in zip(parts, ends, strict=True))
        ends_in_mark = last != parts[-1]
        self.endings = inflections(last) if inflect and not (prefix or ends_in_mark) else (parts[-1],)
        forms = ([*start, last if ends_in_mark else ending] for ending in self.endings)
        self._forms = [(first, rest) for first, *rest in forms]
        self._bounded_left = not is_unspaced(parts[0])
        self._bounded_right = not (prefix or ends_in_mark or is_unspaced(parts[-1]))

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
            # In a long sentence, `shock-induced` is also about shocks.
            self.runs = [WordSequence([part], inflect=True) for part in parts]
        else:
            joined = without_joints(folded)
            marks = {
                sum(map(len, words(joined[: each.start()]))): each[0] for each in _MARKED.finditer(joined)
            }
            # A typed slash also stands in dates and names, which are written in many ways.
            operators = _operators(folded) if "^" in folded or "⁄" in folded else ""
            self.runs = [
                WordSequence(
                    parts, inflect=not term.phrase, prefix=term.prefix, marks=marks, operators=operators
                )
            ]
        self.needed = (len(self.runs) + 1) // 2

    def found_in(self, folded: str) -> bool:
        missing = self.needed
        for run in self.runs:
            missing -= run.count(folded, most=1)
            if not missing:
                return True
        return False


class Record(NamedTuple):
    """What a query is matched against, folded. Texts stay apart, so that no phrase runs across two."""

    texts: Sequence[str]
    """Where a term without a field is looked for."""
    title: Sequence[str] = ()
    abstract: Sequence[str] = ()
    author: Sequence[str] = ()
    venue: Sequence[str] = ()

    @classmethod
    def of(cls, hit: Hit) -> Self:
        title, abstract = fold(hit.title), fold(hit.snippet)
        authors = [fold(author.name) for author in hit.authors]
        others = map(fold, filter(None, (*hit.tags, hit.text, hit.extra.get("link"))))
        venues = map(fold, filter(None, (hit.venue, hit.series, hit.extra.get("journal_ref"))))
        return cls([title, abstract, *authors, *others], [title], [abstract], authors, list(venues))


class Matcher:
    """A whole query."""

    def __init__(self, terms: Terms) -> None:
        self.root = clauses(terms.tree)
        loosely = bool(terms.may_miss) and len(self.root.parts) > MOST_KEYWORDS
        every = terms_in(self.root, excluded_too=True)
        self.patterns = {term: Pattern(term, loosely=loosely) for term in every}
        self._names = {
            term: read_name(term.text) for term in self.patterns if term.field == "author" and not term.prefix
        }
        self.has_fields = any(term.field for term in self.patterns)
        self.wanted = [self.patterns[term] for term in terms.wanted if is_in_text(term)]
        self.runs = [run for pattern in self.wanted for run in pattern.runs]

    def matches(self, record: Record, may_miss: int = 0) -> bool:
        """`may_miss` is how many of a sentence's words may be missing. A phrase never may."""
        for part in self.root.parts:
            if not self._holds(part, record):
                may_miss -= 1
                if may_miss < 0 or (isinstance(part, Term) and part.phrase):
                    return False
        return not any(self._holds(part, record) for part in self.root.without)

    def _holds(self, node: Node, record: Record) -> bool:
        if isinstance(node, Term):
            name = self._names.get(node) if node.field else None
            is_in = name.is_in if name else self.patterns[node].found_in
            return any(map(is_in, getattr(record, node.field or "texts")))
        found = (self._holds(part, record) for part in node.parts)
        if isinstance(node, AnyOf):
            return any(found)
        return all(found) and not any(self._holds(part, record) for part in node.without)

    def relevance(self, title: str, snippet: str) -> float:
        """The share of terms that a result shows, from 0 to 1. One in the snippet alone counts half."""
        title = fold(title)
        others = [term for term in self.wanted if not term.found_in(title)]
        snippet = fold(snippet) if others else ""
        shown = len(self.wanted) - len(others) + 0.5 * sum([term.found_in(snippet) for term in others])
        return shown / len(self.wanted) if self.wanted else 0.0


def is_in_text(term: Term) -> bool:
    return term.field not in ("author", "venue")


def shows(hit: Hit, tree: Node) -> bool:
    """Whether the parts of a work that its source gave us match `tree`."""
    return tree == EVERYTHING or matcher(Terms(tree=tree)).matches(Record.of(hit))


@lru_cache(maxsize=256)
def matcher(terms: Terms) -> Matcher:
    return Matcher(terms)
