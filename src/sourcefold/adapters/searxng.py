"""A SearXNG instance of your own: https://docs.searxng.org/dev/search_api.html"""

import re
from typing import Annotated, ClassVar

from msgspec import Meta, Raw, Struct, field

from sourcefold import source
from sourcefold.source import (
    Answer,
    Author,
    Filter,
    Flow,
    Hit,
    Info,
    Query,
    SourceError,
    Total,
    Truncated,
    covering_period,
    decode_each,
    get,
    period_is_exact,
    send_text,
    site_operators,
)
from sourcefold.source.helpers.json_api import JsonApi, Problem, WantsAnswer
from sourcefold.source.helpers.paging import Pages
from sourcefold.source.helpers.replies import (
    authors_in,
    each_optional,
    extract,
    optional,
    present,
    written_date,
)

_MAX_PAGES = 10
_MAX_NAMES = 10
_MAX_NAME_CHARS = 30
_SAFE_SEARCH = {"off": 0, "moderate": 1, "strict": 2}
_CAUSES = ("CAPTCHA", "too many requests", "timeout", "access denied")
# `!name` picks an engine, `!!name` redirects off the instance, `:de` a language and `<3` a timeout.
_COMMAND = re.compile(r"(?<!\S)(?:!!|[!:]\w|<\d)\S*")


class _Result(Struct):
    url: str
    title: str | None = None
    content: str | None = None
    score: float | None = None
    engines: list[str] = []
    published: str | None = field(default=None, name="publishedDate")
    template: str | None = None
    # Engines give these fields in any type, so each is decoded separately.
    author: Raw = Raw()
    authors: Raw = Raw()
    editor: Raw = Raw()
    journal: Raw = Raw()
    publisher: Raw = Raw()
    volume: Raw = Raw()
    number: Raw = Raw()
    pages: Raw = Raw()
    doi: Raw = Raw()
    isbn: Raw = Raw()
    pdf_url: Raw = Raw()


class _Answer(Struct):
    answer: str | None = None
    url: str | None = None


class _Reply(Struct):
    results: list[Raw]
    answers: Raw = Raw()
    number_of_results: Raw = Raw()
    unresponsive_engines: list[Raw] | None = None


class Searxng(JsonApi):
    info = Info(
        name="searxng",
        kind="web",
        summary="Your own SearXNG instance, set as `endpoint`",
        terms_of_use="Those of the instance and of its engines. Public instances seldom allow JSON.",
        filters=("since", "language", "region", "safe_search"),
    )
    errors: ClassVar = {
        403: Problem("auth", "enable `json` in `search.formats` in the instance's settings.yml"),
        429: Problem("rate_limited", "the instance's limiter is on; wait, or exempt this address from it"),
    }

    class Options(source.Options, frozen=True):
        categories: Annotated[tuple[str, ...], Meta(description="Such as `general` or `science`.")] = ()
        engines: Annotated[tuple[str, ...], Meta(description="Ask these of the instance's engines.")] = ()
        answer: WantsAnswer = False

    options: Options

    def lacks(self) -> str | None:
        advice = 'no instance is set; put endpoint = "http://HOST/search" under [sources.searxng]'
        return None if self.endpoint else advice

    def search(self, query: Query) -> Flow:
        literal = _COMMAND.sub(r'"\g<0>"', query.text)
        params = {
            "q": (yield from send_text(literal, suffix=site_operators(query))),
            "format": "json",
            "language": "-".join(filter(None, [query.language, query.region])) if query.language else None,
            "time_range": covering_period(query),
            "safesearch": query.safe_search and _SAFE_SEARCH[query.safe_search],
            "categories": ",".join(self.options.categories) or None,
            "engines": ",".join(self.options.engines) or None,
        }
        pages = Pages(query, engine=self)
        for page in range(1, _MAX_PAGES + 1):
            # Ask for English, because SearXNG translates the reasons for failures that `_cause` reads.
            response = yield from get(
                self.endpoint, {**params, "pageno": page}, headers={"Accept-Language": "en"}
            )
            reply = response.json(_Reply)
            if page == 1 and self.options.answer:
                yield from _answers(reply.answers)
            if failed := [*map(_failed_engine, reply.unresponsive_engines or ())]:
                if page == 1 and not reply.results:
                    raise _no_engine_answered(failed)
                yield Truncated(
                    f"some of the instance's engines failed: {_described(failed)}", transient=True
                )
            # Only older versions give a total, and give 0 or an engine's page length when it is unknown.
            if page == 1 and (total := optional(reply.number_of_results, int) or 0) > len(reply.results):
                yield Total(total)
            results = yield from decode_each(reply.results, _Result)
            if not (yield from pages.add(map(_to_hit, results))):
                return
        yield from pages.stop_at_last_page()

    def upstream_filters(self, query: Query) -> set[Filter]:
        # Only some engines understand `site:`, so it is sent but not relied on.
        applied: set[Filter] = {"language", "safe_search"}
        if period_is_exact(query):
            applied.add("since")
        if query.language:
            applied.add("region")
        return applied


def _answers(listed: Raw) -> list[Answer]:
    # Older versions give plain strings.
    answers = [*map(_Answer, each_optional(listed, str)), *each_optional(listed, _Answer)]
    return [Answer(text=each.answer, url=each.url) for each in answers if each.answer]


def _failed_engine(pair: Raw) -> tuple[str, str]:
    """The engine's name and why it failed. An unreadable pair still counts as a failure."""
    return optional(pair, tuple[str, str]) or ("", "")


def _no_engine_answered(failed: list[tuple[str, str]]) -> SourceError:
    challenged = all(_cause(reason) == "CAPTCHA" for _, reason in failed)
    return SourceError(
        "challenge" if challenged else "unavailable",
        f"no results, and these engines failed: {_described(failed)}; try later or enable other engines",
    )


def _described(failed: list[tuple[str, str]]) -> str:
    named = [f"{_engine_name(name)} ({_cause(reason)})" for name, reason in sorted(failed)[:_MAX_NAMES]]
    more = len(failed) - len(named)
    return ", ".join(named) + (f" and {more} more" if more else "")


def _cause(reason: str) -> str:
    return next((cause for cause in _CAUSES if cause.lower() in reason.lower()), "error")


def _engine_name(name: str) -> str:
    return " ".join(re.findall(r"[\w.-]+", name[:_MAX_NAME_CHARS])) or "unnamed"


def _text(part: Raw) -> str | None:
    value = (optional(part, str) or optional(part, int)) if part else None
    return str(value) if value else None


def _people(part: Raw) -> tuple[Author, ...]:
    """From a list of names, or from one string that may hold several."""
    return (tuple(map(Author, each_optional(part, str))) or authors_in(_text(part) or "")) if part else ()


def _to_hit(result: _Result) -> Hit:
    return Hit(
        kind="paper" if result.template == "paper.html" else "web",
        title=extract(result.title),
        url=result.url,
        snippet=extract(result.content),
        published=written_date(result.published),
        authors=_people(result.authors) or _people(result.author),
        editors=_people(result.editor),
        venue=_text(result.journal),
        publisher=_text(result.publisher),
        volume=_text(result.volume),
        issue=_text(result.number),
        pages=_text(result.pages),
        ids=present(doi=_text(result.doi)),
        isbns=tuple(each_optional(result.isbn, str)) if result.isbn else (),
        open_access_url=_text(result.pdf_url),
        score=result.score,
        extra=present(engines=sorted(map(_engine_name, result.engines))[:_MAX_NAMES]),
    )
