"""The tools. Their docstrings and the descriptions of their arguments are what a model reads."""

from typing import Annotated, ClassVar

from msgspec import Meta

from sourcefold.client.asynchronous import AsyncClient
from sourcefold.client.literature_arguments import LONGEST_CALL, AuditArguments, GraphArguments
from sourcefold.client.remote import Arguments, Queries, SearchArguments
from sourcefold.client.tool_arguments import (
    Budget,
    CheckArguments,
    CiteArguments,
    Links,
    Outline,
    PdfPages,
    Question,
    SectionName,
    Target,
    Targets,
    navigation,
)
from sourcefold.client.toolkit import Toolkit
from sourcefold.evidence.explaining import counted, stopped_early
from sourcefold.evidence.joint import check_shares, joined_pages
from sourcefold.evidence.layout import defused
from sourcefold.evidence.navigation import DEFAULT_BUDGET, checked
from sourcefold.formats.sources import billing
from sourcefold.model import Error, SourceState
from sourcefold.model.jobs import Direction
from sourcefold.runtime.tasks import in_thread
from sourcefold.text.cleaning import duration

_MOST_PROBLEMS = 50


class SearchCall(SearchArguments, frozen=True, kw_only=True):
    queries: Queries = ()
    budget: Budget = DEFAULT_BUDGET


class ReadCall(Arguments, frozen=True, kw_only=True):
    synonyms: ClassVar = {"url": "target", "id": "target"}

    target: Target
    question: Question = ""
    section: SectionName = ""
    pages: PdfPages = ""
    outline: Outline = False
    page: Annotated[int, Meta(description="Which page of a long reply.", ge=1)] = 1
    links: Links = False
    budget: Budget = DEFAULT_BUDGET


class ReadManyCall(Arguments, frozen=True, kw_only=True):
    synonyms: ClassVar = dict.fromkeys(("urls", "ids"), "targets")

    targets: Targets
    question: Question = ""
    section: SectionName = ""
    budget: Budget = DEFAULT_BUDGET


class RelatedCall(GraphArguments, frozen=True, kw_only=True):
    direction: Annotated[Direction, Meta(description="What they cite, or what cites them.")] = "citations"
    budget: Budget = DEFAULT_BUDGET


class AuditCall(AuditArguments, frozen=True, kw_only=True):
    budget: Budget = DEFAULT_BUDGET


class Tools:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._toolkit = Toolkit(client)

    async def search(self, call: SearchCall) -> str:
        """Search papers, news, blogs and the web at once. Returns each work once, with its [id], title, date,
        URL and the verbatim passages that best answer the query, then how many more matches the services
        have, and what failed, stopped early or was filtered out.

        Write two to six distinctive words, in the terms that an author would use: `speculative decoding
        draft model`. Every word must match, so with too few results drop one. Quote exact names and error
        messages. An exact search: `(title:asthma OR wheez*) AND child* NOT author:smith`. Put synonyms in
        `expansions`, and separate topics in `queries`. Say "recent" or "papers" with `since` and `kinds`, not
        in the query. To learn more from a result, `read` its id.
        """
        found = await self._toolkit.context([call.query, *call.queries], call.options(), call.budget)
        if all(
            each.status == "failed" and not stopped_early(each.status, each.outcomes)
            for each in found.reports
        ):
            raise Error(found.context)
        return found.context

    async def read(self, call: ReadCall) -> str:
        """Read a result, a web page or a PDF; for a paper, its open-access copy.

        Give a `question` in the document's own words, a `section` or PDF `pages`. Otherwise you get the start
        and an outline; keep the same `budget` while paging.
        """
        return (await self._toolkit.read(call.target, navigation(call))).text

    async def read_many(self, call: ReadManyCall) -> str:
        """`read` several at once, within one budget. Each fails alone."""
        check_shares(len(call.targets), "targets", call.budget)
        asked = checked(navigation(call))
        pages = await self._toolkit.read_many(call.targets, {})
        text = await in_thread(joined_pages, call.targets, pages, asked, call.budget)
        if all(page.error for page in pages):
            raise Error(text)
        return text

    async def cite(self, call: CiteArguments) -> str:
        """Write references from the sources' own records. Use this rather than your memory."""
        return await self._toolkit.cite(call.ids, call.format)

    async def check(self, call: CheckArguments) -> str:
        """Before you answer: find [id]s that do not exist and quotations that the cited work lacks."""
        verdict = await self._toolkit.check(call.answer)
        if problems := verdict.problems:
            lines = [f"- {defused(each.message)}" for each in problems[:_MOST_PROBLEMS]]
            return "\n".join([f"{counted(len(problems), 'problem')}:", *lines])
        if not verdict.cited:
            return "Nothing was checked: the answer cites no work that a tool returned. Cite by [id]."
        return f"No problems, with {counted(len(verdict.cited), 'work')} cited. Paraphrases are not checked."

    async def related(self, call: RelatedCall) -> str:
        """Follow papers' citations or references. Works that more of them share come first."""
        report = await self._toolkit.related(call.direction, call, LONGEST_CALL)
        context = await in_thread(report.context, call.budget)
        if report.status == "failed":
            raise Error(context)
        return context

    async def audit(self, call: AuditCall) -> str:
        """Check that references exist, have the right authors, year and DOI, and are not retracted."""
        from sourcefold.mcp.audit_block import audit_block

        return await in_thread(audit_block, await self._toolkit.audit(call, LONGEST_CALL), call.budget)

    async def sources(self, call: Arguments) -> str:
        """List the sources that `search` can name, with what each covers and whether it is resting."""
        states = await self._client.sources()
        usable = [each for each in states if self._client.engine.can_name(each.name)]
        lines = [_described(each) for each in usable]
        if others := [each.name for each in states if each not in usable]:
            lines.append(f"Only the user can turn on: {', '.join(others)}.")
        return "\n".join(lines)


def _described(source: SourceState) -> str:
    facts = [
        source.summary,
        source.key == "set" and billing(source),
        source.quota_left is not None and f"{source.quota_left:,} requests left today",
        source.cool_down and f"resting for {duration(source.cool_down)}",
    ]
    return f"{source.name} ({source.kind}): {'; '.join(fact for fact in facts if isinstance(fact, str))}"
