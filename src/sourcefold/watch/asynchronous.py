import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import date, datetime
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Unpack

from sourcefold.client.asynchronous import AsyncClient
from sourcefold.config.folders import data_folder
from sourcefold.engine.core import now
from sourcefold.model import UsageError
from sourcefold.text.dates import instant, window
from sourcefold.watch import digesting
from sourcefold.watch.arguments import WatchOptions, checked_limit, make_watch
from sourcefold.watch.citing import citing_sources
from sourcefold.watch.folder import Folder
from sourcefold.watch.formats import render
from sourcefold.watch.ledger import Account, Ledger, Listing, public
from sourcefold.watch.model import Digest, Gap, Item, Watch, WatchStanding
from sourcefold.watch.notices import Notices, with_plan
from sourcefold.watch.planning import plan_polls
from sourcefold.watch.polling import Poller
from sourcefold.watch.windows import Cursor


class _Due(NamedTuple):
    id: int
    watch: Watch
    cursors: dict[str, Cursor]
    listings: dict[str, Listing]


class AsyncWatches:
    """The user's watches, run with `client`. `folder` replaces the usual place of the ledger."""

    def __init__(self, client: AsyncClient, folder: str | PathLike[str] | None = None) -> None:
        self._client = client
        self._folder = Folder(data_folder() / "watches" if folder is None else Path(folder).absolute())
        self.ledger = self._folder.ledger

    async def add(self, name: str, query: str = "", **options: Unpack[WatchOptions]) -> Watch:
        """Save a search. No source is asked until the first run."""
        engine = self._client.engine
        watch = make_watch(name, query, options, engine.settings, now())
        engine.deadline(watch.timeout)
        if watch.cites:
            names = citing_sources(watch, engine, now())
        else:
            names = [each.source.name for each in plan_polls(watch, engine, now())]

        def save(ledger: Ledger) -> None:
            ledger.add(public(watch), with_plan(Notices(), names, engine.settings))
            self._folder.keep_private_feeds(name, watch.feeds)

        await self._folder.transact(save)
        return public(watch)

    async def remove(self, name: str) -> None:
        """Forget a watch, and all that it has seen."""
        await self._folder.transact(lambda ledger: ledger.account(name).remove())
        self._folder.keep_private_feeds(name, ())

    @asynccontextmanager
    async def run(
        self,
        name: str | None = None,
        *,
        limit: int | None = None,
        timeout: float | None = None,
        dry_run: bool = False,
    ) -> AsyncIterator[Digest]:
        """The digest of one watch or of all. What is not acknowledged within the block comes again.

        Until the block ends, another run of the same watch waits.
        """
        engine, started = self._client.engine, now()
        checked_limit(limit)
        engine.deadline(timeout)
        due = await self._folder.transact(lambda ledger: self._due(ledger, name), keep=False)
        poller = Poller(engine, started, timeout)
        polled = await asyncio.gather(*(poller.poll(each.watch, each.cursors, each.listings) for each in due))
        polls = {each.id: results for each, results in zip(due, polled, strict=True)}

        def enter(ledger: Ledger) -> Digest:
            at = instant(started)
            # A watch that was removed meanwhile has no account.
            accounts = [account for account in ledger.accounts() if account.id in polls]
            for account in [] if dry_run else accounts:
                self._folder.move_private_feeds(account)
            watches = [
                digesting.digest(each, polls[each.id], limit, engine.settings, at) for each in accounts
            ]
            return Digest(watches=watches, checked_at=at, dry_run=dry_run)

        async with AsyncExitStack() as locks:
            for each in [] if dry_run else due:
                await locks.enter_async_context(self._folder.delivering(each.watch.name))
            yield await self._folder.transact(enter, keep=not dry_run, verify=False)

    async def acknowledge(self, digest: Digest) -> None:
        """Count the digest's items as delivered. That of a dry run marks nothing."""

        def mark(ledger: Ledger) -> None:
            parts, at = (
                {part.name: part for part in digest.watches},
                datetime.fromisoformat(digest.checked_at),
            )
            for account in ledger.accounts():
                if part := parts.get(account.watch.name):
                    account.mark_delivered(part, at)

        if not digest.dry_run:
            await self._folder.transact(mark, verify=False)

    async def history(self, name: str | None = None, *, since: str | date | None = None) -> Digest:
        """What was delivered lately, latest first. No source is asked, and nothing is marked."""
        asked_at = now()
        start, _ = window(since.isoformat() if isinstance(since, date) else since, None, asked_at)

        def look_up(ledger: Ledger) -> Digest:
            first = instant(start) if start else ""
            watches = [digesting.delivered(account, first) for account in self._chosen(ledger, name)]
            return Digest(watches=watches, checked_at=instant(asked_at), dry_run=True)

        return await self._folder.transact(look_up, keep=False)

    async def render(self, digest: Digest, format: str, *, file: str | PathLike[str] | None = None) -> str:
        """As `text`, `markdown`, `json`, `html`, `atom`, `ris`, `bibtex` or `csl`.

        Atom also holds the recent items of the digest's watches, and of others that were rendered for `file`.
        A `file` for people ends by saying where the items that it replaces can be found.
        """
        if format != "atom":
            return render(digest, format, replacing=file is not None)
        from sourcefold.watch.atom import to_atom

        def with_recent(ledger: Ledger) -> str:
            names, path = {part.name for part in digest.watches}, file and str(Path(file).resolve())
            entries: dict[str, list[Item | Gap]] = {}
            failing = {}
            for account in ledger.accounts():
                if path and account.watch.name in names:
                    account.publish_in(path)
                if account.watch.name in names or (path and account.is_published_in(path)):
                    entries[account.watch.name] = [*account.recent_items(), *account.gaps(delivered=True)]
                    failing[account.watch.name] = account.notices().failing
            return to_atom(digest, entries, failing)

        return await self._folder.transact(with_recent, keep=not digest.dry_run, verify=False)

    def holds_token(self, content: bytes) -> bool:
        """Whether `content` repeats a token from the address of a feed that this client has read."""
        # Markdown puts a backslash before some of a token's characters.
        return self._client.engine.resources.holds_token(content.replace(b"\\", b""))

    def _chosen(self, ledger: Ledger, name: str | None) -> list[Account]:
        accounts = ledger.accounts() if name is None else [ledger.account(name)]
        if not accounts:
            raise UsageError(f"there is no watch in {self.ledger}; add one with `sourcefold watch add`")
        return accounts

    def _due(self, ledger: Ledger, name: str | None) -> list[_Due]:
        return [
            _Due(each.id, self._folder.with_private_feeds(each.watch), each.cursors(), each.listings())
            for each in self._chosen(ledger, name)
        ]

    async def list(self) -> list[WatchStanding]:
        return await self._folder.transact(
            lambda ledger: [account.standing() for account in ledger.accounts()], keep=False
        )
