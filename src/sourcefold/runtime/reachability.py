"""Whether our own network works, as the requests of all of a client's sources show it."""

from collections import Counter
from collections.abc import Awaitable

from sourcefold.runtime.deadline import clock

# One source in many may be on the local network, and answer while nothing else can.
_ASKED_FOR_EACH_ANSWER = 5


class Reachability:
    def __init__(self) -> None:
        self._under_way: Counter[str] = Counter()
        self._ended_at: dict[str, float] = {}
        self._answered_at: dict[str, float] = {}

    async def asking[T](self, source: str, answer: Awaitable[T]) -> T:
        self._under_way[source] += 1
        try:
            return await answer
        finally:
            self._under_way[source] -= 1
            self._ended_at[source] = clock()

    def answered(self, source: str, status: int) -> None:
        # A proxy that has lost its own way out sends these too.
        if status < 500 and status != 407:
            self._answered_at[source] = clock()

    def doubt(self, source: str) -> None:
        """Forget `source`'s last answer, since a proxy or a sign-in page may have sent it."""
        self._answered_at.pop(source, None)

    def worked_since(self, start: float) -> bool | None:
        """False if the sources failed together. None if only one was asked, which shows nothing."""
        asked = {*+self._under_way, *(source for source, at in self._ended_at.items() if at >= start)}
        answered = sum(at >= start for at in self._answered_at.values())
        if len(asked) < 2 and not answered:
            return None
        return answered * _ASKED_FOR_EACH_ANSWER > len(asked)
