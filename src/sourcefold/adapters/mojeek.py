"""Mojeek's web page. It has an index of its own."""

from collections.abc import Collection
from datetime import date
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sourcefold.source import Filter, Flow, Hit, Info, Query, Request, Response, SourceError, send_text
from sourcefold.source.helpers.date_filters import inner_days, note_narrowing
from sourcefold.source.helpers.scraping import (
    BROWSER_HEADERS,
    GENTLE_RATE,
    UNOFFICIAL,
    ResultsPage,
    cookies,
    link_of,
    text_of,
)

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_PAGE_SIZE = 10
_BUDGET_RETURNS_AFTER = 300.0


class Mojeek(ResultsPage):
    info = Info(
        name="mojeek",
        kind="web",
        summary="Mojeek, an engine with its own index",
        terms_of_use=(
            f"{UNOFFICIAL} Since September 2026 it is reported to challenge every program, and sourcefold "
            "solves no challenge, so expect no results."
        ),
        endpoint="https://www.mojeek.com/search",
        rate=GENTLE_RATE,
        page_size=_PAGE_SIZE,
        filters=("since", "sites", "region", "safe_search"),
        dated=False,
        scraped=True,
    )
    result = "ul.results-standard > li"
    no_results = 'body :not(script):lexbor-contains("No pages found matching")'

    def search(self, query: Query) -> Flow:
        text = yield from send_text(query.text, suffix=_site(query), max_chars=256)
        params = {"q": text}
        if query.safe_search:
            params["safe"] = "0" if query.safe_search == "off" else "1"
        if day := _first_whole_day(query):
            params["since"] = day.isoformat().replace("-", "")
            open_ended = replace(query, until=None)
            yield from note_narrowing(open_ended, inner_days(open_ended))
        region = "uk" if query.region == "GB" else query.region and query.region.lower()
        headers = BROWSER_HEADERS | cookies(lb=query.language, arc=region)

        def request(page: int) -> Request:
            # An offset on the first page trips the rate limit.
            offset = {"s": _offset(page)} if page else {}
            return Request(url=self.endpoint, params=params | offset, headers=headers)

        yield from self.read_pages(
            query, request, link_to=lambda page: f".pagination a[href*='s={_offset(page)}']", most=5
        )

    def check(self, response: Response) -> None:
        if response.status == 403 and b"captcha-wrap" not in response.body:
            raise SourceError(
                "rate_limited",
                "HTTP 403: this address has used up Mojeek's allowance; wait some minutes",
                retry_after=response.retry_after or _BUDGET_RETURNS_AFTER,
            )
        super().check(response)

    def upstream_filters(self, query: Query) -> Collection[Filter]:
        applied: dict[Filter, object] = {"since": _first_whole_day(query), "sites": _site(query)}
        return [name for name in self.info.filters if applied.get(name, True)]

    def to_hit(self, result: LexborNode) -> Hit:
        return Hit(title=text_of(result, "h2 a"), url=link_of(result, "h2 a"), snippet=text_of(result, "p.s"))


def _offset(page: int) -> str:
    return str(page * _PAGE_SIZE + 1)


def _site(query: Query) -> str:
    """Mojeek's own links use `site:` with one host; it is not known to take more."""
    return f"site:{query.sites[0]}" if len(query.sites) == 1 and "/" not in query.sites[0] else ""


def _first_whole_day(query: Query) -> date | None:
    """`since` rounded up to a day. Hits have no dates, so older ones could not be dropped later."""
    days = inner_days(replace(query, until=None))
    return days.first if "since" in days.applied else None
