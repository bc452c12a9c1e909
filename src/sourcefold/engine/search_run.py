"""One search under way: it starts and stops every source's task, and merges what they find."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from math import inf
from typing import NamedTuple

from sourcefold.engine.cascade import Cascade, Stop
from sourcefold.engine.plan import NAMED, Lane
from sourcefold.engine.source_task import LATE, Mode, SourceTask
from sourcefold.model import CutOff, LaneRun, Outcome, Search, SourceError
from sourcefold.query.parser import parse
from sourcefold.ranking.order import Pool, pool
from sourcefold.runner.runners import Runners
from sourcefold.runtime.deadline import clock
from sourcefold.runtime.tasks import in_thread
from sourcefold.text.cleaning import duration

# More hits than this take long enough to merge that other searches would notice.
_MERGED_ON_THE_LOOP = 200
# The timeout for which `patience` is set.
_USUAL_TIMEOUT = 10.0

ServedBy = dict[str, tuple[str, ...]]
"""By lane: the sources that satisfied it."""


class Findings(NamedTuple):
    """All that a report is made from."""

    search: Search
    lanes: list[Lane]
    lane_runs: tuple[LaneRun, ...]
    tasks: list[SourceTask]
    pool: Pool


class SearchRun:
    def __init__(
        self,
        search: Search,
        lanes: list[Lane],
        runners: Runners,
        mode: Mode,
        stop: Stop | None = None,
        served_by: ServedBy | None = None,
    ) -> None:
        self._search = search
        self._lanes = lanes
        self._runners = runners
        self._mode = mode
        self._settings = runners.settings
        self._tasks: dict[Cascade, list[SourceTask]] = {
            Cascade(
                lane,
                self._settings.cascade,
                stop,
                (served_by or {}).get(lane.name, ()),
                has_quota=partial(_has_quota, runners),
                complete=mode.answer_timeout is not None,
            ): []
            for lane in lanes
        }
        self._pools: dict[tuple[SourceTask, ...], Pool] = {}

    @property
    def tasks(self) -> list[SourceTask]:
        return [task for tasks in self._tasks.values() for task in tasks]

    @property
    def outcomes(self) -> list[Outcome]:
        return [task.outcome for task in self.tasks if task.outcome]

    @property
    def pending(self) -> list[str]:
        return [task.name for task in self.tasks if not task.outcome]

    async def complete(self, ends_at: float, on_change: Callable[[], Awaitable[None]] | None = None) -> None:
        """`on_change` is called whenever something has happened and some source has yet to answer."""
        began, was_paused = clock(), False
        patience = self._settings.cascade.patience * max(1.0, (ends_at - began) / _USUAL_TIMEOUT)
        try:
            while True:
                answered = [task for task in self.tasks if task.outcome]
                wake_at = min([await self._advance(cascade, ends_at) for cascade in self._tasks])
                wake_at = min(wake_at, await self._give_up_on_stalled(patience))
                if on_change and self.pending:
                    await on_change()
                if any(task.outcome and task not in answered for task in self.tasks):
                    continue  # A source answered meanwhile, and its lane may not have been judged.
                if not (running := [task.work for task in self.tasks if not task.outcome]):
                    return
                wake_at = max(wake_at, clock())
                done, _ = await asyncio.wait(
                    running, timeout=wake_at - clock(), return_when="FIRST_COMPLETED"
                )
                for work in done:
                    work.result()
                was_paused |= clock() - wake_at > LATE
        finally:
            was_paused |= any(task.was_paused for task in self.tasks)
            for task in self.tasks:
                task.close(began, was_paused=was_paused)

    async def findings(self) -> Findings:
        """As they stand. Use them before the next `await`, since the tasks in them go on."""
        answered, merged = -1, None
        while merged is None or answered != len(self.outcomes):
            answered, merged = len(self.outcomes), await self._merged(self.tasks)
        runs = (cascade.receipt(tasks, final=not self.pending) for cascade, tasks in self._tasks.items())
        return Findings(self._search, self._lanes, tuple(runs), self.tasks, merged)

    async def _advance(self, cascade: Cascade, ends_at: float) -> float:
        """Carry out what the cascade decides, and return when to ask it again."""
        tasks, lane = self._tasks[cascade], cascade.lane
        while True:
            while cascade.must_judge(answered := [task for task in tasks if task.outcome]):
                merged = await self._merged(task for task in tasks if task.counts)
                cascade.judge(clock(), tasks, answered, merged.candidates)
            orders = cascade.advance(clock(), tasks, time_left=ends_at - clock())
            for task in orders.cut:
                task.interrupt(CutOff("timeout", "the lane had enough"))
            if refused := orders.queue:
                tasks[tasks.index(refused)] = refused.again(ends_at, self._mode)
            elif not orders.start:
                return orders.wake_at
            for name in orders.start:
                runner = self._runners.get(name, named=lane.name == NAMED)
                tasks.append(SourceTask(runner, lane, self._search, ends_at, self._mode))

    async def _give_up_on_stalled(self, patience: float) -> float:
        """A lane with no tier to turn to may hold up a full list only for `patience`."""
        if len(self._lanes) == 1 or self._mode.answer_timeout:
            return inf
        wake_at = inf
        for task in [task for cascade, tasks in self._tasks.items() if cascade.is_stalled for task in tasks]:
            if task.outcome:
                continue
            if clock() < (give_up_at := task.excused_until + patience):
                wake_at = min(wake_at, give_up_at)
            elif len((await self._merged(self.tasks)).candidates) >= self._search.limit:
                advice = "name it in `sources` to wait longer"
                task.interrupt(SourceError("timeout", f"no answer within {duration(patience)}; {advice}"))
        return wake_at

    async def _merged(self, tasks: Iterable[SourceTask]) -> Pool:
        answered = tuple(task for task in tasks if task.ballots)
        if answered not in self._pools:
            ballots = [ballot for task in answered for ballot in task.ballots]
            arguments = ballots, parse(self._search.text).terms, self._settings.ranking.similarity
            is_small = sum(len(ballot.found) for ballot in ballots) <= _MERGED_ON_THE_LOOP
            self._pools[answered] = pool(*arguments) if is_small else await in_thread(pool, *arguments)
        return self._pools[answered]


def _has_quota(runners: Runners, name: str) -> bool:
    # As a method of the run it would close a cycle, and every hit would wait for the garbage collector.
    return runners.get(name, named=False).source.rate.daily_quota is not None
