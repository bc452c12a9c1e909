"""One source's requests: retry → pacing and quota → transport."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sourcefold.limits.circuit import WAIT_NOTE
from sourcefold.limits.rate import rate_limiter_of
from sourcefold.model import Refusal, SourceError
from sourcefold.runtime.configured_source import USER_AGENT, ConfiguredSource
from sourcefold.runtime.deadline import Deadline, Unanswered
from sourcefold.runtime.resources import Resources
from sourcefold.source import Render, Request, Response
from sourcefold.text.cleaning import duration
from sourcefold.text.secrets import redact, redact_text

if TYPE_CHECKING:
    from sourcefold.net.transport import Route

_FIRST_BACKOFF = 0.1
_LONGEST_RETRY_WAIT = 10.0
_IMPATIENT_RETRY_WAIT = 1.0


class RetryBudget:
    """Each request earns a tenth of a retry, so an outage adds little traffic beyond a small reserve."""

    def __init__(self, reserve: float) -> None:
        self._reserve = self._balance = reserve

    def earn(self) -> None:
        self._balance = min(self._balance + 0.1, self._reserve)

    def spend(self) -> bool:
        affordable = self._balance >= 1
        self._balance -= affordable
        return affordable


class Sender:
    def __init__(self, source: ConfiguredSource, resources: Resources) -> None:
        self.limiter = rate_limiter_of(source, resources)
        self._source = source
        self._resources = resources
        self._one_service = not source.info.reads_documents
        self._metrics = resources.metrics[source.name]
        self._budget = RetryBudget(max(5, source.settings.retries))

    @cached_property
    def _route(self) -> Route:
        from sourcefold.net.transport import Route

        source = self._source
        return Route(
            user_agent=source.settings.user_agent or USER_AGENT,
            max_bytes=source.max_bytes,
            proxy=source.proxy,
            carries_key=source.api_key is not None,
            one_service=self._one_service,
        )

    async def send(self, request: Request, deadline: Deadline) -> Response:
        """A response that the source accepts, or a 304. Anything else is a `SourceError`."""
        # Loaded before the turn is taken: the import would make the request late for it.
        transport, route = self._resources.transport, self._route
        if self._source.settings.user_agent:
            request = replace(request, headers={**request.headers, "User-Agent": route.user_agent})
        self._budget.earn()
        attempt = 0
        failed: SourceError | None = None
        while True:
            try:
                return await self._attempt(lambda: transport.send(request, route), deadline)
            except Refusal as refusal:
                raise failed or refusal from None
            except SourceError as error:
                failed = error
            wait = self._retry_wait(failed, attempt, deadline)
            if wait is None or not self._budget.spend():
                raise failed
            attempt += 1
            self._metrics.retries += 1
            await asyncio.sleep(wait)

    async def render(self, page: Render, deadline: Deadline) -> Response:
        if (renderer := self._resources.renderer) is None:
            raise Refusal("unavailable", "no browser was found; install Chromium or set `browser`", False)
        source = self._source
        return await self._attempt(
            lambda: renderer.render(
                page.url,
                page.wait_for,
                timeout=deadline.left,
                proxy=source.proxy or self._resources.proxies.for_url(page.url),
                user_agent=source.settings.user_agent,
                max_bytes=source.max_bytes,
            ),
            deadline,
        )

    async def _attempt(self, fetch: Callable[[], Awaitable[Response]], deadline: Deadline) -> Response:
        reachability, name = self._resources.reachability, self._source.name
        # Documents come from many hosts, so one host's Retry-After must not pause the others.
        async with (
            self.limiter.turn(deadline) if self._one_service or self.limiter.has_limits else nullcontext()
        ):
            self._metrics.requests += 1
            response = await deadline.limit_on_answer(
                lambda: deadline.waiting_on_service(reachability.asking(name, fetch()))
            )
        response = self._without_key(response)
        reachability.answered(name, response.status)
        try:
            if response.status != 304 or self._one_service:
                self._source.adapter.check(response)
        except SourceError as error:
            if not (wait := error.failure.retry_after):
                raise
            if self._one_service:
                await self.limiter.cool_down(wait, quota=error.kind == "quota")
            message = f"{error.failure.message}{WAIT_NOTE}{duration(wait)})"
            raise SourceError.of(replace(error.failure, message=message)) from None
        return response

    def _retry_wait(self, error: SourceError, attempt: int, deadline: Deadline) -> float | None:
        failure = error.failure
        if not failure.transient or isinstance(error, Unanswered) or attempt >= self._source.settings.retries:
            return None
        if failure.kind == "rate_limited" and failure.retry_after is None:
            return None
        wait: float = max(failure.retry_after or 0, _FIRST_BACKOFF * 2**attempt * random.uniform(0.5, 1.5))
        longest = _LONGEST_RETRY_WAIT if deadline.patient else _IMPATIENT_RETRY_WAIT
        return wait if wait <= longest and wait < deadline.left else None

    def _without_key(self, response: Response) -> Response:
        """A service may echo the key. Removed here, it can reach no hit, cache or recording."""
        if self._source.api_key is None:
            return response
        secrets = [self._source.api_key]
        url, headers = response.url, response.headers
        # A reply has dozens of headers, so they are first searched all at once.
        if redact_text(head := "\n".join((url, *headers.values())), secrets) != head:
            url = redact_text(url, secrets)
            headers = {name: redact_text(value, secrets) for name, value in headers.items()}
        return replace(response, body=redact(response.body, secrets), headers=headers, url=url)
