"""Signs that a query was written for another database, whose operators we would take for words."""

import re

from sourcefold.query.tokens import PHRASE
from sourcefold.text.patterns import regex

_TAGGED = r"""[\w"”*)]\ ?\[(?:{})(?::\ ?noexp|:~\d+)?\](?![^\s)])"""
_SURE_TAGS = r"""mesh(?:\ terms|\ major\ topic|\ subheading)?|majr|tiab|title/abstract|all\ fields|text\ word
    |publication\ type|supplementary\ concept|pharmacological\ action|other\ term|grant\ number
    |(?:date|author)\ -\ \w+|pdat|edat|ptyp"""
# These are also variables, as in `df[title]`, and count only beside an operator or at the end of the query.
_LIKELY_TAGS = r"""mh|ti|tw|au|1au|lastau|fau|ta|jour|pt|sb|sh|nm|pa|rn|ot|ad|gr|la|lang|dp|crdt|mhda|pmid
    |uid|doi|aid|all|title|author|journal|affiliation|language|filter|subheading"""
_SURE_TAG = regex(_TAGGED.format(_SURE_TAGS), re.X | re.I)
_LIKELY_TAG = regex(_TAGGED.format(_LIKELY_TAGS), re.X | re.I)
_OPERATOR = regex(r" (?:AND|OR|NOT) ")

_PHRASE = regex(PHRASE)
_SMALL_OPERATORS = "operators must be in capitals (to search for the word, put it in quotes)"
_BRACKETED_OR = r"\((?>[^()]*? or )[^()]*+\)"
_OVID_GROUPS = _BRACKETED_OR + r" (?:and|not) \("
_UNSUPPORTED = {
    r"(?<![^\s(])(?:(?:TS|TI|AB|AU|SO|AK|ALL) ?=|(?:TITLE-ABS(?:-KEY)? ?|TITLE)\()"
    r"|\.(?:ti|ab|tw|mp|kf)(?:,[a-z]{2})*\.?(?![^\s)])|:ti,ab": (
        "this is another database's field; write title:, abstract:, author: or venue: before the term"
    ),
    r"(?<= )(?:(?:adj|ADJ)\d|(?:NEAR|NEXT|PRE|W)/\d+)(?= )": (
        "words cannot be sought near each other; use AND or a phrase"
    ),
    r"(?<![^\s(])#\d+(?![^\s)])": "earlier searches have no numbers here; write each one out in brackets",
    r"[a-z]{3}\$|[a-z]{2}[?#][a-z]+(?![^\s)])|(?<![^\s(])\*[a-z]+(?![^\s)])": (
        "the only wildcard is a star at the end of a word; join other spellings with OR"
    ),
    _BRACKETED_OR: _SMALL_OPERATORS,
}


def is_for_pubmed(text: str) -> bool:
    if "[" not in text:
        return False
    ends = [found.end() for found in _LIKELY_TAG.finditer(text)]
    return bool(_SURE_TAG.search(text) or (ends and (ends[-1] == len(text) or _OPERATOR.search(text))))


def unsupported(text: str, *, has_operators: bool) -> tuple[str, int] | None:
    """What cannot be read as it was meant, and where. Prose may hold almost anything."""
    text = _PHRASE.sub(lambda phrase: "_" * len(phrase[0]), text)
    patterns = _UNSUPPORTED if has_operators else {_OVID_GROUPS: _SMALL_OPERATORS}
    found = ((problem, re.search(pattern, text)) for pattern, problem in patterns.items())
    return next(((problem, place.start()) for problem, place in found if place), None)
