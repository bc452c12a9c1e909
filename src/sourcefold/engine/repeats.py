"""Which sources served a search, so that a repeat gives the same list while their answers are cached."""

import asyncio
from contextlib import suppress

from msgspec.structs import replace

from sourcefold.engine.plan import Lane
from sourcefold.engine.search_run import Findings, ServedBy
from sourcefold.model import Search
from sourcefold.runtime.cache import Kept
from sourcefold.runtime.resources import Resources
from sourcefold.text.secrets import fingerprint

# A store that is slower than this must not hold up the search.
_LONGEST_LOOK = 0.2

type _Record = tuple[float, ServedBy]
"""How long it holds, and the sources."""


class Repeats:
    def __init__(self, search: Search, lanes: list[Lane], resources: Resources, *, complete: bool) -> None:
        has_choice = any(lane.required and len(lane.sources) > 1 for lane in lanes)
        self._cache = resources.cache if has_choice else None
        self._background = resources.background
        self._key = ""
        if self._cache:
            self._key = f"served:{fingerprint(replace(search, searched_at=None), lanes, complete)}"
        self._recalled: ServedBy = {}

    async def recall(self) -> ServedBy:
        if not self._cache:
            return {}
        kept: Kept[_Record] | None = self._cache.peek(self._key)
        if self._cache.store and not kept:
            looking = self._background.start(
                self._cache.get(self._key, tuple[float, ServedBy]), expendable=True
            )
            with suppress(TimeoutError):
                kept = await asyncio.wait_for(asyncio.shield(looking), _LONGEST_LOOK)
        self._recalled = kept.value[1] if kept and kept.age < kept.value[0] else {}
        return self._recalled

    def remember(self, findings: Findings) -> None:
        """Nothing is kept for a lane that its first tier served, or that fell short and should try again."""
        if not self._cache:
            return
        served: ServedBy = {}
        lifetimes = []
        for lane, run in zip(findings.lanes, findings.lane_runs, strict=True):
            tasks = [task for task in findings.tasks if task.lane is lane and task.is_cached_now]
            names = tuple(task.name for task in tasks)
            if lane.required and run.run[-1].decision == "stop" and names and names != lane.tiers[0]:
                served[lane.name] = names
                lifetimes += [task.source.cache_ttl for task in tasks]
        if served != self._recalled:
            self._cache.put(
                self._key, (min(lifetimes, default=0.0), served), max(1.0, min(lifetimes, default=0.0))
            )
