"""RIS, with the tags that Zotero, EndNote and Mendeley import."""

from collections.abc import Iterable, Sequence

from sourcefold.formats.citations.genres import (
    accessed,
    cited_date,
    genre_of,
    page_range,
    plain_text,
    venue_and_publisher,
)
from sourcefold.formats.citations.keys import citation_key, unique
from sourcefold.formats.citations.names import authors_of, editors_of
from sourcefold.model import Work
from sourcefold.text.cleaning import tidy


def to_ris(works: Sequence[Work]) -> str:
    keys = unique(map(citation_key, works))
    return "\n".join(entry([*fields(work), ("ID", key)]) for key, work in zip(keys, works, strict=True))


def entry(values: Iterable[tuple[str, str]]) -> str:
    return "".join(f"{tag}  - {value}\n" for tag, value in values) + "ER  - \n"


def fields(work: Work) -> list[tuple[str, str]]:
    genre = genre_of(work)
    date = cited_date(work)
    venue, publisher = venue_and_publisher(work)
    series = plain_text(work, work.series)
    copy = work.open_access_url or ""
    values = [
        ("TY", genre.ris),
        ("TI", plain_text(work, work.title)),
        *(("AU", name.inverted) for name in authors_of(work)),
        *((genre.ris_editor, name.inverted) for name in editors_of(work)),
        ("JF" if genre.venue_is_publisher else "T2", plain_text(work, venue)),
        # The series of a book or a report is T2 to EndNote and Zotero, and T3 in the older specification.
        ("T2", series if genre.venue_is_publisher else ""),
        ("T3", series),
        ("ET", work.edition),
        ("PB", plain_text(work, publisher)),
        ("PY", date[:4]),
        ("DA", _date(date) if len(date) > 4 else ""),
        ("VL", work.volume),
        ("IS", work.issue),
        *zip(("SP", "EP"), page_range(work), strict=False),
        ("SN", ", ".join(work.isbns)),
        ("DO", work.ids.get("doi")),
        ("AN", f"PMID:{work.ids['pmid']}" if "pmid" in work.ids else ""),
        ("AN", f"arXiv:{work.ids['arxiv']}" if "arxiv" in work.ids else ""),
        ("C2", work.ids.get("pmcid")),
        ("UR", work.url),
        # Zotero fetches L1 as a PDF, and L2 as a page.
        ("L1" if "pdf" in copy.lower() else "L2", copy),
        ("Y2", _date(day) if (day := accessed(work)) else ""),
        ("LA", work.language),
        ("N1", "Retracted" if work.retracted else ""),
        *(("KW", tag) for tag in work.tags),
        ("AB", plain_text(work, work.snippet)),
    ]
    # A line break in a value could start a tag of its own.
    return [(tag, line) for tag, value in values if (line := tidy(value or ""))]


def _date(date: str) -> str:
    return "/".join([*date[:10].split("-"), "", "", ""][:4])
