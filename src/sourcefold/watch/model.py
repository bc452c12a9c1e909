"""A watch, and what a run of it gives."""

from typing import Literal

import msgspec
from msgspec import Struct

from sourcefold.model import Kind, Outcome, PublicationType, SafeSearch, Status, Work

Event = Literal["new", "revised", "published", "retracted"]


class Watch(Struct, frozen=True, kw_only=True):
    name: str
    query: str
    sources: tuple[str, ...] = ()
    kinds: tuple[Kind, ...] = ()
    feeds: tuple[str, ...] = ()
    """Beside those in the configuration. Paths are absolute, and URLs are without their credentials."""
    since: str = "7d"
    """What a source's first run covers."""
    limit: int | None = None
    timeout: float | None = None
    language: str | None = None
    region: str | None = None
    safe_search: SafeSearch | None = None
    sites: tuple[str, ...] = ()
    exclude_sites: tuple[str, ...] = ()
    expansions: tuple[str, ...] = ()
    types: tuple[PublicationType, ...] = ()
    open_access: bool = False
    native: dict[str, str] = {}
    cites: tuple[str, ...] = ()
    """Identifiers of works. The watch then follows what cites them, and any query narrows that."""

    @property
    def subject(self) -> str:
        citations = self.cites and f"citations of {', '.join(self.cites)}"
        return " in ".join(filter(None, (self.query, citations or "")))


class WatchStanding(Watch, frozen=True, kw_only=True):
    waiting: int = 0
    """Items that have been found and not yet delivered."""
    checked: dict[str, str | None] = {}
    """For each source that has been asked, when it last answered."""


class Item(Struct, frozen=True, kw_only=True):
    event: Event
    work: Work
    id: str
    """The same when an item comes again after a crash."""
    found_at: str


class Gap(Struct, frozen=True):
    """A time for which a source had more than it would give."""

    source: str
    since: str
    until: str


class WatchDigest(Struct, frozen=True, kw_only=True):
    name: str
    query: str
    status: Status
    items: list[Item]
    waiting: int
    """Items past the limit, which the next run delivers first."""
    gaps: list[Gap]
    outcomes: list[Outcome]


class Digest(Struct, frozen=True, kw_only=True):
    watches: list[WatchDigest]
    checked_at: str
    dry_run: bool = False

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()
