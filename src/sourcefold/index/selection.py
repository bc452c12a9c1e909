"""Which entries of an XML document may match a query, told from their bytes before they are parsed."""

import re
from collections.abc import Iterable
from itertools import compress

from sourcefold.index.entry_words import ELEMENT_NAMES, ascii_words
from sourcefold.index.scan import counts_in
from sourcefold.index.texts import Texts
from sourcefold.model import Query
from sourcefold.query.matcher import WordSequence, is_in_text, matcher
from sourcefold.text.cleaning import ASCII_WORDS
from sourcefold.text.patterns import regex

_AMPERSANDS = (b"&amp;", b"&#38;", b"&#038;", b"&#x26;")
# Zeros in front give `&` any number of other spellings, such as `&#x0026;`.
_PADDED_REFERENCES = (b"&#00", b"&#x0")
# `&lt;sub` and `&lt;jats:sub` both become `;sub`.
_ESCAPED_TAGS = bytes(range(256)).lower().replace(b":", b";")
_ESCAPED_ELEMENT = regex(rf"[;:]{ELEMENT_NAMES}[\s>&]".encode(), re.I)
# With every letter as `a`, three searches find each CDATA section that starts or ends inside a word.
_LETTERS_AS_A = bytes(
    ord("a") if byte > 127 or chr(byte).isalnum() or chr(byte) in "&;" else byte for byte in range(256)
)
_CDATA_IN_A_WORD = (b"a<![", b"]]>a", b"]]><!")


def saves_work(document: bytes, entries: int, query: Query) -> bool:
    """Whether only entries with one of the query's words can match, and many are likely to have none."""
    phrasings, runs = (query.terms, *query.expansions), _runs(query)
    needs_a_word = all(terms.wanted and all(map(is_in_text, terms.wanted)) for terms in phrasings)
    if not (needs_a_word and all(run.ascii_only for run in runs)):
        return False
    words = Texts.of([document]).translated(ASCII_WORDS)
    return sum(count for run in runs for count in counts_in(words, run)) < entries


def worth_parsing(entries: Texts, query: Query) -> set[int]:
    """The numbers of all entries that may hold one of the query's words. Raises unless they are UTF-8."""
    runs, numbers = _runs(query), range(len(entries.starts))
    chosen = _holders(entries.translated(ASCII_WORDS), runs, numbers) | _with_hidden_words(entries)
    # The others may still have a word with an accent or an entity in it.
    others = {number: entries.text(number) for number in numbers if number not in chosen}
    for ampersand in _AMPERSANDS:
        for number in others.keys() & entries.holders(ampersand):
            others[number] = others[number].replace(ampersand, b"&")
    return chosen | _holders(ascii_words(list(others.values())), runs, others)


def _runs(query: Query) -> list[WordSequence]:
    return [run for terms in (query.terms, *query.expansions) for run in matcher(terms).runs]


def _holders(texts: Texts, runs: list[WordSequence], numbers: Iterable[int]) -> set[int]:
    return {number for run in runs for number in compress(numbers, counts_in(texts, run))}


def _with_hidden_words(entries: Texts) -> set[int]:
    """Those with a word that only the parser can put together, such as `CO&lt;sub&gt;2`."""
    names = entries.translated(_ESCAPED_TAGS).places(b";su", b";inf", b";math")
    places = [at for at in names if _ESCAPED_ELEMENT.match(entries.whole, at)]
    places += entries.translated(_LETTERS_AS_A).places(*_CDATA_IN_A_WORD)
    return set(map(entries.number_at, places + entries.places(*_PADDED_REFERENCES)))
