"""Semantic Scholar's paper search: https://api.semanticscholar.org/api-docs/graph"""

from typing import ClassVar

from msgspec import Raw, Struct
from msgspec.structs import replace

from sourcefold.source import (
    Author,
    Dropped,
    Flow,
    Harvest,
    Harvesting,
    Hit,
    Info,
    Key,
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
    Truncated,
    decode_each,
    from_parts,
    get,
    post,
    quoted,
)
from sourcefold.source.helpers.date_filters import day
from sourcefold.source.helpers.identifier_lookup import Catalogue, clean_ids, is_missing_record, url_under
from sourcefold.source.helpers.keywords import LUCENE_STOP_WORDS, blank, send_for_ranking, send_terms
from sourcefold.source.helpers.paging import Page, Position, matching, paged
from sourcefold.source.helpers.paper_records import paper_url, plain_typed, with_parameters
from sourcefold.source.helpers.replies import optional

# A request whose offset and limit add up to 1,000 is a 400.
_REACHABLE = 999
# Likewise at 10,000, for references and citations.
_REACHABLE_LINKS = 9999
_LARGEST_PAGE = 1000
_HYPHENS = "-‐‑–"
_ID_NAMES = {"DOI": "doi", "ArXiv": "arxiv", "PubMed": "pmid", "PubMedCentral": "pmcid"}
# In order of preference, since a conference paper is often also a JournalArticle and a Book.
_TYPES: dict[str, PaperType] = {
    "Conference": "conference",
    "JournalArticle": "article",
    "BookSection": "chapter",
    "Book": "book",
    "Dataset": "dataset",
}


class _Author(Struct):
    name: str | None = None


class _Journal(Struct):
    name: str | None = None
    volume: str | None = None
    pages: str | None = None


class _Pdf(Struct):
    url: str | None = None


class _Paper(Struct, rename="camel"):
    paper_id: str
    external_ids: dict[str, str | int | None] | None = None
    title: str | None = None
    abstract: str | None = None
    authors: list[_Author] | None = None
    year: int | None = None
    publication_date: str | None = None
    venue: str | None = None
    journal: _Journal | None = None
    publication_types: list[str] | None = None
    fields_of_study: list[str] | None = None
    citation_count: int | None = None
    open_access_pdf: _Pdf | None = None


class _Reply(Struct):
    total: int
    offset: int = 0
    data: list[Raw] = []

    def __post_init__(self) -> None:
        if self.total and not (self.offset or self.data):
            raise ValueError("results are counted but not listed")


class _Bulk(Struct):
    total: int
    token: str | None = None
    data: list[Raw] | None = None


class _Link(Struct, rename="camel"):
    cited_paper: Raw = Raw(b"{}")
    citing_paper: Raw = Raw(b"{}")


class _Links(Struct):
    data: list[_Link] | None
    next: int | None = None


class _Known(Struct, rename="camel"):
    paper_id: str | None = None


def _bulk_term(term: Term) -> str:
    return quoted(replace(term, text=blank(_HYPHENS + "*", term.text)))


# That of the bulk search, which has symbols for operators and no fields.
_SYNTAX = Syntax(
    term=_bulk_term,
    all_of=" + ",
    any_of=" | ",
    without=" -",
    truncates_phrases=False,
    stop_words=LUCENE_STOP_WORDS,
)
_FIELDS = ",".join(_Paper.__struct_encode_fields__)


class SemanticScholar(Catalogue):
    info = Info(
        name="semantic_scholar",
        kind="paper",
        summary="Scholarly works in every field; ties arXiv preprints to their DOIs",
        terms_of_use="One request a second with a key. Callers without one share a pool that is often full.",
        endpoint="https://api.semanticscholar.org/graph/v1/paper/search",
        key=Key(("SEMANTIC_SCHOLAR_API_KEY", "S2_API_KEY"), required=False),
        rate=Rate(min_interval=1.0),
        filters=("since", "until", "types", "open_access"),
        types=("review", "article", "preprint", "conference", "chapter", "book", "dataset"),
        reads_operators=True,
        loose=True,
        cache_ttl=6 * 3600,
    )
    looks_up = ("arxiv", "doi", "pmid", "pmcid")
    batch_size = 500
    graph = ("references", "citations")
    harvesting = Harvesting()
    type_filters: ClassVar = {**_TYPES, "Review": "review"}

    def find(self, query: Query) -> Flow:
        # There is no syntax, and a word with a hyphen matches nothing.
        if not (sent := (yield from send_for_ranking(query.terms, lambda text: blank(_HYPHENS, text)))):
            return

        def fetch(at: Position) -> Steps[Page]:
            size = min(at.size, _REACHABLE - at.offset)
            if size <= 0:
                yield Truncated(
                    f"Semantic Scholar gives only its first {_REACHABLE} matches; narrow the query"
                )
                return Page([], more=False)
            filters = self._filters(query)
            response = yield from self._get(
                self.endpoint, query=sent.text, **filters, offset=at.offset, limit=size
            )
            reply = response.json(_Reply)
            yield Total(reply.total)
            papers = yield from decode_each(reply.data, _Paper)
            return Page([*map(_to_hit, papers)], size <= len(reply.data) < reply.total - at.offset)

        yield from paged(query, fetch, sent.checked)

    def look_up(self, scheme: str, values: tuple[str, ...]) -> Steps[list[Hit]]:
        ids = [f"{scheme.upper()}:{value.removeprefix('PMC')}" for value in values]
        if len(ids) == 1:
            response = yield from self._get(url_under(self._papers, ids[0]))
            return [] if response.status == 404 else [_to_hit(response.json(_Paper))]
        url = f"{self._papers}/batch?fields={_FIELDS}"
        response = yield from post(url, json={"ids": ids}, headers={"x-api-key": self.api_key})
        if response.status == 400:
            return []
        answers = zip(values, response.json(list[_Paper | None]), strict=False)
        return [_known_as(scheme, value, _to_hit(paper)) for value, paper in answers if paper]

    def links(self, query: Query, job: Links) -> Flow:
        yield Sent(route := f"{job.seed.extra['semantic_scholar_url'].rpartition('/')[2]}/{job.direction}")
        offset = int(job.cursor or 0)
        size = min(job.size, _LARGEST_PAGE, _REACHABLE_LINKS - offset)
        response = yield from self._get(url_under(self._papers, route), offset=offset, limit=size)
        reply = response.json(_Links)
        if reply.data is None or (
            not reply.data and b"elided by the publisher" in response.body and job.direction == "references"
        ):
            yield Truncated(f"a publisher withholds its list of {job.direction} from Semantic Scholar")
            return
        rows = [
            each.cited_paper if job.direction == "references" else each.citing_paper for each in reply.data
        ]
        # A reference that it could not match has no id, and often a garbled title.
        matched = [row for row in rows if (optional(row, _Known) or _Known()).paper_id]
        yield from map(_to_hit, (yield from decode_each(matched, _Paper)))
        yield Dropped("unmatched", len(rows) - len(matched))
        yield Total(job.seed.citations if job.direction == "citations" else None)
        if reply.next and reply.next >= _REACHABLE_LINKS:
            yield Truncated(f"Semantic Scholar gives only the first {_REACHABLE_LINKS:,} {job.direction}")
        elif reply.next and reply.next > offset:
            yield Next(str(reply.next))

    def harvest(self, query: Query, job: Harvest) -> Flow:
        # What a minus does before a group is not documented, so such a condition is checked and not sent.
        if not (sent := (yield from send_terms(query.terms, _SYNTAX, lambda text: " -(" not in text))):
            return
        filters = self._filters(query)
        yield Sent(with_parameters(sent.text, **filters))
        # No parameter makes a page shorter, so a count asks for the least of each paper.
        fields = "title" if job.count_only else _FIELDS
        url = f"{self._papers}/search/bulk"
        reply = (yield from self._get(url, query=sent.text, **filters, token=job.cursor, fields=fields)).json(
            _Bulk
        )
        yield Total(reply.total)
        if job.count_only:
            return
        if reply.token:
            yield Next(reply.token)
        papers = yield from decode_each(reply.data or (), _Paper)
        yield from matching(query, [*map(_to_hit, papers)], sent.checked)

    def check(self, response: Response) -> None:
        if response.status == 429 and not self.api_key:
            message = "the pool for callers without a key is full; try again later, or get a key"
            raise SourceError("rate_limited", message, retry_after=response.retry_after)
        knows_none = response.status == 400 and b"No valid paper ids" in response.body
        if not (knows_none or is_missing_record(response, self.endpoint)):
            super().check(response)

    @property
    def _papers(self) -> str:
        return self.endpoint.rstrip("/").removesuffix("/search")

    def _filters(self, query: Query) -> dict[str, str | None]:
        window = f"{day(query.since) or ''}:{day(query.until) or ''}"
        return {
            "publicationTypes": ",".join(self.filters_for(query.types)) or None,
            "openAccessPdf": "" if query.open_access else None,
            "publicationDateOrYear": None if window == ":" else window,
        }

    def _get(self, url: str, **params: object) -> Steps[Response]:
        return (yield from get(url, {"fields": _FIELDS, **params}, headers={"x-api-key": self.api_key}))


def _known_as(scheme: str, value: str, hit: Hit) -> Hit:
    """A record lists one identifier of each kind, though it answers to those of its other versions too."""
    own = clean_ids(hit.ids).get(scheme)
    if own is None:
        return replace(hit, ids={**hit.ids, scheme: value})
    return replace(hit, related_dois=(value,)) if scheme == "doi" and own != value else hit


def _to_hit(paper: _Paper) -> Hit:
    external = paper.external_ids or {}
    ids = {ours: str(external[theirs]) for theirs, ours in _ID_NAMES.items() if external.get(theirs)}
    page = f"https://www.semanticscholar.org/paper/{paper.paper_id}"
    journal = paper.journal or _Journal()
    if (journal.name or "").lower() == "arxiv":
        # This is no journal: its volume is the arXiv id, and it stays after the paper is published.
        journal = _Journal()
    venue = journal.name or paper.venue
    kind = next((ours for theirs, ours in _TYPES.items() if theirs in (paper.publication_types or ())), None)
    if (venue or "").lower() in ("biorxiv", "medrxiv"):
        kind = "preprint"
    elif venue == "arXiv.org" or ("arxiv" in ids and not venue):
        kind, venue = "preprint", "arXiv"
    return Hit(
        title=plain_typed(paper.title),
        url=paper_url(ids) or page,
        snippet=plain_typed(paper.abstract),
        authors=tuple(Author(author.name or "") for author in paper.authors or ()),
        published=paper.publication_date or from_parts(paper.year),
        venue=plain_typed(venue),
        volume=journal.volume,
        pages="".join((journal.pages or "").split()),
        type=kind,
        is_review="Review" in (paper.publication_types or ()),
        tags=tuple(paper.fields_of_study or ()),
        citations=paper.citation_count,
        open_access_url=paper.open_access_pdf.url if paper.open_access_pdf else None,
        ids=ids,
        extra={"semantic_scholar_url": page},
    )
