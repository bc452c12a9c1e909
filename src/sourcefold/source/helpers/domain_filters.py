"""Site filters for APIs that take lists of domains."""

from collections.abc import Iterable
from typing import Annotated, ClassVar, NamedTuple

from msgspec import Meta

from sourcefold import source
from sourcefold.source import Dropped, Filter, Flow, Hit, Query, Skipped, Steps, host
from sourcefold.source.helpers.json_api import JsonApi
from sourcefold.source.helpers.replies import linked
from sourcefold.text.urls import on_site

_Domain = Annotated[str, Meta(pattern=r"^[\w-]+(\.[\w-]+)*\Z", max_length=253)]


class SiteOptions(source.Options, frozen=True):
    sites: Annotated[tuple[_Domain, ...], Meta(description="Search only these domains.")] = ()
    exclude_sites: Annotated[tuple[_Domain, ...], Meta(description="Never search these domains.")] = ()


class Domains(NamedTuple):
    """What a service is sent of the query's site filters and the source's own."""

    include: list[str]
    exclude: list[str]
    unsent: SiteOptions
    """The source's own filters that did not fit; `kept` applies them. The runtime applies the query's."""

    def kept(self, hits: Iterable[Hit]) -> Steps[list[Hit]]:
        kept = []
        for hit in linked(hits):
            if self.unsent.sites and not on_site(hit.url, self.unsent.sites):
                yield Dropped("other_site")
            elif on_site(hit.url, self.unsent.exclude_sites):
                yield Dropped("excluded_site")
            else:
                kept.append(hit)
        return kept


class DomainApi(JsonApi):
    """A service that takes bare domains to include and to exclude."""

    max_included: ClassVar[int] = 100
    max_excluded: ClassVar[int] = 100
    takes_both_lists: ClassVar[bool] = True

    options: SiteOptions

    def ask(self, query: Query, domains: Domains) -> Flow:
        raise NotImplementedError

    def takes_domain(self, query: Query, domain: str) -> bool:
        """Whether the service accepts `domain` in a list. One that it would refuse is applied locally."""
        return True

    def search(self, query: Query) -> Flow:
        if query.sites and not self._included(query):
            yield Skipped("the sites asked for are outside this source's `sites`")
        else:
            yield from self.ask(query, self._domains(query))

    def applied_sites(self, query: Query) -> set[Filter]:
        domains = self._domains(query)
        applied: set[Filter] = set()
        if domains.include and not any("/" in site for site in query.sites):
            applied.add("sites")
        if set(query.exclude_sites) <= set(domains.exclude):
            applied.add("exclude_sites")
        return applied

    def _included(self, query: Query) -> list[str]:
        asked, own = hosts(query.sites), hosts(self.options.sites)
        if not (asked and own):
            return asked or own
        return hosts(_within(asked, own) + _within(own, asked))

    def _domains(self, query: Query) -> Domains:
        include = self._included(query)
        if len(include) > self.max_included or not all(self.takes_domain(query, each) for each in include):
            include = []
        own_excluded = hosts(self.options.exclude_sites)
        # An exclusion with a path is not sent, because the service would exclude its whole domain.
        exclude = hosts([*own_excluded, *(site for site in query.exclude_sites if "/" not in site)])
        exclude = [each for each in exclude if self.takes_domain(query, each)]
        exclude = [] if include and not self.takes_both_lists else exclude[: self.max_excluded]
        unsent = SiteOptions(
            sites=() if include else tuple(hosts(self.options.sites)),
            exclude_sites=tuple(site for site in own_excluded if site not in exclude),
        )
        return Domains(include, exclude, unsent)


def hosts(sites: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(host(f"//{site}") for site in sites))


def _within(names: list[str], sites: list[str]) -> list[str]:
    return [name for name in names if on_site(f"//{name}", sites)]
