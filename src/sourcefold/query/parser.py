"""The query language: words, "a phrase", -word, OR and site:. All other punctuation is literal."""

import re
from functools import lru_cache
from typing import NamedTuple

from sourcefold.model import Term, Terms
from sourcefold.text.cleaning import tidy, words
from sourcefold.text.stopwords import QUESTION_ENDINGS, QUESTION_OPENINGS, STOP_WORDS

MAX_REQUIRED_WORDS = 5

_TOKEN = re.compile(
    r'(?P<minus>(?<!\S)-(?=["“\w]))?(?:["“„](?P<phrase>[^"“”]*)["”“]|(?P<word>[^\s，。？！、；]+))'
)
_SITE = re.compile(r"(?:(?<!\S)OR )?(?<!\S)(-?)site:(\S+)(?: OR(?= site:))?", re.I)
# `C++`, `C#` and `.NET` keep their marks; the brackets and stops around a word are not part of it.
_SURROUNDING = "\"'“”„‘’«»()[]{}<>（）「」『』《》,;:：!?¿¡…*`~^|\\/=&—–-"
_QUESTION_MARKERS = re.compile(f"^(?:{'|'.join(QUESTION_OPENINGS)})+|(?:{'|'.join(QUESTION_ENDINGS)})$")
_NEGATIVE_NUMBER = re.compile(r"\d[\d.,]*\W*[CFK]?\W*")


class Parsed(NamedTuple):
    terms: Terms
    sites: tuple[str, ...]
    exclude_sites: tuple[str, ...]


@lru_cache(maxsize=64)
def parse(text: str) -> Parsed:
    text = tidy(text)
    operators = [(minus, site.rstrip(".,;:!?)")) for minus, site in _SITE.findall(text)]
    text = tidy(_SITE.sub("", text))
    groups, excluded = _read_terms(text)
    return Parsed(
        Terms(text, _relax(_without_stop_words(groups)), tuple(excluded)),
        tuple(site for minus, site in operators if not minus),
        tuple(site for minus, site in operators if minus),
    )


def _read_terms(text: str) -> tuple[list[list[Term]], list[Term]]:
    groups: list[list[Term]] = []
    excluded: list[Term] = []
    joining = False
    for token in _TOKEN.finditer(text):
        if token[0] == "OR" and groups:
            joining = True
            continue
        if token["phrase"] is not None:
            term = Term(token["phrase"].strip(), phrase=True)
        else:
            term = Term(_bare_word(token["word"]))
        if not words(term.text):
            continue
        if token["minus"] and (term.phrase or not _NEGATIVE_NUMBER.fullmatch(term.text)):
            excluded.append(term)
        elif joining:
            groups[-1].append(term)
        else:
            groups.append([term])
        joining = False
    return groups, excluded


def _bare_word(word: str) -> str:
    word = word.lstrip(_SURROUNDING).rstrip(_SURROUNDING + ".")
    if not word.isascii():
        word = _QUESTION_MARKERS.sub("", word) or word
    return word.replace("’", "'").removesuffix("'s")


def _without_stop_words(groups: list[list[Term]]) -> list[list[Term]]:
    shouted = sum(term.text.isupper() for group in groups for term in group) == len(groups) > 2

    def is_stop(term: Term) -> bool:
        # WHO, IT and US are names, unless the whole query is in capitals.
        acronym = len(term.text) > 1 and term.text.isupper() and not shouted and term.text != "AND"
        return not term.phrase and not acronym and term.text.lower() in STOP_WORDS

    # "To be or not to be" is all stop words, and is searched as it stands.
    return [group for group in groups if len(group) > 1 or not is_stop(group[0])] or groups


def _relax(groups: list[list[Term]]) -> tuple[tuple[Term, ...], ...]:
    """A long question would match nothing if all its words were required, so any one will do."""
    distinct = list(dict.fromkeys(tuple(group) for group in groups))
    loose = [group for group in distinct if not any(term.phrase for term in group)]
    if len(loose) <= MAX_REQUIRED_WORDS:
        return tuple(distinct)
    phrases = [group for group in distinct if group not in loose]
    return (*phrases, tuple(dict.fromkeys(term for group in loose for term in group)))


def dispensable_words(terms: Terms) -> int:
    """How many words a match may lack when nothing has them all: a minority of a sentence, no keyword."""
    is_sentence = len(terms.text.split()) > MAX_REQUIRED_WORDS
    return (
        (len(terms.groups) - 1) // 2 if is_sentence and not any(term.phrase for term in terms.wanted) else 0
    )


def is_question(terms: Terms) -> bool:
    """Whether the query had too many words to require them all, so that any one of them matches."""
    return any(len(group) > terms.text.count(" OR ") + 1 for group in terms.groups)
