"""The private hosts that the user lets us read, as `[read] allow_hosts` names them."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from sourcefold.model import ConfigError
from sourcefold.net.addresses import as_address
from sourcefold.text.cleaning import shorten
from sourcefold.text.patterns import regex

_USUAL_PORTS = {"http": 80, "https": 443}
_NAME = regex(r"(?:\*\.)?[\w-]+(?:\.[\w-]+)*", re.A)


class AllowedHosts:
    """An entry is a name or an address, with or without a port. `*.example.org` is every name below it."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._entries = list(map(_parsed, entries))

    def __contains__(self, url: str) -> bool:
        parts = urlsplit(url)
        host, port = _normal(parts.hostname or ""), parts.port or _USUAL_PORTS.get(parts.scheme)
        return any(
            only_port in (None, port)
            and (host.endswith(name[1:]) and not as_address(host) if name[0] == "*" else host == name)
            for name, only_port in self._entries
        )


def _parsed(entry: str) -> tuple[str, int | None]:
    text = entry.strip()
    if address := as_address(text):
        return str(address), None
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        name = _normal(parts.hostname or "")
        is_whole_host = parts.path in ("", "/") and not (parts.query or parts.username)
        if is_whole_host and (_NAME.fullmatch(name) or as_address(name)):
            return name, parts.port
    except ValueError:
        pass
    # Only the end is shown, since a password may stand before it.
    shown = shorten(entry.rpartition("@")[2].partition("?")[0], 80)
    raise ConfigError(
        f"read.allow_hosts: {shown!r} is not one whole host, such as wiki.corp, wiki.corp:8443 or *.corp"
    )


def _normal(host: str) -> str:
    return str(as_address(host) or host.rstrip(".").encode("idna").decode())
