"""A URL or a result to its page, by the best route that gives a text."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec

from msgspec import json
from msgspec.structs import replace

from sourcefold.model import MissingExtra, Page, SourceError, Work
from sourcefold.reading import europepmc
from sourcefold.reading.copies import Copies, checked_url
from sourcefold.reading.documents import Documents, Rules, Text
from sourcefold.reading.jobs import Extract
from sourcefold.reading.works import as_work, completed
from sourcefold.runtime.deadline import clock
from sourcefold.runtime.resources import Resources
from sourcefold.text.identifiers import clean_ids
from sourcefold.text.private_urls import hide
from sourcefold.text.secrets import without_userinfo

_LIBRARIES = ("html_to_markdown", "protego", "pypdfium2", "trafilatura", "w3lib")
# An address that hangs must leave some time for the one to fall back on.
_FIRST_TRY_SHARE = 0.75
_LOOK_UP_SHARE = 0.4
# What LaTeXML writes where it gave up, and for a paper whose source only includes a PDF.
_NOT_CONVERTED = re.compile(
    r"Conversion to HTML had a Fatal error|\A.{,500}(?:See pages .* of |No HTML for)", re.S
)

type _Route = Callable[[float], Awaitable[Text | None]]
"""Gives a text by a deadline. None means that there is no such copy, which is no failure."""


class Reader:
    def __init__(self, resources: Resources) -> None:
        if not all(map(find_spec, _LIBRARIES)):
            raise MissingExtra("reading pages", "read")
        self._resources = resources
        self._copies = Copies(resources.settings)
        self._documents = Documents(resources, self._copies)

    async def read(
        self, target: str | Work, deadline: float, *, fresh: bool = False, named: str | None = None
    ) -> Page:
        """`named` is the link by which a caller asked for a work. robots.txt does not bind that one."""
        if isinstance(target, Work):
            page = await self._read_work(target, deadline, fresh, named)
        else:
            link = checked_url(target)
            routes = self._routes(self._copies.for_url(link), Rules(obey_robots=False, fresh=fresh))
            url, found = await _first_readable(routes, deadline)
            page = _as_page(url, found, as_work(without_userinfo(link), found.title, found.described))
        if self._resources.remote and (redactions := self._resources.redactions()):
            # A private feed's pages may repeat its address.
            return json.decode(hide(json.encode(page), redactions), type=Page)
        return page

    async def _read_work(self, work: Work, deadline: float, fresh: bool, named: str | None) -> Page:
        cited = replace(work, text=None, text_error=None)
        if work.text:
            return Page(url=work.url, title=work.title, text=work.text, work=cited)
        rules = Rules(obey_robots=True, fresh=fresh)
        own = self._copies.for_url(named) if named else []
        routes = self._routes([url for url in self._copies.for_work(work) if url not in own], rules)
        routes += self._routes(own, rules._replace(obey_robots=False))
        # A post about a paper is not the paper.
        ids = {} if work.kind in ("forum", "code") else clean_ids(work.ids)
        if europepmc.may_have(ids) and self._resources.settings.source("europepmc").enabled:
            routes.insert(0, partial(self._from_europe_pmc, ids, rules))
        url, found = await _first_readable(routes, deadline)
        if self._copies.is_index_entry(url):
            found = replace(
                found, shortfall="this is the paper's entry in an index, and no copy of it could be read"
            )
        cited = completed(cited, found)
        return _as_page(url, replace(found, title=cited.title), cited)

    def _routes(self, urls: list[str], rules: Rules) -> list[_Route]:
        def route(url: str) -> _Route:
            has_pdf_behind = url != urls[-1] and self._copies.arxiv_form(url) == "html"
            return partial(self._arxiv_html if has_pdf_behind else self._page, url, rules)

        return list(map(route, urls))

    async def _from_europe_pmc(self, ids: dict[str, str], rules: Rules, deadline: float) -> Text | None:
        """None for a paper that it does not have. It answers 404 or 500 for those."""
        with suppress(SourceError):
            if pmcid := await self._documents.open_pmcid(
                ids, _part_of(deadline, _LOOK_UP_SHARE), rules.fresh
            ):
                url, found = await self._documents.get(
                    europepmc.text_url(self._copies.europe_pmc, pmcid), deadline, rules
                )
                return (url, found) if found.is_jats else None
        return None

    async def _page(self, url: str, rules: Rules, deadline: float) -> Text:
        url, found = await self._documents.get(url, deadline, rules)
        if not found.pdf_link:
            return url, found
        try:
            link = self._copies.for_url(found.pdf_link)[-1]
            paper_url, paper = await self._documents.get(link, _part_of(deadline), rules)
            if not paper.is_pdf:
                raise SourceError("auth", "its link leads to a web page, probably a paywall")
        except SourceError as error:
            if not found.text:
                raise
            shortfall = f"this is the paper's page, and its PDF could not be read: {error}"
            return url, replace(found, shortfall=shortfall)
        described = found.described or paper.described
        return paper_url, replace(paper, title=found.title or paper.title, described=described)

    async def _arxiv_html(self, url: str, rules: Rules, deadline: float) -> Text | None:
        """None for the many papers that arXiv has not converted, or not in full."""
        with suppress(SourceError):
            url, found = await self._documents.get(url, deadline, rules)
            if not (found.pdf_link or _NOT_CONVERTED.search(found.text)):
                return url, found
        return None


async def _first_readable(routes: list[_Route], deadline: float) -> Text:
    """The last route is one that gives a text or raises."""
    errors = []
    for route in routes:
        try:
            if text := await route(deadline if route is routes[-1] else _part_of(deadline)):
                return text
        except SourceError as error:
            errors.append(error)
    first, last = errors[0], errors[-1]
    if str(first) == str(last):
        raise last
    raise SourceError.of(replace(last.failure, message=f"{last} (and the open-access copy: {first})"))


def _part_of(deadline: float, share: float = _FIRST_TRY_SHARE) -> float:
    return clock() + (deadline - clock()) * share


def _as_page(url: str, found: Extract, work: Work) -> Page:
    note = f"\n\n[Incomplete: {found.shortfall}]" if found.shortfall else ""
    return Page(url=url, title=found.title, text=found.text + note, truncated=bool(note), work=work)
