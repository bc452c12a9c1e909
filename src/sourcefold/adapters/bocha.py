"""Bocha Web Search: https://open.bochaai.com/"""

from typing import Annotated, ClassVar

from msgspec import Meta, Raw, Struct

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
    decode_each,
    post,
    send_text,
)
from sourcefold.source.helpers.date_filters import CHINA, applied_dates, covering_days, exact_period
from sourcefold.source.helpers.domain_filters import DomainApi, Domains, SiteOptions
from sourcefold.source.helpers.json_api import (
    BAD_KEY,
    BAD_REQUEST,
    BUSY,
    TOO_FAST,
    Problem,
    WantsImages,
    bearer,
)
from sourcefold.source.helpers.paging import only_page
from sourcefold.source.helpers.replies import each_optional, extract, written_date

_NO_BALANCE = Problem("quota", "the account has no balance; add credit, or claim the free package")


class _Status(Struct):
    code: int | str


class _Page(Struct, rename="camel"):
    url: str
    name: str | None = None
    snippet: str | None = None
    summary: str | None = None
    site_name: str | None = None
    # `dateLastCrawled` is not read: it repeats this time with the wrong zone.
    date_published: str | None = None


class _Image(Struct, rename="camel"):
    content_url: str | None = None
    name: str | None = None


class _Pages(Struct):
    value: list[Raw] | None = None


class _Images(Struct):
    value: Raw = Raw()


class _Data(Struct, rename="camel"):
    web_pages: _Pages | None = None
    images: _Images | None = None


class _Reply(Struct):
    code: int
    data: _Data
    log_id: str | None = None


class Bocha(DomainApi):
    info = Info(
        name="bocha",
        kind="web",
        summary="Web search, strongest in Chinese",
        terms_of_use="Bocha's terms. Requests draw on a prepaid balance.",
        endpoint="https://api.bochaai.com/v1/web-search",
        key=Key(("BOCHA_API_KEY",)),
        billing="request",
        page_size=50,
        filters=("since", "until", "sites", "exclude_sites"),
    )
    errors: ClassVar = {
        "400": BAD_REQUEST,
        "401": BAD_KEY,
        "403": _NO_BALANCE,
        403: _NO_BALANCE,
        "429": TOO_FAST,
        **dict.fromkeys(("500", "502", "503", "504"), BUSY),
    }

    class Options(SiteOptions, frozen=True):
        summary: Annotated[bool, Meta(description="Use a longer extract as the snippet.")] = True
        images: WantsImages = False

    options: Options

    def ask(self, query: Query, domains: Domains) -> Flow:
        body = {
            "query": (yield from send_text(query.text)),
            "count": query.page_size,
            "summary": self.options.summary,
            "freshness": _freshness(query),
            "include": "|".join(domains.include) or None,
            "exclude": "|".join(domains.exclude) or None,
        }
        reply = (yield from post(self.endpoint, json=body, headers=bearer(self.api_key))).json(_Reply)
        yield Accounting(request_id=reply.log_id)
        pages = yield from decode_each((reply.data.web_pages or _Pages()).value or (), _Page)
        hits = yield from domains.kept(map(self._to_hit, pages))
        yield from only_page(query, self, hits, removed=len(pages) - len(hits))
        if self.options.images and reply.data.images:
            for image in each_optional(reply.data.images.value, _Image):
                yield Image(url=image.content_url or "", description=image.name)

    def upstream_filters(self, query: Query) -> set[Filter]:
        return self.applied_sites(query) | applied_dates(query, covering_days(query))

    def error_code(self, response: Response) -> str | None:
        status = response.json_or_none(_Status)
        return None if status is None or str(status.code) == "200" else str(status.code)

    def _to_hit(self, page: _Page) -> Hit:
        return Hit(
            title=extract(page.name),
            url=page.url,
            snippet=extract((self.options.summary and page.summary) or page.snippet),
            published=written_date(page.date_published),
            venue=page.site_name,
        )


def _freshness(query: Query) -> str | None:
    if period := exact_period(query):
        return f"one{period.title()}"
    return "{}..{}".format(*covering_days(query).closed(query, CHINA)) if query.since or query.until else None
