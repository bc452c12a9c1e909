"""How much text each element holds, and how much of that trafilatura takes for the page's content.

Trafilatura finds content well but damages it, so its text is used only as a vote on each block.
"""

import re
from copy import deepcopy
from dataclasses import dataclass

import trafilatura
from lxml.etree import iterwalk, strip_attributes
from lxml.html import HtmlElement

from sourcefold.reading.html.formulas import DISPLAY, INLINE
from sourcefold.reading.html.tree import BLOCKS, parent_of, rewrite

# On a short page trafilatura falls back on all the text there is, menus included.
_MENUS = "(//nav | //footer)[not(.//main or .//article or .//h1)]"
_WORD = re.compile(r"\w+")
_MOST_ELEMENTS = 30_000
_SHORTEST_PROSE = 80


@dataclass(slots=True)
class Size:
    """Counts of characters, other than white space."""

    text: int = 0
    linked: int = 0
    voted: int = 0
    prose: int = 0
    """In blocks that are long and not mostly links."""
    technical: int = 0
    """In blocks of code and in formulas."""

    @property
    def is_voted(self) -> bool:
        return 2 * self.voted > self.text

    @property
    def is_mostly_links(self) -> bool:
        return 2 * self.linked > self.text

    def add(self, other: Size, times: int = 1) -> None:
        self.text += times * other.text
        self.linked += times * other.linked
        self.voted += times * other.voted
        self.prose += times * other.prose
        self.technical += times * other.technical


def vote(page: HtmlElement) -> str:
    """The text that has trafilatura's vote. A huge page would take it minutes, so there all text has."""
    if page.xpath("count(.//*)") > _MOST_ELEMENTS:
        return " ".join(page.xpath("body//text()", smart_strings=False))
    copy = deepcopy(page)
    strip_attributes(copy, "colspan", "rowspan")
    for formula in copy.iter(INLINE, DISPLAY):
        formula.tag = "span"
    return trafilatura.extract(copy, fast=True, include_comments=False, prune_xpath=_MENUS) or ""


class Sizes(dict[HtmlElement, Size]):
    """The size of every element of a tree."""

    def __init__(self, root: HtmlElement, voted_text: str) -> None:
        self._runs = set(_runs(_WORD.findall(voted_text)))
        self._short = {tuple(_WORD.findall(line)) for line in re.split(r"[\n|]", voted_text)}
        # For each open block, its own pieces of text, each with the element that it is directly in.
        blocks: list[list[tuple[HtmlElement, str, bool]]] = [[]]
        links = 0
        for event, element in iterwalk(root, events=("start", "end")):
            tag = element.tag
            step = tag == "a" and element.get("href") is not None
            if event == "start":
                self[element] = Size()
                links += step
                if tag in BLOCKS:
                    blocks.append([])
                if text := " " if tag == "br" else element.text:
                    blocks[-1].append((element, text, links > 0))
                continue
            links -= step
            if tag in BLOCKS:
                self._count(blocks.pop())
            if element.tail and element is not root:
                blocks[-1].append((parent_of(element), element.tail, links > 0))
        for element, size in reversed(self.items()):
            if element.tag in ("pre", INLINE, DISPLAY):
                size.technical = size.text
            if size.text and element is not root:
                self[parent_of(element)].add(size)

    def remove(self, element: HtmlElement, leaving: str = "") -> None:
        """Take `element` out of the tree, and out of the sizes of those that held it."""
        for ancestor in element.iterancestors():
            if ancestor in self:
                self[ancestor].add(self[element], -1)
        # An empty block keeps the texts on either side of it apart, and an empty cell keeps its column.
        rewrite(element, "td" if element.tag == "td" else "div" if element.tag in BLOCKS else "span", leaving)
        self[element] = Size()

    def _count(self, block: list[tuple[HtmlElement, str, bool]]) -> None:
        whole = "".join(text for _, text, _ in block)
        if not whole or whole.isspace():
            return
        words = _WORD.findall(whole)
        if runs := _runs(words):
            is_voted = 2 * sum(map(self._runs.__contains__, runs)) > len(runs)
        else:
            is_voted = bool(words) and tuple(words) in self._short
        counted = [(owner, len("".join(text.split())), is_link) for owner, text, is_link in block]
        unlinked = sum(length for _, length, is_link in counted if not is_link)
        is_prose = unlinked >= _SHORTEST_PROSE
        for owner, length, is_link in counted:
            size = self[owner]
            size.text += length
            size.linked += length * is_link
            size.voted += length * is_voted
            size.prose += length * is_prose


def _runs(words: list[str]) -> list[tuple[str, ...]]:
    """Each four words in a row."""
    return list(zip(words, words[1:], words[2:], words[3:], strict=False))
