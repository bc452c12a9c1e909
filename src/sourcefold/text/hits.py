"""The guarantees that hold for every hit, whichever adapter made it."""

from collections.abc import Callable, Iterable
from itertools import compress
from math import isfinite
from operator import attrgetter, ne
from typing import Any

import msgspec
from msgspec.structs import replace

from sourcefold.model import Author, Description, Hit, Kind
from sourcefold.text.cleaning import shorten, tidy, visible
from sourcefold.text.dates import parse_date
from sourcefold.text.identifiers import clean_ids
from sourcefold.text.urls import web_url

MAX_TITLE = 1000
MAX_SNIPPET = 5000

_decode_hit = msgspec.json.Decoder(Hit).decode


def tidy_or_none(text: str | None) -> str | None:
    return (tidy(text) or None) if text else None


def is_usable(hit: Hit) -> bool:
    return bool(hit.url or (hit.title and hit.entry_id))


def has_own_title(work: Description) -> bool:
    """False if it came without one, so that `clean_hit` gave it the start of its snippet."""
    return not work.snippet.startswith(work.title.removesuffix("…"))


def clean_hit(hit: Hit, kind: Kind) -> Hit:
    """`kind` is that of the source, which a hit may narrow but need not state."""
    url = web_url(hit.url)
    snippet = shorten(tidy(hit.snippet), MAX_SNIPPET, "…")
    cleaned = replace(
        hit,
        kind=kind if hit.kind == "web" else hit.kind,
        title=shorten(tidy(hit.title), MAX_TITLE, "…") or shorten(snippet, 80, "…") or url,
        url=url,
        snippet=snippet,
        published=parse_date(hit.published) if hit.published else None,
        score=hit.score if hit.score is not None and isfinite(hit.score) else None,
        **_clean_details(hit),
    )
    # The round trip proves that every field has its type, before a report depends on it.
    encoded = msgspec.json.encode(cleaned)
    return _decode_hit(visible(encoded.decode()) if hit.extra else encoded)


def _clean_details(hit: Hit) -> dict[str, Any]:
    """Only those that are set, since most hits have few or none."""
    if (values := _details(hit)) == _NO_DETAILS:
        return {}
    are_set = map(ne, values, _NO_DETAILS, strict=True)
    return {name: clean(getattr(hit, name)) for name, clean in compress(_CLEANERS.items(), are_set)}


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(tidy, texts))))


def _clean_authors(authors: tuple[Author, ...]) -> tuple[Author, ...]:
    return tuple(
        replace(
            author,
            name=name,
            family=tidy_or_none(author.family),
            given=tidy_or_none(author.given),
            suffix=tidy_or_none(author.suffix),
        )
        for author in authors
        if (name := tidy(author.name))
    )


_CLEANERS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("venue", "volume", "issue", "pages", "publisher", "series", "edition"), tidy_or_none),
    **dict.fromkeys(("authors", "editors"), _clean_authors),
    **dict.fromkeys(("isbns", "tags"), _distinct),
    **dict.fromkeys(("open_access_url", "publisher_url"), lambda url: web_url(url) or None),
    "text": lambda text: visible(text).strip() or None,
    "issued": parse_date,
    "language": lambda language: tidy_or_none(language.lower().replace("_", "-")),
    "ids": clean_ids,
}
_details = attrgetter(*_CLEANERS)
_NO_DETAILS = _details(Hit(title="", url=""))
