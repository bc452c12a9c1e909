"""What polling a source gives a watch."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sourcefold.index.search import entry_key
from sourcefold.model import Found, Hit, Outcome, Query
from sourcefold.model.windows import Window
from sourcefold.query.matcher import shows
from sourcefold.text.dates import overlaps
from sourcefold.watch.ledger import Listing
from sourcefold.watch.windows import Cursor


class Arrival(NamedTuple):
    found: Found
    early: bool
    """Dated before the watch's `since`."""
    preexisting: bool
    """Early, and perhaps already indexed when the watch first ran. Any other early hit was indexed late."""


class PollResult(NamedTuple):
    """What one source gave one watch."""

    outcome: Outcome
    arrivals: tuple[Arrival, ...] = ()
    gaps: tuple[Window, ...] = ()
    cursor: Cursor | None = None
    parts_answered: int = 0
    listings: Mapping[str, Listing] = {}
    """Of its feeds. The entries of those that have not changed are not among the arrivals."""


def arrivals_of(found: Iterable[Found], cursor: Cursor, *, dated: bool = True) -> tuple[Arrival, ...]:
    """Each hit once. Unless the source was asked by date, none is early."""
    arrivals: dict[object, Arrival] = {}
    for each in found:
        date = each.hit.published if dated else None
        early = bool(date and not overlaps(date, cursor.since, None))
        preexisting = early and not (cursor.origin and date and overlaps(date, cursor.origin, None))
        arrivals.setdefault(entry_key(each.hit), Arrival(each, early, preexisting))
    return tuple(arrivals.values())


def matches(hit: Hit, query: Query) -> bool:
    return any(shows(hit, terms.tree) for terms in (query.terms, *query.expansions))
