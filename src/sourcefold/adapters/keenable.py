"""Keenable: https://docs.keenable.ai/"""

import re
from typing import Annotated, ClassVar, Literal

from msgspec import Meta, Raw, Struct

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
    SourceError,
    decode_each,
    is_web,
    post,
    send_text,
)
from sourcefold.source.helpers.date_filters import covering_days, day, without_undated
from sourcefold.source.helpers.domain_filters import Domains, SiteOptions
from sourcefold.source.helpers.json_api import BAD_KEY, BUSY, NO_CREDIT, TOO_FAST, free_use_spent
from sourcefold.source.helpers.keyless import KeylessApi, seconds_until
from sourcefold.source.helpers.paging import only_page
from sourcefold.source.helpers.replies import extract, written_date

_VARIABLE = "KEENABLE_API_KEY"
_HOURLY_CAP = "public_rate_limit_hourly"
_HOUR = 3600.0
_SNIPPET_CHARS = 1000
_HOST_NAME = re.compile(r"(?:[\w-]+\.)+(?!\d+\Z)[\w-]+")


class _ErrorReply(Struct):
    # `fix` is never read: it holds instructions addressed to agents.
    code: str
    retryable: bool = False


class _Result(Struct):
    # `acquired_at` is not the page's date but the crawl's.
    url: str
    title: str | None = None
    snippet: str | None = None
    published_at: str | None = None


class _Reply(Struct):
    results: list[Raw]


class Keenable(KeylessApi):
    info = Info(
        name="keenable",
        kind="web",
        usual_seconds=2.0,
        summary="Web search made for agents, on an index of its own",
        terms_of_use=(
            "Keenable's terms. Keyless use allows 1,000 searches an hour for each address. As others quote "
            "them, the terms forbid passing results to third parties on a standalone basis, as a public "
            "server would, and publishing benchmarks; queries are logged and may be used for training."
        ),
        endpoint="https://api.keenable.ai/v1/search",
        key=Key((_VARIABLE,), required=False),
        billing="request",
        # The hourly allowance is not paced: each reply says how much of it is left.
        rate=Rate(min_interval=0.1),
        page_size=50,
        filters=("since", "until", "sites", "exclude_sites", "safe_search"),
    )
    keyless_endpoint = "https://api.keenable.ai/v1/search/public"
    errors: ClassVar = {
        _HOURLY_CAP: free_use_spent(_VARIABLE),
        **dict.fromkeys(("public_rate_limit_per_second", "search_rate_limited"), TOO_FAST),
        **dict.fromkeys(("search_failed_upstream", "search_overloaded"), BUSY),
        "invalid_api_key": BAD_KEY,
        "insufficient_credits": NO_CREDIT,
    }
    max_included = 1
    max_excluded = 1000

    class Options(SiteOptions, frozen=True):
        mode: Annotated[
            Literal["pro", "realtime"] | None, Meta(description="`realtime` is faster and less thorough.")
        ] = None

    options: Options

    def ask(self, query: Query, domains: Domains) -> Flow:
        body = {
            "query": (yield from send_text(query.text)),
            "max_results": min(query.page_size, self.info.page_size),
            "mode": self.options.mode,
            "published_after": day(query.since),
            "published_before": day(query.until),
            "site": next(iter(domains.include), None),
            "exclude_domains": domains.exclude or None,
            "moderation": _moderation(query),
            "snippet_max_length": _SNIPPET_CHARS,
            # Cards are pages that Keenable writes itself, at addresses that expire in a day.
            "disable_cards": True,
        }
        headers = {"X-Keenable-Title": "sourcefold", "X-API-Key": self.api_key}
        response = yield from post(self.endpoint, json=body, headers=headers)
        if not self.api_key and (wait := _wait_for_allowance(response)):
            yield Pause(wait)
        results = yield from decode_each(response.json(_Reply).results, _Result)
        hits = yield from without_undated(query, [_to_hit(result) for result in results])
        hits = yield from domains.kept(hits)
        yield from only_page(query, self, hits, removed=len(results) - len(hits))

    def takes_domain(self, query: Query, domain: str) -> bool:
        # An IP address or a bare suffix such as `gov` would fail the whole request.
        return bool(_HOST_NAME.fullmatch(domain))

    def upstream_filters(self, query: Query) -> set[Filter]:
        applied = self.applied_sites(query) | covering_days(query).applied
        if query.safe_search == "off" or _moderation(query):
            applied.add("safe_search")
        return applied

    def error_code(self, response: Response) -> str | None:
        reply = response.json_or_none(_ErrorReply)
        return reply.code if reply else None

    def retry_after(self, response: Response) -> float | None:
        if self.error_code(response) == _HOURLY_CAP:
            return response.retry_after or _until_reset(response) or _HOUR
        return response.retry_after

    def check(self, response: Response) -> None:
        reply = response.json_or_none(_ErrorReply)
        # A passing fault can come with a status, such as 422, that usually blames the request.
        if reply and reply.retryable and reply.code not in self.errors and response.status != 429:
            raise SourceError(*BUSY, retry_after=response.retry_after)
        super().check(response)


def _moderation(query: Query) -> str | None:
    """Keenable refuses to moderate a query that is a URL."""
    return None if query.safe_search == "off" or is_web(query.text) else query.safe_search


def _wait_for_allowance(response: Response) -> float | None:
    return _until_reset(response) if response.headers.get("x-ratelimit-remaining") == "0" else None


def _until_reset(response: Response) -> float | None:
    return seconds_until(response.headers.get("x-ratelimit-reset"), response, longest=_HOUR)


def _to_hit(result: _Result) -> Hit:
    return Hit(
        title=extract(result.title),
        url=result.url,
        snippet=extract(result.snippet),
        published=written_date(result.published_at),
    )
