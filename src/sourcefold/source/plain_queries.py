"""Queries for a source that does not read operators itself, such as a web engine."""

from msgspec.structs import replace

from sourcefold.model import Query, Term, Terms
from sourcefold.model.query_tree import AllOf, all_of, any_of, clauses, terms_in
from sourcefold.query.matcher import is_in_text
from sourcefold.query.prose import is_long_sentence, relaxed
from sourcefold.query.widening import Split, fitted, flattened
from sourcefold.source.info import Info
from sourcefold.source.steps import Note, Skipped
from sourcefold.source.syntax import Syntax
from sourcefold.text.patterns import regex

# Web engines take about 400 characters.
_MAX_CHARS = 400
_WEB = Syntax(all_of=" ", without=" -")
_AND_NOT = regex(r"\b(?:AND|NOT)\b")

CHECKED = Note(
    "the service cannot express all of this query, so it got a wider one and each hit was checked; "
    "a match that shows only in text that the service does not send is missed"
)


def prepared(query: Query, info: Info) -> Query | Skipped:
    """The query as the source with this `info` gets it, or why it gets none."""
    given = (query.terms, *query.expansions)
    if not (phrasings := [terms for terms in given if terms.native in ("", info.name)]):
        return Skipped(f"the query is in PubMed's own syntax; to ask {info.name} too, give it a `native` one")
    query = replace(query, terms=phrasings[0], expansions=tuple(phrasings[1:]))
    if info.reads_operators or info.reads_documents or query.terms.native:
        return query
    if info.kind == "web" and not all(map(is_in_text, query.terms.wanted)):
        return Skipped("a web search has no authors or venues to match")
    if all(map(_is_web_syntax, phrasings)):
        exclusions = (AllOf(without=(*filter(_is_no_flag, terms.excluded),)) for terms in phrasings)
        # A plug-in that compiles the tree is asked only once, and few works have all of a long sentence.
        terms = (
            relaxed(query.terms) if is_long_sentence(query.terms) and not query.newest_first else query.terms
        )
        return replace(query, terms=terms, checked=any_of(exclusions))
    if not (wider := [each for terms in phrasings if (each := _in_web_syntax(terms))]):
        return Skipped(
            f"{info.name} takes only {_MAX_CHARS} characters of plain words, and no part of the query fits"
        )
    # No engine documents how it reads brackets or a star, so the whole query is checked.
    checked = any_of(terms.tree for terms in phrasings)
    return replace(query, terms=wider[0], expansions=tuple(wider[1:]), checked=checked)


def _is_no_flag(term: Term) -> bool:
    """Whether `-term` is surely an exclusion, and not part of a command such as `rm -rf` or `gcc -Wall`."""
    return term.phrase or (len(term.text) > 3 and term.text.isalpha() and term.text.islower())


def _is_web_syntax(terms: Terms) -> bool:
    """Whether it has only words, phrases, OR and `-word`, which go as they were typed."""
    if not terms.exact:
        return True
    is_plain = not any(term.prefix or term.field for term in terms_in(terms.tree, excluded_too=True))
    is_short = len(terms.text) <= _MAX_CHARS
    return is_plain and is_short and flattened(terms.tree) == terms.tree and not _AND_NOT.search(terms.text)


def _in_web_syntax(terms: Terms) -> Terms | None:
    if _is_web_syntax(terms):
        return terms
    root = clauses(_WEB.split(terms.tree).sent)
    tree = all_of([*root.parts, AllOf(without=Terms(tree=root).excluded)])
    kept = fitted(Split(tree), lambda node: len(_WEB.write(node)) <= _MAX_CHARS)
    return replace(terms, text=_WEB.write(kept.sent), tree=kept.sent) if kept.can_be_sent else None
