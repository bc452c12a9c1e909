"""Discussions, where every post is content and each comes in a frame of names, counts and buttons."""

import re
from collections import defaultdict

from lxml.html import HtmlElement

from sourcefold.reading.html.tree import holds, names_of, parent_of, rewrite, style_of, text_of
from sourcefold.reading.html.votes import Sizes
from sourcefold.text.cleaning import shorten

COMMENTS = frozenset({"comment", "comments", "commentlist", "disqus"})
_ADDRESS = re.compile(
    r"//(?:forums?|discuss\w*|boards?)\.|/(?:forums?|threads?|questions/\d+|discussions?|viewtopic|showthread)[/.?]"
    r"|/(?:t|topics?|comments)/(?:[^/]+/)?\d+\b"
)
_IS_MARKED = "boolean(.//@itemtype[contains(., 'DiscussionForumPosting') or contains(., 'QAPage')])"
_HAS_A_POSTED_QUESTION = (
    "boolean(.//div[@id = 'question' or @class = 'question']//div[contains(@class, 'post')])"
)
_FORUM_NAMES = frozenset({"phpbb", "vbulletin", "bbpress", "forum", "thread", "viewtopic"})
_PERSON = frozenset({"author", "user", "username", "poster", "nickname", "hnuser"})
# In characters.
_SHORTEST_ARTICLE = 300
_SHORTEST_REMARK = 40
_LONGEST_NAME = 40
_LONGEST_REPEAT = 120


def is_thread(body: HtmlElement, sizes: Sizes, url: str) -> bool:
    page = parent_of(body)
    canonical = page.xpath("string(head/link[@rel='canonical']/@href)")
    if _ADDRESS.search(canonical or url) or page.xpath(_IS_MARKED) or names_of(body) & _FORUM_NAMES:
        return True
    # A list of frequent questions has no posts.
    if page.xpath(_HAS_A_POSTED_QUESTION) and has_answers(body, sizes):
        return True
    # Comments are the content where there is little else.
    in_comments = 0
    pending = list(body)
    while pending:
        element = pending.pop()
        if not sizes[element].prose:
            continue
        if names_of(element) & COMMENTS and not holds(element, "h1"):
            in_comments += sizes[element].prose
        else:
            pending += element
    return sizes[body].prose - in_comments < min(_SHORTEST_ARTICLE, in_comments)


def has_answers(body: HtmlElement, sizes: Sizes) -> bool:
    """Whether the posts are answers, so that comments are only remarks on those."""
    return any(
        sizes[each].prose
        and "answer" in names_of(each)
        and not names_of(each) & COMMENTS
        and not any(names_of(outer) & COMMENTS for outer in each.iterancestors())
        for each in body.iter("div", "article", "li")
    )


def clear_frames(container: HtmlElement, sizes: Sizes) -> list[HtmlElement]:
    """Remove what is repeated around each post and never holds a remark, but for the writer's name.

    Returns the posts' texts: the elements of the style that holds most prose.
    """
    alike = defaultdict(list)
    for element in container.iter("div", "section", "header", "dl", "td", "ul", "article", "li", "span"):
        if sizes[element].text:
            alike[style_of(element)].append(element)
    bodies = {
        style for style, group in alike.items() if style[1] and any(_is_a_body(each, sizes) for each in group)
    }
    speaking = set()
    for element in reversed(list(container.iter())):
        if (
            element in speaking
            or sizes[element].prose
            or sizes[element].technical
            or style_of(element) in bodies
        ):
            speaking |= {element, parent_of(element)}
    frames = {
        style for style, group in alike.items() if style[1] and len(group) > 1 and speaking.isdisjoint(group)
    }
    pending = list(container)
    while pending:
        element = pending.pop()
        if style_of(element) in frames and not holds(element, "h1", "th"):
            name = _writer(element)
            sizes.remove(element, leaving=name)
        elif style_of(element) not in bodies:
            pending += element
    groups = (group for style, group in alike.items() if style in bodies)
    return max(groups, key=lambda group: sum(sizes[each].prose for each in group), default=[])


def _is_a_body(element: HtmlElement, sizes: Sizes) -> bool:
    own = len("".join([element.text or "", *(each.tail or "" for each in element)]).strip())
    return own >= _SHORTEST_REMARK or any(
        sizes[each].text and not each.get("class") for each in element.iterchildren("p")
    )


def _writer(frame: HtmlElement) -> str:
    for element in frame.iter():
        if names_of(element) & _PERSON or element.get("itemprop") == "author":
            names = (text_of(each) for each in element.iter("a", "strong", "b"))
            name = next((each for each in names if len(each) > 1), text_of(element))
            if 1 < len(name) <= _LONGEST_NAME:
                return name
    return ""


def shorten_repeats(container: HtmlElement) -> None:
    """A reply often quotes a whole earlier post. Its opening words are enough to say which."""
    earlier: set[str] = set()
    pending = [container]
    while pending:
        element = pending.pop()
        if element.tag == "blockquote" and not holds(element, "pre"):
            pieces = _pieces(element)
            repeated = [each for each in pieces if each in earlier]
            long = [each for each in pieces if len(each) >= _SHORTEST_REMARK]
            if long and earlier.issuperset(long) and sum(map(len, repeated)) > _LONGEST_REPEAT:
                opening = " ".join(pieces[pieces.index(repeated[0]) :])
                rewrite(element, "blockquote", shorten(opening, _LONGEST_REPEAT // 2, " …"))
                continue
        earlier.update(
            " ".join((each or "").split()) for each in (element.text, *(child.tail for child in element))
        )
        pending += reversed(element)


def _pieces(element: HtmlElement) -> list[str]:
    return [piece for each in element.itertext() if (piece := " ".join(each.split()))]
