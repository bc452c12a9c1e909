"""TinyFish Search: https://docs.tinyfish.ai/"""

from datetime import timedelta
from math import ceil
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Raw, Struct

from sourcefold.source import (
    Accounting,
    Author,
    Filter,
    Flow,
    Hit,
    Info,
    Key,
    Kind,
    Query,
    Rate,
    Steps,
    decode_each,
    from_parts,
    get,
    send_text,
)
from sourcefold.source.helpers.date_filters import covering_days, inner_days, note_narrowing
from sourcefold.source.helpers.domain_filters import DomainApi, Domains, SiteOptions
from sourcefold.source.helpers.json_api import (
    BAD_KEY,
    BAD_REQUEST,
    BUSY,
    NO_CREDIT,
    NOT_ALLOWED,
    TOO_FAST,
    CountryCode,
)
from sourcefold.source.helpers.paging import Pages
from sourcefold.source.helpers.replies import extract, present, written_date

_PAGE_SIZE = 10
_MAX_PAGES = 11
_MAX_MINUTES = 5_256_000
_KINDS: dict[str | None, Kind] = {"news": "news", "research_paper": "paper"}


class _Result(Struct):
    url: str
    title: str | None = None
    snippet: str | None = None
    date: str | None = None
    publisher: str | None = None
    authors: list[str] | None = None
    venue: str | None = None
    year: int | None = None
    cited_by_count: int | None = None
    pdf_url: str | None = None
    thumbnail_url: str | None = None


class _Reply(Struct):
    results: list[Raw]


class TinyFish(DomainApi):
    info = Info(
        name="tinyfish",
        kind="web",
        summary="Web, news and paper search",
        terms_of_use="TinyFish's terms. 30 requests a minute, of ten results each.",
        endpoint="https://api.search.tinyfish.ai/",
        key=Key(("TINYFISH_API_KEY",)),
        billing="request",
        rate=Rate(min_interval=2.0),
        page_size=_PAGE_SIZE,
        filters=("since", "until", "sites", "exclude_sites", "language", "region"),
    )
    errors: ClassVar = {
        **dict.fromkeys(("MISSING_API_KEY", "INVALID_API_KEY", "UNAUTHORIZED"), BAD_KEY),
        **dict.fromkeys(
            ("INSUFFICIENT_CREDITS", "FREE_ALLOWANCE_EXHAUSTED", "DAILY_LIMIT_EXCEEDED"), NO_CREDIT
        ),
        **dict.fromkeys(("SERVICE_BUSY", "TIMEOUT", "INTERNAL_ERROR"), BUSY),
        "FORBIDDEN": NOT_ALLOWED,
        "INVALID_INPUT": BAD_REQUEST,
        "RATE_LIMIT_EXCEEDED": TOO_FAST,
        404: NOT_ALLOWED,
    }

    class Options(SiteOptions, frozen=True):
        topic: Annotated[
            Literal["web", "news", "research_paper"] | None, Meta(description="Which index to search.")
        ] = None
        region: Annotated[CountryCode | None, Meta(description="Used when a search gives none.")] = None
        purpose: Annotated[
            Annotated[str, Meta(min_length=1, max_length=2000)] | None,
            Meta(description="What the results are for, as a hint to the ranking."),
        ] = None
        thumbnails: Annotated[bool, Meta(description="Put a thumbnail in each hit's `extra`.")] = False

    options: Options

    def ask(self, query: Query, domains: Domains) -> Flow:
        options = self.options
        params = {
            "query": (yield from send_text(query.text)),
            "purpose": options.purpose,
            "location": query.region or (options.region and options.region.upper()),
            "language": query.language,
            "domain_type": options.topic,
            "include_domains": ",".join(domains.include) or None,
            "exclude_domains": ",".join(domains.exclude) or None,
            "include_thumbnail": options.thumbnails or None,
            **(yield from self._dates(query)),
        }
        pages = Pages(query, engine=self)
        for page in range(min(ceil(query.limit / _PAGE_SIZE), _MAX_PAGES)):
            response = yield from get(
                self.endpoint, {**params, "page": page or None}, headers={"X-API-Key": self.api_key}
            )
            yield Accounting(request_id=response.headers.get("x-request-id"))
            results = yield from decode_each(response.json(_Reply).results, _Result)
            hits = yield from domains.kept(map(self._to_hit, results))
            if not (yield from pages.add(hits, removed=len(results) - len(hits))):
                return
        if query.limit > _MAX_PAGES * _PAGE_SIZE:
            yield from pages.stop_at_last_page()
        elif len(results) >= _PAGE_SIZE:
            yield from pages.stop()

    def upstream_filters(self, query: Query) -> set[Filter]:
        applied: set[Filter] = {"language", "region", *self.applied_sites(query)}
        if self.options.topic == "research_paper":
            return applied
        return applied | ({"since"} if _minutes(query) else inner_days(query).applied)

    def _dates(self, query: Query) -> Steps[dict[str, object]]:
        if self.options.topic == "research_paper":
            # A search for papers accepts only years as date filters.
            return {
                "pub_year_min": query.since and f"{query.since.year:04}",
                "pub_year_max": query.until and f"{query.until.year:04}",
            }
        if minutes := _minutes(query):
            return {"recency_minutes": minutes}
        days = inner_days(query)
        yield from note_narrowing(query, days)
        return {"after_date": days.first, "before_date": days.last}

    def _to_hit(self, result: _Result) -> Hit:
        return Hit(
            kind=_KINDS.get(self.options.topic, "web"),
            title=extract(result.title),
            url=result.url,
            snippet=extract(result.snippet),
            authors=tuple(map(Author, result.authors or ())),
            published=written_date(result.date) or from_parts(result.year),
            venue=result.venue or result.publisher,
            citations=result.cited_by_count,
            open_access_url=result.pdf_url,
            extra=present(thumbnail=result.thumbnail_url if self.options.thumbnails else None),
        )


def _minutes(query: Query) -> int | None:
    """The minutes from `since` to now. None if there is an `until`, or `since` is the start of a day."""
    if not query.since or query.until or "since" in covering_days(query).applied:
        return None
    minutes = (query.now - query.since) // timedelta(minutes=1)
    return minutes if 1 <= minutes <= _MAX_MINUTES else None
