"""One search under way: its lanes side by side, under one deadline."""

import asyncio
from collections.abc import Callable, Sequence
from math import inf

from sourcefold.config.settings import Settings
from sourcefold.engine.cascade import Cascade, Stop
from sourcefold.engine.plan import NAMED, Lane
from sourcefold.engine.source_task import SourceTask
from sourcefold.model import LaneRun, Outcome, Search, SourceError, Terms
from sourcefold.query.arguments import to_query
from sourcefold.query.filters import Filters
from sourcefold.ranking.order import Ballot, Pool
from sourcefold.runner.source_runner import SourceRunner
from sourcefold.runner.track import Track
from sourcefold.runtime.deadline import clock
from sourcefold.text.cleaning import duration

# A timer that is this late shows that the process was stopped, or too busy to read what had come.
_PAUSE = 1.0


class SearchRun:
    """`thorough` is for watches: all that is fetched is checked, and each feed has the whole time."""

    def __init__(
        self,
        search: Search,
        lanes: list[Lane],
        settings: Settings,
        station: Callable[[str, Lane], SourceRunner],
        pool: Callable[[Sequence[Ballot], Terms], Pool],
        *,
        stop: Stop | None = None,
        fresh: bool = False,
        thorough: bool = False,
        tracks: Callable[[str], Track] | None = None,
    ) -> None:
        self.search = search
        self.lanes = lanes
        self.settings = settings
        self.query = to_query(search)
        self._station = station
        self._pool = pool
        self._fresh = fresh
        self._thorough = thorough
        self._was_paused = False
        self._tracks = tracks
        self._deadline = inf
        self._changed = asyncio.Event()
        self._cascades = [
            Cascade(
                lane,
                self.errand,
                settings.cascade,
                self._start,
                lambda ballots: pool(ballots, self.query.terms),
                stop,
            )
            for lane in lanes
        ]

    @property
    def errands(self) -> list[SourceTask]:
        return [errand for cascade in self._cascades for errand in cascade.errands]

    @property
    def pending(self) -> list[str]:
        return [errand.name for errand in self.errands if errand.running]

    def errand(self, name: str, lane: Lane) -> SourceTask:
        return SourceTask(self._station(name, lane), lane.name, self.search, self.query)

    def pool(self) -> Pool:
        return self._pool([ballot for errand in self.errands for ballot in errand.ballots], self.query.terms)

    def outcomes(self) -> list[Outcome]:
        """In the plan's order. Tiers that were not reached appear once the search is over."""
        known = {errand.name: errand.outcome for errand in self.errands}
        if not self.pending:
            for name in (name for lane in self.lanes for name in lane.sources if name not in known):
                reason = "its tier was not reached" if self.settings.source(name).enabled else "disabled"
                known[name] = Outcome(source=name, status="skipped", notes=(reason,))
        return [outcome for lane in self.lanes for name in lane.sources if (outcome := known.get(name))]

    def lane_runs(self) -> tuple[LaneRun, ...]:
        return tuple(cascade.receipt(final=not self.pending) for cascade in self._cascades)

    async def complete(self, deadline: float, on_change: Callable[[SearchRun], None] | None = None) -> None:
        self._deadline = deadline
        loop, began = asyncio.get_running_loop(), clock()
        try:
            while (wake_at := self._advance()) is not None:
                if on_change:
                    on_change(self)
                timer = loop.call_at(wake_at, self._changed.set)
                try:
                    await self._changed.wait()
                finally:
                    timer.cancel()
                self._changed.clear()
                self._was_paused |= clock() - wake_at > _PAUSE
        finally:
            for errand in self.errands:
                errand.cancel()
                errand.settle_doubts(began, was_paused=self._was_paused)

    def _start(self, errand: SourceTask, lane: Lane) -> None:
        binding = errand.binding
        if not binding.settings.enabled:
            errand.skip("disabled")
        elif lane.name != NAMED and not binding.info.dated and not self._keeps_undated(errand):
            errand.skip("it has no dates, and cannot apply this date filter itself")
        else:
            errand.start(
                self._deadline,
                self._changed.set,
                patient=lane.required is None,
                fresh=self._fresh,
                thorough=self._thorough,
                tracks=self._tracks,
            )

    def _keeps_undated(self, errand: SourceTask) -> bool:
        try:
            return Filters(self.query, errand.binding.source.upstream_filters(self.query)).keeps_undated
        except Exception:
            return True  # The errand meets the same bug, and reports it.

    def _advance(self) -> float | None:
        """When to look again, or None if the search is over."""
        now = clock()
        for errand in self.errands:
            if errand.running and now - errand.deadline > _PAUSE:
                errand.interrupt(SourceError("timeout", "this process was paused or too busy; try again"))
            elif errand.running and now >= errand.deadline:
                errand.time_out()
        # However short the deadline, the first tier is started, so that it times out and is not skipped.
        time_is_left = now < self._deadline or not self.errands
        timers = [cascade.advance(now, time_is_left=time_is_left) for cascade in self._cascades]
        timers.append(self._give_up_on_stalled(now))
        deadlines = [errand.deadline for errand in self.errands if errand.running]
        return min(*timers, *deadlines) if deadlines else None

    def _give_up_on_stalled(self, now: float) -> float:
        """A lane with no tier to turn to may hold up a full list only for `patience`."""
        waiting = [cascade for cascade in self._cascades if cascade.running]
        stalled = [errand for cascade in waiting if cascade.is_stalled for errand in cascade.running]
        if not stalled or len(self._cascades) == 1:
            return inf
        patience = self.settings.cascade.patience
        wake_at = inf
        for errand in stalled:
            if now < (give_up_at := errand.excused_until + patience):
                wake_at = min(wake_at, give_up_at)
            elif len(self.pool().candidates) >= self.search.limit:
                advice = "name it in `sources` to wait longer"
                errand.interrupt(SourceError("timeout", f"no answer within {duration(patience)}; {advice}"))
        return wake_at
