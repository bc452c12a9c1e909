"""From links between pairs of hits to groups that hold no contradiction."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from sourcefold.matching.blocking import candidates
from sourcefold.matching.collection import Venues, correct_dois, correct_pages, mark_recurring, pool_isbns
from sourcefold.matching.forest import Forest, Join
from sourcefold.matching.pairs import Judge, link_between, link_to_copy
from sourcefold.matching.profile import Profile
from sourcefold.matching.review import Decision, Doubt, Verdict
from sourcefold.model import Hit, UsageError

_title_and_link = attrgetter("title", "url")
_texts = attrgetter(
    *("kind", "snippet", "text", "published", "issued", "venue", "entry_id"),
    *("publisher_url", "open_access_url", "type", "volume", "issue", "pages", "edition"),
)


type Group = tuple[dict[int, Profile], list[Join]]
"""The members by the index of their hit, and a tree of joins over them."""


def group(
    hits: Sequence[Hit],
    threshold: float,
    decisions: Sequence[Decision] = (),
    doubts: bool = False,
    profile_of: Callable[[Hit], Profile] = Profile,
) -> tuple[list[Group], list[Doubt]]:
    """The hits of each work. Every choice goes by content, so the order of `hits` does not matter."""
    if not 0 < threshold <= 1:
        raise UsageError(f"threshold must be above 0 and at most 1, not {threshold}")
    verdict = Verdict(len(hits), decisions)
    copies = _copies(hits)
    profiles = [profile_of(hits[indexes[0]]) for indexes in copies]
    for revise in (mark_recurring, correct_dois, correct_pages, pool_isbns):
        revise(profiles)
    # In order, so that neighbouring comparisons find their profiles in the processor's cache.
    pairs = sorted(candidates(profiles, threshold))
    for join in _joins(copies, profiles, pairs, threshold):
        verdict.join(*join)
    groups: dict[int, Group] = {}
    for indexes, profile in zip(copies, profiles, strict=True):
        for index in indexes:
            if (root := verdict.root(index)) in groups:
                groups[root][0][index] = profile
            else:
                groups[root] = {index: profile}, []
    for join in verdict.joins:
        groups[verdict.root(join[0])][1].append(join)
    compared = ((copies[a][0], copies[b][0], profiles[a], profiles[b]) for a, b in pairs)
    return list(groups.values()), verdict.doubts(compared) if doubts else []


def _joins(
    copies: list[list[int]], profiles: list[Profile], pairs: list[tuple[int, int]], threshold: float
) -> Iterator[Join]:
    """The surest first."""
    unmatchable = set()
    for node, indexes in enumerate(copies):
        if len(indexes) > 1 and (link := link_to_copy(profiles[node], threshold)):
            yield from ((indexes[0], other, link.reason) for other in indexes[1:])
        elif len(indexes) > 1:
            unmatchable.add(node)
    found = [
        (a, b, link)
        for a, b in pairs
        if (link := link_between(profiles[a], profiles[b], threshold)) and unmatchable.isdisjoint((a, b))
    ]
    venues = Venues(profiles, ((profiles[a], profiles[b]) for a, b, link in found if not link.provisional))
    links = sorted(
        (-link.strength, (a, b, link.reason))
        for a, b, link in found
        if not link.provisional or venues.list_one_paper(profiles[a], profiles[b])
    )
    for a, b, reason in Forest(profiles, list(map(len, copies)), Judge(venues, threshold)).grow(links):
        yield copies[a][0], copies[b][0], reason


def _copies(hits: Sequence[Hit]) -> list[list[int]]:
    """The indexes of hits that are alike in all that matching reads, in groups that are sorted by content."""
    copies = []
    heads = list(map(_title_and_link, hits))
    for _, similar in groupby(sorted(range(len(hits)), key=heads.__getitem__), heads.__getitem__):
        if len(indexes := list(similar)) == 1:
            copies.append(indexes)
            continue
        alike = defaultdict(list)
        for index in indexes:
            alike[_content(hits[index])].append(index)
        copies += map(alike.__getitem__, sorted(alike))
    return copies


def _content(hit: Hit) -> tuple[object, ...]:
    names = tuple([(each.name, each.family or "") for each in hit.authors])
    texts = [text or "" for text in _texts(hit)]
    return *texts, hit.link_is_shared, hit.isbns, hit.related_dois, names, tuple(sorted(hit.ids.items()))
