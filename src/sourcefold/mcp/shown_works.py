"""The works that a model has been shown, so that it can name them later."""

from collections.abc import Iterable

from sourcefold.model import Work
from sourcefold.runtime.cache import Cache
from sourcefold.runtime.resources import Resources

_LIFETIME = 7 * 86400.0


class ShownWorks:
    """Kept in the cache, so that other workers and a restarted server know the ids too."""

    def __init__(self, resources: Resources) -> None:
        self._cache = Cache(resources.cache.store if resources.cache else None, resources.background)

    def keep(self, works: Iterable[Work]) -> None:
        for work in works:
            for name in (work.id, *work.aliases):
                self._cache.put(f"work:{name}", work, _LIFETIME)

    async def recall(self, id: str) -> Work | None:
        kept = await self._cache.get(f"work:{id}", Work)
        return kept.value if kept else None
