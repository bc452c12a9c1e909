"""You.com's Search API, or without a key its free MCP server: https://you.com/docs"""

import re
from typing import ClassVar

from msgspec import Raw, Struct

from sourcefold.source import (
    Accounting,
    Filter,
    Flow,
    Hit,
    Info,
    Key,
    Note,
    Query,
    Rate,
    Response,
    SourceError,
    Steps,
    decode_each,
    post,
    send_text,
)
from sourcefold.source.helpers.date_filters import applied_dates, exact_period, inner_days, note_narrowing
from sourcefold.source.helpers.domain_filters import Domains, SiteOptions, hosts
from sourcefold.source.helpers.json_api import NO_CREDIT, WantsText, free_use_spent
from sourcefold.source.helpers.keyless import KeylessApi, seconds_until
from sourcefold.source.helpers.mcp_tools import call_tool, tool_reply
from sourcefold.source.helpers.paging import only_page
from sourcefold.source.helpers.replies import each_optional, extract, present, written_date

_VARIABLE = "YDC_API_KEY"
_LONGEST_WAIT = 31 * 86400.0
# When the free allowance resets is not published, so a cap that names no time is tried again hourly.
_WAIT_AT_CAP = 3600.0
_CAP_WORDS = re.compile(r"\blimit|quota", re.I)
# A value outside these lists fails the request.
_COUNTRIES = """
    AR AT AU BE BR CA CH CL CN DE DK ES FI FR GB HK ID IN IT JP KR MX MY NL NO NZ PH PL PT RU SA SE TR TW US
    ZA
""".split()  # noqa: SIM905
_LANGUAGES = """
    AR BG BN CA CS DA DE EL EN ES ET EU FI FR GL GU HE HI HR HU IS IT JA KN KO LT LV ML MR MS NB NL PA PL
    PT-BR PT-PT RO RU SK SL SR SV TA TE TH TR UK VI ZH-HANS ZH-HANT
""".split()  # noqa: SIM905


class _PaymentRequired(Struct):
    reset_at: str | None = None


class _Contents(Struct):
    markdown: str | None = None
    highlights: list[str] | None = None


class _Result(Struct):
    url: str
    title: str | None = None
    description: str | None = None
    snippets: list[str] | None = None
    page_age: str | None = None
    contents: _Contents | None = None


class _Sections(Struct):
    web: list[Raw] | None = None
    news: Raw = Raw()


class _Metadata(Struct):
    search_uuid: str | None = None


class _Reply(Struct):
    results: _Sections
    metadata: _Metadata | None = None


class YouCom(KeylessApi):
    info = Info(
        name="youcom",
        kind="web",
        usual_seconds=2.0,
        summary="You.com's web and news search",
        terms_of_use=(
            "You.com's terms. Keyless use allows 100 searches a day, with no page text and no filter but "
            "dates and one site."
        ),
        endpoint="https://ydc-index.io/v1/search",
        key=Key((_VARIABLE,), required=False),
        billing="request",
        rate=Rate(daily_quota=100),
        # The free server answers a larger count as it does a spent allowance.
        page_size=50,
        filters=("since", "until", "sites", "exclude_sites", "language", "region", "safe_search"),
        dated=False,
    )
    keyless_endpoint = "https://api.you.com/mcp/free"
    errors: ClassVar = {402: NO_CREDIT}
    max_included = max_excluded = 500
    takes_both_lists = False

    class Options(SiteOptions, frozen=True):
        full_text: WantsText = False

    options: Options

    def ask(self, query: Query, domains: Domains) -> Flow:
        wants_text = query.full_text or self.options.full_text
        site = "" if self.api_key else _site_operator(query)
        search = present(
            query=(yield from send_text(query.text, suffix=site, max_chars=400, max_words=50)),
            count=min(query.page_size, self.info.page_size),
            freshness=(yield from _freshness(query)),
        )
        if self.api_key:
            body = search | present(
                include_domains=domains.include,
                exclude_domains=domains.exclude,
                country=_country(query),
                language=_language(query),
                safesearch=query.safe_search,
                extraction={"extraction_mode": "full_page"} if wants_text else None,
            )
            reply = (yield from post(self.endpoint, json=body, headers={"X-API-Key": self.api_key})).json(
                _Reply
            )
        else:
            if wants_text:
                yield Note("page text needs a key")
            # The free tool takes no other argument: https://you.com/docs/changelog/2027/1/7
            reply = (yield from call_tool(self.endpoint, "you-search", search)).json(_Reply)
        yield Accounting(request_id=reply.metadata.search_uuid if reply.metadata else None)
        web = yield from decode_each(reply.results.web or (), _Result)
        links = {result.url for result in web}
        news = [result for result in each_optional(reply.results.news, _Result) if result.url not in links]
        hits = yield from domains.kept(
            [_to_hit(result, wants_text, is_news=False) for result in web]
            + [_to_hit(result, wants_text, is_news=True) for result in news]
        )
        yield from only_page(query, self, hits, removed=len(web) + len(news) - len(hits))

    def takes_domain(self, query: Query, domain: str) -> bool:
        # A `site:` in a native query counts as a list to include, which no other list may join.
        return bool(self.api_key) and "site:" not in query.text

    def upstream_filters(self, query: Query) -> set[Filter]:
        sent: dict[Filter, object] = {
            "language": _language(query),
            "region": _country(query),
            "safe_search": query.safe_search,
        }
        applied = self.applied_sites(query) | applied_dates(query, inner_days(query))
        return applied | {name for name, value in sent.items() if value and self.api_key}

    def retry_after(self, response: Response) -> float | None:
        reply = response.json_or_none(_PaymentRequired) or _PaymentRequired()
        return response.retry_after or seconds_until(reply.reset_at, response, longest=_LONGEST_WAIT)

    def error_code(self, response: Response) -> None:
        """You.com's errors go by the status."""

    def check(self, response: Response) -> None:
        if not self.api_key and _is_capped(response):
            wait = self.retry_after(response) or _WAIT_AT_CAP
            raise SourceError(*free_use_spent(_VARIABLE), retry_after=wait)
        super().check(response)


def _is_capped(response: Response) -> bool:
    if response.status in (402, 429):
        return True
    reply = tool_reply(response)
    return bool(reply and reply.failed and not reply.rejects_call and _CAP_WORDS.search(reply.text))


def _freshness(query: Query) -> Steps[str | None]:
    if (period := exact_period(query)) or not (query.since or query.until):
        return period
    days = inner_days(query)
    yield from note_narrowing(query, days)
    return "to".join(day.isoformat() for day in days.closed(query))


def _site_operator(query: Query) -> str:
    """The free tool reads `site:` in the query. It is not known to take more than one."""
    sites = hosts(query.sites)
    return f"site:{sites[0]}" if len(sites) == 1 else ""


def _country(query: Query) -> str | None:
    return query.region if query.region in _COUNTRIES else None


def _language(query: Query) -> str | None:
    variants = {
        "zh": "ZH-HANT" if query.region in ("TW", "HK") else "ZH-HANS",
        "pt": "PT-PT" if query.region == "PT" else "PT-BR",
        "no": "NB",
    }
    code = query.language and variants.get(query.language, query.language.upper())
    return code if code in _LANGUAGES else None


def _to_hit(result: _Result, wants_text: bool, *, is_news: bool) -> Hit:
    contents = result.contents or _Contents()
    passages = [result.description, *(result.snippets or contents.highlights or ())]
    return Hit(
        kind="news" if is_news else "web",
        title=extract(result.title),
        url=result.url,
        snippet=" … ".join(dict.fromkeys(extract(passage) for passage in passages if passage)),
        text=contents.markdown if wants_text else None,
        # On a web result, `page_age` can be the time of the crawl.
        published=written_date(result.page_age) if is_news else None,
    )
