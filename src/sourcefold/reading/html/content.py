"""Where a page's content is."""

from collections import defaultdict

from lxml.html import HtmlElement

from sourcefold.reading.html import furniture
from sourcefold.reading.html.tree import BLOCKS, HEADINGS, holds
from sourcefold.reading.html.votes import Sizes

_MOST = 0.9
_NOT_CONTAINERS = frozenset("p pre ul ol dl table tbody tr blockquote a".split())


def main_content(body: HtmlElement, voted_text: str, *, is_thread: bool) -> HtmlElement:
    """The element that holds the content, with its furniture removed."""
    sizes = Sizes(body, voted_text)
    furniture.clear(body, sizes, is_thread=is_thread)
    core = _core(body, sizes)
    container = _widened(core, sizes, is_thread)
    if not is_thread and not sizes[container].technical:
        _trim(container, sizes)
    return container


def _core(body: HtmlElement, sizes: Sizes) -> HtmlElement:
    """The smallest element with most of the votes."""
    core = element = body
    wanted = _MOST * sizes[body].voted
    while wanted and (inner := next((each for each in element if sizes[each].voted >= wanted), None)) is not None:
        element = inner
        if element.tag in ("p", "pre"):
            break
        if element.tag not in _NOT_CONTAINERS and element.tag not in ("td", "li", "dd"):
            core = element
    return core


def _widened(core: HtmlElement, sizes: Sizes, is_thread: bool) -> HtmlElement:
    """The vote may have gone to one section of several, or to one post of a thread."""
    best = inner = core
    for outer in core.iterancestors():
        if outer not in sizes or inner.tag == "main" or inner.get("role") == "main":
            break
        now, then = sizes[best], sizes[outer]
        added = then.text - now.text
        good = then.prose - now.prose + then.technical - now.technical
        has_twin = any(
            each is not inner and each.tag == inner.tag and _style(each) == _style(inner) and sizes[each].prose
            for each in outer
        )
        if 2 * good > added and (
            is_thread or then.technical > now.technical or (has_twin and inner.tag != "article")
        ):
            best = outer
        inner = outer
    return best


def _style(element: HtmlElement) -> list[str]:
    return element.get("class", "").split()[:1]


def _trim(container: HtmlElement, sizes: Sizes) -> None:
    """Remove blocks of links that had no vote."""
    pending = list(container)
    while pending:
        element = pending.pop()
        size = sizes[element]
        if element.tag in ("table", "p", *HEADINGS) or not size.text:
            continue
        if element.tag in BLOCKS and not size.voted and not size.prose and 2 * size.linked > size.text:
            sizes.remove(element)
        elif element.tag not in ("ul", "ol"):
            pending += element
