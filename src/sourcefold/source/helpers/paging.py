"""Paging up to the limit, with local checks for what a service's query language cannot say.

A source that stops while the service has more, and has fewer results than were asked for, is truncated.
"""

from collections.abc import Callable, Iterable
from itertools import islice
from math import ceil

from msgspec import Struct

from sourcefold.evidence.explaining import stopped_after
from sourcefold.model.query_tree import AllOf
from sourcefold.query.filters import Filters
from sourcefold.query.matcher import shows
from sourcefold.source import Dropped, Filter, Flow, Hit, Query, Source, Steps, Truncated, host
from sourcefold.source.helpers.keywords import EVERYTHING, Node, all_of
from sourcefold.source.helpers.replies import linked
from sourcefold.text.hits import clean_hit
from sourcefold.text.urls import on_site

# Extra pages to replace results that we drop. Few, or a rare phrase would walk the whole index.
_SPARE_PAGES = 2
_DATE_FILTERS: tuple[Filter, ...] = ("since", "until")


class Position(Struct, frozen=True):
    number: int
    """From 1."""
    size: int
    cursor: str | None = None

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    def has_next(self, received: int, total: int) -> bool:
        return received >= self.size and self.offset + received < total


class Page(Struct, frozen=True):
    hits: list[Hit]
    more: bool
    cursor: str | None = None


class Pages:
    """Yields the hits of successive pages, each once, if they match `checked`.

    `engine` is the source if it searches the whole web, and None if it is a catalogue of its own records.
    """

    def __init__(self, query: Query, checked: Node = EVERYTHING, *, engine: Source | None = None) -> None:
        self._query = query
        self._checked = all_of([checked, query.checked])
        self._engine = engine
        self._seen: set[str] = set()
        self._kept: list[Hit] = []
        self._received = 0

    def add(self, hits: Iterable[Hit], *, more: bool | None = None, removed: int = 0) -> Steps[bool]:
        """Yield the new hits, and return whether another page is worth its cost.

        `more` is whether the service has another page, if it tells. `removed` counts the page's other
        results, which the adapter has filtered out.
        """
        # An index that changes between two requests repeats results, and so does one that cannot page.
        fresh = [hit for hit in linked(hits) if hit.url not in self._seen]
        self._seen.update(hit.url for hit in fresh)
        kept = [hit for hit in fresh if shows(hit, self._checked)]
        yield from kept
        yield Dropped("not_matching", len(fresh) - len(kept))
        self._kept += kept
        self._received += len(fresh) + removed
        if not (bool(fresh or removed) if more is None else more):
            return False
        if fresh and len(self._kept) < self._query.limit:
            return True
        yield from self.stop()
        return False

    def stop(self) -> Steps[None]:
        """Stop though the service may have more. Yields `Truncated` if filtering left too few hits."""
        yield from _report_stop(self._query, self._engine, self._kept, self._received)

    def stop_at_last_page(self) -> Steps[None]:
        """Yield `Truncated`: the limit is not met, and no further page can be asked for."""
        yield Truncated(stopped_after(self._received, _usable(self._query, self._engine, self._kept)))


def paged(query: Query, fetch: Callable[[Position], Steps[Page]], checked: Node = EVERYTHING) -> Flow:
    """Yield each page's hits that match `checked` and show none of the query's exclusions."""
    pages = Pages(query, with_exclusions(checked, query))
    cursor = None
    for number in range(1, ceil(query.limit / query.page_size) + _SPARE_PAGES + 1):
        page = yield from fetch(Position(number, query.page_size, cursor))
        if (page.hits and not (yield from pages.add(page.hits, more=page.more))) or not page.more:
            return
        cursor = page.cursor
    yield from pages.stop_at_last_page()


def matching(query: Query, hits: list[Hit], checked: Node) -> Flow:
    """For one page of a harvest: yield the hits that `paged` would."""
    required = with_exclusions(checked, query)
    kept = [hit for hit in hits if shows(hit, required)]
    yield from kept
    yield Dropped("not_matching", len(hits) - len(kept))


def with_exclusions(checked: Node, query: Query) -> Node:
    return all_of([checked, AllOf(without=() if query.terms.native else query.terms.excluded)])


def only_page(
    query: Query,
    engine: Source,
    hits: list[Hit],
    *,
    removed: int = 0,
    size: int | None = None,
    checked: Node = EVERYTHING,
) -> Steps[None]:
    """Yield the hits of a service that cannot page. A full page suggests that it has more.

    `removed` counts the results that the adapter has filtered out. `size` is that of a full page, if the
    service was not asked for `query.page_size`.
    """
    checked = all_of([checked, query.checked])
    kept = [hit for hit in hits if shows(hit, checked)]
    yield from kept
    yield Dropped("not_matching", len(hits) - len(kept))
    if (received := len(hits) + removed) < (size or query.page_size):
        return
    # If the service applied every filter itself, dropping a stray hit does not make the answer partial.
    local = "local" in Filters(query, engine.upstream_filters(query)).handling().values()
    if local or len(kept) < len(hits) or not _usable(query, engine, kept):
        yield from _report_stop(query, engine, kept, received)


def ran_out_of_time(service: str) -> Truncated:
    """For a reply that the service itself calls incomplete."""
    reason = f"{service} ran out of time and gave only some results; try again, or a narrower query"
    return Truncated(reason, transient=True)


def _report_stop(query: Query, engine: Source | None, hits: list[Hit], received: int) -> Steps[None]:
    # A service whose one page is smaller than the limit has given all that it ever gives.
    if (usable := _usable(query, engine, hits)) < min(query.limit, received):
        yield Truncated(stopped_after(received, usable))


def _usable(query: Query, engine: Source | None, hits: list[Hit]) -> int:
    """How many of `hits` the runtime's filters will keep, counted up to the limit.

    A filter that would reject every later page as well is ignored, since stopping then loses nothing.
    """
    if not engine and _is_ruled_out(query, {host(hit.url) for hit in hits}):
        return len(hits)
    upstream = engine.upstream_filters(query) if engine and engine.info.dated else _DATE_FILTERS
    filters = Filters(query, upstream)
    if not filters.any:
        return len(hits)
    passing = (hit for hit in hits if not filters.rejects(clean_hit(hit, hit.kind)))
    return len(list(islice(passing, query.limit)))


def _is_ruled_out(query: Query, hosts: set[str]) -> bool:
    """Whether a catalogue links to one host only, and the site filters allow no part of that host."""
    if len(hosts) != 1:
        return False
    home = f"//{min(hosts)}"
    domains = [site.partition("/")[0] for site in query.sites]
    return on_site(home, query.exclude_sites) or bool(domains and not on_site(home, domains))
