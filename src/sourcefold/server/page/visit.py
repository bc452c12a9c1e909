"""One request for a list of results: what is kept of it, what must be searched, and the HTML as it comes."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing
from secrets import token_urlsafe
from typing import Any, cast

from msgspec import UNSET
from msgspec.structs import replace

from sourcefold.client.asynchronous import AsyncClient
from sourcefold.client.literature_arguments import LONGEST_CALL
from sourcefold.engine.core import now
from sourcefold.engine.plan import first_sources
from sourcefold.literature.graph import citations, references
from sourcefold.literature.identifiers import read_identifiers
from sourcefold.literature.inquiry import Filters
from sourcefold.model import Search, UsageError
from sourcefold.report import Report
from sourcefold.server.listings import Listing, Listings, depth
from sourcefold.server.page.address import Address
from sourcefold.server.page.rendering import render
from sourcefold.server.parameters import Parameters

# Chromium does not tell a page that its connection broke, so the page listens for this.
_HEARTBEAT, _HEARTBEAT_SECONDS = "<still-searching></still-searching>", 1.0
# Citations come in pages, each with the whole timeout, and under a filter there may be hundreds.
_TIMEOUTS_FOR_A_LIST = 5


class Visit:
    """Raises `UsageError` if the address asks for something that cannot be searched.

    Each list that is shown has a name, which the page puts in its address as `list`. One that was shown
    before every source had answered is `NAME.1`, `NAME.2` and so on, where `NAME` is the final ranking.
    """

    def __init__(
        self,
        client: AsyncClient,
        parameters: Parameters,
        listings: Listings,
        params: Mapping[str, str],
        caller: str,
    ) -> None:
        self._client = client
        self._listings = listings
        self._caller = caller
        self._kinds = parameters.kinds
        self._address = address = Address(params)
        self._name = params.get("list", "")
        # A plain repeat is served from the cache, without the sources that fell short.
        self._fresh = "fresh" in params
        paper = {"q": address.params[address.relation]} if address.relation else {}
        asked = parameters.understand({**params, **paper})
        if not asked.possible:
            raise UsageError(f"this server has no source for {' or '.join(asked.unknown)}")
        self.asked = asked = asked._replace(criteria=asked.criteria | address.years())
        self._search = (address.relation, asked.query, asked.criteria)
        self._first = (
            ["citation indexes"] if paper else first_sources(parameters.plan(asked.query, asked.criteria))
        )

    async def recall(self, *, or_latest: bool) -> Listing | None:
        """The list that the address names. Without JavaScript a reload has no name, and gets the latest."""
        if not (self._name or or_latest):
            return None
        kept = await self._listings.recall(self._search, self._caller, self._name)
        if not kept:
            self._name = ""
        elif kept.account.pending and (
            final := await self._listings.recall(self._search, self._caller, self._run)
        ):
            kept = self._keep(kept.completed(final.up_to(1).report))
        return kept

    async def whole(self, kept: Listing | None) -> Listing:
        """The list up to the page that was asked for."""
        async with aclosing(self._stages(kept)) as stages:
            return [listing async for listing, _ in stages][-1]

    def page(self, listing: Listing) -> str:
        return self._render("opening.html", pending=None) + self._section(listing, self._name)

    async def stream(self, kept: Listing | None) -> AsyncIterator[str]:
        yield self._render("opening.html", pending=self._first)
        parts: asyncio.Queue[str | None] = asyncio.Queue()

        async def search() -> None:
            async for listing, name in self._stages(kept):
                parts.put_nowait(self._section(listing, name))

        searching = asyncio.create_task(search())
        searching.add_done_callback(lambda _: parts.put_nowait(None))
        try:
            while part := await _next_or_heartbeat(parts):
                yield part
            searching.result()
        finally:
            searching.cancel()

    @property
    def _run(self) -> str:
        return self._name.partition(".")[0]

    async def _stages(self, kept: Listing | None) -> AsyncGenerator[tuple[Listing, str]]:
        page = self.asked.page
        if kept and not kept.account.pending and kept.reaches(page):
            yield kept.up_to(page), self._name
            return
        if kept and kept.account.pending:
            # The visitor left in mid-search, and is back.
            yield kept, self._name
        self._name = self._name or token_urlsafe(9)
        stage = 0
        async with aclosing(self._reports(depth(None if page == 1 else kept, page))) as reports:
            async for report in reports:
                if not report.pending:
                    if kept and kept.account.pending and report.results:
                        self._listings.keep(Listing.of(report), self._search, self._caller, self._run)
                    yield self._keep(self._joined(kept, report), is_latest=not kept), self._name
                elif not kept and page == 1:
                    listing, name = Listing.of(report), f"{self._name}.{(stage := stage + 1)}"
                    if listing.pages:
                        self._listings.keep(listing, self._search, self._caller, name)
                    yield listing, name

    def _joined(self, kept: Listing | None, report: Report) -> Listing:
        if not kept:
            return Listing.of(report)
        return kept.completed(report) if self.asked.page == 1 else kept.deepened(report, self.asked.page)

    def _reports(self, limit: int) -> AsyncGenerator[Report]:
        if relation := self._address.relation:
            return self._related(relation, limit)
        return self._client.stream(
            self.asked.query, **self.asked.criteria | {"limit": limit}, fresh=self._fresh
        )

    async def _related(self, relation: str, limit: int) -> AsyncGenerator[Report]:
        follow = citations if relation == "citations" else references
        paper, criteria, timeout = self.asked.query, self.asked.criteria, self._client.settings.timeout
        filters = cast(Filters, {name: criteria.get(name) for name in ("since", "until", "language")})
        try:
            # For several papers, every source would be asked for all the links of each.
            if len(read_identifiers(paper)) > 1:
                raise UsageError(f"This page lists the {relation} of one paper at a time")
            deadline = min(timeout * _TIMEOUTS_FOR_A_LIST, LONGEST_CALL)
            report = await follow(
                self._client.engine, paper, **filters, limit=limit, timeout=timeout, deadline=deadline
            )
        except UsageError as error:
            # The page has begun, so it is too late for an error page.
            search, note = Search(text=paper, searched_at=now()), str(error)
            report = Report(query=search, status="failed", results=[], outcomes=[], notes=[note])
        yield replace(report, results=[replace(work, seeds=UNSET) for work in report.results])

    def _keep(self, listing: Listing, *, is_latest: bool = False) -> Listing:
        # A list with no results is not kept, so that a reload tries again.
        for name in {self._name, "" if is_latest else self._name} if listing.pages else ():
            self._listings.keep(listing, self._search, self._caller, name)
        return listing

    def _section(self, listing: Listing, name: str) -> str:
        report = listing.report
        return self._render(
            "interim.html" if report.pending else "closing.html",
            listing=listing,
            report=report,
            name=name,
            age=(now() - report.query.searched_at).total_seconds(),
        )

    def _render(self, template: str, **values: Any) -> str:
        return render(template, self._address, asked=self.asked, kinds=self._kinds, **values)


async def _next_or_heartbeat(parts: asyncio.Queue[str | None]) -> str | None:
    try:
        return await asyncio.wait_for(parts.get(), _HEARTBEAT_SECONDS)
    except TimeoutError:
        return _HEARTBEAT
