"""Brave Search's web page, fetched directly or in a browser."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sourcefold.source import (
    Filter,
    Flow,
    Hit,
    Info,
    Query,
    Request,
    Response,
    Steps,
    covering_period,
    period_is_exact,
    send_text,
    site_operator_filters,
    site_operators,
    web_url,
)
from sourcefold.source.helpers.replies import written_date
from sourcefold.source.helpers.scraping import (
    BROWSER_HEADERS,
    GENTLE_RATE,
    UNOFFICIAL,
    ResultsPage,
    challenge,
    cookies,
    link_of,
    text_of,
    without_bangs,
)

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_COUNTRIES = re.compile(
    "AR|AT|AU|BE|BR|CA|CH|CL|CN|DE|DK|ES|FI|FR|GB|HK|ID|IN|IT|JP|KR|MX|MY|NL|NO|NZ|PH|PL|PT|RU|SA|SE|TR|TW|US|ZA"
)
_BOT_CHECK = re.compile(rb"Verifying you.{1,8}re not a bot")
_SNIPPET = ".generic-snippet .content"


class Brave(ResultsPage):
    info = Info(
        name="brave",
        kind="web",
        summary="Brave Search's page of results",
        terms_of_use=f"{UNOFFICIAL} It is reported to block most programs that are not a browser.",
        endpoint="https://search.brave.com/search",
        upstream="brave",
        rate=GENTLE_RATE,
        page_size=20,
        filters=("since", "sites", "exclude_sites", "region", "safe_search"),
        scraped=True,
    )
    result = "div.snippet[data-type='web']"
    # The "no results" sentence is in the scripts of every page, so we look for its element.
    no_results = "#bad-results-info-banner"

    def search(self, query: Query) -> Flow:
        params = yield from self._params(query)
        settings = cookies(
            safesearch=query.safe_search,
            country=query.region and query.region.lower(),
            ui_lang="en-us",
            useLocation="0",
            summarizer="0",
        )
        headers = {**BROWSER_HEADERS, **settings, "Accept-Encoding": "gzip, deflate"}

        def request(page: int) -> Request:
            offset = {"offset": str(page)} if page else {}
            return Request(url=self.endpoint, params=params | offset, headers=headers)

        yield from self.read_pages(query, request, link_to=lambda page: f"a[href*='offset={page}']", most=3)

    def _params(self, query: Query) -> Steps[dict[str, str]]:
        # The limits are those of Brave's API; the page states none.
        text = yield from send_text(
            without_bangs(query.text), suffix=site_operators(query), max_chars=400, max_words=50
        )
        period = covering_period(query)
        return {"q": text, "source": "web"} | ({"tf": f"p{period[0]}"} if period else {})

    def check(self, response: Response) -> None:
        # Brave draws its CAPTCHA by script, so no element shows it.
        if response.status == 429 or self._asks_for_a_person(response):
            raise challenge(response)
        super().check(response)

    def _asks_for_a_person(self, response: Response) -> bool:
        """The words count only on a page without results, since a result may quote them."""
        has_words = _BOT_CHECK.search(response.body)
        return bool(has_words and not response.html().css_first(f"{self.result}, {self.no_results}"))

    def upstream_filters(self, query: Query) -> Collection[Filter]:
        unsent = {"sites", "exclude_sites"} - site_operator_filters(query)
        if not period_is_exact(query):
            unsent.add("since")
        if not brave_country(query):
            unsent.add("region")
        return [name for name in self.info.filters if name not in unsent]

    def to_hit(self, result: LexborNode) -> Hit | None:
        # Only an advertisement has a relative link.
        if not web_url(url := link_of(result, "a")):
            return None
        snippet = text_of(result, _SNIPPET)
        dateline = text_of(result, f"{_SNIPPET} > .t-secondary")
        return Hit(
            title=text_of(result, ".search-snippet-title"),
            url=url,
            snippet=snippet.removeprefix(dateline),
            published=written_date(dateline.removesuffix("-")),
        )


class BraveBrowser(Brave):
    # Region and safe search are cookies, which a fresh browser does not have.
    info = replace(
        Brave.info,
        name="brave_browser",
        summary="Brave Search's first page of results, in a headless browser",
        terms_of_use=UNOFFICIAL,
        filters=("since", "sites", "exclude_sites"),
        needs_browser=True,
    )

    def search(self, query: Query) -> Flow:
        params = yield from self._params(query)
        yield from self.read_rendered(query, Request(url=self.endpoint, params=params))


def brave_country(query: Query) -> str | None:
    """The query's region, if Brave's index has it."""
    return query.region if _COUNTRIES.fullmatch(query.region or "") else None
