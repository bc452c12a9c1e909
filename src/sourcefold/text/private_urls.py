"""The tokens in the addresses of private feeds.

A token can have any alphabet, so we look for the opposite: a part of an address is shown only if it is
short and reads as words. Where a feed is named, every doubtful part is hidden. In a feed's own text and
links, only the likely tokens are, since the links of a public feed often repeat a part of its address.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from html import escape
from typing import NamedTuple
from urllib.parse import quote, unquote

import msgspec

from sourcefold.model import Hit
from sourcefold.text.oddness import is_random, oddness
from sourcefold.text.patterns import regex
from sourcefold.text.secrets import REDACTED, fingerprint, placeholder, without_userinfo

_ADDRESS = regex(
    # An address whose scheme is missing or mistyped is taken for a path, with a folder put before it.
    r"(?:\s*[a-z][a-z\d+.-]*://|(?:[^/]*+/)*?(?=(?:[^/@]*+@)?[\w-]++(?:\.[\w-]++)++(?::\d+)?/))"
    r"(?:(?P<user>[^/?#]*)@)?(?P<host>[^/?#]*)(?P<path>[^?#]*)(?P<query>.*)",
    re.I | re.S,
)
_SUBDOMAIN = regex(r"[^.]+(?=\.[^.]+\.[^.]|\.localhost)")
_SEGMENT = regex(r"(?P<value>[^/]+?)(?:\.(?:[a-z]{2,4}|php\d))?(?=/|\Z)")
_PARAMETER = regex(r"(?<=[?&;#])(?:(?P<name>[\w.\[\]-]{1,24})=(?=[^=&;#]))?(?P<value>[^&;#]+)")
_TELLING_NAME = regex(
    r".*(?:token|secret|passw|signature|credential|session|private).*|.*(?:key|auth|jwt|pwd|pass|hash)"
    r"|(?:access|auth|invite|pass)?[-_]?code|sig|sid",
    re.I,
)
_TELLING_FOLDER = regex(
    r"(?:(?:access|api|feed|rss|user)[-_]?)?(?:private|secret|token|auth|key|signature|session)s?"
    r"(?:[-_]?(?:feed|rss|podcast)s?)?",
    re.I,
)
_NAME_OF_A_FEED = regex(r"(?:feed|rss|atom|podcast|episode|post|index|user|show)s?|.{,3}", re.I)
_PIECE = regex(r"[^\W_]+")
_HEXADECIMAL = regex(r"[\da-f-]+", re.I)
# Every YouTube feed has one, and nothing else tells them apart.
_YOUTUBE_CHANNEL = regex(r"channel_id=UC[\w-]{22}")
_PLACEHOLDER = regex(rf"{REDACTED}-[\da-f]{{4,8}}")

_BEFORE_ELLIPSIS = regex(r"(?<=[/=])[\w%.~+-]{6,200}+(?=…)".encode())
_COUNTER = regex(r"(?<!\d)\d{1,3}\Z")
_SHORTEST_HIDDEN, _LONGEST_SHOWN = 6, 15
# From this length a token is found wherever it stands. A shorter one could be part of some other number.
_UNMISTAKABLE = 12


class _Part(NamedTuple):
    start: int
    text: str
    is_token: bool
    """False if it is only doubtful."""
    is_key: bool = False
    """The address itself says that it is a password or a key."""
    lead: str = ""
    """What must stand before it in a text, if it could also be an ordinary word."""

    @property
    def hidden(self) -> str:
        # A person may have chosen a password, and more digits would confirm a guess at it.
        return placeholder(self.text, 4 if self.is_key else 8)


@lru_cache(maxsize=2**14)
def public_url(url: str) -> str:
    """A name for the document at `url`. Two addresses that differ only in their tokens still differ."""
    return _replaced(url, _parts(url))


def without_keys(url: str) -> str:
    """A request to a service, with its query readable and only what is called a password or a key hidden."""
    return _replaced(url, (part for part in _parts(url) if part.is_key))


@lru_cache(maxsize=2**14)
def redactions(url: str) -> Mapping[str, str]:
    """Each way in which a text may repeat the tokens of `url`, with what to show in its place."""
    shown: dict[str, str] = {}
    for part in _parts(url):
        if part.is_token:
            short = len(part.text) < _UNMISTAKABLE
            for lead in [part.lead] if part.lead else ["/", "=", ":", "%2F", "%3D"] if short else [""]:
                shown |= dict.fromkeys((lead + form for form in _spellings(part)), lead + part.hidden)
    if (name := public_url(url)) != url:
        for whole, hidden in zip(_halves(url), _halves(name), strict=True):
            if whole != hidden:
                shown |= {whole: hidden, escape(whole): escape(hidden), _quoted(whole): _quoted(hidden)}
    return shown


def all_redactions(urls: Iterable[str]) -> dict[str, str]:
    return {old: new for url in urls for old, new in redactions(url).items()}


def hide(content: bytes, replacements: Mapping[str, str]) -> bytes:
    """`content` with the `redactions` made. It is the same object if it needs none."""
    found = {
        old.encode(encoding, "replace"): new.encode(encoding, "replace")
        for encoding in (("utf-8", "utf-16-le") if b"\0" in content[:100] else ("utf-8",))
        for old, new in replacements.items()
    }
    patterns = [
        re.escape(old) + _ending(old) for old in sorted(found, key=len, reverse=True) if old in content
    ]
    return re.sub(b"|".join(patterns), lambda old: found[old[0]], content) if patterns else content


def hide_in_hits(hits: tuple[Hit, ...], replacements: Mapping[str, str]) -> tuple[Hit, ...]:
    def whole_or_cut(found: re.Match[bytes]) -> bytes:
        is_cut_token = any(old.startswith(found[0].decode()) for old in replacements)
        return REDACTED.encode() if is_cut_token else found[0]

    content = msgspec.json.encode(hits)
    hidden = _BEFORE_ELLIPSIS.sub(whole_or_cut, hide(content, replacements))
    return hits if hidden == content else msgspec.json.decode(hidden, type=tuple[Hit, ...])


def conceal(content: bytes, url: str) -> bytes:
    """`content` without the hidden parts of `url`, in such a way that `reveal` restores it exactly."""
    if not (marks := _marks(url)):
        return content
    return re.sub(b"|".join(map(re.escape, marks)), lambda found: marks[found[0]], content)


def reveal(content: bytes, url: str) -> bytes:
    for text, mark in _marks(url).items():
        content = content.replace(mark, text)
    return content


def tokens(url: str) -> set[str]:
    return {unquote(part.text) for part in _parts(url) if part.is_token}


def holds_token(content: bytes, urls: Iterable[str]) -> bool:
    return hide(content, all_redactions(filter(has_credentials, urls))) != content


def has_credentials(url: str) -> bool:
    return without_userinfo(url) != url or bool(tokens(url))


@lru_cache(maxsize=2**14)
def _marks(url: str) -> Mapping[bytes, bytes]:
    parts = (part for part in _parts(url) if len(part.text) >= 4)
    texts = {form for part in parts for form in _spellings(part)}
    longest_first = sorted(texts, key=lambda text: (-len(text), text))
    return {text.encode(errors="replace"): f"\0{fingerprint(url, text)}\0".encode() for text in longest_first}


def _replaced(url: str, parts: Iterable[_Part]) -> str:
    for part in reversed(list(parts)):
        url = url[: part.start] + part.hidden + url[part.start + len(part.text) :]
    return url


def _ending(text: bytes) -> bytes:
    """A lookahead that keeps `text` from matching the start of a longer word or address."""
    if text.endswith(b"@"):
        return b""
    if re.match(rb"[/=:]|%2F|%3D|[\w.-]+=.{,11}\Z", text):
        return rb"(?![A-Za-z\d])"
    return rb"(?![\w%/-])" if b"/" in text and b"." in text else b""


def _halves(url: str) -> tuple[str, str]:
    """The credentials with the marks around them, and all that follows."""
    address = _ADDRESS.match(url)
    return (f"//{address['user']}@", url[address.start("host") :].strip()) if address else ("", "")


def _spellings(part: _Part) -> set[str]:
    meant = unquote(part.text)
    texts = {meant, *(_cores(meant) if part.is_token else ())}
    texts |= {case for text in texts if _HEXADECIMAL.fullmatch(text) for case in (text.lower(), text.upper())}
    forms = ((text, _quoted(text), escape(text), text.replace("/", "\\/")) for text in texts)
    return {part.text, _quoted(part.text)}.union(*forms)


def _cores(text: str) -> Iterator[str]:
    """What may be the token itself in `feed-TOKEN` or `alice:TOKEN`, and stand alone in a link."""
    pieces = list(_PIECE.finditer(text))
    odd = [piece for piece in pieces if len(piece[0]) > 1 and oddness(piece[0]) > 1]
    cores = [text[odd[0].start() : odd[-1].end()], *(piece[0] for piece in odd)] if odd else []
    cores += re.split("[:;=,@]", text)
    return (core for core in cores if len(core) >= _UNMISTAKABLE and is_random(core))


def _quoted(text: str) -> str:
    return quote(text, safe="", errors="replace")


def _parts(url: str) -> Iterator[_Part]:
    """What is to be hidden in `url`, in order."""
    if not (address := _ADDRESS.match(url)):
        return
    parts = (*_credentials(address), *_subdomains(address), *_segments(address), *_parameters(address))
    yield from (part for part in parts if not _PLACEHOLDER.fullmatch(part.text))


def _credentials(address: re.Match[str]) -> Iterator[_Part]:
    start = address.start("user")
    for text in (address["user"] or "").split(":", 1):
        if text:
            yield _Part(start, text, is_token=not _may_be_word(text), is_key=True)
        start += len(text) + 1


def _subdomains(address: re.Match[str]) -> Iterator[_Part]:
    for label in _SUBDOMAIN.finditer(address.string, *address.span("host")):
        if len(label[0]) >= _UNMISTAKABLE and is_random(label[0]) and not label[0].startswith("xn--"):
            yield _Part(label.start(), label[0], is_token=True)


def _segments(address: re.Match[str]) -> Iterator[_Part]:
    before = ""
    for segment in _SEGMENT.finditer(address.string, *address.span("path")):
        text = segment["value"]
        if _TELLING_FOLDER.fullmatch(before) and not _NAME_OF_A_FEED.fullmatch(text):
            yield _Part(segment.start(), text, is_token=True)
        else:
            yield from _judged(segment.start(), text)
        before = text


def _parameters(address: re.Match[str]) -> Iterator[_Part]:
    for parameter in _PARAMETER.finditer(address.string, *address.span("query")):
        name, text = parameter["name"] or "", parameter["value"]
        if _TELLING_NAME.fullmatch(name):
            lead = f"{name}=" if _may_be_word(text) else ""
            yield _Part(parameter.start("value"), text, is_token=True, is_key=True, lead=lead)
        elif not _YOUTUBE_CHANNEL.fullmatch(parameter[0]):
            yield from _judged(parameter.start("value"), text)


def _may_be_word(text: str) -> bool:
    return len(text) < _UNMISTAKABLE and not is_random(text)


def _judged(start: int, text: str) -> Iterator[_Part]:
    if len(meant := unquote(text)) < _SHORTEST_HIDDEN:
        return
    is_token, odd = is_random(meant), oddness(_COUNTER.sub("", meant))
    if is_token or len(meant) > _LONGEST_SHOWN or odd >= (2 if len(meant) >= 8 else 4):
        yield _Part(start, text, is_token)
