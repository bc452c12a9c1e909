"""Bing: its RSS feed, and its web page in a browser. Neither can page or filter by date."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sourcefold.source import (
    Filter,
    Flow,
    Hit,
    Info,
    Note,
    Query,
    Request,
    Source,
    Steps,
    send_text,
    site_operator_filters,
    site_operators,
)
from sourcefold.source.helpers.locales import Locale, nearest
from sourcefold.source.helpers.paging import only_page
from sourcefold.source.helpers.replies import extract, linked
from sourcefold.source.helpers.scraping import (
    BROWSER_HEADERS,
    GENTLE_RATE,
    UNOFFICIAL,
    ResultsPage,
    RssSearch,
    from_base64,
    link_of,
    text_of,
)

if TYPE_CHECKING:
    from lxml.etree import _Element
    from selectolax.lexbor import LexborHTMLParser, LexborNode

# A query that gives only a language, or only a region, gets the first market here that has it.
_MARKET_CODES = """
    en-US en-GB en-AU en-CA en-IN en-ID en-MY en-NZ en-PH en-ZA de-DE de-AT de-CH fr-FR nl-NL nl-BE fr-BE
    fr-CA fr-CH es-ES es-AR es-CL es-MX es-US pt-BR da-DK fi-FI it-IT ja-JP ko-KR no-NO pl-PL ru-RU sv-SE
    tr-TR zh-CN zh-HK zh-TW
"""
_MARKETS = {code: Locale(code[:2], code[3:], code) for code in _MARKET_CODES.split()}
_OWN_LINK = r"(?:https?://(?:\w+\.)?bing\.com)?/"
_REDIRECT = re.compile(_OWN_LINK + r"ck/a\?(?:(?:[^#]*&)?u=a1([\w-]*))?")
_ADVERTISEMENT = re.compile(_OWN_LINK + r"acli?c?k\?")


class _BingSearch(Source):
    def market(self, query: Query) -> Locale | None:
        return nearest(list(_MARKETS.values()), query)

    def request(self, query: Query, **params: str) -> Steps[Request]:
        text = yield from send_text(query.text, suffix=site_operators(query), max_chars=1000)
        headers = {"User-Agent": BROWSER_HEADERS["User-Agent"]}
        if market := self.market(query):
            params |= {"mkt": market.code, "setlang": market.code}
            headers["Accept-Language"] = f"{market.code},{market.language};q=0.9"
        if query.safe_search:
            params["adlt"] = query.safe_search
        return Request(url=self.endpoint, params={"q": text, **params}, headers=headers)

    def upstream_filters(self, query: Query) -> Collection[Filter]:
        market = self.market(query)
        # A market also returns pages in other languages, so only its region counts as applied.
        region = market.filters(query) - {"language"} if market else set()
        return {"safe_search", *site_operator_filters(query), *region}


class Bing(_BingSearch, RssSearch):
    info = Info(
        name="bing",
        kind="web",
        summary="Bing's first ten results, from its RSS feed",
        terms_of_use="The feed allows only personal, non-commercial use in a feed reader.",
        endpoint="https://www.bing.com/search",
        upstream="bing",
        rate=GENTLE_RATE,
        page_size=10,
        filters=("sites", "exclude_sites", "region", "safe_search"),
        dated=False,
        scraped=True,
    )

    def search(self, query: Query) -> Flow:
        response = yield (yield from self.request(query, format="rss"))
        yield from only_page(query, self, linked(map(_to_hit, self.items(response))))


class BingCn(Bing):
    # The endpoint stays www.bing.com, since cn.bing.com redirects some clients to its home page.
    info = replace(
        Bing.info,
        name="bing_cn",
        summary="Bing's RSS feed for the Chinese market",
        paced_with="bing",
        filters=("sites", "exclude_sites", "safe_search"),
        probe="机器学习",
    )

    def market(self, query: Query) -> Locale:
        return _MARKETS["zh-CN"]


class BingBrowser(_BingSearch, ResultsPage):
    info = replace(
        Bing.info,
        name="bing_browser",
        summary="Bing's first page of results, in a headless browser",
        terms_of_use=UNOFFICIAL,
        needs_browser=True,
    )
    result = "#b_results > li.b_algo"
    no_results = "li.b_no"

    def search(self, query: Query) -> Flow:
        yield from self.read_rendered(query, (yield from self.request(query)))

    def read(self, page: LexborHTMLParser) -> Steps[list[Hit]]:
        if page.css_first(self.no_results) and not page.css_first(self.result):
            yield Note("Bing may also say that it found nothing when it blocks an address; try other sources")
        return (yield from super().read(page))

    def to_hit(self, result: LexborNode) -> Hit | None:
        url = _unwrapped(link_of(result, "h2 a"))
        if _ADVERTISEMENT.match(url):
            return None
        for label in result.css(".algoSlug_icon"):
            label.remove()
        return Hit(title=text_of(result, "h2 a"), url=url, snippet=text_of(result, "p"))


def _to_hit(item: _Element) -> Hit:
    # `pubDate` is when the page was crawled, not when it was published.
    title, url, snippet = (item.findtext(name, "") for name in ("title", "link", "description"))
    return Hit(title=extract(title), url=_unwrapped(url.strip()), snippet=extract(snippet))


def _unwrapped(url: str) -> str:
    redirect = _REDIRECT.match(url)
    return from_base64(redirect[1] or "").decode(errors="replace") if redirect else url
