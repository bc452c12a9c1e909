"""What all the searches of one client share. Each part is made on first use."""

from collections import defaultdict
from contextlib import AsyncExitStack
from functools import cached_property
from typing import TYPE_CHECKING

from sourcefold.config.settings import Settings
from sourcefold.net.proxies import Proxies
from sourcefold.runtime.cache import Cache
from sourcefold.runtime.metrics import SourceMetrics
from sourcefold.runtime.reachability import Reachability
from sourcefold.runtime.tasks import Background, in_thread
from sourcefold.store import ResilientStore, Store
from sourcefold.text.private_urls import all_redactions, holds_token

if TYPE_CHECKING:
    from sourcefold.net.browser import Browser, Renderer
    from sourcefold.net.transport import Transport


class Resources:
    def __init__(self, settings: Settings, store: Store, *, remote: bool = False) -> None:
        self.settings = settings
        self.remote = remote
        """Searches come from a model or over a network, so results must hold no feed's token."""
        self.private_feeds: dict[str, str] = {}
        """The feeds read so far whose addresses have hidden parts, each with where it redirects to."""
        self.reachability = Reachability()
        self.store = ResilientStore(store)
        self.background = Background()
        self.proxies = Proxies()
        self.metrics: defaultdict[str, SourceMetrics] = defaultdict(SourceMetrics)
        self.closing = AsyncExitStack()
        """Closes the transport, the reading workers and the like when the client closes."""
        self.cache: Cache | None = None
        if settings.cache:
            self.cache = Cache(None if settings.cache == "memory" else self.store, self.background)

    @cached_property
    def transport(self) -> Transport:
        from sourcefold.net.resolver import Resolver
        from sourcefold.net.transport import Transport

        transport = Transport(self.proxies, Resolver(in_thread))
        self.closing.push_async_callback(transport.close)
        return transport

    @cached_property
    def browser(self) -> Browser | None:
        from sourcefold.net.browser import find_browser

        return find_browser(self.settings.browser)

    @cached_property
    def renderer(self) -> Renderer | None:
        from sourcefold.net.browser import Renderer

        return Renderer(self.browser, self.settings.max_browsers) if self.browser else None

    def redactions(self) -> dict[str, str]:
        return all_redactions((*self.private_feeds, *self.private_feeds.values()))

    def holds_token(self, content: bytes) -> bool:
        """Whether `content` repeats a token from the address of a feed that this client has read."""
        return holds_token(content, (*self.private_feeds, *self.private_feeds.values()))

    async def close(self, *, store_too: bool) -> None:
        await self.background.finish()
        await self.closing.aclose()
        if store_too:
            await self.store.close()
