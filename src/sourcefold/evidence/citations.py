"""The places where an answer cites a work, in the forms that models write."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sourcefold.model import Work
from sourcefold.text.identifiers import ids_in_query

_CANDIDATE = re.compile(
    r"""\[(?P<label>[^\[\]\n]{0,500}+)\]\((?P<target>(?:[^\s()]|\([^\s()]*+\))*+)(?:\s++"[^"\n]*+")?\)"""
    r"|(?P<url>https?://[^\s<>\[\]\"“”]++)"
    r"|[\[【［](?P<list>[^\[\]【】［］\n]{1,2000}+)[\]】］]"
    r"|(?<![a-z\d_/])(?P<word>[a-z\d]{6,40}+)(?![a-z\d_])",
    re.I,
)
_SEPARATOR = re.compile(r"[\s,;|，、；†]+")
_DECORATION = re.compile(r"^[\^@#*`\"'(\\]*(?:(?:id|source|ref|cite)[:=])?|[*`\"').:\\]+$", re.I)
_PMID = re.compile(r"pmid:?\s*(\d+)", re.I)
# A work's id is a citation wherever it stands. A mistyped id, or a key such as Author2020,
# is one only in brackets.
_ID = re.compile(r"w(?=[a-f]*\d)[a-f\d]{8,16}", re.I)
_ID_IN_BRACKETS = re.compile(
    r"w\d+|w?[a-f\d]{8,}(?<!\d{8})|(?=.{6})(?:[a-z]++[:_-]?)+\d[\w:-]*|(?=.{8})\d+[a-z]+\d\w*", re.I | re.A
)


class Reference(NamedTuple):
    start: int
    end: int
    written: str
    work: Work | None
    """None when the report has no such work."""


def other_names(work: Work) -> list[str]:
    """The links and identifiers by which `work` can be cited, in lower case."""
    every = [(work.url, work.ids), *((each.url, each.ids) for each in work.versions)]
    names = (name for url, ids in every for name in (url, *_labelled(ids)))
    return list(dict.fromkeys(name.lower() for name in names if name))


def names_in(answer: str) -> list[str]:
    """Whatever in `answer` may name a work, in lower case."""
    links = (found["target"] or found["url"] or "" for found in _CANDIDATE.finditer(answer))
    names = [name for link in links for name in (link, link.rstrip(").,;:"))]
    names += [
        name
        for each in References([]).within(answer)
        for name in _identifiers(each.written) or [each.written]
    ]
    return list(dict.fromkeys(name.lower() for name in names if name))


class References:
    def __init__(self, works: Sequence[Work]) -> None:
        self._works: dict[str, Work] = {}
        for work in works:
            for name in other_names(work):
                self._works.setdefault(name, work)
        self._works |= {alias.lower(): work for work in works for alias in work.aliases}
        self._works |= {work.id.lower(): work for work in works}

    def within(self, answer: str) -> Iterator[Reference]:
        for found in _CANDIDATE.finditer(answer):
            for written, work in self._cited(found):
                yield Reference(*found.span(), written, work)

    def _cited(self, found: re.Match[str]) -> Iterator[tuple[str, Work | None]]:
        link = found["target"] or found["url"] or ""
        if work := self._works.get(link.lower()) or self._works.get(link.lower().rstrip(").,;:")):
            yield link, work
        # `items[row2024]` is code, and the label of a link is prose.
        before = found.string[max(found.start() - 1, 0) : found.start()]
        bracketed = found["list"] is not None and not (before.isascii() and before.isalnum())
        names = _PMID.sub(r"pmid:\1", found["list"] or found["label"] or found["word"] or "")
        parts = [_DECORATION.sub("", part) for part in _SEPARATOR.split(names.strip())]
        among_ids = len(parts) == 1 or any(part.lower() in self._works for part in parts)
        for part in parts:
            ids = _identifiers(part) if bracketed else []
            work = next((self._works[name] for name in (part.lower(), *ids) if name in self._works), None)
            if work or ids or _ID.fullmatch(part) or (bracketed and among_ids and _resembles_an_id(part)):
                yield part, work


def _identifiers(name: str) -> list[str]:
    # A bare arXiv id cannot be told from a decimal number.
    return [] if name.replace(".", "").isdigit() else _labelled(ids_in_query(name))


def _labelled(ids: dict[str, str]) -> list[str]:
    return [f"{scheme}:{value}" for scheme, value in ids.items()]


def _resembles_an_id(name: str) -> bool:
    # Capitals make it a name: COVID-19, BRCA1, RFC9110.
    return not name.isupper() and _ID_IN_BRACKETS.fullmatch(name) is not None
