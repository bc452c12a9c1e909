"""One query put to one source, on behalf of one search."""

import asyncio
from typing import NamedTuple

from sourcefold.limits.circuit import EXCUSED, Admission, is_doubtful
from sourcefold.model import CutOff, Delivery, Query, Search, SourceError
from sourcefold.runner.adapter_run import AdapterRun
from sourcefold.runner.driver import internal_error
from sourcefold.runner.source_runner import SourceRunner
from sourcefold.runner.track import Track
from sourcefold.runtime.cache import Kept, excuses_stale
from sourcefold.runtime.deadline import Deadline, clock
from sourcefold.text.dates import instant

# Silence for this long is the service's fault; less may only be a caller's short deadline.
_BLAMEWORTHY_SILENCE = 5.0
_FREE_AFTER = 0.01


class Reply(NamedTuple):
    delivery: Delivery
    error: SourceError | None = None
    cached: bool = False
    stale: bool = False


class _Doubt(NamedTuple):
    """A failure that the circuit has yet to hear of."""

    admission: Admission
    error: SourceError
    stands_alone: bool
    """It counts even if no other source was asked. Mere silence does not: our packets may be lost."""


class Leg:
    def __init__(
        self, station: SourceRunner, query: Query, search: Search, *, fresh: bool, track: Track | None
    ) -> None:
        self.query = query
        self.reply: Reply | None = None
        self._station = station
        self._key = station.answer_key(query, search)
        self._fresh = fresh or track is not None
        self._track = track
        self._flight: AdapterRun | None = None
        self._doubt: _Doubt | None = None
        self._kept: Kept[Delivery] | None = None
        if not self._fresh:
            self._consider(station.remembered(self._key))
        elif track and track.script and not track.script.begun:
            self.end(track.script.ending)

    @property
    def paced(self) -> float:
        return self._flight.schedule.paced if self._flight else 0.0

    async def run(self, schedule: Deadline) -> None:
        if not self._fresh:
            self._consider(await self._station.stored(self._key))
        if self.reply:
            return
        flight = self._station.board(self._key, self.query, schedule, fresh=self._fresh, track=self._track)
        self._flight = flight
        try:
            await asyncio.shield(flight.task)
        finally:
            self._station.leave(flight)
        self.end(None)

    def end(self, interruption: SourceError | None, *, own_timeout: bool = False) -> None:
        """Settle for what has come. `own_timeout` says that the source's own `timeout` ran out."""
        if self.reply:
            return
        flight, self._flight, error = self._flight, None, interruption
        delivery = Delivery(fetched_at=instant(self.query.now))
        if flight:
            # A flight holds every feed that it read. They are freed soon, but not while the caller waits.
            asyncio.get_running_loop().call_later(_FREE_AFTER, id, flight)
            blamed = None
            if flight.harvest.finished:
                blamed = error = flight.harvest.error
            elif flight.passengers == 1 and _is_silent(flight.schedule, own_timeout):
                blamed = flight.timed_out = None if isinstance(interruption, CutOff) else interruption
            if blamed and flight.admission and is_doubtful(blamed):
                self._doubt = _Doubt(flight.admission, blamed, flight.harvest.finished or own_timeout)
                flight.admission = None
            try:
                if interruption and flight.passengers == 1:
                    flight.give_up(interruption.failure)
                delivery = flight.delivery(interruption.failure if interruption else None)
            except Exception as bug:
                error = internal_error(self._station.binding.name, bug)
        if error and self._kept and not delivery.hits and excuses_stale(error):
            self.reply = Reply(self._kept.value, error, cached=True, stale=True)
        else:
            self.reply = Reply(delivery, error, bool(flight and flight.cached), bool(flight and flight.stale))

    def settle_doubt(self, began: float, *, was_paused: bool) -> None:
        """Tell the circuit of a failure that may have been our own, in a search that `began` then."""
        if doubt := self._doubt:
            self._doubt = None
            network_worked = self._station.reachability.worked_since(began)
            counts = not was_paused and (doubt.stands_alone if network_worked is None else network_worked)
            self._station.circuit.settle(doubt.admission, doubt.error if counts else EXCUSED)

    def _consider(self, kept: Kept[Delivery] | None) -> None:
        if kept and self._station.is_fresh(kept, self.query):
            self.reply = self.reply or Reply(kept.value, cached=True)
        elif kept and kept.value.hits:
            self._kept = kept


def _is_silent(schedule: Deadline, own_timeout: bool) -> bool:
    return schedule.sent_at is not None and (own_timeout or clock() - schedule.sent_at > _BLAMEWORTHY_SILENCE)
