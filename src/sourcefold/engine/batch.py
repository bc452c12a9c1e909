"""Many searches with the same options. Each fails alone."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Iterable, Mapping
from itertools import islice
from typing import Any, NamedTuple, cast

from msgspec.structs import asdict, replace

from sourcefold.engine.core import Controls, Engine, now
from sourcefold.evidence.receipts import make_receipt
from sourcefold.model import Failure, Outcome, Search, UsageError
from sourcefold.query.arguments import MAX_PROSE_CHARS, Criteria, make_search, with_full_names
from sourcefold.report import Report
from sourcefold.text.cleaning import shorten, tidy

MAX_QUERIES = 10_000

# So many queue at a service that allows one request in six seconds, and still get their turns in time.
_AT_ONCE = 16


class BatchProgress(NamedTuple):
    done: int
    total: int
    report: Report
    """That of the search which has just ended."""


async def search_each(
    engine: Engine,
    queries: Iterable[str],
    options: Mapping[str, Any],
    progress: Callable[[BatchProgress], None] | None = None,
    *,
    complete: bool = True,
) -> AsyncGenerator[Report]:
    """A report for each query, in order. If not `complete`, all run at once and under the usual deadline."""
    texts = _listed(queries)
    if options.get("record"):
        raise UsageError("a recording holds one search; record each query by itself")
    controls = cast(Controls, {name: options[name] for name in Controls.__optional_keys__ & options.keys()})
    criteria = cast(Criteria, {name: each for name, each in options.items() if name not in controls})
    # A mistake in the options would fail every query alike, so it is raised.
    sample = with_full_names(make_search("sample", criteria, now()), engine.settings.full_name)
    engine.plan(sample)
    engine.deadline(controls.get("timeout"))
    slots, done = asyncio.Semaphore(_AT_ONCE if complete else len(texts)), 0

    async def search(text: str) -> Report:
        nonlocal done
        async with slots:
            try:
                engine.plan(
                    asked := with_full_names(make_search(text, criteria, now()), engine.settings.full_name)
                )
            except UsageError as error:
                report = _refused(replace(sample, text=shorten(tidy(str(text)), MAX_PROSE_CHARS)), error)
            else:
                report = await engine.search(asked, controls, complete=complete)
        done += 1
        if progress:
            progress(BatchProgress(done, len(texts), report))
        return report

    tasks = deque(asyncio.create_task(search(text)) for text in texts)
    try:
        while tasks:
            yield await tasks[0]
            tasks.popleft()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def _listed(queries: Iterable[str]) -> list[str]:
    if isinstance(queries, str | bytes) or not isinstance(queries, Iterable):
        raise UsageError(f"queries must be a list of texts, not {type(queries).__name__}")
    texts = list(islice(queries, MAX_QUERIES + 1))
    if len(texts) > MAX_QUERIES:
        raise UsageError(f"there are more than {MAX_QUERIES:,} queries; split the batch")
    return texts


def _refused(search: Search, error: UsageError) -> Report:
    outcome = Outcome(source="query", status="failed", error=Failure("invalid_request", str(error)))
    report = Report(query=search, status="failed", results=[], outcomes=[outcome], notes=[])
    return replace(report, receipt=make_receipt(asdict(report), ()))
