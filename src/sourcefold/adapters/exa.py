"""Exa's search API, or without a key its hosted MCP server: https://docs.exa.ai/reference/search"""

import re
from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Raw, Struct

from sourcefold.source import (
    Accounting,
    Dropped,
    Filter,
    Flow,
    Hit,
    Info,
    Key,
    Note,
    Query,
    Rate,
    Response,
    SourceError,
    Steps,
    decode_each,
    instant,
    post,
    send_text,
    unexpected,
)
from sourcefold.source.helpers.date_filters import without_undated
from sourcefold.source.helpers.domain_filters import Domains, SiteOptions
from sourcefold.source.helpers.json_api import BAD_KEY, NO_CREDIT, TOO_FAST, WantsText, free_use_spent
from sourcefold.source.helpers.keyless import KeylessApi
from sourcefold.source.helpers.mcp_tools import ToolReply, call_tool, tool_reply
from sourcefold.source.helpers.paging import only_page
from sourcefold.source.helpers.replies import authors_in, extract, present, written_date

_VARIABLE = "EXA_API_KEY"
_DAY = 86400.0
# The limits for a second and for a day give the same reply, and only the wait tells them apart.
_LONGEST_THROTTLE = 60.0
_FILTERING_TOOL = "web_search_advanced_exa"
# That tool always sends page text, so when none is wanted we ask for little.
_UNWANTED_TEXT_CHARS = 100
_NOTHING_FOUND = "No search results found"
# Highlights can hold `---` lines of their own.
_NEXT_ENTRY = re.compile(r"\n\n---\n\n(?=Title: )")
_ENTRY = re.compile(r"Title: (.*?)\nURL: (\S+)(.*?)(?:\n(?:Highlights|Text):(.*))?", re.S)
_KNOWN_FIELD = re.compile(r"^(\w+): (?!N/A$)(.*)", re.M)

type _Fields = Mapping[str, object]


class _ErrorReply(Struct):
    error: str
    tag: str = ""


class _Result(Struct, rename="camel"):
    url: str
    title: str | None = None
    author: str | None = None
    published_date: str | None = None
    highlights: list[str] | None = None
    text: str | None = None
    score: float | None = None


class _Cost(Struct):
    total: float | None = None


class _Reply(Struct, rename="camel"):
    results: list[Raw]
    request_id: str | None = None
    cost_dollars: _Cost | None = None


class Exa(KeylessApi):
    info = Info(
        name="exa",
        kind="web",
        usual_seconds=2.0,
        summary="Web search by meaning, with page text",
        terms_of_use=(
            "Exa's terms. Keyless use has a small daily allowance for each address; with a key, each search "
            "reports its price under `usage`. As others quote them, the terms allow results to be stored or "
            "shown only as Exa's documentation describes, and queries train its models."
        ),
        endpoint="https://api.exa.ai/search",
        key=Key((_VARIABLE,), required=False),
        billing="result",
        rate=Rate(min_interval=0.5, daily_quota=50),
        filters=("since", "until", "sites", "exclude_sites", "region", "safe_search"),
    )
    keyless_endpoint = "https://mcp.exa.ai/mcp"
    errors: ClassVar = {
        "INVALID_API_KEY": BAD_KEY,
        "X402_PAYMENT_REQUIRED": BAD_KEY,
        **dict.fromkeys(("NO_MORE_CREDITS", "API_KEY_BUDGET_EXCEEDED", "TEAM_BUDGET_EXCEEDED"), NO_CREDIT),
    }
    takes_both_lists = False

    class Options(SiteOptions, frozen=True):
        depth: Annotated[
            Literal["auto", "instant", "fast", "lite", "neural", "deep-lite", "deep", "deep-reasoning"]
            | None,
            Meta(description="Exa's search type, with a key. The deep ones need a longer `timeout`."),
        ] = None
        category: Annotated[str | None, Meta(description="With a key: `news`, `publication` and so on.")] = (
            None
        )
        full_text: WantsText = False
        max_text_chars: Annotated[
            Annotated[int, Meta(ge=1)] | None, Meta(description="Cut page text at this length.")
        ] = None

    options: Options

    def ask(self, query: Query, domains: Domains) -> Flow:
        wants_text = query.full_text or self.options.full_text
        search = {"query": (yield from send_text(query.text)), "numResults": query.page_size}
        filters = present(
            startPublishedDate=query.since and instant(query.since),
            endPublishedDate=query.until and instant(query.until),
            includeDomains=domains.include,
            excludeDomains=domains.exclude,
            userLocation=query.region,
            moderation=query.safe_search and query.safe_search != "off",
        )
        send = self._with_key if self.api_key else self._without_key
        results = yield from send(search, filters, wants_text)
        hits = yield from without_undated(query, [_to_hit(result, wants_text) for result in results])
        hits = yield from domains.kept(hits)
        yield from only_page(query, self, hits, removed=len(results) - len(hits))

    def _with_key(self, search: _Fields, filters: _Fields, wants_text: bool) -> Steps[list[_Result]]:
        options = self.options
        # Without highlights there is no snippet at all.
        contents: dict[str, object] = {"highlights": True}
        if wants_text:
            contents["text"] = {"maxCharacters": options.max_text_chars} if options.max_text_chars else True
        body = {
            **search,
            "type": options.depth,
            "category": options.category,
            **filters,
            "contents": contents,
        }
        reply = (yield from post(self.endpoint, json=body, headers={"x-api-key": self.api_key})).json(_Reply)
        usage = present(cost_usd=reply.cost_dollars.total) if reply.cost_dollars else None
        yield Accounting(request_id=reply.request_id, usage=usage)
        return (yield from decode_each(reply.results, _Result))

    def _without_key(self, search: _Fields, filters: _Fields, wants_text: bool) -> Steps[list[_Result]]:
        if self.options.depth or self.options.category:
            yield Note("`depth` and `category` need a key, and were left out")
        if wants_text or any(filters.values()):
            most = self.options.max_text_chars if wants_text else _UNWANTED_TEXT_CHARS
            arguments = {**search, **filters, "enableHighlights": True, "textMaxCharacters": most}
            call = call_tool(self.endpoint, _FILTERING_TOOL, arguments, params={"tools": _FILTERING_TOOL})
        else:
            call = call_tool(self.endpoint, "web_search_exa", {**search, "objective": search["query"]})
        return (yield from _tool_results((yield from call)))

    def upstream_filters(self, query: Query) -> set[Filter]:
        return {"since", "until", "region", "safe_search", *self.applied_sites(query)}

    def error_code(self, response: Response) -> str | None:
        reply = response.json_or_none(_ErrorReply)
        return reply.tag if reply else None

    def check(self, response: Response) -> None:
        if not self.api_key and (response.status == 429 or _is_throttled(tool_reply(response))):
            wait = response.retry_after or _until_reset(response)
            problem = free_use_spent(_VARIABLE) if wait and wait > _LONGEST_THROTTLE else TOO_FAST
            raise SourceError(*problem, retry_after=wait)
        super().check(response)


def _is_throttled(reply: ToolReply | None) -> bool:
    """The limit can come with status 200, even as a result. Pages about the limit are not the limit."""
    if reply is None or reply.text.startswith(("Title: ", "{")):
        return False
    return bool(reply.meta.get("ai.exa/rateLimited")) or "free MCP rate limit" in reply.text


def _until_reset(response: Response) -> float | None:
    milliseconds = response.headers.get("x-ratelimit-reset", "")
    wait = float(milliseconds) / 1000 - response.sent_at if milliseconds.isdecimal() else 0
    return min(wait, _DAY) if wait > 0 else None


def _tool_results(reply: ToolReply) -> Steps[list[_Result]]:
    """The filtering tool gives the API's JSON, and the other a list in plain text."""
    if reply.text.startswith(_NOTHING_FOUND):
        return []
    if reply.text.startswith("{"):
        # Its `costDollars` is not ours to pay, so it is not reported.
        return (yield from decode_each(reply.json(_Reply).results, _Result))
    entries = _NEXT_ENTRY.split(reply.text)
    results = [_listed_result(*found.groups("")) for entry in entries if (found := _ENTRY.fullmatch(entry))]
    if not results:
        raise unexpected("a list of results")
    yield Dropped("unreadable", len(entries) - len(results))
    return results


def _listed_result(title: str, url: str, heading: str, passages: str) -> _Result:
    fields = dict(_KNOWN_FIELD.findall(heading))
    return _Result(
        url=url,
        title=None if title == "N/A" else title,
        author=fields.get("Author"),
        published_date=fields.get("Published"),
        highlights=passages.strip().split("\n...\n"),
    )


def _to_hit(result: _Result, wants_text: bool) -> Hit:
    return Hit(
        title=extract(result.title),
        url=result.url,
        snippet=" … ".join(map(extract, result.highlights or ())),
        text=result.text if wants_text else None,
        authors=authors_in(result.author or ""),
        published=written_date(result.published_date),
        score=result.score,
    )
