"""What the candidates' titles and snippets say about them, measured against each other."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

from msgspec import Struct

from sourcefold.model import Description, Terms
from sourcefold.model.query_tree import AllOf, AnyOf, Term, terms_in
from sourcefold.ranking.foreign import are_foreign, languages_of
from sourcefold.ranking.match import Matches, telling_words, with_likely_snippets
from sourcefold.ranking.stems import SNIPPET_CHARS, work_stems
from sourcefold.ranking.topic import topics
from sourcefold.text.languages import LAST_LATIN
from sourcefold.text.stopwords import STOP_WORDS

_MOST_NAMES = 0.6


class Signals(Struct, frozen=True, gc=False):
    match: float
    """The share of the query's words that it shows, the rarer ones counting more."""
    topic: float
    """How much it resembles the other hits that match, where the closest has 1."""
    foreign: bool
    """It is in another language than the query, so it may be good though it shares no word."""


def read_signals(
    works: Sequence[Description],
    relevances: Sequence[float],
    phrasings: Sequence[Terms],
    lists: Sequence[Sequence[int]],
    votes: Sequence[float],
) -> list[Signals] | None:
    """None if the words say nothing: the query is empty, or no hit shows any of it.

    `lists` hold places in `works`. `votes` is what the sources think of each work, from 0 to 1.
    """
    tree = AnyOf(tuple(each.tree for each in phrasings))
    words = {word for term in terms_in(tree) for word in telling_words(term)}
    if not words:
        return None
    ignored = STOP_WORDS - words
    texts = [work_stems(work, ignored) for work in works]
    holding = Counter(chain.from_iterable([text.counts for text in texts]))
    matching = Matches(tree, texts, holding)
    shown = matching.of(tree)
    if not shown.weight:
        return None
    in_title = [shown.in_title.get(at, 0.0) for at in range(len(works))]
    anywhere = [shown.anywhere.get(at, 0.0) for at in range(len(works))]
    for at, work in enumerate(works):
        # Most of a long abstract is not read, but its relevance counts its words at half weight.
        if len(work.snippet) > 2 * SNIPPET_CHARS:
            anywhere[at] = max(anywhere[at], relevances[at])
    matches = with_likely_snippets(texts, in_title, anywhere, votes)
    best = max(matches)
    weights = [vote * (match / best) ** 3 for vote, match in zip(votes, matches, strict=True)]
    closeness = topics(texts, holding, weights, sorted(holding.keys() & matching.asked))
    foreign = are_foreign(languages_of(works, texts, holding, lists), matches)
    if any(foreign) and (names := _latin_names(phrasings[0])):
        named = matching.of(AllOf(names)).anywhere
        foreign = [is_foreign and named.get(at, 0.0) > _MOST_NAMES for at, is_foreign in enumerate(foreign)]
    return list(map(Signals, matches, closeness, foreign, strict=True))


def _latin_names(terms: Terms) -> tuple[Term, ...]:
    """Latin words amid another script are names, which a good hit keeps in any language."""
    is_mixed = any(word[0] > LAST_LATIN for term in terms.wanted for word in telling_words(term))
    return tuple(term for term in terms.wanted if is_mixed and term.text.isascii() and term.text[0].isalpha())
