"""A caller's arguments, checked and turned into a `Watch`."""

from collections.abc import Iterable, Mapping
from datetime import date, datetime
from os import PathLike, fspath
from pathlib import Path
from typing import TypedDict, cast

from msgspec.structs import asdict

from sourcefold import adapters
from sourcefold.config.settings import Settings
from sourcefold.literature.graph import read_seeds
from sourcefold.literature.identifiers import Identifiers
from sourcefold.model import PublicationType, SafeSearch, UsageError, unknown_name
from sourcefold.query.arguments import Criteria, Kinds, Names, make_search, with_full_names
from sourcefold.text.dates import window
from sourcefold.watch.model import Watch

_MAX_NAME_CHARS = 100

Feeds = str | PathLike[str] | Iterable[str | PathLike[str]] | None


class WatchOptions(TypedDict, total=False):
    """As in a search. `limit` and `timeout` are what a run uses unless it has its own."""

    sources: Names
    kinds: Kinds
    feeds: Feeds
    since: str | date | None
    limit: int | None
    timeout: float | None
    language: str | None
    region: str | None
    safe_search: SafeSearch | None
    sites: Names
    exclude_sites: Names
    types: PublicationType | Iterable[PublicationType] | None
    open_access: bool
    expansions: Names
    native: Mapping[str, str] | None
    cites: Identifiers | None


def make_watch(name: str, query: str, options: WatchOptions, settings: Settings, now: datetime) -> Watch:
    if not (isinstance(name, str) and name.isprintable() and name == name.strip()) or not (
        0 < len(name) <= _MAX_NAME_CHARS
    ):
        raise UsageError(f"a watch's name is 1 to {_MAX_NAME_CHARS} characters with no space at either end")
    if "until" in options:
        raise UsageError("a watch has no end, so it takes no `until`")
    if unknown := options.keys() - WatchOptions.__optional_keys__:
        raise UsageError(unknown_name("argument", min(unknown), WatchOptions.__optional_keys__))
    criteria = {
        key: value for key, value in options.items() if key not in ("feeds", "limit", "timeout", "cites")
    }
    search = with_full_names(make_search(query, cast(Criteria, criteria), now), settings.full_name)
    if (since := window(search.since, None, now)[0]) and since > now:
        raise UsageError(f"since ({search.since}) is in the future")
    feeds = _located(options.get("feeds"))
    fields = {key: value for key, value in asdict(search).items() if key in criteria and value}
    names = [*search.sources, *(["feeds"] if feeds and search.sources else [])]
    fields |= {
        "sources": tuple(dict.fromkeys(names)),
        "kinds": tuple(dict.fromkeys((*search.kinds, "blog"))) if feeds and search.kinds else search.kinds,
        "region": search.region,
        "sites": search.sites,
        "exclude_sites": search.exclude_sites,
        "limit": checked_limit(options.get("limit")),
        "timeout": options.get("timeout"),
        "cites": _seeds(options),
    }
    return Watch(name=name, query=search.text, feeds=feeds, **fields)


def checked_limit(limit: int | None) -> int | None:
    if limit is not None and not (type(limit) is int and 0 < limit < 2**63):
        raise UsageError(f"limit must be a whole number from 1 up, not {limit!r}")
    return limit


def _seeds(options: WatchOptions) -> tuple[str, ...]:
    if not (given := options.get("cites")):
        return ()
    if others := [name for name in ("feeds", "kinds", "native") if options.get(name)]:
        raise UsageError(f"a watch of citations takes no {others[0]}")
    seeds = read_seeds(given)
    if invalid := [each.given for each in seeds if not each.ids]:
        raise UsageError(f"{invalid[0]!r} is not an identifier of a work")
    return tuple(dict.fromkeys(each.name for each in seeds))


def _located(feeds: Feeds) -> tuple[str, ...]:
    """With absolute paths, since cron runs in another folder."""
    given = [feeds] if isinstance(feeds, str | PathLike) else feeds or ()
    locations = tuple(fspath(each) for each in given)
    if not all(each.strip() and each.isprintable() for each in locations):
        raise UsageError("a feed must be a URL or a path")
    options = adapters.load("feeds").Options(urls=locations).relative_to(Path.cwd())
    return tuple(dict.fromkeys(feed.url for feed in options.urls))
