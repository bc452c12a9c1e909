"""Google's results through Serper: https://serper.dev/"""

from datetime import timedelta
from math import ceil
from typing import Annotated, ClassVar

from msgspec import Meta, Raw, Struct

from sourcefold import source
from sourcefold.source import (
    Accounting,
    Answer,
    Filter,
    Flow,
    Hit,
    Info,
    Key,
    Query,
    Response,
    Steps,
    decode_each,
    post,
    send_text,
    site_operator_filters,
    site_operators,
    unexpected,
)
from sourcefold.source.helpers.date_filters import applied_dates, exact_period, inner_days, note_narrowing
from sourcefold.source.helpers.json_api import BAD_KEY, NO_CREDIT, JsonApi, WantsAnswer
from sourcefold.source.helpers.paging import Pages
from sourcefold.source.helpers.replies import extract, optional, written_date

# More than this in one request costs double, and may not be honoured.
_PAGE_SIZE = 10
_MAX_PAGES = 10


class _ErrorReply(Struct):
    message: str


class _Result(Struct):
    link: str
    title: str | None = None
    snippet: str | None = None
    date: str | None = None


class _AnswerBox(Struct):
    answer: str | None = None
    snippet: str | None = None
    link: str | None = None


class _Reply(Struct, rename="camel"):
    search_parameters: Raw = Raw()
    organic: list[Raw] | None = None
    answer_box: Raw = Raw()
    credits: int | None = None


class Serper(JsonApi):
    info = Info(
        name="serper",
        kind="web",
        summary="Google's results, through Serper",
        terms_of_use="Serper's terms. Each ten results cost a prepaid credit.",
        endpoint="https://google.serper.dev/search",
        upstream="google",
        key=Key(("SERPER_API_KEY",)),
        billing="request",
        page_size=_PAGE_SIZE,
        # No "language": `hl` is sent, but Google takes it only as a preference.
        filters=("since", "until", "sites", "exclude_sites", "region"),
    )
    errors: ClassVar = {"no credits": NO_CREDIT, 403: BAD_KEY}

    class Options(source.Options, frozen=True):
        spellcheck: Annotated[bool, Meta(description="Let Google correct the query.")] = True
        answer: WantsAnswer = False

    options: Options

    def search(self, query: Query) -> Flow:
        period = exact_period(query)
        dates = [] if period else (yield from _date_operators(query))
        operators = " ".join([site_operators(query), *dates]).strip()
        body = {
            "q": (yield from send_text(query.text, suffix=operators)),
            "num": query.page_size,
            "gl": query.region and query.region.lower(),
            "hl": query.language,
            "tbs": period and f"qdr:{period[0]}",
            "autocorrect": self.options.spellcheck and None,
        }
        headers = {"X-API-KEY": self.api_key}
        pages = Pages(query, engine=self)
        credits = 0
        # Google's pages are often a result or two short. We do not spend a credit to make that up.
        for page in range(1, min(ceil(query.limit / _PAGE_SIZE), _MAX_PAGES) + 1):
            response = yield from post(self.endpoint, json={**body, "page": page}, headers=headers)
            reply = response.json(_Reply)
            if reply.organic is None and not reply.search_parameters:
                raise unexpected("a list of results")
            if credits := credits + (reply.credits or 0):
                yield Accounting(usage={"credits": credits})
            box = optional(reply.answer_box, _AnswerBox) if page == 1 and self.options.answer else None
            if box and (text := box.answer or box.snippet):
                yield Answer(text=text, url=box.link)
            results = yield from decode_each(reply.organic or (), _Result)
            if not (yield from pages.add(map(_to_hit, results))):
                return
        yield from pages.stop_at_last_page() if query.limit > _MAX_PAGES * _PAGE_SIZE else pages.stop()

    def upstream_filters(self, query: Query) -> set[Filter]:
        return {"region", *site_operator_filters(query), *applied_dates(query, inner_days(query))}

    def error_code(self, response: Response) -> str | None:
        if not (reply := response.json_or_none(_ErrorReply)):
            return None
        # Running out of credit is a 400, which only the message tells from a bad request.
        return "no credits" if "not enough credits" in reply.message.lower() else ""


def _date_operators(query: Query) -> Steps[list[str]]:
    # Google ignores a custom range in `tbs` from visitors who are not signed in.
    days = inner_days(query)
    yield from note_narrowing(query, days)
    operators = [f"after:{days.first}"] if days.first else []
    if days.last and days.last < query.now.date():
        operators.append(f"before:{days.last + timedelta(days=1)}")
    return operators


def _to_hit(result: _Result) -> Hit:
    return Hit(
        title=extract(result.title),
        url=result.link,
        snippet=extract(result.snippet),
        published=written_date(result.date),
    )
