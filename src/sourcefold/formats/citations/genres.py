"""What each format calls each kind of work, and the details that all of them cite alike."""

import re
from typing import NamedTuple

from sourcefold.formats.citations.tex import to_unicode
from sourcefold.model import Description, Work
from sourcefold.text.cleaning import tidy


class Genre(NamedTuple):
    bibtex: str
    bibtex_venue: str
    """The field that the venue goes in."""
    ris: str
    csl: str
    ris_editor: str = "ED"
    """Zotero and EndNote take A2 for the editor of a chapter's book, but for that of a book's series."""

    @property
    def venue_is_publisher(self) -> bool:
        return self.bibtex_venue in ("publisher", "school", "institution")


GENRES = {
    "article": Genre("article", "journal", "JOUR", "article-journal"),
    "conference": Genre("inproceedings", "booktitle", "CPAPER", "paper-conference", "A2"),
    "chapter": Genre("incollection", "booktitle", "CHAP", "chapter", "A2"),
    "book": Genre("book", "publisher", "BOOK", "book", "A3"),
    "thesis": Genre("phdthesis", "school", "THES", "thesis"),
    "report": Genre("techreport", "institution", "RPRT", "report"),
    "preprint": Genre("misc", "howpublished", "UNPB", "article"),
    "dataset": Genre("misc", "howpublished", "DATA", "dataset"),
    "news": Genre("misc", "howpublished", "NEWS", "article-newspaper"),
    "blog": Genre("misc", "howpublished", "BLOG", "post-weblog"),
    "video": Genre("misc", "howpublished", "VIDEO", "motion_picture"),
    "web": Genre("misc", "howpublished", "ELEC", "webpage"),
    "forum": Genre("misc", "howpublished", "ELEC", "post"),
    "code": Genre("misc", "howpublished", "COMP", "software"),
    "paper": Genre("misc", "howpublished", "GEN", "document"),
}
_RANGE = re.compile(r"(\w+) ?[-‐‑–—−]+ ?(\w+)")
_NUMBERED = re.compile(r"[A-Za-z]*\d+")


def genre_of(work: Work) -> Genre:
    if work.kind != "paper":
        return GENRES[work.kind]
    if work.type:
        return GENRES[work.type]
    if "arxiv" in work.ids and (work.venue or "arxiv").lower().startswith("arxiv"):
        return GENRES["preprint"]
    return GENRES["article" if work.venue else "paper"]


def plain_text(work: Work, text: str | None) -> str:
    """One line without TeX. Only papers hold any: elsewhere a dollar or a backslash is itself."""
    return tidy(to_unicode(text or "") if work.kind == "paper" else text or "")


def page_range(work: Work) -> list[str]:
    """The first and the last page, or the pages as given where they are not one range."""
    pages = tidy(work.pages or "")
    if not (found := _RANGE.fullmatch(pages)):
        return [pages]
    first, last = found.groups()
    # MEDLINE writes 101-9, whose last page is 109.
    if _NUMBERED.fullmatch(first) and last.isdecimal() and first[-len(last) :].isdecimal():
        whole = first[: -len(last)] + last
        last = whole if len(whole) == len(first) and whole > first else last
    return [first, last]


def venue_and_publisher(work: Work) -> tuple[str | None, str | None]:
    """A book, a thesis or a report appears in nothing else, so its only venue is whoever issued it.

    The exception is a publisher that is empty and not None, which says that the venue is something else.
    """
    if not genre_of(work).venue_is_publisher:
        return work.venue, work.publisher
    venue = None if work.venue in (work.publisher, work.series) else work.venue
    return (venue, work.publisher) if work.publisher is not None else (None, venue)


def cited_date(work: Description) -> str:
    """The date of the issue, which may be a year or two after the paper came online."""
    return work.issued or work.published or ""


def date_parts(date: str | None) -> list[int]:
    return [int(part) for part in date[:10].split("-")] if date else []


def accessed(work: Work) -> str:
    """The day on which a work that can change was seen."""
    return "" if work.kind == "paper" else max((hit.fetched_at[:10] for hit in work.hits), default="")
