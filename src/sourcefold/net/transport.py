"""HTTP, with every limit in one place. Importing this module imports aiohttp."""

import errno
import ssl
import sys
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from functools import cache, lru_cache
from typing import Any, NamedTuple

import aiohttp
import msgspec
from msgspec import Struct
from msgspec.structs import replace
from yarl import URL

from sourcefold.model import Offline, SourceError
from sourcefold.net.guard import Guard, not_found, uncheckable
from sourcefold.net.proxies import Proxies, is_usable
from sourcefold.net.resolver import Resolver
from sourcefold.source import Request, Response

MAX_REDIRECTS = 10

# Few idle TLS connections are kept, because asyncio holds 0.4 MB of buffers for each.
_IDLE_TLS_HOSTS = 32
_REDIRECTS = frozenset({301, 302, 303, 307, 308})
_NO_ROUTE = frozenset({errno.ENETUNREACH, errno.ENETDOWN, errno.EADDRNOTAVAIL, errno.EMFILE})
# HTTP statuses, and the code with which SOCKS5 says that its rules forbid a connection.
_NO_TUNNEL = frozenset({2, 400, 403, 405, 501})
_NO_TIMEOUT = aiohttp.ClientTimeout(total=None)


class Route(Struct, frozen=True, kw_only=True):
    """How one source's requests travel."""

    user_agent: str
    max_bytes: int
    proxy: str | None = None
    """Takes the place of the proxy variables."""
    carries_key: bool = False
    one_service: bool = False
    """Keep every connection open. False for feeds and pages, which have any number of hosts."""
    guard: Guard | None = None
    """For untrusted URLs: only public addresses are reached."""
    size_setting: str = "max_response_bytes"
    """What the user would raise to allow more than `max_bytes`."""


class _Way(NamedTuple):
    """The key of a connection pool, so that a guarded request never reuses a trusted source's connection."""

    guard: Guard | None
    proxy: str | None
    tunnels: bool


class _TlsForName(ssl.SSLContext):
    """Checks the certificate of `name`, though the connection was opened to a bare address."""

    name: str

    def wrap_bio(self, *arguments: Any, **options: Any) -> ssl.SSLObject:
        return _tls().wrap_bio(*arguments, **{**options, "server_hostname": self.name})


class Transport:
    """No cookie is kept and no `.netrc` is read. The caller's deadline is the only timeout."""

    def __init__(self, proxies: Proxies, resolver: Resolver) -> None:
        self._resolver = resolver
        self._proxies = proxies
        self._sessions: dict[_Way, aiohttp.ClientSession] = {}
        self._kept_alive: set[str | None] = set()

    async def send(
        self,
        request: Request,
        route: Route,
        turn: Callable[[str], AbstractAsyncContextManager[object]] = nullcontext,
    ) -> Response:
        """Send `request` and follow redirects. Each URL is fetched inside `turn(url)`, which may pace it."""
        redirects = 0
        try:
            url = URL(request.full_url)
            for redirects in range(MAX_REDIRECTS + 1):  # noqa: B007
                own = replace(route, guard=None) if route.guard and route.guard.exempts(str(url)) else route
                if own.guard:
                    own.guard.check_spelling(url.raw_host or "")
                async with turn(str(url)):
                    response = await self._hop(request, url, own)
                location = response.headers.get("location")
                if not (request.follow_redirects and response.status in _REDIRECTS and location):
                    return response
                url = _redirected(url, location, route)
                if response.status not in (307, 308):
                    request = replace(request, method="GET", json=None, form=None)
        except SourceError as error:
            error.connected |= redirects > 0
            raise
        except ValueError:
            raise SourceError("invalid_request", "the address or a header is malformed; check it") from None
        raise SourceError("invalid_response", f"more than {MAX_REDIRECTS} redirects; check the address")

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _hop(self, request: Request, url: URL, route: Route) -> Response:
        proxy = route.proxy or self._proxies.for_url(str(url))
        if proxy and not is_usable(proxy):
            raise Offline("network", "a proxy variable is not an http or socks URL; correct it", False)
        way = _Way(route.guard, proxy, tunnels=bool(proxy and proxy.startswith("socks")))
        address = await route.guard.address_for_proxy(url.raw_host or "") if route.guard and proxy else None
        if address is None:
            return await self._exchange(request, url, route, way)
        # Given the name, a proxy would look it up again and might find a private address.
        named = replace(request, headers={**request.headers, "Host": url.host_port_subcomponent or ""})
        return await self._exchange(named, url, route, way._replace(tunnels=True), address)

    async def _exchange(
        self, request: Request, url: URL, route: Route, way: _Way, address: str | None = None
    ) -> Response:
        headers = {"User-Agent": route.user_agent, **request.headers}
        body: bytes | dict[str, str] | None = request.form
        if request.json is not None:
            body = msgspec.json.encode(request.json)
            headers["Content-Type"] = "application/json"
        if not (route.one_service or self._keeps_alive(url)):
            headers["Connection"] = "close"
        tls: ssl.SSLContext | bool = True
        if url.scheme == "https":
            tls = _tls_for(url.raw_host or "") if address else _tls()
        try:
            async with self._session(way).request(
                request.method,
                url.with_host(address) if address else url,
                headers=headers,
                data=body,
                proxy=None if way.tunnels else way.proxy,
                ssl=tls,
                allow_redirects=False,
            ) as reply:
                return Response(
                    status=reply.status,
                    headers={name.lower(): value for name, value in reply.headers.items()},
                    body=await _read(reply, route),
                    url=str(url),
                )
        except SourceError:
            raise
        except Exception as error:
            if address and getattr(error, "error_code", None) in _NO_TUNNEL:
                raise uncheckable(f"the proxy opens no tunnel to the checked address of {url.host}") from None
            failure = _classified(error, url)
            failure.connected = not isinstance(error, aiohttp.ClientConnectorError)
            raise failure from None

    def _keeps_alive(self, url: URL) -> bool:
        # An idle connection to each of a thousand feeds would use up the process's descriptors.
        if len(self._kept_alive) < (_IDLE_TLS_HOSTS if url.scheme == "https" else _idle_hosts()):
            self._kept_alive.add(url.raw_host)
        return url.raw_host in self._kept_alive

    def _session(self, way: _Way) -> aiohttp.ClientSession:
        if way not in self._sessions:
            self._sessions[way] = aiohttp.ClientSession(
                connector=_connector(way, self._resolver),
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=_NO_TIMEOUT,
                max_field_size=65536,
            )
        return self._sessions[way]


def _connector(way: _Way, resolver: Resolver) -> aiohttp.TCPConnector:
    if not (way.proxy and way.tunnels):
        # The proxy is the user's own choice, and may well be on loopback.
        return aiohttp.TCPConnector(limit=0, resolver=way.guard if way.guard and not way.proxy else resolver)
    from aiohttp_socks import ProxyConnector, ProxyType

    url = URL(way.proxy)
    return ProxyConnector(
        url.raw_host or "",
        url.port or 1080,
        {"socks4": ProxyType.SOCKS4, "socks5": ProxyType.SOCKS5}.get(url.scheme.rstrip("ah"), ProxyType.HTTP),
        url.user or "",
        url.password or "",
        rdns=url.scheme != "socks4",
        proxy_ssl=_tls() if url.scheme == "https" else None,
        limit=0,
    )


def _redirected(url: URL, location: str, route: Route) -> URL:
    target = url.join(URL(location))
    if target.scheme not in ("http", "https"):
        raise SourceError("invalid_response", "redirected to an address that is not http or https")
    upgraded = target.host == url.host and target.scheme == "https" and target.is_default_port()
    if target.origin() == url.origin() or upgraded:
        return target.with_user(url.user).with_password(url.password) if url.user else target
    if route.carries_key:
        raise SourceError("invalid_response", "redirected to another host, where the key is not sent")
    return target


async def _read(reply: aiohttp.ClientResponse, route: Route) -> bytes:
    max_bytes = route.max_bytes
    chunks: list[bytes] = []
    size = 0
    while (reply.content_length or 0) <= max_bytes and size <= max_bytes:
        if not (chunk := await reply.content.readany()):
            return b"".join(chunks)
        chunks.append(chunk)
        size += len(chunk)
    reply.close()
    raise SourceError(
        "too_large", f"the reply is over {max_bytes:,} bytes; raise `{route.size_setting}` to allow it"
    )


def _classified(error: Exception, url: URL) -> SourceError:
    """`error` in our own words, because a library's message may quote a URL that holds a key."""
    proxy_errors = (aiohttp.ClientProxyConnectionError, aiohttp.ClientHttpProxyError)
    if isinstance(error, proxy_errors) or "socks" in type(error).__module__:
        return Offline("network", "cannot get through the proxy; check the network and proxy settings", False)
    if isinstance(error, aiohttp.ClientConnectorDNSError):
        return not_found(url.host)
    # Through a SOCKS tunnel, aiohttp does not tell a refused certificate from other failures.
    if isinstance(error, aiohttp.ClientSSLError) or isinstance(error.__cause__, ssl.SSLCertVerificationError):
        return SourceError(
            "network", f"no trusted TLS connection to {url.host}; check its certificate", False
        )
    if isinstance(error, OSError) and error.errno in _NO_ROUTE:
        return Offline("network", "there is no network; check the connection", False)
    if isinstance(error, OSError) and error.errno in (errno.EHOSTUNREACH, errno.ETIMEDOUT):
        return Offline("network", f"nothing gets through to {url.host}; check the connection")
    if isinstance(error, aiohttp.ClientConnectorError):
        return SourceError("network", f"cannot connect to {url.host}; check the address or try again later")
    if isinstance(error, ValueError):
        return SourceError("invalid_request", "the address or a header is malformed; check it")
    if isinstance(error, aiohttp.ClientError | aiohttp.http.HttpProcessingError | OSError):
        return SourceError("network", f"the reply from {url.host} broke off or was garbled; try again")
    raise error


@cache
def _tls() -> ssl.SSLContext:
    # On Linux, truststore would load this same file again for each connection, which takes 18 ms.
    if sys.platform not in ("darwin", "win32") and ssl.get_default_verify_paths().cafile:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_default_certs()
        return context
    import truststore

    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


@lru_cache(maxsize=256)
def _tls_for(name: str) -> ssl.SSLContext:
    """One for each name, since a connection is reused only with the context that opened it."""
    context = _TlsForName(ssl.PROTOCOL_TLS_CLIENT)
    context.name = name.rstrip(".")
    return context


@cache
def _idle_hosts() -> int:
    try:
        from resource import RLIMIT_NOFILE, getrlimit
    except ImportError:  # Windows
        return 256
    return max(32, getrlimit(RLIMIT_NOFILE)[0] // 4)
