"""Alibaba Cloud IQS, UnifiedSearch: https://help.aliyun.com/document_detail/2883041.html"""

from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Raw, Struct

from sourcefold import source
from sourcefold.source import (
    Accounting,
    Filter,
    Flow,
    Hit,
    Image,
    Info,
    Key,
    Query,
    Response,
    covering_period,
    decode_each,
    period_is_exact,
    post,
    send_text,
)
from sourcefold.source.helpers.domain_filters import hosts
from sourcefold.source.helpers.json_api import (
    BAD_KEY,
    BAD_REQUEST,
    BUSY,
    NO_CREDIT,
    NOT_ALLOWED,
    TOO_FAST,
    JsonApi,
    WantsImages,
    WantsText,
    bearer,
)
from sourcefold.source.helpers.paging import only_page
from sourcefold.source.helpers.replies import each_optional, extract, linked, present, written_date

_USUAL_COUNT = 10
_ENGINES = {"generic": "Generic", "generic-advanced": "GenericAdvanced", "lite-advanced": "LiteAdvanced"}


class _Status(Struct, rename="camel"):
    code: str | int | None = None
    error_code: str | int | None = None


class _Item(Struct, rename="camel"):
    link: str
    title: str | None = None
    snippet: str | None = None
    summary: str | None = None
    main_text: str | None = None
    published_time: str | None = None
    hostname: str | None = None
    rerank_score: float | None = None
    images: Raw = Raw()


class _Reply(Struct, rename="camel"):
    page_items: list[Raw] | None
    request_id: str | None = None
    cost_credits: dict[str, dict[str, int | float | None] | int | float | None] | None = None


class AliyunIqs(JsonApi):
    info = Info(
        name="aliyun_iqs",
        kind="web",
        summary="Alibaba Cloud's web search, strongest in Chinese, with page text",
        terms_of_use="Alibaba Cloud's terms. The price depends on `engine`.",
        endpoint="https://cloud-iqs.aliyuncs.com/search/unified",
        key=Key(("ALIYUN_IQS_API_KEY",)),
        billing="request",
        page_size=50,
        filters=("since",),
    )
    errors: ClassVar = {
        "InvalidAccessKeyId.NotFound": BAD_KEY,
        "Retrieval.NotActivate": NOT_ALLOWED,
        "Retrieval.NotAuthorised": NOT_ALLOWED,
        "Retrieval.Arrears": NO_CREDIT,
        "Retrieval.TestUserPeriodExpired": NO_CREDIT,
        "Retrieval.TestUserQueryPerDayExceeded": NO_CREDIT,
        "Retrieval.Throttling.User": TOO_FAST,
        "InternalServerError": BUSY,
        "InvalidParameter": BAD_REQUEST,
        "Retrieval.InvalidPublishedDate": BAD_REQUEST,
    }

    class Options(source.Options, frozen=True):
        engine: Annotated[
            Literal["generic", "generic-advanced", "lite-advanced"],
            Meta(description="Only `lite-advanced` takes a number of results and sites."),
        ] = "lite-advanced"
        industries: Annotated[tuple[str, ...], Meta(description="Search only these industries.")] = ()
        summary: Annotated[bool, Meta(description="Use a longer extract as the snippet (paid).")] = False
        full_text: WantsText = False
        images: WantsImages = False

    options: Options

    def search(self, query: Query) -> Flow:
        options = self.options
        wants_text = query.full_text or options.full_text
        period = covering_period(query)
        advanced = present(numResults=str(query.page_size), includeSites=",".join(hosts(query.sites)))
        body = {
            "query": (yield from send_text(query.text, max_chars=500)),
            # Always sent: the vendor's pages disagree on the default engine, and prices differ.
            "engineType": _ENGINES[options.engine],
            "timeRange": period and f"One{period.title()}",
            "category": ",".join(options.industries) or None,
            "contents": {"mainText": wants_text, "summary": options.summary, "rerankScore": True},
            "advancedParams": advanced if options.engine == "lite-advanced" else None,
        }
        reply = (yield from post(self.endpoint, json=body, headers=bearer(self.api_key))).json(_Reply)
        yield Accounting(request_id=reply.request_id, usage=reply.cost_credits)
        items = yield from decode_each(reply.page_items or (), _Item)
        hits = linked(_to_hit(item, wants_text) for item in items)
        yield from only_page(query, self, hits, size=None if body["advancedParams"] else _USUAL_COUNT)
        if options.images:
            yield from (Image(url=url) for item in items for url in each_optional(item.images, str))

    def upstream_filters(self, query: Query) -> set[Filter]:
        return {"since"} if period_is_exact(query) else set()

    def error_code(self, response: Response) -> str | None:
        status = response.json_or_none(_Status)
        code = status and (status.code or status.error_code)
        return str(code) if code else None


def _to_hit(item: _Item, wants_text: bool) -> Hit:
    return Hit(
        title=extract(item.title),
        url=item.link,
        snippet=extract(item.summary or item.snippet),
        text=item.main_text if wants_text else None,
        published=written_date(item.published_time),
        venue=item.hostname,
        score=item.rerank_score,
    )
