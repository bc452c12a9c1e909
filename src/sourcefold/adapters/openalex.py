"""OpenAlex's works search: https://developers.openalex.org"""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import ceil

from msgspec import Raw, Struct

from sourcefold.adapters.openalex_query import AUTHOR, searches
from sourcefold.source import (
    Accounting,
    Author,
    Dropped,
    Flow,
    Harvest,
    Harvesting,
    Hit,
    Info,
    Key,
    Links,
    Next,
    PaperType,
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
    plain,
    status_error,
    words,
)
from sourcefold.source.helpers.date_filters import day
from sourcefold.source.helpers.identifier_lookup import (
    ARXIV_DOI_PREFIX,
    Catalogue,
    clean_ids,
    fitting,
    ids_in_url,
    is_missing_record,
    url_under,
)
from sourcefold.source.helpers.json_api import bearer
from sourcefold.source.helpers.paging import Page, Position, matching, paged, ran_out_of_time
from sourcefold.source.helpers.paper_records import (
    filter_list,
    other_dois,
    paper_url,
    plain_abstract,
    plain_title,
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
_NOT_PAPERS = ("peer-review", "supplementary-materials", "paratext", "grant")
_NOT_AUTHORS = {"editor", "translator"}
_TYPES: dict[str | None, PaperType] = {
    "article": "article",
    "review": "article",
    "letter": "article",
    "editorial": "article",
    "book-review": "article",
    "data-paper": "article",
    "software-paper": "article",
    "erratum": "article",
    "retraction": "article",
    "preprint": "preprint",
    "conference-paper": "conference",
    "conference-abstract": "conference",
    "book-chapter": "chapter",
    "reference-entry": "chapter",
    "book": "book",
    "dissertation": "thesis",
    "report": "report",
    "standard": "report",
    "dataset": "dataset",
}


class _Named(Struct, frozen=True):
    display_name: str | None = None
    orcid: str | None = None
    type: str | None = None
    host_organization_name: str | None = None


class _Authorship(Struct):
    author: _Named | None = None
    raw_author_name: str | None = None
    contributor_roles: list[_Named] | None = None

    @property
    def roles(self) -> set[str]:
        return {(role.display_name or "").lower() for role in self.contributor_roles or ()}


class _Location(Struct):
    landing_page_url: str | None = None
    source: _Named | None = None
    raw_source_name: str | None = None
    raw_type: str | None = None


class _OpenAccess(Struct):
    oa_url: str | None = None


class _Work(Struct):
    id: str
    doi: str | None = None
    ids: dict[str, str | int | None] | None = None
    title: str | None = None
    abstract_inverted_index: dict[str, list[int]] | None = None
    authorships: list[_Authorship] | None = None
    publication_date: str | None = None
    primary_location: _Location | None = None
    locations: list[_Location] | None = None
    biblio: dict[str, str | None] | None = None
    type: str | None = None
    language: str | None = None
    keywords: list[_Named] | None = None
    is_retracted: bool | None = None
    is_pulled: bool | None = None
    """Retracted, withdrawn or removed."""
    cited_by_count: int | None = None
    open_access: _OpenAccess | None = None
    relevance_score: float | None = None


class _Meta(Struct):
    count: int
    next_cursor: str | None = None
    cost_usd: float | None = None
    timed_out: bool | None = None


class _Reply(Struct):
    meta: _Meta
    results: list[Raw]


_FIELDS = ",".join(name for name in _Work.__struct_fields__ if name != "relevance_score")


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
        params = {**sent.values, "select": f"{_FIELDS},relevance_score"}
        filters = {**_filters(query), AUTHOR: params.pop(AUTHOR, None)}
        if query.newest_first:
            params |= {"select": _FIELDS, "sort": "publication_date:desc"}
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
            hits = yield from _papers(reply.results)
            return Page(hits, at.has_next(len(reply.results), reply.meta.count))

        yield from paged(query, fetch, sent.checked)

    def look_up(self, scheme: str, values: tuple[str, ...]) -> Steps[list[Hit]]:
        if scheme != "arxiv" and len(values) == 1:  # This route is free.
            response = yield from self._get(
                url_under(self.endpoint, f"{scheme}:{values[0]}"), {"select": _FIELDS}
            )
            return [] if response.status == 404 else [_to_hit(response.json(_Work))]
        wanted = [f'"{value}"' if "," in value else value for value in values]
        if scheme == "arxiv":
            # A published preprint loses its arXiv DOI here, but keeps its page as a location.
            homes = ("http://arxiv.org/abs/", "https://arxiv.org/abs/", f"https://doi.org/{ARXIV_DOI_PREFIX}")
            scheme, wanted = (
                "locations.landing_page_url",
                [home + value for value in values for home in homes],
            )
        size = _LARGEST_PAGE if len(values) > 1 else None
        params = {"filter": f"{scheme}:{'|'.join(wanted)}", "select": _FIELDS, "per_page": size}
        return [*map(_to_hit, (yield from decode_each((yield from self._list(params)).results, _Work)))]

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
        reply = yield from self._list(
            {**params, "select": _FIELDS, "per_page": size, "cursor": cursor or "*"}
        )
        yield Total(None if reply.meta.timed_out else reply.meta.count)
        yield Accounting(usage=present(cost_usd=reply.meta.cost_usd))
        # The only page may carry a cursor too, which leads to an empty page that is billed.
        if reply.meta.next_cursor and reply.results and len(reply.results) < reply.meta.count:
            yield Next(reply.meta.next_cursor)
        return (yield from _papers(reply.results))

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
        "type": "|".join(name for name, ours in _TYPES.items() if name and {name, ours} & {*query.types}),
        "is_oa": "true" * query.open_access,
    }


def _is_spent(response: Response) -> bool:
    dollars = _number(response, "x-ratelimit-remaining-usd")
    return _number(response, "x-ratelimit-remaining") == 0 if dollars is None else dollars < _SEARCH_COST_USD


def _number(response: Response, header: str) -> float | None:
    value = response.headers.get(header, "").strip()
    return float(value) if re.fullmatch(r"\d{1,5}(\.\d+)?", value, re.A) else None


def _papers(results: list[Raw]) -> Steps[list[Hit]]:
    works = yield from decode_each(results, _Work)
    papers = [_to_hit(work) for work in works if work.type not in _NOT_PAPERS]
    yield Dropped("not_a_paper", len(works) - len(papers))
    return papers


def _to_hit(work: _Work) -> Hit:
    location, biblio = work.primary_location or _Location(), work.biblio or {}
    copies = [clean_ids(ids_in_url(each.landing_page_url or "")) for each in work.locations or ()]
    ids = {
        name: str(value) for name, value in (work.ids or {}).items() if value and name in ("pmid", "pmcid")
    }
    # Two arXiv ids mean that OpenAlex has folded two papers into one record.
    if len(arxiv_ids := {copy["arxiv"] for copy in copies if "arxiv" in copy}) == 1:
        ids["arxiv"] = arxiv_ids.pop()
    ids |= present(doi=work.doi)
    kind = _TYPES.get(work.type)
    if kind == "article" and location.raw_type == "proceedings-article":
        kind = "conference"
    elif work.type == "conference-abstract" and location.raw_type == "journal-article":
        kind = "article"
    source, people = location.source or _Named(), work.authorships or ()
    venue, series = _containers(location, kind)
    pages = dict.fromkeys(filter(None, (biblio.get("first_page"), biblio.get("last_page"))))
    return Hit(
        title=plain_title(work.title),
        url=paper_url(ids) or location.landing_page_url or work.id,
        snippet=_abstract(work.abstract_inverted_index or {}),
        authors=tuple(_to_author(each) for each in people if not each.roles or each.roles - _NOT_AUTHORS),
        # A work of which only the year is known is filed under 1 January.
        published=work.publication_date and work.publication_date.removesuffix("-01-01"),
        venue=venue,
        volume=biblio.get("volume"),
        issue=biblio.get("issue"),
        pages="-".join(pages),
        editors=tuple(_to_author(each) for each in people if "editor" in each.roles),
        # The organisation that hosts a repository is not the publisher of its works.
        publisher=plain(source.host_organization_name) if source.type != "repository" else None,
        series=series,
        type=kind,
        is_review=work.type == "review",
        language=work.language,
        tags=tuple(keyword.display_name or "" for keyword in work.keywords or ()),
        retracted=work.is_pulled or work.is_retracted,
        citations=work.cited_by_count,
        open_access_url=work.open_access.oa_url if work.open_access else None,
        ids=ids,
        score=work.relevance_score,
        related_dois=other_dois((copy["doi"] for copy in copies if "doi" in copy), work.doi),
        extra={"openalex_id": work.id},
    )


def _containers(location: _Location, kind: PaperType | None) -> tuple[str | None, str | None]:
    """The venue and the series. A chapter's source is a series or a shop; its raw name may be the book."""
    source = location.source or _Named()
    name, raw_name = plain_title(source.display_name), plain_title(location.raw_source_name)
    series = name if source.type == "book series" and kind != "article" else None
    if kind == "book":
        return None, series
    if series or source.type == "ebook platform":
        return (raw_name if raw_name.lower() != name.lower() else None), series
    return name or raw_name, None


def _to_author(authorship: _Authorship) -> Author:
    author, byline = authorship.author or _Named(), plain(authorship.raw_author_name)
    name = plain(author.display_name) or byline
    if author.type == "organization":
        return Author(name, author.orcid, organisation=True)
    # OpenAlex has no fields for the parts, but a byline that puts the family name first shows them.
    family, comma, _ = byline.partition(", ")
    parts, size = name.split(), len(family.split())
    if (
        comma
        and 0 < size < len(parts)
        and "," not in name
        and words(" ".join(parts[-size:])) == words(family)
    ):
        return Author.person(" ".join(parts[-size:]), " ".join(parts[:-size]), id=author.orcid)
    return Author(name, author.orcid)


def _abstract(positions: dict[str, list[int]]) -> str:
    placed = sorted((place, word) for word, places in positions.items() for place in places)
    return plain_abstract(" ".join(word for _, word in placed))
