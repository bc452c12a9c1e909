"""Reading replies so that an odd part costs only itself, and an unreadable reply is never an empty one."""

import re
from collections.abc import Iterable

from msgspec import Raw

from sourcefold.source import Hit, Response, parse_date, plain, unexpected, web_url
from sourcefold.text.authors import authors_in as authors_in

_NOTATION = re.compile(r"[\w)\]]<(su[pb])>[^<>]{1,80}</\1>|<sup>\d{1,3}</sup>\w|</(?:\w+:)?math>", re.I)
_MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)T00:00:00(?:\.0+)?(?:Z|[+-][\d:]+)?")


def linked(hits: Iterable[Hit], *, out_of: int = 0) -> list[Hit]:
    """`hits`, unless there were records and none gave a link. `out_of` counts the unreadable ones too."""
    hits = list(hits)
    if (hits or out_of) and not any(web_url(hit.url) for hit in hits):
        raise unexpected("a list of results with links")
    return hits


def optional[T](part: Raw, shape: type[T]) -> T | None:
    """A part of a reply that the results can do without, if it is readable."""
    return Response(body=bytes(part)).json_or_none(shape)


def each_optional[T](parts: Raw, shape: type[T]) -> list[T]:
    """The readable items of such a part."""
    return [item for part in optional(parts, list[Raw]) or () if (item := optional(part, shape))]


def present[T](**values: T | None) -> dict[str, T]:
    """The values that are not empty; zero and false are not empty."""
    return {name: value for name, value in values.items() if value is not None and (value or value == 0)}


def written_date(text: str | None) -> str | None:
    """A vendor's date in our form. `2 weeks ago` names no day, so it is None."""
    text = (text or "").strip()
    if padded := _MIDNIGHT.fullmatch(text):
        # Vendors pad a bare date with midnight.
        text = padded[1]
    return parse_date(text)


def extract(text: str | None) -> str:
    """`text` as it is, since it may be about `<div>`, unless an exponent or a formula shows it is markup."""
    return plain(text) if text and "</" in text and _NOTATION.search(text) else text or ""
