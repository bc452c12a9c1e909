"""Lists as they were shown, kept so that a further page, a reload or an export goes on from the same list.

A deeper search ranks everything again, and a repeat may be served by other sources. Neither can stand in.
"""

from itertools import batched

from msgspec import Struct
from msgspec.structs import replace
from starlette.requests import Request

from sourcefold.client.asynchronous import AsyncClient
from sourcefold.client.remote import MAX_RESULTS
from sourcefold.matching.merging import merge
from sourcefold.model import Found, Hit, Work
from sourcefold.model.works import Description
from sourcefold.report import Report
from sourcefold.runtime.cache import Cache
from sourcefold.text.secrets import fingerprint

PAGE_SIZE = 20
LAST_PAGE = MAX_RESULTS // PAGE_SIZE

_LIFETIME = 12 * 3600.0
# One application may ask for many people, so its latest list of a search must not stand in for long.
_LIFETIME_AS_LATEST = 1800.0


class Listing(Struct, frozen=True):
    account: Report
    """The latest search, without its results."""
    pages: list[list[Work]]
    has_more: bool

    @classmethod
    def of(cls, report: Report) -> Listing:
        return cls(_account(report), _paged(report.results), _is_full(report))

    @property
    def works(self) -> list[Work]:
        return [work for page in self.pages for work in page]

    @property
    def report(self) -> Report:
        return replace(self.account, results=self.works)

    def up_to(self, page: int) -> Listing:
        return replace(self, pages=self.pages[:page], has_more=self.has_more or page < len(self.pages))

    def reaches(self, page: int) -> bool:
        return page <= len(self.pages) or not self.has_more

    def deepened(self, report: Report, page: int) -> Listing:
        """With the best works of a deeper search that are not yet shown, as further pages up to `page`."""
        added = _paged(_unseen(self.works, report.results))
        # Where sources failed, another try may bring more.
        has_more = _is_full(report) if added else report.status in ("partial", "failed")
        return Listing(_later_account(report), self.pages + added, has_more).up_to(page)

    def completed(self, report: Report) -> Listing:
        """A list that was shown before every source had answered, with the late works after it."""
        latest = {name: work for work in report.results for name in names_of(work)}
        shown = {(known := latest.get(work.id, work)).id: known for work in self.works}
        works = [*shown.values(), *_unseen(self.works, report.results)]
        return Listing(_later_account(report), [works], _is_full(report))


class Listings:
    """They go where the cache goes. With the cache off, they stay in the worker's memory."""

    def __init__(self, client: AsyncClient, run_id: str) -> None:
        self._client = client
        self._run_id = run_id
        self._cache: Cache | None = None

    async def recall(self, search: object, caller: str, name: str = "") -> Listing | None:
        """`search` is what was asked, and `name` tells its lists apart. The caller's latest has no name."""
        kept = await self._kept().get(self._key(search, caller, name), Listing)
        return kept.value if kept and kept.age < _lifetime(name) else None

    def keep(self, listing: Listing, search: object, caller: str, name: str = "") -> None:
        self._kept().put(self._key(search, caller, name), listing, _lifetime(name))

    def _key(self, search: object, caller: str, name: str) -> str:
        # Another server that uses the same store may have other sources, or private ones.
        return f"listing:{fingerprint(search, name or (self._run_id, caller))}"

    def _kept(self) -> Cache:
        resources = self._client.engine.resources
        self._cache = self._cache or resources.cache or Cache(None, resources.background)
        return self._cache


def caller_of(request: Request) -> str:
    """What tells callers apart in a protocol that has no sessions. It grants nothing, so it may be untrue."""
    forwarded = request.headers.get("x-forwarded-for", "").partition(",")[0]
    address = forwarded or (request.client.host if request.client else "")
    return f"{address} {request.headers.get('user-agent', '')}"


def depth(kept: Listing | None, page: int) -> int:
    """The limit of a search that would fill the pages up to `page`."""
    shown, pages = (len(kept.works), len(kept.pages)) if kept else (0, 0)
    return min(shown + (page - pages) * PAGE_SIZE, MAX_RESULTS)


def names_of(work: Work) -> tuple[str, ...]:
    return (work.id, *work.aliases)


def _lifetime(name: str) -> float:
    return _LIFETIME if name else _LIFETIME_AS_LATEST


def _account(report: Report) -> Report:
    return replace(report, results=[], receipt=None)


def _later_account(report: Report) -> Report:
    """The list has the works of an earlier search, even if this one gave none."""
    return replace(_account(report), status="partial" if report.status in ("partial", "failed") else "ok")


def _paged(works: list[Work]) -> list[list[Work]]:
    return [list(page) for page in batched(works, PAGE_SIZE, strict=False)]


def _is_full(report: Report) -> bool:
    return report.query.limit <= len(report.results) < MAX_RESULTS


def _unseen(shown: list[Work], found: list[Work]) -> list[Work]:
    shown_names, found_names = ({name for work in each for name in names_of(work)} for each in (shown, found))
    new = [work for work in found if shown_names.isdisjoint(names_of(work))]
    # A work that seems to have gone may be back from another source, as the article of a preprint.
    if not (gone := [work for work in shown if found_names.isdisjoint(names_of(work))]):
        return new
    hits = [Found(_as_hit(work), "", rank, "") for rank, work in enumerate(new + gone)]
    repeats = {index for _, indexes in merge(hits) if max(indexes) >= len(new) for index in indexes}
    return [work for index, work in enumerate(new) if index not in repeats]


def _as_hit(work: Work) -> Hit:
    return Hit(**{field: getattr(work, field) for field in Description.__struct_fields__})
