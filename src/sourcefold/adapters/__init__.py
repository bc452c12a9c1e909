"""The built-in sources and those of other packages, loaded by name on first use."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from sourcefold.model import UsageError, unknown_name

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

    from sourcefold.source import Info, Source

ENTRY_POINT_GROUP = "sourcefold.sources"

_BUILT_IN = {
    "arxiv": "arxiv:Arxiv",
    "arxiv_oai": "arxiv_oai:ArxivOai",
    "openalex": "openalex:OpenAlex",
    "crossref": "crossref:Crossref",
    "semantic_scholar": "semantic_scholar:SemanticScholar",
    "pubmed": "pubmed:PubMed",
    "europepmc": "europepmc:EuropePmc",
    "google_news": "google_news:GoogleNews",
    "feeds": "feeds:Feeds",
    "youtube": "youtube:YouTube",
    "hackernews": "hackernews:HackerNews",
    "stackexchange": "stackexchange:StackExchange",
    "github": "github:GitHub",
    "anysearch": "anysearch:AnySearch",
    "tavily": "tavily:Tavily",
    "keenable": "keenable:Keenable",
    "youcom": "youcom:YouCom",
    "wikipedia": "wikipedia:Wikipedia",
    "duckduckgo": "duckduckgo:DuckDuckGo",
    "bing": "bing:Bing",
    "bing_cn": "bing:BingCn",
    "mojeek": "mojeek:Mojeek",
    "brave": "brave:Brave",
    "brave_browser": "brave:BraveBrowser",
    "bing_browser": "bing:BingBrowser",
    "searxng": "searxng:Searxng",
    "brave_api": "brave_api:BraveApi",
    "tinyfish": "tinyfish:TinyFish",
    "bocha": "bocha:Bocha",
    "aliyun_iqs": "aliyun_iqs:AliyunIqs",
    "tencent_wsa": "tencent_wsa:TencentWsa",
    "firecrawl": "firecrawl:Firecrawl",
    "exa": "exa:Exa",
    "serper": "serper:Serper",
}
_SHORT_NAMES = {"ddg": "duckduckgo", "wiki": "wikipedia", "aliyun": "aliyun_iqs", "tencent": "tencent_wsa"}


def names() -> list[str]:
    return [*_BUILT_IN, *sorted(_plugins().names - _BUILT_IN.keys())]


def full_name(name: str, extra: Collection[str] = ()) -> str:
    """The name that a source goes by, given that or a short one in any case."""
    lowered = name.strip().lower()
    lowered = _SHORT_NAMES.get(lowered, lowered)
    if lowered in _BUILT_IN or lowered in extra or lowered in _plugins().names:
        return lowered
    raise UsageError(unknown_name("source", name, [*names(), *extra]))


def by_name(extra: Iterable[type[Source]]) -> dict[str, type[Source]]:
    """The classes that a program gave as `extra_sources`, checked."""
    from sourcefold.source import Info, Source

    found: dict[str, type[Source]] = {}
    for each in extra if isinstance(extra, Iterable) and not isinstance(extra, str) else [extra]:
        is_source = isinstance(each, type) and issubclass(each, Source)
        if not (is_source and isinstance(getattr(each, "info", None), Info)):
            raise UsageError(f"extra_sources takes subclasses of Source that have an `info`, not {each!r}")
        if not re.fullmatch(r"[a-z0-9_.-]+", name := each.info.name):
            raise UsageError(f"a source's name is lower-case letters, digits, _, . and -, not {name!r}")
        if name in _SHORT_NAMES or name in names() or found.setdefault(name, each) is not each:
            raise UsageError(f"there is already a source named {name!r}; give {each.__name__} another name")
    return found


@cache
def load(name: str) -> type[Source]:
    if name in _BUILT_IN:
        module, _, attribute = _BUILT_IN[name].partition(":")
        built_in: type[Source] = getattr(import_module(f"{__name__}.{module}"), attribute)
        return built_in
    from sourcefold.source import Info

    try:
        source: type[Source] = _plugins()[name].load()
        if source.info.name != name:
            raise NameError("the entry point and `Info` must have one name")
    except Exception as bug:
        return broken(Info(name=name, kind="web", summary=f"A plug-in that cannot be loaded: {bug!r}"), bug)
    return source


def broken(description: Info, bug: Exception) -> type[Source]:
    """Stands in for a source that cannot be set up, so that it fails alone and in its own outcome."""
    from sourcefold.source import Flow, Options, Query, Source

    class AnyOptions(Options, frozen=True, forbid_unknown_fields=False):
        pass

    class Broken(Source):
        info = description
        Options = AnyOptions

        def search(self, query: Query) -> Flow:
            raise bug

    return Broken


@cache
def _plugins() -> EntryPoints:
    from importlib.metadata import entry_points

    return entry_points(group=ENTRY_POINT_GROUP)
