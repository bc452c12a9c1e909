"""The hits that local ranking chose, remembered for as long as no shelf has changed."""

from collections.abc import Callable, Hashable, Sequence

from msgspec.structs import replace

from sourcefold.index.scan import Scan
from sourcefold.index.search import Chosen, choose
from sourcefold.model import Kind, Query
from sourcefold.store.lru import Lru
from sourcefold.text.hits import clean_hit

_SHELVES_AS_LARGE_AS_A_HIT = 20


class Choices:
    """For one source. `capacity` is in hits."""

    def __init__(self, capacity: int) -> None:
        self._made: Lru[Hashable, Chosen] = Lru(capacity)

    def choose(
        self, shelves: Sequence[Sequence[Scan]], query: Query, kind: Kind, out_of_time: Callable[[], bool]
    ) -> Chosen:
        key = (
            replace(query, now=None),
            *[(scans[0].shelf.edition, scans[0].shelf.authority) for scans in shelves],
        )
        if (chosen := self._made.get(key)) is None:
            chosen = choose(shelves, query, out_of_time)
            chosen = chosen._replace(hits=[clean_hit(hit, kind) for hit in chosen.hits])
            if not chosen.unfinished:
                self._made.put(key, chosen, 1 + len(chosen.hits) + len(shelves) // _SHELVES_AS_LARGE_AS_A_HIT)
        return chosen
