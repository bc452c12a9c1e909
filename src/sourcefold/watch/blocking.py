from collections.abc import Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager
from datetime import date
from os import PathLike
from typing import Any, Unpack

from sourcefold.client.blocking import Client
from sourcefold.watch.arguments import WatchOptions
from sourcefold.watch.asynchronous import AsyncWatches
from sourcefold.watch.model import Digest, Watch, WatchStanding


class Watches:
    """`AsyncWatches` for code that is not async."""

    def __init__(self, client: Client | None = None, folder: str | PathLike[str] | None = None) -> None:
        self._client = client or Client()
        self._folder = folder

    def add(self, name: str, query: str = "", **options: Unpack[WatchOptions]) -> Watch:
        return self._call(lambda watches: watches.add(name, query, **options))

    def remove(self, name: str) -> None:
        self._call(lambda watches: watches.remove(name))

    @contextmanager
    def run(
        self,
        name: str | None = None,
        *,
        limit: int | None = None,
        timeout: float | None = None,
        dry_run: bool = False,
    ) -> Iterator[Digest]:
        stack = AsyncExitStack()
        try:
            yield self._call(
                lambda watches: stack.enter_async_context(
                    watches.run(name, limit=limit, timeout=timeout, dry_run=dry_run)
                )
            )
        finally:
            self._client.call(lambda _: stack.aclose())

    def acknowledge(self, digest: Digest) -> None:
        self._call(lambda watches: watches.acknowledge(digest))

    def history(self, name: str | None = None, *, since: str | date | None = None) -> Digest:
        return self._call(lambda watches: watches.history(name, since=since))

    def render(self, digest: Digest, format: str, *, file: str | PathLike[str] | None = None) -> str:
        return self._call(lambda watches: watches.render(digest, format, file=file))

    def list(self) -> list[WatchStanding]:
        return self._call(AsyncWatches.list)

    def _call[T](self, method: Callable[[AsyncWatches], Coroutine[Any, Any, T]]) -> T:
        return self._client.call(lambda client: method(AsyncWatches(client, self._folder)))
