"""Firecrawl Search: https://docs.firecrawl.dev/api-reference/endpoint/search"""

from typing import Annotated, Literal

from msgspec import Meta, Raw, Struct

from sourcefold.source import (
    Accounting,
    Dropped,
    Filter,
    Flow,
    Hit,
    Image,
    Info,
    Key,
    Kind,
    Note,
    Query,
    Response,
    Steps,
    post,
    send_text,
)
from sourcefold.source.helpers.date_filters import applied_dates, exact_period, inner_days, note_narrowing
from sourcefold.source.helpers.domain_filters import DomainApi, Domains, SiteOptions
from sourcefold.source.helpers.json_api import CountryCode, WantsText, bearer
from sourcefold.source.helpers.paging import only_page
from sourcefold.source.helpers.replies import each_optional, extract, linked, optional, present, written_date


class _Status(Struct):
    success: bool


class _Result(Struct):
    url: str
    title: str | None = None
    description: str | None = None
    snippet: str | None = None
    markdown: str | None = None
    date: str | None = None


class _Image(Struct, rename="camel"):
    image_url: str = ""
    title: str | None = None


class _Data(Struct):
    web: list[Raw] | None = None
    news: list[Raw] | None = None
    images: Raw = Raw()


class _Reply(Struct, rename="camel"):
    success: bool
    data: _Data
    id: str | None = None
    credits_used: int | float | None = None


class Firecrawl(DomainApi):
    info = Info(
        name="firecrawl",
        kind="web",
        summary="Web, news and image search, with page text",
        terms_of_use="Firecrawl's terms. Two credits for ten results, and one for each page of text.",
        endpoint="https://api.firecrawl.dev/v2/search",
        key=Key(("FIRECRAWL_API_KEY",)),
        billing="result",
        filters=("since", "until", "sites", "exclude_sites", "region", "safe_search"),
    )
    takes_both_lists = False

    class Options(SiteOptions, frozen=True):
        channels: Annotated[
            tuple[Literal["web", "news", "images"], ...],
            Meta(min_length=1, description="What to search. Each is billed; pictures go under `images`."),
        ] = ("web",)
        categories: Annotated[
            tuple[str, ...], Meta(description="Such as `research`, `pdf`, `developer` or `gov`.")
        ] = ()
        region: Annotated[CountryCode | None, Meta(description="Used when a search gives none.")] = None
        location: Annotated[str | None, Meta(description="A place to search from, such as a city.")] = None
        full_text: WantsText = False

    options: Options

    def ask(self, query: Query, domains: Domains) -> Flow:
        options = self.options
        wants_text = query.full_text or options.full_text
        categories = dict.fromkeys("developer" if name == "github" else name for name in options.categories)
        if "github" in options.categories:
            yield Note(
                "Firecrawl has removed the category `github`, so `developer` was searched in its place"
            )
        body = {
            "query": (yield from send_text(query.text, max_chars=500)),
            "limit": query.page_size,
            "sources": [{"type": channel} for channel in options.channels],
            "categories": [{"type": category} for category in categories] or None,
            "tbs": (yield from _tbs(query)),
            "includeDomains": domains.include or None,
            "excludeDomains": domains.exclude or None,
            "country": query.region or (options.region and options.region.upper()),
            "location": options.location,
            "safe": query.safe_search and query.safe_search != "off",
            # Left on, this turns each snippet into thousands of characters of Markdown.
            "highlights": False,
            "scrapeOptions": {"formats": ["markdown"]} if wants_text else None,
        }
        reply = (yield from post(self.endpoint, json=body, headers=bearer(self.api_key))).json(_Reply)
        yield Accounting(request_id=reply.id, usage=present(credits=reply.credits_used))
        channels: dict[Kind, list[Raw] | None] = {"web": reply.data.web, "news": reply.data.news}
        records = [
            (kind, raw) for kind in channels if kind in options.channels for raw in channels[kind] or ()
        ]
        results = [(kind, result) for kind, raw in records if (result := optional(raw, _Result))]
        hits = linked((_to_hit(result, kind, wants_text) for kind, result in results), out_of=len(records))
        yield Dropped("unreadable", len(records) - len(hits))
        hits = yield from domains.kept(hits)
        if query.since or query.until:
            # Firecrawl filters only web results by date, so undated news could be from any time.
            checked = [hit for hit in hits if hit.published or hit.kind != "news"]
            yield Dropped("undated", len(hits) - len(checked))
            hits = checked
        yield from only_page(query, self, hits, removed=len(results) - len(hits))
        if "images" in options.channels:
            images = each_optional(reply.data.images, _Image)
            yield from (Image(url=each.image_url, description=each.title) for each in images)

    def upstream_filters(self, query: Query) -> set[Filter]:
        return {"region", "safe_search", *self.applied_sites(query), *applied_dates(query, inner_days(query))}

    def error_code(self, response: Response) -> str | None:
        status = response.json_or_none(_Status)
        return "" if status and not status.success else None


def _tbs(query: Query) -> Steps[str | None]:
    if period := exact_period(query):
        return f"qdr:{period[0]}"
    if not (query.since or query.until):
        return None
    days = inner_days(query)
    yield from note_narrowing(query, days)
    first, last = days.closed(query)
    return f"cdr:1,cd_min:{first:%m/%d/%Y},cd_max:{last:%m/%d/%Y}"


def _to_hit(result: _Result, kind: Kind, wants_text: bool) -> Hit:
    return Hit(
        kind=kind,
        title=extract(result.title),
        url=result.url,
        snippet=extract(result.description or result.snippet),
        text=result.markdown if wants_text else None,
        published=written_date(result.date),
    )
