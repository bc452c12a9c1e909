"""Duplicate detection for bibliographic records that are plain mappings."""

import gc
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, cast, get_args

from sourcefold.matching.grouping import group
from sourcefold.matching.merging import works_of
from sourcefold.matching.review import Decision, Doubt
from sourcefold.matching.stories import SIMILARITY
from sourcefold.model import Author, Hit, Kind, PaperType, UsageError, Work
from sourcefold.text.authors import split_authors
from sourcefold.text.cleaning import plain, tidy
from sourcefold.text.dates import parse_date
from sourcefold.text.identifiers import ID_NAMES, clean_ids, ids_in_url
from sourcefold.text.names import has_parts
from sourcefold.text.patterns import regex
from sourcefold.text.urls import web_url

Record = Mapping[str, Any]

_KINDS = get_args(Kind)
_PAPER_TYPES = get_args(PaperType)
_YEAR = regex(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)", re.A)
_ISBN = regex(r"(?<![\d-])(?:97[89][- ]?)?(?:\d[- ]?){9}[\dXx](?![\d-])", re.A)
_BARE_LINK = regex(r"[\w.-]+\.[a-z]{2,}/")


def dedupe(records: Iterable[Record], *, threshold: float = SIMILARITY) -> list[list[int]]:
    """The indexes of `records`, grouped by work. Every index is in exactly one group.

    A record may have `title`, `authors`, `year`, `venue`, `volume`, `issue`, `pages`, `abstract`,
    `url`, `doi`, `arxiv`, `pmid`, `pmcid`, `isbn`, `edition` and `type`. `threshold` is the similarity,
    above 0 and up to 1, from which two news stories or pages are copies.
    """
    with collector_paused():
        return sorted(sorted(members) for members, _ in group(_hits(records), threshold)[0])


class Reviewed(NamedTuple):
    works: list[tuple[Work, list[int]]]
    """In order of first appearance, each with its records' indexes in the order of `Work.hits`."""
    doubtful: list[Doubt]
    """The likeliest first. There is one for any two works, and none that a decision has settled."""


def review_records(
    records: Iterable[Record],
    decisions: Iterable[Decision] = (),
    *,
    threshold: float = SIMILARITY,
    doubts: bool = True,
) -> Reviewed:
    """The works, given a person's `decisions`, and with `doubts` the pairs left for a person to decide.

    A decision overrules all evidence. Decisions that cannot all hold raise `Contradiction`.
    """
    with collector_paused():
        hits = _hits(records)
        groups, doubtful = group(hits, threshold, list(decisions), doubts)
        works = works_of(hits, groups)
        return Reviewed(sorted(works, key=lambda merged: min(merged[1])), doubtful)


def hit_from_record(record: Record) -> Hit:
    """A record as a hit. Unless it names its `kind`, authors, pages or an identifier make it a paper."""
    get = record.get
    url = _url(get("url"))
    authors = _authors(get("authors"))
    ids = clean_ids({name: _identifier(value) for name in ID_NAMES if (value := get(name))})
    volume, pages = _text(get("volume")), _text(get("pages"))
    published = _date(get("published")) or _date(get("year"))
    isbns = isbns_in(get("isbn") or get("isbns"))
    paper_type = named if (named := _text(get("type")).lower()) in _PAPER_TYPES else None
    kind = get("kind")
    if kind not in _KINDS:
        scholarly = authors or ids or volume or pages or isbns or paper_type or ids_in_url(url)
        kind = "paper" if scholarly else "news" if published else "web"
    return Hit(
        kind=cast(Kind, kind),
        title=_text(get("title")),
        url=url,
        snippet=_text(get("abstract")),
        authors=authors,
        published=published,
        issued=_date(get("issued")),
        venue=_text(get("venue")) or None,
        volume=volume or None,
        issue=_text(get("issue")) or None,
        pages=pages or None,
        editors=_authors(editors) if (editors := get("editors")) else (),
        publisher=_text(get("publisher")) or None,
        series=_text(get("series")) or None,
        edition=_text(get("edition")) or None,
        isbns=isbns,
        type=cast(PaperType | None, paper_type),
        retracted=get("retracted") is True or None,
        ids=ids,
        link_is_shared=True,
    )


def isbns_in(value: object) -> tuple[str, ...]:
    """The ISBNs in a text or a list, as they are written. Exports keep ISSNs in the same field."""
    if not value:
        return ()
    text = "; ".join(map(_text, value)) if isinstance(value, list | tuple) else _text(value)
    return tuple(dict.fromkeys(_ISBN.findall(re.sub("[‐‑–]", "-", text))))


@contextmanager
def collector_paused() -> Iterator[None]:
    """Matching makes no reference cycles, and looking for them doubles its time at 100,000 records."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _hits(records: Iterable[Record]) -> list[Hit]:
    if isinstance(records, str | Mapping) or not isinstance(records, Iterable):
        raise UsageError(f"records must be a list of mappings, not {type(records).__name__}")
    hits = []
    for index, record in enumerate(records):
        if not isinstance(record, Mapping):
            raise UsageError(f"record {index} must be a mapping, not {type(record).__name__}")
        hits.append(hit_from_record(record))
    return hits


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return plain(value)
    if isinstance(value, list | tuple):
        return _text(value[0]) if value else ""
    if isinstance(value, float):
        # Data frames write a missing value as NaN, and the whole numbers beside it as floats.
        return "" if value != value else str(value).removesuffix(".0")
    return "" if isinstance(value, bool) else plain(str(value))


def _identifier(value: object) -> str:
    # Older DOIs hold angle brackets, which are no markup.
    return tidy(value) if isinstance(value, str) else _text(value)


def _url(value: object) -> str:
    url = _text(value)
    return url and web_url(url if "://" in url or not _BARE_LINK.match(url) else f"https://{url}")


def _date(value: object) -> str | None:
    if not (text := _text(value)):
        return None
    if len(text) > 4 and (date := parse_date(text)):
        return date
    return found[0] if (found := _YEAR.search(text)) else None


def _authors(value: object) -> tuple[Author, ...]:
    listed = value if isinstance(value, list | tuple) else [value]
    authors = [author for author in map(author_from, listed) if author.name]
    if len(authors) == 1 and not has_parts(authors[0]) and not isinstance(listed[0], Mapping):
        names = split_authors(authors[0].name)
        authors = [Author(name) for name in names if name] if len(names) > 1 else authors
    return tuple(authors)


def author_from(value: object) -> Author:
    """A name from a text, or from an object as CSL, Crossref or sourcefold writes one."""
    if isinstance(value, Author):
        return value
    if not isinstance(value, Mapping):
        return Author(_text(value))
    part = {name: _text(text) for name, text in value.items()}.get
    if family := part("family"):
        for particle in filter(None, (part("non-dropping-particle"), part("dropping-particle"))):
            family = particle + family if particle.endswith(("'", "’", "-")) else f"{particle} {family}"
        return Author.person(family, part("given"), part("suffix"), part("id") or None)
    whole = bool(part("literal")) or value.get("organisation") is True
    return Author(
        part("name") or part("literal") or part("given", ""), part("id") or None, organisation=whole
    )
