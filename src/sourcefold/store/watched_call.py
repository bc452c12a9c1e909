"""A call to a store that is answered in time, even if the store hangs."""

import asyncio
from collections.abc import Awaitable, Callable

from sourcefold.store.base import StoreError

TICK = 0.1


class WatchedCall[T]:
    """`answer` gets the call's result, or a `StoreError` with the reason that `report` gives for a fault."""

    def __init__(
        self, call: Callable[[], Awaitable[T]], patience: float, report: Callable[[str | BaseException], str]
    ) -> None:
        async def run() -> T:
            return await call()

        self._loop = asyncio.get_running_loop()
        self._ticks, self._report = round(patience / TICK), report
        self.answer: asyncio.Future[T] = self._loop.create_future()
        self.task = self._loop.create_task(run())
        self.task.add_done_callback(self._finish)
        self._timer = self._loop.call_later(TICK, self._tick)

    def _tick(self) -> None:
        # Count ticks, not seconds, so that a stalled event loop is not blamed on the store.
        self._ticks -= 1
        if self._ticks > 0:
            self._timer = self._loop.call_later(TICK, self._tick)
        elif self.task.cancel():
            self._fail(self._report("it does not answer"))

    def _finish(self, task: asyncio.Task[T]) -> None:
        self._timer.cancel()
        if task.cancelled():
            # Unless the store itself raised this, the loop is shutting down or the wait was given up.
            self._fail("it was closed" if task.cancelling() else self._report("it raised CancelledError"))
        elif error := task.exception():
            self._fail(self._report(error))
        elif not self.answer.done():
            self.answer.set_result(task.result())

    def _fail(self, reason: str) -> None:
        if not self.answer.done():
            self.answer.set_exception(StoreError(reason))
