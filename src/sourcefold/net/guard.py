"""Keeps untrusted URLs on the public internet. Importing this module imports aiohttp."""

import asyncio
import socket
from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp.abc import ResolveResult

from sourcefold.model import Offline, Refusal
from sourcefold.net.addresses import as_address, may_be_public
from sourcefold.net.resolver import Resolver

# On a network that only a proxy can leave, a DNS look-up may get no answer at all.
_LOOKUP_WAIT = 4.0


class Guard(Resolver):
    """A resolver that refuses private addresses. aiohttp dials just what it returns, so DNS cannot rebind."""

    def __init__(
        self,
        run_blocking: Callable[..., Awaitable[Any]],
        *,
        trust_proxy: bool,
        exempts: Callable[[str], bool],
    ) -> None:
        """`exempts` says whether the user's configuration vouches for a URL, which is then not checked."""
        super().__init__(run_blocking)
        self.exempts = exempts
        self._trust_proxy = trust_proxy

    def check_spelling(self, host: str) -> None:
        if not may_be_public(host):
            raise _not_public(host)

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        if not all(may_be_public(each["host"]) for each in found):
            raise _not_public(host)
        return found

    async def address_for_proxy(self, host: str) -> str | None:
        """The checked address that a proxy is to dial. None if it can be given `host` itself."""
        if self._trust_proxy or as_address(host):
            return None
        try:
            found = await asyncio.wait_for(self.resolve(host), _LOOKUP_WAIT)
        except OSError:
            raise uncheckable(f"this machine cannot find {host}, so it cannot check its address") from None
        except Refusal as refusal:
            # Some proxies answer look-ups themselves, with private addresses that stand for the real ones.
            raise Refusal("invalid_request", f"{refusal}; or, {_TRUST_ADVICE}") from None
        # IPv4 first: the proxy may have no IPv6.
        return min(found, key=lambda each: each["family"] != socket.AF_INET)["host"]


_TRUST_ADVICE = "if the proxy itself keeps requests off private networks, set `[read] trust_proxy = true`"


def uncheckable(reason: str) -> Refusal:
    return Refusal("invalid_request", f"refused: {reason}; {_TRUST_ADVICE}")


def not_found(host: str | None) -> Offline:
    return Offline("network", f"cannot find {host}; check the network and the address", False)


def _not_public(host: str) -> Refusal:
    advice = "to read it, name it in `allow_hosts` under [read], or set `allow_private = true`"
    return Refusal("invalid_request", f"refused: {host} is not a public address; {advice}")
