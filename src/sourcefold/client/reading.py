"""Reading many targets, each of which fails alone, cutting a page to what was asked, and citing it."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from itertools import islice

from msgspec.structs import replace

from sourcefold.engine.core import Engine
from sourcefold.evidence.navigation import navigate, wants_block
from sourcefold.model import Failure, MissingExtra, Page, SourceError, UsageError, Work
from sourcefold.model.navigation import Navigation
from sourcefold.reading.copies import arxiv_version
from sourcefold.runtime.tasks import in_thread
from sourcefold.text.cleaning import visible
from sourcefold.text.identifiers import ids_in_query
from sourcefold.text.markdown import PAGE_LINE
from sourcefold.text.secrets import without_userinfo
from sourcefold.text.urls import host, is_web

MAX_TARGETS = 10_000

# More would spend their timeouts in the queue for a host, or for the processes that extract the text.
_AT_ONCE, _AT_ONCE_FOR_A_HOST = 16, 4
_QUICK_CHARS = 50_000


async def whole_page(engine: Engine, target: str | Work, asked: Navigation, deadline: float) -> Page:
    page = await engine.read(target, deadline)
    preprint = page.work and page.work.ids.get("arxiv")
    if preprint and asked.get("pages") and not PAGE_LINE.match(page.text):
        # Only the PDF has pages.
        link = f"https://arxiv.org/pdf/{preprint}{arxiv_version(page.url)}"
        page = replace(await engine.read(link, deadline), work=page.work)
    if not (isinstance(target, Work) and target.text):
        return page
    # A search has read it already, and its closing note is all that tells of a cut.
    return replace(page, truncated=page.text.rpartition("\n")[2].startswith("[Incomplete: "))


async def navigated(page: Page, asked: Navigation) -> Page:
    if len(page.text) > _QUICK_CHARS or wants_block(asked):
        return await in_thread(navigate, page, asked)
    return navigate(page, asked)


async def citable(engine: Engine, target: str, deadline: float) -> Page:
    """A page with the `work` that a link or an identifier names. A paper's record needs no text."""
    if ids_in_query(target) or not is_web(target):
        try:
            work = await engine.work_for(target, deadline)
            return Page(url=work.url, title=work.title, text="", work=work)
        except SourceError:
            if not is_web(target):
                raise
    return await engine.read(target, deadline)


async def read_each[T: str | Work](targets: Iterable[T], read: Callable[[T], Awaitable[Page]]) -> list[Page]:
    if isinstance(targets, str | bytes) or not isinstance(targets, Iterable):
        raise UsageError(f"targets must be a list, not {type(targets).__name__}")
    if len(targets := list(islice(targets, MAX_TARGETS + 1))) > MAX_TARGETS:
        raise UsageError(f"there are more than {MAX_TARGETS:,} targets; split the batch")
    slots = asyncio.Semaphore(_AT_ONCE)
    hosts: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_AT_ONCE_FOR_A_HOST))

    async def page(target: T) -> Page:
        work = target if isinstance(target, Work) else None
        url = work.url if work else visible(str(target))
        try:
            async with hosts[host(url)], slots:
                return await read(target)
        except MissingExtra:
            raise
        except SourceError as error:
            failure = error.failure
        except UsageError as error:
            failure = Failure("invalid_request", str(error))
        return Page(
            url=without_userinfo(url), title=work.title if work else "", text="", work=work, error=failure
        )

    return await asyncio.gather(*map(page, targets))
