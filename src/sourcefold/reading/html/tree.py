"""Small operations on an HTML tree."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import cast

from lxml.html import Element, HtmlElement

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
BLOCKS = frozenset({
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "dialog",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2", "h3", "h4", "h5",
    "h6", "header", "hr", "html", "li", "main", "nav", "ol", "p", "pre", "section", "summary", "table",
    "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
})  # fmt: skip
_NAME_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Names such as `tag-cookies`, `has-sidebar` and `md:grid` describe the subject or the layout.
_NO_ROLE = re.compile(r"(?<!\S)(?:(?:tag|category|has|no|with|is|not)[-_]|[^\s:\[]*+[:\[])\S*")
# Build tools add these to class names, and a piece of one may spell a word.
_HASH = re.compile(
    r"(?<![^\W_])(?=[a-z]*+[A-Z\d])(?:(?<=__)[^\W_]{5}|[^\W\d_]*+\d++[a-zA-Z][^\W_]*+)(?![^\W_])"
)


def names_of(element: HtmlElement) -> frozenset[str]:
    """The words in its class names and its id."""
    return _words(f"{element.get('class', '')} {element.get('id', '')}")


@lru_cache(maxsize=4096)
def _words(names: str) -> frozenset[str]:
    return frozenset(map(str.lower, _NAME_PART.findall(_HASH.sub("", _NO_ROLE.sub("", names)))))


def style_of(element: HtmlElement) -> tuple[str, str]:
    """Its tag and its first class name, which elements from one template share."""
    return str(element.tag), next(iter(element.get("class", "").split()), "")


def text_of(element: HtmlElement) -> str:
    """Its text on one line."""
    return " ".join(element.text_content().split())


def text_nodes(root: HtmlElement) -> Iterator[tuple[HtmlElement, str, str]]:
    """Each piece of text, after the element and the name of the attribute that hold it."""
    for element in root.iter():
        if text := element.text:
            yield element, "text", text
        if (text := element.tail) and element is not root:
            yield element, "tail", text


def new(tag: str, text: str = "") -> HtmlElement:
    element = Element(tag)
    element.text = text
    return element


def rewrite(element: HtmlElement, tag: str, text: str) -> None:
    """Make `element` a `tag` that holds only `text`."""
    element.clear(keep_tail=True)
    element.tag, element.text = tag, text


def drop(element: HtmlElement) -> None:
    """Remove `element` and keep the text that follows it."""
    if element.getparent() is not None:
        element.drop_tree()


def parent_of(element: HtmlElement) -> HtmlElement:
    """For an element that is known to have one."""
    return cast(HtmlElement, element.getparent())


def neighbours(element: HtmlElement, each_way: int) -> list[HtmlElement]:
    before, after = element.itersiblings(preceding=True), element.itersiblings()
    return [*islice(before, each_way), *islice(after, each_way)]


def is_inside(element: HtmlElement, *tags: str) -> bool:
    return next(element.iterancestors(*tags), None) is not None


def holds(element: HtmlElement, *tags: str) -> bool:
    return next(element.iterdescendants(*tags), None) is not None
