"""Reading: cache → robots.txt → pacing → transport → extraction."""

import asyncio
import time
from functools import cached_property, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote, urljoin

from msgspec import Struct, json
from msgspec.structs import replace

from sourcefold._version import __version__
from sourcefold.model import MissingExtra, Page, SourceError, Work
from sourcefold.reading import copies
from sourcefold.reading.jobs import Extract, Job
from sourcefold.reading.workers import Workers
from sourcefold.runtime.cache import Cache, Kept
from sourcefold.runtime.deadline import clock
from sourcefold.runtime.resources import Resources
from sourcefold.runtime.sharing import Sharing
from sourcefold.text.private_urls import hide
from sourcefold.text.secrets import fingerprint, without_userinfo

if TYPE_CHECKING:
    from sourcefold.reading.fetcher import Fetcher

_LIBRARIES = ("protego", "pypdfium2", "trafilatura", "w3lib")
_CACHE_TTL = 3600.0
_MAX_REFRESHES = 2
# An address that hangs must leave some time for the one to fall back on.
_FIRST_TRY_SHARE = 0.75


class _Reading(Struct, frozen=True):
    moved: str | None
    """Where redirects led. The address asked for may hold a token, so it is kept out of the cache."""
    extract: Extract
    obeyed_robots: bool


class _Rules(NamedTuple):
    obey_robots: bool
    fresh: bool


class Reader:
    def __init__(self, resources: Resources) -> None:
        if not all(map(find_spec, _LIBRARIES)):
            raise MissingExtra("reading pages", "read")
        self._resources = resources
        self._settings = resources.settings.read
        ttl = resources.settings.cache_ttl
        self._ttl = _CACHE_TTL if ttl is None else ttl
        self._cache = resources.cache if self._ttl else None
        self._sharing: Sharing[_Reading] = Sharing(lambda reading: not reading.extract.provisional)
        self._workers = Workers()
        resources.closing.callback(self._workers.close)

    async def read(self, target: str | Work, deadline: float, *, fresh: bool = False) -> Page:
        page = await self._read(target, deadline, fresh)
        if self._resources.remote and (redactions := self._resources.redactions()):
            # A private feed's pages may repeat its address.
            return json.decode(hide(json.encode(page), redactions), type=Page)
        return page

    async def _read(self, target: str | Work, deadline: float, fresh: bool) -> Page:
        if not isinstance(target, Work):
            return await self._page(copies.for_url(target), deadline, _Rules(obey_robots=False, fresh=fresh))
        if target.text:
            return Page(url=target.url, title=target.title, text=target.text)
        page = await self._first_readable(
            copies.for_work(target), deadline, _Rules(obey_robots=True, fresh=fresh)
        )
        return replace(page, title=target.title or page.title)

    async def fill(self, works: list[Work], deadline: float, *, fresh: bool = False) -> list[Work]:
        """The same works, each with its `text` or else a `text_error`."""

        async def filled(work: Work) -> Work:
            try:
                return replace(
                    work, text=(await self.read(work, deadline, fresh=fresh)).text, text_error=None
                )
            except SourceError as error:
                return replace(work, text_error=str(error))

        return list(await asyncio.gather(*map(filled, works)))

    @cached_property
    def _fetcher(self) -> Fetcher:
        from sourcefold.reading.fetcher import Fetcher

        return Fetcher(self._resources)

    async def _first_readable(self, urls: list[str], deadline: float, rules: _Rules) -> Page:
        *open_copies, last = urls
        reasons = []
        for url in open_copies:
            try:
                return await self._page(url, _part_of(deadline), rules)
            except SourceError as error:
                reasons.append(str(error))
        try:
            return await self._page(last, deadline, rules)
        except SourceError as error:
            if not reasons or reasons[0] == str(error):
                raise
            message = f"{error} (and the open-access copy: {reasons[0]})"
            raise SourceError.of(replace(error.failure, message=message)) from None

    async def _page(self, url: str, deadline: float, rules: _Rules) -> Page:
        url, found = await self._document(url, deadline, rules)
        if not found.pdf_link:
            return _as_page(url, found)
        try:
            paper_url, paper = await self._document(found.pdf_link, _part_of(deadline), rules)
            if not paper.is_pdf:
                raise SourceError("auth", "its link leads to a web page, probably a paywall")
        except SourceError as error:
            if not found.text:
                raise
            shortfall = f"this is the paper's page, and its PDF could not be read: {error}"
            return _as_page(url, replace(found, shortfall=shortfall))
        return _as_page(paper_url, replace(paper, title=found.title or paper.title))

    async def _document(self, url: str, deadline: float, rules: _Rules) -> tuple[str, Extract]:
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

    async def _reading(self, url: str, deadline: float, rules: _Rules) -> _Reading:
        if self._cache is None:
            return await self._afresh(url, deadline, rules.obey_robots)
        return await self._sharing.run((url, rules), partial(self._cached, self._cache, url, deadline, rules))

    async def _cached(self, cache: Cache, url: str, deadline: float, rules: _Rules) -> _Reading:
        obey_robots, fresh = rules
        # With these in the key, what one client read on a private address reaches no stricter one.
        settings = self._settings
        reach = settings.allow_private, settings.trust_proxy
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


def _part_of(deadline: float) -> float:
    return clock() + (deadline - clock()) * _FIRST_TRY_SHARE


def _link(base: str, reference: str | None) -> str | None:
    try:
        return copies.for_url(urljoin(base, reference)) if reference else None
    except ValueError:
        return None


def _as_page(url: str, found: Extract) -> Page:
    note = f"\n\n[Incomplete: {found.shortfall}]" if found.shortfall else ""
    return Page(url=url, title=found.title, text=found.text + note, truncated=bool(note))
