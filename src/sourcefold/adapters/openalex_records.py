"""OpenAlex's records of works, as hits."""

from operator import itemgetter

from msgspec import Raw, Struct

from sourcefold.source import (
    Author,
    Dropped,
    Hit,
    PaperType,
    Steps,
    decode_each,
    plain,
    words,
)
from sourcefold.source.helpers.identifier_lookup import (
    clean_ids,
    ids_in_url,
)
from sourcefold.source.helpers.paper_records import (
    other_dois,
    paper_url,
    plain_abstract,
    plain_title,
)
from sourcefold.source.helpers.replies import present

_NOT_PAPERS = ("peer-review", "supplementary-materials", "paratext", "grant")
_NOT_AUTHORS = {"editor", "translator"}
TYPES: dict[str | None, PaperType] = {
    "article": "article",
    "review": "article",
    "letter": "article",
    "editorial": "article",
    "book-review": "article",
    "data-paper": "article",
    "software-paper": "article",
    "erratum": "article",
    "retraction": "article",
    "preprint": "preprint",
    "conference-paper": "conference",
    "conference-abstract": "conference",
    "book-chapter": "chapter",
    "reference-entry": "chapter",
    "book": "book",
    "dissertation": "thesis",
    "report": "report",
    "standard": "report",
    "dataset": "dataset",
}


class _Named(Struct, frozen=True):
    display_name: str | None = None
    orcid: str | None = None
    type: str | None = None
    host_organization_name: str | None = None


class _Authorship(Struct):
    author: _Named | None = None
    raw_author_name: str | None = None
    contributor_roles: list[_Named] | None = None

    @property
    def roles(self) -> set[str]:
        return {(role.display_name or "").lower() for role in self.contributor_roles or ()}


class _Location(Struct):
    landing_page_url: str | None = None
    source: _Named | None = None
    raw_source_name: str | None = None
    raw_type: str | None = None


class _OpenAccess(Struct):
    oa_url: str | None = None


class Record(Struct):
    id: str
    doi: str | None = None
    ids: dict[str, str | int | None] | None = None
    title: str | None = None
    abstract_inverted_index: dict[str, list[int]] | None = None
    authorships: list[_Authorship] | None = None
    publication_date: str | None = None
    primary_location: _Location | None = None
    locations: list[_Location] | None = None
    biblio: dict[str, str | None] | None = None
    type: str | None = None
    language: str | None = None
    keywords: list[_Named] | None = None
    is_retracted: bool | None = None
    is_pulled: bool | None = None
    """Retracted, withdrawn or removed."""
    cited_by_count: int | None = None
    open_access: _OpenAccess | None = None
    relevance_score: float | None = None


FIELDS = ",".join(name for name in Record.__struct_fields__ if name != "relevance_score")


def papers_in(results: list[Raw]) -> Steps[list[Hit]]:
    works = yield from decode_each(results, Record)
    papers = [to_hit(work) for work in works if work.type not in _NOT_PAPERS]
    yield Dropped("not_a_paper", len(works) - len(papers))
    return papers


def to_hit(work: Record) -> Hit:
    location, biblio = work.primary_location or _Location(), work.biblio or {}
    copies = [clean_ids(ids_in_url(each.landing_page_url or "")) for each in work.locations or ()]
    ids = {
        name: str(value) for name, value in (work.ids or {}).items() if value and name in ("pmid", "pmcid")
    }
    # Two arXiv ids mean that OpenAlex has folded two papers into one record.
    if len(arxiv_ids := {copy["arxiv"] for copy in copies if "arxiv" in copy}) == 1:
        ids["arxiv"] = arxiv_ids.pop()
    ids |= present(doi=work.doi)
    kind = TYPES.get(work.type)
    if kind == "article" and location.raw_type == "proceedings-article":
        kind = "conference"
    elif work.type == "conference-abstract" and location.raw_type == "journal-article":
        kind = "article"
    source, people = location.source or _Named(), work.authorships or ()
    venue, series = _containers(location, kind)
    pages = dict.fromkeys(filter(None, (biblio.get("first_page"), biblio.get("last_page"))))
    return Hit(
        title=plain_title(work.title),
        url=paper_url(ids) or location.landing_page_url or work.id,
        snippet=_abstract(work.abstract_inverted_index or {}),
        authors=tuple(_to_author(each) for each in people if not each.roles or each.roles - _NOT_AUTHORS),
        # A work of which only the year is known is filed under 1 January.
        published=work.publication_date and work.publication_date.removesuffix("-01-01"),
        venue=venue,
        volume=biblio.get("volume"),
        issue=biblio.get("issue"),
        pages="-".join(pages),
        editors=tuple(_to_author(each) for each in people if "editor" in each.roles),
        # The organisation that hosts a repository is not the publisher of its works.
        publisher=plain(source.host_organization_name) if source.type != "repository" else None,
        series=series,
        type=kind,
        is_review=work.type == "review",
        language=work.language,
        tags=tuple(keyword.display_name or "" for keyword in work.keywords or ()),
        retracted=work.is_pulled or work.is_retracted,
        citations=work.cited_by_count,
        open_access_url=work.open_access.oa_url if work.open_access else None,
        ids=ids,
        score=work.relevance_score,
        related_dois=other_dois((copy["doi"] for copy in copies if "doi" in copy), work.doi),
        extra={"openalex_id": work.id},
    )


def _containers(location: _Location, kind: PaperType | None) -> tuple[str | None, str | None]:
    """The venue and the series. A chapter's source is a series or a shop; its raw name may be the book."""
    source = location.source or _Named()
    name, raw_name = plain_title(source.display_name), plain_title(location.raw_source_name)
    series = name if source.type == "book series" and kind != "article" else None
    if kind == "book":
        return None, series
    if series or source.type == "ebook platform":
        return (raw_name if raw_name.lower() != name.lower() else None), series
    return name or raw_name, None


def _to_author(authorship: _Authorship) -> Author:
    author, byline = authorship.author or _Named(), plain(authorship.raw_author_name)
    name = plain(author.display_name) or byline
    if author.type == "organization":
        return Author(name, author.orcid, organisation=True)
    # OpenAlex has no fields for the parts, but a byline that puts the family name first shows them.
    family, comma, _ = byline.partition(", ")
    parts, size = name.split(), len(family.split())
    if (
        comma
        and 0 < size < len(parts)
        and "," not in name
        and words(" ".join(parts[-size:])) == words(family)
    ):
        return Author.person(" ".join(parts[-size:]), " ".join(parts[:-size]), id=author.orcid)
    return Author(name, author.orcid)


def _abstract(positions: dict[str, list[int]]) -> str:
    placed = [(place, word) for word, places in positions.items() for place in places]
    placed.sort(key=itemgetter(0))
    return plain_abstract(" ".join(map(itemgetter(1), placed)))
