"""Hits to works, each with its id, its hits and the reasons why they belong to it."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial

from msgspec.structs import asdict

from sourcefold.matching.best_fields import best_first, current, described
from sourcefold.matching.forest import Join
from sourcefold.matching.grouping import Group, group
from sourcefold.matching.profile import Profile
from sourcefold.matching.stories import SIMILARITY
from sourcefold.matching.versions import versions
from sourcefold.matching.work_ids import short_id, work_keys
from sourcefold.model import Description, Found, Hit, Sighting, Work

_HITS_ONLY = set(Hit.__struct_fields__) - set(Description.__struct_fields__)


class Draft:
    """The hits of one work. A search shows few of its works, so each is built only when it is asked for."""

    def __init__(self, found: Sequence[Found], group: Group, keys: list[str]) -> None:
        profiles, self._joins = group
        self._found, self._aliases = found, keys[1:]
        self._members = [(found[index].hit, profile) for index, profile in profiles.items()]
        self.id = short_id(keys[0])
        self.indexes = list(profiles)
        """Those of its hits, in the order of `Work.hits`."""
        self.described: Description = described(self._members) if self._joins else self._members[0][0]
        """As the work has it, but for `ids` and `retracted`."""

    @cached_property
    def work(self) -> Work:
        fields = asdict(self.described if self._joins else described(self._members))
        for name in _HITS_ONLY:
            del fields[name]
        reasons = _reasons(self._joins, self.indexes[0]) if self._joins else {}
        hits = [_sighting(self._found[index], reasons.get(index)) for index in self.indexes]
        return Work(
            **fields,
            id=self.id,
            aliases=tuple(map(short_id, self._aliases)),
            versions=versions(current(self._members)) if fields["ids"] or fields["kind"] == "paper" else (),
            sources=tuple(sorted({each.source for each in hits})),
            hits=tuple(hits),
        )


def merge(
    found: Sequence[Found], *, threshold: float = SIMILARITY, profile_of: Callable[[Hit], Profile] = Profile
) -> list[tuple[Work, list[int]]]:
    """Each work with the indexes of its hits, which are in the order of `Work.hits`.

    The works, and their order, do not depend on the order of `found`. `profile_of` is for a caller that
    has made the profiles in advance.
    """
    return [(draft.work, indexes) for draft, indexes in drafts(found, threshold, profile_of)]


def drafts(
    found: Sequence[Found], threshold: float, profile_of: Callable[[Hit], Profile] = Profile
) -> Iterator[tuple[Draft, list[int]]]:
    """As `merge`, for a caller that needs only some of the works whole."""
    order = _by_origin(found)
    found = [found[index] for index in order]
    hits = [each.hit for each in found]
    for draft in _drafts(found, hits, group(hits, threshold, profile_of=profile_of)[0]):
        yield draft, [order[index] for index in draft.indexes]


def works_of(hits: Sequence[Hit], groups: Sequence[Group]) -> list[tuple[Work, list[int]]]:
    """The works of records that come from no search."""
    found = [Found(hit, "", rank, "") for rank, hit in enumerate(hits, 1)]
    return [(draft.work, draft.indexes) for draft in _drafts(found, hits, groups)]


def _drafts(found: Sequence[Found], hits: Sequence[Hit], groups: Sequence[Group]) -> Iterator[Draft]:
    ranked = [(best_first(members, hits) if joins else members, joins) for members, joins in groups]
    keys = work_keys([[*members.values()] for members, _ in ranked])
    return map(partial(Draft, found), ranked, keys, strict=True)


def _by_origin(found: Sequence[Found]) -> list[int]:
    """The indexes by source and rank, which breaks ties between identical hits."""
    keys: list[tuple[object, ...]] = [(each.source, each.rank) for each in found]
    if len(set(keys)) < len(keys):
        keys = [(each.source, each.rank, repr(each)) for each in found]
    return sorted(range(len(keys)), key=keys.__getitem__)


def _sighting(found: Found, reason: str | None) -> Sighting:
    return Sighting(found.source, found.rank, found.hit.url, found.fetched_at, reason, found.hit.extra)


def _reasons(joins: list[Join], lead: int) -> dict[int, str]:
    """For each hit but `lead`, the reason of the join that leads from it towards `lead`."""
    neighbours = defaultdict(list)
    for a, b, reason in joins:
        neighbours[a].append((b, reason))
        neighbours[b].append((a, reason))
    reasons: dict[int, str] = {}
    reached = [lead]
    for index in reached:
        for other, reason in neighbours[index]:
            if other != lead and other not in reasons:
                reasons[other] = reason
                reached.append(other)
    return reasons
