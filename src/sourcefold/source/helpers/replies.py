"""Reading replies: a malformed part is skipped, and an unreadable reply is an error, not an empty result."""

import re
from collections.abc import Iterable

from msgspec import Raw

from sourcefold.source import Hit, Response, parse_date, plain, unexpected, web_url
from sourcefold.text.authors import authors_in as authors_in
from sourcefold.text.patterns import regex

_NOTATION = regex(r"[\w)\]]<(su[pb])>[^<>]{1,80}</\1>|<sup>\d{1,3}</sup>\w|</(?:\w+:)?math>", re.I)
_MIDNIGHT = regex(r"(\d{4}-\d\d-\d\d)T00:00:00(?:\.0+)?(?:Z|[+-][\d:]+)?")


def linked(hits: Iterable[Hit], *, out_of: int = 0) -> list[Hit]:
    """`hits` as a list. Raises if there were records but none has a link; `out_of` counts all records."""
    hits = list(hits)
    if (hits or out_of) and not any(web_url(hit.url) for hit in hits):
        raise unexpected("a list of results with links")
    return hits


def optional[T](part: Raw, shape: type[T]) -> T | None:
    """Decode a part of a reply that is not essential, or return None if it is malformed."""
    return Response(body=bytes(part)).json_or_none(shape)


def each_optional[T](parts: Raw, shape: type[T]) -> list[T]:
    """Decode a list that is not essential, leaving out its malformed items."""
    return [item for part in optional(parts, list[Raw]) or () if (item := optional(part, shape))]


def present[T](**values: T | None) -> dict[str, T]:
    """The values that are not empty; zero and false are not empty."""
    return {name: value for name, value in values.items() if value is not None and (value or value == 0)}


def written_date(text: str | None) -> str | None:
    """A vendor's date in our form. `2 weeks ago` names no day, so it is None."""
    if not text:
        return None
    text = text.strip()
    if padded := _MIDNIGHT.fullmatch(text):
        # Vendors pad a bare date with midnight.
        text = padded[1]
    return parse_date(text)


def extract(text: str | None) -> str:
    """A title or snippet that should be plain, so `<div>` stays. A sub/superscript or MathML is converted."""
    return plain(text) if text and "</" in text and _NOTATION.search(text) else text or ""
