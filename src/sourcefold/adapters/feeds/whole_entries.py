"""Formats whose parser reads every field at once: JSON Feed, and XML that only feedparser can read."""

import io
from dataclasses import dataclass
from html import escape
from typing import Any

from msgspec import Struct

from sourcefold.adapters.feeds.entry import Channel, EntryDate, base_url
from sourcefold.source import Hit, Response, Shelf, feed_date, plain


@dataclass(frozen=True, kw_only=True, slots=True)
class WholeEntry:
    channel: Channel
    title: str
    summary: str
    content: str
    link: str
    entry_id: str
    date: str | None
    authors: list[str]
    tags: list[str]

    @property
    def body(self) -> str:
        return self.content if self.summary == self.content else f"{self.summary} {self.content}"

    @property
    def published(self) -> str | None:
        return feed_date(self.date, self.channel.language)

    def hit(self, text: str) -> Hit:
        return self.channel.hit(
            title=self.title,
            text=plain(self.summary) or text,
            link=self.link,
            entry_id=self.entry_id,
            date=EntryDate(self.published, self.date or ""),
            authors=self.authors,
            tags=self.tags,
        )


class _JsonFeed(Struct):
    items: list[dict[str, Any]]
    title: str | None = None
    home_page_url: str | None = None
    language: str | None = None


def read_json_feed(response: Response) -> Shelf:
    feed = response.json(_JsonFeed)
    base = base_url(response.url, feed.home_page_url or "")
    channel = Channel(
        feed.title or "", feed.language, base, lambda: [_text(item, "url") for item in feed.items]
    )
    return Shelf([_json_entry(item, channel) for item in feed.items])


def _json_entry(item: dict[str, Any], channel: Channel) -> WholeEntry:
    """Fields are read one by one, so that one of the wrong type does not lose the entry."""
    people = _list(item, "authors") or [item.get("author")]
    names = [_text(person, "name") if isinstance(person, dict) else person for person in people]
    entry_id = _text(item, "id")
    return WholeEntry(
        channel=channel,
        # Every string but `content_html` is plain text.
        title=escape(_text(item, "title"), quote=False),
        summary=escape(_text(item, "summary"), quote=False),
        content=_text(item, "content_html") or escape(_text(item, "content_text"), quote=False),
        link=_text(item, "url")
        or _text(item, "external_url")
        or (entry_id if entry_id.startswith("http") else ""),
        entry_id=entry_id,
        date=_text(item, "date_published") or _text(item, "date_modified"),
        authors=[name for name in names if isinstance(name, str)],
        tags=[tag for tag in _list(item, "tags") if isinstance(tag, str)],
    )


def _text(item: dict[str, Any], name: str) -> str:
    return str(value) if isinstance(value := item.get(name), str | int | float) else ""


def _list(item: dict[str, Any], name: str) -> list[Any]:
    return value if isinstance(value := item.get(name), list) else []


def read_malformed_feed(response: Response) -> Shelf | None:
    """None if the document is not a feed."""
    import feedparser

    try:
        # A stream, because feedparser takes bytes for a file name.
        parsed = feedparser.parse(
            io.BytesIO(response.body),
            response_headers={"content-type": f"application/xml; charset={response.charset or ''}"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception:  # It promises to raise nothing, but does on some character references.
        return None
    # A malformed feed with no entries was more likely cut short than empty, so it is rejected.
    if not parsed.get("version") or not parsed.entries:
        return None
    head = parsed.feed
    links = [entry.get("link", "") for entry in parsed.entries]
    base = base_url(response.url, head.get("link", ""))
    channel = Channel(plain(head.get("title")), head.get("language"), base, lambda: links)
    return Shelf([_parsed_entry(entry, channel) for entry in parsed.entries])


def _parsed_entry(entry: Any, channel: Channel) -> WholeEntry:
    return WholeEntry(
        channel=channel,
        title=entry.get("title", ""),
        summary=entry.get("summary", ""),
        content=" ".join(part.get("value", "") for part in entry.get("content", ())),
        link=entry.get("link", ""),
        entry_id=entry.get("id", ""),
        date=entry.get("published") or entry.get("updated"),
        authors=[author["name"] for author in entry.get("authors", ()) if author.get("name")],
        tags=[tag["term"] for tag in entry.get("tags", ()) if tag.get("term")],
    )
