"""robots.txt, as RFC 9309 has it."""

import time
from collections.abc import Awaitable, Callable

from protego import Protego
from yarl import URL

from sourcefold.model import Refusal, SourceError
from sourcefold.runtime.cache import Cache, Kept
from sourcefold.runtime.sharing import Sharing
from sourcefold.runtime.tasks import in_thread
from sourcefold.source import Response
from sourcefold.store.lru import Lru
from sourcefold.text.secrets import fingerprint

_AGENT = "sourcefold"
_MAX_BYTES = 500 * 1024
_MEMORY_BYTES = 4 * 2**20
_LIFETIME = 86400.0
_FAILURE_LIFETIME = 10.0


class Robots:
    """`scope` keeps apart, in a shared cache, clients that may reach different addresses."""

    def __init__(self, get: Callable[[str], Awaitable[Response]], cache: Cache | None, scope: object) -> None:
        self._get = get
        self._cache = cache
        self._scope = scope
        self._known: Lru[str, Kept[Protego | SourceError]] = Lru(_MEMORY_BYTES)
        self._learning: Sharing[Kept[Protego | SourceError]] = Sharing()

    async def permit(self, url: str) -> float:
        """The seconds that the site wants between requests. Raises if `url` is not for robots."""
        origin = str(URL(url).origin())
        known = self._known.get(origin)
        if not known or known.age > (_LIFETIME if isinstance(known.value, Protego) else _FAILURE_LIFETIME):
            known = await self._learning.run(origin, lambda: self._learn(origin))
        if isinstance(rules := known.value, SourceError):
            raise type(rules).of(rules.failure)
        if not rules.can_fetch(url, _AGENT):
            raise Refusal("invalid_request", f"the robots.txt of {URL(url).host} does not allow reading this")
        return rules.crawl_delay(_AGENT) or 0.0

    async def _learn(self, origin: str) -> Kept[Protego | SourceError]:
        known: Kept[Protego | SourceError]
        try:
            text = await self._text(origin)
            known, size = Kept(await in_thread(Protego.parse, text.value), text.at), len(text.value)
        except SourceError as error:
            known, size = Kept(error, time.time()), 0
        self._known.put(origin, known, size + 1000)
        return known

    async def _text(self, origin: str) -> Kept[str]:
        key = f"robots:{fingerprint(origin, self._scope)}"
        if self._cache and (kept := await self._cache.get(key, str)) and kept.age < _LIFETIME:
            return kept
        text = await self._download(origin)
        if self._cache:
            self._cache.put(key, text, _LIFETIME)
        return Kept(text, time.time())

    async def _download(self, origin: str) -> str:
        """A file that is not there allows everything, and one that cannot be had allows nothing."""
        try:
            response = await self._get(f"{origin}/robots.txt")
        except SourceError as error:
            if error.kind == "invalid_response":  # Redirects that lead nowhere.
                return ""
            raise
        if response.status >= 500 or response.status == 429:
            message = f"the site's robots.txt cannot be read (HTTP {response.status}); try again later"
            raise SourceError("unavailable", message)
        return response.body[:_MAX_BYTES].decode("utf-8-sig", "replace") if response.status < 300 else ""
