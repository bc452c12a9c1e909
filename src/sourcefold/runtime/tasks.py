"""Work that goes on beside a search."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any

_CLOSING_WAIT = 3.0


async def in_thread[T](function: Callable[..., T], *arguments: Any) -> T:
    """As `asyncio.to_thread`, but work that a deadline abandoned holds up neither other work nor the exit."""
    result: Future[T] = Future()

    def work() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(function(*arguments))
            except Exception as error:
                result.set_exception(error)

    threading.Thread(target=work, name="sourcefold-work", daemon=True).start()
    return await asyncio.wrap_future(result)


class Background:
    """Tasks that no search waits for, such as cache writes, but that closing does."""

    def __init__(self) -> None:
        self._tasks: dict[asyncio.Task[Any], bool] = {}

    def start[T](self, coroutine: Coroutine[Any, Any, T], *, expendable: bool = False) -> asyncio.Task[T]:
        """Closing cancels an `expendable` task at once."""
        task = asyncio.create_task(coroutine)
        self._tasks[task] = expendable
        task.add_done_callback(self._tasks.pop)
        return task

    async def finish(self) -> None:
        for task in filter(self._tasks.get, self._tasks):
            task.cancel()
        deadline = asyncio.get_running_loop().time() + _CLOSING_WAIT
        while self._tasks and (left := deadline - asyncio.get_running_loop().time()) > 0:
            await asyncio.wait(list(self._tasks), timeout=left)
        for task in self._tasks:
            task.cancel()
