"""A source's circuit breaker, kept in the store so that it outlasts the process."""

from functools import partial
from typing import Literal

from msgspec import Struct

from sourcefold.model import CircuitOpen, Failure, Offline, Refusal, SourceError
from sourcefold.runtime.resources import Resources
from sourcefold.store.typed import amend
from sourcefold.text.cleaning import duration

WAIT_NOTE = " (not asked again for "
"""Opens the end of a message that names a wait."""

_OPEN_AT_ONCE = frozenset({"challenge", "rate_limited", "quota", "auth"})
# `off_topic` is our judgement of one query's results, and it is wrong where a page uses other words.
_NOT_THE_SERVICE = frozenset({"invalid_request", "too_large", "internal", "off_topic"})
# A proxy or a network's sign-in page may answer in the service's place.
_MAY_BE_OUR_NETWORK = frozenset({"network", "timeout", "unavailable", "invalid_response", "auth"})
_LONGEST_OPEN = 3600.0
_LONGEST_PROBE = 60.0

Admission = Literal["clean", "closed", "probe"]
"""`clean` is closed with no failure counted."""


class CircuitRecord(Struct, omit_defaults=True):
    failures: int = 0
    openings: int = 0
    open_until: float = 0.0
    probe_until: float = 0.0
    cause: Failure | None = None
    written_at: float = 0.0

    def move_back(self, seconds: float) -> None:
        self.open_until = max(0.0, self.open_until - seconds)
        self.probe_until = max(0.0, self.probe_until - seconds)

    def admit(self, now: float, time_left: float) -> Admission | Failure:
        if self.cause is None:
            return "closed" if self.failures else "clean"
        if (wait := max(self.open_until, self.probe_until) - now) > 0:
            reason = self.cause.message.partition(WAIT_NOTE)[0]
            message = f"not asked for another {duration(wait)}, after: {reason}"
            return Failure(self.cause.kind, message, self.cause.transient, round(wait, 1))
        self.probe_until = now + min(time_left + 1, _LONGEST_PROBE)
        return "probe"

    def succeed(self, admission: Admission) -> None:
        if admission == "probe" or self.cause is None:
            self.failures = self.openings = 0
            self.open_until = self.probe_until = 0.0
            self.cause = None

    def fail(
        self, admission: Admission, failure: Failure, now: float, threshold: int, open_for: float
    ) -> None:
        if self.cause is not None and admission != "probe":
            return  # It was already under way when the circuit opened.
        self.failures += 1
        if admission == "probe" or self.failures >= threshold or failure.kind in _OPEN_AT_ONCE:
            # The first opening lasts no longer than the wait that the service asked for.
            first = min(open_for, failure.retry_after or open_for)
            longer = min(first * 2 ** min(self.openings, 20), max(_LONGEST_OPEN, open_for))
            self.open_until = now + max(longer, failure.retry_after or 0.0)
            self.openings += 1
            self.probe_until = 0.0
            self.cause = failure

    def abandon_probe(self) -> None:
        self.probe_until = 0.0


EXCUSED = Refusal("timeout", "the service is not to blame")
"""Given to `settle` for a run that counts as neither a success nor a failure."""


def is_doubtful(error: SourceError) -> bool:
    """Whether only the other sources can show that `error` is the service's fault."""
    return error.kind in _MAY_BE_OUR_NETWORK and not isinstance(error, Offline | Refusal)


class Circuit:
    def __init__(self, key: str, resources: Resources) -> None:
        self._background = resources.background
        self._settings = resources.settings.circuit
        self._has_failed = False
        self._amend = partial(amend, resources.store, key, CircuitRecord)

    async def admit(self, time_left: float) -> Admission:
        verdict = await self._amend(lambda record, now: record.admit(now, time_left))
        if isinstance(verdict, Failure):
            raise CircuitOpen.of(verdict)
        return verdict

    def settle(self, admission: Admission, error: SourceError | None) -> None:
        """A success with nothing to clear, which is nearly every search, costs no visit to the store."""
        if error or admission != "clean" or self._has_failed:
            self._has_failed = error is not None
            self._background.start(self._record(admission, error))

    async def _record(self, admission: Admission, error: SourceError | None) -> None:
        def settle(record: CircuitRecord, now: float) -> None:
            if error is None:
                record.succeed(admission)
            elif error.kind not in _NOT_THE_SERVICE and not isinstance(error, Offline | Refusal):
                record.fail(admission, error.failure, now, self._settings.failures, self._settings.open_for)
            elif admission == "probe":
                record.abandon_probe()

        await self._amend(settle)

    async def state(self) -> tuple[float | None, Failure | None]:
        """The seconds for which it stays open, and why."""
        return await self._amend(
            lambda record, now: (
                (record.open_until - now, record.cause) if record.open_until > now else (None, None)
            )
        )
