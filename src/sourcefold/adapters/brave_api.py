"""Brave's Search API: https://api-dashboard.search.brave.com/app/documentation/web-search"""

import re
from typing import Annotated, ClassVar

from msgspec import Meta, Raw, Struct

from sourcefold import source
from sourcefold.adapters.brave import brave_country
from sourcefold.source import (
    Filter,
    Flow,
    Hit,
    Info,
    Key,
    Pause,
    Query,
    Rate,
    Response,
    decode_each,
    decode_entities,
    get,
    plain,
    send_text,
    site_operator_filters,
    site_operators,
    unexpected,
)
from sourcefold.source.helpers.date_filters import applied_dates, covering_days, exact_period
from sourcefold.source.helpers.json_api import BAD_KEY, NO_CREDIT, NOT_ALLOWED, TOO_FAST, JsonApi
from sourcefold.source.helpers.paging import Pages
from sourcefold.source.helpers.replies import extract, written_date

_MAX_PAGES = 10
# Brave takes only these, so any other is left out of the request.
_LANGUAGES = re.compile(
    "ar|bg|bn|ca|cs|da|de|el|en|es|et|eu|fi|fr|gl|gu|he|hi|hr|hu|is|it|kn|ko|lt|lv|ml|mr|ms|nb|nl|pa|pl|ro|ru|"
    "sk|sl|sr|sv|ta|te|th|tr|uk|vi"
)
_SPELLINGS = {"ja": "jp", "no": "nb", "pt": "pt-br", "zh": "zh-hans"}
_REGIONAL_SPELLINGS = {("pt", "PT"): "pt-pt", ("zh", "HK"): "zh-hant", ("zh", "TW"): "zh-hant"}


class _Result(Struct):
    url: str
    title: str | None = None
    description: str | None = None
    extra_snippets: list[str] | None = None
    page_age: str | None = None
    language: str | None = None


class _Web(Struct):
    results: list[Raw]


class _Progress(Struct, frozen=True):
    more_results_available: bool = False


class _Reply(Struct):
    type: str
    query: _Progress = _Progress()
    web: _Web | None = None


class BraveApi(JsonApi):
    info = Info(
        name="brave_api",
        kind="web",
        summary="Brave's own web index, through its API",
        terms_of_use="Brave Search API terms. The Search plan costs $0.005 a request.",
        endpoint="https://api.search.brave.com/res/v1/web/search",
        upstream="brave",
        key=Key(("BRAVE_SEARCH_API_KEY", "BRAVE_API_KEY")),
        billing="request",
        rate=Rate(min_interval=0.02),
        page_size=20,
        filters=("since", "until", "sites", "exclude_sites", "language", "region", "safe_search"),
    )
    errors: ClassVar = {
        "SUBSCRIPTION_TOKEN_INVALID": BAD_KEY,
        "OPTION_NOT_IN_PLAN": NOT_ALLOWED,
        "RATE_LIMITED": TOO_FAST,
        "QUOTA_LIMITED": NO_CREDIT,
        "USAGE_LIMIT_EXCEEDED": NO_CREDIT,
    }

    class Options(source.Options, frozen=True):
        extra_snippets: Annotated[bool, Meta(description="Lengthen snippets with more excerpts.")] = False
        spellcheck: Annotated[bool, Meta(description="Let Brave correct the query.")] = True

    options: Options

    def search(self, query: Query) -> Flow:
        text = yield from send_text(query.text, suffix=site_operators(query), max_chars=400, max_words=50)
        params = {
            "q": text,
            "count": query.page_size,
            "country": brave_country(query),
            "search_lang": _language(query),
            "safesearch": query.safe_search,
            "freshness": _freshness(query),
            "extra_snippets": self.options.extra_snippets or None,
            "spellcheck": self.options.spellcheck and None,
        }
        headers = {"Accept": "application/json", "X-Subscription-Token": self.api_key}
        pages = Pages(query, engine=self)
        for page in range(_MAX_PAGES):
            response = yield from get(self.endpoint, {**params, "offset": page or None}, headers=headers)
            reply = response.json(_Reply)
            if reply.type != "search":
                raise unexpected("a web search")
            results = yield from decode_each(reply.web.results if reply.web else (), _Result)
            hits = (_to_hit(result, query) for result in results)
            wants_more = yield from pages.add(hits, more=reply.query.more_results_available)
            # Old free keys allow one request a second, and only this header tells.
            if response.headers.get("x-ratelimit-remaining", "").startswith("0,"):
                yield Pause(1.0)
            if not wants_more:
                return
        yield from pages.stop_at_last_page()

    def upstream_filters(self, query: Query) -> set[Filter]:
        applied: set[Filter] = {"safe_search", *applied_dates(query, covering_days(query))}
        if brave_country(query):
            applied.add("region")
        if _language(query):
            applied.add("language")
        return applied | site_operator_filters(query)

    def retry_after(self, response: Response) -> float | None:
        # The rate limit is by the second, and comes without Retry-After.
        return response.retry_after or (1.0 if self.error_code(response) == "RATE_LIMITED" else None)


def _language(query: Query) -> str | None:
    language = query.language or ""
    if _LANGUAGES.fullmatch(language):
        return language
    return _REGIONAL_SPELLINGS.get((language, query.region or "")) or _SPELLINGS.get(language)


def _freshness(query: Query) -> str | None:
    if period := exact_period(query):
        return f"p{period[0]}"
    return "{}to{}".format(*covering_days(query).closed(query)) if query.since or query.until else None


def _to_hit(result: _Result, query: Query) -> Hit:
    # Brave has its own codes (`jp` for `ja`). Use the query's, or the local filter would drop the hit.
    as_asked = result.language == _SPELLINGS.get(query.language or "", "")
    return Hit(
        title=decode_entities(extract(result.title)),
        url=result.url,
        snippet=" … ".join(filter(None, map(plain, [result.description, *(result.extra_snippets or ())]))),
        published=written_date(result.page_age),
        language=query.language if as_asked else result.language,
    )
