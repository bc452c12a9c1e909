"""Which sources a watch asks, and how each is to be asked."""

import sys
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec.structs import replace

from sourcefold import adapters
from sourcefold.config import with_feeds
from sourcefold.config.settings import Settings
from sourcefold.engine.core import Engine
from sourcefold.engine.plan import NAMED
from sourcefold.model import Kind, Search
from sourcefold.query.arguments import to_query
from sourcefold.query.prose import is_long_sentence
from sourcefold.runtime.configured_source import ConfiguredSource
from sourcefold.watch.model import Watch

_PAPER_LOOK_BACK = timedelta(days=30)
_LOOK_BACK = timedelta(days=7)
_CAP = 500
_BEST = 20
_MOST_WINDOWS = 64
_REVIEWED_WINDOWS = 2
# OpenAlex allows 100 a day without a key. A watch that used them up would never move its cursor.
_KEYLESS_PAGES = 40
# A week of arXiv's announcements takes up to twelve pages.
_OAI_PAGES = 20


class PollPlan(NamedTuple):
    source: ConfiguredSource
    cap: int
    """The results to ask for in one window."""
    look_back: timedelta | None = None
    """None for a source that is asked without a window."""
    windows: int = 1
    """The most to ask about in one run."""
    reviewed: int = 0
    """How many older windows to read again in one run."""
    pages: int = sys.maxsize
    """No further window is asked about once so many pages have been read."""
    only_best: bool = False
    """The source never runs out of results, so a full page does not mean that matches were missed."""
    loose: bool = False
    reads_whole_feeds: bool = False
    """Every match of a feed arrives, so one that has not changed since has nothing more to give."""


def to_search(watch: Watch, now: datetime) -> Search:
    shared = {*Watch.__struct_fields__} & {*Search.__struct_fields__} - {"since", "limit"}
    return Search(text=watch.query, searched_at=now, **{name: getattr(watch, name) for name in shared})


def plan_polls(watch: Watch, engine: Engine, now: datetime) -> list[PollPlan]:
    """Every tier is asked, since what one source lacks cannot be told from what another gave."""
    settings, search = _adjusted(engine.settings, watch.feeds), to_search(watch, now)
    if not (search.sources or search.kinds or settings.plan):
        kinds: tuple[Kind, ...] = ("paper", "news", "blog") if settings.has_feeds else ("paper", "news")
        search = replace(search, kinds=kinds)
    return [
        _poll_plan(engine.source(name, named=lane.name == NAMED, settings=settings), search)
        for lane in engine.plan(search, settings)
        for name in lane.sources
    ]


def _adjusted(settings: Settings, feeds: tuple[str, ...]) -> Settings:
    """The watch's own feeds, and no limit that only serves to keep a search quick."""
    settings = with_feeds(settings, feeds)
    tables = dict(settings.sources)
    if settings.has_feeds:
        tables["feeds"] = replace(tables["feeds"], max_results=None)
    own, usual = settings.source("arxiv_oai"), adapters.load("arxiv_oai").Options()
    if (options := own.options or usual).max_pages == usual.max_pages:
        tables["arxiv_oai"] = replace(own, options=replace(options, max_pages=_OAI_PAGES))
    return replace(settings, sources=tables)


def _poll_plan(source: ConfiguredSource, search: Search) -> PollPlan:
    info, query = source.info, to_query(search, source.name)
    if info.reads_documents:
        is_whole = info.joins_expansions and source.settings.max_results is None
        return PollPlan(source, sys.maxsize, reads_whole_feeds=is_whole)
    if query.terms.ids and info.kind == "paper":
        return PollPlan(source, max(_BEST, len(query.terms.ids)))
    if info.can_list:
        return PollPlan(source, sys.maxsize, _LOOK_BACK)
    is_paper = info.kind == "paper"
    look_back = _PAPER_LOOK_BACK if is_paper else _LOOK_BACK
    if not info.dated or info.kind == "web" or any(map(is_long_sentence, (query.terms, *query.expansions))):
        return PollPlan(source, min(_BEST, info.page_size), look_back if info.dated else None, only_best=True)
    # A tenth of a quota leaves room for other watches and for searches.
    quota = source.rate.daily_quota
    windows = (1 if source.billed else _MOST_WINDOWS) if quota is None else min(quota // 10, _MOST_WINDOWS)
    narrows = {"since", "until"} <= {*info.filters}
    one_page = info.loose or (not is_paper and (source.billed or quota is not None))
    return PollPlan(
        source,
        min(_CAP, info.page_size) if one_page else _CAP,
        look_back,
        max(windows, 1) if narrows else 1,
        min(_REVIEWED_WINDOWS, max(windows, 1)) if is_paper and narrows else 0,
        pages=_KEYLESS_PAGES if info.billing != "free" and not source.billed else sys.maxsize,
        loose=info.loose,
    )
