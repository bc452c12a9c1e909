"""What every request passes: the access checks, the bounds on size and load, and cancellation."""

import asyncio
from collections import Counter

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sourcefold.server.access import Access
from sourcefold.server.page.handlers import SIGN_IN_PATH, Pages, wants_page
from sourcefold.server.page.rendering import note_root
from sourcefold.server.refusals import refusal

MAX_BODY_BYTES = 256 * 1024

_BODY_SECONDS = 10
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"private, no-cache"),
    # Else nginx holds a stream back until it ends.
    (b"x-accel-buffering", b"no"),
]


class Middleware:
    def __init__(
        self, app: ASGIApp, access: Access, pages: Pages, max_requests: int, statuses: Counter[int]
    ) -> None:
        self._app = app
        self._access = access
        self._pages = pages
        self._room = max_requests
        self._statuses = statuses

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_on(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._statuses[message["status"]] += 1
                self._access.hide_from_log(scope)
                message["headers"] = [*message.get("headers", ()), *_HEADERS]
            await send(message)

        note_root(scope)
        self._access.take_key_from_path(scope)
        request, path = Request(scope, receive), scope["path"]
        if path == "/healthz" or path.startswith("/static/"):
            await self._app(scope, receive, send_on)
        elif answer := self._early_answer(request):
            await answer(scope, receive, send_on)
        else:
            self._room -= 1
            try:
                await self._serve(request, send_on)
            finally:
                self._room += 1

    def _early_answer(self, request: Request) -> Response | None:
        access, path = self._access, request.scope["path"]
        if not access.knows_host(request):
            return refusal(
                request, 421, "this server does not go by that Host name; start it with --allow-host NAME"
            )
        if path != SIGN_IN_PATH and not access.is_authorised(request):
            if wants_page(request):
                return self._pages.sign_in_form(request)
            advice = "send the server's token as `Authorization: Bearer TOKEN` or as the API key"
            return refusal(request, 401, advice, {"WWW-Authenticate": "Bearer"})
        if "key" in request.scope and wants_page(request) and access.is_authorised(request):
            return self._pages.admit(request)
        if access.is_from_elsewhere(request):
            if wants_page(request):
                return self._pages.unsent_search(request)
            return refusal(
                request, 403, "a browser (by its headers) may ask only from this server's own page"
            )
        if self._room <= 0 and path != "/metrics":
            return refusal(request, 503, "the server is busy; try again shortly", {"Retry-After": "1"})
        return None

    async def _serve(self, request: Request, send: Send) -> None:
        """The body is read first, so any later message from the client means that it has left."""
        try:
            body = await _body(request)
        except ClientDisconnect:
            return
        if isinstance(body, Response):
            await body(request.scope, request.receive, send)
            return
        unread: asyncio.Queue[Message] = asyncio.Queue()
        unread.put_nowait({"type": "http.request", "body": body})
        gone = asyncio.ensure_future(request.receive())
        try:
            with anyio.CancelScope() as serving:
                gone.add_done_callback(lambda _: serving.cancel())
                await self._app(request.scope, unread.get, send)
        finally:
            gone.cancel()


async def _body(request: Request) -> bytes | Response:
    body = b""
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    return refusal(request, 413, f"the body is larger than {MAX_BODY_BYTES >> 10} KiB")
    except TimeoutError:
        return refusal(request, 408, f"the body did not arrive within {_BODY_SECONDS} s")
    return body
