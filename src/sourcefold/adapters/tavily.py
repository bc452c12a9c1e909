"""Tavily: https://docs.tavily.com/documentation/api-reference/endpoint/search"""

import re
from datetime import date, timedelta
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Raw, Struct
from msgspec.structs import replace

from sourcefold.source import (
    Accounting,
    Answer,
    Filter,
    Flow,
    Hit,
    Image,
    Info,
    Key,
    Query,
    Response,
    Skipped,
    decode_each,
    interval,
    post,
    send_text,
    unexpected,
)
from sourcefold.source.helpers.date_filters import (
    Days,
    applied_dates,
    exact_period,
    inner_days,
    note_narrowing,
)
from sourcefold.source.helpers.domain_filters import DomainApi, Domains, SiteOptions
from sourcefold.source.helpers.json_api import NO_CREDIT, WantsImages, WantsText, bearer, free_use_spent
from sourcefold.source.helpers.paging import only_page
from sourcefold.source.helpers.replies import each_optional, extract, present, written_date

_VARIABLE = "TAVILY_API_KEY"
_LONGEST_WAIT = 31 * 86400
_FAST_DEPTHS = ("fast", "ultra-fast")
_PHRASE = re.compile(r'"[^"]+"')


class _Cap(Struct):
    code: str = ""
    retry_after_seconds: float | None = None


class _ErrorReply(Struct):
    error: _Cap | None = None
    detail: Raw = Raw()


class _Image(Struct):
    url: str = ""
    description: str | None = None


class _Result(Struct):
    url: str
    title: str | None = None
    content: str | None = None
    raw_content: str | None = None
    score: float | None = None
    published_date: str | None = None
    favicon: str | None = None
    images: Raw = Raw()


class _Usage(Struct):
    credits: int | float | None = None


class _Reply(Struct):
    query: str | None = None
    results: list[Raw] | None = None
    answer: str | None = None
    images: Raw = Raw()
    usage: _Usage | None = None
    request_id: str | None = None


class Tavily(DomainApi):
    info = Info(
        name="tavily",
        kind="web",
        usual_seconds=2.0,
        summary="Web search made for agents, with answers and page text",
        terms_of_use="Tavily's terms. Keyless use has unpublished caps; with a key, searches cost credits.",
        endpoint="https://api.tavily.com/search",
        key=Key((_VARIABLE,), required=False),
        billing="request",
        page_size=20,
        filters=("since", "until", "sites", "exclude_sites", "language", "safe_search"),
    )
    errors: ClassVar = {
        **{f"{span}_cap_reached": free_use_spent(_VARIABLE) for span in ("hourly", "daily", "monthly")},
        432: NO_CREDIT,
        433: NO_CREDIT,
    }
    max_included = 300
    max_excluded = 150

    class Options(SiteOptions, frozen=True):
        depth: Annotated[
            Literal["basic", "advanced", "fast", "ultra-fast"] | None,
            Meta(description="How thorough the search is. `advanced` costs two credits."),
        ] = None
        chunks_per_source: Annotated[
            Annotated[int, Meta(ge=1, le=3)] | None, Meta(description="Excerpts in each snippet.")
        ] = None
        topic: Annotated[
            Literal["general", "news", "finance"] | None, Meta(description="Which index to search.")
        ] = None
        country: Annotated[
            str | None, Meta(description="Favour a country, by its full name: `united states`.")
        ] = None
        since: Annotated[date | None, Meta(description="Never search before this day.")] = None
        until: Annotated[date | None, Meta(description="Never search after this day.")] = None
        exact_match: Annotated[bool, Meta(description="Require quoted phrases word for word.")] = False
        auto_parameters: Annotated[
            bool, Meta(description="Let Tavily choose the options left unset, which may cost more.")
        ] = False
        safe_search: Annotated[bool, Meta(description="Filter adult content in every search.")] = False
        answer: Annotated[
            bool | Literal["basic", "advanced"], Meta(description="Report Tavily's answer under `answers`.")
        ] = False
        full_text: WantsText = False
        text_format: Annotated[Literal["markdown", "text"], Meta(description="Of page text.")] = "markdown"
        images: WantsImages = False
        image_descriptions: Annotated[bool, Meta(description="Describe each of the `images`.")] = False
        favicons: Annotated[bool, Meta(description="Put each site's icon in the hit's `extra`.")] = False
        usage: Annotated[bool, Meta(description="Report the credits spent under `usage`.")] = False
        project: Annotated[
            Annotated[str, Meta(pattern=r"^[ -~]+\Z")] | None,
            Meta(description="The project that a key's use is booked to."),
        ] = None

        def __post_init__(self) -> None:
            if self.country and self.topic not in (None, "general"):
                raise ValueError("`country` works only with the general `topic`")
            if self.since and self.until and self.since > self.until:
                raise ValueError("the first day to search is after the last")
            if self.safe_search and self.depth in _FAST_DEPTHS:
                raise ValueError("`safe_search` works only at the basic and advanced depths")
            if self.image_descriptions and not self.images:
                raise ValueError("image descriptions need images to be turned on")

    options: Options

    def ask(self, query: Query, domains: Domains) -> Flow:
        options = self.options
        query = self._within_own_dates(query)
        if query.since and query.until and query.since > query.until:
            yield Skipped("the dates asked for are outside this source's `since` and `until`")
            return
        text = yield from send_text(query.text, max_chars=400)
        wants_text = query.full_text or options.full_text
        body = {
            "query": text,
            "max_results": query.page_size,
            "search_depth": options.depth,
            "chunks_per_source": options.chunks_per_source,
            "topic": options.topic,
            "country": options.country and options.country.lower(),
            "language": _language(query),
            "filter_by_language": bool(_language(query)),
            "include_domains": domains.include,
            "exclude_domains": domains.exclude,
            # Tavily answers 400 if there is no phrase to match.
            "exact_match": options.exact_match and bool(_PHRASE.search(text)),
            "auto_parameters": options.auto_parameters,
            "safe_search": self._is_safe(query),
            "include_answer": options.answer,
            "include_raw_content": wants_text and options.text_format,
            "include_images": options.images,
            "include_image_descriptions": options.image_descriptions,
            "include_favicon": options.favicons,
            "include_usage": options.usage,
            # Without this, pages with no known date pass the date filter. It also gives each hit its date.
            "filter_by_published_date": bool(query.since or query.until),
        }
        if period := exact_period(query):
            body["time_range"] = period
        elif query.since or query.until:
            days = _days(query)
            yield from note_narrowing(query, inner_days(query))
            body["start_date"] = days.first and days.first.isoformat()
            body["end_date"] = days.last and days.last.isoformat()
        keyless = {"X-Tavily-Access-Mode": "keyless"}
        headers = {**bearer(self.api_key), "X-Project-ID": options.project} if self.api_key else keyless
        response = yield from post(
            self.endpoint, json={name: value for name, value in body.items() if value}, headers=headers
        )
        reply = response.json(_Reply)
        if reply.results is None and reply.query is None:
            raise unexpected("a list of results")
        usage = present(credits=reply.usage.credits) if reply.usage else None
        yield Accounting(request_id=reply.request_id, usage=usage)
        results = yield from decode_each(reply.results or (), _Result)
        hits = yield from domains.kept(self._to_hit(result, wants_text) for result in results)
        yield from only_page(query, self, hits, removed=len(results) - len(hits))
        if options.answer and reply.answer:
            yield Answer(text=reply.answer)
        if options.images:
            yield from _images(reply.images)

    def upstream_filters(self, query: Query) -> set[Filter]:
        query = self._within_own_dates(query)
        applied = self.applied_sites(query) | applied_dates(query, _days(query))
        if _language(query):
            applied.add("language")
        if self._is_safe(query) == (query.safe_search != "off"):
            applied.add("safe_search")
        return applied

    def error_code(self, response: Response) -> str | None:
        if not (reply := response.json_or_none(_ErrorReply)):
            return None
        return reply.error.code if reply.error else "" if reply.detail else None

    def retry_after(self, response: Response) -> float | None:
        reply = response.json_or_none(_ErrorReply)
        seconds = reply.error.retry_after_seconds if reply and reply.error else None
        return response.retry_after or (min(seconds, _LONGEST_WAIT) if seconds and seconds > 0 else None)

    def _is_safe(self, query: Query) -> bool:
        asked = query.safe_search in ("moderate", "strict") and self.options.depth not in _FAST_DEPTHS
        return self.options.safe_search or asked

    def _within_own_dates(self, query: Query) -> Query:
        first, last = self.options.since, self.options.until
        starts = [query.since, interval(first.isoformat())[0] if first else None]
        ends = [query.until, interval(last.isoformat())[1] if last else None]
        return replace(
            query, since=max(filter(None, starts), default=None), until=min(filter(None, ends), default=None)
        )

    def _to_hit(self, result: _Result, wants_text: bool) -> Hit:
        return Hit(
            kind="news" if self.options.topic == "news" else "web",
            title=extract(result.title),
            url=result.url,
            snippet=extract(result.content),
            text=result.raw_content if wants_text else None,
            published=written_date(result.published_date),
            score=result.score,
            extra=present(
                favicon=result.favicon if self.options.favicons else None,
                images=[image.url for image in _images(result.images)] if self.options.images else None,
            ),
        )


def _language(query: Query) -> str | None:
    """Only two-letter codes are known to be taken."""
    return query.language if len(query.language or "") == 2 else None


def _days(query: Query) -> Days:
    days = inner_days(query)
    # Tavily answers 400 when both ends are the same day.
    if days.first and days.first == days.last and days.first < date.max:
        return Days(days.first, days.first + timedelta(days=1), days.applied - {"until"})
    return days


def _images(listed: Raw) -> list[Image]:
    """Bare links, or objects when descriptions are on."""
    images = [*map(_Image, each_optional(listed, str)), *each_optional(listed, _Image)]
    return [Image(url=image.url, description=image.description) for image in images]
