"""OpenAlex's works search: https://developers.openalex.org"""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import ceil

from msgspec import Raw, Struct

from sourcefold.adapters.openalex_query import AUTHOR, searches
from sourcefold.adapters.openalex_records import FIELDS, TYPES, Record, papers_in, to_hit
from sourcefold.source import (
    Accounting,
    Flow,
    Harvest,
    Harvesting,
    Hit,
    Info,
    Key,
    Links,
    Next,
    Pause,
    Query,
    Rate,
    Response,
    Sent,
    SourceError,
    Steps,
    Total,
    decode_each,
    get,
    status_error,
)
from sourcefold.source.helpers.date_filters import day
from sourcefold.source.helpers.identifier_lookup import (
    ARXIV_DOI_PREFIX,
    Catalogue,
    fitting,
    is_missing_record,
    url_under,
)
from sourcefold.source.helpers.json_api import bearer
from sourcefold.source.helpers.paging import Page, Position, matching, paged, ran_out_of_time
from sourcefold.source.helpers.paper_records import (
    filter_list,
    with_parameters,
)
from sourcefold.source.helpers.replies import present

_MAX_UNTHROTTLED_OPERATORS = 5
_BUDGET_SPENT = re.compile(rb'insufficient budget|"daily_budget"', re.I)
_SEARCH_COST_USD = 0.001
_LARGEST_PAGE = 100
# A URL may have 8,190 bytes, and the other parameters need some.
_BATCH_CHARS = 7300
_HOW_TO_SET_A_KEY = (
    "get one at https://openalex.org/settings/api, set OPENALEX_API_KEY, "
    'and put `api_key_env = "OPENALEX_API_KEY"` under [sources.openalex]'
)


class _Meta(Struct):
    count: int
    next_cursor: str | None = None
    cost_usd: float | None = None
    timed_out: bool | None = None


class _Reply(Struct):
    meta: _Meta
    results: list[Raw]


class OpenAlex(Catalogue):
    info = Info(
        name="openalex",
        kind="paper",
        summary="Scholarly works in every field, with citations, open-access links and retractions",
        terms_of_use="About 100 searches a day without a key and 1,000 with a free one. The data is CC0.",
        endpoint="https://api.openalex.org/works",
        key=Key(("OPENALEX_API_KEY",), required=False),
        billing="request",
        rate=Rate(min_interval=1 / 10),
        filters=("since", "until", "language", "types", "open_access"),
        reads_operators=True,
        cache_ttl=6 * 3600,
    )
    looks_up = ("arxiv", "doi", "pmid")
    batch_size = 100
    graph = filtered_graph = ("references", "citations")
    harvesting = Harvesting()

    def rate(self) -> Rate:
        return Rate(min_interval=1 / 30) if self.api_key else self.info.rate

    def find(self, query: Query) -> Flow:
        if not (sent := (yield from searches(query))):
            return
        yield Sent(sent.text)
        params = {**sent.values, "select": f"{FIELDS},relevance_score"}
        filters = {**_filters(query), AUTHOR: params.pop(AUTHOR, None)}
        if query.newest_first:
            params |= {"select": FIELDS, "sort": "publication_date:desc"}
            # Some works are dated years ahead.
            filters["to_publication_date"] = day(query.until or query.now)
        costs: list[float] = []

        def fetch(at: Position) -> Steps[Page]:
            paging = {"filter": filter_list(filters), "per_page": at.size, "page": at.number}
            reply = yield from self._list({**params, **paging})
            yield from self._pause_after(sent.text)
            if reply.meta.cost_usd is not None:
                costs.append(reply.meta.cost_usd)
                yield Accounting(usage={"cost_usd": round(sum(costs), 6)})
            # A search that ran out of time has counted only the matches that it reached.
            yield Total(None if reply.meta.timed_out else reply.meta.count)
            hits = yield from papers_in(reply.results)
            return Page(hits, at.has_next(len(reply.results), reply.meta.count))

        yield from paged(query, fetch, sent.checked)

    def look_up(self, scheme: str, values: tuple[str, ...]) -> Steps[list[Hit]]:
        if scheme != "arxiv" and len(values) == 1:  # This route is free.
            response = yield from self._get(
                url_under(self.endpoint, f"{scheme}:{values[0]}"), {"select": FIELDS}
            )
            return [] if response.status == 404 else [to_hit(response.json(Record))]
        wanted = [f'"{value}"' if "," in value else value for value in values]
        if scheme == "arxiv":
            # A published preprint loses its arXiv DOI here, but keeps its page as a location.
            homes = ("http://arxiv.org/abs/", "https://arxiv.org/abs/", f"https://doi.org/{ARXIV_DOI_PREFIX}")
            scheme, wanted = (
                "locations.landing_page_url",
                [home + value for value in values for home in homes],
            )
        size = _LARGEST_PAGE if len(values) > 1 else None
        params = {"filter": f"{scheme}:{'|'.join(wanted)}", "select": FIELDS, "per_page": size}
        return [*map(to_hit, (yield from decode_each((yield from self._list(params)).results, Record)))]

    def batches(self, scheme: str, values: Sequence[str]) -> Iterable[tuple[str, ...]]:
        # An arXiv id takes three of the filter's values.
        return fitting(values, self.batch_size // 3 if scheme == "arxiv" else self.batch_size, _BATCH_CHARS)

    def links(self, query: Query, job: Links) -> Flow:
        # The names read backwards: `cited_by` keeps the works that the seed cites.
        name = "cited_by" if job.direction == "references" else "cites"
        filters = filter_list({name: job.seed.extra["openalex_id"].rpartition("/")[2], **_filters(query)})
        yield Sent(f"filter={filters}")
        yield from (yield from self._page({"filter": filters}, min(job.size, _LARGEST_PAGE), job.cursor))

    def harvest(self, query: Query, job: Harvest) -> Flow:
        if not (sent := (yield from searches(query))):
            return
        params: dict[str, str | None] = {**sent.values}
        params["filter"] = filter_list({**_filters(query), AUTHOR: params.pop(AUTHOR, None)})
        yield Sent(with_parameters(sent.text, filter=filter_list(_filters(query))))
        if not job.count_only:
            yield from matching(
                query, (yield from self._page(params, _LARGEST_PAGE, job.cursor)), sent.checked
            )
        elif not (meta := (yield from self._list({**params, "select": "id", "per_page": 1})).meta).timed_out:
            yield Total(meta.count)
        yield from self._pause_after(sent.text)

    def harvest_cost(self, matches: int) -> str:
        searches = ceil(matches / _LARGEST_PAGE)
        daily, holder = (1000, "with a free key") if self.api_key else (100, "without a key")
        cost = f"${searches * _SEARCH_COST_USD:.3f}: {searches:,} of the {daily:,} searches a day {holder}"
        if searches >= daily and not self.api_key:
            cost += ", so it will have to go on another day, or with a free key"
        return f"fetching costs {cost}"

    def check(self, response: Response) -> None:
        if response.status == 429 and _BUDGET_SPENT.search(response.body):
            more = f"a free key gives ten times as much: {_HOW_TO_SET_A_KEY}"
            advice = "wait for midnight UTC" if self.api_key else more
            wait = response.retry_after or _number(response, "x-ratelimit-reset")
            raise SourceError("quota", f"OpenAlex's daily allowance is used up; {advice}", retry_after=wait)
        if response.status in (429, 503) and not self.api_key:
            refusal = f"HTTP {response.status}: OpenAlex turns away callers without a key when it is busy"
            message = f"{refusal}; a free key cures this: {_HOW_TO_SET_A_KEY}"
            raise SourceError(status_error(response).kind, message, retry_after=response.retry_after)
        if not is_missing_record(response, self.endpoint):
            super().check(response)

    def _page(self, params: Mapping[str, object], size: int, cursor: str | None) -> Steps[list[Hit]]:
        reply = yield from self._list({**params, "select": FIELDS, "per_page": size, "cursor": cursor or "*"})
        yield Total(None if reply.meta.timed_out else reply.meta.count)
        yield Accounting(usage=present(cost_usd=reply.meta.cost_usd))
        # The only page may carry a cursor too, which leads to an empty page that is billed.
        if reply.meta.next_cursor and reply.results and len(reply.results) < reply.meta.count:
            yield Next(reply.meta.next_cursor)
        return (yield from papers_in(reply.results))

    def _pause_after(self, text: str) -> Steps[None]:
        if sum(word in ("AND", "OR", "NOT") for word in text.split()) > _MAX_UNTHROTTLED_OPERATORS:
            yield Pause(1 / 5 if self.api_key else 1)

    def _list(self, params: Mapping[str, object]) -> Steps[_Reply]:
        # Lists leave out retracted and withdrawn works unless they are asked for.
        reply = (yield from self._get(self.endpoint, {**params, "include_pulled": True})).json(_Reply)
        if reply.meta.timed_out:
            yield ran_out_of_time("OpenAlex")
        return reply

    def _get(self, url: str, params: Mapping[str, object]) -> Steps[Response]:
        response = yield from get(url, params, headers=bearer(self.api_key))
        # Pause only without a key: a key may have prepaid credit beyond the daily allowance.
        if not self.api_key and _is_spent(response) and (reset := _number(response, "x-ratelimit-reset")):
            yield Pause(reset)
        return response


def _filters(query: Query) -> dict[str, str | None]:
    return {
        "from_publication_date": day(query.since),
        "to_publication_date": day(query.until),
        "language": query.language,
        "type": "|".join(name for name, ours in TYPES.items() if name and {name, ours} & {*query.types}),
        "is_oa": "true" * query.open_access,
    }


def _is_spent(response: Response) -> bool:
    dollars = _number(response, "x-ratelimit-remaining-usd")
    return _number(response, "x-ratelimit-remaining") == 0 if dollars is None else dollars < _SEARCH_COST_USD


def _number(response: Response, header: str) -> float | None:
    value = response.headers.get(header, "").strip()
    return float(value) if re.fullmatch(r"\d{1,5}(\.\d+)?", value, re.A) else None
