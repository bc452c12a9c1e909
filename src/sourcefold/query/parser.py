"""Query text to `Terms`. It is identifiers, a PubMed strategy, a query with operators, or else prose."""

import re
from functools import lru_cache
from typing import NamedTuple

from sourcefold.model import Terms, UsageError
from sourcefold.model.query_tree import Term, any_of
from sourcefold.query.operators import has_operators, malformed, read_tree
from sourcefold.query.other_syntax import is_for_pubmed, unsupported
from sourcefold.query.prose import read_prose, with_lettered_names
from sourcefold.query.tokens import PHRASE, Token, tokens_of
from sourcefold.text.cleaning import tidy
from sourcefold.text.identifiers import ids_in_list
from sourcefold.text.patterns import regex

_ONE_SITE = r"(?i:site):[^\s()]+"
_SITES = regex(
    rf"""{PHRASE}  # Nothing in a phrase is an operator.
    | (?<![^\s(]) (?:(?:AND|OR)\ )? (?P<minus>NOT\ |-)?
      (?: \({_ONE_SITE}(?:\ OR\ {_ONE_SITE})*\) | {_ONE_SITE}(?:\ OR\ {_ONE_SITE})* )""",
    re.X,
)
_LEADING_AND = regex(r"^ +AND\b")
# Embase and French keyboards put phrases in these. Only beside operators, since error messages do too.
_OTHER_QUOTES = regex(r"""(?<![^\s(:-])['‘«]([^'‘’«»"“”()]++)['’»](?![^\s)])""")


class Parsed(NamedTuple):
    terms: Terms
    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    problem: str = ""
    """Why the query is malformed. It is then read as prose, so that a saved watch or report still works."""


@lru_cache(maxsize=64)
def parse(text: str) -> Parsed:
    text = tidy(text)
    if is_for_pubmed(text):
        return Parsed(native_terms(text, "pubmed"))
    found = [each for each in _SITES.finditer(text) if each["phrase"] is None]
    sites = [
        (each["minus"], site[5:].rstrip(".,;:!?"))
        for each in found
        for site in re.findall(_ONE_SITE, each[0])
    ]
    terms, problem = _read(text, found)
    return Parsed(
        terms,
        tuple(site for minus, site in sites if not minus),
        tuple(site for minus, site in sites if minus),
        problem,
    )


def native_terms(text: str, source: str) -> Terms:
    """Text in `source`'s own syntax. Its tree serves only to rank and to choose passages."""
    untagged = tidy(re.sub(r"\[[^\[\]]*\]", " ", text))
    return Terms(text=text, tree=_read(untagged, [])[0].tree, native=source)


def _tokens(text: str) -> list[Token]:
    return with_lettered_names(tokens_of(text), text)


def _read(typed: str, sites: list[re.Match[str]]) -> tuple[Terms, str]:
    # Blanks take the sites' places, so that an error's position is that in the typed text.
    spaced = typed
    for site in sites:
        spaced = spaced[: site.start()] + " " * len(site[0]) + spaced[site.end() :]
    spaced = _LEADING_AND.sub(lambda found: " " * len(found[0]), spaced)
    text = tidy(spaced)
    if works := ids_in_list(text):
        tree = any_of(
            Term(f"PMID {ids['pmid']}" if "pmid" in ids else min(ids.values(), key=len)) for ids in works
        )
        return Terms(text=text, tree=tree, ids=tuple(tuple(ids.items()) for ids in works)), ""
    tokens = _tokens(spaced)
    is_exact = has_operators(tokens, spaced)
    try:
        if problem_at := unsupported(spaced, has_operators=is_exact):
            raise malformed(problem_at[0], typed, problem_at[1])
        if not is_exact:
            return read_prose(tokens, text), ""
        for site in sites:
            if sum((each.kind == "(") - (each.kind == ")") for each in tokens if each.start < site.start()):
                problem = "site: holds for the whole query, so put it outside the brackets"
                raise malformed(problem, typed, site.start())
        requoted = _OTHER_QUOTES.sub(r'"\1"', spaced)
        tree = read_tree(tokens if requoted == spaced else _tokens(requoted), typed)
        return Terms(text=text, tree=tree, exact=True), ""
    except UsageError as error:
        return read_prose(tokens, text), str(error)
