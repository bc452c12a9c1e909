"""Asking one source one job, such as a look-up or a page of citations, through its runner."""

from typing import NamedTuple

from sourcefold.engine.plan import NAMED, Lane
from sourcefold.engine.source_task import Mode, SourceTask
from sourcefold.model import Delivery, Found, Outcome, Search
from sourcefold.model.jobs import Job
from sourcefold.runner.source_runner import SourceRunner
from sourcefold.runtime.deadline import clock

# The seconds that a job may spend waiting for turns. A longer pause is a spent allowance.
_LONGEST_QUEUE = 120.0


class JobResult(NamedTuple):
    outcome: Outcome
    found: list[Found]
    cursors: tuple[str, ...]
    """Those of the pages that follow."""
    is_incomplete: bool
    """The service said that its answer lacks a part, which it may give if asked again."""
    task: SourceTask


async def ask_job(runner: SourceRunner, search: Search, job: Job, mode: Mode, ends_at: float) -> JobResult:
    """`search` has the query and filters, and `mode.answer_timeout` the seconds for each answer."""
    began, lane = clock(), Lane(NAMED, ((runner.source.name,),))
    ends_at = min(ends_at, began + _LONGEST_QUEUE + (mode.answer_timeout or 0))
    task = SourceTask(runner, lane, search, ends_at, mode, job=job)
    try:
        await task.work
    finally:
        task.close(began, was_paused=task.was_paused)
    assert task.outcome is not None
    found = [each for ballot in task.ballots for each in ballot.found]
    delivery = task.replies[0].delivery if task.replies else Delivery(fetched_at="")
    return JobResult(task.outcome, found, delivery.cursors, delivery.transient, task)
