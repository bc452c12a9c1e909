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
    def __init__(self, binding: ConfiguredSource, resources: Resources) -> None:
        self.gate = rate_limiter_of(binding, resources)
        self._binding = binding
        self._resources = resources
        self._one_service = not binding.info.reads_documents
        self._metrics = resources.metrics[binding.name]
        self._budget = RetryBudget(max(5, binding.settings.retries))

    @cached_property
    def _route(self) -> Route:
        from sourcefold.net.transport import Route

        binding = self._binding
        return Route(
            user_agent=binding.settings.user_agent or USER_AGENT,
            max_bytes=binding.max_bytes,
            proxy=binding.proxy,
            carries_key=binding.api_key is not None,
            one_service=self._one_service,
        )

    async def send(self, request: Request, schedule: Deadline) -> Response:
        """A response that the source accepts, or a 304. Anything else is a `SourceError`."""
        # Loaded before the turn is taken: the import would make the request late for it.
        transport, route = self._resources.transport, self._route
        if self._binding.settings.user_agent:
            request = replace(request, headers={**request.headers, "User-Agent": route.user_agent})
        self._budget.earn()
        attempt = 0
        failed: SourceError | None = None
        while True:
            try:
                return await self._attempt(lambda: transport.send(request, route), schedule)
            except Refusal as refusal:
                raise failed or refusal from None
            except SourceError as error:
                failed = error
            wait = self._retry_wait(failed, attempt, schedule)
            if wait is None or not self._budget.spend():
                raise failed
            attempt += 1
            self._metrics.retries += 1
            await asyncio.sleep(wait)

    async def render(self, page: Render, schedule: Deadline) -> Response:
        if (renderer := self._resources.renderer) is None:
            raise Refusal("unavailable", "no browser was found; install Chromium or set `browser`", False)
        binding = self._binding
        return await self._attempt(
            lambda: renderer.render(
                page.url,
                page.wait_for,
                timeout=schedule.left,
                proxy=binding.proxy or self._resources.proxies.for_url(page.url),
                user_agent=binding.settings.user_agent,
                max_bytes=binding.max_bytes,
            ),
            schedule,
        )

    async def _attempt(self, fetch: Callable[[], Awaitable[Response]], schedule: Deadline) -> Response:
        reachability, name = self._resources.reachability, self._binding.name
        # Documents come from many hosts, so one host's Retry-After must not pause the others.
        async with self.gate.turn(schedule) if self._one_service or self.gate.has_limits else nullcontext():
            self._metrics.requests += 1
            async with schedule.limit_on_answer():
                with schedule.waiting_on_service(), reachability.asking(name):
                    response = self._without_key(await fetch())
        reachability.answered(name, response.status)
        try:
            if response.status != 304 or self._one_service:
                self._binding.source.check(response)
        except SourceError as error:
            if not (wait := error.failure.retry_after):
                raise
            if self._one_service:
                await self.gate.cool_down(wait, quota=error.kind == "quota")
            message = f"{error.failure.message}{WAIT_NOTE}{duration(wait)})"
            raise SourceError.of(replace(error.failure, message=message)) from None
        return response

    def _retry_wait(self, error: SourceError, attempt: int, schedule: Deadline) -> float | None:
        failure = error.failure
        if (
            not failure.transient
            or isinstance(error, Unanswered)
            or attempt >= self._binding.settings.retries
        ):
            return None
        if failure.kind == "rate_limited" and failure.retry_after is None:
            return None
        wait: float = max(failure.retry_after or 0, _FIRST_BACKOFF * 2**attempt * random.uniform(0.5, 1.5))
        longest = _LONGEST_RETRY_WAIT if schedule.patient else _IMPATIENT_RETRY_WAIT
        return wait if wait <= longest and wait < schedule.left else None

    def _without_key(self, response: Response) -> Response:
        """A service may echo the key. Removed here, it can reach no hit, cache or recording."""
        if self._binding.api_key is None:
            return response
        secrets = [self._binding.api_key]
        return Response(
            status=response.status,
            body=redact(response.body, secrets),
            headers={name: redact_text(value, secrets) for name, value in response.headers.items()},
            url=redact_text(response.url, secrets),
        )
