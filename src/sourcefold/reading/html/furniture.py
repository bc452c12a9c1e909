"""What surrounds a page's content or interrupts it: menus, buttons, adverts, readers' comments.

A tag or a class name only raises suspicion. What the element holds decides.
"""

import re
from collections import Counter
from itertools import islice

from lxml.html import HtmlElement

from sourcefold.reading.html.threads import COMMENTS
from sourcefold.reading.html.tree import (
    BLOCKS,
    HEADINGS,
    drop,
    holds,
    is_inside,
    names_of,
    neighbours,
    parent_of,
    text_of,
)
from sourcefold.reading.html.votes import Sizes
from sourcefold.text.cleaning import words

_SELLING = frozenset({
    "newsletter", "subscribe", "subscription", "signup", "promo", "ad", "ads", "advert", "advertisement",
    "sponsored", "cta", "credit",
})  # fmt: skip
# Elements with these names or tags are furniture even when they hold paragraphs.
_WORDY = (_SELLING - {"ad", "ads", "credit"}) | frozenset({
    "sidebar", "footer", "cookie", "cookies", "consent", "gdpr", "modal", "popup", "bio", "disclaimer",
    "outbrain", "taboola", "signature", "navbox", "recommended", "recommendations", "respond",
})  # fmt: skip
_WORDY_TAGS = ("footer", "form", "dialog", "noscript")
_BRIEF = frozenset({
    "nav", "navbar", "navigation", "menu", "breadcrumb", "breadcrumbs", "toc", "pagination", "pager",
    "paginator", "share", "sharing", "social", "related", "ad", "ads", "banner", "toolbar", "actions",
    "tags", "byline", "meta", "metadata", "author", "authors", "widget", "feedback", "skip", "jump",
    "editsection", "catlinks", "login", "print", "button", "btn", "dropdown", "tooltip", "popover",
    "spinner", "overlay", "vote", "votes", "voting", "reactions", "rating", "avatar", "popular", "trending",
    "prev", "next", "credit", "copyright", "controls", "userinfo", "timestamp", "date", "noprint", "follow",
})  # fmt: skip
_BRIEF_TAGS = ("nav", "aside", "button", "menu", "label")
_ROLES = frozenset({
    "navigation", "banner", "complementary", "contentinfo", "search", "dialog", "alertdialog", "menu",
    "menubar", "toolbar", "tooltip",
})  # fmt: skip
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_UNSEEN_NAME = re.compile(
    r"(?:sr-?[oO]nly|_sr-text|visible-sr|screen-reader-(?:text|only)|visually-?hidden|headerlink|editsection)"
    r"(?:\s|$)(?<!not-sr-only )(?<!not-sr-only)"
)
_CONTENT_TAGS = ("main", "article", "h1")
_MENUS_AND_DIALOGS = (
    ".//nav | .//div[@role = 'dialog' or @role = 'alertdialog'"
    " or contains(@id, 'consent') or contains(@id, 'Cookie')]"
)
_SENTENCE = re.compile(r"\w \S+ \S+ \S*[^\W\d][.!?](?: |$)|。")
_FOLDED = re.compile(r"tab(?!le)|panel|collaps|accordion|spoiler|answer|abstract|section", re.I)


def place_streamed_parts(root: HtmlElement) -> None:
    """React sends late parts of a page hidden at its end, for a script to move to their placeholders."""
    places = {
        each.get("id", "")[2:]: each
        for each in root.iter("template")
        if each.get("id", "")[:2] in ("B:", "P:")
    }
    for part in root.xpath(".//div[@hidden][starts-with(@id, 'S:')]"):
        if (place := places.pop(part.get("id")[2:], None)) is not None and part not in place.iterancestors():
            part.attrib.clear()
            place.addprevious(part)


def drop_menus_and_dialogs(root: HtmlElement) -> None:
    """These go before the vote, which a long notice about cookies could win."""
    has_content = holds(root, *_CONTENT_TAGS)
    for element in root.xpath(_MENUS_AND_DIALOGS):
        if element.tag == "nav":
            is_furniture = not (is_inside(element, "main", "article") or _is_left_open(element))
        else:
            is_furniture = (
                has_content and holds(element, "button") and not is_inside(element, "main", "article")
            )
        if is_furniture and not holds(element, *_CONTENT_TAGS, "pre"):
            drop(element)


def _is_left_open(menu: HtmlElement) -> bool:
    linked = sum(len(text_of(link)) for link in menu.iter("a"))
    return holds(menu, "p") and 2 * linked < len(text_of(menu))


def drop_unseen(root: HtmlElement) -> None:
    """Remove what a browser would not show. A closed tab or section is one click away, so it stays."""
    whole = len(root.text_content())
    for element in root.xpath(".//*[@hidden or @style or @class]"):
        names = element.get("class", "")
        if _UNSEEN_NAME.search(names):
            # Some sites give a heading's own text the class that others give to the `¶` after it.
            is_heading = element.tag in HEADINGS or (
                parent_of(element).tag in HEADINGS and text_of(parent_of(element)) == text_of(element)
            )
            if not (is_heading or holds(element, "table")):
                drop(element)
        elif element.get("hidden", "until-found") != "until-found" or _UNSEEN_STYLE.search(
            element.get("style", "")
        ):
            is_folded = element.tag == "tr" or _FOLDED.search(f"{names} {element.get('role')}")
            # Some pages hide all their content until a script has run.
            if not (
                is_folded or holds(element, "pre", "h1", "main") or 3 * len(element.text_content()) > whole
            ):
                drop(element)


def clear(root: HtmlElement, sizes: Sizes, *, keep_comments: bool) -> None:
    """Remove the furniture in `root`."""
    votes = sizes[root].voted
    ignored = _names_of_content(root, sizes) | (COMMENTS if keep_comments else set())
    pending = list(root)
    while pending:
        element = pending.pop()
        size = sizes[element]
        if not size.text:
            continue
        if 2 * size.voted <= votes and _is_furniture(element, names_of(element) - ignored, sizes):
            sizes.remove(element)
        elif element.tag not in ("pre", *HEADINGS):
            pending += element


def _names_of_content(root: HtmlElement, sizes: Sizes) -> frozenset[str]:
    """A site may call each piece of its content a `widget` or a `promo`. Together they have most votes."""
    whole = sizes[root].voted
    votes: Counter[str] = Counter()
    pending = [(root, frozenset[str]())]
    while pending:
        element, counted = pending.pop()
        if 2 * sizes[element].voted <= whole:
            votes.update(dict.fromkeys(names_of(element) - counted, sizes[element].voted))
            counted |= names_of(element)
        pending += [(each, counted) for each in element if sizes[each].voted and each.tag in BLOCKS]
    return frozenset(name for name, count in votes.items() if 2 * count > whole) - COMMENTS


def _is_furniture(element: HtmlElement, names: frozenset[str], sizes: Sizes) -> bool:
    size = sizes[element]
    is_comments = not names.isdisjoint(COMMENTS)
    may_be_long = is_comments or element.tag in _WORDY_TAGS or not names.isdisjoint(_WORDY)
    if not (may_be_long or element.tag in _BRIEF_TAGS or element.get("role") in _ROLES or names & _BRIEF):
        return False
    if _is_part_of_the_text(element, sizes):
        return False
    if is_comments and any(
        names_of(each) & COMMENTS for each in element.iterdescendants("div", "li", "article")
    ):
        return True
    if size.technical:
        return False
    if element.tag == "nav" or element.get("role") == "navigation" or _lists_other_pages(element, sizes):
        return True
    if is_a_section(element, sizes) and (_is_named_for_its_heading(element) or not size.is_mostly_links):
        return False
    if size.is_mostly_links:
        return "footnote" not in names and not ("toc" in names and _is_an_index(element))
    if element.tag != "footer" and holds(element, "th") and holds(element, "td"):
        return False
    if _interrupts_the_text(element, sizes):
        return False
    if may_be_long:
        return not (size.is_voted and size.prose)
    return not (size.prose or (element.tag in ("p", "aside") and size.is_voted))


def _is_part_of_the_text(element: HtmlElement, sizes: Sizes) -> bool:
    if element.tag in ("td", "th", "tr", "dt", "code"):
        return True
    if element.tag == "footer" and parent_of(element).tag in ("blockquote", "figure"):
        return True
    heading = next(element.iter(*HEADINGS), None)
    if heading is not None and sizes[heading].text == sizes[element].text:
        return element is heading or element.tag == "button" or sizes[heading].is_voted
    if (
        element.tag not in ("button", "nav")
        and not sizes[element].is_mostly_links
        and _is_a_value(element, sizes)
    ):
        return True
    return element.tag not in BLOCKS and _is_in_a_sentence(element)


def _is_a_value(element: HtmlElement, sizes: Sizes) -> bool:
    """A `date`, an `author` or a `rating` is data in a table, a list of terms or a reference."""
    if (table := next(element.iterancestors("table"), None)) is not None:
        return table.find("*/tr/th") is not None
    parent = parent_of(element)
    is_entry = parent.tag == "li" and sizes[element].text < sizes[parent].text - sizes[parent].linked
    return element.tag not in BLOCKS and (is_entry or parent.tag in ("dd", "cite", "p"))


def _is_an_index(contents: HtmlElement) -> bool:
    """A table of contents that leads to other pages may be all that its own page is for."""
    is_for_this_page = any(link.get("href", "").startswith("#") for link in contents.iter("a"))
    parent = parent_of(contents)
    return not is_for_this_page and holds(parent, "h1") and 2 * len(text_of(contents)) > len(text_of(parent))


def _lists_other_pages(element: HtmlElement, sizes: Sizes) -> bool:
    return (
        not sizes[element].is_voted
        and sum(sizes[each].is_mostly_links for each in element.iter(*HEADINGS)) > 1
    )


def _is_named_for_its_heading(section: HtmlElement) -> bool:
    return words(section.get("id", "")) == [
        each for each in words(text_of(next(section.iter(*HEADINGS)))) if not each.isdecimal()
    ]


def _interrupts_the_text(element: HtmlElement, sizes: Sizes) -> bool:
    """Whether it is a sentence or more among the content's paragraphs, with nothing to click on."""
    has_controls = holds(element, "button", "label", "form") or element.tag in ("form", "button", "noscript")
    if has_controls or names_of(element) & _SELLING or (sizes[element].linked and element.tag != "aside"):
        return False
    before = islice(element.itersiblings(preceding=True), 3)
    is_among = any(each.tag in ("p", "pre", *HEADINGS) and sizes[each].is_voted for each in before)
    return is_among and bool(_SENTENCE.search(text_of(element)))


def _is_in_a_sentence(element: HtmlElement) -> bool:
    before = element.getprevious()
    around = (parent_of(element).text if before is None else before.tail) or ""
    return len(around.split()) + len((element.tail or "").split()) > 2 or is_inside(
        element, "dt", "th", "code"
    )


def is_a_section(element: HtmlElement, sizes: Sizes) -> bool:
    """Whether it is a heading and its text, among others of the same rank that were voted for."""
    heading = next(element.iter(*HEADINGS), None)
    if heading is None or not holds(element, "p", "li", "dd", "td") or holds(element, "button", "label"):
        return False
    if not text_of(element).startswith(text_of(heading)):
        return False
    if (
        element.tag not in ("section", "div", "aside")
        or sizes[parent_of(element)].voted <= sizes[element].voted
    ):
        return False
    return any(
        each.tag in ("p", "pre", *HEADINGS)
        or (each.tag == element.tag and next(each.iter(*HEADINGS), each).tag == heading.tag)
        for each in neighbours(element, 1)
        if sizes[each].text
    )
