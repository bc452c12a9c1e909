"""Query terms as keyword services take them."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable
from math import inf
from urllib.parse import quote_plus

from sourcefold.query.parser import MAX_REQUIRED_WORDS as MAX_REQUIRED_WORDS
from sourcefold.query.parser import is_question as is_question
from sourcefold.source import Note, Query, Sent, Steps, Syntax, Term, Terms, quoted, shorten, tidy

type Groups = tuple[tuple[Term, ...], ...]


def blank(characters: str, text: str) -> str:
    """`text` with spaces in place of `characters`."""
    return tidy(re.sub(f"[{re.escape(characters)}]", " ", text))


def literal(term: Term, rejected: str) -> str:
    """`term` quoted where need be, less the characters that are syntax even inside quotes."""
    # Some services take operators in any case.
    operator = term.text.lower() in ("and", "or", "not")
    return quoted(Term(blank(rejected, term.text), phrase=term.phrase or operator))


def words_and_phrases(terms: Iterable[Term], syntax: str) -> str:
    """For a service with phrases but no operators. `syntax` is what it would misread in a word."""
    return " ".join(quoted(term) if term.phrase else blank(syntax + '"\\', term.text) for term in terms)


def with_phrases(terms: Terms) -> Groups:
    return tuple(group for group in terms.groups if any(term.phrase for term in group))


def sorts_by_date(query: Query) -> bool:
    """Whether to ask for newest first. Not for a long question: works with any one word would lead."""
    return query.newest_first and not any(map(is_question, (query.terms, *query.expansions)))


def fit(terms: Terms, fits: Callable[[Terms], bool]) -> Steps[Terms]:
    """As many leading terms as `fits` allows. Exclusions are cut first, since `Pages` can apply them."""
    if fits(terms):
        return terms
    counts = range(1, len(terms.wanted) + len(terms.excluded))
    if count := bisect_left(counts, True, key=lambda count: not fits(_first(count, terms))):
        kept = _first(count, terms)
    else:
        lengths = range(1, len(terms.wanted[0].text))
        kept = _cut(bisect_left(lengths, True, key=lambda length: not fits(_cut(length, terms))), terms)
    if kept.groups != terms.groups:
        yield Note("the query was shortened to fit the service's limit")
    return kept


def send_terms(terms: Terms, syntax: Syntax, max_chars: int, max_in_url: float = inf) -> Steps[str]:
    """Compile as many whole terms as fit, so that no quotation is left open, and report what is sent."""

    def fits(kept: Terms) -> bool:
        text = syntax.compile(kept)
        return len(text) <= max_chars and len(quote_plus(text)) <= max_in_url

    text = syntax.compile((yield from fit(terms, fits)))
    yield Sent(text)
    return text


def _first(count: int, terms: Terms) -> Terms:
    groups = []
    for group in terms.groups:
        if taken := group[:count]:
            groups.append(taken)
            count -= len(taken)
    return Terms(terms.text, tuple(groups), terms.excluded[:count])


def _cut(length: int, terms: Terms) -> Terms:
    term = terms.wanted[0]
    return Terms(terms.text, ((Term(shorten(term.text, length), term.phrase),),))
