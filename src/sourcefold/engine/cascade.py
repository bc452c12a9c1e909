"""One lane's decisions: when its next tier starts, and when its stragglers are cut off."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Literal, NamedTuple

from sourcefold.config.settings import CascadeSettings
from sourcefold.engine.plan import Lane
from sourcefold.engine.source_task import SourceTask
from sourcefold.model import Health, LaneRun, LaneState, TierRun
from sourcefold.ranking.diversity import health
from sourcefold.ranking.order import Candidate

type Stop = Callable[[LaneState], bool | None]
"""Says whether a lane has enough. None leaves it to the lane's requirements."""

type _Decision = Literal["stop", "fell_short", "hedge", "exhausted"]


class Orders(NamedTuple):
    start: Sequence[str] = ()
    cut: Sequence[SourceTask] = ()
    wake_at: float = inf
    """When to ask again, if no source answers before then."""


class Cascade:
    """It only decides, and `SearchRun` acts. `tasks` are always those of this lane that have started."""

    def __init__(self, lane: Lane, settings: CascadeSettings, stop: Stop | None) -> None:
        self.lane = lane
        self._settings = settings
        self._stop = stop
        self._runs: list[TierRun] = []
        self._tiers_reached = 0
        self._tasks_judged = 0
        self._health = Health()
        self._decided_by: Literal["structural", "caller"] = "structural"
        self._satisfied_at: float | None = None

    @property
    def is_short(self) -> bool:
        return self.lane.required is not None and self._satisfied_at is None

    @property
    def is_stalled(self) -> bool:
        """Short of its requirements, with nothing left to do but wait."""
        return self.is_short and self._tiers_reached == len(self.lane.tiers)

    def must_judge(self, answered: int) -> bool:
        return self.is_short and answered > self._tasks_judged

    def judge(self, now: float, tasks: Sequence[SourceTask], answered: int, found: list[Candidate]) -> None:
        """Decide whether what the `answered` tasks have `found` is enough."""
        assert self.lane.required is not None
        self._tasks_judged, self._health = answered, health(found)
        state = LaneState(
            self.lane.name, self.lane.required, self._health, tuple(each.work for each in found)
        )
        verdict = self._stop(state) if self._stop else None
        self._decided_by = "structural" if verdict is None else "caller"
        if verdict or (verdict is None and not self._health.shortfall(self.lane.required)):
            self._satisfied_at = now
            self._runs.append(self._tier_run(tasks, "stop"))

    def advance(self, now: float, tasks: Sequence[SourceTask], *, time_is_left: bool) -> Orders:
        if self._satisfied_at is not None:
            grace, since = self._settings.grace, self._satisfied_at
            cut_at = {task: max(since, task.excused_until) + grace for task in tasks if not task.outcome}
            later = [at for at in cut_at.values() if at > now]
            return Orders(
                cut=[task for task in cut_at if cut_at[task] <= now], wake_at=min(later, default=inf)
            )
        # However short the deadline, the first tier is started, so that it times out and is not skipped.
        if self._tiers_reached == len(self.lane.tiers) or (tasks and not time_is_left):
            return Orders()
        waiting = [task.excused_until for task in self._last_tier(tasks) if not task.outcome]
        if waiting and now < (hedge_at := max(waiting) + self._settings.hedge_after):
            return Orders(wake_at=hedge_at)
        if self._tiers_reached:
            self._runs.append(self._tier_run(tasks, "hedge" if waiting else "fell_short"))
        self._tiers_reached += 1
        return Orders(start=self.lane.tiers[self._tiers_reached - 1])

    def receipt(self, tasks: Sequence[SourceTask], *, final: bool) -> LaneRun:
        runs = list(self._runs)
        if final and len(runs) < self._tiers_reached:
            runs.append(self._tier_run(tasks, "stop" if self.lane.required is None else "exhausted"))
        return LaneRun(self.lane.name, self.lane.required, self.lane.tiers, tuple(runs))

    def _last_tier(self, tasks: Sequence[SourceTask]) -> list[SourceTask]:
        return [task for task in tasks if task.name in self.lane.tiers[self._tiers_reached - 1]]

    def _tier_run(self, tasks: Sequence[SourceTask], decision: _Decision) -> TierRun:
        asked = tuple(task.name for task in self._last_tier(tasks) if task.was_asked)
        return TierRun(asked, self._health, decision, self._decided_by)
