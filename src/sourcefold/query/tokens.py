"""Query text as a row of words, phrases, operators and brackets."""

import re
from typing import Literal, NamedTuple, cast

from sourcefold.text.cleaning import words
from sourcefold.text.patterns import regex
from sourcefold.text.stopwords import QUESTION_ENDINGS, QUESTION_OPENINGS

Kind = Literal["word", "phrase", "field", "AND", "OR", "NOT", "(", ")"]

PHRASE = r'["“„](?P<phrase>[^"“”„]*+)["”“]'
_OPERATOR = r"(?:AND|OR|NOT)(?![^\s()（）\"“„])"
# In error messages, SQL and the names of logic gates, these are words.
_AS_A_WORD = r"""NOT\ (?:NULL|FOUND|EXISTS|ALLOWED|SUPPORTED|IN|LIKE|BETWEEN)\b | (?<=\b(?:DO|IS)\ )NOT
    | OR\ (?:REPLACE|IGNORE)\b | (?:^|(?<=\b[Aa]\ )|(?<=\ban\ )|(?<=the\ ))\w+\ (?:gates?|operator)\b"""
_IN_A_WORD = r"[^\s()（），。？！、；]"
_TOKEN = regex(
    rf"""(?P<minus>(?<![^\s(])-(?=["“\w(]))?
    (?: (?P<field>(?i:title|abstract|author|venue)):(?!:)
      | {PHRASE}(?P<star>\*)?
      | (?P<operator>(?={_OPERATOR})(?!{_AS_A_WORD}){_OPERATOR})
      | (?P<word>
          (?:\([^\s()]{{1,30}}\)(?=-\w|(?!{_OPERATOR})\w))?  # (R)-ketamine
          {_IN_A_WORD}
          (?: {_IN_A_WORD}
            | (?<=[\w\]])\((?![^()]{{0,30}}\b{_OPERATOR})[^()"]{{0,30}}\)  # O(n log n)
          )*+ )
      | (?P<bracket>[()（）])
    )""",
    re.X,
)
# `C++`, `C#` and `.NET` keep their marks; the brackets and stops around a word are not part of it.
_SURROUNDING = "\"'“”„‘’«»[]{}<>「」『』《》,;:：!?¿¡…`~^|\\/=&—–-"
_QUESTION_MARKERS = regex(f"^(?:{'|'.join(QUESTION_OPENINGS)})+|(?:{'|'.join(QUESTION_ENDINGS)})$")
NEGATIVE_NUMBER = regex(r"\d[\d.,]*+\W*+[CFK]?\W*+")


class Token(NamedTuple):
    kind: Kind
    text: str
    """Without quotes, or the punctuation around a word. A star at its end is kept."""
    start: int
    end: int
    minus: bool = False


def tokens_of(text: str) -> list[Token]:
    """Punctuation that stands alone makes no token."""
    tokens = []
    for found in _TOKEN.finditer(text):
        minus, content = bool(found["minus"]), found["operator"]
        kind = cast(Kind, content)
        if found["bracket"]:
            kind = "(" if found["bracket"] in "(（" else ")"
            content = kind
        elif found["field"]:
            kind, content = "field", found["field"]
        elif found["phrase"] is not None:
            kind, content = "phrase", found["phrase"].strip() + (found["star"] or "")
        elif found["word"]:
            kind, content = "word", bare_word(found["word"])
            minus = minus and not NEGATIVE_NUMBER.fullmatch(content)
        if found["bracket"] or words(content):
            tokens.append(Token(kind, content, *found.span(), minus))
    return tokens


def bare_word(word: str) -> str:
    word = word.lstrip(_SURROUNDING).rstrip(_SURROUNDING + ".").removesuffix("()")
    if word.startswith("*") or word.endswith("**"):  # Markdown's emphasis.
        word = word.strip(_SURROUNDING + "*")
    if not word.isascii():
        word = _QUESTION_MARKERS.sub("", word) or word
    return word.replace("’", "'").removesuffix("'s")
