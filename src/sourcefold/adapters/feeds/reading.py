"""Telling a document's format from its content, since names and content types often mislead."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import stringzilla
from msgspec.structs import replace

from sourcefold.adapters.feeds.whole_entries import read_json_feed, read_malformed_feed
from sourcefold.source import Query, Response, Shelf, SourceError
from sourcefold.source.helpers.unparsed import Selection

if TYPE_CHECKING:
    from lxml.etree import _Element

_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{")
_ROOT_END = re.compile(rb"</(?:\w+:)?(?:rss|feed|rdf|opml)\s*>", re.I)
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:!doctype html|html)", re.I)
_FIRST_ENTRY = re.compile(rb"<(?:[\w.-]++:)?(?:item|entry)[\s>]")
_FEED_DATE = re.compile(rb"<(?:lastBuildDate|pubDate|updated|dc:date)>[^<]*+")
_LONGEST_HEAD = 8192
_BARE_AMPERSAND = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)", re.S
)


class Subscriptions(NamedTuple):
    """An OPML list."""

    urls: list[str]


class CutShort(NamedTuple):
    """What there is of a document that lacks its end."""

    content: Shelf | Subscriptions


def read(response: Response) -> Shelf | Subscriptions:
    return _described(_read_strictly(response), response)


def _read_strictly(response: Response) -> Shelf | Subscriptions:
    from sourcefold.adapters.feeds.xml_feed import read_xml_feed

    if _JSON.match(response.body):
        return read_json_feed(response)
    root = response.xml()
    if str(root.tag).lower().endswith("opml"):
        return _subscriptions(dict(element.items()) for element in root.iter("{*}*"))
    if (shelf := read_xml_feed(root, response.url)) is None:
        raise _not_a_feed(response)
    return shelf


def read_selectively(query: Query, response: Response) -> Shelf | Subscriptions:
    """As `read`, but it may leave out entries that hold none of the query's words."""
    from sourcefold.adapters.feeds.xml_feed import read_xml_feed

    if _JSON.match(response.body) or not (selection := Selection.of(response.body, query)):
        return read(response)

    # Where the links are much alike, every hit asks for the same entries.
    @lru_cache(maxsize=1)
    def parsed(numbers: frozenset[int]) -> _Element | None:
        with suppress(SourceError):
            return Response(body=_with_ampersands_escaped(selection.document_with(numbers))).xml()
        return None

    def left_out(page: str) -> _Element | None:
        return parsed(others) if page and (others := selection.others_with(page)) else None

    root = Response(body=selection.document_with(selection.chosen)).xml()
    shelf = read_xml_feed(root, response.url, left_out)
    # What looked like the end of an entry may have been part of its text.
    if shelf is None or len(shelf.entries) != len(selection.chosen):
        return read(response)
    shelf.left_out = selection.left_out
    return _described(shelf, response)


def read_leniently(response: Response) -> Shelf | Subscriptions | CutShort:
    if _WEB_PAGE.match(response.body):
        raise _not_a_feed(response)
    if _JSON.match(response.body):
        return read(response)  # Its error says what is wrong with the JSON.
    mended = replace(response, body=_with_ampersands_escaped(response.body))
    with suppress(SourceError):
        return _described(_read_strictly(mended), response)
    content: Shelf | Subscriptions | None
    if b"<opml" in response.body[:2000].lower():
        content = _subscriptions(outline.attributes for outline in mended.html().css("outline"))
    elif content := read_malformed_feed(mended):
        content = _described(content, response)
    else:
        raise _not_a_feed(response)
    return content if _ROOT_END.search(response.body.replace(b"\0", b"")) else CutShort(content)


def _described[T](content: T, response: Response) -> T:
    if isinstance(content, Shelf):
        content.checksum = _checksum(response)
        # About half of a feed is text. Measured instead, it would depend on which entries were left out.
        content.estimated_length = len(response.body) // 2
    return content


def _checksum(response: Response) -> int:
    """The feed's own dates are left out: we read none, and many servers set them anew for each request."""
    body = response.body
    cut = first.start() if (first := _FIRST_ENTRY.search(body, 0, _LONGEST_HEAD)) else 0
    head = _FEED_DATE.sub(b"", body[:cut]) + ascii((response.url, response.charset)).encode()
    return int(stringzilla.hash(memoryview(body)[cut:], seed=stringzilla.hash(head)))


def _with_ampersands_escaped(body: bytes) -> bytes:
    """Escape each bare `&`. feedparser would turn `AT&T` into `AT&T;`, and `&copy=2` into `©=2`."""
    if b"\0" in body[:100]:  # UTF-16, whose bytes are not characters
        return body
    return _BARE_AMPERSAND.sub(lambda found: found[1] or b"&amp;", body)


def _subscriptions(outlines: Iterable[Mapping[str, str | None]]) -> Subscriptions:
    urls = (url for outline in outlines for name, url in outline.items() if name.lower() == "xmlurl")
    return Subscriptions([url.strip() for url in urls if url and url.strip()])


def _not_a_feed(response: Response) -> SourceError:
    what = (
        "a web page, not a feed"
        if _WEB_PAGE.match(response.body)
        else "not a whole RSS, Atom, JSON Feed or OPML"
    )
    return SourceError("invalid_response", f"this is {what}; check the address")
