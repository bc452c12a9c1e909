"""Reading keywords, titles and questions: which words count, and which may be missing."""

import re
from itertools import combinations

from msgspec.structs import replace

from sourcefold.model import Terms
from sourcefold.model.query_tree import Term, all_of, any_of, negated
from sourcefold.query.tokens import Token
from sourcefold.query.widening import conditions
from sourcefold.text.patterns import regex
from sourcefold.text.stopwords import LINKING_WORDS, QUESTION_WORDS, STOP_WORDS

MOST_KEYWORDS = 5
"""Text with more words than this is a sentence, and not a list of keywords."""
ENOUGH_RESULTS = 5
"""With fewer results that have all of a sentence's words, those with only some are looked for too."""

_TITLE_LENGTHS = range(4, 41)
_MOST_GROUPS = 4
# After these words the letter is part of a name, also in lower case.
_LETTERED = {
    "a": ("vitamin", "hepatitis", "influenza", "haemophilia", "hemophilia", "immunoglobulin", "bisphenol"),
    "i": ("type", "class", "phase", "stage", "grade", "complex", "war", "troponin"),
}
_REQUEST = regex(
    r"(?:(?:what|is|are|there|any|some|please|find|show|give|list|me|i|i'm|am|need|want|looking|for|the) )*"
    r"(?:papers|articles|studies|publications|literature|(?<= )(?:research|information|known)) "
    r"(?:on|about|regarding) (?=\w)",
    re.I,
)
_UNTELLING = STOP_WORDS | {"no", "not", "without"}
_AFTER_THE_PRONOUN = STOP_WORDS | {"want", "need", "get", "got", "use", "keep", "tried", "think", "see"}


def with_lettered_names(tokens: list[Token], text: str) -> list[Token]:
    """Makes one word of `vitamin A`, `type I` and `A* search`, since services drop a lone `a` or `i`."""
    joined: list[Token] = []
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        last = joined[-1] if joined else None
        after = following.text if following and _are_neighbours(token, following, text) else ""
        if last and _are_neighbours(last, token, text) and _is_name(last.text, token.text, after, text):
            joined[-1] = last._replace(text=f"{last.text} {token.text}", end=token.end)
        else:
            joined.append(token)
    return joined


def _are_neighbours(first: Token, second: Token, text: str) -> bool:
    between = text[first.start : second.start + 1]
    return first.kind == second.kind == "word" and between.endswith(f"{first.text} {second.text[0]}")


def _is_name(first: str, second: str, after: str, text: str) -> bool:
    if first == "A*":
        return second.lower() not in STOP_WORDS and not second.endswith("*")
    if first.lower() in STOP_WORDS or first.endswith("*"):
        return False
    if second == "A*":
        return first[0].isupper() and first.isalpha()
    if second.lower() not in _LETTERED:
        return False
    if first.lower() in _LETTERED[second.lower()]:
        return True
    if second == "I":
        return after.lower() not in _AFTER_THE_PRONOUN
    # In "Building A Chatbot" the capital says nothing.
    return second == "A" and not (after and (text.istitle() or text.isupper()))


def read_prose(tokens: list[Token], text: str) -> Terms:
    """Phrases and `-word` count here. Brackets, and any operators of a malformed query, do not."""
    typed = [token for token in tokens if token.kind not in ("(", ")", "AND", "OR")]
    every = [_term(token) for token in typed if not token.minus]
    excluded = [_term(token) for token in typed if token.minus]
    is_question = _is_question(every, text)
    request = _REQUEST.match(text)
    kept = keywords(every[len(request[0].split()) :] if request else every, text, is_question=is_question)
    loose = len(set(filter(_is_telling, kept)))
    if not any(term.phrase or _is_telling(term) for term in kept):
        # With nothing else to search for, a service's own handling of stop words is the best there is.
        has_name = any(term.text.isupper() for term in kept)
        kept = [replace(term, verbatim=True) for term in (kept if has_name else every)]
    is_sentence = is_question or len(text.split()) > MOST_KEYWORDS
    is_plain = not (excluded or any(term.phrase for term in every))
    # A question is seldom a title, unless its words have capitals.
    is_title = is_plain and kept != every and (not is_question or (len(kept) > 2 and _has_capitals(every)))
    return Terms(
        text=text,
        tree=all_of([*kept, *map(negated, excluded)]),
        may_miss=words_to_spare(loose) if is_sentence else 0,
        title=text if is_title and len(every) in _TITLE_LENGTHS else "",
    )


def words_to_spare(count: int) -> int:
    """Of a few keywords a feed's entry may lack a minority. With many, the ranking decides."""
    return count - 1 if count > MOST_KEYWORDS else max(0, (count - 1) // 2)


def _is_telling(term: Term) -> bool:
    """Whether it is a word that every service can search for."""
    return not term.phrase and term.text.lower() not in _UNTELLING


def _term(token: Token) -> Term:
    return Term(token.text, phrase=token.kind == "phrase")


def _is_question(terms: list[Term], text: str) -> bool:
    if text.endswith(("?", "？")):
        return True
    return len(terms) > 2 and terms[0].text.lower() in QUESTION_WORDS and not terms[0].phrase


def _has_capitals(terms: list[Term]) -> bool:
    return all(not term.text[0].islower() for term in terms if term.text not in STOP_WORDS)


def keywords(terms: list[Term], text: str, *, is_question: bool) -> list[Term]:
    shouted = text.isupper() and len(terms) > 2

    def without(dropped: frozenset[str]) -> list[Term]:
        return [
            term
            for at, term in enumerate(terms)
            if term.phrase
            or term.text.lower() not in dropped
            # WHO, IT and US are names, unless the whole query is in capitals.
            or (len(term.text) > 1 and term.text.isupper() and not shouted)
            or (at and term.text in ("May", "Will"))
        ]

    few = without(STOP_WORDS)
    # "To be or not to be" is all stop words, and is searched as it stands.
    return (few if is_question or len(few) > MOST_KEYWORDS else without(LINKING_WORDS)) or terms


def is_long_sentence(terms: Terms) -> bool:
    """Whether few works will have all of its words, so that only a ranking can answer it."""
    keywords = len(terms.wanted)
    return bool(terms.may_miss) and MOST_KEYWORDS < keywords < len(terms.text.split())


def relaxed(terms: Terms) -> Terms:
    """The phrases and exclusions, and one word from each of several groups, so that no single word is enough.

    Neighbours go into different groups, since a work that lacks one word often lacks the next as well.
    """
    loose = list(filter(_is_telling, terms.wanted))
    count = min(max(2, len(loose) // 3), _MOST_GROUPS)
    groups = combinations(loose, 2) if len(loose) == 3 else (loose[at::count] for at in range(count))
    kept = (each for each in conditions(terms.tree) if not isinstance(each, Term) or each.phrase)
    return replace(terms, tree=all_of([*kept, *map(any_of, groups)]), may_miss=0, title="", relaxed=True)


def relaxation_note(whole: int) -> str:
    """`whole` results have all the words."""
    lead = {0: "no result has", 1: "only one result has"}.get(whole, f"only {whole} results have")
    return f"{lead} all the words, so the query was relaxed to some of them"
