"""Extraction runs in processes: PDFium is not thread-safe, and a thread cannot be stopped at a deadline."""

import asyncio
import os
import sys
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import IO, cast

from sourcefold.model import SourceError
from sourcefold.reading.jobs import Extract, Job, Unreadable, receive, send
from sourcefold.runtime.tasks import in_thread

_MAX_WORKERS = 4
# About what it takes to start a worker. A page takes a twentieth of that.
_PATIENCE = 0.2
_IDLE_LIFE = 120.0


class Workers:
    def __init__(self) -> None:
        self._all: set[Popen[bytes]] = set()
        self._idle: asyncio.LifoQueue[Popen[bytes]] = asyncio.LifoQueue()
        self._line = asyncio.Lock()
        self._retirement: asyncio.TimerHandle | None = None

    def warm_up(self) -> None:
        """Have a worker load its libraries while the page is on its way."""
        if not self._all:
            self._start()

    async def extract(self, job: Job) -> Extract:
        worker = await self._take()
        try:
            answer = await in_thread(_ask, worker, job)
        except BaseException:
            self._stop(worker)
            raise
        self._rest(worker)
        if isinstance(answer, Unreadable):
            raise SourceError.of(answer.failure)
        return answer

    def close(self) -> None:
        self._retire()
        for worker in list(self._all):
            self._stop(worker)

    async def _take(self) -> Popen[bytes]:
        async with self._line:
            while True:
                self.warm_up()
                try:
                    async with asyncio.timeout(_PATIENCE):
                        worker = await self._idle.get()
                except TimeoutError:
                    if len(self._all) < _MAX_WORKERS:
                        self._start()
                    continue
                if worker.poll() is None:
                    return worker
                self._stop(worker)

    def _start(self) -> None:
        # -P and our own path: the worker imports what we would, and nothing from the working directory.
        command = [sys.executable, "-P", "-m", f"{__package__}.worker"]
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        try:
            worker = Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL, env=environment)
        except OSError as error:
            raise SourceError("internal", f"cannot start a process to extract text ({error})") from None
        self._all.add(worker)
        self._rest(worker)

    def _rest(self, worker: Popen[bytes]) -> None:
        self._idle.put_nowait(worker)
        if self._retirement:
            self._retirement.cancel()
        self._retirement = asyncio.get_running_loop().call_later(_IDLE_LIFE, self._retire)

    def _retire(self) -> None:
        while not self._idle.empty():
            self._stop(self._idle.get_nowait())

    def _stop(self, worker: Popen[bytes]) -> None:
        self._all.discard(worker)
        worker.kill()
        worker.wait()
        for pipe in filter(None, (worker.stdin, worker.stdout)):
            with suppress(OSError):
                pipe.close()


def _ask(worker: Popen[bytes], job: Job) -> Extract | Unreadable:
    try:
        send(cast(IO[bytes], worker.stdin), job)
        return receive(cast(IO[bytes], worker.stdout), cast(type[Extract], Extract | Unreadable))
    except OSError, EOFError:
        raise SourceError("internal", "the text extractor crashed on this document") from None
