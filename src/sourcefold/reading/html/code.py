"""Blocks of code as their plain lines, without the markup of highlighters."""

import re
from itertools import islice

from lxml.etree import iterwalk
from lxml.html import HtmlElement

from sourcefold.reading.html.formulas import INLINE
from sourcefold.reading.html.tree import BLOCKS, drop, holds, is_inside, new, rewrite, text_of

_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-|text-)?|brush:\s*|sourceCode\s+|mw-highlight-lang-|src-)"
    r"([a-zA-Z][\w+#]{0,19})"
)
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "auto", "undefined", "null", "sourcecode"})
_LINE_NUMBER = re.compile(r"line-?(?:no|num)|gutter|(?:^|\s)(?:ln|lnt)(?:\s|$)|blob-num", re.I)
_KEEPS_SPACES = re.compile(r"white-space:\s*pre\s*(?:;|$)")
_LINE = re.compile(r"(?:^|\s)(?:code-|token-)?line(?:\s|$)")
_NOT_CODE = ("button", "style", "script", "svg")
_NUMBERS = re.compile(r"[\d\s]*")


def normalise(root: HtmlElement) -> None:
    """Leave each block as `<pre><code class="language-…">` with only text in it."""
    for element in list(root.iter("code", "div", "table", "xmp", "listing")):
        if _is_code_without_pre(element) and not (is_inside(element, "pre") or holds(element, "pre")):
            element.tag = "pre"
    for term in list(root.iter("dt")):
        # A signature in a reference manual is set in italics and bold, whose stars would mix with its own.
        if "sig" in term.get("class", "").split() and not holds(term, "pre", INLINE):
            signature = text_of(term).rstrip("¶#\uf0c1 ").removesuffix("[source]").rstrip()
            rewrite(term, "dt", "")
            term.append(new("code", signature))
    for pre in [each for each in root.iter("pre") if not is_inside(each, "pre")]:
        language, lines = _language(pre), _lines(pre)
        if _is_a_column_of_line_numbers(pre, lines):
            drop(next(pre.iterancestors("td")))
            continue
        rewrite(pre, "pre", "")
        if lines:
            pre.append(code := new("code", lines))
            if language:
                code.set("class", f"language-{language}")


def _is_code_without_pre(element: HtmlElement) -> bool:
    if element.tag == "code":
        return holds(element, "br", "div") and not is_inside(element, "td", "th", "a", "dt")
    if element.tag == "div":
        # Doxygen, which documents most C and C++ libraries.
        if element.get("class") == "fragment" and element.find("div[@class='line']") is not None:
            return True
        return bool(_KEEPS_SPACES.search(element.get("style", ""))) and "mono" in element.get("style", "")
    if element.tag == "table":
        cell = next(element.iter("td"), None)
        return cell is not None and _is_line_number(cell)
    return True


def _is_line_number(element: HtmlElement) -> bool:
    return bool(_LINE_NUMBER.search(element.get("class", "")) and _NUMBERS.fullmatch(element.text_content()))


def _is_a_column_of_line_numbers(pre: HtmlElement, lines: str) -> bool:
    cell = next(pre.iterancestors("td"), None)
    if cell is None or (beside := cell.getnext()) is None or not holds(beside, "pre"):
        return False
    numbers = lines.split()
    return numbers == [str(at + 1) for at in range(len(numbers))] or _is_line_number(cell)


def _language(pre: HtmlElement) -> str:
    for element in (*islice(pre.iter("code"), 1), pre, *islice(pre.iterancestors(), 2)):
        named = _LANGUAGE.search(element.get("class", ""))
        name = element.get("data-language") or element.get("data-lang") or (named[1] if named else "")
        if re.fullmatch(r"[\w+#-]{1,20}", name) and name.lower() not in _NO_LANGUAGE:
            return name.lower()
    return ""


def _lines(pre: HtmlElement) -> str:
    written = ["\n"]
    numbers = []  # Where in `written` a line starts with an element that holds only a number.
    ended_by_tag = False
    walk = iterwalk(pre, events=("start", "end"))
    for event, element in walk:
        if event == "end":
            if _ends_a_line(element) and not written[-1].endswith("\n"):
                written.append("\n")
                ended_by_tag = True
            text = element.tail if element is not pre else ""
        elif element is not pre and (element.tag in _NOT_CODE or _is_line_number(element)):
            walk.skip_subtree()
            continue
        else:
            text = "\n" if element.tag == "br" else element.text
            if text and text.isdecimal() and written[-1].endswith("\n"):
                numbers.append(len(written))
        if text:
            # A line that its tag has ended takes no second break.
            written += filter(None, [text.removeprefix("\n") if ended_by_tag else text])
            ended_by_tag = False
    if _count_the_lines(numbers, written):
        for at in numbers:
            written[at] = ""
    return re.sub(r"\A\s*\n", "", "".join(written).replace("\xa0", " ")).rstrip()


def _count_the_lines(numbers: list[int], written: list[str]) -> bool:
    """Numbers that are data have a space or a mark after them, and line numbers run into the code."""
    is_counting = len(numbers) > 1 and all(written[at] == str(n) for n, at in enumerate(numbers, 1))
    return is_counting and any(
        re.match(r"[^\s\d.,:;)|]", "".join(written[at + 1 : at + 2])) for at in numbers
    )


def _ends_a_line(element: HtmlElement) -> bool:
    if element.tag == "code":  # One `pre` may hold a program in each of several dialects.
        return not element.tail and bool(_LANGUAGE.search(element.get("class", "")))
    return element.tag in BLOCKS or (element.tag == "span" and bool(_LINE.search(element.get("class", ""))))
