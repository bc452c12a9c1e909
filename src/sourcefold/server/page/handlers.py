"""The search page. It is one streamed document, whose last part is whole without JavaScript."""

from collections.abc import AsyncIterator, Mapping
from contextlib import aclosing
from functools import partial
from typing import Any
from urllib.parse import urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse

from sourcefold.client.asynchronous import AsyncClient
from sourcefold.client.remote import MAX_RESULTS
from sourcefold.engine.core import now
from sourcefold.engine.plan import first_sources
from sourcefold.formats.citations import to_bibtex
from sourcefold.formats.summary import headline, notes
from sourcefold.formats.wording import counted
from sourcefold.model import Outcome, UsageError
from sourcefold.query.arguments import make_search
from sourcefold.server.access import Access
from sourcefold.server.dialects.searxng import TIME_RANGES, Asked, Searxng
from sourcefold.text.cleaning import shorten
from sourcefold.text.urls import host, web_url

SEARCH_PATHS = ("/", "/search")
SIGN_IN_PATH = "/sign-in"

_CARRIED = ("q", "categories", "engines", "time_range", "language", "safesearch")


def wants_page(request: Request) -> bool:
    return (
        request.method == "GET"
        and request.scope["path"] in SEARCH_PATHS
        and request.query_params.get("format", "") in ("", "html")
    )


class Pages:
    def __init__(self, client: AsyncClient, access: Access, searxng: Searxng) -> None:
        self._client = client
        self._access = access
        self._searxng = searxng
        self._templates = Environment(
            loader=PackageLoader(__package__),
            autoescape=True,
            undefined=StrictUndefined,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        for helper in (counted, headline, host, notes, shorten, to_bibtex, troubles, web_url):
            self._templates.globals[helper.__name__] = helper

    async def search(self, request: Request) -> Response:
        """Serves SearXNG's JSON too, which shares the page's paths and parameters."""
        params = {**request.query_params, **await _form_fields(request)}
        if (format_name := params.get("format") or "html") == "json":
            return await self._searxng.answer(params)
        if format_name != "html":
            raise UsageError(f"Invalid value {format_name} for parameter format")
        if "q" not in params and await request.body():
            raise UsageError("No query: send `q` in the URL, or as application/x-www-form-urlencoded")
        if not params.get("q", "").strip():
            return self._form(request, params)
        try:
            asked = self._searxng.understand(params)
            if not asked.possible:
                raise UsageError(f"this server has no source for {' or '.join(asked.unknown)}")
            pending = first_sources(self._client.engine.plan(make_search(asked.query, asked.criteria, now())))
        except UsageError as error:
            return self._form(request, params, 400, f"Cannot search: {error}.")
        return StreamingResponse(self._results(params, asked, pending), media_type="text/html")

    def unsent_search(self, request: Request) -> Response:
        """For a link from another site: the form is filled in, and the visitor decides."""
        if request.query_params.get("q") or "sec-purpose" in request.headers:
            notice = "This search may have come from another site, so it has not run. Press Search to run it."
            return self._form(request, request.query_params, 403, notice)
        return self._form(request, request.query_params)

    def sign_in_form(self, request: Request, notice: str = "") -> Response:
        page = self._render("sign_in.html", request.query_params, notice=notice)
        return HTMLResponse(page, 401, {"WWW-Authenticate": "Bearer"})

    async def sign_in(self, request: Request) -> Response:
        if not self._access.is_token((await _form_fields(request)).get("token", "")):
            return self.sign_in_form(request, "That is not this server's token.")
        response = RedirectResponse(_link("search", request.query_params), 303)
        self._access.give_pass(request, response)
        return response

    def _form(
        self, request: Request, params: Mapping[str, str], status: int = 200, notice: str = ""
    ) -> Response:
        response = HTMLResponse(self._render("home.html", params, notice=notice), status)
        if not self._access.needs_token:
            self._access.give_pass(request, response)
        return response

    async def _results(
        self, params: Mapping[str, str], asked: Asked, pending: list[str]
    ) -> AsyncIterator[str]:
        render = partial(self._render, params=params, asked=asked, most=MAX_RESULTS)
        yield render("opening.html", pending=pending)
        async with aclosing(self._client.stream(asked.query, **asked.criteria)) as reports:
            async for report in reports:
                yield render("interim.html" if report.pending else "closing.html", report=report)

    def _render(self, template: str, params: Mapping[str, str], **values: Any) -> str:
        return self._templates.get_template(template).render(
            params=_carried(params),
            link=lambda path="search", **changes: _link(path, params, **changes),
            kinds=self._searxng.kinds,
            time_ranges=TIME_RANGES,
            **values,
        )


def troubles(outcomes: list[Outcome]) -> dict[str, list[str]]:
    """Each cause, with the sources that met it. The strip shows their statuses."""
    sources: dict[str, list[str]] = {}
    for each in outcomes:
        cause = each.error.message if each.error else "; ".join(each.notes)
        sources.setdefault(cause, []).append(each.source)
    return sources


async def _form_fields(request: Request) -> QueryParams:
    # `curl -d` sends UTF-8 unescaped, which Starlette would take for Latin-1.
    return QueryParams((await request.body()).decode(errors="replace"))


def _carried(params: Mapping[str, str]) -> dict[str, str]:
    return {name: params[name] for name in _CARRIED if params.get(name)}


def _link(path: str, params: Mapping[str, str], **changes: str) -> str:
    """Relative, so that the page works under a proxy's path prefix."""
    return f"{path}?{urlencode({name: each for name, each in (_carried(params) | changes).items() if each})}"
