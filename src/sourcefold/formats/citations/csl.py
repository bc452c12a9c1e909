"""CSL-JSON, as Pandoc and Zotero read it."""

from collections.abc import Sequence
from typing import Any

import msgspec

from sourcefold.formats.citations.genres import (
    accessed,
    cited_date,
    date_parts,
    genre_of,
    page_range,
    plain_text,
    venue_and_publisher,
)
from sourcefold.formats.citations.keys import citation_key, unique
from sourcefold.formats.citations.names import Name, authors_of, editors_of
from sourcefold.model import Work
from sourcefold.text.cleaning import tidy


def to_csl(works: Sequence[Work]) -> str:
    keys = unique(map(citation_key, works))
    items = [{"id": key, **fields(work)} for key, work in zip(keys, works, strict=True)]
    return msgspec.json.format(msgspec.json.encode(items)).decode() + "\n"


def fields(work: Work) -> dict[str, Any]:
    venue, publisher = venue_and_publisher(work)
    arxiv = work.ids.get("arxiv")
    values = {
        "type": genre_of(work).csl,
        "title": plain_text(work, work.title),
        "author": [_name(name) for name in authors_of(work)],
        "editor": [_name(name) for name in editors_of(work)],
        "container-title": plain_text(work, venue),
        "collection-title": plain_text(work, work.series),
        "edition": work.edition,
        "publisher": plain_text(work, publisher),
        "issued": _date(cited_date(work)),
        "volume": work.volume,
        "issue": work.issue,
        "page": "-".join(page_range(work)),
        "ISBN": ", ".join(work.isbns),
        "DOI": work.ids.get("doi"),
        "PMID": work.ids.get("pmid"),
        "PMCID": work.ids.get("pmcid"),
        "archive_location": arxiv and f"arXiv:{arxiv}",
        "URL": work.url,
        "accessed": _date(accessed(work)),
        "language": work.language,
        "note": "Retracted" if work.retracted else None,
        "keyword": ", ".join(work.tags),
        "abstract": plain_text(work, work.snippet),
        # CSL has one link, and keeps this key for whatever it has no variable for.
        "custom": work.open_access_url and {"open_access_url": work.open_access_url},
    }
    return {name: tidy(value) if isinstance(value, str) else value for name, value in values.items() if value}


def _name(name: Name) -> dict[str, str]:
    if not name.given:
        return {"literal": name.whole}
    # CSL processors find the particles in a family name themselves.
    return {part: text for part, text in name._asdict().items() if text}


def _date(date: str | None) -> dict[str, list[list[int]]] | None:
    return {"date-parts": [date_parts(date)]} if date else None
