"""SearXNG's parameters and its JSON: https://docs.searxng.org/dev/search_api.html"""

from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, get_args
from urllib.parse import urlparse

from starlette.responses import Response

from sourcefold import adapters
from sourcefold.client.asynchronous import AsyncClient
from sourcefold.client.remote import MAX_RESULTS, is_placeholder
from sourcefold.engine.core import now
from sourcefold.engine.plan import Lane, first_sources
from sourcefold.evidence.explaining import removals
from sourcefold.model import Kind, Outcome, SafeSearch, UsageError, Work
from sourcefold.query.arguments import Criteria, make_search
from sourcefold.report import Report
from sourcefold.server.replies import json_reply

PAGE_SIZE = 20
TIME_RANGES = ("day", "week", "month", "year")

_SAFE_SEARCH: dict[str, SafeSearch] = {"0": "off", "1": "moderate", "2": "strict"}
_GENERAL = "general"
_CATEGORY: dict[Kind, str] = {
    "paper": "science",
    "news": "news",
    "video": "videos",
    "code": "it",
    "forum": "it",
}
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
# Clients look for SearXNG's own words at the start of a reason.
_REASONS = {
    "timeout": "timeout",
    "challenge": "CAPTCHA",
    "rate_limited": "too many requests",
    "quota": "too many requests",
    "auth": "access denied",
}


class Asked(NamedTuple):
    query: str
    criteria: Criteria
    """The limit in these covers every page up to `page`."""
    page: int
    unknown: list[str]
    """Engines and categories that this server does not have."""
    possible: bool
    """False if only such categories were asked for: web pages are no answer to a search for images."""


class Searxng:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client

    @cached_property
    def kinds(self) -> list[Kind]:
        return list(filter(self._can_search, get_args(Kind)))

    async def answer(self, params: Mapping[str, str]) -> Response:
        asked = self.understand(params)
        reply: dict[str, Any] = {
            "query": params["q"],
            **{name: [] for name in ("results", "answers", "corrections", "infoboxes", "suggestions")},
            "unresponsive_engines": [[name, "not available on this server"] for name in asked.unknown],
        }
        before = (asked.page - 1) * PAGE_SIZE
        if asked.possible and before < MAX_RESULTS:
            report = await self._client.search(asked.query, **asked.criteria)
            ranked = enumerate(report.results[before:], before + 1)
            reply["results"] = [_result(work, rank) for rank, work in ranked if work.url]
            # Strings, as in older versions: LangChain hands the first one to its model untouched.
            reply["answers"] = [answer.text for answer in report.answers]
            reply["unresponsive_engines"] += [
                [outcome.source, reason]
                for outcome in report.outcomes
                if (reason := _reason(outcome, report))
            ]
        return json_reply(reply)

    def understand(self, params: Mapping[str, str]) -> Asked:
        """As SearXNG does, this ignores empty values and unknown parameters."""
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
        query, engines, categories = _without_bangs(text)
        if not (engines or categories):
            engines, categories = _listed(given.get("engines")), _listed(given.get("categories"))
        named = [source for engine in engines if (source := _source(engine))]
        kinds = [kind for category in categories for kind in self._kinds_of(category)]
        unknown = [engine for engine in engines if not _source(engine)]
        unknown += [each for each in categories if each != _GENERAL and not self._kinds_of(each)]
        general = _GENERAL in categories
        if named or general:
            # SearXNG asks all that is named, where our `kinds` would narrow `sources` down.
            groups: list[Criteria] = [{"kinds": kinds}] if kinds else []
            groups += [{}] if general and (named or kinds) else []
            named += [name for group in groups for name in first_sources(self._plan(query, group))]
            kinds = []
        criteria: Criteria = {
            "sources": named,
            "kinds": kinds,
            "limit": min(int(pageno) * PAGE_SIZE, MAX_RESULTS),
            "since": given.get("time_range"),
            "language": given.get("language"),
            "safe_search": _SAFE_SEARCH.get(given.get("safesearch", "")),
        }
        return Asked(query, criteria, int(pageno), unknown, bool(named or kinds or general or not categories))

    def _plan(self, query: str, criteria: Criteria) -> list[Lane]:
        return self._client.engine.plan(make_search(query, criteria, now()))

    def _can_search(self, kind: Kind) -> bool:
        with suppress(UsageError):
            lanes = self._plan("any", {"kinds": kind})
            return any(self._client.engine.can_name(name) for lane in lanes for name in lane.sources)
        return False

    def _kinds_of(self, category: str) -> list[Kind]:
        return [kind for kind in _KINDS.get(category, ()) if kind in self.kinds]


def _listed(names: str | None) -> list[str]:
    return [name for each in (names or "").lower().split(",") if (name := "_".join(each.split()))]


def _source(engine: str) -> str | None:
    with suppress(UsageError):
        return adapters.full_name(_ENGINES.get(engine, engine))
    return None


def _without_bangs(query: str) -> tuple[str, list[str], list[str]]:
    """The text, and the engines and categories that `!name` picks in it. Any other `!word` is text."""
    words, engines, categories = [], [], []
    for word in query.split():
        name = word[1:].lower() if word.startswith("!") else ""
        if name in _KINDS or name == _GENERAL:
            categories.append(name)
        elif name and _source(name):
            engines.append(name)
        else:
            words.append(word)
    return " ".join(words), engines, categories


def _result(work: Work, rank: int) -> dict[str, Any]:
    return {
        "url": work.url,
        # Clients show a model only the title and the content.
        "title": f"RETRACTED: {work.title.removeprefix('RETRACTED: ')}" if work.retracted else work.title,
        "content": work.snippet,
        "engine": work.sources[0],
        "engines": work.sources,
        "positions": [hit.rank for hit in work.hits],
        # Clients sort by it, and fused scores can tie.
        "score": 1 / rank,
        "category": _CATEGORY.get(work.kind, _GENERAL),
        "template": "default.html",
        "parsed_url": tuple(urlparse(work.url)),
        "img_src": "",
        "thumbnail": "",
        "priority": "",
        # Clients parse it as a date, and a day is never invented for a bare year or month.
        "publishedDate": work.published if len(work.published or "") >= len("2000-01-01") else None,
    }


def _reason(outcome: Outcome, report: Report) -> str:
    """Why the source's answer is incomplete, if it is. Clients believe an empty list that has no reason."""
    if outcome.error and (reason := _REASONS.get(outcome.error.kind)):
        return f"{reason}: {outcome.error.message}"
    short = outcome.fell_short or (report.status, outcome.status) == ("failed", "skipped")
    reasons = [outcome.explanation if short else "", "" if report.results else removals([outcome])]
    return "; ".join(filter(None, reasons))
