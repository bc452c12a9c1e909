"""A source together with its settings and its key."""

import os
from functools import cached_property
from urllib.parse import urlsplit

from msgspec.structs import replace

from sourcefold import adapters
from sourcefold._version import __version__
from sourcefold.config.settings import Settings
from sourcefold.model import Query, SourceError
from sourcefold.net.proxies import Proxies
from sourcefold.source import Source
from sourcefold.text.secrets import fingerprint

USER_AGENT = f"sourcefold/{__version__}"


def find_key(name: str, settings: Settings, *, named: bool) -> str | None:
    """The source's usual environment variables count only if the user `named` it."""
    own, usual = settings.source(name), settings.adapter(name).info.key
    if own.api_key is not None:
        return str(own.api_key or "").strip() or None
    variables = (own.api_key_env,) if own.api_key_env else usual.variables if usual and named else ()
    return next(filter(None, (os.environ.get(variable, "").strip() for variable in variables)), None)


class ConfiguredSource:
    def __init__(self, name: str, settings: Settings, proxies: Proxies, *, named: bool) -> None:
        adapter = settings.adapter(name)
        self.name = name
        self.info = adapter.info
        self.settings = own = settings.source(name)
        self.upstream = self.info.upstream or name
        self._named = named
        self._proxies = proxies
        self.api_key = find_key(name, settings, named=named)
        try:
            self.adapter: Source = adapter(
                own.options, endpoint=own.endpoint, api_key=self.api_key, contact=settings.contact
            )
            published_rate = self.adapter.rate()
        except Exception as bug:
            self.adapter = adapters.broken(self.info, bug)()
            published_rate = self.info.rate
        overrides = {name: getattr(own, name) for name in ("min_interval", "max_concurrency", "daily_quota")}
        self.rate = replace(published_rate, **{k: v for k, v in overrides.items() if v is not None})
        self.proxy = own.proxy or (settings.proxy if self.info.scraped else None)
        self.max_bytes = own.max_response_bytes or settings.max_response_bytes
        self.cache_ttl = next(
            t for t in (own.cache_ttl, settings.cache_ttl, self.info.cache_ttl) if t is not None
        )
        self.billed = self.info.billing != "free" and self.api_key is not None

    def key_problem(self) -> SourceError | None:
        if self.api_key is not None:
            usable = self.api_key.isascii() and self.api_key.isprintable()
            return (
                None
                if usable
                else SourceError("auth", "the key holds characters that no key has; copy it again")
            )
        if not (self.info.key and self.info.key.required):
            return None
        variable = self.settings.api_key_env or self.info.key.variables[0]
        if self.settings.api_key is False:
            advice = f"remove `api_key = false` from [sources.{self.name}] and set {variable}"
        elif self._named or self.settings.api_key_env:
            advice = f"set {variable}"
        else:
            advice = f'set {variable}, and `api_key_env = "{variable}"` under [sources.{self.name}]'
        return SourceError("auth", f"{self.name} needs a key: {advice}")

    def queries(self, query: Query) -> list[Query]:
        """What to ask this source for a search: one query, or one for each phrasing."""
        limit = self.settings.max_results or query.limit
        generous = not self.settings.max_results and not (self.billed and self.info.billing == "result")
        sized = replace(
            query,
            limit=limit,
            limit_is_configured=self.settings.max_results is not None,
            page_size=min(limit * (1 + generous), self.info.page_size),
        )
        if self.info.joins_expansions or not query.expansions:
            return [sized]
        return [replace(sized, terms=terms, expansions=()) for terms in (query.terms, *query.expansions)]

    @cached_property
    def identity(self) -> str:
        """All in the settings that can change an answer."""
        return fingerprint(
            __version__,
            type(self.adapter).__qualname__,
            self.adapter.endpoint,
            self.adapter.options,
            self.api_key,
            self.settings.user_agent,
            self.proxy,
        )

    @cached_property
    def rate_key(self) -> str:
        return f"gate:{self.info.paced_with or self.name}:{fingerprint(self.api_key)}"

    @cached_property
    def path(self) -> str:
        """Identifies the endpoint and proxy in use, since a block on one does not hold for another."""
        proxy = self.proxy or self._proxies.for_url(self.adapter.endpoint)
        return fingerprint(urlsplit(self.settings.endpoint or "").netloc, proxy)

    @cached_property
    def circuit_key(self) -> str:
        return f"circuit:{self.name}:{fingerprint(self.adapter.endpoint, self.api_key, self.path)}"
