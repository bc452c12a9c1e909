"""Searches, from arguments to report. Front ends and features reach the sources only through this."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypedDict

from sourcefold.config.settings import MAX_TIMEOUT, Settings
from sourcefold.engine.build_report import build_report
from sourcefold.engine.cascade import Stop
from sourcefold.engine.plan import Lane, make_plan
from sourcefold.engine.repeats import Repeats
from sourcefold.engine.rerank import ModelReranker, Rerank, Reranking, Stage, by_function
from sourcefold.engine.search_run import Findings, SearchRun
from sourcefold.engine.source_task import Mode
from sourcefold.model import Outcome, Page, Search, SourceState, UsageError, Work
from sourcefold.query.arguments import Criteria, make_search, with_full_names
from sourcefold.ranking.order import Ranking
from sourcefold.report import Report
from sourcefold.runner.executor import Wrapper
from sourcefold.runner.runners import Runners
from sourcefold.runner.state import state_of
from sourcefold.runtime.configured_source import ConfiguredSource
from sourcefold.runtime.deadline import clock
from sourcefold.runtime.resources import Resources
from sourcefold.store import Store

if TYPE_CHECKING:
    from sourcefold.reading.reader import Reader

# With full text, a slow source must leave some of the deadline for reading.
_READING_SHARE = 0.4
# And some for reranking: this share of it, up to so many seconds.
_RERANKING_SHARE, _RERANKING_SECONDS = 0.2, 1.0
# The seconds that a search of a batch may spend waiting for turns.
_LONGEST_QUEUE = 120.0


class Progress(NamedTuple):
    outcomes: list[Outcome]
    pending: list[str]


class Controls(TypedDict, total=False):
    """How to search."""

    timeout: float | None
    fresh: bool
    """Ask every source and read every page again, and serve nothing stale."""
    stop: Stop | None
    rerank: Rerank | bool | None
    """A function, or whether to use the configured model. None leaves that to the configuration."""
    progress: Callable[[Progress], None] | None
    record: str | PathLike[str] | None


class Recorder(Protocol):
    def prepare(self) -> None: ...

    def wrapper_for(self, source: str) -> Wrapper: ...

    def save(self, findings: Findings, report: Report, reranking: Reranking) -> None: ...


def now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)


class Engine:
    """`remote`: searches come from a model or over a network, so naming a source activates no key."""

    def __init__(self, settings: Settings, store: Store, *, remote: bool = False) -> None:
        self.settings = settings
        self.resources = Resources(settings, store, remote=remote)
        self.runners = Runners(self.resources)
        self._model = ModelReranker(settings.ranking, remote=remote)

    @cached_property
    def reader(self) -> Reader:
        from sourcefold.reading.reader import Reader

        return Reader(self.resources)

    def deadline(self, timeout: float | None) -> float:
        if timeout is None:
            timeout = self.settings.timeout
        if not isinstance(timeout, int | float) or not 0 < timeout <= MAX_TIMEOUT:
            raise UsageError(f"timeout must be above 0 and at most {MAX_TIMEOUT} seconds, not {timeout!r}")
        return clock() + timeout

    def plan(self, search: Search, settings: Settings | None = None) -> list[Lane]:
        """What a search would ask, with the client's settings or others. Raises where the search would."""
        return make_plan(search, settings or self.settings, self.resources)

    def source(self, name: str, *, named: bool, settings: Settings | None = None) -> ConfiguredSource:
        """A source as this client has it set up, unless `settings` differ for it."""
        if settings is None or settings.source(name) == self.settings.source(name):
            return self.runners.get(name, named=named).source
        return ConfiguredSource(name, settings, self.resources.proxies, named=False)

    def can_name(self, name: str) -> bool:
        """Whether the user has given a source all that it needs."""
        source = self.source(name, named=True)
        return bool(
            source.settings.enabled
            and not source.key_problem()
            and not source.adapter.lacks()
            and (not source.info.needs_browser or self.resources.browser)
        )

    async def state(self, name: str) -> SourceState:
        return await state_of(self.runners.get(name, named=True))

    async def search(
        self,
        search: Search,
        controls: Controls,
        recorder: Recorder | None = None,
        on_report: Callable[[Report], None] | None = None,
        *,
        complete: bool = False,
    ) -> Report:
        """`on_report` gets a fresh ranking whenever a source has answered and others have not.

        A `complete` search waits long for its turns, and its timeout is for each answer.
        """
        ends_at = self.deadline(controls.get("timeout"))
        search = with_full_names(search, self.settings.full_name)
        lanes, fresh = self.plan(search), controls.get("fresh", False)
        seconds = ends_at - clock()
        ends_at += _LONGEST_QUEUE * complete
        for_reading = seconds * _READING_SHARE * search.full_text
        stage = await self._reranking(controls.get("rerank"), search, ends_at - for_reading / 2)
        for_reranking = min(seconds * _RERANKING_SHARE, _RERANKING_SECONDS) if stage else 0.0
        mode = Mode(fresh, answer_timeout=seconds if complete else None)
        if recorder:
            recorder.prepare()
            mode = mode._replace(fresh=True, wrapper_for=recorder.wrapper_for)
        stop, repeats = controls.get("stop"), Repeats(search, lanes, self.resources, complete=complete)
        # A caller's own `stop` may decide otherwise this time.
        served_by = {} if mode.fresh or stop else await repeats.recall()
        run = SearchRun(search, lanes, self.runners, mode, stop, served_by)
        reported: list[Outcome] = []
        reranking = Reranking()

        async def on_change() -> None:
            nonlocal reported
            if progress := controls.get("progress"):
                progress(Progress(run.outcomes, run.pending))
            has_news = run.outcomes != reported and any(each.status != "rejected" for each in run.outcomes)
            if on_report and has_news:
                findings, reported = await run.findings(), run.outcomes
                if run.pending:
                    on_report(await build_report(findings, self.settings))

        async def rerank(ranking: Ranking) -> Reranking:
            nonlocal reranking
            reranking = await stage(ranking) if stage else reranking
            return reranking

        async def read(works: list[Work]) -> list[Work]:
            return await self.fill(works, min(ends_at, clock() + seconds), fresh=fresh)

        await run.complete(ends_at - max(for_reading, for_reranking), on_change)
        findings = await run.findings()
        if not stop:
            repeats.remember(findings)
        report = await build_report(findings, self.settings, rerank, read if search.full_text else None)
        for outcome in report.outcomes:
            self.resources.metrics[outcome.source].count(outcome)
        if recorder:
            recorder.save(findings, report, reranking)
        return report

    async def search_until(
        self, deadline: float, text: str, criteria: Criteria, stop: Stop | None = None
    ) -> Report:
        """A search that is one step of a longer task."""
        return await self.search(
            make_search(text, criteria, now()),
            {"timeout": max(deadline - clock(), 0.001), "stop": stop, "rerank": False},
        )

    async def read(self, target: str | Work, deadline: float) -> Page:
        """The text of a URL, a result, or the paper with a DOI, an arXiv id, a PMID or a PMCID."""
        from sourcefold.engine import targets

        return await targets.read(self, target, deadline)

    async def fill(self, works: list[Work], deadline: float, *, fresh: bool = False) -> list[Work]:
        """`works` in the same order, each with its `text` or else a `text_error`."""
        from sourcefold.engine import targets

        return await targets.fill(self, works, deadline, fresh=fresh)

    async def work_for(self, identifier: str, deadline: float) -> Work:
        """The sources' record of a paper.

        Raises `UsageError` if `identifier` is none, and `SourceError` if no record could be had.
        """
        from sourcefold.engine import targets

        return await targets.work_for(self, identifier, deadline)

    async def _reranking(self, asked: Rerank | bool | None, search: Search, ends_at: float) -> Stage | None:
        if callable(asked):
            return partial(by_function, asked, search.text, ends_at)
        if not isinstance(asked, bool | None):
            advice = "a model is named by `model` under [ranking]"
            raise UsageError(f"rerank must be true, false or a function, not {asked!r}; {advice}")
        is_wanted = self.settings.ranking.rerank if asked is None else asked
        return await self._model.stage(search, ends_at) if is_wanted else None
