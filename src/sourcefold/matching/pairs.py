"""What links two hits, by their identifiers or as papers or stories, and what keeps them apart."""

from typing import NamedTuple

from sourcefold.matching.agreement import author_agreement, same_place, team_agreement
from sourcefold.matching.collection import Venues
from sourcefold.matching.entries import instalments, nearness
from sourcefold.matching.evidence import CHANGED_WORD, ENOUGH, weigh
from sourcefold.matching.identifiers import identifier_link, identifiers_conflict
from sourcefold.matching.likeness import Likeness, exchange_a_word, likeness, overlap, slipped
from sourcefold.matching.profile import Link, Profile
from sourcefold.matching.stories import copy_link, same_story, stories_conflict
from sourcefold.matching.vetoes import bibliographic_conflict, unconfirmed, years_conflict


def link_between(a: Profile, b: Profile, threshold: float) -> Link | None:
    if link := identifier_link(a, b):
        return link
    unlike = a.is_paper and a.title.content.isdisjoint(b.title.content) and a.title.key != b.title.key
    if unlike and a.preprint == b.preprint and not (a.link or (a.hit.pages and a.pages == b.pages)):
        return None
    if identifiers_conflict(a, b):
        return None
    if a.is_paper or b.is_paper:
        return paper_link(a, b) or (same_story(a, b, threshold) if a.link and b.link else None)
    if link := copy_link(a, b, threshold):
        return None if instalments(a, b) else link._replace(strength=link.strength + nearness(a, b))
    # A title with no link and no authors may as well be a bare citation as a headline.
    return None if a.link or b.link or stories_conflict(a, b) else paper_link(a, b)


def link_to_copy(profile: Profile, threshold: float) -> Link | None:
    """Why identical hits are one work. None if they may be several, as with the title "Editorial"."""
    if link := identifier_link(profile, profile):
        return link
    return link_between(profile, profile, threshold) if profile.recurring else Link(0, "identical records")


def paper_link(a: Profile, b: Profile) -> Link | None:
    """The evidence, identifiers aside, that two hits are one paper."""
    if not (a.may_be_paper and b.may_be_paper) or years_conflict(a, b):
        return None
    place, versions = same_place(a, b), a.preprint != b.preprint
    if not (place or versions) and likeness(a.title, b.title) is Likeness.DIFFERENT:
        return None
    found = weigh(a, b)
    points = sum(found.values())
    enough = points >= ENOUGH and not unconfirmed(a, b, found)
    may_be_typo = (
        points >= ENOUGH
        and CHANGED_WORD in found
        and team_agreement(a, b) >= 0.75
        and slipped(a.title, b.title)
    )
    if not (enough or (not versions and (may_be_typo or _reworded(a, b)))) or bibliographic_conflict(a, b):
        return None
    reason, *rest = found
    fields = ["authors"] if author_agreement(a, b) else []
    fields += (each[5:] for each in rest if each.startswith("same ") and each != "same authors")
    if fields:
        reason += f"; same {', '.join(fields)}"
    # Dated records form their groups first, so that one without a year sees which of them it fits.
    strength = points * enough - (0 if place else ENOUGH * [a.year, b.year].count(None))
    return Link(strength, f"preprint and published version: {reason}" if versions else reason, not enough)


def _reworded(a: Profile, b: Profile) -> bool:
    """Whether two databases may have one team's paper of one year in slightly different words."""
    if a.hit.venue == b.hit.venue or not a.same_year(b):
        return False
    if a.recurring or b.recurring:
        return a.title.key == b.title.key and team_agreement(a, b) == 1
    return team_agreement(a, b) >= 0.5 and overlap(a.title, b.title) >= 0.6


class Judge(NamedTuple):
    """What keeps two hits out of one group, whatever links them to its other members."""

    venues: Venues
    threshold: float

    def conflict(self, a: Profile, b: Profile, identified: bool) -> bool:
        if identifiers_conflict(a, b):
            return True
        if identified or identifier_link(a, b):
            return False
        if a.is_paper and b.is_paper:
            apart = bibliographic_conflict(a, b) or self.venues.keep_apart(a, b)
            return apart and not same_story(a, b, self.threshold)
        if a.is_paper or b.is_paper:
            return a.may_be_story and b.may_be_story and stories_conflict(a, b)
        return not (a.claims or b.claims) and (instalments(a, b) or stories_conflict(a, b))

    def part_ways(self, a: Profile, b: Profile) -> bool:
        """Whether two papers have different titles and no link, though a shorter title may fit both."""
        if not (a.is_paper and b.is_paper and a.preprint == b.preprint and a.title.key and b.title.key):
            return False
        # What a citation without a year has before or after its title is seldom part of it.
        debris = None in (a.year, b.year) and not (":" in a.title.text and ":" in b.title.text)
        if likeness(a.title, b.title) > Likeness.ALTERED or (
            debris and not exchange_a_word(a.title, b.title) and not (a.title.cut or b.title.cut)
        ):
            return False
        link = link_between(a, b, self.threshold)
        return link is None or (link.provisional and not self.venues.list_one_paper(a, b))
