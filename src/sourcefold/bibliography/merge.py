"""One record from a group of duplicates, in the output's format."""

import re
from collections.abc import Sequence
from typing import Any

from rapidfuzz.fuzz import ratio

from sourcefold.bibliography.file_format import (
    DETAIL,
    OTHER_IDS,
    Fields,
    FileFormat,
    FileRecord,
    Record,
    Writable,
    distinct,
)
from sourcefold.bibliography.meaning import ids_of, understand
from sourcefold.bibliography.people import written
from sourcefold.bibliography.values import PEOPLE, links_in
from sourcefold.formats.citations.genres import cited_date
from sourcefold.model import Author, Description

# Fields that only make sense together come from the same record.
_GOES_WITH = {
    "published": "year",
    "issued": "year",
    "first_page": "pages",
    "last_page": "pages",
    "type": "venue",
    "inverted_authors": "authors",
}
_LINKS = ("url", "open_access_url")
_DESCRIBING = frozenset({"title", "abstract", "venue", "year", "volume", "issue", "pages", *PEOPLE})
_USERS_OWN = ("", "citation", "named_ids")
_EMPTY: tuple[Any, ...] = (None, "", "{}", [], [""], {})
_RETRACTION_NOTES = ("Retracted", "{Retracted}", ["Retracted"])
_COMPARED_CHARS = 2000


def merged_fields(work: Description | None, members: Sequence[FileRecord], output: Writable) -> Fields:
    """Each bibliographic field gets the value closest to `work`'s. The user's own fields keep all values.

    A lone record that is not retracted needs no `work`.
    """
    converted = [_converted(member, output) for member in members]
    if work is None:
        return converted[0]
    fields = converted[0] if len(members) == 1 else _merged(work, members, converted, output)
    if work.retracted:
        output.flag_retracted(fields)
    return fields


def _merged(
    work: Description, members: Sequence[FileRecord], converted: list[Fields], output: Writable
) -> Fields:
    best = _values(work)
    ids = [ids_of(member.record) for member in members]
    likeness = [_likeness(member.record | each, best) for member, each in zip(members, ids, strict=True)]
    ranked = sorted(range(len(members)), key=lambda at: -sum(likeness[at].values()))
    # A preprint's pages, month and publisher are not those of the article.
    same_version = [
        at
        for at in ranked
        if at == ranked[0] or likeness[at].get("doi", 100) == likeness[at].get("year", 100) == 100
    ]

    offers: dict[str, dict[int, Fields]] = {}
    own: dict[str, list[Any]] = {}
    for at, each in enumerate(converted):
        # A preprint's withdrawal must not pass for the article's retraction.
        outdone = members[at].record.get("retracted") and not work.retracted
        for name, value in each.items():
            slot = output.slot(name, each) or ""
            if outdone and (slot == "retracted" or value in _RETRACTION_NOTES):
                continue
            if value in _EMPTY:
                continue
            if slot in _USERS_OWN:
                own.setdefault(name, []).append(value)
            else:
                part = name if slot == DETAIL else _GOES_WITH.get(slot, slot)
                offers.setdefault(part, {}).setdefault(at, {})[name] = value

    first = converted[ranked[0]]
    fields = {name: value for name, value in first.items() if value in _EMPTY and name not in own}
    for part, offered in offers.items():
        if donors := [at for at in (ranked if part in best else same_version) if at in offered]:
            fields |= offered[max(donors, key=lambda at: likeness[at].get(part, 0))]
    for name, values in own.items():
        output.combine(fields, name, values)

    known = [
        address
        for member, its_ids in zip(members, ids, strict=True)
        for address in _addresses(member.record, its_ids, member.fields, member.file_format)
    ]
    if known:
        identifying = {name: fields[name] for name in fields if output.slot(name, fields) not in _DESCRIBING}
        record = understand(output.meanings(identifying))[0]
        kept = _addresses(record, ids_of(record), fields, output)
        if others := distinct([each for each in known if each not in kept]):
            output.add(fields, OTHER_IDS, " ".join(others))
    return {name: fields[name] for name in (*first, *fields) if name in fields}


def _converted(member: FileRecord, output: Writable) -> Fields:
    if output.holds(member.file_format):
        return member.fields
    fields = output.render(member.record)
    for name, value in member.fields.items():
        if name not in member.understood and value not in _EMPTY:
            output.add(fields, *member.file_format.labelled(name, value))
    return fields


def _addresses(record: Record, ids: dict[str, str], fields: Fields, file_format: FileFormat) -> list[str]:
    """Identifiers and links. A record has only the first link, so these come from the fields."""
    named = [f"{name}:{value}" for name, value in ids.items()]
    named += (f"isbn:{re.sub('[- ]', '', isbn)}" for isbn in record.get("isbn", ()))
    if "url" not in record and "open_access_url" not in record:
        return named
    linking = {name: value for name, value in fields.items() if file_format.slot(name, fields) in _LINKS}
    texts = (value for slot, _, value in file_format.meanings(linking) if slot in _LINKS)
    return [*named, *links_in(" ".join([*texts, record.get("open_access_url", "")]))]


def _values(work: Description) -> dict[str, str]:
    values = {
        "title": work.title,
        "authors": _names(work.authors),
        "editors": _names(work.editors),
        "year": cited_date(work)[:4],
        "venue": work.venue,
        "volume": work.volume,
        "issue": work.issue,
        "pages": work.pages,
        "url": work.url,
        "abstract": work.snippet[:_COMPARED_CHARS],
        **work.ids,
    }
    return {slot: value for slot, value in values.items() if value}


def _names(authors: Sequence[Author]) -> str:
    return " ".join(map(written, authors))


def _likeness(record: Record, best: dict[str, str]) -> dict[str, float]:
    """From 0 to 100 for each slot. A work's values are cleaned, so no record's need equal them."""
    return {
        slot: ratio(_names(value) if slot in PEOPLE else str(value)[:_COMPARED_CHARS], best[slot])
        for slot, value in record.items()
        if slot in best
    }
