"""What surrounds a page's content or interrupts it: menus, buttons, adverts, readers' comments.

A tag or a class name only raises suspicion. What the element holds decides.
"""

import re

from lxml.html import HtmlElement

from sourcefold.reading.html.threads import COMMENTS
from sourcefold.reading.html.tree import BLOCKS, HEADINGS, drop, holds, is_inside, names_of, text_of
from sourcefold.reading.html.votes import Size, Sizes

# Elements with these names are furniture even when they hold paragraphs.
_WORDY = frozenset(
    "sidebar footer cookie cookies consent gdpr newsletter subscribe subscription signup modal popup bio "
    "disclaimer promo advert advertisement sponsored outbrain taboola signature navbox paywall cta "
    "recommended recommendations respond".split()
)
_BRIEF = frozenset(
    "nav navbar navigation menu breadcrumb breadcrumbs toc pagination pager paginator share sharing social "
    "related ad ads banner toolbar actions tags byline meta metadata author authors widget feedback skip "
    "editsection catlinks login print button btn dropdown tooltip vote votes voting reactions rating avatar "
    "popular trending prev next credit copyright controls userinfo timestamp date noprint follow".split()
)
_TAGS = frozenset({"nav", "aside", "footer", "form", "dialog", "button", "menu", "label", "noscript"})
_ROLES = frozenset(
    "navigation banner complementary contentinfo search dialog alertdialog menu menubar toolbar tooltip".split()
)
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_UNSEEN_NAME = re.compile(
    r"(?:^|\s)(?:(?:u-)?sr-?[oO]nly|(?:u-)?visually-?hidden|screen-reader-(?:text|only)|headerlink|mw-editsection)(?:\s|$)"
)
_FOLDED = re.compile(r"tab(?!le)|panel|collaps|accordion|spoiler|answer|abstract|section", re.I)


def place_streamed_parts(root: HtmlElement) -> None:
    """React sends late parts of a page hidden at its end, for a script to move to their placeholders."""
    places = {each.get("id", "")[2:]: each for each in root.iter("template") if each.get("id", "")[:2] in ("B:", "P:")}
    for part in root.xpath(".//div[@hidden][starts-with(@id, 'S:')]"):
        if (place := places.pop(part.get("id")[2:], None)) is not None and part not in place.iterancestors():
            part.attrib.clear()
            place.addprevious(part)


def drop_unseen(root: HtmlElement) -> None:
    """Remove what a browser would not show. A closed tab or section is one click away, so it stays."""
    whole = len(root.text_content())
    for element in root.xpath(".//*[@hidden or @style or @class]"):
        names = element.get("class", "")
        hidden = element.get("hidden")
        if _UNSEEN_NAME.search(names) and not holds(element, "table"):
            if element.tag not in HEADINGS and not (element.tag == "a" and is_inside(element, *HEADINGS) and len(text_of(element)) > 2):
                drop(element)
        elif hidden not in (None, "until-found") or _UNSEEN_STYLE.search(element.get("style", "")):
            is_folded = element.tag == "tr" or _FOLDED.search(f"{names} {element.get('role')}")
            # Some pages hide all their content until a script has run.
            if not (is_folded or holds(element, "pre", "h1", "main") or 3 * len(element.text_content()) > whole):
                drop(element)


def clear(root: HtmlElement, sizes: Sizes, *, is_thread: bool) -> None:
    """Remove the furniture in `root`."""
    votes = sizes[root].voted
    pending = list(root)
    while pending:
        element = pending.pop()
        size = sizes[element]
        if not size.text:
            continue
        if 2 * size.voted <= votes and _is_furniture(element, size, sizes, is_thread):
            sizes.remove(element)
        elif element.tag not in ("pre", *HEADINGS):
            pending += element


def _is_furniture(element: HtmlElement, size: Size, sizes: Sizes, is_thread: bool) -> bool:
    names = names_of(element)
    is_marked = element.tag in _TAGS or element.get("role") in _ROLES
    is_comments = not is_thread and not names.isdisjoint(COMMENTS)
    is_wordy = not names.isdisjoint(_WORDY)
    if not (is_marked or is_comments or is_wordy or not names.isdisjoint(_BRIEF)):
        return False
    if element.tag in HEADINGS or element.tag in ("td", "th", "tr", "dt", "code"):
        return False
    if element.tag not in BLOCKS and _is_in_a_sentence(element):
        return False
    if is_comments and any(not names_of(each).isdisjoint(COMMENTS) for each in element.iterdescendants("div", "li", "ol", "ul", "article")):
        return True
    if size.technical or (element.tag == "button" and holds(element, *HEADINGS)):
        return False
    if element.tag == "nav" or element.get("role") == "navigation" or 2 * size.linked > size.text:
        return not (element.get("role") in ("note", "doc-footnote") or "footnote" in names)
    if is_a_section(element, sizes) or (element.tag != "footer" and _has_data(element)):
        return False
    if is_wordy or is_comments or element.tag in ("footer", "form", "dialog", "noscript"):
        return 2 * size.voted < size.text or not size.prose
    return not size.prose and not (element.tag in ("p", "aside") and 2 * size.voted > size.text)


def _is_in_a_sentence(element: HtmlElement) -> bool:
    before = element.getprevious()
    around = (element.getparent().text if before is None else before.tail) or ""
    return len(around.split()) + len((element.tail or "").split()) > 2 or is_inside(element, "dt", "th", "code")


def _has_data(element: HtmlElement) -> bool:
    return holds(element, "th") and holds(element, "td")


def is_a_section(element: HtmlElement, sizes: Sizes) -> bool:
    """Whether it is a heading and its text, among others of the same rank that were voted for."""
    heading = next(element.iter(*HEADINGS), None)
    if heading is None or not holds(element, "p", "li") or holds(element, "button", "label"):
        return False
    if not text_of(element).startswith(text_of(heading)):
        return False
    neighbours = (element.getprevious(), element.getnext())
    return element.tag in ("section", "div") and any(
        each is not None
        and sizes[each].text
        and (
            each.tag in ("p", "pre", *HEADINGS)
            or (each.tag == element.tag and next(each.iter(*HEADINGS), each).tag == heading.tag)
        )
        and sizes[element.getparent()].voted > sizes[element].voted
        for each in neighbours
    )
