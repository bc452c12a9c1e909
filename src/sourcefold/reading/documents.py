"""One address to its text: cache → robots.txt → pacing → transport → extraction."""

import asyncio
import time
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote, urljoin

from msgspec import Struct, json
from msgspec.structs import replace

from sourcefold._version import __version__
from sourcefold.model import SourceError
from sourcefold.reading import europepmc
from sourcefold.reading.copies import Copies, checked_url
from sourcefold.reading.jobs import Extract, Job
from sourcefold.reading.workers import Workers
from sourcefold.runtime.cache import Cache, Kept
from sourcefold.runtime.deadline import clock
from sourcefold.runtime.resources import Resources
from sourcefold.runtime.sharing import Sharing
from sourcefold.text.secrets import fingerprint, without_userinfo

if TYPE_CHECKING:
    from sourcefold.reading.fetcher import Fetcher

_CACHE_TTL = 3600.0
_MAX_REFRESHES = 2

type Text = tuple[str, Extract]
"""With the address that it came from."""


class _Reading(Struct, frozen=True):
    moved: str | None
    """Where redirects led. The address asked for may hold a token, so it is kept out of the cache."""
    extract: Extract
    obeyed_robots: bool


class Rules(NamedTuple):
    obey_robots: bool
    fresh: bool


class Documents:
    def __init__(self, resources: Resources, copies: Copies) -> None:
        self._resources = resources
        self._settings = resources.settings.read
        self._copies = copies
        ttl = resources.settings.cache_ttl
        self._ttl = _CACHE_TTL if ttl is None else ttl
        self._cache = resources.cache if self._ttl else None
        self._sharing: Sharing[_Reading] = Sharing(lambda reading: not reading.extract.provisional)
        self._workers = Workers()
        resources.closing.callback(self._workers.close)

    @cached_property
    def _fetcher(self) -> Fetcher:
        from sourcefold.reading.fetcher import Fetcher

        return Fetcher(self._resources, self._copies)

    async def open_pmcid(self, ids: dict[str, str], deadline: float, fresh: bool) -> str:
        """Empty if Europe PMC has no open text. If it cannot be asked, a known PMCID is worth a try."""
        url = europepmc.look_up_url(self._copies.europe_pmc, ids)
        key = f"pmcid:{fingerprint(url)}"
        if self._cache and not fresh and (kept := await self._cache.get(key, str)) and kept.age < self._ttl:
            return kept.value
        try:
            async with asyncio.timeout_at(deadline):
                reply = await self._fetcher.fetch(url, deadline, obey_robots=True, accept="application/json")
            pmcid = europepmc.open_pmcid(reply, ids)
        except SourceError, TimeoutError:
            return ids.get("pmcid", "")
        if self._cache:
            self._cache.put(key, pmcid, self._ttl)
        return pmcid

    async def get(self, url: str, deadline: float, rules: Rules) -> Text:
        try:
            async with asyncio.timeout_at(deadline):
                for _ in range(_MAX_REFRESHES + 1):
                    reading = await self._reading(url, deadline, rules)
                    if not reading.extract.moved_to:
                        return reading.moved or without_userinfo(url), reading.extract
                    url = reading.extract.moved_to
        except TimeoutError:
            raise SourceError("timeout", "the page was not read in time; raise the timeout") from None
        raise SourceError("invalid_response", "the page keeps sending the browser elsewhere")

    async def _reading(self, url: str, deadline: float, rules: Rules) -> _Reading:
        if self._cache is None:
            return await self._afresh(url, deadline, rules.obey_robots)
        return await self._sharing.run((url, rules), partial(self._cached, self._cache, url, deadline, rules))

    async def _cached(self, cache: Cache, url: str, deadline: float, rules: Rules) -> _Reading:
        obey_robots, fresh = rules
        settings = self._settings
        reach = settings.reach, self._copies.is_endpoint(url)
        key = "page:" + fingerprint(__version__, url, reach, settings.max_pdf_pages, settings.max_chars)
        kept: Kept[_Reading] | None = cache.peek(key) or await cache.get(key, _Reading)
        if kept and not fresh and kept.age < self._ttl and (kept.value.obeyed_robots or not obey_robots):
            return kept.value
        reading = await self._afresh(url, deadline, obey_robots)
        if not (reading.extract.provisional or self._resources.holds_token(json.encode(reading))):
            cache.put(key, reading, self._ttl)
        return reading

    async def _afresh(self, url: str, deadline: float, obey_robots: bool) -> _Reading:
        self._workers.warm_up()
        response = await self._fetcher.fetch(url, deadline, obey_robots=obey_robots)
        found = await self._workers.extract(
            Job(
                body=response.body,
                url=without_userinfo(response.url),
                content_type=response.headers.get("content-type", "").encode("ascii", "ignore").decode(),
                max_pdf_pages=self._settings.max_pdf_pages,
                max_chars=self._settings.max_chars,
                until=time.time() + deadline - clock(),
            )
        )
        found = replace(
            found, pdf_link=_link(response.url, found.pdf_link), moved_to=_link(response.url, found.moved_to)
        )
        if not (found.text or found.pdf_link or found.moved_to):
            raise SourceError("invalid_response", "the page has no text; it is empty or needs JavaScript")
        asked, last = map(without_userinfo, (url, response.url))
        return _Reading(None if unquote(last) == unquote(asked) else last, found, obey_robots)


def _link(base: str, reference: str | None) -> str | None:
    try:
        return checked_url(urljoin(base, reference)) if reference else None
    except ValueError:
        return None
