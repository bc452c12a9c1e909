"""One request for all the callers that want the same thing at the same time."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable

from sourcefold.model import Refusal, SourceError


class Sharing[T]:
    """The first caller does the work, and the others get its result or its error.

    If it is cancelled or refused, or its result is not `is_final`, the next caller does the work itself,
    since that one may have more time.
    """

    def __init__(self, is_final: Callable[[T], bool] = lambda _: True) -> None:
        self._is_final = is_final
        self._under_way: dict[Hashable, asyncio.Future[tuple[T] | SourceError | None]] = {}

    async def run(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        while under_way := self._under_way.get(key):
            if isinstance(shared := await asyncio.shield(under_way), SourceError):
                raise type(shared).of(shared.failure)
            if shared:
                return shared[0]
        self._under_way[key] = under_way = asyncio.get_running_loop().create_future()
        shared = None
        try:
            result = await work()
            shared = (result,) if self._is_final(result) else None
            return result
        except SourceError as error:
            shared = None if isinstance(error, Refusal) else type(error).of(error.failure)
            raise
        finally:
            del self._under_way[key]
            under_way.set_result(shared)
