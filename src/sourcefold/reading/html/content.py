"""Where a page's content is."""

import re

from lxml.html import HtmlElement

from sourcefold.reading.html import furniture, threads
from sourcefold.reading.html.metadata import Metadata
from sourcefold.reading.html.tree import (
    BLOCKS,
    HEADINGS,
    holds,
    names_of,
    neighbours,
    parent_of,
    style_of,
    text_of,
)
from sourcefold.reading.html.votes import Sizes

_MOST = 0.9
_INDEX = 0.75
_NEAR = 20
# These make sense only with what is around them.
_PARTS = frozenset(["ul", "ol", "li", "dl", "dd", "table", "tbody", "tr", "blockquote", "a"])
_PICTURE_NAMES = frozenset({"caption", "gallery", "slideshow", "photo"})
_NUMBERED = re.compile(r"\w+\.? ?\d+[.:]")


def main_content(body: HtmlElement, voted_text: str, metadata: Metadata, url: str) -> HtmlElement:
    """The element that holds the content, with its furniture removed."""
    sizes = Sizes(body, voted_text)
    is_thread = metadata.kind == "forum" or threads.is_thread(body, sizes, url)
    posts = threads.clear_frames(body, sizes) if is_thread else []
    furniture.clear(body, sizes, keep_comments=is_thread and not threads.has_answers(body, sizes))
    core = _core(body, sizes)
    container = _widened(core, sizes, is_thread, metadata.is_story)
    if is_thread:
        container = _holding(container, posts)
        threads.shorten_repeats(container)
    elif metadata.is_story and not sizes[container].technical:
        _trim_story(container, sizes)
    elif (marked := _marked_as_main(container)) is not None:
        return marked
    elif not sizes[container].technical:
        _drop_menus(container, sizes)
    return container


def _core(body: HtmlElement, sizes: Sizes) -> HtmlElement:
    """The smallest element with most of the votes."""
    core = body
    wanted = _MOST * sizes[body].voted
    while wanted:
        inner = next((each for each in body if sizes[each].voted >= wanted), None)
        if inner is None or inner.tag in ("p", "pre", *HEADINGS):
            break
        if inner.tag == "table" and holds(inner, "th"):
            break
        body = inner
        if inner.tag in BLOCKS and inner.tag not in _PARTS:
            core = inner
    return core


def _widened(core: HtmlElement, sizes: Sizes, is_thread: bool, is_story: bool) -> HtmlElement:
    """The vote may have gone to one section of several, or to one post of a thread."""
    best = inner = core
    for outer in core.iterancestors():
        if outer not in sizes or _is_main(inner):
            break
        now, then = sizes[best], sizes[outer]
        good = then.prose - now.prose + then.technical - now.technical
        has_twin = _has_twin(inner, sizes)
        if is_thread:
            is_better = 3 * good > then.text - now.text or (has_twin and good > 0)
        else:
            is_better = 2 * good > then.text - now.text and (has_twin or then.technical > now.technical)
            # A manual may say what it is about beside its title, outside the body of its text.
            is_better |= (
                bool(now.technical)
                and then.linked == now.linked
                and not holds(best, "h1")
                and outer.find("*/h1") is not None
            )
            # One table or section may have most of the votes, under a heading and a few words of its own.
            is_better |= not is_story and _introduces(outer, best, sizes)
        if is_better:
            best = outer
        inner = outer
    return best


def _introduces(outer: HtmlElement, inner: HtmlElement, sizes: Sizes) -> bool:
    """Whether `outer` begins with a heading that `inner` lacks, and adds text but few links."""
    now, then = sizes[inner], sizes[outer]
    if (then.prose <= now.prose and then.voted <= now.voted) or 5 * (
        then.linked - now.linked
    ) > then.text - now.text:
        return False
    heading = next(outer.iter(*HEADINGS), None)
    if heading is None or inner in heading.iterancestors():
        return False
    return text_of(outer).startswith(text_of(heading))


def _holding(container: HtmlElement, posts: list[HtmlElement]) -> HtmlElement:
    """`container`, or else the nearest element around it that also holds the first and the last post."""
    around = [container, *container.iterancestors()]
    places = {element: at for at, element in enumerate(around)}
    # A post that was removed as furniture has none of these around it.
    needed = (
        next((places[each] for each in post.iterancestors() if each in places), 0)
        for post in posts[:1] + posts[-1:]
        if post is not container
    )
    return around[max(needed, default=0)]


def _has_twin(element: HtmlElement, sizes: Sizes) -> bool:
    """Whether the same template gave it a neighbour with prose. A second `article` is another story."""
    if element.tag == "article" or not (element.get("class") or element.tag == "section"):
        return False
    others = (each for each in parent_of(element) if each is not element)
    return any(style_of(each) == style_of(element) and sizes[each].prose for each in others)


def _is_main(element: HtmlElement) -> bool:
    return element.tag == "main" or element.get("role") == "main"


def _marked_as_main(container: HtmlElement) -> HtmlElement | None:
    around = (container, *container.iterancestors())
    return next((each for each in around if each.tag == "article" or _is_main(each)), None)


def _drop_menus(container: HtmlElement, sizes: Sizes) -> None:
    """Where nothing marks the content's bounds, links before or after all the votes are menus."""
    whole = sizes[container].text
    for element in _outside_the_votes(container, sizes):
        # A list that is nearly all of the page is an index, and what the page is for.
        if (
            sizes[element].is_mostly_links
            and sizes[element].text < _INDEX * whole
            and not holds(element, *HEADINGS)
        ):
            sizes.remove(element)


def _outside_the_votes(container: HtmlElement, sizes: Sizes) -> list[HtmlElement]:
    """The blocks before the first that has a vote, and after the last."""
    found = []
    for step in (1, -1):
        element = container
        while sizes[element].voted > 0 and element.tag not in ("p", "table", "ul", "ol"):
            children = list(element)[::step]
            if sizes[element].voted > sum(sizes[each].voted for each in children):
                break
            at = next(at for at, each in enumerate(children) if sizes[each].voted)
            found += [each for each in children[:at] if sizes[each].text and each.tag in BLOCKS]
            element = children[at]
    return found


def _trim_story(container: HtmlElement, sizes: Sizes) -> None:
    """Trafilatura is at its best on news, so here what had no vote needs a reason to stay."""
    for element in _outside_the_votes(container, sizes):
        if not _continues_the_text(element, sizes):
            sizes.remove(element)
    pending = list(container)
    while pending:
        element = pending.pop()
        size = sizes[element]
        if element.tag in ("table", *HEADINGS) or not size.text:
            continue
        is_links = element.tag in BLOCKS and size.is_mostly_links and not size.prose
        if (not size.voted and (is_links or _is_a_picture(element))) or _is_excerpts(element):
            sizes.remove(element)
        elif element.tag not in ("ul", "ol", "p"):
            pending += element


def _continues_the_text(element: HtmlElement, sizes: Sizes) -> bool:
    if element.tag in HEADINGS:
        return element.tag != "h1" and (after := element.getnext()) is not None and sizes[after].prose > 0
    if element.tag == "table" or holds(element, "th") or furniture.is_a_section(element, sizes):
        return True
    near = neighbours(element, _NEAR)
    names = element.get("class")
    if (
        names
        and sizes[element].prose
        and any(sizes[each].voted and each.get("class") == names for each in near)
    ):
        return True
    paragraphs = [sizes[each] for each in (element, *near) if each.tag == "p"]
    is_among_paragraphs = (
        any(each.voted for each in paragraphs) or sum(each.prose > 0 for each in paragraphs) > 2
    )
    return element.tag in ("p", "ul", "ol", "dl", "blockquote") and is_among_paragraphs


def _is_excerpts(element: HtmlElement) -> bool:
    """Whether it lists other stories, each by a link and its first words."""
    return len(element) > 2 and all(
        holds(each, "a") and text_of(each).endswith(("...", "…", "…]")) for each in element
    )


def _is_a_picture(element: HtmlElement) -> bool:
    """A photograph's caption is no part of a story, but the text may refer to a numbered figure."""
    is_caption = element.tag == "figcaption" or not names_of(element).isdisjoint(_PICTURE_NAMES)
    return is_caption and not _NUMBERED.match(text_of(element))
