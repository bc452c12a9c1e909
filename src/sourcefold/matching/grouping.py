"""From links between pairs of hits to groups that hold no contradiction."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from sourcefold.matching.blocking import candidates
from sourcefold.matching.collection import Venues, correct_dois, correct_pages, mark_recurring, pool_isbns
from sourcefold.matching.doubts import doubtful_pairs
from sourcefold.matching.forest import Forest
from sourcefold.matching.pairs import Judge, link_between, link_to_copy
from sourcefold.matching.profile import Profile
from sourcefold.matching.review import Decision, Doubt, decided_records
from sourcefold.model import Hit, UsageError


class Group(NamedTuple):
    members: dict[int, Profile]
    """By the index of the hit."""
    joins: list[tuple[int, int, str]]
    """A tree over the members: two indexes and why they are one work."""


class Grouping(NamedTuple):
    groups: list[Group]
    doubtful: list[Doubt]


def group(
    hits: Sequence[Hit], threshold: float, decisions: Sequence[Decision] = (), doubts: bool = False
) -> Grouping:
    """The hits of each work. Every choice goes by content, so the order of `hits` does not matter."""
    if not 0 < threshold <= 1:
        raise UsageError(f"threshold must be above 0 and at most 1, not {threshold}")
    decided = decided_records(decisions, len(hits))
    copies = _copies(hits, decided)
    profiles = [Profile(hits[indexes[0]]) for indexes in copies]
    mark_recurring(profiles)
    correct_dois(profiles)
    correct_pages(profiles)
    pool_isbns(profiles)
    # In order, so that neighbouring comparisons find their profiles in the processor's cache.
    pairs = sorted(candidates(profiles, threshold))

    groups = [Group(dict.fromkeys(indexes, each), []) for indexes, each in zip(copies, profiles, strict=True)]
    unmatchable = set()
    for node, (first, *rest) in enumerate(copies):
        if rest and (link := link_to_copy(profiles[node], threshold)):
            groups[node].joins.extend((first, other, link.reason) for other in rest)
        elif rest:
            unmatchable.add(node)

    links = [
        (-link.strength, a, b, link)
        for a, b in pairs
        if (link := link_between(profiles[a], profiles[b], threshold))
        and a not in unmatchable
        and b not in unmatchable
    ]
    venues = Venues((profiles[a], profiles[b]) for _, a, b, link in links if not link.across_databases)
    links = [
        (weakness, a, b, link)
        for weakness, a, b, link in links
        if not link.across_databases or venues.are_one(profiles[a], profiles[b])
    ]
    forest = Forest(profiles, list(map(len, copies)), Judge(venues, threshold))
    nodes = {indexes[0]: node for node, indexes in enumerate(copies) if indexes[0] in decided}
    for a, b, reason in chain(forest.obey(decisions, nodes), forest.grow(sorted(links))):
        groups[a].joins.append((copies[a][0], copies[b][0], reason))
    for node, own in enumerate(groups):
        if (root := forest.root(node)) != node:
            groups[root].members.update(own.members)
            groups[root].joins.extend(own.joins)
    groups = [own for node, own in enumerate(groups) if forest.root(node) == node and node not in unmatchable]
    groups += [Group({index: profiles[node]}, []) for node in sorted(unmatchable) for index in copies[node]]
    return Grouping(groups, doubtful_pairs(pairs, profiles, copies, forest) if doubts else [])


def _copies(hits: Sequence[Hit], decided: set[int]) -> list[list[int]]:
    """The indexes of identical hits, in groups that are sorted by content. A `decided` hit stands alone."""
    alike: dict[tuple[object, ...], list[int]] = {}
    for index, hit in enumerate(hits):
        alike.setdefault((*_fingerprint(hit), index if index in decided else -1), []).append(index)
    return [alike[key] for key in sorted(alike)]


def _fingerprint(hit: Hit) -> tuple[object, ...]:
    """All that matching reads of a hit, in a form that sorts."""
    return (
        hit.title,
        hit.url,
        hit.kind,
        hit.snippet or hit.text or "",
        hit.published or "",
        hit.issued or "",
        hit.venue or "",
        hit.entry_id or "",
        hit.link_is_shared,
        hit.publisher_url or "",
        hit.open_access_url or "",
        hit.type or "",
        hit.volume or "",
        hit.issue or "",
        hit.pages or "",
        hit.edition or "",
        hit.isbns,
        hit.related_dois,
        tuple([author.name for author in hit.authors]),
        tuple([author.family or "" for author in hit.authors]),
        tuple(sorted(hit.ids.items())) if hit.ids else (),
    )
