"""Europe PMC's search: https://europepmc.org/RestfulWebService"""

from functools import partial
from itertools import batched
from typing import ClassVar

from msgspec import Raw, Struct
from msgspec.structs import replace

from sourcefold.adapters.pubmed_records import LANGUAGE_TAGS, cited_dois, notices_in
from sourcefold.source import (
    Author,
    Dropped,
    Flow,
    Harvest,
    Harvesting,
    Hit,
    Info,
    Links,
    Next,
    PaperType,
    Query,
    Rate,
    Response,
    Sent,
    SourceError,
    Steps,
    Syntax,
    Term,
    Total,
    decode_each,
    from_parts,
    get,
    plain,
    post,
    quoted,
    status_error,
)
from sourcefold.source.helpers.date_filters import closed_window
from sourcefold.source.helpers.identifier_lookup import Catalogue, carrying, url_under
from sourcefold.source.helpers.keywords import (
    LUCENE_STOP_WORDS,
    Compiled,
    by_initial,
    literal,
    note_whole_venues,
    send_terms,
    with_title,
)
from sourcefold.source.helpers.paging import Page, Position, matching, paged
from sourcefold.source.helpers.paper_records import (
    counted,
    needs_post,
    other_dois,
    plain_abstract,
    plain_title,
)
from sourcefold.source.helpers.replies import present

_SYNTAX = Syntax(
    term=partial(literal, rejected="*"),
    fields={"title": "TITLE:{}", "abstract": "ABSTRACT:{}", "author": "AUTH:{}", "venue": "JOURNAL:{}"},
    # A stem that too many words begin with is refused.
    shortest_stem=3,
    truncates_phrases=False,
    stop_words=LUCENE_STOP_WORDS,
    wider=by_initial,
)
# A bare word also matches the full text, where NOT would exclude a paper for any passing mention.
_EXACT = replace(_SYNTAX, any_field="TITLE_ABS:{}")
_LOOK_UPS = {"pmid": "(EXT_ID:{} AND SRC:MED)", "pmcid": "PMCID:{}", "doi": "DOI:{}"}
# The service allows 1,000, but so many whole records can be larger than a response may be.
_LARGEST_PAGE = 500
_REFERENCES_AT_ONCE = 100
# Without this header the service may answer with its version number alone.
_HEADERS = {"Accept": "application/json"}
_TYPES: dict[str, PaperType] = {"MED": "article", "PMC": "article", "PPR": "preprint", "ETH": "thesis"}
# Publication types, and types of link to a notice.
_RETRACTED = {
    "retracted publication",
    "preprint-withdrawal",
    "preprint-removal",
    "retraction in",
    "retracted and republished in",
}


class _Part(Struct, frozen=True, rename="camel"):
    """Every part of a record is optional."""


class _AuthorId(_Part, frozen=True):
    type: str = ""
    value: str = ""


class _Author(_Part, frozen=True):
    first_name: str = ""
    last_name: str = ""
    initials: str = ""
    full_name: str = ""
    collective_name: str = ""
    author_id: _AuthorId = _AuthorId()


class _Journal(_Part, frozen=True):
    title: str | None = None


class _Issue(_Part, frozen=True):
    volume: str | None = None
    issue: str | None = None
    year_of_publication: int | None = None
    month_of_publication: int | None = None
    """Zero where the issue has none."""
    journal: _Journal = _Journal()


class _Book(_Part, frozen=True):
    publisher: str | None = None
    """For a preprint, its server."""
    comprising_title: str | None = None
    series_name: str | None = None
    edition: str | None = None
    isbn13: str = ""
    isbn10: str = ""


class _FullText(_Part, frozen=True):
    url: str = ""
    availability_code: str = ""


class _Link(_Part, frozen=True):
    type: str = ""
    reference: str = ""


class _Record(_Part, frozen=True):
    id: str
    source: str
    pmid: str | None = None
    pmcid: str | None = None
    doi: str | None = None
    title: str | None = None
    abstract_text: str | None = None
    author_list: dict[str, list[_Author]] = {}
    first_publication_date: str | None = None
    pub_year: str | None = None
    journal_info: _Issue = _Issue()
    book_or_report_details: _Book = _Book()
    page_info: str | None = None
    language: str = ""
    pub_type_list: dict[str, list[str]] = {}
    keyword_list: dict[str, list[str | None]] = {}
    cited_by_count: int | None = None
    full_text_url_list: dict[str, list[_FullText]] = {}
    comment_correction_list: dict[str, list[_Link]] = {}


class _Results(Struct):
    result: list[Raw]


class _Reply(Struct, rename="camel"):
    hit_count: int
    result_list: _Results
    next_cursor_mark: str | None = None


class _Cited(Struct):
    id: str = ""
    source: str = ""


class _References(Struct, rename="camel"):
    hit_count: int
    reference_list: dict[str, list[_Cited]] = {}


class _Envelope(Struct, rename="camel"):
    version: str | None = None
    hit_count: int | None = None
    err_code: int | str | None = None


class EuropePmc(Catalogue):
    info = Info(
        name="europepmc",
        kind="paper",
        summary="Life-science literature: PubMed's records, and preprints as well",
        terms_of_use="Free, with no key. Abstracts may be under copyright.",
        endpoint="https://www.ebi.ac.uk/europepmc/webservices/rest/search",
        rate=Rate(min_interval=0.1),
        # The service allows 1,000, but records are about 10 KB each.
        page_size=250,
        filters=("since", "until", "types", "open_access"),
        types=("review", "article", "preprint", "chapter", "book", "thesis"),
        reads_operators=True,
        cache_ttl=6 * 3600,
    )
    looks_up = tuple(_LOOK_UPS)
    graph = ("references", "citations")
    filtered_graph = ("citations",)
    harvesting = Harvesting()
    type_filters: ClassVar = {"PUB_TYPE:review": "review", "SRC:PPR": "preprint"}

    def find(self, query: Query) -> Flow:
        if not (sent := (yield from self._compile(query))):
            return
        sort = "P_PDATE_D desc" if query.newest_first else None

        def fetch(at: Position) -> Steps[Page]:
            cursor = at.cursor or "*"
            reply = yield from self._ask(query=sent.text, sort=sort, pageSize=at.size, cursorMark=cursor)
            received, following = len(reply.result_list.result), reply.next_cursor_mark
            yield from counted(reply.hit_count, received, at)
            more = following not in (None, cursor) and at.has_next(received, reply.hit_count)
            return Page((yield from _papers(reply)), more, following)

        yield from paged(query, fetch, sent.checked)

    def look_up(self, scheme: str, values: tuple[str, ...]) -> Steps[list[Hit]]:
        text = " OR ".join(_LOOK_UPS[scheme].format(quoted(Term(value))) for value in values)
        reply = yield from self._ask(query=text, pageSize=5 * len(values), cursorMark="*")
        return carrying(scheme, values, (yield from _papers(reply)))

    def links(self, query: Query, job: Links) -> Flow:
        *_, source, id = job.seed.url.split("/")
        if job.direction == "references":
            yield Sent(route := f"{source}/{id}/references")
            yield from self._references(route, int(job.cursor or 1))
            return
        yield Sent(text := self._with_filters(f"CITES:{id}_{source}", query))
        yield from (yield from self._page(text, min(job.size, _LARGEST_PAGE), job.cursor))

    def harvest(self, query: Query, job: Harvest) -> Flow:
        if not (sent := (yield from self._compile(query))):
            return
        if job.count_only:
            yield Total((yield from self._ask(query=sent.text, pageSize=1, cursorMark="*")).hit_count)
        else:
            yield from matching(
                query, (yield from self._page(sent.text, _LARGEST_PAGE, job.cursor)), sent.checked
            )

    def check(self, response: Response) -> None:
        envelope = response.json_or_none(_Envelope) or _Envelope()
        if envelope.err_code is not None and response.status < 429:
            if isinstance(envelope.err_code, int) and envelope.err_code >= 429:
                raise status_error(Response(body=b"", status=envelope.err_code, headers=response.headers))
            raise SourceError("invalid_request", "Europe PMC rejected the query; shorten or simplify it")
        super().check(response)
        if envelope.version and envelope.hit_count is None:
            raise SourceError("unavailable", "Europe PMC answered without searching; try again")

    def _compile(self, query: Query) -> Steps[Compiled | None]:
        yield from note_whole_venues(query.terms)
        if not (sent := (yield from send_terms(query.terms, _EXACT if query.terms.exact else _SYNTAX))):
            return None
        yield Sent(text := self._with_filters(with_title(sent.text, query, _SYNTAX), query))
        return sent._replace(text=text)

    def _with_filters(self, text: str, query: Query) -> str:
        window = closed_window(query)
        filters = [
            f"FIRST_PDATE:[{' TO '.join(window)}]" if window else "",
            " OR ".join(self.filters_for(query.types)),
            "OPEN_ACCESS:y" * query.open_access,
        ]
        return " AND ".join(f"({each})" for each in (text, *filters) if each) if any(filters) else text

    def _page(self, text: str, size: int, cursor: str | None) -> Steps[list[Hit]]:
        reply = yield from self._ask(query=text, pageSize=size, cursorMark=cursor or "*")
        yield Total(reply.hit_count)
        following = reply.next_cursor_mark
        if following and following != cursor and 0 < len(reply.result_list.result) < reply.hit_count:
            yield Next(following)
        return (yield from _papers(reply))

    def _references(self, route: str, page: int) -> Flow:
        """The list's rows have no abstract or DOI, so their whole records are then searched for."""
        url = url_under(self.endpoint.rstrip("/").removesuffix("/search"), route)
        params = {"format": "json", "page": page, "pageSize": _REFERENCES_AT_ONCE}
        reply = (yield from get(url, params, headers=_HEADERS)).json(_References)
        rows = reply.reference_list.get("reference", [])
        yield Total(reply.hit_count)
        if rows and page * _REFERENCES_AT_ONCE < reply.hit_count:
            yield Next(str(page + 1))
        known = [
            f"(EXT_ID:{row.id} AND SRC:{row.source})"
            for row in rows
            if row.id.isalnum() and row.source.isalnum()
        ]
        hits: list[Hit] = []
        for batch in batched(known, self.batch_size, strict=False):
            hits += yield from _papers(
                (yield from self._ask(query=" OR ".join(batch), pageSize=len(batch), cursorMark="*"))
            )
        yield from hits
        yield Dropped("unmatched", max(0, len(rows) - len(hits)))

    def _ask(self, **params: object) -> Steps[_Reply]:
        params |= {"format": "json", "resultType": "core"}
        if needs_post(params["query"]):
            return (yield from post(f"{self.endpoint}POST", form=params, headers=_HEADERS)).json(_Reply)
        return (yield from get(self.endpoint, params, headers=_HEADERS)).json(_Reply)


def _papers(reply: _Reply) -> Steps[list[Hit]]:
    return [*map(_to_hit, (yield from decode_each(reply.result_list.result, _Record)))]


def _to_hit(record: _Record) -> Hit:
    types = {name.lower() for name in record.pub_type_list.get("pubType", ())}
    links = record.comment_correction_list.get("commentCorrection", [])
    versions = (link.reference for link in links if link.type in ("Preprint of", "Preprint in"))
    copies = record.full_text_url_list.get("fullTextUrl", [])
    title, issue, book = plain_title(record.title), record.journal_info, record.book_or_report_details
    book_title = plain_title(book.comprising_title)
    kind = "preprint" if "preprint" in types else _TYPES.get(record.source)
    if kind in (None, "article") and not issue.journal.title and (book_title or "book" in types):
        kind = "book" if book_title.rstrip(".") in ("", title.rstrip(".")) else "chapter"
    containers = {"preprint": book.publisher, "chapter": book_title}
    return Hit(
        title=title,
        url=url_under("https://europepmc.org/article", f"{record.source}/{record.id}"),
        snippet=plain_abstract(record.abstract_text),
        authors=tuple(map(_to_author, record.author_list.get("author", ()))),
        published=record.first_publication_date or record.pub_year,
        issued=from_parts(issue.year_of_publication, issue.month_of_publication or None),
        venue=plain_title(issue.journal.title) or containers.get(kind or ""),
        volume=issue.volume,
        issue=issue.issue,
        pages=record.page_info,
        publisher=None if kind == "preprint" else book.publisher,
        series=book.series_name,
        edition=book.edition,
        isbns=(book.isbn13, book.isbn10),
        type=kind,
        is_review=not types.isdisjoint(("review", "review-article", "systematic review", "scoping review")),
        language=LANGUAGE_TAGS.get(record.language),
        tags=tuple(map(plain, record.keyword_list.get("keyword", ()))),
        retracted=not _RETRACTED.isdisjoint(types | {link.type.lower() for link in links}) or None,
        citations=record.cited_by_count,
        open_access_url=next((copy.url for copy in copies if copy.availability_code in ("OA", "F")), None),
        ids=present(doi=record.doi, pmid=record.pmid, pmcid=record.pmcid),
        related_dois=other_dois(cited_dois(versions), record.doi),
        notices=notices_in((link.type, link.reference) for link in links),
    )


def _to_author(author: _Author) -> Author:
    orcid = f"https://orcid.org/{author.author_id.value}" if author.author_id.type == "ORCID" else None
    if author.last_name:
        return Author.person(plain(author.last_name), plain(author.first_name or author.initials), id=orcid)
    name = plain_title(author.collective_name or author.full_name)
    return Author(name, orcid, organisation=bool(author.collective_name))
