"""Whether each source still works, found out by asking it. Mocks cannot show that a request is accepted."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from sourcefold import adapters
from sourcefold.client.asynchronous import AsyncClient
from sourcefold.config.settings import Settings
from sourcefold.literature.inquiry import Inquiry
from sourcefold.model import Hit, MissingExtra, Outcome, UsageError
from sourcefold.model.jobs import Harvest
from sourcefold.query.off_topic import is_off_topic
from sourcefold.query.parser import parse
from sourcefold.report import Report
from sourcefold.reranking.files import local_files
from sourcefold.runtime.configured_source import ConfiguredSource, find_key
from sourcefold.store import StoreError

# Sources that share a service wait their turn, so one search's usual deadline is too short.
_TIMEOUT = 40.0
_NONSENSE = '"zzqx vvkjw qqxzy"'
_NARROWED = ("language model", "cs.CL")


class Check(Struct, frozen=True):
    name: str
    result: Literal["ok", "failed", "skipped"]
    detail: str


async def examine(settings: Settings, names: Sequence[str] = ()) -> list[Check]:
    """Check the named sources, or else every free one, using no key that is not configured."""
    settings = replace(settings, cache=False)
    chosen = list(dict.fromkeys(map(settings.full_name, names)))
    async with AsyncClient(settings, remote=not chosen) as client:
        own = [] if chosen else [check async for check in _installation(client)]
        checks = await asyncio.gather(
            *(_examine(client, name, bool(chosen)) for name in chosen or settings.source_names())
        )
    return own + [check for each in checks for check in each]


async def _installation(client: AsyncClient) -> AsyncIterator[Check]:
    """What is missing or broken on this machine, and whether a model that is asked for is there."""
    try:
        await client.engine.resources.store.usage("state")
    except StoreError as error:
        yield Check("state", "failed", f"{error}; until it works, processes share no rate limit or cache")
    try:
        _ = client.engine.reader
    except MissingExtra as error:
        yield Check("reading", "skipped", str(error))
    if (ranking := client.settings.ranking).rerank:
        try:
            if local_files(ranking.model, may_download=True):
                yield Check("reranking", "ok", f"{ranking.model} is on this machine")
            else:
                yield Check("reranking", "skipped", f"the first search will download {ranking.model}")
        except UsageError as error:
            yield Check("reranking", "failed", str(error))


async def _examine(client: AsyncClient, name: str, named: bool) -> list[Check]:
    source = client.engine.source(name, named=named)
    if not named and (reason := _reason_to_skip(client, source)):
        return [Check(name, "skipped", reason)]
    report = await client.search(source.info.probe, sources=[name], limit=5, timeout=_TIMEOUT, rerank=False)
    if (check := _judge(name, report)).result != "ok":
        return [check]
    faults = {job: fault async for job, fault in _other_jobs(client, source, report)}
    if working := ", ".join(job for job, fault in faults.items() if not fault):
        check = replace(check, detail=f"{check.detail}; also working: {working}")
    checks = [check, *(Check(f"{name} {job}", "failed", fault) for job, fault in faults.items() if fault)]
    if name == "arxiv":
        checks += [await _arxiv_narrows(client), await _arxiv_finds_nothing(client)]
    return checks


async def _other_jobs(
    client: AsyncClient, source: ConfiguredSource, found: Report
) -> AsyncIterator[tuple[str, str]]:
    """Each command that a catalogue serves with requests of its own, and any fault in it."""
    adapter, names = source.adapter, [source.name]
    if adapter.harvesting:
        inquiry = Inquiry(client.engine, found.query, {"timeout": _TIMEOUT})
        counted = (await inquiry.ask(source.name, Harvest(count_only=True))).outcome
        yield "collect", _fault([counted]) or ("" if counted.total else "it gave no number of matches")
    # A paper that the source has just given is one that it must know.
    papers = (
        f"{each}:{work.ids[each]}" for each in adapter.looks_up for work in found.results if each in work.ids
    )
    if not (paper := next(papers, None)):
        return
    record = await client.lookup(paper, sources=names, timeout=_TIMEOUT)
    yield "lookup", _fault(record.outcomes) or ("" if record.results else f"it did not find its own {paper}")
    for direction in adapter.graph if record.results else ():
        follow = client.references if direction == "references" else client.citations
        yield direction, _fault((await follow(paper, sources=names, limit=5, timeout=_TIMEOUT)).outcomes)


def _fault(outcomes: Sequence[Outcome]) -> str:
    return next((_trouble(each) for each in outcomes if each.error), "")


def _reason_to_skip(client: AsyncClient, source: ConfiguredSource) -> str | None:
    name, info = source.name, source.info
    if not source.settings.enabled:
        return "disabled"
    if source.billed:
        return f"billed, so checked only when named: sourcefold doctor {name}"
    if info.key and info.key.required and source.api_key is None:
        if source.settings.api_key_env:
            return None  # It is configured, so a missing key is a fault.
        if find_key(name, client.settings, named=True):
            return f"a key is in the environment; to check it: sourcefold doctor {name}"
        return f"needs {info.key.variables[0]}"
    if info.needs_browser and not client.engine.resources.browser:
        return "no browser was found"
    return source.adapter.lacks()


def _judge(name: str, report: Report) -> Check:
    outcome = report.outcomes[0]
    if outcome.error or outcome.status == "skipped":
        return Check(name, "failed", _trouble(outcome))
    if not report.results:
        return Check(name, "failed", f"nothing found for {report.query.text!r}; the service may have changed")
    hits = [Hit(title=work.title, url=work.url, snippet=work.snippet) for work in report.results]
    if is_off_topic(hits, parse(report.query.text).terms):
        return Check(name, "failed", "the results are off topic; the service may be blocking this address")
    return Check(name, "ok", f"{outcome.count} hits in {outcome.elapsed_ms} ms")


def _trouble(outcome: Outcome) -> str:
    is_resting = "not asked for another" in outcome.explanation
    retry = "; `sourcefold cache clear --circuits` asks again now" if is_resting else ""
    return outcome.explanation + retry


async def _arxiv_narrows(main: AsyncClient) -> Check:
    settings, store = main.settings, main.engine.resources.store
    text, category = _NARROWED
    name = "arxiv categories"
    own = replace(settings.source("arxiv"), options=adapters.load("arxiv").Options(categories=(category,)))
    async with AsyncClient(replace(settings, sources={"arxiv": own}), store=store) as client:
        report = await client.search(text, sources=["arxiv"], limit=5, timeout=_TIMEOUT, rerank=False)
    check = _judge(name, report)
    if check.result == "ok" and not all(category in work.tags for work in report.results):
        return Check(name, "failed", f"papers outside {category} came back; arXiv's syntax may have changed")
    return check


async def _arxiv_finds_nothing(client: AsyncClient) -> Check:
    name = "arxiv nonsense"
    report = await client.search(_NONSENSE, sources=["arxiv"], timeout=_TIMEOUT, rerank=False)
    if report.results:
        return Check(name, "failed", "a nonsense query found papers; arXiv's syntax may have changed")
    if report.status == "failed":
        return Check(name, "failed", _trouble(report.outcomes[0]))
    return Check(name, "ok", "a nonsense query finds nothing")
