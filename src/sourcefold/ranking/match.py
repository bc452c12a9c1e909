"""How much of the query each hit shows."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from math import fsum, sqrt, sumprod
from typing import NamedTuple

from sourcefold.model.query_tree import AnyOf, Node, Term, terms_in
from sourcefold.query.matcher import inflections, is_in_text
from sourcefold.ranking.bm25 import rarity
from sourcefold.ranking.stems import STEM_LENGTH, WorkStems, split
from sourcefold.text.cleaning import is_unspaced
from sourcefold.text.patterns import regex
from sourcefold.text.stopwords import STOP_WORDS

_NAME_WITH_NUMBER = regex(r"([a-z]{2,})\d+")


class Shown(NamedTuple):
    """The share of some part of the query that each hit shows. Hits that show none are left out."""

    weight: float
    in_title: dict[int, float]
    anywhere: dict[int, float]


def telling_words(term: Term) -> list[str]:
    """Sources check `author:` and `venue:` themselves, against more than a result shows."""
    found = split(term.text) if is_in_text(term) else []
    return [word for word in found if word not in STOP_WORDS] or found


class Matches:
    def __init__(self, tree: Node, texts: list[WorkStems], vocabulary: Collection[str]) -> None:
        self._texts = texts
        self._forms = {term: _forms(term, vocabulary) for term in terms_in(tree)}
        self.asked = {stem for words in self._forms.values() for forms in words for stem in forms}
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for at, text in enumerate(texts):
            for stem in (*(text.counts.keys() & self.asked), *text.names):
                self._holders[stem].append(at)

    def of(self, node: Node) -> Shown:
        """Words that are all wanted share the match by their rarity. Of alternatives, the best counts."""
        if isinstance(node, AnyOf):
            return _best_of(map(self.of, node.parts))
        if isinstance(node, Term):
            return _all_of(map(self._of_word, self._forms[node]))
        return _all_of(map(self.of, node.parts))

    def _of_word(self, forms: set[str]) -> Shown:
        places = {at: 1.0 for stem in forms for at in self._holders[stem]}
        in_title = {at: 1.0 for at in places if not forms.isdisjoint(self._texts[at].title)}
        # A word that no hit shows tells none apart.
        return Shown(sqrt(rarity(len(self._texts), len(places))) if places else 0.0, in_title, places)


def _forms(term: Term, vocabulary: Collection[str]) -> list[set[str]]:
    """For each word of `term`, the stems that show it."""
    words = telling_words(term)
    found = []
    for word in words:
        # `GPT4` is also written `GPT-4`, and `co-design` is also written `codesign`.
        forms = [*inflections(word), *_NAME_WITH_NUMBER.findall(word)]
        if not (term.phrase or len(words[0]) >= STEM_LENGTH or is_unspaced(term.text)):
            forms.append("".join(words))
        if term.prefix and word == words[-1]:
            forms += [stem for stem in vocabulary if stem.startswith(word)]
        if len(word) == 1 and is_unspaced(word):
            forms += [pair for pair in vocabulary if word in pair]
        found.append({form[:STEM_LENGTH] for form in forms})
    return found


def _all_of(parts: Iterable[Shown]) -> Shown:
    seen = [part for part in parts if part.weight]
    if len(seen) == 1:
        return seen[0]
    whole = Shown(sum(part.weight for part in seen), {}, {})
    for weight, *tables in seen:
        portion = weight / whole.weight
        for sums, shares in zip(whole[1:], tables, strict=True):
            for at, share in shares.items():
                sums[at] = sums.get(at, 0.0) + share * portion
    return whole


def _best_of(parts: Iterable[Shown]) -> Shown:
    seen = [part for part in parts if part.weight]
    if len(seen) < 2:
        return _all_of(seen)
    whole = Shown(fsum(part.weight for part in seen) / len(seen), {}, {})
    for _, *tables in seen:
        for best, shares in zip(whole[1:], tables, strict=True):
            best |= {at: max(share, best.get(at, 0.0)) for at, share in shares.items()}
    return whole


def with_likely_snippets(
    texts: list[WorkStems], in_title: list[float], in_all: list[float], votes: Sequence[float]
) -> list[float]:
    """A hit with only a title is credited with what snippets add to equally good titles."""
    weights = [
        vote * match * text.has_snippet for vote, match, text in zip(votes, in_all, texts, strict=True)
    ]
    if not any(weights):
        return in_all
    usual_title, usual_whole = (sumprod(each, weights) / fsum(weights) for each in (in_title, in_all))
    added = (usual_whole - usual_title) / (1 - usual_title) if usual_title < 0.999 else 0.0
    return [
        match
        if text.has_snippet or not match
        else match + (1 - match) * added * match / max(match, usual_title)
        for text, match in zip(texts, in_all, strict=True)
    ]
