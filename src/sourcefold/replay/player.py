"""Playing a recorded search again, offline and with the cut-offs that it had."""

import asyncio
from collections import defaultdict, deque
from functools import partial
from math import inf
from typing import Any

from msgspec.structs import replace

from sourcefold.config.settings import Settings
from sourcefold.engine.build_report import build_report
from sourcefold.engine.core import Engine
from sourcefold.engine.rerank import Reranking
from sourcefold.engine.search_run import SearchRun
from sourcefold.engine.source_task import Mode
from sourcefold.model import Refusal, SourceError, Work
from sourcefold.ranking.order import Ranking
from sourcefold.replay.first_syntax import as_first_read
from sourcefold.replay.format import LegRecord, Recording, SourceRecord, Take
from sourcefold.report import Report
from sourcefold.runner.adapter_run import AdapterRun
from sourcefold.runner.documents import parse_document
from sourcefold.runner.runners import Runners
from sourcefold.runner.source_runner import Question, Reply, SourceRunner
from sourcefold.runtime.configured_source import ConfiguredSource
from sourcefold.runtime.deadline import Deadline
from sourcefold.runtime.resources import Resources
from sourcefold.source import Call, Document, Pause, Response
from sourcefold.source.steps import Exchange
from sourcefold.store import MemoryStore
from sourcefold.text.private_urls import public_url


class _ReplayingExecutor:
    """Answers each part with its recorded results in order, and then with how the run ended."""

    def __init__(self, leg: LegRecord, bodies: dict[str, bytes], *, is_older: bool) -> None:
        # An adapter may now ask again where an earlier release did not, and gives that up if it is refused.
        no_reply = (Refusal if is_older else SourceError)(
            "unavailable", "the recording has no reply to this request", False
        )
        self.ending = leg.ending.error() if leg.ending else no_reply
        self._bodies = bodies
        self._takes: defaultdict[str, deque[Take]] = defaultdict(deque)
        for take in leg.takes:
            # An earlier release may have hidden less of the address that names a feed.
            self._takes[public_url(take.part)].append(take)

    async def perform(self, step: Exchange | Pause, part: str) -> Any:
        if isinstance(step, Pause):
            return None
        if isinstance(step, Call):
            raise SourceError("unavailable", "this source is not HTTP, so it cannot be replayed", False)
        if not (takes := self._takes[public_url(part)]):
            raise self.ending
        if (take := takes.popleft()).mishap:
            raise take.mishap.error()
        body = self._bodies.get(take.body or "", b"")
        response = Response(status=take.status, url=take.url, headers=take.headers, body=body)
        return await parse_document(step, response) if isinstance(step, Document) else response


class _ReplayingRunner(SourceRunner):
    def __init__(
        self, recording: Recording, bodies: dict[str, bytes], source: ConfiguredSource, resources: Resources
    ) -> None:
        super().__init__(source, resources)
        self._legs = iter(recording.sources.get(source.name, SourceRecord()).legs)
        self._bodies = bodies
        self._syntax = recording.syntax

    async def ask(self, question: Question, deadline: Deadline, stop: asyncio.Future[SourceError]) -> Reply:
        leg = next(self._legs, LegRecord())
        executor = _ReplayingExecutor(leg, self._bodies, is_older=self._syntax == 1)
        if not leg.begun:
            return Reply.failed(question.query, executor.ending)
        if self._syntax == 1:
            query = as_first_read(question.query, is_local=self.source.info.can_list)
            run = AdapterRun(self.source.adapter, query, as_it_is=True)
        else:
            run = AdapterRun(self.source.adapter, question.query)
        await run.run(executor)
        return Reply(await run.delivery(), run.error)


def replaying_engine(recording: Recording, bodies: dict[str, bytes], settings: Settings) -> Engine:
    engine = Engine(settings, MemoryStore())
    engine.runners = Runners(engine.resources, partial(_ReplayingRunner, recording, bodies))
    return engine


async def play(recording: Recording, bodies: dict[str, bytes], settings: Settings) -> Report:
    # The sources that the search reached become one tier, so that nothing is decided anew.
    reached = [
        replace(lane, tiers=(tuple(filter(recording.sources.__contains__, lane.sources)),), required=None)
        for lane in recording.lanes
    ]
    runners = replaying_engine(recording, bodies, settings).runners
    run = SearchRun(recording.search, reached, runners, Mode())
    await run.complete(inf)
    for task in run.tasks:
        task.outcome = task.outcome and replace(
            task.outcome, elapsed_ms=recording.sources[task.name].elapsed_ms
        )

    async def rerank(_: Ranking) -> Reranking:
        return Reranking(
            order=recording.reranked, model_scores=recording.model_scores, note=recording.reranking_note
        )

    async def read(works: list[Work]) -> list[Work]:
        texts = [recording.texts.get(work.id, (work.text, work.text_error)) for work in works]
        return [replace(work, text=a, text_error=b) for work, (a, b) in zip(works, texts, strict=True)]

    findings = (await run.findings())._replace(lanes=recording.lanes, lane_runs=recording.lane_runs)
    return await build_report(findings, settings, rerank, read)
