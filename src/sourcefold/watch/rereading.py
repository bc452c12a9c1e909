"""Knowing a feed's entry again when it has no id, and its title or date now reads differently.

That happens when a release reads markup or dates better, or a publisher corrects a time.
"""

import unicodedata
from datetime import datetime, timedelta

from sourcefold.matching.entries import has_guid
from sourcefold.model import Found
from sourcefold.text.dates import interval

# A misread zone or half of the day moves a time by less.
_LARGEST_ERROR = timedelta(hours=20)
_OPENING_CHARS = 60


def wording(found: Found) -> str | None:
    """All that an entry without an id says, except its date. None for any other hit."""
    hit = found.hit
    if not hit.entry_id or has_guid(hit):
        return None
    opening = _letters(hit.snippet[: 4 * _OPENING_CHARS])[:_OPENING_CHARS]
    return f"{found.source} wording {hit.url} {_letters(hit.venue or '')} {_letters(hit.title)} {opening}"


def may_be_redated(stored: Found, arrival: Found) -> bool:
    """An entry dated after the stored one was fetched is a later one, however alike they read."""
    if "date_as_written" in stored.hit.extra:
        return False  # It was not misread, and a local time cannot be compared with that of the fetch.
    then, now = stored.hit.published, arrival.hit.published
    if now and interval(now)[0] > datetime.fromisoformat(stored.fetched_at):
        return False
    if not (then and now) or then.startswith(now) or now.startswith(then):
        return True
    (first, last), (start, end) = interval(then), interval(now)
    return (first == last or start == end) and max(first - end, start - last) < _LARGEST_ERROR


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))
