"""What a run must say about the watch itself: feeds that fail, and sources that have gone from its plan."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from sourcefold.config.settings import Settings
from sourcefold.model import Failure, Outcome
from sourcefold.text.secrets import fingerprint
from sourcefold.watch.model import Watch, WatchDigest

_NAMED_FEEDS = 5
_FEEDS_ARE_GONE = (
    "this watch's feeds are gone: it took them from a configuration, and the one in use has none. Pass the "
    "--config that has them, or set `enabled = false` under [sources.feeds] to go on without"
)
_FEEDS_ARE_REPLACED = "the configuration lacks most of the feeds that this watch read before; check --config"
_NO_LONGER_ASKED = "it is no longer asked, since the configuration has changed"


class Notices(Struct, frozen=True, kw_only=True, omit_defaults=True):
    sources: tuple[str, ...] = ()
    """Those that the watch asked last time."""
    configured_feeds: tuple[str, ...] = ()
    """Fingerprints of the configuration's feeds among them."""
    failing: dict[str, str] = {}
    """The feeds that the user knows to be failing, with the day on which a digest said so."""
    feed_count: int = 0
    """How many feeds the last run had, counting those of any OPML list that failed."""
    unread: dict[str, int] = {}
    """How many feeds each failing address stands for. A list stands for many."""


def with_plan(notices: Notices, sources: Sequence[str], settings: Settings) -> Notices:
    """`notices` for a watch that now asks `sources`. Feeds that have all gone are still expected."""
    feeds = _configured_feeds(settings) if "feeds" in sources else ()
    if not feeds and settings.source("feeds").enabled and not settings.has_feeds:
        feeds = notices.configured_feeds
    return replace(notices, sources=tuple(sources), configured_feeds=feeds)


def inferred(watch: Watch, asked: Sequence[str]) -> Notices:
    """For a watch from a release that kept no notices. Feeds that are not its own were configured."""
    return Notices(configured_feeds=("",) if "feeds" in asked and not watch.feeds else ())


def with_losses(outcomes: list[Outcome], notices: Notices, settings: Settings) -> list[Outcome]:
    """`outcomes`, and what the watch no longer asks because it is run under another configuration."""
    by_source = {outcome.source: outcome for outcome in outcomes}
    unplanned = by_source.pop("plan", None)
    feeds = by_source.get("feeds", Outcome(source="feeds", status="failed"))
    if notices.configured_feeds and not settings.has_feeds and settings.source("feeds").enabled:
        status = "failed" if feeds.status == "failed" else "partial"
        by_source["feeds"] = replace(feeds, status=status, error=Failure("invalid_request", _FEEDS_ARE_GONE))
    elif unplanned:
        return outcomes
    elif "feeds" in by_source and _are_replaced(notices.configured_feeds, _configured_feeds(settings)):
        by_source["feeds"] = replace(feeds, notes=(*feeds.notes, _FEEDS_ARE_REPLACED))
    for source in () if unplanned else notices.sources:
        by_source.setdefault(source, Outcome(source=source, status="skipped", notes=(_NO_LONGER_ASKED,)))
    return list(by_source.values())


def has_news(digest: WatchDigest) -> bool:
    """A change of plan is told only once, so even a quiet run must show it."""
    notes = {note for outcome in digest.outcomes for note in outcome.notes}
    return digest.status != "empty" or not notes.isdisjoint((_FEEDS_ARE_REPLACED, _NO_LONGER_ASKED))


def with_unread(notices: Notices, outcome: Outcome, answered: int) -> Notices:
    """If feeds go missing just as an address starts to fail, that address is taken for their OPML list."""
    unread = {part.name: notices.unread.get(part.name, 1) for part in outcome.failed_parts}
    if newly := [name for name in unread if name not in notices.unread]:
        unread[newly[0]] += max(0, notices.feed_count - answered - sum(unread.values()))
    return replace(notices, unread=unread, feed_count=answered + sum(unread.values()))


def with_count(outcome: Outcome, answered: int, notices: Notices) -> Outcome:
    """Says how many feeds were checked. Those known to be failing no longer make the watch fall short."""
    if not (outcome.failed_parts and answered):
        return outcome
    failed = [part.name for part in outcome.failed_parts]
    unread = sum(notices.unread.get(name, 1) for name in failed)
    note = f"{answered:,} of {answered + unread:,} checked"
    # Where most of them fail, "nothing new" would say too little.
    if answered < unread or not notices.failing.keys() >= set(failed):
        return replace(outcome, notes=(note, *outcome.notes))
    known = [f"{name} (reported on {notices.failing[name]})" for name in failed[:_NAMED_FEEDS]]
    known += [f"{len(failed) - _NAMED_FEEDS} more"] if len(failed) > _NAMED_FEEDS else []
    notes = (f"{note}; still failing: {', '.join(known)}", *outcome.notes)
    return replace(outcome, status="ok" if outcome.count else "empty", error=None, notes=notes)


def without_recovered(notices: Notices, outcomes: Sequence[Outcome]) -> Notices:
    """A feed that fails again after it has recovered is reported again."""
    failed = {part.name for outcome in outcomes for part in outcome.failed_parts}
    return replace(notices, failing={name: day for name, day in notices.failing.items() if name in failed})


def with_reported(notices: Notices, outcomes: Sequence[Outcome], day: str) -> Notices:
    """A day on which all failed, as without a network, has told the user nothing about any one feed."""
    partial = (outcome for outcome in outcomes if outcome.status == "partial")
    failed = {part.name: day for outcome in partial for part in outcome.failed_parts}
    return replace(notices, failing=failed | notices.failing)


def _configured_feeds(settings: Settings) -> tuple[str, ...]:
    own = settings.source("feeds")
    urls = own.options.urls if settings.has_feeds and own.enabled else ()
    return tuple(sorted({fingerprint(getattr(feed, "url", feed))[:8] for feed in urls}))


def _are_replaced(before: Sequence[str], now: Sequence[str]) -> bool:
    return any(before) and bool(now) and 2 * len(set(before).intersection(now)) < len(before)
