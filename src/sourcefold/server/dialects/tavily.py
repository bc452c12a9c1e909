"""Tavily's search and extract: https://docs.tavily.com/documentation/api-reference/introduction"""

import asyncio
from typing import Annotated, Any, Literal
from uuid import uuid4

from msgspec import Meta, Struct
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from sourcefold.model import Error, Page, UsageError, Work
from sourcefold.query.arguments import Criteria
from sourcefold.runtime.deadline import clock
from sourcefold.server.dialects.backend import Backend, body, region, with_scheme
from sourcefold.server.replies import json_reply
from sourcefold.server.showing import description, flagged_title, readable_url
from sourcefold.text.markdown import plain_text

PREFIXES = ("/tavily/",)

_MOST_RESULTS = _MOST_URLS = 20
_TIME_RANGES = {"d": "day", "w": "week", "m": "month", "y": "year"}

_Format = Literal["markdown", "text"]


class _Search(Struct):
    query: str
    max_results: Annotated[int, Meta(ge=0)] = 5
    topic: str = "general"
    time_range: str = ""
    start_date: str = ""
    end_date: str = ""
    include_domains: list[str] = []
    exclude_domains: list[str] = []
    language: str = ""
    country: str = ""
    safe_search: bool = False
    include_raw_content: bool | _Format = False


class _Extract(Struct):
    urls: str | list[str]
    format: _Format = "markdown"
    timeout: Annotated[float, Meta(gt=0)] | None = None


def error(message: str) -> dict[str, Any]:
    return {"detail": {"error": message}}


class Tavily:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.routes = [
            Route("/tavily/search", self.search, methods=["POST"]),
            Route("/tavily/extract", self.extract, methods=["POST"]),
        ]

    async def search(self, request: Request) -> Response:
        began, asked = clock(), await body(request, _Search)
        criteria: Criteria = {
            "since": asked.start_date or _TIME_RANGES.get(asked.time_range, asked.time_range) or None,
            "until": asked.end_date or None,
            "sites": asked.include_domains,
            "exclude_sites": asked.exclude_domains,
            "language": asked.language,
            "region": region(asked.country),
            "safe_search": "strict" if asked.safe_search else None,
            "full_text": bool(asked.include_raw_content),
        }
        works: list[Work] = []
        if count := min(asked.max_results, _MOST_RESULTS):
            report = await self._backend.search(asked.query, count, criteria, news=asked.topic == "news")
            works = report.results
        results = [_result(work, place, asked.include_raw_content) for place, work in enumerate(works)]
        nothing: dict[str, Any] = {"answer": None, "follow_up_questions": None, "images": []}
        return _reply(began, query=asked.query, **nothing, results=results)

    async def extract(self, request: Request) -> Response:
        began, asked = clock(), await body(request, _Extract)
        urls = list(dict.fromkeys([asked.urls] if isinstance(asked.urls, str) else asked.urls))
        if not 0 < len(urls) <= _MOST_URLS:
            raise UsageError(f"give from 1 to {_MOST_URLS} URLs, not {len(urls)}")
        timeout = self._backend.seconds(asked.timeout)
        pages = await asyncio.gather(*(self._read(url, timeout) for url in urls))
        results, failed = [], []
        # Clients match each answer to the address that they sent, wherever it led.
        for url, page in zip(urls, pages, strict=True):
            if isinstance(page, Page):
                text = _written(page.text, asked.format)
                results.append({"url": url, "title": page.title, "raw_content": text, "images": []})
            else:
                failed.append({"url": url, "error": str(page)})
        if all(isinstance(page, UsageError) for page in pages):
            return json_reply({"detail": {"error": failed[0]["error"], "failed_results": failed}}, 400)
        return _reply(began, results=results, failed_results=failed)

    async def _read(self, url: str, timeout: float) -> Page | Error:
        """Not by `read_many`, where each page has the whole timeout: these callers hang up at its end."""
        try:
            return await self._backend.client.read(with_scheme(url), timeout=timeout)
        except Error as failure:
            return failure


def _reply(began: float, **fields: Any) -> Response:
    return json_reply({**fields, "response_time": round(clock() - began, 2), "request_id": str(uuid4())})


def _result(work: Work, place: int, text_format: bool | _Format) -> dict[str, Any]:
    return {
        "title": flagged_title(work),
        "url": readable_url(work),
        "content": description(work),
        # Clients sort by it, and some drop what is under a half.
        "score": round(1 - place / (2 * _MOST_RESULTS), 3),
        "raw_content": _written(work.text, text_format) if text_format and work.text else None,
        **({"published_date": work.published} if work.published else {}),
    }


def _written(markdown: str, text_format: bool | _Format) -> str:
    return plain_text(markdown) if text_format == "text" else markdown
