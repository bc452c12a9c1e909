"""RSS 0.9x, 1.0 and 2.0, and Atom 0.3 and 1.0, from well-formed XML."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from html import escape

from lxml import etree
from lxml.etree import _Element
from msgspec import Struct

from sourcefold.adapters.feeds.entry import Channel, EntryDate, base_url
from sourcefold.source import Hit, Shelf, feed_date, plain
from sourcefold.source.helpers.links import resolve

_CONTENT = "{http://purl.org/rss/1.0/modules/content/}encoded"
_DC = "{http://purl.org/dc/elements/1.1/}"
_ATOM = "{http://www.w3.org/2005/Atom}"
_MEDIA_DESCRIPTION = "{http://search.yahoo.com/mrss/}description"
_RDF_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_PRISM_DOI = "{http://prismstandard.org/namespaces/basic/2.0/}doi"
_DATES = (
    "pubDate",
    "published",
    "issued",
    f"{_ATOM}published",
    f"{_DC}date",
    "updated",
    "modified",
    f"{_ATOM}updated",
)


class XmlEntry(Struct, gc=False):
    """Only the title and the body are read at first: most entries are never looked at again.

    The rest is read on another thread, where it must not search by tag (`find`, `iter(tag)`): that reads
    a table of names which lxml shares among the documents of the parsing thread, and may be resizing.
    """

    _element: _Element
    _channel: Channel
    _namespace: str
    title: str = ""
    summary: str = ""
    content: str = ""
    _read_date: EntryDate | None = None

    @property
    def body(self) -> str:
        if self.summary and self.content and self.summary != self.content:
            return f"{self.summary} {self.content}"
        return self.summary or self.content

    @property
    def published(self) -> str | None:
        self._read_date = self._read_date or self._date(self._children())
        return self._read_date.published

    def hit(self, text: str) -> Hit:
        children = self._children()
        identifiers = _texts(children, _PRISM_DOI, f"{_DC}identifier")
        names = map(_name, (*children["author"], *children[f"{_DC}creator"]))
        return self._channel.hit(
            title=self.title,
            text=(plain(self.summary) or text) if self.summary and self.content else text,
            link=self._link(children),
            entry_id=next(iter(_texts(children, "guid", "id")), self._element.get(_RDF_ABOUT, "")),
            date=self._read_date or self._date(children),
            authors=[name for name in names if "@" not in name],
            tags=[
                tag.get("term") or tag.text or ""
                for tag in (*children["category"], *children[f"{_DC}subject"])
            ],
            doi=next((each for each in identifiers if each.lower().startswith(("doi:", "10."))), ""),
        )

    def _children(self) -> defaultdict[str, list[_Element]]:
        children: defaultdict[str, list[_Element]] = defaultdict(list)
        for child in self._element:
            children[str(child.tag).removeprefix(self._namespace)].append(child)
        return children

    def _date(self, children: defaultdict[str, list[_Element]]) -> EntryDate:
        written = _texts(children, *_DATES)
        for text in written:
            if published := feed_date(text, self._channel.language):
                return EntryDate(published, text)
        return EntryDate(None, written[0] if written else "")

    def _link(self, children: defaultdict[str, list[_Element]]) -> str:
        if link := _page_link([*children["link"], *children[f"{_ATOM}link"]]):
            return link
        permalinks = [guid.text or "" for guid in children["guid"] if guid.get("isPermaLink") != "false"]
        enclosures = [enclosure.get("url", "") for enclosure in children["enclosure"]]
        others = (*permalinks, *_texts(children, "id"), *enclosures)
        return next((each for each in others if each.strip().startswith("http")), "")


def read_xml_feed(
    root: _Element, url: str, left_out: Callable[[str], _Element | None] = lambda _: None
) -> Shelf | None:
    """None if the document is not a feed.

    If entries were left out of it, `left_out` gives a document with those that may link to a page.
    """
    is_atom = etree.QName(root).localname == "feed"
    head = root if is_atom else next(root.iterchildren("{*}channel"), None)
    if head is None:
        return None
    namespace = str(head.tag).removesuffix("feed" if is_atom else "channel")
    title = head.find(f"{namespace}title")
    channel = Channel(
        title="" if title is None else plain(_markup(title, is_atom)),
        language=head.findtext(f"{namespace}language")
        or head.findtext(f"{_DC}language")
        or head.get(_XML_LANG),
        base=base_url(url, _page_link(head.findall(f"{namespace}link"))),
        links=lambda: _links(root, namespace),
        links_left_out=lambda page: _links(left_out(page), namespace),
    )
    entry_tag = namespace + ("entry" if is_atom else "item")
    fields = {
        f"{namespace}title": "title",
        namespace + ("summary" if is_atom else "description"): "summary",
        f"{namespace}content" if is_atom else _CONTENT: "content",
    }
    entries: dict[_Element | None, XmlEntry] = {
        element: XmlEntry(element, channel, namespace) for element in root.iter(entry_tag)
    }
    # One pass over the tree for each field is three times as fast as a look-up in each entry.
    for tag, field in fields.items():
        for element in root.iter(tag):
            if (entry := entries.get(element.getparent())) is not None:
                setattr(
                    entry, field, _markup(element, is_atom) if is_atom or len(element) else element.text or ""
                )
    for element in root.iter(_MEDIA_DESCRIPTION):
        if (entry := entries.get(next(element.iterancestors(entry_tag), None))) and not entry.summary:
            entry.summary = element.text or ""
    return Shelf(list(entries.values()))


def _markup(element: _Element, is_atom: bool) -> str:
    text = element.text or ""
    if len(element):
        return escape(text, quote=False) + "".join(etree.tostring(child, encoding=str) for child in element)
    # Atom says when its text is HTML. Where it does not, `<b>` is literal.
    return text.replace("<", "&lt;") if is_atom and "html" not in element.get("type", "") else text


def _texts(children: defaultdict[str, list[_Element]], *tags: str) -> list[str]:
    return [
        text.strip() for tag in tags if tag in children for child in children[tag] if (text := child.text)
    ]


def _page_link(links: list[_Element]) -> str:
    for link in links:
        if link.get("rel", "alternate") == "alternate" and (
            url := (link.get("href") or link.text or "").strip()
        ):
            return url if url.startswith("http") else resolve(link.base or "", url)
    return ""


def _name(author: _Element) -> str:
    """From Atom's `<name>`, or from a name, `address (Name)` or `Name (address)`."""
    for child in author:
        if str(child.tag).endswith("name"):
            return child.text or ""
    text = (author.text or "").strip()
    before, _, inside = text.partition("(")
    if "@" in before:
        return inside.removesuffix(")")
    return before.strip() if "@" in inside else text


def _links(root: _Element | None, namespace: str) -> list[str]:
    return [] if root is None else [link for find in _link_finders(namespace) for link in find(root)]


@lru_cache(maxsize=16)
def _link_finders(namespace: str) -> list[etree.XPath]:
    """XPaths for links given as `href` and as text. One path with `|` or `//` would be much slower."""
    name = "n:link" if namespace else "link"
    prefixes = {"n": namespace.strip("{}")} if namespace else None
    return [
        etree.XPath(f"descendant::{name}{value}", namespaces=prefixes, smart_strings=False)
        for value in ("[not(@rel) or @rel='alternate']/@href", "/text()")
    ]
