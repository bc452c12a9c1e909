"""Playing a recorded search again, offline and under its own clock and cut-offs."""

from msgspec.structs import replace

from sourcefold.config.settings import Settings
from sourcefold.engine.build_report import make_report, rank, top_works
from sourcefold.engine.search_run import SearchRun
from sourcefold.engine.source_task import SourceTask
from sourcefold.model import LaneRun, SourceError
from sourcefold.ranking.order import pool
from sourcefold.replay.format import LegRecord, Mishap, Recording, Take
from sourcefold.replay.recorder import ERROR_CLASSES
from sourcefold.report import Report
from sourcefold.runner.source_runner import SourceRunner
from sourcefold.runner.track import Script, Track
from sourcefold.runtime.configured_source import ConfiguredSource
from sourcefold.runtime.resources import Resources
from sourcefold.source import Response
from sourcefold.store import MemoryStore


def _error(mishap: Mishap) -> SourceError:
    return ERROR_CLASSES[mishap.cause].of(mishap.failure)


def _track(leg: LegRecord, bodies: dict[str, bytes]) -> Track:
    def result(take: Take) -> Response | SourceError:
        if take.mishap:
            return _error(take.mishap)
        return Response(
            status=take.status, url=take.url, headers=take.headers, body=bodies.get(take.body or "", b"")
        )

    results = [(take.part, result(take)) for take in leg.takes]
    return Track(Script(results, _error(leg.ending) if leg.ending else None, begun=leg.begun))


class _Replay(SearchRun):
    """Asks just the sources that the recorded search reached, and decides nothing anew."""

    def __init__(self, recording: Recording, bodies: dict[str, bytes], resources: Resources) -> None:
        settings = resources.settings
        legs = {name: iter(record.legs) for name, record in recording.sources.items()}
        super().__init__(
            recording.search,
            recording.lanes,
            settings,
            lambda name, lane: SourceRunner(
                ConfiguredSource(name, settings, resources.proxies, named=False), resources
            ),
            lambda ballots, terms: pool(ballots, terms, settings.ranking.similarity),
            tracks=lambda name: _track(next(legs[name], LegRecord()), bodies),
        )
        self._recording = recording
        self._errands: list[SourceTask] = []

    @property
    def errands(self) -> list[SourceTask]:
        return self._errands

    def lane_runs(self) -> tuple[LaneRun, ...]:
        return self._recording.lane_runs

    async def play(self) -> None:
        records = self._recording.sources
        for lane in self.lanes:
            for name in filter(records.__contains__, lane.sources):
                self._errands.append(errand := self.errand(name, lane))
                self._start(errand, lane)
        while self.pending:
            await self._changed.wait()
            self._changed.clear()
        for errand in self._errands:
            errand.outcome = errand.outcome and replace(
                errand.outcome, elapsed_ms=records[errand.name].elapsed_ms
            )


async def play(recording: Recording, bodies: dict[str, bytes], settings: Settings) -> Report:
    resources = Resources(replace(settings, cache=False), MemoryStore())
    run = _Replay(recording, bodies, resources)
    try:
        await run.play()
    finally:
        await resources.close(store_too=True)
    ranking = rank(run)
    order = ranking.order
    if recording.reranked is not None:
        places = {ranking.candidates[at].work.id: at for at in order}
        order = [places[name] for name in recording.reranked if name in places]
    results = top_works(run, ranking, order)
    for at, work in enumerate(results):
        if work.id in recording.texts:
            text, text_error = recording.texts[work.id]
            results[at] = replace(work, text=text, text_error=text_error)
    return make_report(run, ranking, results)
