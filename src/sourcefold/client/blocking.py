import os
import threading
import weakref
from collections.abc import Callable, Coroutine, Iterable, Iterator
from contextlib import suppress
from functools import partial
from os import PathLike
from typing import TYPE_CHECKING, Any, Self, Unpack

from sourcefold.client.asynchronous import AsyncClient, BatchOptions, SearchOptions
from sourcefold.client.loop_thread import LoopThread
from sourcefold.config import Config
from sourcefold.engine.batch import BatchProgress
from sourcefold.model import Audit, Error, Page, SourceState, Work
from sourcefold.model.navigation import Navigation
from sourcefold.report import Report
from sourcefold.runtime.metrics import SourceMetrics
from sourcefold.source import Source
from sourcefold.store import Store

if TYPE_CHECKING:
    from sourcefold.audit.checking import AuditOptions
    from sourcefold.audit.references import References
    from sourcefold.literature.collect import CollectOptions
    from sourcefold.literature.graph import GraphOptions
    from sourcefold.literature.identifiers import Identifiers
    from sourcefold.literature.lookup import LookupOptions

_starting = threading.RLock()
_default: Client | None = None


def _after_fork() -> None:
    global _starting
    _starting = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


class Client:
    """`AsyncClient` for code that is not async. Any number of threads may share one."""

    def __init__(
        self,
        config: Config = None,
        *,
        store: Store | None = None,
        extra_sources: Iterable[type[Source]] = (),
        remote: bool = False,
    ) -> None:
        self.settings = AsyncClient(config, store=store, extra_sources=extra_sources).settings
        self._make_client = partial(AsyncClient, self.settings, store=store, remote=remote)
        self._thread: LoopThread | None = None
        self._stop: Callable[[], object] = lambda: None

    def search(self, query: str, **options: Unpack[SearchOptions]) -> Report:
        return self.call(lambda client: client.search(query, **options))

    def search_many(
        self,
        queries: Iterable[str],
        *,
        progress: Callable[[BatchProgress], None] | None = None,
        **options: Unpack[BatchOptions],
    ) -> list[Report]:
        return self.call(lambda client: client.search_many(queries, progress=progress, **options))

    def stream(self, query: str, **options: Unpack[SearchOptions]) -> Iterator[Report]:
        thread = self._running()
        reports = thread.client.stream(query, **options)

        async def advance() -> Report | None:
            return await anext(reports, None)

        try:
            while report := thread.run(advance()):
                yield report
        finally:
            with suppress(Error):  # The client may be closed by now.
                thread.run(reports.aclose())

    def read(self, target: str | Work, *, timeout: float | None = None, **asked: Unpack[Navigation]) -> Page:
        return self.call(lambda client: client.read(target, timeout=timeout, **asked))

    def read_many(
        self, targets: Iterable[str | Work], *, timeout: float | None = None, **asked: Unpack[Navigation]
    ) -> list[Page]:
        return self.call(lambda client: client.read_many(targets, timeout=timeout, **asked))

    def lookup(self, ids: Identifiers, **options: Unpack[LookupOptions]) -> Report:
        return self.call(lambda client: client.lookup(ids, **options))

    def references(self, seeds: Identifiers, **options: Unpack[GraphOptions]) -> Report:
        return self.call(lambda client: client.references(seeds, **options))

    def citations(self, seeds: Identifiers, **options: Unpack[GraphOptions]) -> Report:
        return self.call(lambda client: client.citations(seeds, **options))

    def collect(self, query: str, **options: Unpack[CollectOptions]) -> Report:
        return self.call(lambda client: client.collect(query, **options))

    def audit(self, references: References, **options: Unpack[AuditOptions]) -> Audit:
        return self.call(lambda client: client.audit(references, **options))

    def replay(self, folder: str | PathLike[str]) -> Report:
        return self.call(lambda client: client.replay(folder))

    def sources(self) -> list[SourceState]:
        return self.call(AsyncClient.sources)

    def metrics(self) -> dict[str, SourceMetrics]:
        async def snapshot(client: AsyncClient) -> dict[str, SourceMetrics]:
            return client.metrics()

        return self.call(snapshot)

    def call[T](self, method: Callable[[AsyncClient], Coroutine[Any, Any, T]]) -> T:
        """Run a coroutine on the underlying `AsyncClient`, and wait for it."""
        thread = self._running()

        async def on_the_loop() -> T:
            return await method(thread.client)

        return thread.run(on_the_loop())

    def close(self) -> None:
        """Also done at exit. The client can be used again afterwards."""
        with _starting:
            stop, self._thread = self._stop, None
        stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _running(self) -> LoopThread:
        with _starting:
            if self._thread is None or self._thread.pid != os.getpid():
                self._thread = LoopThread(self._make_client())
                self._stop = weakref.finalize(self, self._thread.stop)
            return self._thread


def search(query: str, **options: Unpack[SearchOptions]) -> Report:
    """Search with a client that is made on first use, from the user's own configuration."""
    global _default
    with _starting:
        client = _default = _default or Client()
    return client.search(query, **options)
