"""From a source's replies to its ballots and its outcome."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from sourcefold.evidence.explaining import stopped_after
from sourcefold.model import (
    CircuitOpen,
    CutOff,
    Delivery,
    FailedPart,
    Failure,
    Found,
    Outcome,
    Refusal,
    SourceError,
    SourceStatus,
)
from sourcefold.query.filters import Filters
from sourcefold.runner.source_runner import Reply


def passing(delivery: Delivery, source: str, filters: Filters, dropped: Counter[str]) -> list[Found]:
    """The hits that the filters let through. The others are counted in `dropped`."""
    dropped.update(delivery.dropped)
    found: list[Found] = []
    for hit in delivery.hits:
        if filters.any and (reason := filters.rejects(hit)):
            dropped[reason] += 1
        else:
            found.append(Found(hit, source, len(found) + 1, delivery.fetched_at))
    return found


def account(source: str, replies: Sequence[Reply], phrasings: Sequence[str], count: int) -> Outcome:
    """`replies` answer `phrasings`, and together gave `count` usable hits."""
    deliveries = [reply.delivery for reply in replies]
    failed_parts = [part for delivery in deliveries for part in delivery.failed_parts]
    error = next((reply.error for reply in replies if reply.error), None)
    failure = error.failure if error else None
    if len(replies) == 1 and failed_parts:
        failure = _summary(failed_parts)
    elif not all(reply.error for reply in replies):
        by_phrasing = zip(phrasings, replies, strict=True)
        failed_parts += [FailedPart(text, reply.error.failure) for text, reply in by_phrasing if reply.error]
    status = _status(replies, error, count)
    notes = [note for delivery in deliveries for note in delivery.notes]
    notes += [
        f"the answer is an old one, from {reply.delivery.fetched_at}"
        for reply in replies
        if reply.stale and reply.error
    ]
    paid = [reply.delivery for reply in replies if not reply.cached]
    return Outcome(
        source=source,
        status=status,
        count=count,
        # The phrasings' matches overlap, so their sum would mean nothing. The largest is a lower bound.
        total=max((each.total for each in deliveries if each.total is not None), default=None),
        error=None if status == "cut_off" else failure,
        sent=" | ".join(filter(None, (delivery.sent for delivery in deliveries))),
        failed_parts=() if status == "cut_off" else tuple(failed_parts),
        truncated=any(delivery.truncated for delivery in deliveries),
        notes=tuple(dict.fromkeys(notes)),
        cached=not paid,
        stale=any(reply.stale for reply in replies),
        request_id=deliveries[0].request_id,
        usage=total_usage([delivery.usage for delivery in paid if delivery.usage]),
    )


def combined(outcomes: Sequence[Outcome]) -> Outcome:
    """One outcome for all the jobs that a source was asked in one call."""
    failed = next((each for each in outcomes if each.error), None)
    count, statuses = sum(each.count for each in outcomes), {each.status for each in outcomes}
    status: SourceStatus = "ok" if count else "empty"
    if "partial" in statuses or (failed and statuses & {"ok", "empty"}):
        status = "partial"
    elif failed or statuses == {"skipped"}:
        status = (failed or outcomes[0]).status
    return replace(
        outcomes[0],
        status=status,
        count=count,
        error=failed.error if failed else None,
        dropped=dict(sum((Counter(each.dropped) for each in outcomes), Counter[str]())),
        truncated=any(each.truncated for each in outcomes),
        notes=tuple(dict.fromkeys(note for each in outcomes for note in each.notes)),
        cached=all(each.cached for each in outcomes),
        stale=any(each.stale for each in outcomes),
        elapsed_ms=sum(each.elapsed_ms for each in outcomes),
        usage=total_usage([each.usage for each in outcomes if each.usage]),
    )


def with_unseen_matches(delivery: Delivery) -> Delivery:
    """A service may end its pages before its own total. If none that came matched, the rest still may."""
    received = sum(delivery.dropped.values())
    rejected_all = "not_matching" in delivery.dropped and not delivery.hits
    if delivery.truncated or not rejected_all or (delivery.total or 0) <= received:
        return delivery
    return replace(delivery, truncated=True, notes=(*delivery.notes, stopped_after(received, 0)))


def _status(replies: Sequence[Reply], error: SourceError | None, count: int) -> SourceStatus:
    deliveries = [reply.delivery for reply in replies]
    if isinstance(error, CutOff):
        return "cut_off"
    if all(delivery.skipped for delivery in deliveries):
        return "skipped"
    if not error and not any(delivery.failed_parts or delivery.truncated for delivery in deliveries):
        return "ok" if count else "empty"
    if count or any(map(_looked, replies)):
        return "partial"
    if isinstance(error, Refusal):
        return "circuit_open" if isinstance(error, CircuitOpen) else "rejected"
    return "timeout" if error and error.kind == "timeout" else "failed"


def _looked(reply: Reply) -> bool:
    """Whether the source searched at least part of what was asked, even if it found nothing."""
    return reply.delivery.parts_answered > 0 or not (reply.error or reply.delivery.failed_parts)


def _summary(parts: list[FailedPart], shown: int = 5) -> Failure:
    first = parts[0].error
    message = "; ".join(f"{part.name}: {part.error.message}" for part in parts[:shown])
    if len(parts) > shown:
        message += f"; and {len(parts) - shown} more, listed in `failed_parts`"
    return Failure(first.kind, message, all(part.error.transient for part in parts), first.retry_after)


def total_usage(usages: list[dict[str, object]]) -> dict[str, object] | None:
    """Amounts add up over a source's expansions; a balance or a label stands as last reported."""
    total: dict[str, object] = {}
    for usage in usages:
        for name, value in usage.items():
            before = total.get(name)
            if isinstance(before, int | float) and isinstance(value, int | float) and "remaining" not in name:
                value = before + value
            total[name] = value
    return total or None
