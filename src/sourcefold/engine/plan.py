"""Which sources a search asks: lanes that run side by side, each of tiers tried in order."""

from collections.abc import Sequence
from math import ceil

from msgspec import Struct
from msgspec.structs import replace

from sourcefold.config.settings import LaneSettings, Settings
from sourcefold.model import Health, Kind, Search, UsageError
from sourcefold.query.parser import parse
from sourcefold.runtime.configured_source import find_key
from sourcefold.runtime.resources import Resources
from sourcefold.source import Info

Tiers = tuple[tuple[str, ...], ...]

NAMED = "named"
"""The one lane of a search whose sources the user chose."""

_DEFAULT_KINDS: tuple[Kind, ...] = ("paper", "news", "web")
_TIERS: dict[Kind, Tiers] = {
    "paper": (("arxiv", "openalex"), ("crossref", "semantic_scholar", "europepmc")),
    "news": (("google_news",),),
    "blog": (("feeds",),),
    "video": (("youtube",),),
    "forum": (("hackernews", "stackexchange"),),
    "code": (("github",),),
    # Exa and You.com allow few searches a day, and the last tier often blocks a program.
    "web": (("anysearch", "tavily", "keenable"), ("wikipedia", "bing"), ("youcom", "exa"), ("duckduckgo",)),
}
_BROWSER_SOURCES = ("brave_browser", "bing_browser")


class Lane(Struct, frozen=True):
    name: str
    tiers: Tiers
    required: Health | None = None
    """None where every source is waited for."""
    weight: float = 1.0
    one_will_do: bool = False
    """A good list from one upstream satisfies it, if the others are busy or capped."""

    @property
    def sources(self) -> list[str]:
        return [name for tier in self.tiers for name in tier]


def first_sources(lanes: Sequence[Lane]) -> list[str]:
    return [name for lane in lanes for name in lane.tiers[0]]


def make_plan(search: Search, settings: Settings, resources: Resources) -> list[Lane]:
    terms = parse(search.text).terms
    # A source for which a query was written is asked, whether or not the usual plan has it.
    native = [settings.adapter(name).info.name for name in search.native or ()]
    if search.sources and (unasked := set(native).difference(search.sources)):
        raise UsageError(f"there is a native query for {min(unasked)}, which is not among the sources")
    if not search.sources and native and not search.text:
        return [Lane(NAMED, (tuple(native),))]
    if not search.sources and terms.native and "paper" in (search.kinds or ["paper"]):
        # The user's feeds stand in the plan, so that the report says why they were skipped.
        names = (terms.native, *native, *["feeds"] * settings.has_feeds)
        return [Lane(NAMED, (tuple(dict.fromkeys(names)),))]
    lanes = _usual_lanes(search, not (terms.wanted or terms.native), settings, resources)
    if not (others := [name for name in native if name not in first_sources(lanes)]):
        return lanes
    if lanes[0].name == NAMED:
        return [Lane(NAMED, ((*lanes[0].sources, *others),))]
    return [*(_without(others, lane) for lane in lanes), Lane(NAMED, (tuple(others),))]


def _without(names: list[str], lane: Lane) -> Lane:
    tiers = (tuple(name for name in tier if name not in names) for tier in lane.tiers)
    return replace(lane, tiers=tuple(filter(None, tiers)))


def _usual_lanes(search: Search, listing: bool, settings: Settings, resources: Resources) -> list[Lane]:
    if names := search.sources or settings.plan:
        return [_named_lane([settings.adapter(name).info for name in names], search, listing)]
    if listing and not (settings.has_feeds and "blog" in (search.kinds or ["blog"])):
        raise UsageError(f"{_no_words(search)}; only feeds and arxiv_oai can list their newest without one")
    kinds: Sequence[Kind] = ("blog",) if listing else search.kinds
    if not kinds and (search.types or search.open_access):
        kinds = ("paper",)
    if not kinds:
        kinds = [kind for kind in _TIERS if kind in _DEFAULT_KINDS or (kind == "blog" and settings.has_feeds)]
    lanes = [_lane(kind, search, len(kinds), resources) for kind in kinds]
    names_used = [name for lane in lanes for name in lane.sources]
    if repeated := next((name for name in names_used if names_used.count(name) > 1), None):
        raise UsageError(f"{repeated} stands twice in the lanes' tiers; keep one")
    if not names_used:
        raise UsageError("the configured lanes have no source to ask")
    return [lane for lane in lanes if lane.tiers]


def _named_lane(infos: list[Info], search: Search, listing: bool) -> Lane:
    names = [info.name for info in infos]
    if search.kinds:
        infos = [info for info in infos if info.kind in search.kinds]
        if not infos:
            raise UsageError(f"none of {', '.join(names)} is of the kind {' or '.join(search.kinds)}")
    if listing:
        unable = [info.name for info in infos if not (info.can_list or info.name in (search.native or ()))]
        infos = [info for info in infos if info.name not in unable]
        if unable and (search.sources or not infos):
            raise UsageError(f"{_no_words(search)}, and {unable[0]} cannot list its newest without one")
    return Lane(NAMED, (tuple(info.name for info in infos),))


def _no_words(search: Search) -> str:
    if parse(search.text).terms.exact:
        return "the query matches works that have none of its words, so it needs a word that is wanted"
    return "the query is empty"


def _lane(kind: Kind, search: Search, lane_count: int, resources: Resources) -> Lane:
    own = resources.settings.lanes.get(kind, LaneSettings())
    tiers = _TIERS[kind] if own.tiers is None else own.tiers
    if kind == "web" and own.tiers is None:
        tiers = (*tiers[:-1], (*tiers[-1], *(_BROWSER_SOURCES if resources.browser else ("brave",))))
        # A key that was set for naming Exa must not be billed for searches that do not name it.
        if find_key("exa", resources.settings, named=False):
            tiers = tuple(tuple(name for name in tier if name != "exa") for tier in tiers)
    # Feeds are the user's own choice, so none is given up on because the others gave enough.
    if tiers == _TIERS["blog"]:
        return Lane(kind, tiers, None, own.weight)
    few = min(search.limit, 5)
    hosts = min(few, 3, len(search.sites) or 3) if kind == "web" else 0
    upstreams = min(few, 2) if kind in ("web", "paper", "forum") else 1
    looked_up = len(parse(search.text).terms.ids) if kind == "paper" else 0
    required = Health(
        results=(looked_up or max(few, ceil(search.limit / lane_count)))
        if own.min_results is None
        else own.min_results,
        hosts=hosts if own.min_hosts is None else own.min_hosts,
        upstreams=upstreams if own.min_upstreams is None else own.min_upstreams,
        agreeing=own.min_agreeing,
    )
    return Lane(kind, tiers, required, own.weight, one_will_do=own.min_upstreams is None)
