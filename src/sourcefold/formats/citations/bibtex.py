"""BibTeX that classic BibTeX and biblatex both read."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from sourcefold.formats.citations import tex
from sourcefold.formats.citations.formulas import SCRIPT
from sourcefold.formats.citations.genres import (
    accessed,
    cited_date,
    date_parts,
    genre_of,
    page_range,
    venue_and_publisher,
)
from sourcefold.formats.citations.keys import citation_key, unique
from sourcefold.formats.citations.names import Name, authors_of, editors_of
from sourcefold.model import Work
from sourcefold.text.cleaning import tidy

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WORD = re.compile(rf"((?:{SCRIPT.pattern}|[_^]\([^()]{{1,40}}\)|\w)+)")
_SPLITS_A_NAME = re.compile(r",|(?:^| )and(?: |$)", re.I)
_ACCENTED_INITIAL = re.compile(r"(?<![^ .-])[À-ÖØ-öø-ž]")
_UNSAFE_IN_LINK = re.compile(r"[\\{}^\s]")


def to_bibtex(works: Sequence[Work]) -> str:
    keys = unique(map(citation_key, works))
    return "\n".join(
        entry(genre_of(work).bibtex, key, fields(work)) for key, work in zip(keys, works, strict=True)
    )


def entry(entry_type: str, key: str, values: Iterable[tuple[str, str]]) -> str:
    lines = "".join(f",\n  {name} = {value}" for name, value in values)
    return f"@{entry_type}{{{key}{lines}\n}}\n"


def fields(work: Work) -> list[tuple[str, str]]:
    """Each field's name and its value, with the braces around it."""
    year, month, *_ = [*date_parts(cited_date(work)), 0, 0]
    genre = genre_of(work)
    venue, publisher = venue_and_publisher(work)
    venue_field, publisher_field = (
        ("howpublished", genre.bibtex_venue)
        if genre.venue_is_publisher
        else (genre.bibtex_venue, "publisher")
    )
    has_tex = work.kind == "paper"
    arxiv = _verbatim(work.ids.get("arxiv"))
    values = {
        "author": " and ".join(map(_name, authors_of(work))),
        "editor": " and ".join(map(_name, editors_of(work))),
        "title": _text(work.title, has_tex, keep_capitals=True),
        venue_field: _text(venue, has_tex),
        "series": _text(work.series, has_tex),
        "edition": _text(work.edition),
        # biblatex reads a list of publishers, with "and" between them.
        publisher_field: _text(publisher, has_tex).replace(" and ", " {and} "),
        "year": str(year or ""),
        "month": MONTHS[month - 1] if month else "",
        "volume": _text(work.volume),
        "number": _text(work.issue),
        "pages": "--".join(map(_text, page_range(work))),
        "isbn": _text(", ".join(work.isbns)),
        "doi": _verbatim(work.ids.get("doi")),
        "eprint": arxiv,
        "archiveprefix": arxiv and "arXiv",
        "pmid": _text(work.ids.get("pmid")),
        "pmcid": _text(work.ids.get("pmcid")),
        "url": _verbatim(work.url),
        "pdf": _verbatim(work.open_access_url),
        "urldate": _text(accessed(work)),
        "note": "Retracted" if work.retracted else "",
        "keywords": _text(", ".join(work.tags)),
        "abstract": _text(work.snippet, has_tex),
    }
    # A month is a macro, which each style spells in its own way.
    return [(name, value if name == "month" else f"{{{value}}}") for name, value in values.items() if value]


def _text(text: str | None, has_tex: bool = False, keep_capitals: bool = False) -> str:
    text = tidy(text or "")
    parts = tex.split_math(text) if has_tex else [(text, False)]
    if not keep_capitals:
        return "".join(tex.formula(part) if is_math else tex.escape(part) for part, is_math in parts)

    # Styles put titles in lower case, except for what is in braces. In a title that is in sentence
    # case already, every capital but the first is meant.
    in_sentence_case = any(
        len(word) > 5 and word.isalpha() and word.islower() for word in re.split("[ ,:?]", text)
    )
    written: list[str] = []
    for part, is_math in parts:
        for piece in [part] if is_math else filter(None, _WORD.split(part)):
            meant = piece if written and (in_sentence_case or len(piece) == 1) and piece != "A" else piece[1:]
            if is_math:
                written.append(tex.formula(piece))
            else:
                written.append(tex.escape(piece) if meant == meant.lower() else f"{{{tex.escape(piece)}}}")
    return "".join(written)


def _name(name: Name) -> str:
    if not name.given:
        return "others" if name.family.rstrip(".") == "et al" else f"{{{tex.escape(name.whole)}}}"
    given = _ACCENTED_INITIAL.sub(lambda initial: tex.special_character(initial[0]), tex.escape(name.given))
    parts = filter(None, (tex.escape(name.family), tex.escape(name.suffix), given))
    return ", ".join(f"{{{part}}}" if _SPLITS_A_NAME.search(part) else part for part in parts)


def _verbatim(link: str | None) -> str:
    """Styles pass links and DOIs to `\\url`, where a TeX escape would become part of the address."""
    return _UNSAFE_IN_LINK.sub(lambda found: quote(found[0]), tidy(link or ""))
