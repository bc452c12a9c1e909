"""SearXNG's JSON: https://docs.searxng.org/dev/search_api.html"""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlparse

from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import Response

from sourcefold._version import __version__
from sourcefold.client.asynchronous import AsyncClient
from sourcefold.evidence.explaining import removals
from sourcefold.model import Kind, Outcome, Work
from sourcefold.report import Report
from sourcefold.server.dialects.backend import just_before
from sourcefold.server.listings import LAST_PAGE, Listing, Listings, depth
from sourcefold.server.parameters import GENERAL, Asked, Parameters
from sourcefold.server.replies import json_reply
from sourcefold.server.showing import description, flagged_title, readable_first, readable_url
from sourcefold.text.urls import web_url

_CATEGORY: dict[Kind, str] = {
    "paper": "science",
    "news": "news",
    "video": "videos",
    "code": "it",
    "forum": "it",
}
# Clients look for SearXNG's own words at the start of a reason.
_REASONS = {
    "timeout": "timeout",
    "challenge": "CAPTCHA",
    "rate_limited": "too many requests",
    "quota": "too many requests",
    "auth": "access denied",
}
_YOUTUBE_PLAYER = "https://www.youtube-nocookie.com/embed/"


class Searxng:
    def __init__(self, client: AsyncClient, parameters: Parameters, listings: Listings) -> None:
        self._client = client
        self._parameters = parameters
        self._listings = listings

    async def answer(self, params: Mapping[str, str], caller: str) -> Response:
        asked = self._parameters.understand(params, readable=True)
        reply: dict[str, Any] = {
            "query": params["q"],
            **{name: [] for name in ("results", "answers", "corrections", "infoboxes", "suggestions")},
            "unresponsive_engines": [[name, "not available on this server"] for name in asked.unknown],
        }
        if asked.possible and asked.page <= LAST_PAGE:
            listing = (await self._listing(asked, caller)).up_to(asked.page)
            report, before = listing.report, len(listing.up_to(asked.page - 1).works)
            ranked = enumerate(report.results[before:], before + 1)
            reply["results"] = [_result(work, rank, asked.general) for rank, work in ranked if work.url]
            # Strings, as in older versions: LangChain hands the first one to its model untouched.
            reply["answers"] = [answer.text for answer in report.answers]
            reply["unresponsive_engines"] += [
                [outcome.source, reason]
                for outcome in report.outcomes
                if (reason := _reason(outcome, report))
            ]
        return json_reply(reply)

    async def config(self, request: Request) -> Response:
        """Clients ask this to learn the engines and categories, or only to see that a server is there."""
        settings, can_name = self._client.settings, self._client.engine.can_name
        infos = [settings.adapter(name).info for name in filter(can_name, settings.source_names())]
        engines = [
            {
                "name": info.name,
                "shortcut": info.name,
                "categories": [_CATEGORY.get(info.kind, GENERAL)],
                "enabled": True,
                "paging": True,
                "language_support": "language" in info.filters,
                "languages": [],
                "regions": [],
                "safesearch": "safe_search" in info.filters,
                "time_range_support": info.dated or "since" in info.filters,
                "timeout": settings.source(info.name).timeout or settings.timeout,
            }
            for info in infos
        ]
        categories = [GENERAL, *(_CATEGORY.get(kind, GENERAL) for kind in self._parameters.kinds)]
        return json_reply(
            {
                "instance_name": "sourcefold",
                "version": __version__,
                "categories": list(dict.fromkeys(categories)),
                "engines": engines,
                "plugins": [],
                "locales": {"en": "English"},
                "default_locale": "",
                "default_theme": "simple",
                "autocomplete": "",
                "safe_search": 0,
                "brand": {},
                "limiter": {"enabled": False},
                "doi_resolvers": ["doi.org"],
                "default_doi_resolver": "doi.org",
                "public_instance": False,
            }
        )

    async def _listing(self, asked: Asked, caller: str) -> Listing:
        """A later page goes on from the caller's latest first page of the same search."""
        search = ("searxng", asked.query, asked.criteria)
        kept = await self._listings.recall(search, caller) if asked.page > 1 else None
        if kept and kept.reaches(asked.page):
            return kept
        # LibreChat hangs up after 10 s, which is also our default.
        timeout = just_before(self._client.settings.timeout)
        criteria = asked.criteria | {"limit": depth(kept, asked.page)}
        report = await self._client.search(asked.query, **criteria, timeout=timeout)
        if asked.general:
            report = replace(report, results=readable_first(report.results))
        listing = kept.deepened(report, asked.page) if kept else Listing.of(report)
        if listing.pages:
            self._listings.keep(listing, search, caller)
        return listing


def _result(work: Work, rank: int, general: bool) -> dict[str, Any]:
    url = readable_url(work) if general else work.url
    extra = {name: value for hit in work.hits for name, value in hit.extra.items() if isinstance(value, str)}
    video = extra.get("video_id") if "youtube" in work.sources else None
    return {
        "url": url,
        "title": flagged_title(work),
        "content": description(work),
        "engine": work.sources[0],
        "engines": work.sources,
        "positions": [hit.rank for hit in work.hits],
        # Clients sort by it, and fused scores can tie.
        "score": 1 / rank,
        "category": _CATEGORY.get(work.kind, GENERAL),
        "template": "videos.html" if video else "default.html",
        "parsed_url": tuple(urlparse(url)),
        "img_src": "",
        "thumbnail": web_url(extra.get("thumbnail")),
        **({"iframe_src": _YOUTUBE_PLAYER + quote(video, safe="")} if video else {}),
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
