"""A thread that owns one connection and serves queued calls in batches."""

import asyncio
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sourcefold.store.base import StoreError
from sourcefold.store.connection import Connection

type Serve = Callable[[Connection, list[Any]], Sequence[Any]]
"""Takes the requests of a batch and returns a result for each."""

_IDLE_SECONDS = 30
_FORK_WAIT_SECONDS = 5
# Small batches keep a lock, or the Redis server, for milliseconds at a time.
_BATCH_CALLS = 200
_BATCH_BYTES = 1 << 20


class _Call(NamedTuple):
    serve: Serve | None
    """None closes the connection."""
    request: Any
    size: int
    future: asyncio.Future[Any]


class ConnectionThread:
    """Calls are served in order, and to the end even if the caller stops waiting.

    The thread starts on demand and ends when idle, so a store that is never closed leaks nothing.
    """

    def __init__(self, name: str, connect: Callable[[], Connection]) -> None:
        self._name = name
        self._connect = connect
        self._connection: Connection | None = None
        self._in_use = threading.Lock()
        self._changed = threading.Condition()
        self._queue: deque[_Call] = deque()
        self._running = False
        self._closed = False

    def call(self, serve: Serve | None, request: Any = None, size: int = 0) -> asyncio.Future[Any]:
        future = asyncio.get_running_loop().create_future()
        with self._changed:
            if not self._running:
                threading.Thread(target=self._run, name=self._name, daemon=True).start()
                self._running = True
            self._queue.append(_Call(serve, request, size, future))
            self._changed.notify()
        return future

    def close(self) -> asyncio.Future[None]:
        """Serve the queue, then disconnect. A later call still works, and disconnects afterwards."""
        with self._changed:
            self._closed = True
            if self._running:
                return self.call(None)
        done = asyncio.get_running_loop().create_future()
        done.set_result(None)
        return done

    def _run(self) -> None:
        with _registry:
            _threads.add(self)
        while True:
            batch = self._next_batch()
            with self._in_use:
                if batch:
                    self._serve(batch)
                    continue
                self._disconnect()
            with _registry, self._changed:
                if not self._queue:
                    self._running = False
                    _threads.discard(self)
                    return

    def _next_batch(self) -> list[_Call]:
        with self._changed:
            self._changed.wait_for(lambda: self._queue or self._closed, _IDLE_SECONDS)
            batch: list[_Call] = []
            size = 0
            while self._queue and len(batch) < _BATCH_CALLS and size < _BATCH_BYTES:
                if batch and self._queue[0].serve != batch[0].serve:
                    break
                batch.append(self._queue.popleft())
                size += batch[-1].size
            return batch

    def _serve(self, batch: list[_Call]) -> None:
        if batch[0].serve is None:
            self._disconnect()
            _answer(batch, [None] * len(batch))
            return
        try:
            self._connection = self._connection or self._connect()
            results = batch[0].serve(self._connection, [call.request for call in batch])
        except Exception as error:
            self._disconnect()
            # Queued calls of the same kind would only wait as long again to fail the same way.
            with self._changed:
                batch += [call for call in self._queue if call.serve == batch[0].serve]
                self._queue = deque(call for call in self._queue if call.serve != batch[0].serve)
            reason = str(error) if isinstance(error, StoreError) else f"it raised {type(error).__name__}"
            results = [StoreError(reason) for _ in batch]
        _answer(batch, results)

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(Exception):
                connection.close()


def _answer(batch: list[_Call], results: Sequence[Any]) -> None:
    by_loop: dict[asyncio.AbstractEventLoop, list[tuple[asyncio.Future[Any], Any]]] = {}
    for call, result in zip(batch, results, strict=True):
        by_loop.setdefault(call.future.get_loop(), []).append((call.future, result))
    for loop, answers in by_loop.items():
        with suppress(RuntimeError):  # The loop has closed.
            loop.call_soon_threadsafe(_resolve, answers)


def _resolve(answers: list[tuple[asyncio.Future[Any], Any]]) -> None:
    for future, result in answers:
        if future.done():
            continue
        if isinstance(result, StoreError):
            future.set_exception(result)
        else:
            future.set_result(result)


# No connection may cross a fork. SQLite in the child would believe that it holds the parent's file locks,
# even for connections opened later, and the two processes would come to write different logs.
_threads: set[ConnectionThread] = set()
_paused: list[ConnectionThread] = []
_registry = threading.Lock()


def _before_fork() -> None:
    _registry.acquire()
    for thread in _threads:
        if thread._in_use.acquire(timeout=_FORK_WAIT_SECONDS):
            _paused.append(thread)
            thread._disconnect()


def _after_fork() -> None:
    while _paused:
        _paused.pop()._in_use.release()
    _registry.release()


def _after_fork_in_child() -> None:
    _threads.clear()
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_after_fork_in_child)
