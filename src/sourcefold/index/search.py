"""Ranking for sources that have none of their own.

Every entry is scored on its raw text. The best are then cleaned one by one, checked and scored again,
until there are enough.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import accumulate, compress
from operator import iadd, mul

from msgspec.structs import replace

from sourcefold.index.scan import EntryKey, Scan
from sourcefold.index.shelf import Shelf
from sourcefold.model import Delivery, Hit, Kind, Query, Terms
from sourcefold.model.query_tree import AnyOf, Node, Term
from sourcefold.query.filters import Filters
from sourcefold.query.matcher import Record, is_in_text, matcher
from sourcefold.query.prose import MOST_KEYWORDS, relaxation_note
from sourcefold.ranking.bm25 import rarity, saturation
from sourcefold.ranking.fusion import fuse, places
from sourcefold.text.cleaning import fold, plain
from sourcefold.text.hits import clean_hit, is_usable

# A word that no query has, so that a phrase cannot run from one field into the next.
_BETWEEN_FIELDS = " qzq "
_SPARE_HITS = 3
_MOST_COPIES = 10


def with_best_entries(
    delivery: Delivery,
    shelves: Sequence[Sequence[Scan]],
    query: Query,
    kind: Kind,
    out_of_time: Callable[[], bool],
) -> Delivery:
    """Adds the best hits of all shelves, each of which was scanned for the query and each expansion."""
    # Cleaning a hit is most of the cost, so only a few spares are handed over.
    count = query.limit if query.limit_is_configured else query.limit + max(_SPARE_HITS, query.limit // 10)
    rankings = [
        _Ranking(scans, terms, query, out_of_time)
        for scans, terms in zip(zip(*shelves, strict=True), (query.terms, *query.expansions), strict=True)
    ]
    hits, *others = [ranking.best(count) for ranking in rankings]
    if others:
        by_key = {entry_key(hit): hit for each in (hits, *others) for hit in each}
        fused = fuse(places(list(map(entry_key, each))) for each in (hits, *others))
        order = sorted(fused, key=fused.__getitem__, reverse=True)
        hits = [replace(by_key[key], score=fused[key]) for key in order]
    cleaned = {entry_key(hit): clean_hit(hit, kind) for hit in hits}
    usable = list(filter(is_usable, cleaned.values()))
    dropped = Counter(delivery.dropped) + rankings[0].dropped + Counter(no_link=len(hits) - len(usable))
    delivery = replace(delivery, hits=(*delivery.hits, *usable), dropped=dict(dropped))
    delivery = replace(delivery, notes=(*delivery.notes, *rankings[0].notes))
    if any(each.unfinished for each in rankings):
        note = "time ran out while entries were being checked; raise the timeout"
        return replace(delivery, notes=(*delivery.notes, note), truncated=True, transient=True)
    for scans in shelves:
        if observer := scans[0].shelf.observer:
            observer(*_share_of(scans, cleaned))
    return delivery


def _share_of(scans: Sequence[Scan], cleaned: dict[EntryKey, Hit]) -> tuple[list[Hit], Counter[str]]:
    """One shelf's hits, and its part of the dropped entries."""
    hits = [cleaned[key] for key in {key for scan in scans for key in scan.accepted.values()}]
    usable = list(filter(is_usable, hits))
    return usable, Counter(filter(None, scans[0].rejected.values())) + Counter(
        no_link=len(hits) - len(usable)
    )


def entry_key(hit: Hit) -> EntryKey:
    # The text counts too: a feed may give one link and id to several untitled entries.
    return hit.url, hit.title, hit.entry_id, hit.venue, hit.snippet


class _Ranking:
    """The entries of several shelves as one collection, numbered through, for one phrasing."""

    def __init__(
        self, scans: Sequence[Scan], terms: Terms, query: Query, out_of_time: Callable[[], bool]
    ) -> None:
        self._scans = scans
        self._matcher = matcher(terms)
        self._filters = Filters(query, ())
        self._filters_on_link = bool(
            query.sites or query.exclude_sites or query.language or query.open_access
        )
        self._by_date = query.newest_first or not self._matcher.runs
        self._may_miss = 0 if query.newest_first else terms.may_miss
        self._enough = query.limit if len(terms.wanted) > MOST_KEYWORDS else 1
        self._out_of_time = out_of_time
        self.dropped: Counter[str] = Counter()
        self.notes: list[str] = []
        self.unfinished = False
        *self._starts, self._size = accumulate((len(scan.shelf.entries) for scan in scans), initial=0)
        self._lengths = _joined(scan.lengths() for scan in scans)
        self._counts = list(map(_joined, zip(*(scan.counts() for scan in scans), strict=True)))
        self._holders = [list(compress(range(self._size), counts)) for counts in self._counts]
        self._holders_of = dict(zip(self._matcher.runs, self._holders, strict=True))
        entries = self._size + sum(scan.shelf.left_out for scan in scans)
        self._rarities = [rarity(entries, len(holders)) for holders in self._holders]
        length = sum(scan.shelf.estimated_length or sum(scan.lengths()) for scan in scans)
        self._mean_length = length / (entries or 1) or 1.0

    def best(self, count: int) -> list[Hit]:
        hits = self._best(count, may_miss=0)
        if not self._may_miss or len(hits) + self.dropped.total() >= self._enough or self.unfinished:
            return hits
        self.dropped.clear()
        whole = set(map(entry_key, hits))
        others = [hit for hit in self._best(count, self._may_miss) if entry_key(hit) not in whole]
        if others:
            self.notes.append(relaxation_note(len(hits)))
        return hits + others[: count - len(hits) if hits else None]

    def _best(self, count: int, may_miss: int) -> list[Hit]:
        candidates = self._candidates(may_miss)
        if self._by_date:
            entries = _joined(scan.shelf.entries for scan in self._scans)
            newest = sorted(candidates, key=lambda number: entries[number].published or "", reverse=True)
            return [replace(hit, score=None) for hit in _until(count, self._confirmed(newest, may_miss))]
        scores = self._raw_scores(candidates)
        best = sorted(scores, key=scores.__getitem__, reverse=True)
        hits = _until(count, self._confirmed(best, may_miss))
        return sorted(
            hits, key=lambda hit: (hit.score, hit.published or "", hit.authority or 0), reverse=True
        )

    def _candidates(self, may_miss: int) -> Sequence[int]:
        """In order, the entries that may match all but `may_miss` of the query's conditions."""
        parts = self._matcher.root.parts
        if len(parts) == len(self._holders) == 1 and not self._matcher.has_fields:
            return self._holders[0]
        met = Counter(number for part in parts for number in self._may_hold(part))
        needed = len(parts) - may_miss
        return sorted(number for number in met if met[number] >= needed) if parts else range(self._size)

    def _may_hold(self, node: Node) -> set[int]:
        if not isinstance(node, Term):
            combine = set.union if isinstance(node, AnyOf) else set.intersection
            return reduce(combine, map(self._may_hold, node.parts))
        if not is_in_text(node):
            return set(range(self._size))
        return set[int]().union(*(self._holders_of[run] for run in self._matcher.patterns[node].runs))

    def _raw_scores(self, candidates: Sequence[int]) -> dict[int, float]:
        scores = dict.fromkeys(candidates, 0.0)
        lengths, mean = self._lengths, self._mean_length
        for weight, counts, holders in zip(self._rarities, self._counts, self._holders, strict=True):
            for number in filter(scores.__contains__, holders):
                scores[number] += weight * saturation(counts[number], lengths[number] / mean)
        return scores

    def _confirmed(self, numbers: Iterable[int], may_miss: int) -> Iterator[Hit]:
        """The entries that still match once clean, each once however many lists hold its feed."""
        seen: set[EntryKey] = set()
        for number in numbers:
            place = bisect(self._starts, number) - 1
            scan, at = self._scans[place], number - self._starts[place]
            if at in scan.rejected and not may_miss:
                verdict: Hit | str | None = scan.rejected[at]
            elif self._out_of_time():
                self.unfinished = True
                return
            else:
                try:
                    verdict = self._examine(scan.shelf, at, may_miss)
                except Exception:  # One odd entry must not cost every feed's hits.
                    verdict = "unreadable"
            if not isinstance(verdict, Hit):
                scan.rejected[at] = verdict
                if verdict:
                    self.dropped[verdict] += 1
                continue
            scan.accepted[at] = key = entry_key(verdict)
            if key not in seen:
                seen.add(key)
                yield verdict

    def _examine(self, shelf: Shelf, at: int, may_miss: int) -> Hit | str | None:
        """The entry's hit, or the reason of the filter that rejects it, or None if it does not match."""
        entry = shelf.entries[at]
        # The filters come first, because they need no cleaning of the body.
        if self._filters.dated and (reason := self._filters.rejects_date(entry.published)):
            return reason
        if self._filters_on_link and (reason := self._filters.rejects(entry.hit(""))):
            return reason
        title, body = plain(entry.title), plain(entry.body)
        folded = fold(_BETWEEN_FIELDS.join((title, title, body)))
        record = Record([folded])
        if self._matcher.has_fields:
            record = Record.of(entry.hit(""))._replace(texts=[folded], abstract=[fold(body)])
        if not self._matcher.matches(record, may_miss):
            return None
        length = len(folded) / self._mean_length
        shares = [saturation(run.count(folded), length) for run in self._matcher.runs]
        return replace(
            entry.hit(body),
            score=sum(map(mul, self._rarities, shares, strict=True)),
            authority=shelf.authority,
        )


def _joined[T](parts: Iterable[Iterable[T]]) -> list[T]:
    return reduce(iadd, parts, [])


def _until(count: int, hits: Iterable[Hit]) -> Iterator[Hit]:
    """Hits until `count` of them look distinct: copies will be merged, and must not leave the list short."""
    titles: set[str] = set()
    links: set[str | int] = set()
    for taken, hit in enumerate(hits, 1):
        yield hit
        titles.add(hit.title.lower())
        links.add(hit.url or taken)
        if min(len(titles), len(links)) >= count or taken >= min(count * _MOST_COPIES, count + 1000):
            return
