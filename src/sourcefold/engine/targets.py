"""Reading what a caller names, where that takes a search first: an identifier or a Google News result."""

import asyncio
import re
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sourcefold.engine.stories import hides_its_page, read_story
from sourcefold.model import Page, SourceError, UsageError, Work
from sourcefold.reading.copies import arxiv_version, checked_url, doi_link
from sourcefold.reading.page_lines import without_page_lines
from sourcefold.reading.works import as_work, has_no_record
from sourcefold.runtime.deadline import clock
from sourcefold.text.cleaning import shorten
from sourcefold.text.identifiers import clean_ids, ids_in_list, ids_in_url
from sourcefold.text.urls import is_web, on_site

if TYPE_CHECKING:
    from sourcefold.engine.core import Engine

# A look-up may take this share of the time, so that some is left for the text.
_LOOK_UP_SHARE = 0.4
_MAX_IDENTIFIER = 1000
# Each costs a web search, and the free engines allow few a day.
_MOST_STORIES = 10
# A link to one of these stands for a paper. A link to a publisher stands for that page.
_CATALOGUES = ("doi.org", "arxiv.org", "ncbi.nlm.nih.gov", "pubmed.gov", "europepmc.org")
# JATS has no page numbers, so a link to PMC's PDF means the PDF.
_PMC_PDF = re.compile(r"/PMC\d+(?:/pdf/|/?\?pdf=)", re.I)
_PAGES = {
    "arxiv": "https://arxiv.org/abs/{}",
    "pmcid": "https://pmc.ncbi.nlm.nih.gov/articles/{}/",
    "pmid": "https://pubmed.ncbi.nlm.nih.gov/{}/",
}


async def read(engine: Engine, target: str | Work, deadline: float, *, fresh: bool = False) -> Page:
    reader = engine.reader
    if isinstance(target, Work):
        if hides_its_page(target):
            return await read_story(engine, target, deadline, fresh)
        if target.text or not has_no_record(target):
            return await reader.read(target, deadline, fresh=fresh)
        # It is read as it was the first time, and not as the paper that it may claim to be.
        target = target.url
    is_link = not isinstance(target, str) or is_web(target.strip())
    if is_link:
        link = checked_url(target)
        ids = ids_in_url(link) if on_site(link, _CATALOGUES) and not _PMC_PDF.search(link) else {}
    else:
        ids = _identifiers(target)
        link = _page_of(ids, target) if ids else checked_url(target)
    if not ids:
        return await reader.read(link, deadline, fresh=fresh)
    if "arxiv" in ids:
        return await _read_preprint(engine, ids, link, deadline)
    return await _read_paper(engine, ids, link, deadline, is_link=is_link)


async def fill(engine: Engine, works: list[Work], deadline: float, *, fresh: bool = False) -> list[Work]:
    beyond = {work.id for work in [*filter(hides_its_page, works)][_MOST_STORIES:]}

    async def filled(work: Work) -> Work:
        if work.id in beyond:
            reason = (
                f"a search finds the pages of only {_MOST_STORIES} Google News results; read it by itself"
            )
            return replace(work, text_error=reason)
        if work.text:  # A provider's text must not pass for a PDF's.
            return replace(work, text=without_page_lines(work.text), text_error=None)
        try:
            return replace(work, text=(await read(engine, work, deadline, fresh=fresh)).text, text_error=None)
        except SourceError as error:
            return replace(work, text_error=str(error))

    return list(await asyncio.gather(*map(filled, works)))


async def work_for(engine: Engine, identifier: str, deadline: float) -> Work:
    if not (ids := _identifiers(identifier)):
        raise UsageError(f"expected a DOI, an arXiv id, a PMID or a PMCID, not {shorten(identifier, 80)!r}")
    return await _look_up(engine, ids, deadline)


async def _read_preprint(engine: Engine, ids: dict[str, str], link: str, deadline: float) -> Page:
    """The text needs no record, so the two are fetched side by side."""
    record = asyncio.create_task(_known(engine, ids, deadline))
    try:
        page = await engine.reader.read(link, deadline)
        work = await record
    finally:
        record.cancel()
    return replace(page, title=work.title, work=work) if work else page


async def _read_paper(
    engine: Engine, ids: dict[str, str], link: str, deadline: float, *, is_link: bool
) -> Page:
    known = await _known(engine, ids, deadline)
    work = known or as_work(link, "", ids=ids)
    try:
        return await engine.reader.read(work, deadline, named=link if is_link else None)
    except SourceError as error:
        if not work.snippet:
            raise
        note = f"[Incomplete: this is the abstract, and the paper could not be read: {error}]"
        return Page(
            url=work.url, title=work.title, text=f"{work.snippet}\n\n{note}", truncated=True, work=work
        )


async def _known(engine: Engine, ids: dict[str, str], deadline: float) -> Work | None:
    with suppress(SourceError, UsageError):
        return await _look_up(engine, ids, clock() + (deadline - clock()) * _LOOK_UP_SHARE)
    return None


async def _look_up(engine: Engine, ids: dict[str, str], deadline: float) -> Work:
    scheme = min(ids)
    name = f"{scheme}:{ids[scheme]}"
    report = await engine.search_until(deadline, name, {"kinds": ["paper"]})
    for work in report.results:
        if any(each.get(scheme) == ids[scheme] for each in (work.ids, *(own.ids for own in work.versions))):
            return work
    if failed := [each for each in report.outcomes if each.fell_short]:
        reasons = "; ".join(f"{each.source} {each.explanation}" for each in failed)
        raise SourceError("unavailable", f"could not look up {name} everywhere ({reasons})")
    if all(each.status == "skipped" for each in report.outcomes):
        raise SourceError("invalid_request", f"none of the configured sources can look up {name}")
    raise SourceError("invalid_request", f"no source has a record of {name}; check the identifier")


def _identifiers(text: str) -> dict[str, str]:
    """Those of the one paper that `text` names. A bare number can only be a PMID here."""
    if len(text) > _MAX_IDENTIFIER:
        return {}
    if text.strip().isdecimal():
        return clean_ids({"pmid": text})
    papers = ids_in_list(text.strip())
    if len(papers) > 1:
        raise UsageError(f"expected one paper, and this names {len(papers)}")
    return papers[0] if papers else {}


def _page_of(ids: dict[str, str], written: str) -> str:
    scheme = min(ids)
    if scheme == "doi":
        return doi_link(ids["doi"])
    return _PAGES[scheme].format(ids[scheme]) + (arxiv_version(written) if scheme == "arxiv" else "")
