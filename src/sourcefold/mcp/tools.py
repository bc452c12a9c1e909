"""The tools. Their docstrings and the descriptions of their arguments are what a model reads."""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta
from msgspec.structs import replace

from sourcefold.client.asynchronous import AsyncClient
from sourcefold.client.remote import MAX_RESULTS, Arguments, Queries, SearchArguments
from sourcefold.engine.batch import search_each
from sourcefold.engine.core import now
from sourcefold.evidence.context import document_page, document_passages
from sourcefold.evidence.explaining import stopped_early
from sourcefold.formats.citations import WRITERS
from sourcefold.formats.sources import billing
from sourcefold.matching.merging import merge
from sourcefold.mcp.joint_context import LEAST_FOR_EACH_QUERY, joint_context
from sourcefold.mcp.shown_works import ShownWorks
from sourcefold.model import Error, Found, Hit, SourceState, UsageError, Work
from sourcefold.query.arguments import MAX_QUERY_CHARS
from sourcefold.runtime.tasks import in_thread
from sourcefold.text.cleaning import duration, shorten
from sourcefold.text.dates import instant

_DEFAULT_BUDGET = 4000

Budget = Annotated[int, Meta(description="The most tokens that the reply may take.", ge=100, le=100_000)]


class SearchCall(SearchArguments, frozen=True, kw_only=True):
    queries: Queries = ()
    budget: Budget = _DEFAULT_BUDGET


class ReadCall(Arguments, frozen=True, kw_only=True):
    synonyms: ClassVar = {"url": "target", "id": "target"}

    target: Annotated[str, Meta(description="A result's id, or an http(s) URL.", max_length=8000)]
    question: Annotated[
        str,
        Meta(
            description="Return the passages that best answer this, not a page.", max_length=MAX_QUERY_CHARS
        ),
    ] = ""
    page: Annotated[int, Meta(description="Without a question: which page of the text.", ge=1)] = 1
    budget: Budget = _DEFAULT_BUDGET


class CiteCall(Arguments, frozen=True, kw_only=True):
    synonyms: ClassVar = {"id": "ids"}

    ids: Annotated[
        tuple[str, ...],
        Meta(description="Ids that `search` or `read` gave.", min_length=1, max_length=MAX_RESULTS),
    ]
    format: Annotated[Literal["bibtex", "ris", "csl"], Meta(description="csl is CSL-JSON.")] = "bibtex"


class Tools:
    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._shown = ShownWorks(client.engine.resources)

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
        if not call.queries:
            reports = [await self._client.search(call.query, **call.options())]
            context = await in_thread(reports[0].context, call.budget)
        else:
            queries = [call.query, *call.queries]
            if call.budget < (least := LEAST_FOR_EACH_QUERY * len(queries)):
                raise UsageError(f"{len(queries)} queries need a budget of at least {least}")
            each = search_each(self._client.engine, queries, call.options(), complete=False)
            reports = [report async for report in each]
            context = await in_thread(joint_context, reports, call.budget)
        if all(each.status == "failed" and not stopped_early(each.status, each.outcomes) for each in reports):
            raise Error(context)
        self._shown.keep([work for report in reports for work in report.results])
        return context

    async def read(self, call: ReadCall) -> str:
        """Read the main text of a result, a web page or a PDF; for a paper, its open-access copy.

        Give a `question` in the document's own words to get the passages that answer it, from anywhere in
        the text. Without one you get the first page, and the reply says how many there are; keep the same
        `budget` while paging.
        """
        question = call.question.strip()
        if question and call.page > 1:
            raise UsageError("give a question or a page, not both; for more passages, raise the budget")
        work = await self._with_text(call.target.strip())
        if question:
            return await in_thread(document_passages, work, question, call.budget)
        return await in_thread(document_page, work, call.page, call.budget)

    async def cite(self, call: CiteCall) -> str:
        """Write references for works that `search` or `read` returned, from the sources' own records.
        Use this rather than writing a reference from memory.
        """
        works = [await self._recalled(id) for ids in call.ids for id in ids.split(",")]
        return WRITERS[call.format](list({work.id: work for work in works}.values()))

    async def sources(self, call: Arguments) -> str:
        """List the sources that `search` can name, with what each covers and whether it is resting."""
        states = await self._client.sources()
        usable = [each for each in states if self._client.engine.can_name(each.name)]
        lines = [_described(each) for each in usable]
        if others := [each.name for each in states if each not in usable]:
            lines.append(f"Only the user can turn on: {', '.join(others)}.")
        return "\n".join(lines)

    async def _with_text(self, target: str) -> Work:
        if "/" not in target and "." not in target:
            work = await self._recalled(target)
            return replace(work, text=(await self._client.read(work)).text)
        page = await self._client.read(target)
        # The id is the one that a search gives this URL, and a search knows more of the work.
        link = target if "://" in target else page.url
        [(work, _)] = merge([Found(Hit(title=page.title or link, url=link), "read", 1, instant(now()))])
        if (known := await self._shown.recall(work.id)) and known.sources != work.sources:
            work = known
        self._shown.keep([work])
        return replace(work, text=page.text)

    async def _recalled(self, written: str) -> Work:
        id = written.strip(" []").lower()
        if work := await self._shown.recall(id):
            return work
        raise UsageError(f"no recent result has the id {shorten(id, 80)!r}; search again, or read its URL")


def _described(source: SourceState) -> str:
    facts = [
        source.summary,
        source.key == "set" and billing(source),
        source.quota_left is not None and f"{source.quota_left:,} requests left today",
        source.cool_down and f"resting for {duration(source.cool_down)}",
    ]
    return f"{source.name} ({source.kind}): {'; '.join(fact for fact in facts if isinstance(fact, str))}"
