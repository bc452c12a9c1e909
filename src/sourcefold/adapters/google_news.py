"""Google News's search feed. It is not an official API."""

import re
from collections.abc import Collection
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from sourcefold import source
from sourcefold.source import (
    Dropped,
    Filter,
    Flow,
    Hit,
    Info,
    Query,
    Syntax,
    Truncated,
    get,
    parse_date,
    send_text,
    site_operator_filters,
    site_operators,
    tidy,
    web_url,
)
from sourcefold.source.helpers.keywords import send_terms
from sourcefold.source.helpers.locales import Locale, nearest
from sourcefold.source.helpers.paging import Pages, only_page
from sourcefold.source.helpers.replies import extract, linked
from sourcefold.source.helpers.scraping import RssSearch, from_base64

if TYPE_CHECKING:
    from lxml.etree import _Element

_MOST_ITEMS = 100
_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)
# OR binds tighter than the implied AND, so there is no need for brackets.
_SYNTAX = Syntax(all_of=" ", without=" -", group="{}", shortest_stem=None)
_MAX_CHARS = 2000
# A query that gives only a language, or only a region, gets the first edition here that has it.
_EDITIONS = """
    US:en GB:en AU:en CA:en IE:en IN:en NZ:en SG:en ZA:en NG:en KE:en GH:en TZ:en UG:en ZW:en PH:en PK:en
    MY:en DE:de AT:de CH:de FR:fr NL:nl BE:nl BE:fr CA:fr CH:fr MA:fr SN:fr ES:es MX:es-419 AR:es-419
    CL:es-419 CO:es-419 CU:es-419 PE:es-419 VE:es-419 US:es-419 BR:pt-419 PT:pt-150 IT:it PL:pl CZ:cs SK:sk
    HU:hu RO:ro BG:bg SI:sl RS:sr GR:el SE:sv NO:no FI:fi EE:et LV:lv LT:lt RU:ru UA:uk TR:tr IL:he EG:ar
    SA:ar AE:ar LB:ar CN:zh-Hans TW:zh-Hant HK:zh-Hant JP:ja KR:ko IN:hi BD:bn TH:th VN:vi ID:id
"""
_ARTICLE_ID = re.compile(r"https?://news\.google\.com/(?:rss/)?articles/([\w-]+)")
# A protobuf: field 1 is 19, and field 4 is the article's URL or, since 2024, an opaque token.
_PAYLOAD = re.compile(rb'\x08\x13"([\x80-\xff]?[\x00-\x7f])(http.*)', re.S)
# Where Google knows only the day it gives midnight in California: 07:00 in summer, 08:00 in winter.
_PACIFIC_MIDNIGHT = re.compile(r"\d{4}-(?:(?:0[3-9]|1[01])-..T07|(?:0[1-3]|1[12])-..T08):00:00Z")


def _edition(code: str) -> Locale:
    region, _, language = code.partition(":")
    return Locale(language.partition("-")[0], region, code)


class GoogleNews(RssSearch):
    info = Info(
        name="google_news",
        kind="news",
        summary="Headlines from Google News, in the edition for the language and region",
        terms_of_use="Unofficial. The feed allows only personal, non-commercial use in a feed reader.",
        endpoint="https://news.google.com/rss/search",
        page_size=_MOST_ITEMS,
        filters=("since", "until", "sites", "exclude_sites", "language", "region"),
        reads_operators=True,
        cache_ttl=300,
        probe="government",
    )

    class Options(source.Options, frozen=True):
        edition: Annotated[
            str,
            Meta(
                pattern=r"^[A-Z]{2}:[a-z]{2,3}(-[A-Za-z0-9]{3,4})?\Z",
                description="The edition to prefer, as Google's `ceid` names it: `DE:de`, `BR:pt-419`",
            ),
        ] = "US:en"

    options: Options

    def search(self, query: Query) -> Flow:
        window, is_exact = _window(query)
        if not (sent := (yield from send_terms(query.terms, _SYNTAX, lambda text: len(text) <= _MAX_CHARS))):
            return
        text = yield from send_text(sent.text, suffix=f"{site_operators(query)} {window}".strip())
        edition = self._edition(query)
        response = yield from get(
            self.endpoint, {"q": text, "hl": _interface(edition), "gl": edition.region, "ceid": edition.code}
        )
        items = self.items(response)
        hits = [hit for hit in linked(map(_to_hit, items)) if hit.published or is_exact]
        yield Dropped("undated", len(items) - len(hits))
        if len(items) < _MOST_ITEMS or not (query.since or query.until):
            yield from only_page(query, self, hits, size=_MOST_ITEMS, checked=sent.checked)
        else:
            yield from Pages(query, sent.checked).add(hits, more=False)
            yield Truncated(
                f"the date window was cut off at Google News's limit of {_MOST_ITEMS} items; "
                "search shorter windows to see the rest"
            )

    def upstream_filters(self, query: Query) -> Collection[Filter]:
        return {"since", "until", *site_operator_filters(query), *self._edition(query).filters(query)}

    def _edition(self, query: Query) -> Locale:
        editions = [_edition(code) for code in (self.options.edition, *_EDITIONS.split())]
        return nearest(editions, query) or editions[0]


def _interface(edition: Locale) -> str:
    if edition.language in ("en", "pt", "zh") or edition.code == "CA:fr":
        return f"{edition.language}-{edition.region}"
    return edition.code.partition(":")[2]


def _window(query: Query) -> tuple[str, bool]:
    """Operators that cover the query's dates, and whether they cover no more than that."""
    since, until = query.since, query.until
    if since and not until and since < query.now:
        age = query.now - since
        if age <= 365 * _DAY and not age % _DAY:
            return f"when:{age.days}d", True
        # Google ignores a count of hours much above this.
        if age <= 96 * _HOUR:
            return f"when:{-(-age // _HOUR)}h", not age % _HOUR
    # `after:` and `before:` take days in an unstated time zone, so the window is widened by a day.
    operators = []
    if since and since.year > 1900:
        operators.append(f"after:{(since - _DAY).date()}")
    if until and until < query.now:
        operators.append(f"before:{(until + _DAY).date()}")
    return " ".join(operators), not (since or until)


def _to_hit(item: _Element) -> Hit:
    # The description only repeats the headline, or lists other publishers' headlines.
    title, publisher = tidy(item.findtext("title", "")), tidy(item.findtext("source", ""))
    while publisher and title.endswith(f" - {publisher}"):
        title = title.removesuffix(f" - {publisher}")
    link = item.findtext("link", "").strip()
    article = _article_url(link)
    published = parse_date(item.findtext("pubDate"))
    if published and _PACIFIC_MIDNIGHT.fullmatch(published):
        published = published[:10]
    home = None if article else next((each.get("url") for each in item.iterfind("source")), None)
    return Hit(
        title=extract(title),
        url=article or link,
        published=published,
        venue=publisher,
        publisher_url=home,
        # A work keeps `extra`, and reading it takes a search of the publisher's site.
        extra={"publisher_url": home} if web_url(home) else {},
    )


def _article_url(link: str) -> str:
    """The publisher's own link, if the id holds it."""
    if not (identity := _ARTICLE_ID.match(link)) or not (found := _PAYLOAD.match(from_base64(identity[1]))):
        return ""
    length = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(found[1]))
    return web_url(found[2][:length].decode(errors="replace")) if len(found[2]) >= length else ""
