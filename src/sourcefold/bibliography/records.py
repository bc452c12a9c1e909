"""A bibliographic record that is a plain mapping, as a hit."""

import re
from collections.abc import Mapping
from typing import Any, cast, get_args

from sourcefold.model import Author, Hit, Kind, PaperType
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
