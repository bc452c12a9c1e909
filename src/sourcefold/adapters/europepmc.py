"""Europe PMC's search: https://europepmc.org/RestfulWebService"""

from functools import partial
from typing import ClassVar

from msgspec import Raw, Struct
from msgspec.structs import replace

from sourcefold.adapters.pubmed_records import LANGUAGE_TAGS, cited_dois, notices_in
from sourcefold.source import (
    Author,
    Flow,
    Hit,
    Info,
    PaperType,
    Query,
    Rate,
    Response,
    Sent,
    SourceError,
    Steps,
    Syntax,
    Term,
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
    by_initial,
    literal,
    note_whole_venues,
    send_terms,
    with_title,
)
from sourcefold.source.helpers.paging import Page, Position, paged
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
    type_filters: ClassVar = {"PUB_TYPE:review": "review", "SRC:PPR": "preprint"}

    def find(self, query: Query) -> Flow:
        yield from note_whole_venues(query.terms)
        if not (sent := (yield from send_terms(query.terms, _EXACT if query.terms.exact else _SYNTAX))):
            return
        window = closed_window(query)
        conditions = [
            with_title(sent.text, query, _SYNTAX),
            f"FIRST_PDATE:[{' TO '.join(window)}]" if window else "",
            " OR ".join(self.filters_for(query.types)),
            "OPEN_ACCESS:y" * query.open_access,
        ]
        text = (
            " AND ".join(f"({each})" for each in conditions if each) if any(conditions[1:]) else conditions[0]
        )
        yield Sent(text)
        sort = "P_PDATE_D desc" if query.newest_first else None

        def fetch(at: Position) -> Steps[Page]:
            cursor = at.cursor or "*"
            reply = yield from self._ask(query=text, sort=sort, pageSize=at.size, cursorMark=cursor)
            received, following = len(reply.result_list.result), reply.next_cursor_mark
            yield from counted(reply.hit_count, received, at)
            more = following not in (None, cursor) and at.has_next(received, reply.hit_count)
            return Page((yield from _papers(reply)), more, following)

        yield from paged(query, fetch, sent.checked)

    def look_up(self, scheme: str, values: tuple[str, ...]) -> Steps[list[Hit]]:
        text = " OR ".join(_LOOK_UPS[scheme].format(quoted(Term(value))) for value in values)
        reply = yield from self._ask(query=text, pageSize=5 * len(values), cursorMark="*")
        return carrying(scheme, values, (yield from _papers(reply)))

    def check(self, response: Response) -> None:
        envelope = response.json_or_none(_Envelope) or _Envelope()
        if envelope.err_code is not None and response.status < 429:
            if isinstance(envelope.err_code, int) and envelope.err_code >= 429:
                raise status_error(Response(body=b"", status=envelope.err_code, headers=response.headers))
            raise SourceError("invalid_request", "Europe PMC rejected the query; shorten or simplify it")
        super().check(response)
        if envelope.version and envelope.hit_count is None:
            raise SourceError("unavailable", "Europe PMC answered without searching; try again")

    def _ask(self, **params: object) -> Steps[_Reply]:
        params |= {"format": "json", "resultType": "core"}
        # Without this header the service may answer with its version number alone.
        headers = {"Accept": "application/json"}
        if needs_post(params["query"]):
            return (yield from post(f"{self.endpoint}POST", form=params, headers=headers)).json(_Reply)
        return (yield from get(self.endpoint, params, headers=headers)).json(_Reply)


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
