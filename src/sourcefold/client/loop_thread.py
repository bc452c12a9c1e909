"""An event loop on a thread of its own, so that blocking calls work anywhere, in a running loop too."""

import asyncio
import os
import threading
from collections.abc import Coroutine
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Any

from sourcefold.client.asynchronous import AsyncClient
from sourcefold.model import CLOSED, Error, UsageError

_STOP_WAIT = 6.0
# Windows delivers Ctrl-C only between waits.
_WAIT_SLICE = 0.5


class LoopThread:
    def __init__(self, client: AsyncClient) -> None:
        self.client = client
        self.pid = os.getpid()
        self._stopping = False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._serve, name="sourcefold", daemon=True)
        self._thread.start()

    def run[T](self, coroutine: Coroutine[Any, Any, T]) -> T:
        if threading.current_thread() is self._thread:
            coroutine.close()
            raise UsageError("a `stop` or `progress` hook cannot call the client that it runs in")
        if self._stopping:
            coroutine.close()
            raise Error(CLOSED)
        future = asyncio.run_coroutine_threadsafe(coroutine, self._loop)
        try:
            while not future.done() and self._thread.is_alive():
                with suppress(TimeoutError, CancelledError):
                    future.exception(_WAIT_SLICE)
            if future.cancelled() or not future.done():
                raise Error(CLOSED)
            return future.result()
        finally:
            if self._thread.is_alive():
                future.cancel()

    def stop(self) -> None:
        self._stopping = True
        # After a fork the loop and its sockets are the parent's, and closing them would break it.
        if self.pid == os.getpid():
            self._loop.call_soon_threadsafe(self._loop.stop)
            if threading.current_thread() is not self._thread:
                self._thread.join(_STOP_WAIT)

    def _serve(self) -> None:
        self._loop.run_forever()
        self._loop.run_until_complete(self._wind_up())
        self._loop.close()

    async def _wind_up(self) -> None:
        await self.client.close()
        if others := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in others:
                task.cancel()
            await asyncio.wait(others, timeout=1)
        await self._loop.shutdown_asyncgens()
