"""A run's findings as a report."""

from collections.abc import Sequence

from msgspec.structs import asdict, replace

from sourcefold.engine.search_run import SearchRun
from sourcefold.evidence.explaining import only_stopped
from sourcefold.evidence.receipts import make_receipt
from sourcefold.model import LaneRun, Outcome, Status, Work
from sourcefold.ranking.diversity import health, visible_top
from sourcefold.ranking.order import Ranking
from sourcefold.report import Report


def rank(run: SearchRun) -> Ranking:
    return Ranking(
        run.pool(),
        run.search.searched_at,
        k=run.settings.ranking.rrf_k,
        score_weight=run.settings.ranking.score_weight,
        lane_weights={lane.name: lane.weight for lane in run.lanes},
        newest_first=run.search.newest_first or not run.query.terms.groups,
    )


def top_works(run: SearchRun, ranking: Ranking, order: Sequence[int]) -> list[Work]:
    required = {lane.name: lane.required for lane in run.lanes if lane.required}
    shown = visible_top([ranking.candidates[at] for at in order], run.search.limit, required)
    return [ranking.work(order[place]) for place in shown]


def make_report(run: SearchRun, ranking: Ranking, results: list[Work]) -> Report:
    outcomes = run.outcomes()
    lanes = tuple(_with_health(lane, ranking) for lane in run.lane_runs())
    deliveries = [reply.delivery for errand in run.errands for reply in errand.replies]
    report = Report(
        query=run.search,
        status=_status(bool(results), outcomes, lanes, _made_up_for(run, results)),
        results=results,
        outcomes=outcomes,
        pending=run.pending,
        answers=list(dict.fromkeys(answer for each in deliveries for answer in each.answers)),
        images=list(dict.fromkeys(image for each in deliveries for image in each.images)),
    )
    return replace(report, receipt=make_receipt(asdict(report), lanes))


def _with_health(lane: LaneRun, ranking: Ranking) -> LaneRun:
    """A lane without requirements is never judged on the way, so its health is taken at the end."""
    if lane.required or not lane.run:
        return lane
    found = health([each for each in ranking.candidates if lane.lane in each.lanes])
    return replace(lane, run=(replace(lane.run[0], health=found),))


def _made_up_for(run: SearchRun, results: list[Work]) -> set[str]:
    """The sources that merely stopped paging short of the limit, if the list is full all the same."""
    limit = run.search.limit
    return {
        errand.name
        for errand in run.errands
        if len(results) >= limit
        and errand.outcome
        and only_stopped(errand.outcome)
        and any(len(ballot.found) < limit for ballot in errand.ballots)
        # These did not search all that they were asked to, so the best may be missing.
        and not (errand.binding.info.can_list or any(reply.delivery.transient for reply in errand.replies))
    }


def _status(
    has_results: bool, outcomes: list[Outcome], lanes: Sequence[LaneRun], excused: set[str]
) -> Status:
    troubled = {outcome.source for outcome in outcomes if outcome.fell_short} - excused
    if not has_results:
        looked = any(outcome.status in ("ok", "empty") for outcome in outcomes)
        return "empty" if looked and not troubled else "failed"
    for lane in lanes:
        satisfied = lane.required is not None and any(tier.decision == "stop" for tier in lane.run)
        if not satisfied and any(name in troubled for tier in lane.tiers for name in tier):
            return "partial"
    return "ok"
