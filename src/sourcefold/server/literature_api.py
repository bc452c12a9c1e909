"""The endpoints under /v1 for look-ups, the citation graph and audits."""

from typing import Annotated, ClassVar

from msgspec import Meta
from starlette.requests import Request
from starlette.responses import Response

from sourcefold.client.asynchronous import AsyncClient
from sourcefold.client.literature_arguments import (
    LONGEST_CALL,
    AuditArguments,
    GraphArguments,
    Sources,
    check_count,
)
from sourcefold.client.remote import Arguments
from sourcefold.client.toolkit import Toolkit
from sourcefold.model import Audit
from sourcefold.report import Report
from sourcefold.server.arguments import arguments_of
from sourcefold.server.openapi import Endpoint
from sourcefold.server.replies import json_reply

_MAX_IDS = 1000

Seconds = Annotated[float, Meta(description="Seconds for the whole call.", gt=0, le=LONGEST_CALL)]


class LookupRequest(Arguments, frozen=True, kw_only=True):
    synonyms: ClassVar = {"id": "ids"}

    ids: Annotated[
        tuple[str, ...],
        Meta(description="DOIs, PMIDs, PMCIDs, arXiv ids or links.", min_length=1, max_length=_MAX_IDS),
    ]
    sources: Sources = ()
    ask_all: Annotated[bool, Meta(description="Ask every source about each, and merge their records.")] = (
        False
    )
    timeout: Seconds = LONGEST_CALL


class GraphRequest(GraphArguments, frozen=True, kw_only=True):
    timeout: Seconds = LONGEST_CALL


class AuditRequest(AuditArguments, frozen=True, kw_only=True):
    timeout: Seconds = LONGEST_CALL


class LiteratureApi:
    def __init__(self, client: AsyncClient, toolkit: Toolkit) -> None:
        self._client, self._toolkit = client, toolkit
        self.endpoints = [
            Endpoint("/v1/lookup", self.lookup, Report, LookupRequest),
            Endpoint("/v1/references", self.references, Report, GraphRequest),
            Endpoint("/v1/citations", self.citations, Report, GraphRequest),
            Endpoint("/v1/audit", self.audit, Audit, AuditRequest),
        ]

    async def lookup(self, request: Request) -> Response:
        """The works that have these identifiers, in order. `lookups` says what became of each."""
        asked = await arguments_of(request, LookupRequest)
        check_count(asked.ids, _MAX_IDS)
        report = await self._client.lookup(
            asked.ids, sources=asked.sources, ask_all=asked.ask_all, deadline=asked.timeout
        )
        self._toolkit.shown.keep_ids(report.results)
        return json_reply(report)

    async def references(self, request: Request) -> Response:
        """The works that these papers cite."""
        asked = await arguments_of(request, GraphRequest)
        return json_reply(await self._toolkit.related("references", asked, asked.timeout))

    async def citations(self, request: Request) -> Response:
        """The works that cite these papers."""
        asked = await arguments_of(request, GraphRequest)
        return json_reply(await self._toolkit.related("citations", asked, asked.timeout))

    async def audit(self, request: Request) -> Response:
        """A verdict on each reference of a list. Those that the time did not allow are `unchecked`."""
        asked = await arguments_of(request, AuditRequest)
        return json_reply(await self._toolkit.audit(asked, asked.timeout))
