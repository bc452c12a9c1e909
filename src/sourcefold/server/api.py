"""The endpoints under /v1."""

from collections.abc import AsyncIterator
from contextlib import aclosing
from typing import Annotated, ClassVar

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from sourcefold.client.asynchronous import AsyncClient, SearchOptions
from sourcefold.client.remote import (
    Arguments,
    Queries,
    QueryText,
    SearchArguments,
    one_of,
)
from sourcefold.client.tool_arguments import (
    Budget,
    CheckArguments,
    CiteArguments,
    Links,
    Outline,
    PdfPages,
    Question,
    SectionName,
    Target,
    Targets,
    navigation,
)
from sourcefold.client.toolkit import Context, Toolkit, Verdict
from sourcefold.config.settings import MAX_TIMEOUT
from sourcefold.engine.batch import search_each
from sourcefold.evidence.navigation import DEFAULT_BUDGET
from sourcefold.model import Page, SafeSearch, SourceState, UsageError
from sourcefold.report import Report
from sourcefold.server.arguments import arguments_of
from sourcefold.server.literature_api import LiteratureApi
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


class ContextRequest(BatchRequest, frozen=True, kw_only=True):
    budget: Budget = DEFAULT_BUDGET
    links: Links = False


class _Reading(Arguments, frozen=True, kw_only=True):
    question: Question = ""
    section: SectionName = ""
    pages: PdfPages = ""
    outline: Outline = False
    budget: Annotated[Budget | UnsetType, Meta(description="Give the text as a block of so many tokens.")] = (
        UNSET
    )
    page: Annotated[int | UnsetType, Meta(description="Which block, if the text needs several.")] = UNSET
    links: Annotated[
        bool | UnsetType, Meta(description="Keep link targets. A block has none by default.")
    ] = UNSET
    timeout: Timeout = MAX_TIMEOUT


class ReadRequest(_Reading, frozen=True, kw_only=True):
    synonyms: ClassVar = {"target": "url", "id": "url"}

    url: Target


class ReadManyRequest(_Reading, frozen=True, kw_only=True):
    synonyms: ClassVar = dict.fromkeys(("urls", "url", "ids"), "targets")

    targets: Targets


class CiteRequest(CiteArguments, frozen=True, kw_only=True):
    timeout: Timeout = MAX_TIMEOUT


class Citations(Struct, frozen=True):
    format: str
    text: str
    """The content of a file in that format."""


class Api:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._toolkit = Toolkit(client)
        self.endpoints = [
            Endpoint("/v1/search", self.search, Report, SearchRequest),
            Endpoint("/v1/search/many", self.search_many, list[Report], BatchRequest),
            Endpoint("/v1/search/stream", self.stream, None, SearchRequest),
            Endpoint("/v1/context", self.context, Context, ContextRequest),
            Endpoint("/v1/read", self.read, Page, ReadRequest),
            Endpoint("/v1/read/many", self.read_many, list[Page], ReadManyRequest),
            Endpoint("/v1/cite", self.cite, Citations, CiteRequest),
            Endpoint("/v1/check", self.check, Verdict, CheckArguments),
            *LiteratureApi(client, self._toolkit).endpoints,
            Endpoint("/v1/sources", self.sources, list[SourceState]),
        ]

    async def search(self, request: Request) -> Response:
        """Search. A search that failed is still a 200: see the report's `status` and `outcomes`."""
        query, options = await self._asked(request)
        report = await self._client.search(query, **options)
        self._toolkit.shown.keep_ids(report.results)
        return json_reply(report)

    async def search_many(self, request: Request) -> Response:
        """Several searches under one timeout: a report for each query, in order. Each fails alone."""
        asked = await arguments_of(request, BatchRequest)
        if not any(queries := [asked.query, *asked.queries]):
            raise UsageError("give the queries as a list, in `queries`")
        each = search_each(self._client.engine, queries, self._options(asked), complete=False)
        reports = [report async for report in each]
        self._toolkit.shown.keep_ids(work for report in reports for work in report.results)
        return json_reply(reports)

    async def context(self, request: Request) -> Response:
        """Search, and pack the passages that best answer the queries into a block for a prompt."""
        asked = await arguments_of(request, ContextRequest)
        queries, options = [asked.query, *asked.queries], self._options(asked)
        return json_reply(await self._toolkit.context(queries, options, asked.budget, links=asked.links))

    async def stream(self, request: Request) -> Response:
        """Search, as server-sent reports: a `ranking` event as each source answers, then `report`."""
        query, options = await self._asked(request)
        reports = self._client.stream(query, **options)
        # Awaited before the headers go, so that a bad request gets its 400.
        first = await anext(reports)

        async def events() -> AsyncIterator[bytes]:
            async with aclosing(reports):
                yield self._event(first)
                async for report in reports:
                    yield self._event(report)

        return StreamingResponse(events(), media_type="text/event-stream")

    async def read(self, request: Request) -> Response:
        """The main text of a page or a paper, a part of it, or the passages that answer a question."""
        asked = await arguments_of(request, ReadRequest)
        return json_reply(
            await self._toolkit.read(asked.url, navigation(asked), self._within_bounds(asked.timeout))
        )

    async def read_many(self, request: Request) -> Response:
        """Several reads under one timeout: a page for each, in order. One that fails has an `error`."""
        asked = await arguments_of(request, ReadManyRequest)
        timeout = self._within_bounds(asked.timeout)
        return json_reply(await self._toolkit.read_many(asked.targets, navigation(asked), timeout))

    async def cite(self, request: Request) -> Response:
        """References, from the sources' own records."""
        asked = await arguments_of(request, CiteRequest)
        text = await self._toolkit.cite(asked.ids, asked.format, self._within_bounds(asked.timeout))
        return json_reply(Citations(asked.format, text))

    async def check(self, request: Request) -> Response:
        """An answer's citations and quotations, checked against the works that this server has given."""
        return json_reply(await self._toolkit.check((await arguments_of(request, CheckArguments)).answer))

    async def sources(self, request: Request) -> Response:
        """Each source, with its key's state, its limits and any cool-down."""
        return json_reply(await self._client.sources())

    async def _asked(self, request: Request) -> tuple[str, SearchOptions]:
        asked = await arguments_of(request, SearchRequest)
        return asked.query, self._options(asked)

    def _options(self, asked: SearchRequest) -> SearchOptions:
        return {**asked.options(), "timeout": self._within_bounds(asked.timeout)}

    def _within_bounds(self, timeout: float) -> float:
        return min(timeout, self._client.settings.timeout)

    def _event(self, report: Report) -> bytes:
        if not report.pending:
            self._toolkit.shown.keep_ids(report.results)
        name = b"ranking" if report.pending else b"report"
        return b"event: %b\ndata: %b\n\n" % (name, msgspec.json.encode(report))
