"""What a source says about itself."""

from datetime import timedelta
from typing import Literal

from msgspec import Struct

from sourcefold.model import Filter, Kind, PublicationType


class Key(Struct, frozen=True):
    """The credential that a service takes."""

    variables: tuple[str, ...]
    """Environment variables, in order of preference."""
    required: bool = True


class Rate(Struct, frozen=True, kw_only=True):
    """A service's published limits."""

    min_interval: float = 0.0
    """Seconds between the starts of two requests."""
    max_concurrency: int | None = None
    daily_quota: int | None = None
    quota_zone: str = "UTC"
    """The time zone at whose midnight the quota resets."""


class Harvesting(Struct, frozen=True, kw_only=True):
    """How a service gives every match of a query."""

    cap: int | None = None
    """The most that it gives for one query. Beyond that, it is asked about windows of time."""
    shortest_window: timedelta = timedelta(days=1)


class Info(Struct, frozen=True, kw_only=True):
    name: str
    kind: Kind
    summary: str = ""
    terms_of_use: str = ""
    endpoint: str = ""
    upstream: str = ""
    """The index behind the source, if not its name. Sources that share one count once in the ranking."""
    paced_with: str = ""
    """Another source whose pacing and quota this one draws on."""
    key: Key | None = None
    billing: Literal["free", "request", "result"] = "free"
    """How use with a key is billed. A source whose key is optional is free without it."""
    rate: Rate = Rate()
    page_size: int = 100
    """The most results that one request can return."""
    filters: tuple[Filter, ...] = ()
    """Filters that the service can apply itself."""
    types: tuple[PublicationType, ...] = ()
    """For a source of papers: the only types that its hits can have, if it lacks some."""
    reads_operators: bool = False
    """It compiles `Terms.tree`, and checks what its service cannot. Otherwise the runtime checks each hit."""
    dated: bool = True
    """Hits carry publication dates, so a date filter can be applied locally."""
    loose: bool = False
    """The service matches works that have any one of the words, so its pages are nearly always full."""
    can_list: bool = False
    """Empty query text is valid and means newest first."""
    joins_expansions: bool = False
    """One call of `search` covers `Query.expansions` too, so it is not called again for each."""
    scraped: bool = False
    """It reads pages meant for people, so `--proxy` applies and unrelated results fail as `off_topic`."""
    reads_documents: bool = False
    """Its `Document`s are cached and fail one by one, so the source has no cache or circuit as a whole."""
    needs_browser: bool = False
    usual_seconds: float = 1.0
    """How long an answer takes, until a client has measured it. A lane turns elsewhere some time after."""
    cache_ttl: float = 900.0
    probe: str = "machine learning"
    """A query that is sure to have results, for `sourcefold doctor`."""
