"""What MCP and HTTP both offer. It remembers the works that it gives, so that callers can name them."""

import asyncio
import re
from collections.abc import Sequence
from functools import cached_property, partial
from typing import cast

from msgspec import Struct
from msgspec.structs import asdict, replace

from sourcefold.client.asynchronous import AsyncClient, SearchOptions
from sourcefold.client.literature_arguments import MAX_AUDITED, AuditArguments, GraphArguments, check_count
from sourcefold.client.reading import citable, navigated, read_each, whole_page
from sourcefold.client.shown_works import ShownWorks
from sourcefold.client.tool_arguments import MAX_TARGETS
from sourcefold.engine.batch import search_each
from sourcefold.evidence.citations import names_in
from sourcefold.evidence.joint import Part, check_shares, joined
from sourcefold.evidence.navigation import checked
from sourcefold.evidence.quotations import Problem, check_answer
from sourcefold.model import Audit, Description, Page, UsageError, Work
from sourcefold.model.jobs import Direction
from sourcefold.model.navigation import Navigation
from sourcefold.report import Report
from sourcefold.runtime.tasks import in_thread
from sourcefold.text.cleaning import shorten
from sourcefold.text.private_urls import redactions

_ID = re.compile(r"[\s\[]*(w\w*)[\s\]]*", re.I)
# A DOI or a link may hold a comma, but none before an id or a space.
_BETWEEN_NAMES = re.compile(r",(?=\s|\[?w[\da-f]{8}|10\.\d{4,}/|\d{4}\.\d{4}|pm|arxiv:|doi:|https?:)", re.I)
_MOST_NAMES = 2000


class Context(Struct, frozen=True):
    context: str
    """The block for a prompt."""
    reports: list[Report]
    """One for each query."""


class Verdict(Struct, frozen=True):
    problems: list[Problem]
    cited: list[str]
    """The ids of the known works that the answer cites."""


class Toolkit:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client

    @cached_property
    def shown(self) -> ShownWorks:
        return ShownWorks(self._client.engine.resources)

    async def context(
        self, queries: Sequence[str], options: SearchOptions, budget: int, *, links: bool = False
    ) -> Context:
        if len(queries) == 1:
            reports = [await self._client.search(queries[0], **options)]
            block = await in_thread(partial(reports[0].context, budget, links=links))
        else:
            check_shares(len(queries), "queries", budget)
            reports = [
                each async for each in search_each(self._client.engine, queries, options, complete=False)
            ]
            parts = [
                Part(each.query.text, len(each.results), partial(each.context, links=links))
                for each in reports
            ]
            block = await in_thread(joined, "Query", parts, budget)
        await self.shown.keep(work for report in reports for work in report.results)
        return Context(block, reports)

    async def read(self, target: str, asked: Navigation, timeout: float | None = None) -> Page:
        return await self._read(checked(asked), self._client.engine.deadline(timeout), target)

    async def read_many(
        self, targets: Sequence[str], asked: Navigation, timeout: float | None = None
    ) -> list[Page]:
        return await read_each(
            targets, partial(self._read, checked(asked), self._client.engine.deadline(timeout))
        )

    async def cite(self, ids: Sequence[str], format: str, timeout: float | None = None) -> str:
        from sourcefold.formats.citations import WRITERS

        names = [part.strip() for name in ids for part in _BETWEEN_NAMES.split(name)]
        if sum(not _ID.fullmatch(name) for name in names) > MAX_TARGETS:
            raise UsageError(f"give at most {MAX_TARGETS} URLs and identifiers at a time")
        deadline = self._client.engine.deadline(timeout)
        works = await asyncio.gather(*(self._citable(name, deadline) for name in names))
        return WRITERS[format](list({work.id: work for work in works}.values()))

    async def check(self, answer: str) -> Verdict:
        if len(names := await in_thread(names_in, answer)) > _MOST_NAMES:
            raise UsageError(f"the answer has more than {_MOST_NAMES:,} ids and links; check it in parts")
        works = await self.shown.with_all_text(names)
        return Verdict(
            await in_thread(check_answer, answer, works), list(dict.fromkeys(work.id for work in works))
        )

    async def related(self, direction: Direction, asked: GraphArguments, seconds: float) -> Report:
        seeds = [await self._recalled(name) or name for name in asked.ids]
        check_count(seeds, MAX_TARGETS)
        follow = self._client.references if direction == "references" else self._client.citations
        report = await follow(
            seeds,
            since=asked.since or None,
            until=asked.until or None,
            limit=asked.limit,
            sources=asked.sources,
            deadline=seconds,
        )
        await self.shown.keep(report.results)
        return report

    async def audit(self, asked: AuditArguments, seconds: float) -> Audit:
        from sourcefold.audit.checking import Auditor
        from sourcefold.audit.references import read_list

        auditor = Auditor(self._client.engine, {"sources": asked.sources, "deadline": seconds})
        # Not `client.audit`, which would take a remote caller's text for the name of a file.
        listed = await in_thread(read_list, asked.references, "line", MAX_AUDITED)
        audit = await auditor.audit(listed.references)
        await self.shown.keep(each.work for each in audit.references if each.work)
        return audit

    async def _read(self, asked: Navigation, deadline: float, target: str) -> Page:
        named = await self._recalled(target)
        page = await whole_page(self._client.engine, named or target.strip(), asked, deadline)
        if work := page.work:
            # A search knows more of a work than most pages say of themselves.
            for name in () if named else (work.id, *work.aliases):
                if (known := await self.shown.recall(name)) and known.sources != work.sources:
                    work = _completed(known, work)
                    break
            # An address may hold a token, which must not reach the disk.
            is_private = bool(redactions(work.url))
            await self.shown.keep([work], page.text, in_memory=is_private)
        return await navigated(replace(page, work=work), asked)

    async def _citable(self, name: str, deadline: float) -> Work:
        if work := await self._recalled(name) or await self.shown.recall(name.lower()):
            return work
        return cast(Work, (await citable(self._client.engine, name, deadline)).work)

    async def _recalled(self, written: str) -> Work | None:
        """None if `written` is not an id."""
        if not (id := _ID.fullmatch(written)):
            return None
        if work := await self.shown.recall(id[1].lower()):
            return work
        raise UsageError(
            f"no recent result has the id {shorten(id[1].lower(), 80)!r}; search again, or read its URL"
        )


def _completed(known: Work, own: Work) -> Work:
    """`known`, with what only the page says. A copy of a paper may be its preprint, so that adds nothing."""
    if known.kind == "paper":
        own = known
    fields = asdict(own)
    blank = {
        name: fields[name]
        for name in Description.__struct_fields__
        if getattr(known, name) in (None, "", (), {})
    }
    kind = own.kind if known.kind == "web" else known.kind
    return replace(known, **blank | {"kind": kind, "text": None, "text_error": None})
