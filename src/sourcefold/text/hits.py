"""The guarantees that hold for every hit, whichever adapter made it."""

from math import isfinite
from operator import attrgetter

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

_LINES = "venue", "volume", "issue", "pages", "publisher", "series", "edition"
# Most hits of a web engine have none of these fields.
_details = attrgetter(
    *(*_LINES, "text", "authors", "issued", "editors", "isbns", "language", "tags"),
    *("open_access_url", "publisher_url", "ids"),
)
_NO_DETAILS = _details(Hit(title="", url=""))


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
        hit if _details(hit) == _NO_DETAILS else _with_clean_details(hit),
        kind=kind if hit.kind == "web" else hit.kind,
        title=shorten(tidy(hit.title), MAX_TITLE, "…") or shorten(snippet, 80, "…") or url,
        url=url,
        snippet=snippet,
        published=parse_date(hit.published) if hit.published else None,
        score=hit.score if hit.score is not None and isfinite(hit.score) else None,
    )
    # The round trip proves that every field has its type, before a report depends on it.
    encoded = msgspec.json.encode(cleaned)
    return _decode_hit(visible(encoded.decode()) if hit.extra else encoded)


def _with_clean_details(hit: Hit) -> Hit:
    return replace(
        hit,
        **{name: tidy_or_none(value) for name in _LINES if (value := getattr(hit, name)) is not None},
        text=(visible(hit.text).strip() or None) if hit.text else None,
        authors=_clean_authors(hit.authors),
        issued=parse_date(hit.issued) if hit.issued else None,
        editors=_clean_authors(hit.editors),
        isbns=tuple(dict.fromkeys(filter(None, map(tidy, hit.isbns)))),
        language=tidy_or_none(hit.language and hit.language.lower().replace("_", "-")),
        tags=tuple(dict.fromkeys(filter(None, map(tidy, hit.tags)))),
        open_access_url=web_url(hit.open_access_url) or None,
        publisher_url=web_url(hit.publisher_url) or None,
        ids=clean_ids(hit.ids) if hit.ids else hit.ids,
    )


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
