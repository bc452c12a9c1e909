"""Requests as adapters describe them, and responses as they read them."""

import re
from codecs import BOM_UTF8
from collections.abc import Generator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import msgspec
from msgspec import Struct

from sourcefold.model import ErrorKind, SourceError
from sourcefold.text.dates import interval, parse_date
from sourcefold.text.patterns import regex

if TYPE_CHECKING:
    from lxml.etree import _Element
    from selectolax.lexbor import LexborHTMLParser


_CHARSET = regex(r"charset=[\"']?([\w.:-]+)", re.I)
_SURROGATES = regex(rb"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.I)
_LONGEST_WAIT = 31 * 86400.0
_STATUS_ERRORS: dict[int, tuple[ErrorKind, str]] = {
    401: ("auth", "the service wants a valid key"),
    402: ("quota", "the allowance is used up; check the plan or wait for it to reset"),
    403: ("auth", "the service refused access; check the key and its permissions"),
    404: ("invalid_request", "nothing is at this address; check the URL"),
    407: ("network", "the proxy wants valid credentials"),
    408: ("timeout", "the service gave up on the request; try again"),
    410: ("invalid_request", "this address is gone for good; remove or replace it"),
    429: ("rate_limited", "too many requests; wait before trying again"),
}


class Request(Struct, frozen=True, kw_only=True):
    method: str = "GET"
    url: str
    params: dict[str, str] = {}
    headers: dict[str, str] = {}
    json: Any = None
    form: dict[str, str] | None = None
    follow_redirects: bool = True

    @property
    def full_url(self) -> str:
        if not self.params:
            return self.url
        return self.url + ("&" if "?" in self.url else "?") + urlencode(self.params)


class Response(Struct, frozen=True, kw_only=True):
    """A whole response. A body that is not in the form asked for is an `invalid_response`."""

    body: bytes
    status: int = 200
    headers: dict[str, str] = {}
    """Names are in lower case."""
    url: str = ""
    """Where the body came from, after redirects."""

    @property
    def charset(self) -> str | None:
        declared = _CHARSET.search(self.headers.get("content-type", ""))
        return declared[1] if declared else None

    @property
    def sent_at(self) -> float:
        """When it was sent, in Unix seconds. The `Date` header is preferred, since our clock may be off."""
        sent = parse_date(self.headers.get("date"))
        return (interval(sent)[0] if sent else datetime.now(UTC)).timestamp()

    @property
    def retry_after(self) -> float | None:
        """The seconds that `Retry-After` asks for, whether it holds a number or a date."""
        value = self.headers.get("retry-after", "").strip()
        if re.fullmatch(r"\d+(\.\d+)?", value, re.A):
            return min(float(value), _LONGEST_WAIT)
        if until := parse_date(value):
            return min(max(0.0, interval(until)[0].timestamp() - self.sent_at), _LONGEST_WAIT)
        return None

    def json[T](self, shape: type[T]) -> T:
        try:
            return msgspec.json.decode(
                _without_half_characters(self.body.removeprefix(BOM_UTF8)), type=shape, strict=False
            )
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise unexpected(f"the JSON expected ({error})") from None

    def json_or_none[T](self, shape: type[T]) -> T | None:
        """As `json`, but None on a mismatch. Use it for error bodies, which a gateway may have replaced."""
        try:
            return self.json(shape)
        except SourceError:
            return None

    def xml(self, root: str | None = None) -> "_Element":  # noqa: UP037 (as in `html`)
        """The root element, whose local name must be `root`. No entity or DTD is ever fetched."""
        from lxml import etree

        parser = etree.XMLParser(resolve_entities=False, no_network=True, collect_ids=False)
        try:
            element = etree.fromstring(self.body, parser)
        except etree.XMLSyntaxError:
            raise unexpected("well-formed XML") from None
        if root is not None and etree.QName(element).localname != root:
            raise unexpected(f"an XML <{root}>")
        return element

    def html(self) -> "LexborHTMLParser":  # noqa: UP037 (unquoted, it breaks `inspect.signature`)
        from selectolax.lexbor import LexborHTMLParser

        with suppress(LookupError, UnicodeError):
            if self.charset:
                return LexborHTMLParser(self.body.decode(self.charset, "replace"))
        return LexborHTMLParser(self.body, encoding=True)


def _without_half_characters(body: bytes) -> bytes:
    """Remove unpaired surrogate escapes, as a cut emoji leaves: msgspec would reject the whole reply."""
    if b"\\" not in body or (b"\\ud" not in body and b"\\uD" not in body):
        return body
    return _SURROGATES.sub(lambda found: b"" if found[1] else found[0], body)


def unexpected(expected: str) -> SourceError:
    return SourceError(
        "invalid_response", f"the reply is not {expected}; check the address, or the service may have changed"
    )


def status_error(response: Response) -> SourceError:
    """The usual meaning of an error status, in our own words: a service's prose is never passed on."""
    status = response.status
    if status in _STATUS_ERRORS:
        kind, advice = _STATUS_ERRORS[status]
    elif status >= 500:
        kind, advice = "unavailable", "the service is having trouble; try again later"
    elif status >= 400:
        kind, advice = "invalid_request", "the service rejected the request; check the query and options"
    else:
        kind, advice = "invalid_response", "the service sent us elsewhere; check the endpoint"
    return SourceError(kind, f"HTTP {status}: {advice}", retry_after=response.retry_after)


def get(
    url: str,
    params: Mapping[str, object] | None = None,
    *,
    headers: Mapping[str, object] | None = None,
    follow_redirects: bool = True,
) -> Generator[Request, Response, Response]:
    """Send a GET: `response = yield from get(...)`. Parameters and headers that are None are left out."""
    return (
        yield Request(
            url=url, params=_strings(params), headers=_strings(headers), follow_redirects=follow_redirects
        )
    )


def post(
    url: str,
    *,
    json: Mapping[str, object] | None = None,
    form: Mapping[str, object] | None = None,
    headers: Mapping[str, object] | None = None,
    follow_redirects: bool = True,
) -> Generator[Request, Response, Response]:
    """As `get`, with a JSON or a form body."""
    return (
        yield Request(
            method="POST",
            url=url,
            json=None if json is None else {name: value for name, value in json.items() if value is not None},
            form=None if form is None else _strings(form),
            headers=_strings(headers),
            follow_redirects=follow_redirects,
        )
    )


def _strings(values: Mapping[str, object] | None) -> dict[str, str]:
    return {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in (values or {}).items()
        if value is not None
    }
