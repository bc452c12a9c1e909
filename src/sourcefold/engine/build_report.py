"""From a search's findings to its report: rank → rerank → cut → read. A replay takes the same stages."""

from collections.abc import Awaitable, Callable, Sequence

from msgspec.structs import asdict, replace

from sourcefold.config.settings import Settings
from sourcefold.engine.plan import first_sources
from sourcefold.engine.rerank import Reranking, Stage, phrasings
from sourcefold.engine.search_run import Findings
from sourcefold.evidence.explaining import only_stopped
from sourcefold.evidence.receipts import make_receipt
from sourcefold.model import LaneRun, Outcome, Status, Work
from sourcefold.query.parser import parse
from sourcefold.ranking.diversity import health, visible_top
from sourcefold.ranking.order import Ranking
from sourcefold.report import Report
from sourcefold.runtime.tasks import in_thread

# More candidates than this take long enough to rank that other searches would notice.
_RANKED_ON_THE_LOOP = 200
LEFT_OUT_OF_A_REPEAT = "the sources that served this search before were enough"


async def build_report(
    findings: Findings,
    settings: Settings,
    rerank: Stage | None = None,
    read: Callable[[list[Work]], Awaitable[list[Work]]] | None = None,
) -> Report:
    search = findings.search
    # Taken before the first wait, since a stream's sources go on answering.
    pending = [task.name for task in findings.tasks if not task.outcome]
    outcomes = _outcomes(findings, settings, final=not pending)
    deliveries = [reply.delivery for task in findings.tasks for reply in task.replies]
    is_small = len(findings.pool.candidates) <= _RANKED_ON_THE_LOOP
    ranking = _ranked(findings, settings) if is_small else await in_thread(_ranked, findings, settings)
    reranking = await rerank(ranking) if rerank else Reranking()
    order = _reordered(ranking, reranking)
    required = {lane.name: lane.required for lane in findings.lanes if lane.required}
    unfit = {place for place, at in enumerate(order) if ranking.is_off_topic(at)}
    shown = visible_top([ranking.candidates[at] for at in order], search.limit, required, unfit)
    results = [ranking.work(order[place]) for place in shown]
    if read:
        results = await read(results)
    lanes = tuple(_with_health(lane, ranking) for lane in findings.lane_runs)
    report = Report(
        query=search,
        status=_status(bool(results), outcomes, lanes, _made_up_for(findings, results)),
        results=results,
        outcomes=outcomes,
        pending=pending,
        notes=[reranking.note] if reranking.note else [],
        answers=list(dict.fromkeys(answer for each in deliveries for answer in each.answers)),
        images=list(dict.fromkeys(image for each in deliveries for image in each.images)),
    )
    return replace(report, receipt=make_receipt(asdict(report), lanes))


def _ranked(findings: Findings, settings: Settings) -> Ranking:
    search = findings.search
    return Ranking(
        findings.pool,
        search.searched_at,
        k=settings.ranking.rrf_k,
        score_weight=settings.ranking.score_weight,
        lane_weights={lane.name: lane.weight for lane in findings.lanes},
        newest_first=search.newest_first or not (parse(search.text).terms.wanted or search.native),
        phrasings=phrasings(search),
        text_weight=settings.ranking.text_weight,
    )


def _reordered(ranking: Ranking, reranking: Reranking) -> list[int]:
    # A replay may read the recorded responses into other works than the search did.
    places = {each.draft.id: at for at, each in enumerate(ranking.candidates)}
    if scores := {places[id]: score for id, score in reranking.model_scores.items() if id in places}:
        ranking.blend(scores)
    return (
        ranking.order if reranking.order is None else [places[id] for id in reranking.order if id in places]
    )


def _outcomes(findings: Findings, settings: Settings, *, final: bool) -> list[Outcome]:
    """In the plan's order. Tiers that were not reached appear once the search is over."""
    known = {task.name: task.outcome for task in findings.tasks}
    names = [name for lane in findings.lanes for name in lane.sources]
    for name in set(names) - known.keys() if final else ():
        reason = "its tier was not reached" if settings.source(name).enabled else "disabled"
        if settings.source(name).enabled and name in first_sources(findings.lanes):
            reason = LEFT_OUT_OF_A_REPEAT
        known[name] = Outcome(source=name, status="skipped", notes=(reason,))
    return [outcome for name in names if (outcome := known.get(name))]


def _with_health(lane: LaneRun, ranking: Ranking) -> LaneRun:
    """A lane without requirements is never judged on the way, so its health is taken at the end."""
    if lane.required or not lane.run:
        return lane
    found = health([each for each in ranking.candidates if lane.lane in each.lanes])
    return replace(lane, run=(replace(lane.run[0], health=found),))


def _made_up_for(findings: Findings, results: list[Work]) -> set[str]:
    """The sources that merely stopped paging short of the limit, if the list is full all the same."""
    limit = findings.search.limit
    return {
        task.name
        for task in findings.tasks
        if len(results) >= limit
        and task.outcome
        and only_stopped(task.outcome)
        and any(len(ballot.found) < limit for ballot in task.ballots)
        # Such a source did not search all that it was asked to, so its best hits may be missing.
        and not (task.source.info.can_list or any(reply.delivery.transient for reply in task.replies))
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
