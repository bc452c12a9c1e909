"""Publication dates at the precision known, and the windows that filter them."""

import re
from datetime import UTC, date, datetime, timedelta

from sourcefold.model import UsageError
from sourcefold.text.patterns import regex

_PARTIAL = regex(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?)日?|月)?)?", re.A)
# Nearly all timestamps have one of these two forms, which are read without loading the date libraries.
_OFFSET = r"[+-](?:0\d|1[0-4])(?::?[0-5]\d)?"
_ISO_8601 = regex(rf"\d{{4}}-?\d\d-?\d\d[T ]\d\d(?::?\d\d){{0,2}}(?:[.,]\d+)?(?:Z|{_OFFSET})?", re.A | re.I)
_RFC_822 = regex(
    r"(?:\w{3}, *)?(\d\d?) (\w{3}) ([12]\d{3})"
    rf"(?: (\d\d:\d\d(?::\d\d)?) +(?:GMT|UTC?|Z|({_OFFSET})))?",
    re.A,
)
_MONTHS = {name: n for n, name in enumerate("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(), 1)}  # noqa: SIM905
_UNIX_TIME = regex(r"(1\d{9})(?:\d{3})?", re.A)
_DIGITS_OF_A_DAY = regex(r"(\d{4})(\d\d)(\d\d)", re.A)
_SPAN = regex(r"(\d{1,6}) ?([hdwy])", re.A)
_SPAN_HOURS = {"h": 1, "d": 24, "w": 7 * 24, "y": 365 * 24}
_NAMED_SPANS = {"day": "1d", "week": "7d", "month": "30d", "year": "365d"}
_SECOND = timedelta(seconds=1)
_FRESHNESS_BY_DAYS = ((1, 1.0), (3, 0.8), (7, 0.6), (30, 0.3))


def instant(moment: datetime) -> str:
    """`moment` as a UTC instant ending in Z. One without a zone is taken as UTC."""
    if moment.tzinfo:
        moment = moment.astimezone(UTC)
    return f"{moment.date()}T{moment.time()}"[:19] + "Z"


def from_timestamp(seconds: float) -> str | None:
    try:
        return instant(datetime.fromtimestamp(seconds, UTC))
    except ValueError, OverflowError, OSError:
        return None


def from_parts(year: int | None = None, month: int | None = None, day: int | None = None) -> str | None:
    """The date at the precision given, or None if there is no such date."""
    if not year:
        return None
    try:
        whole = date(year, 1 if month is None else month, 1 if day is None else day).isoformat()
    except ValueError, OverflowError:
        return None
    return whole[: 4 if not month else 7 if not day else 10]


def parse_date(text: str | None) -> str | None:
    """A date in our form, or None. A time that is not understood is left out; one without a zone is UTC."""
    return _parse((text or "").strip(), language="", zone_needed=False)


def feed_date(text: str | None, language: str | None) -> str | None:
    """As `parse_date`, but a time without a zone is left out: a feed gives it by its author's clock.

    `language` is the feed's, and settles a month or a zone whose name has several meanings.
    """
    text = (text or "").strip()
    if text.isdigit():
        if seconds := _UNIX_TIME.fullmatch(text):
            return from_timestamp(int(seconds[1]))
        text = _DIGITS_OF_A_DAY.sub(r"\1-\2-\3", text)
    published = _parse(text, language or "", zone_needed=True)
    # Other years are placeholders such as 0001, or belong to the Persian or the Buddhist calendar.
    return published if published and "1500" < published < "2400" else None


def _parse(text: str, language: str, *, zone_needed: bool) -> str | None:
    if partial := _PARTIAL.fullmatch(text):
        return from_parts(*(int(part) for part in partial.groups() if part))
    if not text:
        return None
    try:
        moment = _standard(text) or _irregular(text, language)
        if not isinstance(moment, datetime):
            return from_parts(*moment or ())
        return instant(moment) if moment.tzinfo or not zone_needed else moment.date().isoformat()
    except OverflowError:
        return None


def _standard(text: str) -> datetime | tuple[int, ...] | None:
    if (parts := _RFC_822.fullmatch(text)) and (month := _MONTHS.get(parts[2])):
        day, _, year, clock, offset = parts.groups("")
        if not clock:
            return int(year), month, int(day)
        text = f"{year}-{month:02}-{day:0>2}T{clock}{offset or 'Z'}"
    elif not _ISO_8601.fullmatch(text):
        return None
    try:
        return datetime.fromisoformat(text.upper())
    except ValueError:
        return None


def _irregular(text: str, language: str) -> datetime | tuple[int, ...] | None:
    from sourcefold.text.irregular_dates import read

    return read(text, language.strip().lower().replace("_", "-").partition("-")[0])


def interval(published: str) -> tuple[datetime, datetime]:
    """The first and the last second that a date in our form may stand for."""
    if len(published) > 10:
        moment = datetime.fromisoformat(published)
        return moment, moment
    start = datetime.fromisoformat((published + "-01-01")[:10] + "T00:00Z")
    if len(published) == 10:
        last_day = start
    elif len(published) == 4 or start.month == 12:
        last_day = start.replace(month=12, day=31)
    else:
        last_day = start.replace(month=start.month + 1) - _SECOND
    return start, last_day.replace(hour=23, minute=59, second=59)


def overlaps(published: str, since: datetime | None, until: datetime | None) -> bool:
    start, end = interval(published)
    return (since is None or end >= since) and (until is None or start <= until)


def window(since: str | None, until: str | None, now: datetime) -> tuple[datetime | None, datetime | None]:
    """The inclusive UTC bounds that a user's `since` and `until` stand for."""
    start = _bound("since", since, now)[0] if since is not None else None
    end = _bound("until", until, now)[1] if until is not None else None
    if start and end and start > end:
        raise UsageError(f"since ({since}) is after until ({until})")
    return start, end


def _bound(name: str, text: str, now: datetime) -> tuple[datetime, datetime]:
    typed = text.strip().lower()
    if span := _SPAN.fullmatch(_NAMED_SPANS.get(typed, typed)):
        hours = int(span[1]) * _SPAN_HOURS[span[2]]
        if hours <= 1000 * _SPAN_HOURS["y"]:
            moment = now - timedelta(hours=hours)
            return moment, moment
    elif typed[:4].isdigit():
        if day := _DIGITS_OF_A_DAY.fullmatch(typed):
            typed = "-".join(day.groups())
        # A timestamp that could be read only as far as its day is not what the user meant.
        if (published := parse_date(typed)) and (len(published) > 10 or _PARTIAL.fullmatch(typed)):
            return interval(published)
    raise UsageError(
        f"{name} {text!r} is not a date (2026-03-01), a timestamp (2026-03-01T12:00:00Z), "
        "a span (36h, 7d, 2w, 1y) or one of day, week, month, year"
    )


def freshness(published: str | None, now: datetime) -> float:
    """1.0 for the last day, falling in steps to 0.1. A partial date counts from its start."""
    if published:
        days = (now - interval(published)[0]).total_seconds() / 86400
        for limit, value in _FRESHNESS_BY_DAYS:
            if -1 <= days <= limit:
                return value
    return 0.1
