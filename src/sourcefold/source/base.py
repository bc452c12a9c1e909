"""The class that every source extends."""

from collections.abc import Collection, Iterable, Sequence
from itertools import batched
from pathlib import Path
from typing import Any, ClassVar, Self

from msgspec import Struct

from sourcefold.model import Filter, Hit, Query
from sourcefold.model.jobs import Direction, Harvest, Links
from sourcefold.source.http import Response, status_error
from sourcefold.source.info import Harvesting, Info, Rate
from sourcefold.source.steps import Flow, Steps


class Options(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A source's own settings: what its `[sources.NAME]` table holds beside the common ones."""

    def relative_to(self, folder: Path) -> Self:
        """These options with any paths in them resolved against the configuration's folder."""
        return self


class Source:
    """The base class of every source. Set `info`, and write `search` as a generator.

    `search` does no I/O. It yields a `Request`, and the runtime sends it and resumes the generator with
    the `Response`; `yield from get(...)` and `post(...)` do both halves. Then it yields hits, best first:

        from msgspec import Struct
        from sourcefold.source import Flow, Hit, Info, Query, Source, get

        class Memo(Struct):
            title: str
            link: str

        class Memos(Source):
            info = Info(name="memos", kind="web", endpoint="https://memos.example/search")

            def search(self, query: Query) -> Flow:
                response = yield from get(self.endpoint, {"q": query.text, "count": query.page_size})
                for memo in response.json(list[Memo]):
                    yield Hit(title=memo.title, url=memo.link)

    It may yield, in any order and as often as it needs:

    - `Request`, `Document`, `Render` or `Call`, and is resumed with the result;
    - `Hit`, `Answer`, `Image`, or a `Shelf` of entries for the runtime to rank;
    - `Sent`, `Total`, `Note`, `Dropped`, `Truncated`, `Skipped` or `Accounting`, which describe the search;
    - `Pause`, to hold back further requests, or `Parallel`, to run several generators side by side.

    A request that fails, or whose response `check` rejects, raises `SourceError` at the `yield`, after any
    retries. Let it pass, or raise your own: this source then fails, and the other sources go on. Any other
    exception is reported as `internal`. Hits already yielded survive a failure and the deadline.

    The runtime owns the connections, deadline, retries, rate limits and cache. It removes the key from
    responses, and applies the filters that `upstream_filters` leaves out. One instance serves concurrent
    searches, and `search` may be resumed on another thread after a large reply, so keep state in local
    variables: not on `self`, nor in thread-locals.

    A source with settings declares a nested `Options` class, and `options: Options` for type checkers.
    `sourcefold.source.helpers` has paging and error tables; `sourcefold.testing.replay` runs a source.

    A source of papers may also offer `look_up`, `find_reference`, `links` and `harvest`. They follow the same
    protocol, and each is called only if the class attribute that names it is set.
    """

    info: ClassVar[Info]
    Options: ClassVar[type[Any]] = Options
    looks_up: ClassVar[tuple[str, ...]] = ()
    """The kinds of identifier that `look_up` takes, in order of preference."""
    batch_size: ClassVar[int] = 25
    """The most that it takes at once."""
    reads_references: ClassVar[bool] = False
    """It has `find_reference`."""
    graph: ClassVar[tuple[Direction, ...]] = ()
    """The directions in which `links` leads. The source must also have `look_up`, which finds the seeds."""
    harvesting: ClassVar[Harvesting | None] = None
    """Set if it has `harvest`."""

    def __init__(
        self,
        options: Any = None,
        *,
        endpoint: str | None = None,
        api_key: str | None = None,
        contact: str | None = None,
    ) -> None:
        self.options = self.Options() if options is None else options
        self.endpoint = endpoint or self.info.endpoint
        self.api_key = api_key
        self.contact = contact

    def search(self, query: Query) -> Flow:
        """Yield requests, and hits with the best first. The class docstring has the protocol."""
        raise NotImplementedError

    def look_up(self, scheme: str, values: tuple[str, ...]) -> Steps[list[Hit]]:
        """Return those of the works that the service has, in any order, each with its identifier."""
        raise NotImplementedError

    def batches(self, scheme: str, values: Sequence[str]) -> Iterable[tuple[str, ...]]:
        """`values` in the groups that `look_up` takes."""
        return batched(values, self.batch_size, strict=False)

    def find_reference(self, text: str) -> Flow:
        """Yield the few works that a whole entry of a reference list most resembles."""
        raise NotImplementedError

    def links(self, query: Query, job: Links) -> Flow:
        """Yield one page of hits, any `Total`, and `Next` if there are more. `query` has only the filters."""
        raise NotImplementedError

    def harvest(self, query: Query, job: Harvest) -> Flow:
        """Yield `Sent`, `Total`, one page of hits, and a `Next` for each page that it can now tell of.

        For a job that is `count_only`, the first two are enough.
        """
        raise NotImplementedError

    def harvest_cost(self, matches: int) -> str:
        """What fetching so many will take of an allowance, in words; nothing if it is free."""
        return ""

    def lacks(self) -> str | None:
        """A message that says which setting, other than a key, is missing and how to give it; or None."""
        return None

    def check(self, response: Response) -> None:
        """Raise `SourceError` if `response` reports a failure. The runtime retries transient ones."""
        if not 200 <= response.status < 300:
            raise status_error(response)

    def upstream_filters(self, query: Query) -> Collection[Filter]:
        """The filters that the service really applies to this query; the rest are applied locally."""
        return self.info.filters

    def rate(self) -> Rate:
        """The limits that hold for this key and contact."""
        return self.info.rate
