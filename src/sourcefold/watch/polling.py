"""Reading a source from its cursor to now, in as many windows as its cap calls for."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta
from math import ceil
from typing import NamedTuple

from msgspec.structs import replace

from sourcefold.engine.core import Engine
from sourcefold.engine.outcome import total_usage
from sourcefold.engine.plan import NAMED, Lane
from sourcefold.engine.source_task import Mode, SourceTask
from sourcefold.model import Failure, Found, Outcome, Search, UsageError
from sourcefold.model.windows import DAY, MINUTE, Window, midnight
from sourcefold.query.arguments import to_query
from sourcefold.runtime.deadline import clock
from sourcefold.text.dates import instant, interval, overlaps, window
from sourcefold.watch.citing import citing_sources, poll_citations
from sourcefold.watch.known_feeds import KnownFeeds
from sourcefold.watch.ledger import Listing
from sourcefold.watch.model import Watch
from sourcefold.watch.planning import PollPlan, plan_polls, to_search
from sourcefold.watch.results import PollResult, arrivals_of, matches
from sourcefold.watch.windows import Cursor, joined

# A watch gets this many times a search's timeout, since nobody waits for it and its pages are large.
_PATIENCE = 3
# A service that ran out of time may manage a narrower window, but is not asked on and on.
_MOST_INCOMPLETE = 3
# The most pages whose pacing is added to the timeout.
_MOST_PACED_PAGES = 20
_SECOND = timedelta(seconds=1)
# Google News is asked with a day to spare at each end, in a time zone of its own.
_NEWS_SLACK = 2 * DAY


class WindowResult(NamedTuple):
    outcome: Outcome
    found: list[Found]
    capped: bool
    """The source may have more for this window."""
    incomplete: bool
    """The service called its own answer incomplete, so a later run should ask again."""
    dates: list[str]
    """The dates of all its hits, inside the window or not."""
    pages: int
    parts_answered: int
    """How many of its feeds answered."""


class Poller:
    """Runs watches side by side. They take turns at each service, so that no queue eats a deadline."""

    def __init__(self, engine: Engine, now: datetime, timeout: float | None) -> None:
        self._engine = engine
        self._now = now
        self._timeout = timeout
        self._turns: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def poll(
        self, watch: Watch, cursors: Mapping[str, Cursor], listings: Mapping[str, Listing]
    ) -> list[PollResult]:
        try:
            plans = [] if watch.cites else plan_polls(watch, self._engine, self._now)
            citing = citing_sources(watch, self._engine, self._now) if watch.cites else []
        except UsageError as error:
            # The configuration has changed since the watch was added. The other watches go on.
            failure = Failure("invalid_request", str(error))
            return [PollResult(Outcome(source="plan", status="failed", error=failure))]
        timeout = self._timeout or watch.timeout or _PATIENCE * self._engine.settings.timeout
        search = to_search(watch, self._now)
        fresh_cursor = Cursor(since=min(window(watch.since, None, self._now)[0] or self._now, self._now))

        def cursor_of(name: str) -> Cursor:
            return cursors.get(name, fresh_cursor).as_of(self._now, fresh_cursor)

        if citing:
            own = {name: cursor_of(name) for name in citing}
            return await poll_citations(watch, self._engine, self._now, own, timeout)

        async def read(plan: PollPlan) -> PollResult:
            source = plan.source
            async with self._turns[source.rate_key]:
                known = KnownFeeds(source.name, listings) if plan.reads_whole_feeds else None
                poll = _SourcePoll(self._engine, plan, search, timeout, known)
                return await poll.read(cursor_of(source.name))

        return await asyncio.gather(*map(read, plans))


class _SourcePoll:
    def __init__(
        self, engine: Engine, plan: PollPlan, search: Search, timeout: float, known: KnownFeeds | None
    ) -> None:
        self._known = known
        self._plan = plan
        self._search = search
        self._engine = engine
        self._timeout = timeout
        self._now = search.searched_at
        self._answers: list[WindowResult] = []
        self._notes: list[str] = []
        self._step = DAY
        self._is_news = plan.source.info.kind == "news"

    async def read(self, cursor: Cursor) -> PollResult:
        plan, now = self._plan, self._now
        if plan.look_back is None:
            outcome = (await self._ask(None)).outcome
            return self._result(outcome, cursor, replace(cursor, checked=now), [])
        # The first look-back shows what was already there, so that later it is not taken for new.
        behind = min(cursor.checked or now, now) - plan.look_back
        start = midnight(behind if cursor.checked else min(behind, cursor.since))
        stack = [Window(start, midnight(now) + DAY)]
        capped = await self._work_through(stack, plan.windows)
        outcome = self._answers[-1].outcome
        if (capped or stack) and self._incomplete and not (outcome.error or plan.only_best):
            # This is no gap: the cursor stays, and the next run asks again.
            reason = "; ".join(self._incomplete[0].outcome.notes)
            outcome, capped = replace(outcome, status="failed", error=Failure("unavailable", reason)), []
        if outcome.error:
            return self._result(outcome, cursor, cursor, capped)
        unread = capped + stack
        origin = cursor.origin or min(max([start, *(gap.end for gap in unread)]), cursor.since)
        moved = replace(cursor, checked=now, origin=origin, newest=self._newest(cursor))
        if plan.reviewed and origin < start:
            moved = replace(moved, to_review=await self._review(cursor, Window(origin, start)))
        return self._result(outcome, cursor, moved, unread)

    @property
    def _incomplete(self) -> list[WindowResult]:
        return [answer for answer in self._answers if answer.incomplete]

    def _result(self, last: Outcome, cursor: Cursor, moved: Cursor, unread: list[Window]) -> PollResult:
        arrivals = arrivals_of(
            (each for answer in self._answers for each in answer.found),
            cursor,
            dated=bool(self._plan.look_back),
        )
        gaps = [] if self._plan.only_best else [gap for gap in joined(unread) if gap.end > cursor.since]
        answered = not last.error and last.status != "skipped"
        count, listings = (
            self._known.tally(each.found for each in arrivals) if self._known else (len(arrivals), {})
        )
        outcome, parts = self._outcome(last, count), self._answers[0].parts_answered
        return PollResult(outcome, arrivals, tuple(gaps), moved if answered else cursor, parts, listings)

    def _newest(self, cursor: Cursor) -> datetime | None:
        days = (interval(date)[0] for answer in self._answers for date in answer.dates)
        return max((day for day in (cursor.newest, *days) if day and day <= self._now), default=None)

    async def _review(self, cursor: Cursor, past: Window) -> tuple[Window, ...]:
        """Read a little more of the past, where a revision or a retraction keeps its work's old date."""
        stack = list(cursor.to_review) or [past]
        await self._work_through(stack, self._plan.reviewed)
        if error := self._answers[-1].outcome.error:
            self._notes.append(f"older works were not checked for changes this time: {error.message}")
        return tuple(stack)

    async def _work_through(self, stack: list[Window], most: int) -> list[Window]:
        """Ask about the windows, newest first, and return those that stay capped. The rest stay stacked."""
        gaps = []
        for _ in range(most):
            if not stack or sum(each.pages for each in self._answers) >= self._plan.pages:
                break
            answer = await self._ask(stack[-1])
            if answer.outcome.error or (answer.incomplete and len(self._incomplete) >= _MOST_INCOMPLETE):
                break
            asked = stack.pop()
            if not answer.capped:
                continue
            # Splitting is no use where the service ignores the window, and each request may take seconds.
            inside = self._share_inside(asked, answer.dates)
            repeated = any(answer.dates == earlier.dates for earlier in self._answers[:-1])
            ignored = inside < 0.5 if repeated else not inside
            halves = [] if ignored else self._halves(asked, answer)
            stack += halves
            gaps += [] if halves else [asked]
            if repeated and not inside:
                break
        return gaps

    def _share_inside(self, asked: Window, dates: list[str]) -> float:
        slack = _NEWS_SLACK if self._is_news else timedelta()
        end = asked.end + slack if asked.end <= self._now else None
        return sum(overlaps(date, asked.start - slack, end) for date in dates) / len(dates) if dates else 1.0

    def _halves(self, asked: Window, answer: WindowResult) -> list[Window]:
        # News is filtered by the day, whatever its dates show.
        if answer.dates and not self._is_news and all("T" in date for date in answer.dates):
            self._step = MINUTE
        return asked.halves(DAY) or asked.halves(self._step)

    async def _ask(self, asked: Window | None) -> WindowResult:
        # Journals date their issues ahead, so the newest window is left open.
        until = None
        if asked and asked.end <= self._now:
            # arXiv cuts a bound to its minute, which would leave a hole before the next window.
            until = asked.end if self._step < DAY else asked.end - _SECOND
        search = replace(self._search, since=asked and instant(asked.start), until=until and instant(until))
        # A part of a window must not bring back the unmatched hits that the whole was cleared of.
        sift = bool(self._answers)
        answer = await _ask_window(self._engine, self._plan, search, self._timeout, self._known, sift=sift)
        self._answers.append(answer)
        # A cut-off that narrower windows can make up for is not the reader's concern.
        if not (answer.outcome.truncated and self._plan.windows > 1):
            self._notes += answer.outcome.notes
        return answer

    def _outcome(self, last: Outcome, count: int) -> Outcome:
        """One for all the windows. `last` is that of the last one that was due."""
        outcomes = [answer.outcome for answer in self._answers]
        status = last.status
        if last.error and (count or last is not outcomes[0]):
            status = "partial"
        elif not last.error and status != "skipped":
            status = "ok" if count else "empty"
        cut = self._plan.only_best and self._answers[0].capped
        if cut:
            self._notes.append("it ranks without end, so only its best results are watched")
        return replace(
            outcomes[0],
            status=status,
            count=count,
            error=last.error,
            failed_parts=last.failed_parts,
            dropped=dict(sum((Counter(outcome.dropped) for outcome in outcomes), Counter[str]())),
            truncated=cut,
            notes=tuple(dict.fromkeys(self._notes)),
            elapsed_ms=sum(outcome.elapsed_ms for outcome in outcomes),
            usage=total_usage([outcome.usage for outcome in outcomes if outcome.usage]),
        )


async def _ask_window(
    engine: Engine, plan: PollPlan, search: Search, timeout: float, known: KnownFeeds | None, *, sift: bool
) -> WindowResult:
    """A loose source's hits that lack the query's words are left out if it fills its page, or with `sift`."""
    search = replace(search, limit=plan.cap, newest_first=not plan.only_best)
    query = to_query(search, plan.source.name)
    queries = plan.source.queries(query)
    capacity = max(queries[0].limit, queries[0].page_size)
    pages = len(queries) * min(ceil(capacity / queries[0].page_size), _MOST_PACED_PAGES)
    # The wait for a turn is ours, and must not use up the time that the service has to answer.
    task = await _ask_source(engine, plan, search, timeout + pages * plan.source.rate.min_interval, known)
    outcome = task.outcome
    assert outcome is not None
    found: list[Found] = []
    capped = False
    dropped = Counter(outcome.dropped) + (known.dropped if known else Counter())
    for reply, ballot in zip(task.replies, task.ballots, strict=False):
        hits = reply.delivery.hits
        full = len(hits) + sum(reply.delivery.dropped.values()) >= capacity
        # A loose source always has more to give, so its last hits show better whether more would match.
        capped |= reply.delivery.transient or (outcome.truncated and not (plan.loose and full))
        kept = ballot.found
        if plan.loose and (full or sift):
            kept = [each for each in kept if matches(each.hit, query)]
            dropped["not_matching"] += len(ballot.found) - len(kept)
            # The best come first, so the matches have run out if they are few or the last tenth has none.
            tail = hits[len(hits) * 9 // 10 :]
            full = full and 2 * len(hits) >= capacity and any(matches(hit, query) for hit in tail)
        found += kept
        capped |= full
    dates = [hit.published for reply in task.replies for hit in reply.delivery.hits if hit.published]
    read = sum(ceil(len(reply.delivery.hits) / queries[0].page_size) or 1 for reply in task.replies)
    parts = sum(reply.delivery.parts_answered for reply in task.replies)
    incomplete = any(reply.delivery.transient for reply in task.replies)
    return WindowResult(
        replace(outcome, dropped=dict(+dropped)), found, capped, incomplete, dates, read, parts
    )


async def _ask_source(
    engine: Engine, plan: PollPlan, search: Search, timeout: float, known: KnownFeeds | None
) -> SourceTask:
    """The finished task. The source is asked afresh, all that it gives is checked, and none merged."""
    began, lane = clock(), Lane(NAMED, ((plan.source.name,),))
    mode = Mode(fresh=True, thorough=True, wrapper_for=(lambda _: known.around) if known else None)
    task = SourceTask(engine.runners.of(plan.source), lane, search, began + timeout, mode)
    try:
        await task.work
    finally:
        task.close(began, was_paused=task.was_paused)
    return task
