"""What the dialects of search-and-scrape services share: their requests, and our client behind them."""

import re
from functools import cache

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request

from sourcefold.client.asynchronous import AsyncClient
from sourcefold.evidence.explaining import stopped_early
from sourcefold.formats.wording import troubles
from sourcefold.model import UsageError
from sourcefold.query.arguments import Criteria
from sourcefold.report import Report
from sourcefold.server.parameters import Parameters
from sourcefold.server.showing import readable_first

# Hits beyond those asked for, which can take the place of any without a snippet.
_SPARE_HITS = 5
_BARE_ADDRESS = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}(?:[/?#]|\Z)", re.I)
# Usual names that the time zone database writes otherwise.
_COUNTRIES = {
    "central african republic": "CF",
    "congo": "CG",
    "czechia": "CZ",
    "north korea": "KP",
    "samoa": "WS",
    "south korea": "KR",
    "türkiye": "TR",
    "united kingdom": "GB",
    "usa": "US",
}


class Backend:
    def __init__(self, client: AsyncClient, parameters: Parameters) -> None:
        self.client = client
        self._parameters = parameters

    async def search(
        self, query: str, count: int, criteria: Criteria, *, news: bool = False, timeout: float | None = None
    ) -> Report:
        """Up to `count` hits, the readable first. Raises for a failure, which clients would take for none."""
        wanted: Criteria = (
            {"kinds": "news"}
            if news and "news" in self._parameters.kinds
            else self._parameters.for_readers(query)
        )
        limit = count if criteria.get("full_text") else count + _SPARE_HITS
        criteria = criteria | wanted | {"limit": limit}
        report = await self.client.search(query, **criteria, timeout=self.seconds(timeout))
        if report.status == "failed" and not stopped_early(report.status, report.outcomes):
            causes = troubles(report.outcomes) or [f"{o.source}: {o.explanation}" for o in report.outcomes]
            raise HTTPException(502, f"the search failed: {'; '.join(causes)}")
        return msgspec.structs.replace(report, results=readable_first(report.results)[:count])

    def seconds(self, timeout: float | None) -> float:
        """A caller can only shorten the server's timeout."""
        own = self.client.settings.timeout
        return own if timeout is None else min(own, just_before(timeout))


def just_before(timeout: float) -> float:
    """Some callers hang up when their timeout ends, so the answer has to leave sooner."""
    return max(timeout - 0.5, timeout * 0.8)


async def body[R](request: Request, shape: type[R]) -> R:
    """Unknown fields are ignored, and null is the same as absent."""
    try:
        given = msgspec.json.decode((await request.body()).decode("utf-8-sig"), type=dict[str, object])
        present = {name: value for name, value in given.items() if value is not None}
        return msgspec.convert(present, shape, strict=False)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise UsageError(f"bad request body: {error}") from None


def with_scheme(url: str) -> str:
    return f"https://{url.strip()}" if _BARE_ADDRESS.match(url.strip()) else url


def region(country: str) -> str:
    """The code of a country, given that or its English name."""
    if len(name := country.strip().lower()) in (0, 2):
        return name
    if code := _country_codes().get(name):
        return code
    raise UsageError(f"country {country!r} is not a name such as germany or a code such as DE")


@cache
def _country_codes() -> dict[str, str]:
    from pytz import country_names  # type: ignore[import-untyped]

    names = {name.lower().replace("&", "and"): code for code, name in country_names.items()}
    # "Myanmar (Burma)" goes by its first name, but "Korea (North)" must not stand for Korea.
    short = {name.partition(" (")[0]: code for name, code in names.items() if not name.startswith("korea")}
    return names | short | _COUNTRIES
