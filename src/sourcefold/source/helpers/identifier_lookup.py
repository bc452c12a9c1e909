"""The base of sources that search by keyword, and may look a work up by its identifier."""

from collections.abc import Collection, Iterable
from typing import ClassVar
from urllib.parse import quote, urlsplit

from sourcefold.source import Filter, Flow, Hit, Query, Response, Sent, Skipped, Source
from sourcefold.text.identifiers import ARXIV_DOI_PREFIX as ARXIV_DOI_PREFIX
from sourcefold.text.identifiers import clean_ids as clean_ids
from sourcefold.text.identifiers import ids_in_query
from sourcefold.text.identifiers import ids_in_url as ids_in_url

_ID_NAMES = {"arxiv": "an arXiv id", "doi": "a DOI"}


class Catalogue(Source):
    looks_up: ClassVar[tuple[str, ...]] = ()
    """The kinds of identifier that `look_up` takes, in order of preference."""

    def find(self, query: Query) -> Flow:
        raise NotImplementedError

    def look_up(self, scheme: str, value: str) -> Flow:
        """Yield the work, or nothing if the service does not have it."""
        raise NotImplementedError

    def search(self, query: Query) -> Flow:
        if not (ids := ids_in_query(query.text)):
            yield from self.find(query)
        elif scheme := next((scheme for scheme in self.looks_up if scheme in ids), None):
            yield Sent(f"{scheme}:{ids[scheme]}")
            yield from self.look_up(scheme, ids[scheme])
        else:
            yield Skipped(f"{self.info.name} cannot look up {_ID_NAMES[min(ids)]}")

    def upstream_filters(self, query: Query) -> Collection[Filter]:
        return () if ids_in_query(query.text) else self.info.filters


def carrying(scheme: str, value: str, hits: Iterable[Hit]) -> list[Hit]:
    """The hits that have this identifier. A search for one also finds other works with similar ones."""
    return [hit for hit in hits if clean_ids(hit.ids).get(scheme) == value]


def url_under(folder: str, name: str) -> str:
    """The address of `name` in `folder`. A DOI may hold any character, even `#` and `/../`."""
    parts = urlsplit(folder)
    escaped = quote(name, safe="/:").replace("/.", "%2F.")
    return parts._replace(path=f"{parts.path.rstrip('/')}/{escaped}").geturl()


def is_missing_record(response: Response, endpoint: str) -> bool:
    """Whether a look-up got a 404, meaning no such work. A 404 from `endpoint` means a wrong address."""
    route, search_route = (urlsplit(url).path.rstrip("/") for url in (response.url, endpoint))
    return response.status == 404 and route != search_route
