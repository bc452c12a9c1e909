"""One form for all the links that lead to the same page."""

import re
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote, unquote

from sourcefold.text.patterns import regex

_PARTS = regex(r"https?://(?:[^/?#@]*@)?([^/?#]+)([^?#]*)(?:\?([^#]*))?(?:#(.*))?", re.I | re.S)
_AMP_CACHE = regex(r"(?:[\w-]+\.cdn\.ampproject\.org/[cv]|google\.[a-z.]{2,6}/amp)/(?:s/)?(?=[\w-]+\.)")
# A label such as `m.` is removed only if a registrable name is left: `amp.dev` and `m.co.uk` are sites.
_VARIANT_LABEL = regex(
    r"(?<![^.])(?:www\d?|m|mobile|amp)\.(?!(?:com?|org|net|ac|gov|edu)\.\w\w$)(?=[^.]+\.[^.])"
)
_AMP_IN_PATH = regex(r"^/amp(?=/.)|(?<=[^/])/amp$|\.amp(?=\.html?$|$)")
# Here `amp` is the name of a package, a repository or a subject.
_AMP_AS_NAME = regex(
    r"^(?:github|gitlab)\.com/|/(?:wiki|tags?|tagged|topics?|category|packages?|project|crates|docs|r|user)/amp$"
)
_VIDEO = regex(
    r"(?:youtu\.be/|(?:music\.)?youtube(?:-nocookie)?\.com/(?:(?:shorts|embed|live|v)/|watch/?\?(?:.*&)?v=))"
    r"(?!videoseries)([\w-]+)"
)
_ESCAPE = regex(r"%[0-9A-Fa-f]{2}")
_UNRESERVED = regex(r"[\w.~(),!*':@-]", re.A)

# Names such as `ref`, `source` and `id` select content on some sites, so only the sites below lose them.
_TRACKER = regex(
    r"(?:(?:utm|mtm|pk|hsa|at|ns)_(?:source|medium|campaign|content|term|cid|kwd|mchannel)\w*|utm_\w*|fbclid"
    r"|gclid|gclsrc|dclid|gbraid|wbraid|gad_source|srsltid|msclkid|yclid|twclid|ttclid|igshid|igsh|mc_[ce]id"
    r"|_ga|_gl|_hsenc|_hsmi|mkt_tok|vero_id|oly_(?:anon|enc)_id|ref_src|ref_url|cmpid|ocid|ncid|smid|xtor"
    r"|wt[._]mc(?:_id)?|guccounter|guce_referrer\w*|spm|spm_id_from|__twitter_impression|usqp|amp_js_v|amp_gsa"
    r"|jsessionid|phpsessid)(?:=|$)|amp(?:=(?:1|true)?)?$|(?:outputtype|output|format)=amp$"
    r"|(?:ref|source|src|from)=(?:rss\S*|feed|twitter|facebook|newsletter|hackernews|producthunt)$",
    re.I,
)
_SITE_TRACKERS = {
    "x.com": ("s", "t"),
    "twitter.com": ("s", "t"),
    "medium.com": ("source",),
    "news.google.com": ("oc", "hl", "gl", "ceid"),
    "youtube.com": ("si", "feature"),
    "theguardian.com": ("CMP",),
    "sciencedirect.com": ("via",),
}


def canonical_url(url: str) -> str:
    """`url` without what does not select content. It names the page, but may not be fit to fetch.

    That is the scheme, `www.`, AMP and mobile variants, a closing slash, the fragment, trackers and
    the order of parameters. Text that is not an http(s) link comes back as it is.
    """
    if not (parts := _PARTS.match(url.strip())):
        return url
    host, path, query, fragment = parts.groups("")
    host = _site(host)
    if "amp" in path or "ampproject" in host:
        if cache := _AMP_CACHE.match(host + path):
            return canonical_url(f"https://{(host + path)[cache.end() :]}?{query}")
        if not _AMP_AS_NAME.search(host + path.rstrip("/")):
            path = _AMP_IN_PATH.sub("", path.rstrip("/"))
    if "youtu" in host and (video := _VIDEO.match(f"{host}{path}?{query}")):
        return f"https://youtube.com/watch?v={video[1]}"
    link = f"https://{host}{_escaped(path).rstrip('/')}"
    if query and (selecting := _selecting(query, _SITE_TRACKERS.get(host, ()))):
        link += f"?{selecting}"
    # Single-page applications keep their route in the fragment.
    return f"{link}#{fragment}" if len(fragment) > 1 and fragment[0] in "/!" else link


@lru_cache(maxsize=1024)
def _site(host: str) -> str:
    host = host.lower().removesuffix(":443").removesuffix(":80").rstrip(".")
    if not host.isascii():
        with suppress(UnicodeError):
            host = host.encode("idna").decode()
    return _VARIANT_LABEL.sub("", host) if host.count(".") > 1 else host


def _selecting(query: str, site_trackers: tuple[str, ...]) -> str:
    pairs = [
        _escaped(pair).replace("%20", "+")
        for pair in query.replace("&amp;", "&").split("&")
        if pair and not _TRACKER.match(pair) and _name(pair) not in site_trackers
    ]
    # By name only, since the order of one name's values can matter.
    return "&".join(sorted(pairs, key=_name))


def _name(pair: str) -> str:
    return pair.partition("=")[0]


def _escaped(part: str) -> str:
    if "%" in part:
        part = _ESCAPE.sub(_normal_escape, part)
    if part.isascii() and " " not in part:
        return part
    return quote(part, safe="%/:@!$&'()*+,;=?[]", errors="replace")


def _normal_escape(escape: re.Match[str]) -> str:
    character = unquote(escape[0])
    return character if _UNRESERVED.match(character) else escape[0].upper()
