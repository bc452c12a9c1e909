"""arXiv's search API: https://info.arxiv.org/help/api/user-manual.html"""

import re
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import batched
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta
from msgspec.structs import replace

from sourcefold import source
from sourcefold.adapters.arxiv_withdrawals import is_withdrawn
from sourcefold.source import (
    Author,
    Flow,
    Harvest,
    Harvesting,
    Hit,
    Info,
    Next,
    Query,
    Rate,
    Response,
    Sent,
    SourceError,
    Steps,
    Syntax,
    Term,
    Total,
    Truncated,
    get,
    post,
)
from sourcefold.source.helpers.identifier_lookup import Catalogue, carrying
from sourcefold.source.helpers.keywords import (
    EVERYTHING,
    LUCENE_STOP_WORDS,
    Node,
    all_of,
    any_of,
    literal,
    read_name,
    send_terms,
    with_title,
)
from sourcefold.source.helpers.paging import Pages, matching
from sourcefold.source.helpers.paper_records import content, needs_post
from sourcefold.source.helpers.replies import extract, linked, present

if TYPE_CHECKING:
    from lxml.etree import _Element

# arXiv's rate limit covers the search API and OAI-PMH together.
ARXIV_RATE = Rate(min_interval=3.0, max_concurrency=1)
ARXIV_TERMS = "One request every 3 seconds across all your machines. Metadata is CC0."

_NAMESPACES = {"": "http://www.w3.org/2005/Atom", "arxiv": "http://arxiv.org/schemas/atom"}
_ENTRY_ID = re.compile(r"/abs/(?P<id>.+?)(?P<revision>v\d+)?$")
_SOME_FOUND = re.compile(rb"totalResults[^<>]*>\s*[1-9]")
_ENTRY = re.compile(rb"[<:]entry[\s>]")
_OPENED = datetime(1991, 1, 1, tzinfo=UTC)
_THROTTLED = "arXiv is throttling this address; wait some minutes before trying again"
# arXiv answers 400 to unbalanced brackets, and its index ignores them anyway.
_BRACKETS = "()[]"
# Hits to ask for where they are checked, since a second page would cost a wait of three seconds.
_CHECKED_PAGE = 100
_LARGEST_PAGE, _REACHABLE = 2000, 10_000


def _wider(term: Term) -> Node | None:
    if term.field == "venue" and term.text.lower() == "arxiv":
        return EVERYTHING
    if term.field != "author" or not (name := read_name(term.text)).given:
        return None
    family, given = Term(name.family, field="author"), name.given[0]
    spellings = (Term(each, field="author") for each in (given, given[0]))
    return all_of([family, any_of(spellings)]) if len(given) > 1 else family


_SYNTAX = Syntax(
    term=partial(literal, rejected=_BRACKETS + "*?"),
    without=" ANDNOT ",
    # Chains nest to the right: `a ANDNOT b ANDNOT c` would keep a paper that has both b and c.
    excludes_once=True,
    fields={"title": "ti:{}", "abstract": "abs:{}", "author": "au:{}", "venue": "jr:{}"},
    any_field="all:{}",
    # A star is matched against stemmed words, so `adolescen*` would miss "adolescent".
    shortest_stem=None,
    stop_words=LUCENE_STOP_WORDS,
    wider=_wider,
)


def check_throttling(response: Response) -> None:
    """Raise if arXiv is throttling, which even a 200 may say. Retries prolong it, so it is not transient."""
    if response.status in (406, 429, 503) or response.body.lstrip().startswith(b"Rate exceeded"):
        raise SourceError("rate_limited", _THROTTLED, transient=False, retry_after=response.retry_after)


class Arxiv(Catalogue):
    info = Info(
        name="arxiv",
        kind="paper",
        summary="Preprints in physics, mathematics, computing and more",
        terms_of_use=ARXIV_TERMS,
        endpoint="https://export.arxiv.org/api/query",
        rate=ARXIV_RATE,
        page_size=_LARGEST_PAGE,
        filters=("since", "until"),
        types=("preprint",),
        reads_operators=True,
        joins_expansions=True,
        cache_ttl=6 * 3600,
    )
    looks_up = ("arxiv", "doi")
    harvesting = Harvesting(cap=_REACHABLE, shortest_window=timedelta(minutes=1))

    class Options(source.Options, frozen=True):
        categories: Annotated[
            tuple[Annotated[str, Meta(pattern=r"^[A-Za-z-]+(\.[A-Za-z-]+)?\Z")], ...],
            Meta(description="Search only these categories, such as `cs.CL` or `hep-th`."),
        ] = ()

    options: Options

    def find(self, query: Query) -> Flow:
        if not (sent := (yield from send_terms(query.terms, _SYNTAX))):
            return
        phrasings, checked = [with_title(sent.text, query, _SYNTAX)], sent.checked
        for terms in query.expansions:
            if (other := _SYNTAX.split(terms.tree)).can_be_sent:
                phrasings.append(_SYNTAX.write(other.sent))
                checked = all_of([checked, other.checked])
        if query.expansions and checked != EVERYTHING:
            checked = any_of(terms.tree for terms in (query.terms, *query.expansions))
        search_query = self._with_filters(phrasings, query)
        yield Sent(search_query)
        feed = yield from self._ask(
            search_query=search_query,
            max_results=query.page_size if checked == EVERYTHING else max(query.page_size, _CHECKED_PAGE),
            sortBy="submittedDate" if query.newest_first else "relevance",
            sortOrder="descending",
        )
        hits, total = _hits(feed), _number(feed, "totalResults")
        yield Total(total)
        if len(hits) < min(total or 0, _number(feed, "itemsPerPage") or 0):
            yield Truncated("arXiv sent only a part of its page of results; try again", transient=True)
        if checked == EVERYTHING:
            yield from hits
        elif (yield from (pages := Pages(query, checked)).add(hits, more=len(hits) < (total or 0))):
            yield from pages.stop_at_last_page()

    def look_up(self, scheme: str, values: tuple[str, ...]) -> Steps[list[Hit]]:
        size = len(values) if len(values) > 1 else None
        if scheme == "arxiv":
            feed = yield from self._ask(id_list=",".join(values), max_results=size)
        else:
            dois = " OR ".join("doi:" + literal(Term(value), _BRACKETS) for value in values)
            feed = yield from self._ask(search_query=dois, max_results=size and 5 * size)
        return carrying(scheme, values, _hits(feed))

    def batches(self, scheme: str, values: Sequence[str]) -> Iterable[tuple[str, ...]]:
        return batched(values, 200 if scheme == "arxiv" else self.batch_size, strict=False)

    def harvest(self, query: Query, job: Harvest) -> Flow:
        if not (sent := (yield from send_terms(query.terms, _SYNTAX))):
            return
        if job.window:
            # arXiv cuts a bound to its minute, so windows share their ends in order to leave no hole.
            start, end = job.window
            query = replace(query, since=max(start, query.since or start), until=min(end, query.until or end))
        yield Sent(search_query := self._with_filters([sent.text], query))
        offset = int(job.cursor or 0)
        feed = yield from self._ask(
            search_query=search_query,
            start=offset,
            max_results=1 if job.count_only else min(_LARGEST_PAGE, _REACHABLE - offset),
            # In this order a new paper cannot shift the pages.
            sortBy="submittedDate",
            sortOrder="ascending",
        )
        hits, total = _hits(feed), _number(feed, "totalResults")
        yield Total(total)
        if hits and offset + len(hits) < min(total or 0, _REACHABLE):
            yield Next(str(offset + len(hits)))
        yield from matching(query, hits, sent.checked)

    def _ask(self, **params: object) -> Steps[_Element]:
        headers = {"Accept": "application/atom+xml"}
        if needs_post(params.get("search_query")):
            return (yield from post(self.endpoint, form=params, headers=headers)).xml("feed")
        return (yield from get(self.endpoint, params, headers=headers)).xml("feed")

    def check(self, response: Response) -> None:
        check_throttling(response)
        # arXiv reports an error as a feed with one entry that looks like a result, whatever the status.
        if re.search(rb"<id>\s*https?://arxiv.org/api/errors", response.body):
            raise SourceError("invalid_request", "arXiv rejected the query; check its words and `categories`")
        super().check(response)
        if _SOME_FOUND.search(response.body) and not _ENTRY.search(response.body):
            raise SourceError("unavailable", "arXiv counted results but sent none; try again")

    def _with_filters(self, phrasings: list[str], query: Query) -> str:
        # arXiv has no operator precedence, so every group is in brackets.
        conditions = [_joined(" OR ", phrasings)]
        if self.options.categories:
            conditions.append(" OR ".join(f"cat:{category}" for category in self.options.categories))
        text = _joined(" AND ", conditions)
        if query.since or query.until:
            first = query.since or _OPENED
            start, end = _minute(first), _minute(query.until or max(query.now, first))
            text = f"({text}) AND submittedDate:[{start} TO {end}]"
        return text


def _minute(moment: datetime) -> str:
    return f"{max(moment, _OPENED):%Y%m%d%H%M}"


def _joined(operator: str, clauses: list[str]) -> str:
    return clauses[0] if len(clauses) == 1 else operator.join(f"({clause})" for clause in clauses)


def _number(feed: _Element, name: str) -> int | None:
    text = feed.findtext(f"{{*}}{name}", "").strip()
    return int(text) if re.fullmatch(r"\d{1,12}", text, re.A) else None


def _hits(feed: _Element) -> list[Hit]:
    return linked(map(_to_hit, feed.iterfind("entry", _NAMESPACES)))


def _to_hit(entry: _Element) -> Hit:
    def text(path: str) -> str:
        return content(entry.find(path, _NAMESPACES)).strip()

    if not (identity := _ENTRY_ID.search(text("id"))):
        return Hit(title=text("title"), url="")
    extra = present(
        updated=text("updated"),
        journal_ref=text("arxiv:journal_ref"),
        comment=text("arxiv:comment"),
    )
    return preprint(
        identity["id"],
        text("arxiv:doi").split(),
        title=text("title"),
        snippet=text("summary"),
        authors=tuple(Author(name.text or "") for name in entry.iterfind("author/name", _NAMESPACES)),
        published=text("published"),
        tags=tuple(category.get("term", "") for category in entry.iterfind("category", _NAMESPACES)),
        revision=identity["revision"],
        extra=extra,
    )


def preprint(
    arxiv_id: str, dois: list[str], *, title: str, snippet: str, extra: dict[str, str], **fields: Any
) -> Hit:
    """The first of `dois` is the published version's. Any others are errata, which are other works."""
    doi = dois[0] if dois else None
    withdrawn = is_withdrawn(title, snippet, extra.get("comment", ""))
    return Hit(
        title=extract(title),
        snippet=extract(snippet),
        url=f"https://arxiv.org/abs/{arxiv_id}",
        venue="arXiv",
        type="preprint",
        retracted=withdrawn or None,
        # A withdrawn version has no PDF.
        open_access_url=None if withdrawn else f"https://arxiv.org/pdf/{arxiv_id}",
        ids=present(arxiv=arxiv_id, doi=doi),
        extra=extra,
        **fields,
    )
