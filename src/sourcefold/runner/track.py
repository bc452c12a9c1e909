"""One flow's exchanges, as they are recorded or played back."""

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import NamedTuple

from sourcefold.model import SourceError
from sourcefold.source import Document, Render, Request, Response
from sourcefold.text.private_urls import public_url


class Noted(NamedTuple):
    part: str
    step: Request | Document | Render
    result: Response | SourceError


class Script:
    """What a replay answers: each part's results in order, and then how the flow ended."""

    def __init__(
        self,
        results: Iterable[tuple[str, Response | SourceError]],
        ending: SourceError | None,
        *,
        begun: bool,
    ) -> None:
        self._results: defaultdict[str, deque[Response | SourceError]] = defaultdict(deque)
        for part, result in results:
            # An earlier release may have hidden less of the address that names a feed.
            self._results[public_url(part)].append(result)
        self.ending = ending or SourceError(
            "unavailable", "the recording has no reply to this request", False
        )
        self.begun = begun

    def next(self, part: str) -> Response:
        results = self._results[public_url(part)]
        result = results.popleft() if results else self.ending
        if isinstance(result, SourceError):
            raise result
        return result


class Track:
    def __init__(self, script: Script | None = None) -> None:
        self.script = script
        self.noted: list[Noted] = []
        self.documents: list[str] = []
        """The location of each that was asked for, whether or not it came."""
        self.begun = False
