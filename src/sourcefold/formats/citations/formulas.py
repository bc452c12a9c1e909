"""Exponents, subscripts and fractions, between TeX's notation and plain characters."""

import re
import string
from collections.abc import Callable

from sourcefold.text.exponents import lowered, raised

_ABOVE = {small: sign for sign in string.printable if not (small := raised(sign)).isascii()}
_BELOW = {small: sign for sign in string.printable if not (small := lowered(sign)).isascii()}
_ORDINARY = str.maketrans(_ABOVE | _BELOW)
_HIGH, _LOW = "".join(_ABOVE), "".join(_BELOW)
SCRIPT = re.compile(rf"[{_HIGH}]+|[{_LOW}]+(?:\.[{_LOW}]+)*")
SCRIPT_IN_BRACKETS = re.compile(r"(?<=\S)([_^])\(([\w.,+−–*/ -]{1,40})\)")
"""Such as `_(max)`, which `lowered` and `raised` write where Unicode has no small characters."""

_OPERATOR = re.compile(r"(\\[dt]?frac(?![a-zA-Z])|[_^])|\\.")
_TOKEN = re.compile(r"\s*(\\[a-zA-Z]+|\\.|.|$)", re.S)
_TAKES_AN_ARGUMENT = re.compile(r"\\(?:math|text)[a-z]*")
_ONE_TERM = re.compile(rf"(?:\d[\d.]*|\w)[{_HIGH}{_LOW}]*|√\([^()]*\)")
_FACTOR_AFTER = re.compile(r"\s*(?:[\w(^/]|\\(?!right|[lg]eq?\b|sim\b|approx\b|pm\b)[a-zA-Z])")
_SPECIAL = re.compile(r"[%&#{}$]")


def script_as_math(script: re.Match[str]) -> str:
    """A match of `SCRIPT`, such as `⁻⁸`, as a formula. pdfLaTeX has only ¹, ² and ³ as characters."""
    if not script[0].strip("¹²³"):
        return script[0]
    return f"{{${'^' if script[0][0] in _ABOVE else '_'}{{{script[0].translate(_ORDINARY)}}}$}}"


def on_one_line(math: str, decode: Callable[[str], str]) -> str:
    """`math` with its scripts and fractions written out, where removing their braces would change them.

    `decode` gives the text of a formula that has none.
    """
    # From the right, so that whatever an argument holds is done before it.
    for operator in reversed([each for each in _OPERATOR.finditer(math) if each[1]]):
        before = math[: operator.start()]
        first, rest = _argument(math[operator.end() :])
        text = decode(first).strip()
        if operator[1] in "^_":
            text = text and (raised(text) if operator[1] == "^" else lowered(text))
        else:
            second, rest = _argument(rest)
            text = _fraction(text, decode(second).strip(), before.rstrip()[-1:], rest)
        math = before + "{" + _SPECIAL.sub(r"\\\g<0>", text) + "}" + rest
    return math


def _fraction(above: str, below: str, before: str, after: str) -> str:
    text = "/".join(part if _ONE_TERM.fullmatch(part) else f"({part})" for part in (above, below))
    if before.isdecimal() and (above + below).isdecimal():
        return f" {text}"
    return f"({text})" if before.isalnum() or before == "/" or _FACTOR_AFTER.match(after) else text


def _argument(math: str) -> tuple[str, str]:
    """The group or the single token that `math` starts with, and the rest."""
    depth = 0
    for token in _TOKEN.finditer(math):
        depth += (token[1] == "{") - (token[1] == "}")
        if depth <= 0 and not _TAKES_AN_ARGUMENT.fullmatch(token[1]):
            return math[: token.end()], math[token.end() :]
    return math, ""
