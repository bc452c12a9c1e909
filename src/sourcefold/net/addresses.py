"""Which hosts are on the public internet, as far as their spelling tells. Nothing is looked up."""

import re
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from sourcefold.text.patterns import regex

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# What `is_global` lets through, in some or all versions of Python.
_NOT_PUBLIC = (
    ip_network("168.63.129.16/32"),  # Azure's host agent
    ip_network("192.0.0.0/24"),
    ip_network("192.88.99.0/24"),
    ip_network("224.0.0.0/4"),
    ip_network("2001::/23"),  # Teredo is in it
    ip_network("2002::/16"),  # 6to4
    ip_network("3fff::/20"),
)
_LOCAL_DOMAINS = frozenset(
    {"arpa", "corp", "home", "internal", "intranet", "lan", "local", "localdomain", "localhost", "svc"}
)
# A top-level domain starts with a letter, which rules out `127.1`, `0x7f.0.0.1` and their like.
_NAME = regex(r"(?:[\w-]+\.)+([a-z][a-z0-9-]*)\.?", re.A)


def as_address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if address.ipv4_mapped or address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if address.scope_id or address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not any(address in network for network in _NOT_PUBLIC)


def may_be_public(host: str) -> bool:
    """Whether `host`, in ASCII, is a public address or a name that the public DNS could hold."""
    if address := as_address(host):
        return is_public(address)
    name = _NAME.fullmatch(host.lower())
    return name is not None and name[1] not in _LOCAL_DOMAINS
