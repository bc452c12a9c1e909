"""A run's hits matched with the works seen before, and the items that follow from that."""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from uuid import uuid4

from msgspec.structs import replace

from sourcefold.matching.entries import reuses_id
from sourcefold.matching.merging import merge
from sourcefold.model import Work
from sourcefold.text.retractions import says_retracted
from sourcefold.watch.events import BY_WEIGHT, Facts, change, facts_of, together
from sourcefold.watch.known_feeds import place_number
from sourcefold.watch.ledger import Listing
from sourcefold.watch.model import Event, Item
from sourcefold.watch.rereading import may_be_redated, wording
from sourcefold.watch.results import Arrival
from sourcefold.watch.seen import Memory, Remembered, names


@dataclass
class _Match:
    work: Work
    fresh: list[int]
    """Indexes of arrivals."""
    known: dict[int, Remembered] = field(default_factory=dict)


def recognise(
    memory: Memory, arrivals: Sequence[Arrival], listings: Iterable[Listing], threshold: float, now: str
) -> None:
    """Remember the arrivals, and queue an item for each work that has news."""
    listed = chain(
        (place_number(each.found.hit) for each in arrivals), *(listing.places for listing in listings)
    )
    # Nearly all of a look-back is what yesterday's gave.
    arrivals = [each for each in arrivals if not memory.is_unchanged(each.found)]
    if not arrivals:
        return
    memory.update_keys()
    keys = [memory.keys(each.found) for each in arrivals]
    recalled = map(memory.recall, sorted(set[int]().union(*map(memory.candidates, keys))))
    known = [_with_told_retraction(_as_of(each, now[:10])) for each in recalled if each.hits]
    earlier = _earlier_states(arrivals, known)
    earlier |= _earlier_readings(arrivals, known, earlier, listed)
    items = []
    for match in _matches(arrivals, known, earlier, threshold):
        fresh = [arrivals[at] for at in match.fresh]
        owners = [match.known[work] for work in sorted(match.known)]
        before = together([each.facts for each in owners])
        seen = facts_of(match.work, [each.found.hit for each in fresh])
        event = _event(owners, fresh, seen)
        facts = _updated(before, seen, event, now[:10])
        work = memory.save_work(owners[0].id if owners else None, facts)
        for other in owners[1:]:
            memory.absorb(work, other)
        for at in match.fresh:
            memory.save_hit(work, earlier[at][1] if at in earlier else None, arrivals[at].found)
            memory.add_keys(work, keys[at])
        if event:
            queued = next((each.queued for each in owners if each.queued), None)
            if queued and queued.event == event and facts == before:
                items.append((work, replace(queued, work=match.work)))
            else:
                items.append((work, Item(event=event, work=match.work, id=str(uuid4()), found_at=now)))
        elif owners:
            memory.dequeue(work)
    items.sort(key=lambda each: each[1].work.published or "", reverse=True)
    for work, item in sorted(items, key=lambda each: BY_WEIGHT.index(each[1].event)):
        memory.enqueue(work, item)


def _as_of(work: Remembered, today: str) -> Remembered:
    """A work first seen under a clock that was ahead would hide its revisions until that day came."""
    if work.facts.revised_on <= today:
        return work
    hits = [found.hit for found in work.hits.values()]
    days = (str(hit.extra.get("updated") or hit.published or "")[:10] for hit in hits)
    return work._replace(facts=replace(work.facts, revised_on=max(days)))


def _with_told_retraction(work: Remembered) -> Remembered:
    """Release 0.1.0 delivered a title that starts `RETRACTED:` without noting the retraction."""
    stored = list(work.hits.values())
    if work.facts.retracted or not any(says_retracted(each.hit.title, True) for each in stored):
        return work
    return work._replace(
        facts=replace(work.facts, retracted=any(each.retracted for each, _ in merge(stored)))
    )


def _earlier_states(
    arrivals: Sequence[Arrival], known: list[Remembered]
) -> dict[int, tuple[Remembered, int]]:
    """The work and the row of the hit that an arrival replaces, by the arrival's index."""
    rows = {name: (work, row) for work in known for row, found in work.hits.items() for name in names(found)}
    return {
        at: (work, row)
        for at, each in enumerate(arrivals)
        for work, row in (rows[name] for name in names(each.found) if name in rows)
        if not reuses_id(work.hits[row].hit, each.found.hit)
    }


def _earlier_readings(
    arrivals: Sequence[Arrival], known: list[Remembered], placed: Container[int], listed: Iterable[int]
) -> dict[int, tuple[Remembered, int]]:
    """As `_earlier_states`, for entries without an id that take the place of one that is no longer listed."""
    unplaced = {
        at: key for at, each in enumerate(arrivals) if at not in placed and (key := wording(each.found))
    }
    if not (unplaced and known):
        return {}
    still_listed = set(listed)
    gone = defaultdict(list)
    for work in known:
        for row, found in work.hits.items():
            if place_number(found.hit) not in still_listed:
                gone[wording(found)].append((work, row))
    readings = {}
    for at, key in unplaced.items():
        for work, row in gone[key]:
            if may_be_redated(work.hits[row], arrivals[at].found):
                readings[at] = work, row
                gone[key].remove((work, row))
                break
    return readings


def _matches(
    arrivals: Sequence[Arrival],
    known: list[Remembered],
    earlier: dict[int, tuple[Remembered, int]],
    threshold: float,
) -> Iterator[_Match]:
    """As a search would merge them all, except that what was once one work stays one."""
    replaced = {row for _, row in earlier.values()}
    stored = [(work, found) for work in known for row, found in work.hits.items() if row not in replaced]
    owners = {at: work for at, (work, _) in earlier.items()}
    owners |= {at: work for at, (work, _) in enumerate(stored, len(arrivals))}
    found = [each.found for each in arrivals] + [each for _, each in stored]
    by_work: dict[int, _Match] = {}
    for work, members in merge(found, threshold=threshold):
        match = _Match(work, [at for at in members if at < len(arrivals)])
        if not match.fresh:
            continue
        match.known = {owners[at].id: owners[at] for at in members if at in owners}
        if not match.known:
            yield match
        for other in {id(each): each for key in match.known if (each := by_work.get(key))}.values():
            match.work = max(
                match.work, other.work, key=lambda each: (bool(each.retracted), len(each.versions))
            )
            match.fresh += other.fresh
            match.known |= other.known
        by_work |= dict.fromkeys(match.known, match)
    yield from {id(each): each for each in by_work.values()}.values()


def _event(owners: list[Remembered], fresh: list[Arrival], seen: Facts) -> Event | None:
    """What the work's item is to say, given what is in the queue for it already."""
    announced = [each for each in owners if each.facts.announced]
    delivered = [each for each in announced if not (each.queued and each.queued.event == "new")]
    if delivered:
        events = {change(together([each.facts for each in delivered]), seen)}
        events |= {each.queued.event for each in delivered if each.queued}
        return next((event for event in BY_WEIGHT if event in events), None)
    old = all(each.early if owners else each.preexisting for each in fresh)
    return None if old and not announced else "new"


def _updated(before: Facts, seen: Facts, event: Event | None, today: str) -> Facts:
    if seen.revised_on > before.revised_on and not seen.revision:
        # The number that we have is now out of date, and the right one must not count as another revision.
        before = replace(before, revision="")
    facts = together([before, seen])
    return replace(facts, announced=facts.announced or bool(event), revised_on=facts.revised_on or today)
