"""One source's share of one search."""

import asyncio
from collections import Counter
from collections.abc import Callable
from copy import copy
from math import inf

from msgspec.structs import replace

from sourcefold.engine.outcome import account, passing
from sourcefold.model import (
    Outcome,
    Query,
    Search,
    SourceError,
)
from sourcefold.query.filters import Filters
from sourcefold.ranking.order import Ballot
from sourcefold.runner.driver import internal_error
from sourcefold.runner.leg import Leg, Reply
from sourcefold.runner.source_runner import SourceRunner
from sourcefold.runner.track import Track
from sourcefold.runtime.deadline import Deadline, clock
from sourcefold.text.cleaning import duration


class SourceTask:
    def __init__(self, station: SourceRunner, lane: str, search: Search, query: Query) -> None:
        self.binding = station.binding
        self.name = station.binding.name
        self.outcome: Outcome | None = None
        self.ballots: list[Ballot] = []
        self.replies: list[Reply] = []
        self.started_at: float | None = None
        self.deadline = inf
        self._station = station
        self._lane = lane
        self._search = search
        self._query = query
        self._legs: list[Leg] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._own_timeout = False

    @property
    def running(self) -> bool:
        return self.started_at is not None and self.outcome is None

    @property
    def excused_until(self) -> float:
        """When it started, for the lane's timers: a wait for pacing is not held against it."""
        return (self.started_at or 0.0) + max((leg.paced for leg in self._legs), default=0.0)

    def start(
        self,
        deadline: float,
        on_finish: Callable[[], None],
        *,
        patient: bool,
        fresh: bool,
        thorough: bool,
        tracks: Callable[[str], Track] | None,
    ) -> None:
        self.started_at = now = clock()
        self.deadline = min(deadline, now + (self.binding.settings.timeout or inf))
        self._own_timeout = self.deadline < deadline
        schedule = Deadline(self.deadline, patient, thorough)
        if thorough and self.binding.info.reads_documents:
            # Under one deadline for all, the feeds at the end of a long list would never be read.
            schedule = Deadline(inf, patient, thorough, answer_timeout=self.deadline - now)
            self.deadline = inf
        self._legs = [
            Leg(self._station, query, self._search, fresh=fresh, track=tracks(self.name) if tracks else None)
            for query in self.binding.queries(self._query)
        ]
        if problem := self.binding.key_problem():
            self.interrupt(problem)
            return

        async def run(leg: Leg) -> None:
            await leg.run(copy(schedule))
            if self._finish_if_answered():
                on_finish()

        if not self._finish_if_answered():
            self._tasks = [
                self._station.background.start(run(leg), expendable=True)
                for leg in self._legs
                if not leg.reply
            ]

    def skip(self, reason: str) -> None:
        self.outcome = Outcome(source=self.name, status="skipped", notes=(reason,))

    def settle_doubts(self, began: float, *, was_paused: bool) -> None:
        for leg in self._legs:
            leg.settle_doubt(began, was_paused=was_paused)

    def time_out(self) -> None:
        waited = duration(round(self.deadline - (self.started_at or 0.0), 2))
        setting = f"`timeout` under [sources.{self.name}]" if self._own_timeout else "the timeout"
        self.interrupt(SourceError("timeout", f"no answer within {waited}; try again, or raise {setting}"))

    def interrupt(self, error: SourceError) -> None:
        for leg in self._legs:
            leg.end(error, own_timeout=self._own_timeout and clock() >= self.deadline)
        self.cancel()
        self._finish_if_answered()

    def cancel(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _finish_if_answered(self) -> bool:
        replies = [leg.reply for leg in self._legs if leg.reply]
        if self.outcome or len(replies) < len(self._legs):
            return False
        self.replies = replies
        try:
            self.outcome = self._account(replies)
        except Exception as bug:
            self.outcome = Outcome(
                source=self.name, status="failed", error=internal_error(self.name, bug).failure
            )
        return True

    def _account(self, replies: list[Reply]) -> Outcome:
        settings = self.binding.settings
        filters = Filters(self._query, self.binding.source.upstream_filters(self._legs[0].query))
        dropped: Counter[str] = Counter()
        lists = [
            passing(reply.delivery, self.name, filters, dropped)[: settings.max_results] for reply in replies
        ]
        self.ballots = [Ballot(self._lane, self.binding.upstream, settings.weight, found) for found in lists]
        return replace(
            account(self.name, replies, [leg.query.text for leg in self._legs], sum(map(len, lists))),
            filters=filters.handling(),
            dropped=dict(sorted(dropped.items())),
            elapsed_ms=round((clock() - (self.started_at or 0.0)) * 1000),
        )
