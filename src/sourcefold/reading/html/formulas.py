"""Formulas as TeX, whichever way a page carries them."""

import re
from urllib.parse import unquote

from lxml.html import HtmlElement, tostring

from sourcefold.reading.html.tree import drop, is_inside, new, parent_of, rewrite, text_nodes
from sourcefold.text.cleaning import tidy
from sourcefold.text.mathml import formula

INLINE, DISPLAY = "tex-inline", "tex-display"
"""The tags of the elements that hold a formula's bare TeX."""

_DOCUMENT = re.compile(r"\\begin\s*\{document\}(.*?)(?:\\end\s*\{document\}|\Z)", re.S)
_DELIMITED = re.compile(r"\$\$(.*)\$\$|\\\[(.*)\\\]|\$(.*)\$|\\\((.*)\\\)", re.S)
_IN_PROSE = re.compile(
    r"\\\((?:[^\\]++|\\[^()])++\\\)|\\\[(?:[^\\]++|\\[^\[\]])++\\\]|\$\$[^$]++\$\$"
    r"|\\begin\{((?:equation|align|eqnarray|gather|multline)\*?)\}(?:(?!\\begin\{\1\}).)*?\\end\{\1\}"
    r"|(?<![\\$])\$(?!\s)[^$]++(?<![\s\\])\$(?![\d$])",
    re.S,
)
_LOOKS_LIKE_TEX = re.compile(r"\\[a-zA-Z]{2}|[\w}][\^_][\w{]")
_LOADS_A_RENDERER = (
    "boolean(//script[contains(@src, 'katex') or contains(@src, 'mathjax') or contains(@src, 'MathJax')"
    " or contains(., 'MathJax')])"
)
_LITERAL = ("pre", "code", "kbd", "samp", "tt", "script", "style", "textarea", INLINE, DISPLAY)
_COMMENT = re.compile(r"(?<!\\)%.*\n")
_STYLE = re.compile(r"\{\\(?:display|text)style\s(.*)\}", re.S)
# Elements that hold one formula: its source, and a drawing of it in spans or as an image.
_WRAPPER = re.compile(
    r"(?:^|\s)(?:katex(?:-display)?|mwe-math-element|MathJax(?:_\w+)?|MJX_Assistive_MathML)(?:\s|$)"
)
_HOLDS_TEX = re.compile(r"(?:^|[\s_-])(?:math|mathjax|(?:la)?tex|arithmatex|equation)(?:$|[\s_-])", re.I)
_TEX_SERVICE = re.compile(r"latex(?:\.php)?\?(?:latex=)?([^&]+)")
_SOURCE_ATTRIBUTES = ("data-latex", "data-tex", "data-math")


def normalise(root: HtmlElement) -> None:
    """Leave each formula once: as TeX, or as a line of text if there is only MathML."""
    for script in list(root.iter("script")):
        if (kind := script.get("type", "")).startswith("math/tex"):
            _drop_drawings_before(script)
            _set(script, script.text or "", display="display" in kind)
    for math in list(root.iter("math", "mml:math", "m:math")):
        _from_mathml(math, root)
    for element in list(
        root.iter("span", "div", "img", "mjx-container", "tex-math", "math-renderer", "d-math")
    ):
        if tex := _source(element):
            is_block = element.tag == "div" or "display" in element.get("class", "")
            _set(element, tex, display=is_block or element.get("display") in ("true", "block"))
    _from_prose(root)


def _from_mathml(math: HtmlElement, root: HtmlElement) -> None:
    annotations = (each for each in math.iter() if str(each.tag).endswith("annotation"))
    tex = next((each.text for each in annotations if "tex" in each.get("encoding", "").lower()[-4:]), None)
    tex = tex or math.get("data-latex") or _alternative_text(math)
    display = math.get("display") == "block"
    whole = math
    for _, parent in zip(range(4), math.iterancestors(), strict=False):
        if parent is root:
            break
        if parent.tag == "mjx-container" or _WRAPPER.search(parent.get("class", "")):
            whole = parent
    if tex:
        _set(whole, tex, display=display)
    else:
        text = tidy(formula(tostring(math, encoding="unicode", with_tail=False)))
        rewrite(whole, "div" if display else "span", text)


def _alternative_text(math: HtmlElement) -> str:
    """`alttext` is TeX on most sites, but on some it is the formula as spoken, or a file's name."""
    text = math.get("alttext", "")
    return text if re.search(r"[\\^_{=]", text) or not re.search(r"[a-z]{3}", text) else ""


def _drop_drawings_before(script: HtmlElement) -> None:
    while (before := script.getprevious()) is not None:
        if "MathJax" not in before.get("class", "") or (before.tail or "").strip():
            break
        drop(before)


def _source(element: HtmlElement) -> str:
    names = element.get("class", "")
    if element.tag == "img":
        if service := _TEX_SERVICE.search(element.get("src", "")):
            return element.get("alt") or unquote(service[1].replace("+", " "))
        alt = element.get("alt", "")
        parent = element.getparent()
        is_math = _HOLDS_TEX.search(names) or (
            parent is not None and _HOLDS_TEX.search(parent.get("class", ""))
        )
        return alt if is_math and not re.fullmatch(r"[A-Za-z ]{4,}\d*", alt) else ""
    if element.tag in ("tex-math", "math-renderer", "d-math"):
        return element.text_content()
    for name in _SOURCE_ATTRIBUTES:
        if (tex := element.get(name)) and tex not in ("true", "false"):
            return tex
    if names and not len(element) and _HOLDS_TEX.search(names):
        text = (element.text or "").strip()
        whole = _DELIMITED.fullmatch(text)
        if text.startswith(("\\begin", "\\documentclass")) or (
            whole and not re.search(r"\$|\\\)", text[2:-2])
        ):
            return text
    return ""


def _set(element: HtmlElement, tex: str, *, display: bool) -> None:
    tex = (body[1] if (body := _DOCUMENT.search(tex)) else tex).strip()
    if delimited := _DELIMITED.fullmatch(tex):
        display = display or delimited.lastindex in (1, 2)
        tex = "".join(delimited.groups(""))
    if styled := _STYLE.fullmatch(tex):
        tex = styled[1]
    # A formula takes one line, where a comment would hide all that follows it.
    tex = tidy(_COMMENT.sub("", tex))
    rewrite(element, "span" if not tex else DISPLAY if display else INLINE, tex + " " * tex.endswith("\\"))


def _from_prose(root: HtmlElement) -> None:
    """TeX that the page leaves in its text, for MathJax or KaTeX to find."""
    _join_lines(root)
    places = []
    for owner, part, text in text_nodes(root):
        if ("\\" in text or "$" in text) and not _is_literal(owner if part == "text" else parent_of(owner)):
            places += [(owner, part, found)] if (found := list(_IN_PROSE.finditer(text))) else []
    # On a page without mathematics, these marks are prices or patterns.
    is_tex = any(_LOOKS_LIKE_TEX.search(match[0]) for _, _, found in places for match in found)
    if places and (is_tex or root.xpath(_LOADS_A_RENDERER)):
        for place in places:
            _mark(*place)


def _join_lines(root: HtmlElement) -> None:
    """Blogs put a `br` at each line's end, even inside a formula."""
    for element in {parent_of(line_break) for line_break in root.iter("br")}:
        opening = (element.text or "").lstrip()
        if opening.startswith(("$$", "\\[", "\\begin")) and all(each.tag == "br" for each in element):
            text = "\n".join(element.itertext()).strip()
            if _IN_PROSE.fullmatch(text) and not _is_literal(element):
                rewrite(element, str(element.tag), text)


def _is_literal(element: HtmlElement) -> bool:
    return element.tag in _LITERAL or is_inside(element, *_LITERAL)


def _mark(owner: HtmlElement, part: str, found: list[re.Match[str]]) -> None:
    """Give each formula in a piece of text an element of its own."""
    text = found[0].string
    setattr(owner, part, text[: found[0].start()])
    last = owner if part == "tail" else None
    for match, end in zip(found, [*(each.start() for each in found[1:]), None], strict=True):
        element = new("span")
        _set(element, match[0], display=bool(match[1]))
        element.tail = text[match.end() : end]
        if last is None:
            owner.insert(0, element)
        else:
            last.addnext(element)
        last = element
