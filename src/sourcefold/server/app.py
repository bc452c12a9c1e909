"""The ASGI application of one worker."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cached_property

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from sourcefold.client.asynchronous import AsyncClient
from sourcefold.model import SourceError, UsageError
from sourcefold.server.access import Access
from sourcefold.server.api import Api
from sourcefold.server.dialects.backend import Backend
from sourcefold.server.dialects.firecrawl import Firecrawl
from sourcefold.server.dialects.searxng import Searxng
from sourcefold.server.dialects.tavily import Tavily
from sourcefold.server.listings import Listings
from sourcefold.server.metrics import Metrics
from sourcefold.server.middleware import Middleware
from sourcefold.server.openapi import document
from sourcefold.server.options import Options
from sourcefold.server.page.handlers import Pages
from sourcefold.server.parameters import Parameters
from sourcefold.server.refusals import refusal
from sourcefold.server.replies import Problem, json_reply


class _Mcp:
    """Loaded by its first call: the SDK takes longer to import than all the rest of the server."""

    def __init__(self, client: AsyncClient) -> None:
        self._client = client

    @cached_property
    def _app(self) -> ASGIApp:
        from sourcefold.mcp.server import make_http_app

        return make_http_app(self._client)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


def make_app(options: Options) -> ASGIApp:
    """Call it on the loop that will serve, as uvicorn does with a factory."""
    client = AsyncClient(options.settings, remote=True)
    access, api, metrics = Access(options), Api(client), Metrics(client, options)
    parameters, listings = Parameters(client), Listings(client, options.run_id)
    searxng, backend = Searxng(client, parameters, listings), Backend(client, parameters)
    pages = Pages(client, access, parameters, listings, searxng)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with client:
            sharing = asyncio.create_task(metrics.keep_sharing())
            yield
            sharing.cancel()

    routes = [
        *pages.routes,
        *(Route(each.path, each.handler, methods=each.methods) for each in api.endpoints),
        Route("/mcp", _Mcp(client)),
        *Tavily(backend).routes,
        *Firecrawl(backend).routes,
        Route("/config", searxng.config),
        Route(
            "/openapi.json",
            json_reply(document(api.endpoints, needs_token=access.needs_token)),
            methods=["GET"],
        ),
        Route("/healthz", json_reply({"status": "ok"}), methods=["GET"]),
        Route("/metrics", metrics.page),
        Mount("/static", StaticFiles(packages=[(__package__, "static")])),
    ]
    handlers = dict.fromkeys((UsageError, SourceError, HTTPException), _explained)
    app = Starlette(routes=routes, exception_handlers=handlers, lifespan=lifespan)
    return Middleware(app, access, pages, options.max_requests, metrics.statuses)


async def _explained(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(request, error.status_code, error.detail, error.headers)
    if isinstance(error, SourceError):
        # Not a 502: proxies and monitors would take a page that cannot be read for a fault of this server.
        return json_reply(Problem(str(error), error.failure), 422)
    return refusal(request, 400, str(error))
