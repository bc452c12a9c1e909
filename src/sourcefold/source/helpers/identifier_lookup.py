"""The base of sources that search by keyword, and may look a work up by its identifier."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import ClassVar
from urllib.parse import quote, urlsplit

from sourcefold.source import (
    Direction,
    Filter,
    Flow,
    Hit,
    Links,
    Note,
    Query,
    Response,
    Sent,
    Skipped,
    Source,
)
from sourcefold.text.identifiers import ARXIV_DOI_PREFIX as ARXIV_DOI_PREFIX
from sourcefold.text.identifiers import clean_ids as clean_ids
from sourcefold.text.identifiers import ids_in_url as ids_in_url

_ID_NAMES = {"arxiv": "an arXiv id", "doi": "a DOI", "pmid": "a PMID", "pmcid": "a PMCID"}
_CHARS_AROUND_A_VALUE = len("%2Cdoi%3A")


class Catalogue(Source):
    type_filters: ClassVar[Mapping[str, str]] = {}
    """Where the service can filter by only some types: each of its filters, and the type that it keeps."""

    filtered_graph: ClassVar[tuple[Direction, ...]] = ()
    """The directions in which `links` applies the filters, as a search does."""

    def find(self, query: Query) -> Flow:
        raise NotImplementedError

    def search(self, query: Query) -> Flow:
        if not query.terms.ids:
            yield from self.find(query)
            return
        asked: dict[str, list[str]] = {}
        others: dict[str, None] = {}
        for ids in map(dict, query.terms.ids):
            if scheme := next((scheme for scheme in self.looks_up if scheme in ids), None):
                asked.setdefault(scheme, []).append(ids[scheme])
            else:
                others[_ID_NAMES[min(ids)]] = None
        if others:
            yield (Note if asked else Skipped)(f"{self.info.name} cannot look up {' or '.join(others)}")
        yield Sent(" ".join(f"{scheme}:{value}" for scheme, values in asked.items() for value in values))
        missing = []
        for scheme, values in asked.items():
            for batch in self.batches(scheme, values):
                hits = yield from self.look_up(scheme, batch)
                found = [clean_ids(hit.ids).get(scheme) for hit in hits]
                places = [batch.index(value) if value in batch else len(batch) for value in found]
                yield from (hits[at] for at in sorted(range(len(hits)), key=places.__getitem__))
                missing += [value for value in batch if value not in found] if len(hits) < len(batch) else []
        if missing and len(query.terms.ids) > 1:
            yield Note(f"it has no record of {', '.join(missing)}")

    def upstream_filters(self, query: Query) -> Collection[Filter]:
        if query.terms.ids or (
            isinstance(query.job, Links) and query.job.direction not in self.filtered_graph
        ):
            return ()
        lacks_a_type = self.type_filters and not self.filters_for(query.types)
        return [name for name in self.info.filters if name != "types" or not lacks_a_type]

    def filters_for(self, types: Collection[str]) -> list[str]:
        """The service's filters for all of `types`, or none if it lacks one."""
        known = self.type_filters
        return [name for name in known if known[name] in types] if set(types) <= {*known.values()} else []


def fitting(values: Iterable[str], most: int, chars: int) -> Iterator[tuple[str, ...]]:
    """`values` in batches of at most `most`, each of which takes at most about `chars` in an address."""
    batch: list[str] = []
    length = 0
    for value in values:
        own = len(quote(value, safe="")) + _CHARS_AROUND_A_VALUE
        if batch and (len(batch) == most or length + own > chars):
            yield tuple(batch)
            batch, length = [], 0
        batch.append(value)
        length += own
    if batch:
        yield tuple(batch)


def carrying(scheme: str, values: Collection[str], hits: Iterable[Hit]) -> list[Hit]:
    """The hits that have one of these identifiers. A search for one also finds works with similar ones."""
    return [hit for hit in hits if clean_ids(hit.ids).get(scheme) in values]


def url_under(folder: str, name: str) -> str:
    """The address of `name` in `folder`. A DOI may hold any character, even `#` and `/../`."""
    parts = urlsplit(folder)
    escaped = quote(name, safe="/:").replace("/.", "%2F.")
    return parts._replace(path=f"{parts.path.rstrip('/')}/{escaped}").geturl()


def is_missing_record(response: Response, endpoint: str) -> bool:
    """Whether a look-up got a 404, meaning no such work. A 404 from `endpoint` means a wrong address."""
    route, search_route = (urlsplit(url).path.rstrip("/") for url in (response.url, endpoint))
    return response.status == 404 and route != search_route
