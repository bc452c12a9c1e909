"""DuckDuckGo's page for browsers without JavaScript."""

import re
from collections.abc import Collection
from typing import TYPE_CHECKING
from urllib.parse import unquote

from sourcefold.source import (
    Filter,
    Flow,
    Hit,
    Info,
    Query,
    Response,
    covering_period,
    period_is_exact,
    post,
    send_text,
    site_operator_filters,
    site_operators,
)
from sourcefold.source.helpers.locales import Locale, nearest
from sourcefold.source.helpers.scraping import (
    BROWSER_HEADERS,
    GENTLE_RATE,
    UNOFFICIAL,
    ResultsPage,
    challenge,
    link_of,
    text_of,
    without_bangs,
)

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_HEADERS = {
    # We send our own User-Agent: Firefox's, on a connection that is not Firefox's, draws the challenge.
    "Accept": BROWSER_HEADERS["Accept"],
    "Referer": "https://html.duckduckgo.com/",
    "Sec-Fetch-Mode": "navigate",
    # A form without a charset is reported to draw the challenge.
    "Content-Type": "application/x-www-form-urlencoded; charset=UTF-8",
}
_SAFE_SEARCH = {"strict": "1", "moderate": "-1", "off": "-2"}
_OWN_LINK = r"(?:(?:https?:)?//(?:\w+\.)?duckduckgo\.com)?/"
_REDIRECT = re.compile(_OWN_LINK + r"l/\?(?:[^#]*&)?uddg=([^&#]*)")
_ADVERTISEMENT = re.compile(_OWN_LINK + r"y\.js")
# The page's menu of regions. A query that gives only a language gets the first region that has it.
_REGIONS = """
    us-en uk-en au-en ca-en in-en id-en ie-en il-en my-en nz-en pk-en ph-en sg-en za-en th-en vn-en de-de
    at-de ch-de fr-fr nl-nl be-nl be-fr ca-fr ch-fr es-es es-ca ar-es cl-es co-es mx-es pe-es us-es br-pt
    pt-pt bg-bg cn-zh hk-tzh tw-tzh hr-hr cz-cs dk-da ee-et fi-fi gr-el hu-hu is-is it-it jp-jp kr-kr lv-lv
    lt-lt no-no pl-pl ro-ro ru-ru xa-ar sk-sk sl-sl se-sv tr-tr ua-uk
"""
_ISO_REGIONS = {"uk": "gb", "xa": "sa", "sl": "si"}
_ISO_LANGUAGES = {"jp": "ja", "kr": "ko", "tzh": "zh"}
_LOCALES = [
    Locale(_ISO_LANGUAGES.get(code[3:], code[3:]), _ISO_REGIONS.get(code[:2], code[:2]).upper(), code)
    for code in _REGIONS.split()
]


class DuckDuckGo(ResultsPage):
    info = Info(
        name="duckduckgo",
        kind="web",
        summary="DuckDuckGo's first page of results",
        terms_of_use=f"{UNOFFICIAL} Since August 2026 it is reported to challenge programs often.",
        endpoint="https://html.duckduckgo.com/html/",
        # Its results are largely Bing's, so the two agreeing is no second opinion.
        upstream="bing",
        rate=GENTLE_RATE,
        page_size=10,
        filters=("since", "sites", "exclude_sites", "region"),
        dated=False,
        scraped=True,
    )
    result = "#links > .web-result:not(.result--ad):not(.result--no-result)"
    no_results = ".result--no-result, .no-results"
    # A block lifts after about an hour of silence.
    cool_down = 3600.0

    def search(self, query: Query) -> Flow:
        text = yield from send_text(without_bangs(query.text), suffix=site_operators(query), max_chars=499)
        locale, period = nearest(_LOCALES, query), covering_period(query)
        response = yield from post(
            self.endpoint,
            form={
                "q": text,
                "b": "",
                "kl": locale.code if locale else "wt-wt",
                "df": period and period[0],
                "kp": _SAFE_SEARCH.get(query.safe_search or ""),
            },
            headers={**_HEADERS, "Accept-Language": query.language or "en-US,en;q=0.9"},
            follow_redirects=False,
        )
        # Asking for a second page marks the address as a bot's.
        yield from self.read_only_page(query, response)

    def check(self, response: Response) -> None:
        if response.status == 202:
            raise challenge(response, self.cool_down)
        super().check(response)

    def upstream_filters(self, query: Query) -> Collection[Filter]:
        # Safe search is asked for but not claimed, since this page is not known to honour `kp`.
        applied: set[Filter] = {*site_operator_filters(query)}
        if locale := nearest(_LOCALES, query):
            applied |= locale.filters(query) - {"language"}
        return applied | {"since"} if period_is_exact(query) else applied

    def to_hit(self, result: LexborNode) -> Hit | None:
        url = link_of(result, "a.result__a")
        if redirect := _REDIRECT.match(url):
            url = unquote(redirect[1])
        if _ADVERTISEMENT.match(url):
            return None
        return Hit(title=text_of(result, "a.result__a"), url=url, snippet=text_of(result, ".result__snippet"))
