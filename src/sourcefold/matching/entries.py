"""Telling the entries of a feed, and the instalments of a series, from repeats of one of them."""

from datetime import datetime, timedelta

from sourcefold.matching.likeness import Likeness, likeness
from sourcefold.matching.profile import Profile
from sourcefold.model import Hit

# Sites give one story different times, but one that is this much later is the next day's story.
_NEXT_DAY = timedelta(hours=20)


def same_entry(a: Profile, b: Profile) -> bool:
    """Whether two hits are one feed entry, judged by its id, which survives a new date or link."""
    first, second = a.hit, b.hit
    if not first.entry_id or first.entry_id != second.entry_id:
        return False
    one_feed = first.venue == second.venue
    if a.link == b.link and (a.link or one_feed):
        return has_guid(first) or not (one_feed and anchors_differ(a, b))
    # Some feeds give one id to all their entries, and many number theirs from 1.
    if a.title.key != b.title.key or not has_guid(first):
        return False
    if one_feed or ":" in first.entry_id:
        return not reuses_id(first, second)
    return not (a.link and b.link) and (first.snippet, first.published) == (second.snippet, second.published)


def different_entries(a: Profile, b: Profile) -> bool:
    """Whether the feeds that gave two hits show them to be separate, however alike they read."""
    first, second = a.hit, b.hit
    if not (first.entry_id and second.entry_id) or same_entry(a, b):
        return False
    one_feed = first.venue == second.venue
    if a.link != b.link or not a.link:
        # A feed that gathers from many sites may list a story and its copy.
        return one_feed and (a.site == b.site or _a_day_apart(a, b))
    if a.title.key != b.title.key:
        # An aggregator gives a post its own id and may put the author before its title.
        return one_feed or likeness(a.title, b.title) < Likeness.ALTERED
    listed_together = one_feed and (first.link_is_shared or second.link_is_shared)
    if one_feed and anchors_differ(a, b):
        return True
    if listed_together and (first.snippet != second.snippet or not first.published):
        return True
    if one_feed and not (first.published or second.published):
        return has_guid(first) or _dates_differ(a, b)
    if first.link_is_shared or second.link_is_shared or (one_feed and has_guid(first)):
        return _dates_differ(a, b)
    return _dates_differ(a, b, None if one_feed and first.snippet != second.snippet else 10)


def instalments(a: Profile, b: Profile) -> bool:
    """Whether two pages of one publisher came out at different times, as a daily or hourly report does."""
    if not (a.link and b.link) or a.link == b.link:
        return False
    if bool(a.hit.publisher_url) != bool(b.hit.publisher_url):
        # An aggregator has its own link for a page, and its own idea of the time.
        return _has_time(a) and _has_time(b) and a.same_site(b) and _a_day_apart(a, b)
    return a.site == b.site and _dates_differ(a, b)


def nearness(a: Profile, b: Profile) -> int:
    """2 for one instant and 1 for one day, so that each instalment finds its own copy first."""
    first, second = a.hit.published or "", b.hit.published or ""
    return (len(first) >= 10 and first[:10] == second[:10]) + (_has_time(a) and first == second)


def has_guid(entry: Hit) -> bool:
    """Whether the feed gave the entry's id. If it gave none, we made one from the title and date."""
    return not (entry.entry_id or "").startswith(f"{entry.title} {entry.published}")


def reuses_id(first: Hit, second: Hit) -> bool:
    """Whether entries with one id are two pages of one site, from different days."""
    one_site = first.url.split("/", 3)[2:3] == second.url.split("/", 3)[2:3]
    days = (first.published or "")[:10], (second.published or "")[:10]
    return one_site and path_of(first) != path_of(second) and all(days) and days[0] != days[1]


def path_of(entry: Hit) -> str:
    """The part of its link that outlasts a move to another domain."""
    return entry.url.partition("//")[2].partition("/")[2]


def anchors_differ(a: Profile, b: Profile) -> bool:
    first, second = a.hit.url.partition("#")[2], b.hit.url.partition("#")[2]
    return bool(first and second) and first != second


def _has_time(profile: Profile) -> bool:
    return len(profile.hit.published or "") > 10


def _dates_differ(a: Profile, b: Profile, precision: int | None = None) -> bool:
    written = a.hit.extra.get("date_as_written"), b.hit.extra.get("date_as_written")
    if precision is None and all(written) and a.hit.venue == b.hit.venue and written[0] != written[1]:
        return True
    first, second = (a.hit.published or "")[:precision], (b.hit.published or "")[:precision]
    return not (first.startswith(second) or second.startswith(first))


def _a_day_apart(a: Profile, b: Profile) -> bool:
    if not (_has_time(a) and _has_time(b)):
        return _dates_differ(a, b)
    first, second = (datetime.fromisoformat((each.hit.published or "")[:19].rstrip("Z")) for each in (a, b))
    return abs(first - second) >= _NEXT_DAY
