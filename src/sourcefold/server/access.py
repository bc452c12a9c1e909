"""Who may ask: the Host header, the token, and requests that a page on another site made."""

import hmac
import re
from base64 import b64decode
from contextlib import suppress
from functools import partial
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Scope

from sourcefold.server.options import Options

_COOKIE_SECONDS = 30 * 86400
# `.internal` cannot be registered, so no outsider can point these names at us.
_OWN_NAMES = ("localhost", "host.docker.internal", "host.containers.internal")
_HOST = re.compile(r"(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?", re.A)


def host_name(authority: str) -> str:
    """The name or address in `host:port`, or empty if that is malformed."""
    found = _HOST.fullmatch(authority.lower())
    return (found[1] or found[2]) if found else ""


def is_loopback(name: str) -> bool:
    return name == "localhost" or bool((address := _address(name)) and address.is_loopback)


class Access:
    def __init__(self, options: Options) -> None:
        self._token = (options.token or "").encode(errors="replace")
        self._names = {*_OWN_NAMES, *map(host_name, options.allowed_hosts)}
        if not _address(options.host):
            self._names.add(options.host.lower())
        self._pass = hmac.new(self._token, b"sourcefold page", "sha256").hexdigest()
        # Browsers share cookies among a host's ports, so servers with other tokens need other names.
        self._cookie = "sourcefold-" + hmac.new(self._token, b"sourcefold cookie", "sha256").hexdigest()[:8]
        self._own_site_cookie = f"{self._cookie}-here"
        # A token in Base64 may have slashes, which users paste as they are and proxies decode.
        slashes = self._token.count(b"/")
        self._key_in_path = re.compile(rf"/+key/((?:[^/]*/){{0,{slashes}}}[^/]*)(/.*)?", re.S)
        self.needs_token = bool(self._token)

    def take_key_from_path(self, scope: Scope) -> None:
        """Moves the token of `/key/TOKEN/...` to `scope["key"]`. The access log reads this scope later."""
        if not (found := self._key_in_path.fullmatch(scope["path"])):
            return
        scope["key"], scope["path"] = found[1], found[2] or "/"
        # A token that was pasted as it is may have been cut at a `?`, or decoded at a `%`.
        target = (scope["raw_path"] + b"?" + scope["query_string"]).lstrip(b"/").removeprefix(b"key/")
        pasted, rest = target[: len(self._token)], target[len(self._token) :]
        if self.needs_token and hmac.compare_digest(pasted, self._token) and rest[:1] in b"/?":
            path, _, scope["query_string"] = rest.partition(b"?")
            scope["key"], scope["path"] = pasted.decode(), unquote(path) or "/"
        scope["raw_path"] = quote(scope["path"]).encode()

    def hide_from_log(self, scope: Scope) -> None:
        """A caller may put the token in the wrong place, or a mistyped one where a `?` cuts it in two."""
        if not (token := self._token.decode()):
            return
        query = scope["query_string"].decode("latin-1")
        if token in query or token in unquote(query) or not self.is_token(scope.get("key", token)):
            scope["query_string"] = b""
        path = scope["path"]
        # A token that was pasted as it is may be whole only before the target is cut at `?` and decoded.
        if token in (target := f"{scope['raw_path'].decode('latin-1')}?{query}"):
            path, scope["query_string"] = unquote(target.replace(token, "TOKEN").partition("?")[0]), b""
        if (path := path.replace(token, "TOKEN")) != scope["path"]:
            scope["path"], scope["raw_path"] = path, quote(path).encode()

    def knows_host(self, request: Request) -> bool:
        """An outsider's name could be made to resolve here (DNS rebinding); an address cannot."""
        name = host_name(request.headers.get("host", ""))
        return name in self._names or bool((address := _address(name)) and not address.is_unspecified)

    def is_token(self, given: str) -> bool:
        return hmac.compare_digest(given.strip().encode(errors="replace"), self._token)

    def is_authorised(self, request: Request) -> bool:
        return not self.needs_token or self._presents_token(request) or self._has_pass(request, self._cookie)

    def is_from_elsewhere(self, request: Request) -> bool:
        """Whether a browser may have sent this on behalf of another site. Programs send none of the marks."""
        headers = request.headers
        # A prefetch may be marked as the user's own doing, whichever page asked for it.
        if "sec-purpose" in headers:
            return True
        if site := headers.get("sec-fetch-site"):
            return site not in ("same-origin", "none")
        if origin := headers.get("origin"):
            return origin.partition("://")[2].lower() != headers["host"].lower()
        # Browsers mark requests only over HTTPS and to loopback. Elsewhere, our strict cookie is the mark.
        return (
            headers.get("user-agent", "").startswith("Mozilla/")
            and not is_loopback(host_name(headers["host"]))
            and not self._has_pass(request, self._own_site_cookie)
            and not self._presents_token(request)
        )

    def give_pass(self, request: Request, response: Response) -> None:
        """One cookie follows a link from another site, so that the visitor stays signed in. One does not."""
        secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        give = partial(
            response.set_cookie, value=self._pass, max_age=_COOKIE_SECONDS, secure=secure, httponly=True
        )
        give(self._own_site_cookie, samesite="strict")
        if self.needs_token:
            give(self._cookie, samesite="lax")

    def _has_pass(self, request: Request, cookie: str) -> bool:
        return hmac.compare_digest(request.cookies.get(cookie, "").encode(), self._pass.encode())

    def _presents_token(self, request: Request) -> bool:
        given = (_credential(request), request.headers.get("x-api-key", ""), request.scope.get("key", ""))
        return self.needs_token and any(map(self.is_token, given))


def _credential(request: Request) -> str:
    """A client that takes only a URL can send the token as its password. We never ask a browser for one."""
    scheme, _, value = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(value).decode().partition(":")[2]
    return value if scheme.lower() == "bearer" else ""


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None
