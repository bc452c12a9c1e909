"""Which rules apply to a pair of hits: those for identifiers, for papers or for stories."""

from typing import NamedTuple

from sourcefold.matching.collection import Venues
from sourcefold.matching.entries import instalments, nearness
from sourcefold.matching.identifiers import identifier_link, identifiers_conflict
from sourcefold.matching.papers import paper_link, siblings
from sourcefold.matching.profile import Link, Profile
from sourcefold.matching.stories import copy_link, same_story, stories_conflict
from sourcefold.matching.vetoes import bibliographic_conflict


def link_between(a: Profile, b: Profile, threshold: float) -> Link | None:
    if link := identifier_link(a, b):
        return link
    unlike = a.is_paper and a.title.content.isdisjoint(b.title.content) and a.title.key != b.title.key
    if unlike and not (a.link or (a.hit.pages and a.pages == b.pages)):
        return None
    if identifiers_conflict(a, b):
        return None
    if a.is_paper or b.is_paper:
        return paper_link(a, b) or (same_story(a, b, threshold) if a.link and b.link else None)
    if link := copy_link(a, b, threshold):
        return None if instalments(a, b) else link._replace(strength=link.strength + nearness(a, b))
    # A title with no link and no authors may as well be a bare citation as a headline.
    return paper_link(a, b) if not (a.link or b.link or stories_conflict(a, b)) else None


def link_to_copy(profile: Profile, threshold: float) -> Link | None:
    """Why identical hits are one work. None if they may be several, as with the title "Editorial"."""
    if link := identifier_link(profile, profile):
        return link
    return (
        Link(0, "identical records") if not profile.recurring else link_between(profile, profile, threshold)
    )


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
        return siblings(a, b, self.venues.are_one(a, b)) and not (
            identifier_link(a, b) or same_story(a, b, self.threshold)
        )
