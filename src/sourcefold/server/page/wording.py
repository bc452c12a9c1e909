"""How a search went, in words for a visitor, who cannot change the server's settings."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from sourcefold.engine.build_report import LEFT_OUT_OF_A_REPEAT
from sourcefold.evidence.explaining import counted, remarks
from sourcefold.model import ErrorKind, Failure, Outcome, Work
from sourcefold.report import Report

_CAUSES: dict[ErrorKind, str] = {
    "network": "could not be reached",
    "timeout": "did not answer in time",
    "rate_limited": "is getting too many searches; try again shortly",
    "quota": "has used up its allowance for now",
    "auth": "is not open to this server",
    "challenge": "has blocked this server for now",
    "off_topic": "gave pages on another subject",
    "invalid_request": "did not accept the search",
    "invalid_response": "gave an answer that could not be read",
    "too_large": "gave an answer that was too large",
    "unavailable": "did not answer",
    "internal": "met a fault in this server",
}
_LABELS = {
    "circuit_open": "resting",
    "cut_off": "did not answer",
    "rejected": "not asked",
    "timeout": "did not answer",
    "partial": "incomplete",
}
_HTTP_STATUS = re.compile(r"HTTP \d{3}")
# Messages put a setting in backticks, and name options, tables and keys.
_FOR_THE_OWNER = re.compile(
    r"`\w+`|(?<!\S)--[a-z]|\[sources\.|_KEY\b|\b(?:needs?|get) a key\b|^(?:raise|enable|install|only feeds) "
)
_SEED = re.compile(r"(?<=no record of )(?:any|1) seed")
_PARTS_NAMED = 5


class Chip(NamedTuple):
    source: str
    state: str
    label: str
    time: str


def chips(outcomes: Iterable[Outcome]) -> list[Chip]:
    return [_chip(outcome) for outcome in outcomes if outcome.status != "skipped"]


def troubles(outcomes: Iterable[Outcome]) -> dict[str, list[str]]:
    """Each cause, with the sources that met it. One that was not waited for may have had better results."""
    sources: dict[str, list[str]] = {}
    for outcome in outcomes:
        if outcome.fell_short or outcome.status == "cut_off" or LEFT_OUT_OF_A_REPEAT in outcome.notes:
            sources.setdefault(_trouble(outcome), []).append(outcome.source)
    return sources


def notes(report: Report) -> list[str]:
    outcomes = [replace(outcome, notes=_for_visitors(outcome.notes)) for outcome in report.outcomes]
    return [*_for_visitors(report.notes or ()), *remarks(report.status, outcomes)]


def tally(works: Sequence[Work]) -> str:
    """By the works on show, since a list of several pages comes of several searches."""
    sources = sorted({source for work in works for source in work.sources})
    return f"{counted(len(works), 'result')} from {', '.join(sources)}."


def without_advice(message: str) -> str:
    return "; ".join(clause for clause in message.split("; ") if not _FOR_THE_OWNER.search(clause))


def _for_visitors(messages: Iterable[str]) -> tuple[str, ...]:
    return tuple(_SEED.sub("this paper", each) for each in map(without_advice, messages) if each)


def _chip(outcome: Outcome) -> Chip:
    if outcome.status in ("ok", "empty"):
        state, label = "good" if outcome.count else "idle", counted(outcome.count, "hit")
    else:
        state = "weak" if outcome.count or outcome.status == "cut_off" else "bad"
        label = "incomplete" if outcome.count else _LABELS.get(outcome.status, outcome.status)
    time = "cached" if outcome.cached else f"{outcome.elapsed_ms:,} ms"
    return Chip(outcome.source, state, label, "" if outcome.status in ("circuit_open", "rejected") else time)


def _trouble(outcome: Outcome) -> str:
    if LEFT_OUT_OF_A_REPEAT in outcome.notes:
        return "was not asked, because it gave nothing when this search last ran"
    if outcome.status == "cut_off":
        return f"did not {'finish' if outcome.count else 'answer'} in time"
    if parts := outcome.failed_parts:
        others = [f"and {len(parts) - _PARTS_NAMED} more"] * (len(parts) > _PARTS_NAMED)
        return "; ".join([*(f"{part.name}: {_cause(part.error)}" for part in parts[:_PARTS_NAMED]), *others])
    if not outcome.error:
        return "; ".join(_for_visitors(outcome.notes)) or "stopped before the end of its matches"
    if outcome.status == "circuit_open":
        return "was not asked, because it failed a short while ago"
    return _cause(outcome.error) + ", so an older answer is shown" * outcome.stale


def _cause(failure: Failure) -> str:
    status = _HTTP_STATUS.match(failure.message)
    return f"{status[0]}, {_CAUSES[failure.kind]}" if status else _CAUSES[failure.kind]
