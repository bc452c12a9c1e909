"""One call's dealings with the sources: which to ask, what each did, and the report that comes of it."""

from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from datetime import date
from math import inf
from os import PathLike
from pathlib import Path
from typing import Any, TypedDict

from msgspec import UNSET
from msgspec.structs import asdict, replace

from sourcefold.engine.core import Engine
from sourcefold.engine.jobs import JobResult, ask_job
from sourcefold.engine.outcome import combined
from sourcefold.engine.source_task import Mode, SourceTask
from sourcefold.evidence.receipts import make_receipt
from sourcefold.matching.merging import merge
from sourcefold.matching.profile import Profile
from sourcefold.model import (
    Found,
    Hit,
    Lookup,
    Outcome,
    PublicationType,
    Search,
    Status,
    UsageError,
    Work,
    unknown_name,
)
from sourcefold.model.jobs import Job
from sourcefold.query.arguments import Names, with_full_names
from sourcefold.replay.format import Call
from sourcefold.report import Report
from sourcefold.runtime.deadline import clock
from sourcefold.runtime.tasks import in_thread
from sourcefold.source import Source

# A batch or a long page takes a service longer than a search does.
_PATIENCE = 3
# After these, the source's next job may still do well.
_FAULTS_OF_ONE_JOB = ("invalid_request", "invalid_response", "too_large")


class Controls(TypedDict, total=False):
    sources: Names
    timeout: float | None
    """For each answer of a service. Waiting for a turn does not count."""
    deadline: float | None
    """Seconds for the whole call, which then gives what it has. By default there is none."""
    fresh: bool


class RecordedControls(Controls, total=False):
    record: str | PathLike[str] | None
    """A new folder for the responses, which `replay` plays again."""


class Filters(TypedDict, total=False):
    """As in a search."""

    since: str | date | None
    until: str | date | None
    language: str | None
    types: PublicationType | Iterable[PublicationType] | None
    open_access: bool


def whole_number(name: str, value: object, usual: int, most: int) -> int:
    if value is None:
        return usual
    if type(value) is not int or not 1 <= value <= most:
        raise UsageError(f"{name} must be a whole number from 1 to {most:,}, not {value!r}")
    return value


def check_names(options: Mapping[str, Any], known: Any) -> None:
    """`known` is the TypedDict of a function's options."""
    if unknown := options.keys() - known.__optional_keys__:
        raise UsageError(unknown_name("argument", min(unknown), known.__optional_keys__))


class Inquiry:
    def __init__(self, engine: Engine, search: Search, controls: Controls) -> None:
        self.search = with_full_names(search, engine.settings.full_name)
        self._engine = engine
        self._outcomes: defaultdict[str, list[Outcome]] = defaultdict(list)
        engine.deadline(timeout := controls.get("timeout"))
        within = (
            inf if (deadline := controls.get("deadline")) is None else engine.deadline(deadline) - clock()
        )
        self._ends_at = clock() + within
        # A source that hangs must leave time for the next.
        seconds = timeout or min(_PATIENCE * engine.settings.timeout, within / _PATIENCE)
        self._mode = Mode(bool(controls.get("fresh")), answer_timeout=seconds)
        self._recorded: list[SourceTask] = []

    async def recorded(
        self, folder: str | PathLike[str] | None, call: Call, run: Callable[[], Awaitable[Report]]
    ) -> Report:
        """The report of `run`, which is recorded if there is a `folder`."""
        if not folder:
            return await run()
        from sourcefold.replay.recorder import Recorder

        recorder = Recorder(Path(folder), self._engine.settings)
        recorder.prepare()
        self._mode = self._mode._replace(fresh=True, wrapper_for=recorder.wrapper_for)
        report = await run()
        recorder.save_call(call, self._recorded, report)
        return report

    @property
    def has_filters(self) -> bool:
        return any(getattr(self.search, name) for name in Filters.__optional_keys__)

    def adapter(self, name: str) -> Source:
        return self._engine.source(name, named=name in self.search.sources).adapter

    def require(self, can: Callable[[type[Source]], object], what: str, others: Iterable[str] = ()) -> None:
        """Raise if a source that the caller named, or one of `others`, cannot do `what`."""
        settings = self._engine.settings
        for name in (*self.search.sources, *others):
            if not can(settings.adapter(name)):
                able = [each for each in settings.source_names() if can(settings.adapter(each))]
                raise UsageError(f"{name} cannot {what}; choose from {', '.join(able)}")

    def sources(self, usual: Sequence[str], can: Callable[[type[Source]], object]) -> list[str]:
        """Those that the caller named, else those of the configured plan, else the `usual` ones."""
        settings = self._engine.settings

        def able(names: Iterable[str]) -> list[str]:
            return [name for name in names if settings.source(name).enabled and can(settings.adapter(name))]

        if self.search.sources:
            return [name for name in self.search.sources if can(settings.adapter(name))]
        return able(settings.plan or ()) or able(usual)

    async def ask(self, name: str, job: Job, search: Search | None = None) -> JobResult:
        runner = self._engine.runners.get(name, named=name in self.search.sources)
        result = await ask_job(runner, search or self.search, job, self._mode, self._ends_at)
        self._outcomes[name].append(result.outcome)
        if self._mode.wrapper_for:
            self._recorded.append(result.task)
        self._engine.resources.metrics[name].count(result.outcome)
        return result

    def outcomes(self) -> list[Outcome]:
        """One for each source that was asked anything, by name."""
        return [combined(self._outcomes[name]) for name in sorted(self._outcomes)]

    async def merge(
        self, found: Sequence[Found], profile_of: Callable[[Hit], Profile] = Profile
    ) -> list[tuple[Work, list[int]]]:
        """Each work, with the indexes of its hits."""
        return await in_thread(_merged, found, self._engine.settings.ranking.similarity, profile_of)

    def report(
        self,
        works: list[Work],
        outcomes: list[Outcome],
        *,
        is_whole: bool,
        notes: Iterable[str] = (),
        lookups: list[Lookup] | None = None,
    ) -> Report:
        status: Status = ("ok" if is_whole else "partial") if works else ("empty" if is_whole else "failed")
        report = Report(
            query=self.search,
            status=status,
            results=works,
            outcomes=outcomes,
            notes=list(notes),
            lookups=UNSET if lookups is None else lookups,
        )
        return with_receipt(report)


def with_receipt(report: Report) -> Report:
    return replace(report, receipt=make_receipt(asdict(report), ()))


def is_down(outcome: Outcome) -> bool:
    """Whether it is no use to ask the source further jobs."""
    return outcome.status == "circuit_open" or bool(
        outcome.error and outcome.error.kind not in _FAULTS_OF_ONE_JOB
    )


def key_of(found: Found) -> str:
    """Tells a source's records apart. Two may share a DOI, and then differ in the source's own id."""
    return f"{found.source} {found.hit.url} {found.hit.extra}"


def ranked(found: Iterable[Found]) -> list[Found]:
    """Hits from many pages, each once, with ranks that run on from page to page."""
    ranks: Counter[str] = Counter()
    distinct: dict[str, Found] = {}
    for each in found:
        if (key := key_of(each)) not in distinct:
            ranks[each.source] += 1
            distinct[key] = replace(each, rank=ranks[each.source])
    return list(distinct.values())


def _merged(
    found: Sequence[Found], similarity: float, profile_of: Callable[[Hit], Profile]
) -> list[tuple[Work, list[int]]]:
    works = []
    for work, members in merge(found, threshold=similarity, profile_of=profile_of):
        # Sources date one notice differently, and not all of them give its DOI.
        notices = [notice for at in members for notice in found[at].hit.notices]
        distinct = {(each.type, each.doi): each for each in reversed(notices)}
        named = {kind for kind, doi in distinct if doi}
        kept = tuple(each for each in reversed(distinct.values()) if each.doi or each.type not in named)
        works.append((replace(work, notices=kept) if kept else work, members))
    return works
