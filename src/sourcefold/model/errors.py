"""Everything that sourcefold raises, and the form that a failure takes in a report.

Error
├── UsageError      the caller's input is wrong (exit 2)
│   ├── ConfigError
│   └── MissingExtra
└── SourceError     a source or a page could not be read; a search reports it and never raises it
    ├── Offline
    ├── CutOff
    └── Refusal
        └── CircuitOpen
"""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

ErrorKind = Literal[
    "network",
    "timeout",
    "rate_limited",
    "quota",
    "auth",
    "challenge",
    "off_topic",
    "invalid_request",
    "invalid_response",
    "too_large",
    "unavailable",
    "internal",
]

CLOSED = "the client was closed while it was in use"

_TRANSIENT_KINDS = frozenset({"network", "timeout", "rate_limited", "unavailable"})


class Failure(Struct, frozen=True):
    """Why a source could not look. The message says what to do about it."""

    kind: ErrorKind
    message: str
    transient: bool = False
    retry_after: float | None = None


class Error(Exception):
    """The root of sourcefold's exceptions."""


class UsageError(Error, ValueError):
    """An argument or an input file is wrong."""


class ConfigError(UsageError):
    """The configuration cannot be used."""


class MissingExtra(UsageError):
    """A feature needs an optional dependency that is not installed."""

    def __init__(self, feature: str, extra: str) -> None:
        # By path, because on a package index our name could be someone else's.
        super().__init__(f'{feature} needs sourcefold[{extra}]: in its clone, run pip install ".[{extra}]"')


class SourceError(Error):
    """A typed failure. `transient` defaults to what is usual for the kind."""

    connected = True
    """False if no connection was made, so that the service saw no request."""

    def __init__(
        self, kind: ErrorKind, message: str, transient: bool | None = None, retry_after: float | None = None
    ) -> None:
        super().__init__(kind, message, transient, retry_after)
        if transient is None:
            transient = kind in _TRANSIENT_KINDS
        self.kind = kind
        self.failure = Failure(kind, message, transient, retry_after)

    def __str__(self) -> str:
        return self.failure.message

    @classmethod
    def of(cls, failure: Failure) -> SourceError:
        return cls(failure.kind, failure.message, failure.transient, failure.retry_after)


class Offline(SourceError):
    """Our own network or proxy is at fault, which says nothing about the service."""


class Refusal(SourceError):
    """We did not send the request: pacing, a quota or a full queue stood in the way."""


class CircuitOpen(Refusal):
    """We did not send the request, because the source failed recently."""


class CutOff(SourceError):
    """We stopped waiting, because the lane had what it needed."""


def unknown_name(what: str, name: str, known: Iterable[str]) -> str:
    """A message for a name that is not in `known`, with the nearest one or else all of them."""
    from difflib import get_close_matches

    names = sorted(known)
    if nearest := get_close_matches(name.lower(), names, n=1):
        return f"unknown {what} {name!r}; did you mean {nearest[0]!r}?"
    return f"unknown {what} {name!r}; choose from {', '.join(names)}"
