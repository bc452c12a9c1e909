"""Saving a watch's poll results in the ledger, and making its digest from the ledger."""

from collections.abc import Sequence

from msgspec.structs import replace

from sourcefold.config.settings import Settings
from sourcefold.model import Outcome, Status
from sourcefold.watch import notices
from sourcefold.watch.formats import gap_wording
from sourcefold.watch.ledger import Account
from sourcefold.watch.model import Gap, WatchDigest
from sourcefold.watch.recognising import recognise
from sourcefold.watch.results import PollResult
from sourcefold.watch.seen import Memory


def digest(
    account: Account, polls: Sequence[PollResult], limit: int | None, settings: Settings, now: str
) -> WatchDigest:
    """Cursors and items are saved in one transaction, so that a crash cannot skip or repeat items."""
    threshold = settings.ranking.similarity
    arrivals = [each for poll in polls for each in poll.arrivals]
    listings = {name: listing for poll in polls for name, listing in poll.listings.items()}
    recognise(Memory(account, threshold), arrivals, listings.values(), threshold, now)
    account.keep_listings(listings)
    again = {poll.outcome.source: account.add_gaps(poll.outcome.source, poll.gaps) for poll in polls}
    for poll in polls:
        if poll.cursor:
            account.move_cursor(poll.outcome.source, poll.cursor)
    gaps = [gap for gap in account.gaps(delivered=False) if gap.source in again]
    known = account.notices()
    for poll in polls:
        if poll.outcome.source == "feeds":
            known = notices.with_unread(known, poll.outcome, poll.parts_answered)
    outcomes = [notices.with_count(poll.outcome, poll.parts_answered, known) for poll in polls]
    outcomes = [_with_gaps(outcome, gaps, again[outcome.source]) for outcome in outcomes]
    outcomes = notices.with_losses(outcomes, known, settings)
    if "plan" not in again:
        account.keep_notices(
            notices.without_recovered(notices.with_plan(known, [*again], settings), outcomes)
        )
    items = account.queue(limit or account.watch.limit)
    return WatchDigest(
        name=account.watch.name,
        query=account.watch.subject,
        status=_status(bool(items), outcomes),
        items=items,
        waiting=account.queue_length() - len(items),
        gaps=gaps,
        outcomes=outcomes,
    )


def delivered(account: Account, since: str) -> WatchDigest:
    """It has no outcomes, since no source was asked."""
    watch, items = account.watch, account.recent_items(since)
    status: Status = "ok" if items else "empty"
    return WatchDigest(
        name=watch.name, query=watch.subject, status=status, items=items, waiting=0, gaps=[], outcomes=[]
    )


def _with_gaps(outcome: Outcome, gaps: list[Gap], again: list[Gap]) -> Outcome:
    if own := [gap for gap in gaps if gap.source == outcome.source]:
        status = outcome.status if outcome.error else "partial"
        return replace(outcome, status=status, truncated=True, notes=(gap_wording(own), *outcome.notes))
    if again:
        return replace(outcome, notes=(f"as reported before, {gap_wording(again)}", *outcome.notes))
    return outcome


def _status(has_items: bool, outcomes: list[Outcome]) -> Status:
    troubled = any(outcome.fell_short for outcome in outcomes)
    if has_items:
        return "partial" if troubled else "ok"
    return "failed" if troubled or all(outcome.status == "skipped" for outcome in outcomes) else "empty"
