"""MathML as one line of text, such as `(a+b)/2` or `√(x²+1)`.

It is read tag by tag, because an XML parser refuses the undeclared prefixes and HTML entities that
publishers leave in it.
"""

from html import unescape
from typing import NamedTuple

from sourcefold.text.exponents import lowered, raised
from sourcefold.text.patterns import regex

_TAG = regex(r"""<(/?+)(?:[\w.-]++:)?+([A-Za-z][\w-]*+)((?:"[^"<]*+"|[^<>])*+)>""")
_ATTRIBUTE = regex(r"""\s([\w-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_DEEPEST = 60

_UNSEEN = frozenset({"annotation", "annotation-xml", "mphantom", "none", "mprescripts"})
_GROUPS = frozenset({"mrow", "mstyle", "mpadded", "semantics"})
_APPLIED_TO, _TIMES, _COMMA, _PLUS = _INVISIBLE = ("\u2061", "\u2062", "\u2063", "\u2064")
_FUNCTION = regex(r"(?:arc)?(?:sin|cos|tan|cot)h?|log|ln|exp|lim|max|min|det|mod")
_ACCENTS = {
    sign: mark
    for signs, mark in {
        "¯‾―ˉ_\u0304\u0305": "\u0304",
        "^ˆ\u0302": "\u0302",
        "~˜∼\u0303": "\u0303",
        "˙.\u0307": "\u0307",
        "¨\u0308": "\u0308",
        "ˇ\u030c": "\u030c",
        "˚∘\u030a": "\u030a",
        "→\u20d7": "\u20d7",
    }.items()
    for sign in signs
}
_ROOTS = {"": "√", "2": "√", "3": "∛", "4": "∜"}
_SMALL = "²³¹\u02b0-\u02e3\u1d2c-\u1dbf\u2070-\u209c\u2c7c\u2c7d"
_ONE_TERM = regex(rf"[√∛∜]?(?:\d[\d.,]*+|[^\W\d_{_SMALL}]|\W)(?:[{_SMALL}\u0300-\u036f′!]|[_^]\([^()]*+\))*+")
_NAME = regex(r"[\w.\u0300-\u036f\u20d7′]*+")
_BRACKET = regex(r"[(\[{⟨]|([)\]}⟩])")
_WHOLE_FRACTION = regex(r"[0-9]+/[0-9]+")
# Beside one of these a fraction needs no brackets.
_WEAKER_THAN_DIVISION = frozenset("+-−–±∓=≠≈∼~≃≅≡∝<>≤≥≪≫→∈,;:.|()[]{}⟨⟩ " + _PLUS)


class _Element(NamedTuple):
    name: str
    attributes: str
    children: list[_Element]
    text: str = ""

    def get(self, name: str, default: str) -> str:
        values = (one or other for key, one, other in _ATTRIBUTE.findall(self.attributes) if key == name)
        return unescape(next(values, default))


def formula(markup: str) -> str:
    """The text of what a `math` element holds."""
    return _text(_parse(markup))


def _parse(markup: str) -> _Element:
    path = [_Element("math", "", [])]
    at = 0
    for tag in (*_TAG.finditer(markup), None):
        text = markup[at : tag.start() if tag else None]
        if path[-1].name in ("mtext", "ms") or (text := text.strip(" \t\r\n")):
            path[-1].children.append(_Element("", "", [], unescape(text)))
        if tag is None:
            break
        at, name = tag.end(), tag[2].lower()
        if not tag[1]:
            path[-1].children.append(element := _Element(name, tag[3], []))
            if not tag[3].endswith("/") and len(path) < _DEEPEST:
                path.append(element)
        elif depth := next((n for n in range(len(path) - 1, 0, -1) if path[n].name == name), 0):
            del path[depth:]
    return path[0]


def _text(element: _Element) -> str:
    if element.name in _UNSEEN or not element.name:
        return element.text
    parts = list(map(_text, element.children))
    match element.name, parts:
        case "mo", [operator]:
            return operator
        case "mspace", _:
            return " " * (not element.get("width", "").startswith(("-", "negative"))) + "".join(parts)
        case "mfrac", [above, below] if not element.get("linethickness", "1").strip("0.emptx"):
            return f"{above} choose {below}"
        case "mfrac", [above, below]:
            return f"{_term(above)}/{_term(below)}"
        case "msqrt", _:
            return _root(_row(element.children, parts), "")
        case "mroot", [base, degree]:
            return _root(base, degree.strip())
        case "mover", [base, accent] if accent in _ACCENTS:
            return _base(base) + _ACCENTS[accent]
        case "munder", [base, accent] if accent in _ACCENTS:
            return base
        case "msup" | "mover", [base, above]:
            is_raised = element.children[0].name == "msup"
            return (_bracketed(base) if is_raised else _base(base)) + _scripts(["", above])
        case "msub" | "munder" | "msubsup" | "munderover", [base, *scripts]:
            return _base(base) + _scripts(scripts)
        case "mmultiscripts", [base, *scripts]:
            names = [child.name for child in element.children[1:]]
            before = names.index("mprescripts") if "mprescripts" in names else len(names)
            return _scripts(scripts[before + 1 :]) + _base(base) + _scripts(scripts[:before])
        case "mfenced", _:
            commas = "".join(element.get("separators", ",").split())
            listed = (commas[:at][-1:] + part for at, part in enumerate(parts[: len(commas) + 1]))
            rest = (commas[-1:] + part for part in parts[len(commas) + 1 :])
            return "".join([element.get("open", "("), *listed, *rest, element.get("close", ")")])
        case "mtable", _:
            return "; ".join(filter(None, parts))
        case "mtr" | "mlabeledtr", _:
            # Cells also align the two sides of an equation.
            cells = filter(None, map(str.strip, parts))
            return "".join(cell if cell[0] in "=≈<>≤≥" else f", {cell}" for cell in cells).removeprefix(", ")
        case "maction", [shown, *_]:
            return shown
    return _row(element.children, parts)


def _row(children: list[_Element], parts: list[str]) -> str:
    shown = [(child, part) for child, part in zip(children, parts, strict=True) if part]
    texts = ["", *(part for _, part in shown), ""]
    written = []
    for (child, part), before, after in zip(shown, texts, texts[2:], strict=False):
        if part in _INVISIBLE:
            part = _invisible_operator(part, before, after)
        elif _is_fraction(child):
            part = _fraction_between(before, part, after)
        elif child.name in ("mi", "mo") and _FUNCTION.fullmatch(part):
            part = " " * before[-1:].isalnum() + part + " " * after[:1].isalnum()
        elif child.name == "mroot" and before[-1:].isalnum() and part[0] not in _ROOTS.values():
            part = f" {part}"  # Else the root's degree would be an exponent of what precedes it.
        elif before.startswith(("√", "∛", "∜")) and before[-1].isalnum() and part[0].isalnum():
            part = f" {part}"
        written.append(part)
    return "".join(written)


def _fraction_between(before: str, fraction: str, after: str) -> str:
    if before[-1:].isdecimal() and _WHOLE_FRACTION.fullmatch(fraction):
        return f" {fraction}"
    is_apart = _WEAKER_THAN_DIVISION.issuperset(before[-1:] + after[:1])
    return fraction if is_apart and before[-1:] != ")" and after[:1] != "(" else f"({fraction})"


def _invisible_operator(operator: str, before: str, after: str) -> str:
    if operator == _TIMES:
        return "×" if before[-1:].isdecimal() and after[:1].isdecimal() else ""
    if operator == _APPLIED_TO:
        return " " if after[:1].isalnum() else ""
    return "," if operator == _COMMA else " "


def _is_fraction(element: _Element) -> bool:
    while element.name in _GROUPS and len(element.children) == 1:
        element = element.children[0]
    return element.name == "mfrac"


def _scripts(pairs: list[str]) -> str:
    """`pairs` alternates between subscripts and superscripts."""
    return "".join(
        (raised if at % 2 else lowered)(text.strip()) for at, text in enumerate(pairs) if text.strip()
    )


def _root(radicand: str, degree: str) -> str:
    sign = _ROOTS.get(degree) or raised(degree) + "√"
    return sign + (radicand if len(radicand) == 1 or radicand.isdecimal() else _bracketed(radicand))


def _term(text: str) -> str:
    text = text.strip()
    return text if _ONE_TERM.fullmatch(text) else _bracketed(text)


def _base(text: str) -> str:
    """`text` as the base of a script. A name or a unit needs no brackets, as in `cm²` and `(OH)₂`."""
    text = text.strip()
    is_whole = _NAME.fullmatch(text) or _ONE_TERM.fullmatch(text) or text[-1] in ")]}⟩|"
    return text if is_whole and (text[-1:] != ")" or "/" not in text) else _bracketed(text)


def _bracketed(text: str) -> str:
    depth = 0
    if _BRACKET.match(text):
        for bracket in _BRACKET.finditer(text):
            depth += -1 if bracket[1] else 1
            if not depth:
                return text if bracket.end() == len(text) else f"({text})"
    return f"({text})"
