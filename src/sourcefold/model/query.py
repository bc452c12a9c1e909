"""What is asked: by the caller (`Search`) and of one source (`Query`)."""

from datetime import datetime
from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from sourcefold.model.jobs import Job
from sourcefold.model.query_tree import EVERYTHING, Node, Term, clauses, groups_in, terms_in
from sourcefold.model.works import Kind, PaperType

SafeSearch = Literal["off", "moderate", "strict"]
PublicationType = Literal["review", PaperType]
Filter = Literal[
    "since", "until", "sites", "exclude_sites", "language", "region", "safe_search", "types", "open_access"
]


class Terms(Struct, frozen=True, kw_only=True):
    """One phrasing of a query, parsed."""

    text: str = ""
    """As typed, less any `site:` operators."""
    tree: Node = EVERYTHING
    """What a result must match. Prose is without its stop words here."""
    exact: bool = False
    """It has AND, OR, NOT, `word*` or a field, so no word may be dropped."""
    may_miss: int = 0
    """How many of a sentence's words a result may lack, if too few have them all."""
    relaxed: bool = False
    """`tree` asks for only some of the words, since too few results had them all."""
    title: str = ""
    """The text, if it may be a title and `tree` lacks some of its words."""
    ids: tuple[tuple[tuple[str, str], ...], ...] = ()
    """If the text is only identifiers: for each work, their schemes and values."""
    native: str = ""
    """The source in whose own syntax `text` is written, if it is not in ours."""

    @property
    def wanted(self) -> tuple[Term, ...]:
        return tuple(dict.fromkeys(terms_in(self.tree)))

    @property
    def groups(self) -> tuple[tuple[Term, ...], ...]:
        """Every match has a term of each group."""
        return groups_in(self.tree)

    @property
    def excluded(self) -> tuple[Term, ...]:
        """No match has any of these."""
        return tuple(part for part in clauses(self.tree).without if isinstance(part, Term))


class Search(Struct, frozen=True, kw_only=True):
    """A caller's search, validated. It is the `query` of a report."""

    text: str
    sources: tuple[str, ...] = ()
    kinds: tuple[Kind, ...] = ()
    limit: int = 10
    since: str | None = None
    until: str | None = None
    language: str | None = None
    region: str | None = None
    safe_search: SafeSearch | None = None
    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    expansions: tuple[str, ...] = ()
    # These are left out of JSON unless asked for, so that the receipts of reports without them still hold.
    types: tuple[PublicationType, ...] | UnsetType = UNSET
    open_access: bool | UnsetType = UNSET
    native: dict[str, str] | UnsetType = UNSET
    """By source: a query in its own syntax, which it gets in place of `text`."""
    full_text: bool = False
    newest_first: bool = False
    searched_at: datetime
    """The clock that spans such as `7d` and freshness are measured from."""


class Query(Struct, frozen=True, kw_only=True):
    """What one source is asked."""

    terms: Terms
    expansions: tuple[Terms, ...] = ()
    """Only for a source whose `Info.joins_expansions` is set; others are asked once for each."""
    page_size: int = 20
    """How many results to ask for in one request."""
    limit: int = 10
    """Ask for further pages only until this many results have come."""
    limit_is_configured: bool = False
    """The user set this source's `max_results`."""
    since: datetime | None = None
    until: datetime | None = None
    """Both ends are in UTC and inclusive."""
    language: str | None = None
    """A lower-case primary tag, such as `en`."""
    region: str | None = None
    """An upper-case country code, such as `US`."""
    safe_search: SafeSearch | None = None
    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    types: tuple[PublicationType, ...] = ()
    open_access: bool = False
    checked: Node = EVERYTHING
    """For a source without `Info.reads_operators`: what the runtime requires each hit to show."""
    full_text: bool = False
    newest_first: bool = False
    """Sort by date where the service can do so without harm."""
    now: datetime
    job: Job | None = None
    """What is asked in place of a search. The runtime then calls that job's method, and not `search`."""

    @property
    def text(self) -> str:
        return self.terms.text
