"""SearXNG's parameters, which the search page shares: https://docs.searxng.org/dev/search_api.html"""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple, get_args

from sourcefold import adapters
from sourcefold.client.asynchronous import AsyncClient
from sourcefold.client.remote import is_placeholder
from sourcefold.engine.core import now
from sourcefold.engine.plan import NAMED, Lane, first_sources
from sourcefold.model import Kind, SafeSearch, UsageError
from sourcefold.query.arguments import Criteria, make_search

GENERAL = "general"
TIME_RANGES = ("day", "week", "month", "year")

_SAFE_SEARCH: dict[str, SafeSearch] = {"0": "off", "1": "moderate", "2": "strict"}
_KINDS: dict[str, tuple[Kind, ...]] = {
    **{kind: (kind,) for kind in get_args(Kind)},
    "science": ("paper",),
    "scientific_publications": ("paper",),
    "videos": ("video",),
    "it": ("code", "forum"),
    "repos": ("code",),
    "q&a": ("forum",),
    "social_media": ("forum",),
}
_ENGINES = {"stackoverflow": "stackexchange"}
# It gives only headlines, with links that only a browser can follow.
_HEADLINES = "google_news"


class Asked(NamedTuple):
    query: str
    criteria: Criteria
    page: int
    unknown: list[str]
    """Engines and categories that this server does not have."""
    possible: bool
    """False if only such categories were asked for: web pages are no answer to a search for images."""
    general: bool
    """The usual mix was asked for, and no other category. Engines may be named beside it."""


class Parameters:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client

    @cached_property
    def kinds(self) -> list[Kind]:
        """Those that this server can search."""
        return list(filter(self._can_search, get_args(Kind)))

    def understand(self, params: Mapping[str, str], *, readable: bool = False) -> Asked:
        """As SearXNG does, this ignores empty values and unknown parameters.

        With `readable`, the usual mix is that of `for_readers`.
        """
        given = {name: value.strip() for name, value in params.items() if not is_placeholder(value)}
        if not (text := params.get("q", "").strip()):
            raise UsageError("No query")
        pageno = given.get("pageno", "1")
        for name, valid in (
            ("pageno", pageno.isdecimal() and len(pageno) < 10 and int(pageno) > 0),
            ("time_range", given.get("time_range") in TIME_RANGES),
            ("safesearch", given.get("safesearch") in _SAFE_SEARCH),
        ):
            if name in given and not valid:
                raise UsageError(f"Invalid value {given[name]} for parameter {name}")
        query, engines, categories = without_bangs(text)
        if not (engines or categories):
            engines, categories = _listed(given.get("engines")), _listed(given.get("categories"))
        named = [source for engine in engines if (source := _source(engine))]
        kinds = [kind for category in categories for kind in self._kinds_of(category)]
        unknown = [engine for engine in engines if not _source(engine)]
        unknown += [each for each in categories if each != GENERAL and not self._kinds_of(each)]
        general = not kinds and (GENERAL in categories or not (categories or named))
        usual = self.for_readers(query) if readable and (general or GENERAL in categories) else Criteria()
        criteria: Criteria = usual if general else {"kinds": kinds}
        if named or (kinds and GENERAL in categories):
            # SearXNG asks all that is named, where our `kinds` would narrow `sources` down.
            groups = [criteria] * bool(kinds) + [usual] * (GENERAL in categories)
            named += [name for group in groups for name in first_sources(self.plan(query, group))]
            criteria = {"sources": named}
        criteria |= {
            "since": given.get("time_range"),
            "language": given.get("language"),
            "safe_search": _SAFE_SEARCH.get(given.get("safesearch", "")),
        }
        return Asked(query, criteria, int(pageno), unknown, bool(named or kinds or general), general)

    def for_readers(self, query: str) -> Criteria:
        """The usual plan without Google News, for a program that goes on to fetch the hits."""
        lanes = self.plan(query, {})
        others = [lane for lane in lanes if lane.sources != [_HEADLINES]]
        if lanes[0].name != NAMED:
            kinds = [kind for kind in get_args(Kind) for lane in others if lane.name == kind]
            return {"kinds": kinds} if others != lanes else {}
        names = lanes[0].sources
        return {"sources": [each for each in names if each != _HEADLINES]} if _HEADLINES in names else {}

    def plan(self, query: str, criteria: Criteria) -> list[Lane]:
        return self._client.engine.plan(make_search(query, criteria, now()))

    def _can_search(self, kind: Kind) -> bool:
        with suppress(UsageError):
            lanes = self.plan("any", {"kinds": kind})
            return any(self._client.engine.can_name(name) for lane in lanes for name in lane.sources)
        return False

    def _kinds_of(self, category: str) -> list[Kind]:
        return [kind for kind in _KINDS.get(category, ()) if kind in self.kinds]


def without_bangs(query: str) -> tuple[str, list[str], list[str]]:
    """The text, and the engines and categories that `!name` picks in it. Any other `!word` is text."""
    words, engines, categories = [], [], []
    for word in query.split():
        name = word[1:].lower() if word.startswith("!") else ""
        if name in _KINDS or name == GENERAL:
            categories.append(name)
        elif name and _source(name):
            engines.append(name)
        else:
            words.append(word)
    return " ".join(words), engines, categories


def _listed(names: str | None) -> list[str]:
    return [name for each in (names or "").lower().split(",") if (name := "_".join(each.split()))]


def _source(engine: str) -> str | None:
    with suppress(UsageError):
        return adapters.full_name(_ENGINES.get(engine, engine))
    return None
