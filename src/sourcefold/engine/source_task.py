"""One source in one search: its phrasings, its deadline, the filters and its outcome."""

import asyncio
from collections import Counter
from collections.abc import Callable
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from sourcefold.engine.outcome import account, passing, with_unseen_matches
from sourcefold.engine.plan import NAMED, Lane
from sourcefold.limits.rate import BRIEF_WAIT
from sourcefold.model import Outcome, Refusal, Search, SourceError, Terms
from sourcefold.model.jobs import Harvest, Job
from sourcefold.query.arguments import to_query
from sourcefold.query.filters import Filters
from sourcefold.ranking.order import Ballot
from sourcefold.runner.adapter_run import internal_error
from sourcefold.runner.executor import Wrapper
from sourcefold.runner.source_runner import Question, Reply, SourceRunner
from sourcefold.runtime.deadline import Deadline, OwnTimeout, Turns, clock
from sourcefold.text.cleaning import duration

LATE = 1.0
"""A timer that is this late shows that the process was stopped, or too busy to read what had come."""


class Mode(NamedTuple):
    fresh: bool = False
    thorough: bool = False
    """For watches: all that is fetched is checked, and each feed has the whole time."""
    wrapper_for: Callable[[str], Wrapper] | None = None
    """A recorder's. It is called with the source's name, once for each phrasing."""
    answer_timeout: float | None = None
    """For a batch, whose long deadline is for waiting for turns: the time for each answer."""


class SourceTask:
    """Starts when it is made. `work` is done once there is an `outcome`."""

    def __init__(
        self,
        runner: SourceRunner,
        lane: Lane,
        search: Search,
        ends_at: float,
        mode: Mode,
        *,
        queues: bool = False,
        job: Job | None = None,
    ) -> None:
        self.source = runner.source
        self.name = runner.source.name
        self.lane = lane
        self.outcome: Outcome | None = None
        self.ballots: list[Ballot] = []
        self.replies: list[Reply] = []
        self.was_paused = False
        self._runner = runner
        self._search = search
        self._query = to_query(search, self.name)
        if job:
            terms = self._query.terms if isinstance(job, Harvest) else Terms()
            self._query = replace(self._query, terms=terms, job=job)
        self.has_queued = queues
        self._started_at = clock()
        self._turns = Turns(waits=queues or lane.required is None or len(lane.sources) == 1)
        self._deadlines: list[Deadline] = []
        self._asked: list[asyncio.Task[Reply]] = []
        self._stop: asyncio.Future[SourceError] = asyncio.get_running_loop().create_future()
        self.work = asyncio.create_task(self._run(ends_at, mode), eager_start=True)

    @property
    def was_asked(self) -> bool:
        return bool(self._deadlines)

    @property
    def was_sent(self) -> bool:
        """Whether it had its say, from the service or the cache."""
        return bool(self.outcome and self.outcome.status not in ("rejected", "circuit_open", "skipped"))

    @property
    def excused_until(self) -> float:
        """When the lane's timers start for this source: its start, plus any wait for pacing."""
        return self._started_at + max((each.excused for each in self._deadlines), default=0.0)

    @property
    def briefly_excused_until(self) -> float:
        """The same for a lane that has enough, and so does not wait for a service with few turns."""
        return self.excused_until if self.source.rate.min_interval <= BRIEF_WAIT else self._started_at

    @property
    def overdue_after(self) -> float:
        return self._runner.latency.overdue_after

    @property
    def is_queued(self) -> bool:
        return any(each.is_queued for each in self._deadlines)

    @property
    def is_capped(self) -> bool:
        """Whether it was busy, or its allowance is spent."""
        return bool(self.outcome and self.outcome.error) and any(
            reply.error and reply.error.kind in ("quota", "rate_limited") for reply in self.replies
        )

    @property
    def counts(self) -> bool:
        """Whether its hits help to satisfy the lane: not an old answer, nor one to only some phrasings."""
        lacks_a_turn = any(
            isinstance(reply.error, Refusal) and not reply.delivery.hits for reply in self.replies
        )
        return bool(self.outcome and not self.outcome.stale and not lacks_a_turn)

    @property
    def is_cached_now(self) -> bool:
        return bool(self.replies) and all(reply.can_be_cached for reply in self.replies)

    def can_queue(self, time_left: float) -> bool:
        """Whether it lacked only a turn, and one should come in time."""
        failed = [reply for reply in self.replies if reply.error]
        return bool(failed and not self._turns.waits) and all(
            type(reply.error) is Refusal
            and (reply.error.failure.retry_after or inf) < time_left
            and (reply.stale or not reply.delivery.hits)
            for reply in failed
        )

    def expected_wait(self) -> float:
        return self._runner.sender.limiter.expected_wait(len(self._deadlines))

    def again(self, ends_at: float, mode: Mode) -> SourceTask:
        """A task that takes this one's place, and waits for its turn."""
        self._runner.sender.limiter.announce(len(self._deadlines))
        return SourceTask(self._runner, self.lane, self._search, ends_at, mode, queues=True)

    def interrupt(self, error: SourceError) -> None:
        """Stop waiting, and keep the hits that have come. The outcome is set shortly afterwards."""
        if not self._stop.done():
            self._stop.set_result(error)

    def close(self, began: float, *, was_paused: bool) -> None:
        """Call this when the search that `began` then is over, however it ended."""
        self.work.cancel()
        for asked in self._asked:
            if (
                asked.done()
                and not (asked.cancelled() or asked.exception())
                and (doubt := asked.result().doubt)
            ):
                self._runner.settle(doubt, began, was_paused=was_paused)

    async def _run(self, search_ends_at: float, mode: Mode) -> None:
        if reason := self._reason_to_skip():
            self.outcome = Outcome(source=self.name, status="skipped", notes=(reason,))
            return
        own_timeout = self.source.settings.timeout or inf
        ends_at = (
            search_ends_at if mode.answer_timeout else min(search_ends_at, self._started_at + own_timeout)
        )
        deadline = Deadline(
            ends_at, patient=self.lane.required is None, turns=self._turns, thorough=mode.thorough
        )
        deadline.answer_timeout = mode.answer_timeout and min(mode.answer_timeout, own_timeout)
        if mode.thorough and self.source.info.reads_documents:
            # Under one deadline for all, the feeds at the end of a long list would never be read.
            deadline.at, deadline.answer_timeout = inf, ends_at - self._started_at
        questions = [
            Question(
                query, self._search, mode.fresh, mode.wrapper_for(self.name) if mode.wrapper_for else None
            )
            for query in self.source.queries(self._query)
        ]
        self._deadlines = [deadline.copy() for _ in questions]
        self._asked = [
            asyncio.create_task(self._runner.ask(*each, self._stop), eager_start=True)
            for each in zip(questions, self._deadlines, strict=True)
        ]
        timer = asyncio.get_running_loop().call_at(deadline.at, self._time_out, ends_at, search_ends_at)
        try:
            self.replies = await asyncio.gather(*self._asked)
        finally:
            timer.cancel()
        if self._turns.granted and self.is_cached_now and not mode.thorough:
            self._runner.latency.add(clock() - self.excused_until)
        try:
            self.outcome = self._account(questions)
        except Exception as bug:
            failure = internal_error(self.name, bug).failure
            self.outcome = Outcome(source=self.name, status="failed", error=failure)

    def _reason_to_skip(self) -> str | None:
        if not self.source.settings.enabled:
            return "disabled"
        info, types = self.source.info, self._query.types
        if info.kind != "paper" and (types or self._query.open_access):
            return "only sources of papers can filter by type or open access"
        if types and info.types and set(types).isdisjoint(info.types):
            return f"it does not mark any work as {' or '.join(types)}"
        if self.lane.name == NAMED or self.source.info.dated:
            return None
        try:
            filters = Filters(self._query, self.source.adapter.upstream_filters(self._query))
        except Exception:
            return None  # `_account` meets the same bug, and reports it.
        return None if filters.keeps_undated else "it has no dates, and cannot apply this date filter itself"

    def _time_out(self, ends_at: float, search_ends_at: float) -> None:
        self.was_paused = clock() - ends_at > LATE
        waited = f"no answer within {duration(round(ends_at - self._started_at, 2))}; try again, or raise"
        if self.was_paused:
            self.interrupt(SourceError("timeout", "this process was paused or too busy; try again"))
        elif ends_at < search_ends_at:
            self.interrupt(OwnTimeout("timeout", f"{waited} `timeout` under [sources.{self.name}]"))
        else:
            self.interrupt(SourceError("timeout", f"{waited} the timeout"))

    def _account(self, questions: list[Question]) -> Outcome:
        source = self.source
        filters = Filters(self._query, source.adapter.upstream_filters(questions[0].query))
        dropped: Counter[str] = Counter()
        most = None if self._query.job else source.settings.max_results
        lists = [passing(reply.delivery, self.name, filters, dropped)[:most] for reply in self.replies]
        replies = self.replies
        if not self._query.job:  # A job is one page, and whoever asked it sees to the others.
            replies = [reply._replace(delivery=with_unseen_matches(reply.delivery)) for reply in replies]
        self.ballots = [
            Ballot(self.lane.name, source.upstream, source.settings.weight, each) for each in lists
        ]
        return replace(
            account(self.name, replies, [each.query.text for each in questions], sum(map(len, lists))),
            filters=filters.handling(),
            dropped=dict(sorted(dropped.items())),
            elapsed_ms=round((clock() - self._started_at) * 1000),
        )
