"""Reading: cache → robots.txt → pacing → transport → extraction."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cached_property, partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote, urljoin

from msgspec import Struct, json
from msgspec.structs import replace

from sourcefold._version import __version__
from sourcefold.model import MissingExtra, Page, SourceError, Work
from sourcefold.reading import europepmc
from sourcefold.reading.copies import Copies, checked_url
from sourcefold.reading.jobs import Extract, Job
from sourcefold.reading.page_lines import without_page_lines
from sourcefold.reading.workers import Workers
from sourcefold.reading.works import as_work
from sourcefold.runtime.cache import Cache, Kept
from sourcefold.runtime.deadline import clock
from sourcefold.runtime.resources import Resources
from sourcefold.runtime.sharing import Sharing
from sourcefold.text.identifiers import clean_ids
from sourcefold.text.private_urls import hide
from sourcefold.text.secrets import fingerprint, without_userinfo

if TYPE_CHECKING:
    from sourcefold.reading.fetcher import Fetcher

_LIBRARIES = ("protego", "pypdfium2", "trafilatura", "w3lib")
_CACHE_TTL = 3600.0
_MAX_REFRESHES = 2
# An address that hangs must leave some time for the one to fall back on.
_FIRST_TRY_SHARE = 0.75
_LOOK_UP_SHARE = 0.4
# What LaTeXML writes where it gave up, and for a paper whose source only includes a PDF.
_NOT_CONVERTED = re.compile(
    r"Conversion to HTML had a Fatal error|\A.{,500}(?:See pages .* of |No HTML for)", re.S
)

type _Text = tuple[str, Extract]
"""With the address that it came from."""
type _Way = Callable[[float], Awaitable[_Text | None]]
"""One way to a text, given a deadline. None means that there is no such copy, which is no failure."""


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
        self._copies = Copies(resources.settings)
        ttl = resources.settings.cache_ttl
        self._ttl = _CACHE_TTL if ttl is None else ttl
        self._cache = resources.cache if self._ttl else None
        self._sharing: Sharing[_Reading] = Sharing(lambda reading: not reading.extract.provisional)
        self._workers = Workers()
        resources.closing.callback(self._workers.close)

    async def read(
        self, target: str | Work, deadline: float, *, fresh: bool = False, named: str | None = None
    ) -> Page:
        """`named` is the link by which a caller asked for a work. robots.txt does not bind that one."""
        if isinstance(target, Work):
            page = await self._read_work(target, deadline, fresh, named)
        else:
            link = checked_url(target)
            ways = self._ways(self._copies.for_url(link), _Rules(obey_robots=False, fresh=fresh))
            url, found = await _first_readable(ways, deadline)
            page = _as_page(url, found, as_work(without_userinfo(link), found.title, found.described))
        if self._resources.remote and (redactions := self._resources.redactions()):
            # A private feed's pages may repeat its address.
            return json.decode(hide(json.encode(page), redactions), type=Page)
        return page

    async def _read_work(self, work: Work, deadline: float, fresh: bool, named: str | None) -> Page:
        cited = replace(work, text=None, text_error=None)
        if work.text:
            return Page(url=work.url, title=work.title, text=without_page_lines(work.text), work=cited)
        rules = _Rules(obey_robots=True, fresh=fresh)
        own = self._copies.for_url(named) if named else []
        ways = self._ways([url for url in self._copies.for_work(work) if url not in own], rules)
        ways += self._ways(own, rules._replace(obey_robots=False))
        ids = clean_ids(work.ids)
        if europepmc.may_have(ids) and self._resources.settings.source("europepmc").enabled:
            ways.insert(0, partial(self._from_europe_pmc, ids, rules))
        url, found = await _first_readable(ways, deadline)
        if work.title in ("", work.url):
            return _as_page(url, found, as_work(work.url, found.title, found.described, work.ids))
        return _as_page(url, replace(found, title=work.title), cited)

    @cached_property
    def _fetcher(self) -> Fetcher:
        from sourcefold.reading.fetcher import Fetcher

        return Fetcher(self._resources, self._copies)

    def _ways(self, urls: list[str], rules: _Rules) -> list[_Way]:
        return [partial(self._page, url, rules) for url in urls]

    async def _from_europe_pmc(self, ids: dict[str, str], rules: _Rules, deadline: float) -> _Text | None:
        """None for a paper that it does not have. It answers 404 or 500 for those."""
        try:
            if pmcid := await self._open_pmcid(ids, _part_of(deadline, _LOOK_UP_SHARE), rules.fresh):
                url = europepmc.text_url(self._copies.europe_pmc, pmcid)
                _, found = await self._document(url, deadline, rules)
                return (f"https://europepmc.org/articles/{pmcid}", found) if found.is_jats else None
        except SourceError:
            pass
        return None

    async def _open_pmcid(self, ids: dict[str, str], deadline: float, fresh: bool) -> str:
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

    async def _page(self, url: str, rules: _Rules, deadline: float) -> _Text | None:
        if self._copies.arxiv_form(url) == "html":
            return await self._arxiv_html(url, rules, deadline)
        url, found = await self._document(url, deadline, rules)
        if not found.pdf_link:
            return url, found
        try:
            paper_url, paper = await self._document(found.pdf_link, _part_of(deadline), rules)
            if not paper.is_pdf:
                raise SourceError("auth", "its link leads to a web page, probably a paywall")
        except SourceError as error:
            if not found.text:
                raise
            shortfall = f"this is the paper's page, and its PDF could not be read: {error}"
            return url, replace(found, shortfall=shortfall)
        described = found.described or paper.described
        return paper_url, replace(paper, title=found.title or paper.title, described=described)

    async def _arxiv_html(self, url: str, rules: _Rules, deadline: float) -> _Text | None:
        """None for the many papers that arXiv has not converted, or not in full."""
        with suppress(SourceError):
            url, found = await self._document(url, deadline, rules)
            if not (found.pdf_link or _NOT_CONVERTED.search(found.text)):
                return url, found
        return None

    async def _document(self, url: str, deadline: float, rules: _Rules) -> _Text:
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


async def _first_readable(ways: list[_Way], deadline: float) -> _Text:
    errors = []
    for way in ways:
        try:
            if text := await way(deadline if way is ways[-1] else _part_of(deadline)):
                return text
        except SourceError as error:
            errors.append(error)
    if not errors:
        raise SourceError("invalid_response", "arXiv has no HTML of this paper; read its PDF")
    first, last = errors[0], errors[-1]
    if str(first) == str(last):
        raise last
    raise SourceError.of(replace(last.failure, message=f"{last} (and the open-access copy: {first})"))


def _part_of(deadline: float, share: float = _FIRST_TRY_SHARE) -> float:
    return clock() + (deadline - clock()) * share


def _link(base: str, reference: str | None) -> str | None:
    try:
        return checked_url(urljoin(base, reference)) if reference else None
    except ValueError:
        return None


def _as_page(url: str, found: Extract, work: Work) -> Page:
    note = f"\n\n[Incomplete: {found.shortfall}]" if found.shortfall else ""
    return Page(url=url, title=found.title, text=found.text + note, truncated=bool(note), work=work)
