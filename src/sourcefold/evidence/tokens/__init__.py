"""A count of cl100k_base tokens that needs no tokenizer and errs on the high side.

Text is split where the tokenizer splits it. Numbers, punctuation and the words in words.txt have a known
cost. Any other word is charged at the rate of the costliest languages, and more if it looks random.
scripts/token_words.py writes words.txt and characters.txt.
"""

import re
from functools import cache, lru_cache
from math import ceil

# The group holds what has to be priced; anything else that matches is one token.
_PIECE = re.compile(
    r"[0-9]{1,3}|(?<=[a-z])['’](?:[stmd]|re|ve|ll)\b|(?<=[A-Za-z0-9])(?:[.,]”|[.:?]\n\n?(?!\s))"
    r"| [–—“‘…]|( ?[A-Za-z]+| ?[^\s0-9]|[^\t-\r ])| {2,16}(?= )|\s"
)
_CASE_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Each of these tends to add a token to a word: a rare letter, a third consonant, a doubled vowel.
_AWKWARD = re.compile(r"[jqxz]|(?<=[^aeiou]{2})[^aeiou]|(?<=[aeiouy]{2})[aeiouy]|aa|ii|uu|[kvw](?![aeiou])")
# At 0.35 a letter, Kinyarwanda and Xhosa leave no margin and made-up words are undercounted.
_PER_LETTER, _PER_CAPITAL = 0.4, 0.5
_LONGEST_WORD = 40
_LONGEST_TOKEN = 16
# A token can span the bytes of two characters, which now and then makes them cost more than they do apart.
_EXTRA_BYTES_PER_SPARE_TOKEN = 64
# Three-byte characters whose first two bytes are one token.
_TWO_TOKENS = re.compile(
    "["
    "\u0900-\u0aff\u0b80-\u0ebf\u0f00-\u0f7f\u1000-\u103f\u10c0-\u10ff\u1780-\u17ff\u1e80-\u1eff"
    "\u2000-\u20bf\u2100-\u21bf\u2200-\u227f\u2440-\u247f\u2500-\u267f\u2700-\u27ff\u3000-\u30ff"
    "\u3140-\u317f\u4e00-\u507f\u50c0-\u50ff\u5140-\u547f\u54c0-\u55bf\u56c0-\u577f\u57c0-\u597f"
    "\u59c0-\u59ff\u5b40-\u5cbf\u5dc0-\u607f\u60c0-\u613f\u6200-\u63ff\u6440-\u64bf\u6500-\u687f"
    "\u68c0-\u68ff\u6940-\u697f\u6b00-\u6f3f\u7040-\u707f\u7100-\u713f\u7200-\u727f\u7380-\u743f"
    "\u7500-\u757f\u7640-\u777f\u7840-\u78bf\u7900-\u7bff\u7c40-\u7cbf\u7d00-\u7d7f\u7e80-\u7fbf"
    "\u8000-\u80ff\u81c0-\u837f\u83c0-\u843f\u8640-\u867f\u8840-\u88ff\u8980-\u8abf\u8b40-\u8dff"
    "\u8f40-\u90ff\u91c0-\u91ff\u9300-\u933f\u9480-\u977f\u9800-\u98ff\u9980-\u99bf\u9a40-\u9a7f"
    "\u9ec0-\u9eff\u9f80-\u9fbf\uac00-\uacff\uad40-\uad7f\uadc0-\uae7f\ub080-\ub0bf\ub100-\ub17f"
    "\ub280-\ub2ff\ub340-\ub37f\ub3c0-\ub43f\ub4c0-\ub53f\ub780-\ub87f\ub8c0-\ub8ff\ub940-\ub9ff"
    "\uba40-\ubabf\ubbc0-\ubc3f\ubc80-\ubcff\ubd80-\ubdbf\ube00-\ube3f\uc080-\uc1bf\uc280-\uc2ff"
    "\uc540-\uc7bf\uc800-\uc83f\uc900-\uc93f\uc980-\uc9ff\ucc00-\ucc3f\ucc80-\uccbf\ucd80-\ucdbf"
    "\uce40-\uce7f\ud040-\ud07f\ud0c0-\ud13f\ud280-\ud2bf\ud300-\ud33f\ud540-\ud57f\ud600-\ud67f"
    "\uf080-\uf0bf\ufe00-\ufe3f\uff00-\uffff"
    "]"
)


def estimate_tokens(text: str) -> int:
    """No fewer than the tokens in `text`. One odd word may be undercounted; its neighbours make up."""
    spare = (len(text.encode(errors="surrogatepass")) - len(text)) // _EXTRA_BYTES_PER_SPARE_TOKEN
    return spare + sum(map(_cost, _PIECE.findall(text)))


def fits(text: str, tokens: int) -> bool:
    """Whether the estimate for `text` is within `tokens`. A very long text is not counted."""
    return len(text) <= tokens * _LONGEST_TOKEN and estimate_tokens(text) <= tokens


@lru_cache(maxsize=1 << 15)
def _cost(piece: str) -> int:
    if not (piece.isascii() and piece.isprintable()):
        return _character_cost(piece[-1], spaced=len(piece) > 1)
    return _word_cost(piece) if piece[-1:].isalpha() else 1


def _word_cost(piece: str) -> int:
    word = piece.lstrip()
    if len(word) == 1 or (word != piece and word in _single_tokens()):
        return 1
    return sum(map(_part_cost, _CASE_PART.findall(word)))


def _part_cost(part: str) -> int:
    lower, length = part.lower(), len(part)
    if not part.isupper() and (lower in _single_tokens() or part in _single_tokens()):
        return 1 if length < 3 else 2 if length < 8 else 3
    each = _PER_CAPITAL if part.isupper() or length > _LONGEST_WORD else _PER_LETTER
    return min(length, ceil(each * length + _PER_LETTER * (1 + len(_AWKWARD.findall(lower)))))


def _character_cost(character: str, *, spaced: bool) -> int:
    size = len(character.encode(errors="surrogatepass"))
    if character in _single_tokens():
        cost = 1
    elif _TWO_TOKENS.match(character) or "\U0001f000" <= character <= "\U0001ffff":
        cost = size - 1
    else:
        cost = size
    # A space may take the first byte with it and leave the others to stand alone.
    return max(cost + 1, size) if spaced else cost


@cache
def _single_tokens() -> frozenset[str]:
    """Words that are one token after a space, and characters that are one token by themselves."""
    from importlib.resources import files

    words = (files(__name__) / "words.txt").read_text("utf-8")
    characters = (files(__name__) / "characters.txt").read_text("utf-8")
    return frozenset([*words.split(), *characters.replace("\n", "")])
