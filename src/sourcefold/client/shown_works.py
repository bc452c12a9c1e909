"""The works that a caller has been shown, so that it can name and quote them later."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from sourcefold.evidence.citations import other_names
from sourcefold.model import Work
from sourcefold.reading.works import has_no_record
from sourcefold.runtime.cache import Cache
from sourcefold.runtime.resources import Resources
from sourcefold.text.identifiers import ids_in_url
from sourcefold.text.secrets import fingerprint

_LIFETIME = 7 * 86400.0
_MOST_SNIPPETS = 20


class _Quotable(Struct, frozen=True):
    """A later search may give a work another snippet and no text, and what was shown can still be quoted."""

    snippets: tuple[str, ...] = ()
    text: str | None = None


class ShownWorks:
    """Kept in the cache, so that other workers and a restarted server know the ids too."""

    def __init__(self, resources: Resources) -> None:
        self._cache = Cache(resources.cache.store if resources.cache else None, resources.background)
        self._memory = Cache(None, resources.background)
        self._memory.memory = self._cache.memory
        # What one client read on a private address must not reach a stricter one.
        read = resources.settings.read
        reaches_further = read.allow_private or read.allow_hosts or read.trust_proxy
        self._scope = f"{fingerprint(read.reach)}:" if reaches_further else ""

    def keep_ids(self, works: Iterable[Work]) -> None:
        """A cheaper `keep`, for results that may never be named again."""
        for work in works:
            self._cache.put(f"{self._scope}work:{work.id}", work, _LIFETIME)

    async def keep(self, works: Iterable[Work], text: str | None = None, *, in_memory: bool = False) -> None:
        """`text` is what was read of them."""
        cache = self._memory if in_memory else self._cache
        for work in works:
            names = other_names(work)
            if text is not None:
                listed = await self.recall(work.id)
                if listed or has_no_record(work):
                    # What a page says of itself must not take a DOI from the paper that has it.
                    names = other_names(replace(work, ids=ids_in_url(work.url), versions=()))
                # The next read must give the same text, and a provider's may not be had again.
                work = replace(work, text=listed.text if listed else None)
            known = await self._quotable(work.id)
            snippets = tuple(dict.fromkeys((work.snippet, *known.snippets)))[:_MOST_SNIPPETS]
            if (quotable := _Quotable(snippets, text or work.text or known.text)) != known:
                cache.put(f"{self._scope}quotable:{work.id}", quotable, _LIFETIME)
            for name in (work.id, *work.aliases):
                cache.put(f"{self._scope}work:{name}", work, _LIFETIME)
            for name in names:
                cache.put(f"{self._scope}named:{fingerprint(name)}", work.id, _LIFETIME)

    async def recall(self, name: str) -> Work | None:
        """By an id, an alias, a link or an identifier such as `doi:10.1/x`, in lower case."""
        if ":" in name and (id := await self._cache.get(f"{self._scope}named:{fingerprint(name)}", str)):
            name = id.value
        kept = await self._cache.get(f"{self._scope}work:{name}", Work) if name.isalnum() else None
        return kept.value if kept else None

    async def with_all_text(self, names: Iterable[str]) -> list[Work]:
        """The works that have these names, with all that was shown of each."""
        works = []
        for name in names:
            if work := await self.recall(name):
                shown = await self._quotable(work.id)
                snippet = "\n".join(dict.fromkeys((work.snippet, *shown.snippets)))
                works.append(replace(work, snippet=snippet, text=shown.text or work.text))
        return works

    async def _quotable(self, id: str) -> _Quotable:
        kept = await self._cache.get(f"{self._scope}quotable:{id}", _Quotable)
        return kept.value if kept else _Quotable()
