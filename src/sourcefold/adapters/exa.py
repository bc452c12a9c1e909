"""Exa: https://docs.exa.ai/reference/search"""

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
    Query,
    Response,
    decode_each,
    instant,
    post,
    send_text,
)
from sourcefold.source.helpers.domain_filters import DomainApi, Domains, SiteOptions
from sourcefold.source.helpers.json_api import BAD_KEY, NO_CREDIT, WantsText
from sourcefold.source.helpers.paging import only_page
from sourcefold.source.helpers.replies import authors_in, extract, present, written_date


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


class Exa(DomainApi):
    info = Info(
        name="exa",
        kind="web",
        summary="Web search by meaning, with page text",
        terms_of_use="Exa's terms. Each search reports its price under `usage`.",
        endpoint="https://api.exa.ai/search",
        key=Key(("EXA_API_KEY",)),
        billing="result",
        filters=("since", "until", "sites", "exclude_sites", "region", "safe_search"),
    )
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
            Meta(description="Exa's search type. The deep ones need a longer `timeout`."),
        ] = None
        category: Annotated[str | None, Meta(description="Such as `news` or `publication`.")] = None
        full_text: WantsText = False
        max_text_chars: Annotated[
            Annotated[int, Meta(ge=1)] | None, Meta(description="Cut page text at this length.")
        ] = None

    options: Options

    def ask(self, query: Query, domains: Domains) -> Flow:
        options = self.options
        wants_text = query.full_text or options.full_text
        # Without highlights there is no snippet at all.
        contents: dict[str, object] = {"highlights": True}
        if wants_text:
            contents["text"] = {"maxCharacters": options.max_text_chars} if options.max_text_chars else True
        body = {
            "query": (yield from send_text(query.text)),
            "numResults": query.page_size,
            "type": options.depth,
            "category": options.category,
            "startPublishedDate": query.since and instant(query.since),
            "endPublishedDate": query.until and instant(query.until),
            "includeDomains": domains.include or None,
            "excludeDomains": domains.exclude or None,
            "userLocation": query.region,
            "moderation": query.safe_search and query.safe_search != "off",
            "contents": contents,
        }
        reply = (yield from post(self.endpoint, json=body, headers={"x-api-key": self.api_key})).json(_Reply)
        usage = present(cost_usd=reply.cost_dollars.total) if reply.cost_dollars else None
        yield Accounting(request_id=reply.request_id, usage=usage)
        results = yield from decode_each(reply.results, _Result)
        hits = [_to_hit(result, wants_text) for result in results]
        if query.since or query.until:
            # Exa filters by the date that it reports, so a page without one has slipped past the filter.
            dated = [hit for hit in hits if hit.published]
            yield Dropped("undated", len(hits) - len(dated))
            hits = dated
        hits = yield from domains.kept(hits)
        yield from only_page(query, self, hits, removed=len(results) - len(hits))

    def upstream_filters(self, query: Query) -> set[Filter]:
        return {"since", "until", "region", "safe_search", *self.applied_sites(query)}

    def error_code(self, response: Response) -> str | None:
        reply = response.json_or_none(_ErrorReply)
        return reply.tag if reply else None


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
