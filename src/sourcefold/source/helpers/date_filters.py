"""A date filter in the forms that services take: a named period, or whole days."""

from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import NamedTuple

from sourcefold.model.windows import Window
from sourcefold.source import Dropped, Filter, Hit, Note, Query, Steps, covering_period, period_is_exact

CHINA = timezone(timedelta(hours=8))

_DAY = timedelta(days=1)
_EARLIEST = date(1970, 1, 1)


def day(moment: datetime | None) -> str | None:
    return moment.date().isoformat() if moment else None


def closed_window(query: Query) -> tuple[str, str] | None:
    """The first and last day, for a service that wants both ends."""
    if not (query.since or query.until):
        return None
    return day(query.since) or "1000-01-01", day(query.until) or "3000-12-31"


def last_day(window: Window) -> str:
    return (window.end - _DAY).date().isoformat()


def exact_period(query: Query) -> str | None:
    """`day`, `week`, `month` or `year`, if the query's window is just that."""
    return covering_period(query) if period_is_exact(query) and not query.until else None


class Days(NamedTuple):
    """A date filter for a service that takes whole days."""

    first: date | None
    last: date | None
    applied: frozenset[Filter]
    """The date filters that these days enforce fully, so that they need no local check."""

    def closed(self, query: Query, zone: timezone = UTC) -> tuple[date, date]:
        """Both ends, for a service that needs both. Neither is after today in `zone`."""
        today = query.now.astimezone(zone).date()
        last = min(self.last or today, today)
        return min(self.first or _EARLIEST, last), last


def covering_days(query: Query) -> Days:
    """The days that the window touches: for a service whose hits have dates to trim the rest by."""
    since, until = query.since, query.until
    exact: dict[Filter, bool] = {
        "since": bool(since and since.time() == time.min and since <= query.now),
        "until": bool(until and until.time() >= time(23, 59, 59)),
    }
    applied = frozenset(name for name, holds in exact.items() if holds)
    return Days(since.date() if since else None, until.date() if until else None, applied)


def inner_days(query: Query) -> Days:
    """The whole days inside the window, if any: for a service whose hits mostly have no date."""
    days = covering_days(query)
    first, last = days.first, days.last
    if first and "since" not in days.applied:
        first = _moved(first, _DAY)
    if last and "until" not in days.applied:
        last = _moved(last, -_DAY)
    if first and first > min(last or date.max, query.now.date()):
        return days
    return Days(first, last, frozenset(("since", "until")))


def note_narrowing(query: Query, days: Days) -> Steps[None]:
    covering = covering_days(query)
    if (days.first, days.last) != (covering.first, covering.last):
        yield Note("the service filters by whole days, so the part days at the window's ends are left out")


def applied_dates(query: Query, days: Days) -> frozenset[Filter]:
    """The date filters applied by a service that is sent `exact_period` if any, and `days` otherwise."""
    return frozenset(("since",)) if exact_period(query) else days.applied


def without_undated(query: Query, hits: list[Hit]) -> Steps[list[Hit]]:
    """For a service that filters by the date that it reports: a hit without one has slipped past it."""
    if not (query.since or query.until):
        return hits
    dated = [hit for hit in hits if hit.published]
    yield Dropped("undated", len(hits) - len(dated))
    return dated


def _moved(day: date, step: timedelta) -> date:
    return day + step if date.min < day < date.max else day
