"""The endpoints under /v1."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from sourcefold.client.asynchronous import AsyncClient, SearchOptions
from sourcefold.client.remote import (
    Arguments,
    Queries,
    QueryText,
    SearchArguments,
    list_fields,
    one_of,
    read_arguments,
)
from sourcefold.config.settings import MAX_TIMEOUT
from sourcefold.engine.batch import search_each
from sourcefold.model import Page, SafeSearch, SourceState, UsageError
from sourcefold.report import Report
from sourcefold.server.openapi import Endpoint
from sourcefold.server.replies import json_reply

Timeout = Annotated[
    float, Meta(description="Seconds. It can only shorten the server's own timeout.", gt=0, le=MAX_TIMEOUT)
]


class SearchRequest(SearchArguments, frozen=True, kw_only=True):
    region: Annotated[str, Meta(description="A country code such as US.")] = ""
    safe_search: Annotated[str, one_of(SafeSearch), Meta(description="How much to filter adult content.")] = (
        ""
    )
    newest_first: Annotated[bool, Meta(description="Order the results by date.")] = False
    timeout: Timeout = MAX_TIMEOUT


class BatchRequest(SearchRequest, frozen=True, kw_only=True):
    query: QueryText = ""
    queries: Queries = ()


class ReadRequest(Arguments, frozen=True, kw_only=True):
    url: Annotated[str, Meta(description="An http(s) URL of a page or a PDF.", max_length=8000)]
    timeout: Timeout = MAX_TIMEOUT


class Api:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self.endpoints = [
            Endpoint("/v1/search", self.search, Report, SearchRequest),
            Endpoint("/v1/search/many", self.search_many, list[Report], BatchRequest),
            Endpoint("/v1/search/stream", self.stream, None, SearchRequest),
            Endpoint("/v1/read", self.read, Page, ReadRequest),
            Endpoint("/v1/sources", self.sources, list[SourceState]),
        ]

    async def search(self, request: Request) -> Response:
        """Search. A search that failed is still a 200: see the report's `status` and `outcomes`."""
        query, options = await self._asked(request)
        return json_reply(await self._client.search(query, **options))

    async def search_many(self, request: Request) -> Response:
        """Several searches under one timeout: a report for each query, in order. Each fails alone."""
        asked = await _arguments(request, BatchRequest)
        options = {**asked.options(), "timeout": self._within_bounds(asked.timeout)}
        if not any(queries := [asked.query, *asked.queries]):
            raise UsageError("give the queries as a list, in `queries`")
        reports = search_each(self._client.engine, queries, options, complete=False)
        return json_reply([report async for report in reports])

    async def stream(self, request: Request) -> Response:
        """Search, as server-sent reports: a `ranking` event as each source answers, then `report`."""
        query, options = await self._asked(request)
        reports = self._client.stream(query, **options)
        # Awaited before the headers go, so that a bad request gets its 400.
        first = await anext(reports)

        async def events() -> AsyncIterator[bytes]:
            async with aclosing(reports):
                yield _event(first)
                async for report in reports:
                    yield _event(report)

        return StreamingResponse(events(), media_type="text/event-stream")

    async def read(self, request: Request) -> Response:
        """The main text of a page or a PDF."""
        asked = await _arguments(request, ReadRequest)
        return json_reply(await self._client.read(asked.url, timeout=self._within_bounds(asked.timeout)))

    async def sources(self, request: Request) -> Response:
        """Each source, with its key's state, its limits and any cool-down."""
        return json_reply(await self._client.sources())

    async def _asked(self, request: Request) -> tuple[str, SearchOptions]:
        asked = await _arguments(request, SearchRequest)
        return asked.query, {**asked.options(), "timeout": self._within_bounds(asked.timeout)}

    def _within_bounds(self, timeout: float) -> float:
        return min(timeout, self._client.settings.timeout)


def _event(report: Report) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (
        b"ranking" if report.pending else b"report",
        msgspec.json.encode(report),
    )


async def _arguments[R: Arguments](request: Request, shape: type[R]) -> R:
    """From the query string and, for a POST, a JSON body."""
    given: dict[str, Any] = {}
    for name, value in request.query_params.multi_items():
        if list_fields(shape).get(name):
            given.setdefault(name, []).append(value)
        elif name == "native" and "=" in value and not value.startswith("{"):
            source, _, text = value.partition("=")
            given[name] = (
                {**earlier, source: text} if isinstance(earlier := given.get(name, {}), dict) else value
            )
        elif given.setdefault(name, value) != value:
            raise UsageError(f"{name!r} is given twice")
    if request.method == "POST":
        try:
            # PowerShell starts a UTF-8 file with a byte-order mark.
            given |= msgspec.json.decode((await request.body()).decode("utf-8-sig"), type=dict[str, Any])
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise UsageError(f"the body must be a JSON object: {error}") from None
    return read_arguments(given, shape)
