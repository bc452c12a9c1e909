import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine, Iterable
from copy import deepcopy
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self, Unpack, cast

from msgspec.structs import replace

from sourcefold import config as configuration
from sourcefold.config.folders import cache_folder
from sourcefold.engine.cascade import Stop
from sourcefold.engine.core import Controls, Engine, now
from sourcefold.engine.rerank import Rerank
from sourcefold.model import Audit, Page, SourceState, Work
from sourcefold.model.navigation import Navigation
from sourcefold.query.arguments import Criteria, make_search
from sourcefold.report import Report
from sourcefold.runtime.metrics import SourceMetrics
from sourcefold.runtime.tasks import in_thread
from sourcefold.source import Source
from sourcefold.store import Store, open_store

if TYPE_CHECKING:
    from sourcefold.audit.checking import AuditOptions
    from sourcefold.audit.references import References
    from sourcefold.engine.batch import BatchProgress
    from sourcefold.literature.collect import CollectOptions
    from sourcefold.literature.graph import GraphOptions
    from sourcefold.literature.identifiers import Identifiers
    from sourcefold.literature.lookup import LookupOptions


class SearchOptions(Criteria, Controls, total=False):
    """The keyword arguments of a search."""


class BatchOptions(Criteria, total=False):
    """The keyword arguments of `search_many`, which hold for each query."""

    timeout: float | None
    """For each answer of a service. Waiting for a turn does not count."""
    fresh: bool
    stop: Stop | None
    rerank: Rerank | bool | None


class AsyncClient:
    """Searches on the running event loop. Close it, or use `async with`.

    `config` is a path, a mapping shaped like the TOML, or None for the user's own file. `store` replaces
    the configured `state`, and stays the caller's to close. `extra_sources` are source classes that need
    no packaging. Pass `remote=True` where searches come from a model or over a network: naming a source
    then turns on no key that the configuration does not.
    """

    def __init__(
        self,
        config: configuration.Config = None,
        *,
        store: Store | None = None,
        extra_sources: Iterable[type[Source]] = (),
        remote: bool = False,
    ) -> None:
        self.settings = configuration.load(config, extra_sources)
        if store is None and self.settings.state == "memory" and self.settings.cache:
            self.settings = replace(self.settings, cache="memory")  # The store would only hold a second copy.
        self._own_store = None if store else open_store(self.settings.state, cache_folder())
        self._store = store or cast(Store, self._own_store)
        self._remote = remote
        self._engine: Engine | None = None
        self._loop: asyncio.AbstractEventLoop | None = None

    @property
    def engine(self) -> Engine:
        """The runtime, for the front ends. It is not a public interface."""
        loop = asyncio.get_running_loop()
        if self._engine is None or self._loop is not loop:
            self._engine, self._loop = Engine(self.settings, self._store, remote=self._remote), loop
        return self._engine

    async def search(self, query: str, **options: Unpack[SearchOptions]) -> Report:
        """Raises `UsageError` for bad arguments. A source's failure is in the report, and never raised."""
        return await self._search(query, options)

    async def search_many(
        self,
        queries: Iterable[str],
        *,
        progress: Callable[[BatchProgress], None] | None = None,
        **options: Unpack[BatchOptions],
    ) -> list[Report]:
        """A report for each query, in order. It waits its turns at the services, so that each list is full.

        A query that is malformed gets a `failed` report. Only bad options raise `UsageError`.
        """
        from sourcefold.engine.batch import search_each

        return [report async for report in search_each(self.engine, queries, options, progress)]

    async def stream(self, query: str, **options: Unpack[SearchOptions]) -> AsyncGenerator[Report]:
        """A fresh ranking as each source answers. The last is final; leaving early cancels the search."""
        reports: asyncio.Queue[Report | None] = asyncio.Queue()
        task = asyncio.create_task(self._search(query, options, reports.put_nowait))
        task.add_done_callback(lambda _: reports.put_nowait(None))
        try:
            while report := await reports.get():
                yield report
            yield task.result()
        finally:
            task.cancel()

    async def read(
        self, target: str | Work, *, timeout: float | None = None, **asked: Unpack[Navigation]
    ) -> Page:
        """The main text of a URL, a result, or the paper with a DOI, arXiv id or PMID. Raises an `Error`."""
        from sourcefold.client.reading import navigated, whole_page
        from sourcefold.evidence.navigation import checked

        asked = checked(asked)
        page = await whole_page(self.engine, target, asked, self.engine.deadline(timeout))
        return await navigated(page, asked)

    async def read_many(
        self, targets: Iterable[str | Work], *, timeout: float | None = None, **asked: Unpack[Navigation]
    ) -> list[Page]:
        """A page for each target, in order. One that cannot be read has an `error`, and no text.

        `timeout` is for each target, and starts with its turn. Only bad options raise `UsageError`.
        """
        from sourcefold.client.reading import read_each
        from sourcefold.evidence.navigation import checked

        asked = checked(asked)
        self.engine.deadline(timeout)
        return await read_each(targets, lambda target: self.read(target, timeout=timeout, **asked))

    async def lookup(self, ids: Identifiers, **options: Unpack[LookupOptions]) -> Report:
        """The works that DOIs, PMIDs, PMCIDs, arXiv ids or links name. See the report's `lookups`."""
        from sourcefold.literature.lookup import lookup

        return await lookup(self.engine, ids, **options)

    async def references(self, seeds: Identifiers, **options: Unpack[GraphOptions]) -> Report:
        """The works that `seeds` cite. Those that more seeds share come first."""
        from sourcefold.literature.graph import references

        return await references(self.engine, seeds, **options)

    async def citations(self, seeds: Identifiers, **options: Unpack[GraphOptions]) -> Report:
        """The works that cite `seeds`. Those that cite more seeds come first."""
        from sourcefold.literature.graph import citations

        return await citations(self.engine, seeds, **options)

    async def collect(self, query: str, **options: Unpack[CollectOptions]) -> Report:
        """Every match, merged. A call that was stopped, or fell short, goes on when it is repeated."""
        from sourcefold.literature.collect import collect

        return await collect(self.engine, query, **options)

    async def audit(self, references: References, **options: Unpack[AuditOptions]) -> Audit:
        """A verdict on each reference of a file, a pasted list, or a list of texts or records."""
        from sourcefold.audit.checking import Auditor
        from sourcefold.audit.references import read_references

        auditor = Auditor(self.engine, options)
        return await auditor.audit((await in_thread(read_references, references)).references)

    async def replay(self, folder: str | PathLike[str]) -> Report:
        """Run a search that was saved with `record=` again, offline."""
        from sourcefold.literature import replay
        from sourcefold.replay import format as recording
        from sourcefold.replay import player

        saved = recording.load(Path(folder))
        bodies = recording.load_bodies(Path(folder), saved)
        extra = [own.adapter for own in self.settings.sources.values() if own.adapter]
        play = replay.play if saved.call else player.play
        return await play(saved, bodies, configuration.load(saved.config, extra))

    async def sources(self) -> list[SourceState]:
        return await asyncio.gather(*map(self.engine.state, self.settings.source_names()))

    def metrics(self) -> dict[str, SourceMetrics]:
        """A snapshot of the counters and latencies of each source that this client has used."""
        return deepcopy(dict(self._engine.resources.metrics)) if self._engine else {}

    async def close(self) -> None:
        """Finish pending writes and close connections. The client can be used again afterwards."""
        engine, self._engine = self._engine, None
        if engine and self._loop is asyncio.get_running_loop():
            await engine.resources.close(store_too=self._own_store is not None)
            if self._own_store is not None:
                self._store = self._own_store = open_store(self.settings.state, cache_folder())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    def _search(
        self, query: str, options: SearchOptions, on_report: Callable[[Report], None] | None = None
    ) -> Coroutine[None, None, Report]:
        criteria = {name: value for name, value in options.items() if name not in Controls.__optional_keys__}
        search, recorder = make_search(query, cast(Criteria, criteria), now()), None
        if folder := options.get("record"):
            from sourcefold.replay.recorder import Recorder

            recorder = Recorder(Path(folder), self.settings)
        return self.engine.search(search, options, recorder, on_report)
