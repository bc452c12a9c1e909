"""Firecrawl's search and scrape, v1 and v2: https://docs.firecrawl.dev/api-reference/introduction"""

import asyncio
import re
from typing import Annotated, Any

from msgspec import Meta, Struct
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sourcefold.client.remote import MAX_RESULTS
from sourcefold.formats.wording import troubles
from sourcefold.model import SourceError, UsageError, Work
from sourcefold.query.arguments import Criteria
from sourcefold.report import Report
from sourcefold.server.dialects.backend import Backend, body, region, with_scheme
from sourcefold.server.replies import json_reply
from sourcefold.server.showing import description, flagged_title, readable_url

# firecrawl-py drops any path in its base URL, so v2 is at the root too.
PREFIXES = ("/firecrawl/", "/v2/")

_RECENT = re.compile(r"qdr:([hdwmy])(\d{0,4})")
_BOUND = re.compile(r"cd_(min|max):(\d\d?)/(\d\d?)/(\d{4})")
_SPANS = {"h": (1, "h"), "d": (1, "d"), "w": (7, "d"), "m": (30, "d"), "y": (1, "y")}


class _Typed(Struct):
    type: str


class _ScrapeOptions(Struct, kw_only=True):
    formats: list[str | _Typed] | None = None

    @property
    def wants_markdown(self) -> bool:
        return self.formats is None or "markdown" in _names(self.formats)


class _Timed(Struct, kw_only=True):
    timeout: Annotated[float, Meta(gt=0)] | None = None

    @property
    def seconds(self) -> float | None:
        return self.timeout and self.timeout / 1000


class _Scrape(_Timed, kw_only=True):
    url: str
    formats: list[str | _Typed] = []


class _Search(_Timed, kw_only=True, rename="camel"):
    query: str
    limit: Annotated[int, Meta(ge=1, le=MAX_RESULTS)] | None = None
    tbs: str = ""
    country: str = ""
    lang: str = ""
    include_domains: list[str] = []
    exclude_domains: list[str] = []
    sources: list[str | _Typed] = []
    scrape_options: _ScrapeOptions | None = None

    def criteria(self) -> Criteria:
        return {
            **_dates(self.tbs),
            "region": region(self.country),
            # The v1 SDKs send English unasked, and as a filter it would hide the pages of any other query.
            "language": None if self.lang == "en" else self.lang,
            "sites": self.include_domains,
            "exclude_sites": self.exclude_domains,
            "full_text": bool(self.scrape_options and self.scrape_options.wants_markdown),
        }


def error(message: str) -> dict[str, Any]:
    return {"success": False, "error": message}


class Firecrawl:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        searches = {"/firecrawl/v1": self.search_v1, "/firecrawl/v2": self.search_v2, "/v2": self.search_v2}
        self.routes = [
            Route(f"{base}/{name}", handler, methods=["POST"])
            for base, search in searches.items()
            for name, handler in (("search", search), ("scrape", self.scrape))
        ]

    async def search_v1(self, request: Request) -> Response:
        asked = await body(request, _Search)
        report = await self._search(asked, asked.limit or 5, "web")
        return _success(_hits(report, "web"), _shortfalls(report))

    async def search_v2(self, request: Request) -> Response:
        asked = await body(request, _Search)
        data: dict[str, list[Any]] = {name: [] for name in _names(asked.sources) or ["web"]}
        names = [name for name in data if name in ("web", "news")]
        warnings = [f"this server cannot search {name}" for name in data if name not in names]
        searches = (self._search(asked, asked.limit or 10, name) for name in names)
        answers = await asyncio.gather(*searches, return_exceptions=True)
        for name, found in zip(names, answers, strict=True):
            if isinstance(found, Report):
                data[name] = _hits(found, name)
                warnings += _shortfalls(found)
            elif isinstance(found, HTTPException) and any(isinstance(each, Report) for each in answers):
                warnings.append(f"{name}: {found.detail}")
            else:
                raise found
        return _success(data, warnings)

    async def scrape(self, request: Request) -> Response:
        asked = await body(request, _Scrape)
        try:
            page = await self._backend.client.read(
                with_scheme(asked.url), timeout=self._backend.seconds(asked.seconds)
            )
        except SourceError as failure:
            # Neither status makes a client ask again.
            raise HTTPException(408 if failure.kind == "timeout" else 422, str(failure)) from None
        data: dict[str, Any] = {"metadata": _metadata(page.title, asked.url, page.url, page.work)}
        if not asked.formats or "markdown" in _names(asked.formats):
            data["markdown"] = page.text
        return _success(data, [])

    async def _search(self, asked: _Search, count: int, source: str) -> Report:
        return await self._backend.search(
            asked.query, count, asked.criteria(), news=source == "news", timeout=asked.seconds
        )


def _success(data: object, warnings: list[str]) -> Response:
    return json_reply(
        {"success": True, "data": data} | ({"warning": "; ".join(warnings)} if warnings else {})
    )


def _shortfalls(report: Report) -> list[str]:
    return troubles(report.outcomes) if report.status != "ok" else []


def _hits(report: Report, source: str) -> list[dict[str, Any]]:
    hits = []
    for position, work in enumerate(report.results, 1):
        url, title, text = readable_url(work), flagged_title(work), description(work)
        hit: dict[str, Any] = {"url": url, "title": title, "description": text, "position": position}
        if source == "news":
            hit |= {"snippet": text, "date": work.published}
        if work.text and report.query.full_text:
            hit |= {"markdown": work.text, "metadata": _metadata(title, url, url, work)}
        hits.append(hit)
    return hits


def _metadata(title: str, sent: str, reached: str, work: Work | None) -> dict[str, Any]:
    known = {"description": work.snippet, "language": work.language, "ogSiteName": work.venue} if work else {}
    stated = {name: value for name, value in known.items() if value}
    return {"title": title, "description": "", **stated, "sourceURL": sent, "url": reached, "statusCode": 200}


def _names(items: list[str | _Typed]) -> list[str]:
    return [item if isinstance(item, str) else item.type for item in items]


def _dates(tbs: str) -> Criteria:
    """From Google's notation: `qdr:w`, or `cdr:1,cd_min:12/31/2024,cd_max:1/31/2025`; `sbd:1` sorts."""
    criteria: Criteria = {}
    for part in filter(None, map(str.strip, tbs.split(","))):
        if recent := _RECENT.fullmatch(part):
            length, unit = _SPANS[recent[1]]
            criteria["since"] = f"{length * int(recent[2] or 1)}{unit}"
        elif bound := _BOUND.fullmatch(part):
            day = f"{bound[4]}-{bound[2]:0>2}-{bound[3]:0>2}"
            criteria |= {"since": day} if bound[1] == "min" else {"until": day}
        elif part == "sbd:1":
            criteria["newest_first"] = True
        elif part != "cdr:1":
            raise UsageError(f"tbs {tbs!r} is not like qdr:w or cdr:1,cd_min:12/31/2024,cd_max:1/31/2025")
    return criteria
