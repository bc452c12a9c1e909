"""One lane's decisions: when its next tier starts, whether it waits for a turn, and whom it cuts off.

A lane first asks the sources that can be asked now, tier by tier. If it is still short, it queues at the
busy source whose turn comes first, and at one at a time.
"""

from collections.abc import Callable, Sequence
from math import inf
from typing import Literal, NamedTuple

from msgspec.structs import replace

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
    queue: SourceTask | None = None
    """A task that was refused a turn, to be started again and wait for one."""
    cut: Sequence[SourceTask] = ()
    wake_at: float = inf
    """When to ask again, if no source answers before then."""


class Cascade:
    """It only decides, and `SearchRun` acts. `tasks` are always those of this lane that have started.

    `served_by` are the sources whose answers, perhaps still cached, satisfied the same search before.
    A `complete` lane waits for a second index, where another would make do with one.
    """

    def __init__(
        self,
        lane: Lane,
        settings: CascadeSettings,
        stop: Stop | None,
        served_by: tuple[str, ...] = (),
        *,
        has_quota: Callable[[str], bool],
        complete: bool,
    ) -> None:
        self.lane = lane
        self._settings = settings
        self._stop = stop
        self._served_by = served_by
        self._complete = complete
        self._has_quota = has_quota
        others = (tuple(name for name in tier if name not in served_by) for tier in lane.tiers)
        self._tiers_left = [tier for tier in (served_by, *others) if tier]
        self._rounds: list[tuple[str, ...]] = []
        self._runs: list[TierRun] = []
        self._judged: list[SourceTask] = []
        self._health = Health()
        self._decided_by: Literal["structural", "caller"] = "structural"
        self._satisfied_at: float | None = None

    @property
    def is_short(self) -> bool:
        return self.lane.required is not None and self._satisfied_at is None

    @property
    def is_stalled(self) -> bool:
        """Short of its requirements, with nothing left to do but wait."""
        return self.is_short and not self._tiers_left

    def must_judge(self, answered: list[SourceTask]) -> bool:
        return self.is_short and answered != self._judged

    def judge(
        self, now: float, tasks: Sequence[SourceTask], answered: list[SourceTask], found: list[Candidate]
    ) -> None:
        """Decide whether what the `answered` tasks have `found` is enough."""
        assert self.lane.required is not None
        self._judged, self._health = answered, health(found)
        verdict = None
        if self._stop:
            works = tuple(each.work for each in found)
            verdict = self._stop(LaneState(self.lane.name, self.lane.required, self._health, works))
        self._decided_by = "structural" if verdict is None else "caller"
        from_cache = tuple(task.name for task in answered if task.outcome and task.outcome.cached)
        is_repeat = bool(self._served_by) and from_cache == self._served_by
        if verdict or (verdict is None and (is_repeat or not self._health.shortfall(self.lane.required))):
            self._be_satisfied(now, tasks)

    def advance(self, now: float, tasks: Sequence[SourceTask], *, time_left: float) -> Orders:
        if self._satisfied_at is not None:
            return self._cut_offs(now, tasks, self._satisfied_at)
        # However short the deadline, the first tier is started, so that it times out and is not skipped.
        if tasks and time_left <= 0:
            return Orders()
        due = [task.excused_until + self._hedge_after(task) for task in tasks if not task.outcome]
        expected = [at for at in due if at > now]
        if expected and (not self._tiers_left or self._may_be_enough(tasks, len(expected))):
            return Orders(wake_at=max(expected))
        busy = [task for task in tasks if task.can_queue(time_left)] if self.is_short else []
        if self._makes_do_with_one(tasks) and not (self._complete and busy and self.lane.name != "web"):
            self._be_satisfied(now, tasks)
            return self._cut_offs(now, tasks, now)
        if not (self._tiers_left or busy):
            return Orders()
        if self._rounds:
            self._runs.append(self._tier_run(tasks, "hedge" if len(due) > len(expected) else "fell_short"))
        earliest = min(busy, key=SourceTask.expected_wait, default=None)
        if earliest and (not self._tiers_left or self._would_rather_wait(earliest, time_left)):
            self._rounds.append((earliest.name,))
            return Orders(queue=earliest)
        self._rounds.append(self._tiers_left.pop(0))
        return Orders(start=self._rounds[-1])

    def receipt(self, tasks: Sequence[SourceTask], *, final: bool) -> LaneRun:
        runs = list(self._runs)
        if final and len(runs) < len(self._rounds):
            runs.append(self._tier_run(tasks, "stop" if self.lane.required is None else "exhausted"))
        return LaneRun(self.lane.name, self.lane.required, self.lane.tiers, tuple(runs))

    def _would_rather_wait(self, busy: SourceTask, time_left: float) -> bool:
        """A daily allowance is not spent to save a wait, and a batch does not draw a web engine's block."""
        is_in_time = busy.expected_wait() + busy.overdue_after < time_left
        is_scarce = all(map(self._has_quota, self._tiers_left[0]))
        return is_in_time and (is_scarce or (self._complete and self.lane.name == "web"))

    def _be_satisfied(self, now: float, tasks: Sequence[SourceTask]) -> None:
        self._satisfied_at = now
        self._runs.append(self._tier_run(tasks, "stop"))

    def _cut_offs(self, now: float, tasks: Sequence[SourceTask], since: float) -> Orders:
        """A source that still waits for its first turn gets no grace, and leaves the turn to others."""
        cut_at = {
            task: since if task.is_queued else max(since, task.briefly_excused_until) + self._settings.grace
            for task in tasks
            if not task.outcome
        }
        later = [at for at in cut_at.values() if at > now]
        return Orders(cut=[task for task in cut_at if cut_at[task] <= now], wake_at=min(later, default=inf))

    def _hedge_after(self, task: SourceTask) -> float:
        return task.overdue_after if self._settings.hedge_after is None else self._settings.hedge_after

    def _may_be_enough(self, tasks: Sequence[SourceTask], expected: int) -> bool:
        """Whether the sources that are `expected` to answer could spare the next tier."""
        all_were_asked = all(task.was_sent or not task.outcome for task in self._last_round(tasks))
        if all_were_asked or self._stop or self.lane.required is None or self._are_the_rest_capped(tasks):
            return True
        return self._health.upstreams + expected >= self.lane.required.upstreams

    def _makes_do_with_one(self, tasks: Sequence[SourceTask]) -> bool:
        """Whether a good list from one index will do, since other sources are busy or capped."""
        if not (self.lane.one_will_do and self.lane.required and self._decided_by == "structural"):
            return False
        if self._health.shortfall(replace(self.lane.required, upstreams=1)):
            return False
        has_waited = any(task.has_queued for task in tasks)
        has_run_out = not self._tiers_left and any(task.is_capped for task in tasks)
        return has_waited or has_run_out or self._are_the_rest_capped(tasks)

    def _are_the_rest_capped(self, tasks: Sequence[SourceTask]) -> bool:
        """Only on the web, whose later tiers have small allowances and block a caller who asks often."""
        short = [task for task in self._last_round(tasks) if task.outcome and task.outcome.fell_short]
        is_web = self.lane.one_will_do and self.lane.name == "web"
        return is_web and bool(short) and all(task.is_capped for task in short)

    def _last_round(self, tasks: Sequence[SourceTask]) -> list[SourceTask]:
        return [task for task in tasks if task.name in self._rounds[-1]]

    def _tier_run(self, tasks: Sequence[SourceTask], decision: _Decision) -> TierRun:
        asked = tuple(task.name for task in self._last_round(tasks) if task.was_asked)
        return TierRun(asked, self._health, decision, self._decided_by)
