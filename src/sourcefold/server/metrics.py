"""Prometheus metrics, summed over the workers."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from uuid import uuid4

from starlette.requests import Request
from starlette.responses import Response

from sourcefold.client.asynchronous import AsyncClient
from sourcefold.runtime.metrics import LATENCY_BOUNDS
from sourcefold.server.options import Options
from sourcefold.store.typed import decode, encode

_SHARING_SECONDS = 2
_LIFETIME = 3600.0
_FAMILIES = {
    "http_responses_total": "Responses, by status.",
    "source_outcomes_total": "What became of each source in each search.",
    "source_requests_total": "Requests sent to a source, retries included.",
    "source_retries_total": "Requests that were repeated after a failure.",
    "source_cache_hits_total": "Answers from the cache.",
    "source_stale_hits_total": "Expired answers that stood in for a failing source.",
    "source_coalesced_total": "Searches that shared another's request.",
    "source_latency_seconds": "The time that a source took in a search.",
}

Samples = dict[str, float]
"""From a series, with its labels, to its value."""


class Metrics:
    def __init__(self, client: AsyncClient, options: Options) -> None:
        self.statuses: Counter[int] = Counter()
        self._client = client
        self._key = f"metrics:{options.run_id}" if options.workers > 1 else None
        self._worker = uuid4().hex

    async def page(self, request: Request) -> Response:
        totals: Samples = {}
        for samples in await self._of_all_workers():
            totals |= {series: totals.get(series, 0) + value for series, value in samples.items()}
        lines = []
        for family, meaning in _FAMILIES.items():
            kind = "counter" if family.endswith("_total") else "histogram"
            lines += [f"# HELP sourcefold_{family} {meaning}", f"# TYPE sourcefold_{family} {kind}"]
            lines += [
                f"sourcefold_{each} {value}" for each, value in totals.items() if each.startswith(family)
            ]
        return Response("\n".join(lines) + "\n", media_type="text/plain; version=0.0.4")

    async def keep_sharing(self) -> None:
        """A scrape reaches one worker, so each leaves its counts in the store."""
        while self._key:
            await asyncio.sleep(_SHARING_SECONDS)
            await self._of_all_workers()

    async def _of_all_workers(self) -> list[Samples]:
        own = dict(self._samples())

        def share(content: bytes | None, now: float) -> tuple[bytes, list[Samples]]:
            workers = (decode(content, dict[str, Samples]) or {}) | {self._worker: own}
            return encode(workers), list(workers.values())

        store = self._client.engine.resources.store
        return await store.update(self._key, share, _LIFETIME) if self._key else [own]

    def _samples(self) -> Iterator[tuple[str, float]]:
        for code, count in self.statuses.items():
            yield f'http_responses_total{{status="{code}"}}', count
        for name, source in self._client.metrics().items():
            label = f'source="{name}"'
            for status, count in source.outcomes.items():
                yield f'source_outcomes_total{{{label},status="{status}"}}', count
            for counter in ("requests", "retries", "cache_hits", "stale_hits", "coalesced"):
                yield f"source_{counter}_total{{{label}}}", getattr(source, counter)
            for bound, count in zip(
                (*LATENCY_BOUNDS, "+Inf"), accumulate(source.latency_counts), strict=True
            ):
                yield f'source_latency_seconds_bucket{{{label},le="{bound}"}}', count
            yield f"source_latency_seconds_count{{{label}}}", sum(source.latency_counts)
            yield f"source_latency_seconds_sum{{{label}}}", source.latency_total
