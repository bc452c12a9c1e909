"""Whether the evidence links two papers."""

import re

from sourcefold.matching.agreement import author_agreement, same_place, team_agreement
from sourcefold.matching.evidence import ENOUGH, weigh
from sourcefold.matching.likeness import Likeness, dovetail, likeness, overlap
from sourcefold.matching.profile import Link, Profile
from sourcefold.matching.titles import Title
from sourcefold.matching.vetoes import bibliographic_conflict, unconfirmed, years_conflict

_FULL_STOP = re.compile(r"[.,] ")
_FIELDS = {
    "same year": "year",
    "same venue": "venue",
    "same pages": "pages",
    "same volume and page range": "pages",
    "same ISBN": "ISBN",
    "same abstract": "abstract",
}


def paper_link(a: Profile, b: Profile) -> Link | None:
    """The evidence that two hits, at least one of them a paper, are the same paper."""
    if not (a.may_be_paper and b.may_be_paper) or years_conflict(a, b):
        return None
    titles, place, versions = likeness(a.title, b.title), same_place(a, b), a.preprint != b.preprint
    if titles is Likeness.DIFFERENT and not (place or versions):
        return None
    points, found = weigh(a, b)
    enough = points >= ENOUGH and not unconfirmed(a, b, found)
    if not (enough or (not versions and _reworded(a, b))) or bibliographic_conflict(a, b):
        return None
    fields = ["authors"] * bool(author_agreement(a, b)) + [_FIELDS[each] for each in found if each in _FIELDS]
    reason = f"{found[0]}; same {', '.join(fields)}" if fields else found[0]
    if versions:
        return Link(points, f"preprint and published version: {reason}")
    elsewhere = a.hit.venue and b.hit.venue and "same venue" not in found
    weak = titles < Likeness.SHORTENED or (found[0] == "shortened title" and bool(elsewhere))
    # Dated records form their groups first, so that one without a year sees which of them it fits.
    strength = points * enough - (0 if place else 100 * [a.year, b.year].count(None))
    return Link(strength, reason, tentative=weak and not place, across_databases=not enough)


def siblings(a: Profile, b: Profile, databases: bool) -> bool:
    """Whether two papers have different titles and no link, though a shorter title may fit both.

    `databases` says that they come from two databases which list the same venue.
    """
    return (
        a.is_paper
        and b.is_paper
        and a.preprint == b.preprint
        and bool(a.title.key and b.title.key)
        and likeness(a.title, b.title) <= Likeness.ALTERED
        and not (dovetail(a.title, b.title) or _runs_on(a, b) or _runs_on(b, a))
        and ((link := paper_link(a, b)) is None or (link.across_databases and not databases))
    )


def one_title(a: Profile, b: Profile) -> bool:
    """Whether the titles are equal, or differ by a typo and are on the same pages."""
    return a.title.key == b.title.key or (same_place(a, b) and likeness(a.title, b.title) is Likeness.ALTERED)


def one_printing(a: Profile, b: Profile) -> bool:
    """Whether two papers have one title and fill the same several pages, other than the first."""
    several = a.pages is not None and a.pages == b.pages and 1 < a.pages[0] < a.pages[1] - 1
    return several and a.title.key == b.title.key and bool(author_agreement(a, b)) and same_place(a, b)


def _runs_on(citation: Profile, other: Profile) -> bool:
    """Whether a citation without a year has the other's title, then a full stop and perhaps its venue."""
    text = citation.title.text
    if citation.year is not None or not (stop := _FULL_STOP.search(text, len(text) // 3)):
        return False
    return other.title.key.startswith(Title(text[: stop.start()]).key)


def _reworded(a: Profile, b: Profile) -> bool:
    """Whether two databases may have one team's paper of one year in slightly different words."""
    if a.recurring or b.recurring or a.hit.venue == b.hit.venue or not a.same_year(b):
        return False
    return team_agreement(a, b) >= 0.5 and overlap(a.title, b.title) >= 0.6
