"""Whether a work holds a quotation, whatever its case, punctuation and markup."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

from sourcefold.model import Work
from sourcefold.text.cleaning import fold, visible, words
from sourcefold.text.exponents import without_joints
from sourcefold.text.markdown import TEX, plain_text, without_links

_OMISSION = re.compile(r"(?<!\w)\w*+\[[^\[\]]*+\]\w*|(?:\. ?){3,}|…|\n[ \t]*+>")
# Punctuation may differ, but not the signs that change what a number says.
_SIGN = re.compile(r"[<>≤≥%$€£±]|[.,](?<=\d.)(?=\d)|[-−](?<![\w%-].)(?=\d)")
_POWER_OF_A_NUMBER = re.compile(r"\^(?<=\d.)(?![-−+]?\0|tm\0)")
_FOOTNOTE_MARK = re.compile(r"\[(?<=\S.)\d[\d,–-]*+\]")
_WRAPPED_WORD = re.compile(r"-\r?\n(?=[a-z])")
_FORMULA = re.compile(rf"{TEX}|\$\$[^$]{{1,5000}}+\$\$")
_COMMAND = re.compile(r"\\([A-Za-z]++)|\$")
_STYLE = re.compile(r"(?:math|text)[a-z]*|[a-z]+style|operatorname|boldsymbol|left|right|times|cdot|q?quad")
_TEX_SIGNS = {"le": "≤", "leq": "≤", "ge": "≥", "geq": "≥", "pm": "±", "lt": "<", "gt": ">"}
_GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}


def parts_of(quotation: str) -> list[str]:
    """What must stand in the text, in this order."""
    return [part for part in map(_normal, _OMISSION.split(without_links(quotation))) if part.strip()]


class Wording:
    """A model may quote a text with its markup or as a reader would see it, so several forms are tried."""

    def __init__(self, work: Work) -> None:
        self._work = work

    def holds(self, parts: Sequence[str]) -> bool:
        return _in_any(self._as_shown, parts) or _in_any(self._other_forms, parts)

    @cached_property
    def _text(self) -> str:
        return without_links(visible(self._work.text or ""))

    @cached_property
    def _as_shown(self) -> list[str]:
        return list(map(_normal, (self._work.title, self._work.snippet, self._text)))

    @cached_property
    def _other_forms(self) -> list[str]:
        shown = {self._work.title, self._work.snippet, self._text}
        forms = shown | {plain_text(self._text), visible(self._work.text or "")}
        for pattern in (_WRAPPED_WORD, _FOOTNOTE_MARK):
            forms |= {pattern.sub("", form) for form in forms}
        return list(map(_normal, forms - shown))


def _in_any(forms: list[str], parts: Sequence[str]) -> bool:
    def in_order(text: str) -> bool:
        at = 0
        for part in parts:
            if (at := text.find(part, at)) < 0:
                return False
            at += len(part) - 1
        return True

    return any(map(in_order, forms))


def _normal(text: str) -> str:
    def spelled(sign: re.Match[str]) -> str:
        return "point" if sign[0] in ".," else f" {unicodedata.name(sign[0].replace('−', '-'))} "

    text = _FORMULA.sub(lambda formula: _COMMAND.sub(_as_typeset, formula[0]), text) if "$" in text else text
    # m² may be quoted as m2, and 10⁶ as 10^6, but not as 106.
    text = without_joints(_POWER_OF_A_NUMBER.sub(" raisedto ", fold(text)))
    return f" {' '.join(words(_SIGN.sub(spelled, text)))} "


def _as_typeset(command: re.Match[str]) -> str:
    if not (name := command[1]):
        return ""
    greek = _GREEK.get(name.lower().removeprefix("var"))
    return greek or _TEX_SIGNS.get(name) or (" " if _STYLE.fullmatch(name) else f" {name}")
