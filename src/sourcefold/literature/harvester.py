"""Fetching all of one source's matches, in as many windows and pages as its caps call for."""

import asyncio
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime
from itertools import pairwise

from msgspec.structs import replace

from sourcefold.engine.jobs import JobResult
from sourcefold.engine.outcome import combined
from sourcefold.evidence.explaining import removed_by_filters
from sourcefold.literature.inquiry import Inquiry, is_down
from sourcefold.literature.saved_pages import Pending, SavedPages
from sourcefold.model import Failure, Outcome
from sourcefold.model.jobs import Harvest
from sourcefold.model.windows import DAY, Window, midnight
from sourcefold.text.dates import window

# While one page is read and saved, the next already waits for its turn.
_PAGES_AT_ONCE = 3
# The seconds before each further try, after the quick retries that every request gets.
_RETRY_WAITS = (1.0, 4.0, 16.0)
_LONGEST_WAIT = 120.0
# No service has older records, and journals date their issues less far ahead.
_EARLIEST, _AHEAD = datetime(1600, 1, 1, tzinfo=UTC), 3 * 365 * DAY
# Most records are recent, so the first windows end so many years ago, and do not halve four centuries.
_FIRST_ENDS = (30, 14, 6, 2)


class Harvester:
    def __init__(
        self, inquiry: Inquiry, name: str, saved: SavedPages, counted: Outcome | None, retrieved: int
    ) -> None:
        self.name = name
        self.retrieved = retrieved
        self._inquiry = inquiry
        self._saved = saved
        self._so_far = counted
        """The outcome of the count, with that of each saved page added."""
        self._failed: Outcome | None = None
        self._is_down = False
        self._asked: set[Harvest] = set()
        self._queue: deque[Pending] = deque()
        harvesting = inquiry.adapter(name).harvesting
        assert harvesting
        self._harvesting = harvesting

    @property
    def is_finished(self) -> bool:
        return not (self._failed or self._saved.pending(self.name))

    @property
    def counted(self) -> Outcome:
        """As it stands, with the total, or why there is none."""
        outcome = self._so_far or self._failed
        assert outcome
        return outcome

    @property
    def remarks(self) -> str:
        outcome = self.counted
        if outcome.error:
            return outcome.error.message
        left = (outcome.total or 0) - self.retrieved - sum(outcome.dropped.values())
        cost = self._inquiry.adapter(self.name).harvest_cost(left) if left > 0 else ""
        return "; ".join(filter(None, (cost, *outcome.notes)))

    async def count(self) -> None:
        if self._so_far:
            return
        result = await self._inquiry.ask(self.name, Harvest(count_only=True))
        outcome = replace(result.outcome, dropped={}, truncated=False, count=0)
        if outcome.status == "skipped":
            # It is no shortfall that a source has no works of the type asked for, or is turned off.
            self._so_far = replace(outcome, truncated=result.task.was_asked)
        elif outcome.error or outcome.total is None:
            reason = Failure("unavailable", "; ".join(outcome.notes) or "it gave no total", True)
            self._failed = outcome if outcome.error else replace(outcome, status="failed", error=reason)
        else:
            self._so_far = outcome
            first = self._narrower(None, outcome.total) or [Harvest()]
            self._saved.save(outcome, (), None, first if outcome.total else ())

    async def fetch(self, on_page: Callable[[], None]) -> None:
        self._queue += self._saved.pending(self.name)
        running: set[asyncio.Task[None]] = set()
        try:
            while running or self._queue:
                while self._queue and len(running) < _PAGES_AT_ONCE:
                    running.add(asyncio.create_task(self._fetch(*self._queue.popleft())))
                done, running = await asyncio.wait(running, return_when="FIRST_COMPLETED")
                for task in done:
                    task.result()
                if self._is_down:
                    self._queue.clear()
                on_page()
        finally:
            for task in running:
                task.cancel()
            await asyncio.gather(*running, return_exceptions=True)

    def outcome(self) -> Outcome:
        outcome = self.counted
        if outcome.status == "skipped":
            return replace(outcome, status="partial") if outcome.truncated else outcome
        if outcome.total is None:
            return outcome
        error = self._failed.error if self._failed else None
        missing = outcome.total - self.retrieved - removed_by_filters(outcome)
        shortfall = [f"{missing:,} of its {outcome.total:,} matches were not retrieved"] * (missing > 0)
        return replace(
            outcome,
            status="partial" if shortfall or error else "ok" if self.retrieved else "empty",
            count=self.retrieved,
            error=error,
            truncated=bool(shortfall),
            notes=(*outcome.notes, *shortfall),
        )

    async def _fetch(self, id: int, job: Harvest) -> None:
        self._asked.add(job)
        result = await self._ask(job)
        if result.outcome.error or result.is_incomplete:
            # The page stays pending, so that the next run asks for it again.
            reason = Failure("unavailable", "; ".join(result.outcome.notes), True)
            self._failed = result.outcome if result.outcome.error else replace(result.outcome, error=reason)
            self._is_down |= is_down(result.outcome)
            self.retrieved += self._saved.save(self.counted, result.found, None, ())[0]
            return
        narrower = [] if job.cursor else self._narrower(job.window, result.outcome.total or 0)
        if not narrower:
            self._so_far = combined([self.counted, result.outcome])
        pages = (replace(job, cursor=cursor) for cursor in result.cursors)
        # A service that repeats a cursor would otherwise be asked without end.
        following = narrower or [page for page in pages if page not in self._asked]
        added, pending = self._saved.save(self.counted, () if narrower else result.found, id, following)
        self.retrieved += added
        self._queue += pending

    async def _ask(self, job: Harvest) -> JobResult:
        result = await self._inquiry.ask(self.name, job)
        for wait in _RETRY_WAITS:
            error = result.outcome.error
            if not (error.transient and error.kind != "quota" if error else result.is_incomplete):
                break
            if (wait := max(wait, (error and error.retry_after) or 0)) > _LONGEST_WAIT:
                break
            await asyncio.sleep(wait)
            result = await self._inquiry.ask(self.name, job)
        return result

    def _narrower(self, asked: Window | None, total: int) -> list[Harvest]:
        """The jobs that take the place of one with more matches than the service gives, if there are any."""
        if total <= (self._harvesting.cap or total):
            return []
        if asked is None:
            search = self._inquiry.search
            since, until = window(search.since, search.until, search.searched_at)
            today = midnight(search.searched_at)
            end = midnight(min(until or today + _AHEAD, today + _AHEAD)) + DAY
            asked = Window(midnight(max(since or _EARLIEST, _EARLIEST)), end)
            cuts = (today - years * 365 * DAY for years in _FIRST_ENDS)
            if inner := [cut for cut in cuts if asked.start < cut < end]:
                return [Harvest(Window(*ends)) for ends in pairwise([asked.start, *inner, end])][::-1]
        halves = asked.halves(DAY) or asked.halves(self._harvesting.shortest_window)
        return [Harvest(half) for half in reversed(halves)]
