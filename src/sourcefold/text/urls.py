"""Links: which are safe to show, and which site they belong to."""

import re
from collections.abc import Collection
from urllib.parse import quote, urlsplit

from sourcefold.text.patterns import regex

_UNSAFE_IN_URL = regex(r'[\s<>"\x00-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2060-\u206f\ud800-\udfff]')
# Stricter than `urlsplit`, which finds another host than a browser does in `https://a\@b`, and quicker.
_HOST = regex(
    r"(?:[A-Za-z]+:)?//(?:[^/?#\\\[\]]*@)?(\[[\dA-Fa-f:.]+\]|[^\s/?#\\@:\[\]]+)(?::\d*)?(?:[/?#]|\Z)"
)
# Nearly every link is like this, and needs no closer look.
_PLAIN_URL = regex(r"https?://(?:www\.)?+[A-Za-z0-9][A-Za-z0-9.-]*+(?:[/?#][!#-;=?-~]*+)?")


def is_web(location: str) -> bool:
    return location[:8].lower().startswith(("http://", "https://"))


def web_url(url: str | None) -> str:
    """`url` if it is an http(s) link, with spaces and control characters escaped; else empty."""
    url = (url or "").strip()
    if not url or _PLAIN_URL.fullmatch(url):
        return url
    if not is_web(url) or not host(url):
        return ""
    return _UNSAFE_IN_URL.sub(_escaped, url)


def _escaped(found: re.Match[str]) -> str:
    return quote(found[0], errors="replace")


def host(url: str) -> str:
    """The host in lower-case ASCII and without `www.`, or empty if `url` has none."""
    name = found[1].lower().strip("[]") if (found := _HOST.match(url)) else ""
    if not name.isascii():
        try:
            name = urlsplit(f"//{name}").netloc.encode("idna").decode()
        except ValueError:
            return ""
    return name.rstrip(".").removeprefix("www.")


def on_site(url: str, sites: Collection[str]) -> bool:
    """Whether `url` is on one of `sites` or a subdomain, and under the site's path if it has one."""
    name = host(url) if sites else ""
    for site in sites:
        domain, slash, folder = site.partition("/")
        if (name == domain or name.endswith(f".{domain}")) and (
            not slash or f"{_path(url)}/".startswith(f"{folder}/")
        ):
            return True
    return False


def _path(url: str) -> str:
    return url.partition("#")[0].partition("?")[0].partition("//")[2].partition("/")[2]
