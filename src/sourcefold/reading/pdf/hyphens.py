"""Whether a hyphen at a line's end belongs to the word. The document's own spelling decides where it can."""

import re

from sourcefold.text.stopwords import STOP_WORDS

BREAK = "\ufde1"
"""Stands for a hyphen and the line's end after it. Unicode sets it aside for a program's own use."""

_LETTERS = r"[^\W\d_]"
_BROKEN = re.compile(rf"(?<![^\s{BREAK}])([^\s{BREAK}]*+){BREAK}(?=([^\s{BREAK}]*))")
_LAST, _FIRST = re.compile(rf"(?<!{_LETTERS}){_LETTERS}*+$"), re.compile(rf"{_LETTERS}*")
_ADDRESS = re.compile(r"://|www\.|@|10\.\d{4,}/")
_KEEP_THEIR_HYPHEN = frozenset(["self", "well", "cross", "half", "ill", "quasi"])
_FOLLOW_A_HYPHEN = frozenset(
    [
        "based",
        "specific",
        "related",
        "dependent",
        "induced",
        "driven",
        "level",
        "scale",
        "dimensional",
        "only",
    ]
)
_MEASURES = frozenset(
    [
        "one",
        "two",
        "three",
        "four",
        "five",
        "first",
        "second",
        "third",
        "low",
        "high",
        "long",
        "short",
        "left",
        "right",
    ]
)
_CONJUNCTIONS = frozenset(["and", "or", "und", "oder"])
# These are words too, but seldom at the edge of a compound with a hyphen.
_AFFIXES = STOP_WORDS | frozenset(
    [
        "pre",
        "pro",
        "con",
        "com",
        "cor",
        "un",
        "in",
        "re",
        "sub",
        "dis",
        "mis",
        "per",
        "inter",
        "able",
        "less",
        "ness",
        "ing",
        "ment",
        "ally",
    ]
)
_ENOUGH_BREAKS = 8


def rejoined(text: str, *, is_typeset: bool = True) -> str:
    """Word processors and browsers break lines at hyphens, but unlike typesetters they seldom add one."""
    if BREAK not in text:
        return text
    whole = [word for word in text.lower().split() if BREAK not in word]
    spelling = _Spelling(" ".join(set(whole)))
    breaks = [(_last(found[1]).lower(), _first(found[2]).lower()) for found in _BROKEN.finditer(text)]
    divided = sum(a + b in spelling.words for a, b in breaks)
    divides = 10 * divided > len(breaks) or (is_typeset and len(breaks) < _ENOUGH_BREAKS)
    return _BROKEN.sub(lambda found: found[1] + spelling.joint(found[1], found[2], divides), text)


class _Spelling:
    def __init__(self, text: str) -> None:
        self.words = set(re.findall(rf"{_LETTERS}+", text))
        self._stems = {word[:-cut] for word in self.words if len(word) > 5 for cut in (1, 2, 3)} | self.words
        self._compounds = set(re.findall(rf"(?<!{_LETTERS})({_LETTERS}++)-(?=({_LETTERS}+))", text))

    def joint(self, before: str, after: str, divides: bool) -> str:
        """What stands between the two parts."""
        left, right = _last(before), _first(after)
        if not (left and right) or _ADDRESS.search(before):
            return "-"
        a, b = left.lower(), right.lower()
        if (a, b) in self._compounds and a + b not in self.words:
            return "-"
        if a + b in self.words:
            return ""
        if b in _CONJUNCTIONS and (a in self.words or a in _AFFIXES or b != "and"):
            return "- "
        changes_case = right[0].isupper() != (left.isupper() and len(left) > 1)
        if changes_case or len(a) < 2 or len(b) < 2 or not divides:
            return "-"
        if len(a + b) > 7 and len(b) > 3 and (a + b)[:-1] in self._stems:
            return ""
        if a in _KEEP_THEIR_HYPHEN or (b in _FOLLOW_A_HYPHEN and a not in _AFFIXES):
            return "-"
        if a in _MEASURES and len(b) > 3 and b in self.words:
            return "-"
        if a in self.words and b in self.words:
            is_in_a_chain = before.endswith(f"-{left}") or after.startswith(f"{right}-")
            if is_in_a_chain or (min(len(a), len(b)) > 2 and _AFFIXES.isdisjoint((a, b))):
                return "-"
        return ""


def _last(text: str) -> str:
    return found[0] if (found := _LAST.search(text)) else ""


def _first(text: str) -> str:
    return found[0] if (found := _FIRST.match(text)) else ""
