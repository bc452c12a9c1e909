"""What is found: a source's `Hit`, and the `Work` that one or more hits describe."""

from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType

Kind = Literal["paper", "news", "blog", "video", "web", "forum", "code"]
PaperType = Literal["article", "preprint", "conference", "chapter", "book", "thesis", "report", "dataset"]


class Author(Struct, frozen=True):
    """A person or an organisation. The parts are set only where a source gave them, and are never guessed."""

    name: str
    """The whole name. Given names come first, where the source tells them apart."""
    id: str | None = None
    family: str | None = None
    """With its particles, such as `van der Berg`."""
    given: str | None = None
    suffix: str | None = None
    organisation: bool = False

    @classmethod
    def person(
        cls, family: str | None, given: str | None = None, suffix: str | None = None, id: str | None = None
    ) -> Author:
        """From the parts that a source gave."""
        name = " ".join(filter(None, (given, family, suffix)))
        return cls(name, id, family or None, given or None, suffix or None)


class Notice(Struct, frozen=True):
    """A later publication that corrects a paper, casts doubt on it or retracts it."""

    type: Literal["correction", "expression_of_concern", "partial_retraction", "retraction"]
    doi: str | None = None
    date: str | None = None


class Description(Struct, frozen=True, kw_only=True):
    """The fields that a hit and a work share. All text is plain, never markup."""

    kind: Kind = "web"
    title: str
    url: str
    snippet: str = ""
    text: str | None = None
    """The full text, never a snippet."""
    authors: tuple[Author, ...] = ()
    published: str | None = None
    """ISO 8601 at the precision known: year, month, day, or a UTC instant ending in Z."""
    issued: str | None = None
    """The date of the journal issue or printed volume, which citations use. It may follow `published`."""
    venue: str | None = None
    volume: str | None = None
    issue: str | None = None
    pages: str | None = None
    editors: tuple[Author, ...] = ()
    publisher: str | None = None
    series: str | None = None
    edition: str | None = None
    isbns: tuple[str, ...] = ()
    """Those of a book, or of the book that holds a chapter."""
    type: PaperType | None = None
    language: str | None = None
    tags: tuple[str, ...] = ()
    retracted: bool | None = None
    """None when no source says."""
    citations: int | None = None
    open_access_url: str | None = None
    ids: dict[str, str] = {}
    """The work's own `doi`, `arxiv` (no version), `pmid` and `pmcid`, where known."""


class Hit(Description, frozen=True, kw_only=True):
    """One result as one source gave it. The runtime sets `kind` from the source's `Info`."""

    score: float | None = None
    """The service's own relevance score, on any scale."""
    is_review: bool = False
    """The source calls it a review of the literature. Its `type` says where it was published."""
    authority: float | None = None
    """Overrides the authority that goes with the kind."""
    publisher_url: str | None = None
    """The publisher's home page, when `url` is an aggregator's link. Site rules use it."""
    revision: str | None = None
    """Changes when the source says that the work was revised, such as arXiv's `v2`."""
    entry_id: str | None = None
    """A feed's own id for the entry, which tells apart entries that share a link or have none."""
    link_is_shared: bool = False
    """The link may be other works' too: other entries of the feed have it, or it comes from a reference."""
    related_dois: tuple[str, ...] = ()
    """DOIs that the source declares to be other versions of this work."""
    notices: tuple[Notice, ...] = ()
    extra: dict[str, Any] = {}
    """JSON values particular to the source."""


class Found(Struct, frozen=True):
    """A hit with where and when it was found."""

    hit: Hit
    source: str
    rank: int
    fetched_at: str


class Sighting(Struct, frozen=True):
    """The trace that one hit leaves in its work."""

    source: str
    rank: int
    url: str
    fetched_at: str
    merged_by: str | None = None
    """Why the hit belongs to this work; None for the hit that the others joined."""
    extra: dict[str, Any] = {}


class Version(Struct, frozen=True, kw_only=True):
    """One form of a paper: a preprint or the published article."""

    stage: Literal["preprint", "published"]
    url: str
    published: str | None = None
    venue: str | None = None
    revision: str | None = None
    ids: dict[str, str] = {}


class Score(Struct, frozen=True):
    """Works are ordered by `fused`; ties go to relevance, freshness, authority and then id."""

    fused: float = 0.0
    freshness: float = 0.0
    authority: float = 0.0
    relevance: float = 0.0
    # A search sets all of these. They are unset in older reports, whose receipts must still hold.
    votes: float | UnsetType = UNSET
    """What rank fusion alone gives."""
    match: float | UnsetType | None = UNSET
    """The share of the query that it shows. None, like the next two, where the text was not used."""
    topic: float | UnsetType | None = UNSET
    """How much it resembles the other results that match."""
    belief: float | UnsetType | None = UNSET
    """The share of its votes that counted, given how good its list and its lane look."""
    exact_title: bool | UnsetType = UNSET
    """Its title is the query, so it comes first."""
    model: float | UnsetType | None = UNSET
    """The reranking model's score, if the model read it."""


class Work(Description, frozen=True, kw_only=True):
    """One paper, story, video or page, however many sources found it."""

    id: str
    aliases: tuple[str, ...] = ()
    versions: tuple[Version, ...] = ()
    text_error: str | None = None
    """Why `text` is missing although full text was asked for."""
    sources: tuple[str, ...] = ()
    hits: tuple[Sighting, ...] = ()
    score: Score = Score()
    notices: tuple[Notice, ...] | UnsetType = UNSET
    """Set by look-ups, the citation graph and collections, where a source knows of any."""
    seeds: tuple[str, ...] | UnsetType = UNSET
    """In the citation graph: the identifiers that led to it."""


class Answer(Struct, frozen=True, kw_only=True):
    """A direct answer that a service wrote. It is never a result."""

    text: str
    url: str | None = None
    source: str = ""


class Image(Struct, frozen=True, kw_only=True):
    url: str
    description: str | None = None
    source: str = ""
