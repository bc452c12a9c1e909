"""The user's own feeds: RSS, Atom and JSON Feed, given as URLs, local files or OPML lists."""

from functools import partial
from pathlib import Path
from typing import Annotated, Self, get_args

from msgspec import Meta, Struct
from msgspec.structs import replace

from sourcefold import source
from sourcefold.adapters.feeds.reading import CutShort, Subscriptions, read, read_leniently, read_selectively
from sourcefold.source import (
    Document,
    Flow,
    Info,
    Note,
    Parallel,
    Query,
    Sent,
    Shelf,
    Source,
    SourceError,
    Syntax,
    is_web,
)
from sourcefold.source.helpers.keywords import Field
from sourcefold.source.helpers.links import has_credentials, public_url, resolve

MAX_FEEDS = 10_000

_ACCEPT = "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8"
_SYNTAX = Syntax(all_of=" ", without=" -", fields={name: name + ":{}" for name in get_args(Field)})


class Feed(Struct, frozen=True, forbid_unknown_fields=True):
    url: Annotated[str, Meta(min_length=1)]
    reliability: Annotated[float, Meta(ge=0, le=1)] | None = None


class Feeds(Source):
    info = Info(
        name="feeds",
        kind="blog",
        summary="Your own RSS, Atom and JSON feeds, ranked locally",
        terms_of_use="Each publisher's own.",
        page_size=1000,
        can_list=True,
        joins_expansions=True,
        reads_documents=True,
        probe="",
    )

    class Options(source.Options, frozen=True):
        urls: Annotated[
            tuple[Annotated[str, Meta(min_length=1)] | Feed, ...],
            Meta(description="URLs or paths of feeds and OPML lists; or `{url, reliability}` tables"),
        ] = ()
        max_per_host: Annotated[int, Meta(ge=1, description="Connections to one host at a time")] = 6

        def relative_to(self, folder: Path) -> Self:
            feeds = [Feed(each) if isinstance(each, str) else each for each in self.urls]
            return replace(self, urls=tuple(replace(feed, url=_located(feed.url, folder)) for feed in feeds))

    options: Options

    def lacks(self) -> str | None:
        return (
            None if self.options.urls else "no feed is set; pass --feed, or set `urls` under [sources.feeds]"
        )

    def search(self, query: Query) -> Flow:
        feeds = [Feed(each) if isinstance(each, str) else each for each in self.options.urls]
        yield Sent(" | ".join(_SYNTAX.write(terms.tree) for terms in (query.terms, *query.expansions)))
        yield self._read_all(query, feeds, given={feed.url for feed in feeds})

    def _read_all(self, query: Query, feeds: list[Feed], given: set[str] | None) -> Parallel:
        flows: dict[str, Flow] = {}
        for place, feed in enumerate({feed.url: feed for feed in feeds}.values(), 1):
            name = public_url(feed.url)
            # Two addresses may, by chance, be the same once their tokens are hidden.
            flows[f"{name} ({place})" if name in flows else name] = self._read(query, feed, given)
        return Parallel(flows)

    def _read(self, query: Query, feed: Feed, given: set[str] | None) -> Flow:
        """Read one feed or list. `given` holds the user's own URLs, or is None inside an OPML list."""
        found = yield Document(
            feed.url,
            read,
            read_leniently,
            _ACCEPT,
            self.options.max_per_host,
            _lists_private_feeds,
            partial(read_selectively, query),
        )
        content = found.content if isinstance(found, CutShort) else found
        if isinstance(content, Subscriptions):
            yield from self._read_list(query, feed, content.urls, given)
        else:
            yield content.with_authority(feed.reliability)
        if isinstance(found, CutShort):
            raise SourceError("invalid_response", "the document is cut short, so only its start was searched")

    def _read_list(self, query: Query, feed: Feed, urls: list[str], given: set[str] | None) -> Flow:
        if given is None:
            raise SourceError("invalid_response", "this is an OPML list inside another; add it by itself")
        if not 0 < len(urls) <= MAX_FEEDS:
            message = f"the list holds {len(urls):,} feeds; it may hold from 1 to {MAX_FEEDS:,}"
            raise SourceError("invalid_response", message)
        if is_web(feed.url):
            # A list from the network must not be able to name files on this machine.
            joined = [resolve(feed.url, _web_scheme(url)) for url in urls]
            urls = list(filter(is_web, joined))
            if others := len(joined) - len(urls):
                yield Note(f"{public_url(feed.url)} lists {others} addresses that are not http(s)")
        else:
            urls = [_located(url, Path(feed.url).parent) for url in urls]
        yield self._read_all(query, [Feed(url, feed.reliability) for url in urls if url not in given], None)


def _lists_private_feeds(found: Shelf | Subscriptions | CutShort) -> bool:
    content = found.content if isinstance(found, CutShort) else found
    return isinstance(content, Subscriptions) and any(
        has_credentials(resolve("https://host/", _web_scheme(url))) for url in content.urls
    )


def _web_scheme(location: str) -> str:
    """Feed readers export `feed://host/` and `feed:https://host/`."""
    if not location.startswith("feed:"):
        return location
    rest = location.removeprefix("feed:")
    return f"http:{rest}" if rest.startswith("//") else rest


def _located(location: str, folder: Path) -> str:
    location = _web_scheme(location.strip())
    if is_web(location):
        return location
    if location.startswith("file://"):
        from urllib.request import url2pathname

        location = url2pathname(location.removeprefix("file://"))
    return str(folder / (Path.home() / location[2:] if location.startswith("~/") else location))
