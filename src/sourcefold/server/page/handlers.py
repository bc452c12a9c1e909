"""The page's routes. A search is one streamed document, whose last part is whole without JavaScript."""

from collections.abc import Mapping
from functools import partial

from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response, StreamingResponse
from starlette.routing import Route

from sourcefold.client.asynchronous import AsyncClient
from sourcefold.model import UsageError
from sourcefold.server.access import Access
from sourcefold.server.dialects.searxng import Searxng
from sourcefold.server.listings import Listings, caller_of, names_of
from sourcefold.server.page.address import Address
from sourcefold.server.page.export import download
from sourcefold.server.page.rendering import render
from sourcefold.server.page.visit import Visit
from sourcefold.server.page.wording import without_advice
from sourcefold.server.parameters import Parameters

SIGN_IN_PATH = "/sign-in"

_SEARCH_PATHS = ("/", "/search")
_FOR_PROGRAMS = ("/v1/", "/mcp", "/config", "/metrics", "/openapi.json")


def wants_page(request: Request) -> bool:
    """Open WebUI accepts `text/html` and needs JSON, so `format` comes first."""
    path = request.scope["path"]
    if request.query_params.get("format", "") not in ("", "html") or path.startswith(_FOR_PROGRAMS):
        return False
    if path in _SEARCH_PATHS:
        return request.method == "GET"
    return "text/html" in request.headers.get("accept", "")


class Pages:
    def __init__(
        self,
        client: AsyncClient,
        access: Access,
        parameters: Parameters,
        listings: Listings,
        searxng: Searxng,
    ) -> None:
        self._access = access
        self._searxng = searxng
        self._visit = partial(Visit, client, parameters, listings)
        self.routes = [
            *(Route(path, self.search, methods=["GET", "POST"]) for path in _SEARCH_PATHS),
            Route("/export", self.export),
            Route(SIGN_IN_PATH, self.sign_in, methods=["GET", "POST"]),
        ]

    async def search(self, request: Request) -> Response:
        """Serves SearXNG's JSON too, which shares the page's paths and parameters."""
        params = {**request.query_params, **await _form_fields(request)}
        if (format_name := params.get("format") or "html") == "json":
            return await self._searxng.answer(params, caller_of(request))
        if format_name != "html":
            raise UsageError(f"Invalid value {format_name} for parameter format")
        if "q" not in params and await request.body():
            raise UsageError("No query: send `q` in the URL, or as application/x-www-form-urlencoded")
        if not ((address := Address(params)).text or address.relation):
            return self._form(request, params)
        try:
            visit = self._visit(params, caller_of(request))
            is_reload = request.method == "GET" and request.headers.get("cache-control") == "max-age=0"
            kept = await visit.recall(or_latest=is_reload or visit.asked.page > 1)
            # Until a further page is ready, the browser goes on showing the one before.
            if visit.asked.page > 1 or (kept and not kept.account.pending):
                return HTMLResponse(visit.page(await visit.whole(kept)))
        except UsageError as error:
            # A message that quotes the query may look like advice from end to end.
            return self._form(request, params, 400, f"Cannot search: {without_advice(str(error)) or error}.")
        return StreamingResponse(visit.stream(kept), media_type="text/html")

    async def export(self, request: Request) -> Response:
        if not (chosen := set(request.query_params.getlist("id"))):
            raise UsageError("no result is ticked")
        visit = self._visit(request.query_params, caller_of(request))
        listing = await visit.recall(or_latest=True) or await visit.whole(None)
        works = [work for work in listing.works if not chosen.isdisjoint(names_of(work))]
        if chosen.difference(*map(names_of, works)):
            raise HTTPException(410, "this list is no longer kept: search again, and tick the results anew")
        return download(works, request.query_params.get("as", ""))

    def unsent_search(self, request: Request) -> Response:
        """For a link from another site: the form is filled in, and the visitor decides."""
        address = Address(request.query_params)
        if address.text or address.relation or "sec-purpose" in request.headers:
            notice = "This search may have come from another site, so it has not run."
            notice += "" if address.relation else " Press Search to run it."
            return self._form(request, request.query_params, 403, notice)
        return self._form(request, request.query_params)

    def sign_in_form(self, request: Request, notice: str = "") -> Response:
        page = render("sign_in.html", Address(request.query_params), request["root"], notice=notice)
        return HTMLResponse(page, 401, {"WWW-Authenticate": "Bearer"})

    async def sign_in(self, request: Request) -> Response:
        if request.method != "POST":
            return RedirectResponse(Address(request.query_params).link(), 303)
        if not self._access.is_token((await _form_fields(request)).get("token", "")):
            return self.sign_in_form(request, "That is not this server's token.")
        return self.admit(request)

    def admit(self, request: Request) -> Response:
        """Signs the visitor in, and leads on to an address that has no token in it."""
        address = Address(request.query_params)
        # A browser marks the request that follows a form as it marks a reload, which would get an old list.
        link = address.link(list="new" if address.text else "")
        response = RedirectResponse(request["root"] + link, 303)
        self._access.give_pass(request, response)
        return response

    def _form(
        self, request: Request, params: Mapping[str, str], status: int = 200, notice: str = ""
    ) -> Response:
        address = Address(params)
        try:
            self._visit({**address.filters, "q": "any"}, caller_of(request))
        except UsageError:
            # The form hides its filters, so one that cannot work would fail every later query too.
            address = Address({"q": address.text})
        response = HTMLResponse(render("home.html", address, request["root"], notice=notice), status)
        if not self._access.needs_token:
            self._access.give_pass(request, response)
        return response


async def _form_fields(request: Request) -> QueryParams:
    # `curl -d` sends UTF-8 unescaped, which Starlette would take for Latin-1.
    return QueryParams((await request.body()).decode(errors="replace"))
