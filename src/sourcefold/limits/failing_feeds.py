"""Feeds that keep failing are left alone for a while, so that they do not hold up every search."""

import asyncio
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from sourcefold.model import Failure, Offline, Refusal, SourceError
from sourcefold.runtime.deadline import clock
from sourcefold.runtime.resources import Resources
from sourcefold.runtime.sharing import Sharing
from sourcefold.store.typed import amend
from sourcefold.text.cleaning import duration
from sourcefold.text.secrets import fingerprint

# All feeds are one record, so that one look at the store serves all those of a search.
_KEY = "circuit:documents"
_TRUSTED_FOR = 1.0
# Silence costs a search its whole deadline, so it is tolerated less often than a quick failure.
_SILENCES, _QUICK_FAILURES = 2, 3
_FIRST_REST, _LONGEST_REST = 60.0, 3600.0
_FORGOTTEN_AFTER = 7 * 86400.0
# A search with this many times as long as the feed was given may yet get an answer.
_MUCH_LONGER = 1.5


class _Failing(Struct):
    cause: Failure
    count: int
    at: float
    silence: float
    """The longest that it was waited for in vain."""

    @property
    def rests_until(self) -> float:
        beyond = self.count - (_SILENCES if self.cause.kind == "timeout" else _QUICK_FAILURES)
        return self.at + min(_FIRST_REST * 4.0 ** min(beyond, 10), _LONGEST_REST) if beyond >= 0 else -inf


class _Record(Struct, omit_defaults=True):
    feeds: dict[str, _Failing] = {}
    written_at: float = 0.0

    def move_back(self, seconds: float) -> None:
        for feed in self.feeds.values():
            feed.at -= seconds


class FailingFeeds:
    """Every process shares the record."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._known: dict[str, _Failing] = {}
        self._store_clock_ahead = 0.0
        self._read_at = -inf
        self._changes: dict[str, tuple[Failure, float] | None] = {}
        self._sharing: Sharing[None] = Sharing()
        self._exchanging = asyncio.Lock()

    async def refresh(self) -> None:
        """Call this before a feed is asked, to learn what other processes have met."""
        if self._changes or self._exchanging.locked() or clock() - self._read_at > _TRUSTED_FOR:
            await self._sharing.run(_KEY, self._exchange)

    def check(self, location: str, time_left: float) -> None:
        """Raise `Refusal` if the feed is being left alone."""
        if not (self._known and (feed := self._known.get(fingerprint(location)))):
            return
        left = feed.rests_until - clock() - self._store_clock_ahead
        if left > 0 and not (feed.cause.kind == "timeout" and time_left > _MUCH_LONGER * feed.silence):
            message = f"not asked for another {duration(left)}, after {feed.count} failures in a row"
            cause = replace(
                feed.cause, message=f"{message}: {feed.cause.message}", retry_after=round(left, 1)
            )
            raise Refusal.of(cause)

    def answered(self, location: str) -> None:
        if (self._known or self._changes) and (name := fingerprint(location)) in self._known | self._changes:
            self._change(name, None)

    def failed(self, location: str, error: SourceError, began: float) -> None:
        """Our own network's failures do not count, nor a size that the user may allow at any time."""
        is_ours = isinstance(error, Offline | Refusal) or error.kind == "too_large"
        if not is_ours and self._resources.reachability.worked_since(began) is not False:
            self._change(fingerprint(location), (error.failure, clock() - began))

    def _change(self, name: str, failure: tuple[Failure, float] | None) -> None:
        # The feeds of one search fail together, and are written together.
        if not self._changes:
            self._resources.background.start(self._exchange())
        self._changes[name] = failure

    async def _exchange(self) -> None:
        """Write this process's changes to the store, and read those of the others."""
        changes, self._changes = self._changes, {}

        def change(record: _Record, now: float) -> tuple[dict[str, _Failing], float]:
            for name, failure in changes.items():
                before = record.feeds.pop(name, None)
                if failure:
                    cause, waited = failure
                    count, silence = (before.count, before.silence) if before else (0, 0.0)
                    record.feeds[name] = _Failing(cause, count + 1, now, max(silence, waited))
            record.feeds = {
                name: each for name, each in record.feeds.items() if now - each.at < _FORGOTTEN_AFTER
            }
            return record.feeds, now

        async with self._exchanging:
            self._known, now = await amend(self._resources.store, _KEY, _Record, change)
        self._read_at = clock()
        self._store_clock_ahead = now - self._read_at
