"""The time that one run of an adapter has, and what it waits for. Times are on the event loop's clock."""

import asyncio
from collections.abc import Awaitable, Callable

from msgspec import Struct, field
from msgspec.structs import replace

from sourcefold.model import SourceError
from sourcefold.text.cleaning import duration

# With the network down, each of a thousand feeds would otherwise be waited for in turn.
_SILENT_ROUNDS = 3


class Unanswered(SourceError):
    """A request used up its `answer_timeout`."""


class OwnTimeout(SourceError):
    """The source's own `timeout` ran out, and not the search's."""


def clock() -> float:
    return asyncio.get_running_loop().time()


class Turns(Struct):
    """A search's standing in one service's queue. All its phrasings share it."""

    waits: bool = True
    """False while the lane has other sources to turn to. Only a brief wait is then accepted."""
    admitted: bool = False
    """One of its requests has had a turn, or a place in the queue."""
    granted: bool = False


class Deadline(Struct):
    """When a run must end, and what it has waited for."""

    at: float
    patient: bool = True
    """False for a source that the caller did not name, which is not retried after a long pause."""
    turns: Turns = field(default_factory=Turns)
    thorough: bool = False
    """Every entry that has come is checked, however long that takes."""
    answer_timeout: float | None = None
    """The seconds for each request, where there is no deadline for all of them."""
    silent_since: float | None = None
    """When the first of the requests that have timed out in a row went out."""
    paced: float = 0.0
    """Seconds spent or expected in waiting for a turn. The lane's timers do not count them."""
    sent_at: float | None = None
    """When the request that is still unanswered went out."""
    joined: Deadline | None = None
    """That of an identical search, whose run this one shares."""

    @property
    def excused(self) -> float:
        return (self.joined or self).paced

    @property
    def is_queued(self) -> bool:
        """Whether it waits for its first turn."""
        turns = (self.joined or self).turns
        return turns.admitted and not turns.granted

    def copy(self) -> Deadline:
        return replace(self)

    def join(self, other: Deadline) -> None:
        self.joined, other.at = other, max(other.at, self.at)

    @property
    def left(self) -> float:
        return self.at - clock()

    async def waiting_on_service[T](self, answer: Awaitable[T]) -> T:
        self.sent_at = clock()
        try:
            return await answer
        finally:
            self.sent_at = None

    def limit_on_answer[T](self, ask: Callable[[], Awaitable[T]]) -> Awaitable[T]:
        return ask() if self.answer_timeout is None else self._within(self.answer_timeout, ask)

    async def _within[T](self, seconds: float, ask: Callable[[], Awaitable[T]]) -> T:
        began = clock()
        if self.silent_since is not None and began - self.silent_since >= _SILENT_ROUNDS * seconds:
            raise Unanswered("timeout", "not asked, since nothing has answered for a long time; try again")
        try:
            async with asyncio.timeout(seconds):
                answer = await ask()
        except TimeoutError:
            self.silent_since = self.silent_since or began
            message = f"no answer within {duration(seconds)}; try again, or raise the timeout"
            raise Unanswered("timeout", message) from None
        self.silent_since = None
        return answer
