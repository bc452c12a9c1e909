"""Downloads of untrusted URLs. Importing this module imports aiohttp."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sourcefold.limits.hosts import HostLimiter
from sourcefold.model import SourceError
from sourcefold.net.allowed_hosts import AllowedHosts
from sourcefold.net.guard import Guard
from sourcefold.net.transport import Route
from sourcefold.reading.copies import Copies
from sourcefold.reading.robots import Robots
from sourcefold.reading.walls import BOT_CHECK, bot_check
from sourcefold.runtime.configured_source import USER_AGENT
from sourcefold.runtime.resources import Resources
from sourcefold.runtime.tasks import in_thread
from sourcefold.source import Request, Response, status_error

_DOCUMENTS = "text/html,application/xhtml+xml,application/pdf;q=0.9,text/plain;q=0.8,*/*;q=0.5"
_PER_HOST = 4
_CONNECTIONS = 64
_USUAL_PAUSE = 30.0
_LONGEST_PAUSE = 86400.0
# arXiv takes further requests after a 403 for an attack: https://info.arxiv.org/help/robots.html
_ARXIV_BLOCK_PAUSE = 900.0
_ARXIV_INTERVAL = 1.0
_EUROPE_PMC_INTERVAL = 0.1


class Fetcher:
    def __init__(self, resources: Resources, copies: Copies) -> None:
        settings = resources.settings
        read = settings.read
        agent = f"{USER_AGENT} ({settings.contact})" if settings.contact else USER_AGENT
        allowed = AllowedHosts(read.allow_hosts)
        guard = Guard(
            in_thread,
            trust_proxy=read.trust_proxy,
            exempts=lambda url: url in allowed or copies.is_endpoint(url),
        )
        self._copies = copies
        self._transport = resources.transport
        self._route = Route(
            user_agent=agent,
            max_bytes=read.max_bytes,
            size_setting="read.max_bytes",
            proxy=settings.proxy,
            guard=None if read.allow_private else guard,
        )
        self._hosts = HostLimiter(resources, _CONNECTIONS)
        self._robots = Robots(
            lambda url: self._transport.send(Request(url=url), self._route),
            resources.cache,
            read.reach,
        )

    async def fetch(
        self, url: str, deadline: float, *, obey_robots: bool, accept: str = _DOCUMENTS
    ) -> Response:
        """A successful response, or a `SourceError`."""
        # A service's endpoint is set aside for programs, but a host that it redirects to is not.
        obey_robots = obey_robots or bool(self._service_interval(url))

        @asynccontextmanager
        async def turn(hop: str) -> AsyncIterator[None]:
            interval = self._service_interval(hop)
            if obey_robots and not self._copies.is_endpoint(hop):
                interval = await self._robots.permit(hop)
            async with self._hosts.turn(hop, _PER_HOST, interval=interval, wait_until=deadline):
                yield

        response = await self._transport.send(Request(url=url, headers={"Accept": accept}), self._route, turn)
        if pause := _pause_after(response, is_arxiv=bool(self._copies.arxiv_form(url))):
            await self._hosts.pause(response.url, min(pause, _LONGEST_PAUSE))
        _check(response)
        return response

    def _service_interval(self, url: str) -> float:
        if self._copies.arxiv_form(url):
            return _ARXIV_INTERVAL
        return _EUROPE_PMC_INTERVAL if self._copies.is_europe_pmc(url) else 0.0


def _pause_after(response: Response, *, is_arxiv: bool) -> float | None:
    if response.status == 403 and is_arxiv:
        return _ARXIV_BLOCK_PAUSE
    if response.status == 429 and response.retry_after is None:
        return _USUAL_PAUSE
    return response.retry_after if response.status in (429, 503) else None


def _check(response: Response) -> None:
    status = response.status
    if response.headers.get("cf-mitigated") == "challenge" or "x-amzn-waf-action" in response.headers:
        raise bot_check()
    if status < 300:
        return
    if status in (403, 429, 503) and BOT_CHECK.search(response.body[:20_000].decode("latin-1")):
        raise bot_check()
    if status in (401, 402, 403, 451):
        raise SourceError("auth", f"HTTP {status}: the site wants a login or payment, or turns programs away")
    if status in (404, 407, 408, 410, 429) or status >= 500:
        raise status_error(response)
    raise SourceError("invalid_request", f"HTTP {status}: the site did not give the page; check the URL")
