"""Tencent Cloud Web Search, SearchPro: https://cloud.tencent.com/product/wsa"""

from math import ceil
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Raw, Struct

from sourcefold.source import (
    Accounting,
    Filter,
    Flow,
    Hit,
    Image,
    Info,
    Key,
    Note,
    Query,
    Response,
    decode_each,
    post,
    send_text,
    unexpected,
)
from sourcefold.source.helpers.date_filters import CHINA, covering_days
from sourcefold.source.helpers.domain_filters import DomainApi, Domains, SiteOptions
from sourcefold.source.helpers.json_api import (
    BAD_KEY,
    BAD_REQUEST,
    BUSY,
    NO_CREDIT,
    TOO_FAST,
    Problem,
    WantsImages,
    bearer,
)
from sourcefold.source.helpers.paging import only_page
from sourcefold.source.helpers.replies import each_optional, extract, optional, written_date

_USUAL_COUNT = 10
_BLOCKED = "hit black query"


class _Error(Struct, rename="pascal"):
    code: str = ""


class _Body(Struct, rename="pascal"):
    pages: list[Raw] | None = None
    """Each is JSON inside a string."""
    msg: str | None = None
    request_id: str | None = None
    error: _Error | None = None


class _Reply(Struct, rename="pascal"):
    response: _Body


class _Picture(Struct):
    origin_url: str = ""
    caption: str | None = None


class _Page(Struct):
    url: str | None = None
    """A vertical card may have none."""
    title: str | None = None
    passage: str | None = None
    content: str | None = None
    date: str | None = None
    site: str | None = None
    score: float | None = None
    pics: Raw = Raw()


class TencentWsa(DomainApi):
    info = Info(
        name="tencent_wsa",
        kind="web",
        summary="Tencent Cloud's web search, strongest in Chinese",
        terms_of_use="Tencent Cloud's terms. The lite plan takes neither `max_results` nor `industry`.",
        endpoint="https://api.wsa.cloud.tencent.com/SearchPro",
        key=Key(("TENCENTCLOUD_WSA_APIKEY",)),
        billing="request",
        page_size=50,
        filters=("since", "until", "sites", "exclude_sites"),
    )
    errors: ClassVar = {
        "AuthFailure": BAD_KEY,
        "UnauthorizedOperation": BAD_KEY,
        "ResourceNotFound": Problem("auth", "web search is not enabled; turn it on in Tencent's console"),
        "ResourceUnavailable": NO_CREDIT,
        "InvalidParameter": BAD_REQUEST,
        "RequestLimitExceeded": TOO_FAST,
        "InternalError": BUSY,
        _BLOCKED: Problem("invalid_request", "Tencent does not search for these words; use other sources"),
    }
    max_included = 1
    max_excluded = 5
    takes_both_lists = False

    class Options(SiteOptions, frozen=True):
        industry: Annotated[
            Literal["gov", "news", "acad", "finance"] | None,
            Meta(description="Search only this sector's sites (not on the lite plan)."),
        ] = None
        images: WantsImages = False

    options: Options

    def ask(self, query: Query, domains: Domains) -> Flow:
        excluded = "exclude:" + "|".join(domains.exclude) if domains.exclude else None
        # Tencent's own spans are calendar units (`m1` is this month so far), so only dates are sent.
        days = covering_days(query).closed(query, CHINA)
        count = 10 * ceil(query.page_size / 10) if query.limit_is_configured else None
        body = {
            "Query": (yield from send_text(query.text)),
            "Cnt": count,
            "Industry": self.options.industry,
            "Site": domains.include[0] if domains.include else excluded,
            "Freshness": "{},{}".format(*days) if query.since or query.until else None,
        }
        if query.limit > _USUAL_COUNT and not query.limit_is_configured:
            yield Note("no count was sent; on a plan above lite, set `max_results` for more results")
        response = yield from post(self.endpoint, json=body, headers=bearer(self.api_key))
        reply = response.json(_Reply).response
        if reply.pages is None and reply.request_id is None:
            raise unexpected("a list of results")
        yield Accounting(request_id=reply.request_id)
        pages = yield from decode_each((optional(page, str) or "" for page in reply.pages or ()), _Page)
        hits = yield from domains.kept(map(_to_hit, pages))
        yield from only_page(query, self, hits, removed=len(pages) - len(hits), size=count or _USUAL_COUNT)
        if self.options.images:
            pictures = (picture for page in pages for picture in each_optional(page.pics, _Picture))
            yield from (Image(url=each.origin_url, description=each.caption) for each in pictures)

    def upstream_filters(self, query: Query) -> set[Filter]:
        return self.applied_sites(query) | covering_days(query).applied

    def error_code(self, response: Response) -> str | None:
        reply = response.json_or_none(_Reply)
        body = reply.response if reply else _Body()
        if body.error:
            # A code may be refined after a dot, as in `AuthFailure.TokenFailure`.
            return body.error.code.partition(".")[0]
        # Only the message tells a query on Tencent's blocklist from one without results.
        return _BLOCKED if body.msg == _BLOCKED and not body.pages else None


def _to_hit(page: _Page) -> Hit:
    return Hit(
        title=extract(page.title),
        url=page.url or "",
        # `content` is a longer extract, not the page.
        snippet=extract(page.content or page.passage),
        # The time has no zone, so only the day is known.
        published=written_date((page.date or "").partition(" ")[0]),
        venue=page.site,
        score=page.score,
    )
