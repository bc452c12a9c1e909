"""One lane's hedged cascade: when the next tier starts, and when stragglers are let go."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Literal

from sourcefold.config.settings import CascadeSettings
from sourcefold.engine.plan import Lane
from sourcefold.engine.source_task import SourceTask
from sourcefold.model import CutOff, Health, LaneRun, LaneState, TierRun
from sourcefold.ranking.diversity import health
from sourcefold.ranking.order import Ballot, Pool

type Stop = Callable[[LaneState], bool | None]
"""Says whether a lane has enough. None leaves it to the lane's requirements."""


class Cascade:
    def __init__(
        self,
        lane: Lane,
        make_errand: Callable[[str, Lane], SourceTask],
        settings: CascadeSettings,
        start: Callable[[SourceTask, Lane], None],
        pool: Callable[[Sequence[Ballot]], Pool],
        stop: Stop | None,
    ) -> None:
        self.lane = lane
        self.errands: list[SourceTask] = []
        """Those of the tiers reached so far."""
        self.runs: list[TierRun] = []
        self._make_errand = make_errand
        self._settings = settings
        self._start = start
        self._pool = pool
        self._stop = stop
        self._tier: list[SourceTask] = []
        self._reached = 0
        self._judged = 0
        self._health = Health()
        self._decided_by: Literal["structural", "caller"] = "structural"
        self._satisfied_at: float | None = None

    @property
    def running(self) -> list[SourceTask]:
        return [errand for errand in self.errands if errand.running]

    @property
    def can_go_on(self) -> bool:
        return self._satisfied_at is None and self._reached < len(self.lane.tiers)

    @property
    def is_stalled(self) -> bool:
        """Short of its requirements, with nothing left to do but wait."""
        return self.lane.required is not None and self._satisfied_at is None and not self.can_go_on

    def advance(self, now: float, *, time_is_left: bool) -> float:
        """Act on what has come and on the time, and return when to be called again at the latest."""
        self._judge(now)
        while self.can_go_on and time_is_left:
            waiting = [errand for errand in self._tier if errand.running]
            if waiting and now < (hedge_at := self._hedge_time(waiting)):
                return hedge_at
            if self._reached:
                self._decide("hedge" if waiting else "fell_short")
            self._start_tier()
            self._judge(now)
        if self._satisfied_at is None:
            return inf
        wake_at = inf
        for errand in self.running:
            cut_at = max(self._satisfied_at, errand.excused_until) + self._settings.grace
            if now >= cut_at:
                errand.interrupt(CutOff("timeout", "the lane had enough"))
            else:
                wake_at = min(wake_at, cut_at)
        return wake_at

    def receipt(self, *, final: bool) -> LaneRun:
        run = list(self.runs)
        if final and len(run) < self._reached:
            run.append(self._tier_run("stop" if self.lane.required is None else "exhausted"))
        return LaneRun(self.lane.name, self.lane.required, self.lane.tiers, tuple(run))

    def _hedge_time(self, waiting: list[SourceTask]) -> float:
        return max(errand.excused_until for errand in waiting) + self._settings.hedge_after

    def _start_tier(self) -> None:
        self._tier = [self._make_errand(name, self.lane) for name in self.lane.tiers[self._reached]]
        self._reached += 1
        self.errands += self._tier
        for errand in self._tier:
            self._start(errand, self.lane)

    def _judge(self, now: float) -> None:
        finished = [errand for errand in self.errands if errand.outcome]
        required = self.lane.required
        if required is None or self._satisfied_at is not None or len(finished) == self._judged:
            return
        self._judged = len(finished)
        # An old answer is shown, but is no reason to stop looking for a current one.
        current = [each for each in finished if each.outcome and not each.outcome.stale]
        candidates = self._pool([ballot for errand in current for ballot in errand.ballots]).candidates
        self._health = health(candidates)
        works = tuple(candidate.work for candidate in candidates)
        verdict = self._stop(LaneState(self.lane.name, required, self._health, works)) if self._stop else None
        self._decided_by = "structural" if verdict is None else "caller"
        if verdict or (verdict is None and not self._health.shortfall(required)):
            self._satisfied_at = now
            self._decide("stop")

    def _decide(self, decision: Literal["stop", "fell_short", "hedge"]) -> None:
        self.runs.append(self._tier_run(decision))

    def _tier_run(self, decision: Literal["stop", "fell_short", "hedge", "exhausted"]) -> TierRun:
        asked = tuple(errand.name for errand in self._tier if errand.started_at is not None)
        return TierRun(asked, self._health, decision, self._decided_by)
