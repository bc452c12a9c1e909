"""Records as JSON objects: JSON Lines, a JSON array, sourcefold's own report, and CSL-JSON."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec.structs import replace

from sourcefold.bibliography.file_format import (
    KEY,
    Fields,
    FileFormat,
    FileProblem,
    OnProblem,
    Record,
    Writable,
    distinct,
    notes_retraction,
)
from sourcefold.bibliography.headings import headings_by_slot
from sourcefold.bibliography.meaning import IDS, as_work, spelled_out
from sourcefold.bibliography.people import read_name
from sourcefold.bibliography.records import author_from
from sourcefold.bibliography.values import PEOPLE
from sourcefold.formats.citations import csl
from sourcefold.model import Author, UsageError
from sourcefold.text.names import has_parts

_CSL_FIELDS = {"keywords": "keyword", "note": "note", "publisher": "publisher", "language": "language"}


class JsonLines(Writable):
    name = "jsonl"
    _overflow = "duplicates"
    """The key under which the duplicates' other values go, when a field can hold only one."""

    def __init__(self) -> None:
        self._slots = {"ids": "doi"}

    def read(self, text: str, path: str, on_problem: OnProblem) -> Iterator[tuple[str, Fields]]:
        for place, item in self._items(text, path, on_problem):
            if isinstance(item, dict):
                yield place, item
            else:
                on_problem(FileProblem(place, "this is not a JSON object", left_out=True))

    def _items(self, text: str, path: str, on_problem: OnProblem) -> Iterator[tuple[str, Any]]:
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip():
                try:
                    item = _decoded(line)
                except (ValueError, RecursionError) as error:
                    on_problem(FileProblem(f"{path}:{number}", _explain(error), left_out=True))
                    continue
                if isinstance(item, dict) and (works := _works_in(item)) is not None:
                    yield from ((f"{path}:{number}: item {at}", work) for at, work in enumerate(works, 1))
                else:
                    yield f"{path}:{number}", item

    def slot(self, name: str, fields: Fields) -> str | None:
        return self._slots.get(name)

    def meanings(self, fields: Fields) -> Iterator[tuple[str, str, Any]]:
        for slot, name in headings_by_slot(fields).items():
            self._slots[name] = slot
            if isinstance(value := fields[name], str):
                yield slot, name, value
            elif value:
                if slot == "isbn" and isinstance(value, list):
                    value = "; ".join(map(_scalar, value))
                yield slot, name, _names(value) if slot in PEOPLE else _scalar(value)
        if isinstance(ids := fields.get("ids"), dict):
            yield from ((name, "ids", _scalar(ids.get(name))) for name in IDS)

    def labelled(self, name: str, value: Any) -> tuple[str, str]:
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            value = "; ".join(value)
        label = {"tags": "keywords", "keyword": "keywords"}.get(name, name)
        return KEY if name == self.key_field else label, value if isinstance(value, str) else _encode(value)

    def holds(self, other: FileFormat) -> bool:
        if isinstance(other, JsonLines) and other.key_field == self.key_field:
            self._slots |= other._slots
            return True
        return False

    def render(self, record: Record) -> Fields:
        self._slots.update((slot, slot) for slot in record)
        fields = spelled_out(record)
        for slot in PEOPLE:
            # A name written as text would lose its ORCID.
            if any(author.id for author in record.get(slot, ())):
                fields[slot] = msgspec.to_builtins(record[slot])
        return fields

    def flag_retracted(self, fields: Fields) -> None:
        fields[headings_by_slot(fields).get("retracted", "retracted")] = True

    def add(self, fields: Fields, label: str, text: str) -> None:
        self.combine(fields, label, [fields[label], text] if label in fields else [text])

    def add_list(self, fields: Fields, label: str, items: list[str]) -> None:
        self.combine(fields, label, [fields[label], items] if label in fields else [items])

    def combine(self, fields: Fields, name: str, values: list[Any]) -> None:
        if name == self._overflow:
            for value in values:
                for inner, earlier in (value if isinstance(value, dict) else {name: value}).items():
                    self._set_aside(fields, inner, earlier if isinstance(earlier, list) else [earlier])
        elif all(isinstance(value, list) for value in values):
            fields[name] = distinct([item for value in values for item in value])
        else:
            fields[name], *others = distinct(values)
            if others:
                self._set_aside(fields, name, others)

    def _set_aside(self, fields: Fields, name: str, values: list[Any]) -> None:
        aside = fields[self._overflow] = dict(fields.get(self._overflow) or {})
        aside[name] = distinct([*aside.get(name, ()), *values])

    def write(self, merged: Sequence[Fields], inputs: Sequence[FileFormat]) -> str:
        return "".join(f"{_encode(fields)}\n" for fields in merged)


class JsonArray(JsonLines):
    name = "json"

    def __init__(self, items: Sequence[Any] = ()) -> None:
        super().__init__()
        self._parsed = items

    def _items(self, text: str, path: str, on_problem: OnProblem) -> Iterator[tuple[str, Any]]:
        return ((f"{path}: item {number}", item) for number, item in enumerate(self._parsed, 1))

    def write(self, merged: Sequence[Fields], inputs: Sequence[FileFormat]) -> str:
        return "[\n" + ",\n".join(_encode(fields) for fields in merged) + "\n]\n"


class Csl(JsonArray):
    name = "csl"
    key_field, needs_keys = "id", True
    _overflow = "custom"

    def meanings(self, fields: Fields) -> Iterator[tuple[str, str, Any]]:
        for slot, name, value in super().meanings(fields):
            yield slot, name, "preprint" if (slot, value) == ("type", "article") else value
        if notes_retraction(_scalar(fields.get("note"))):
            yield "retracted", "", "true"
        if isinstance(custom := fields.get("custom"), dict):
            yield "open_access_url", "custom" * (len(custom) == 1), _scalar(custom.get("open_access_url"))

    def flag_retracted(self, fields: Fields) -> None:
        if not notes_retraction(note := _scalar(fields.get("note"))):
            fields["note"] = f"Retracted\n{note}".strip()

    def render(self, record: Record) -> Fields:
        fields = csl.fields(as_work(record))
        self._slots.update((name, slot) for slot, name in headings_by_slot(fields).items())
        return fields

    def add(self, fields: Fields, label: str, text: str) -> None:
        if name := "id" if label == KEY else _CSL_FIELDS.get(label.lower()):
            super().add(fields, name, text)
        else:
            # The schema allows no other key than its own.
            self._set_aside(fields, label, [text])

    def add_list(self, fields: Fields, label: str, items: list[str]) -> None:
        self._set_aside(fields, label, items)


def sniff_json(text: str, path: str) -> JsonLines:
    """The format of `text`, which is meant to be JSON."""
    try:
        document = _decoded(text)
    except (ValueError, RecursionError) as error:
        if not text.lstrip().startswith("[") and "\n{" in text.lstrip():
            return JsonLines()
        raise UsageError(f"{path}:{getattr(error, 'lineno', 1)}: {_explain(error)}") from None
    if isinstance(document, dict):
        if (works := _works_in(document)) is None:
            return JsonLines() if "\n" not in text.strip() else JsonArray([document])
        document = works
    return Csl(document) if any(map(_is_csl, document)) else JsonArray(document)


def _decoded(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except ValueError:
        # The slower parser also takes the NaN that pandas writes for an empty cell, and places its errors.
        return json.loads(text, parse_constant=lambda _: None)


def _encode(value: Any) -> str:
    try:
        return msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
    except UnicodeEncodeError:
        # An input's escapes can leave half of a surrogate pair in a text.
        return json.dumps(value, ensure_ascii=False)


def _works_in(document: Fields) -> list[Any] | None:
    """The works in one of our own reports, watch digests or audits. None for any other object."""
    if "title" in document:
        return None
    match document:
        case {"results": list(works)}:
            return works
        case {"watches": list(watches)}:
            return [work for watch in watches if isinstance(watch, dict) for work in _works_in(watch) or ()]
        case {"items": list(items), "outcomes": _} | {"references": list(items), "outcomes": _}:
            return [item["work"] for item in items if isinstance(item, dict) and item.get("work")]
    return None


def _is_csl(item: Any) -> bool:
    match item:
        case (
            {"type": str(), "issued": dict()}
            | {"type": str(), "author": [dict(), *_]}
            | {"type": str(), "editor": [dict(), *_]}
            | {"container-title": str()}
        ):
            return True
    return False


def _explain(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"not valid JSON at column {error.colno}"
    return "the JSON is nested too deeply, or a number in it is too long"


def _scalar(value: Any) -> str:
    """The text of a value, of the first of a list of them, or of a CSL date."""
    match value:
        case str():
            return value
        case int() | float():
            return str(value)
        case {"date-parts": [[*parts], *_]}:
            return "-".join(str(part) for part in parts if part)
        case [str(text), *_] | {"raw": str(text)} | {"literal": str(text)}:
            return text
    return ""


def _names(value: Any) -> str | list[Author]:
    if isinstance(value, str):
        return value
    names = value if isinstance(value, list) else [value]
    return [read_name(name) if isinstance(name, str) else _name_in_object(name) for name in names]


def _name_in_object(value: Any) -> Author:
    author = author_from(value)
    return author if has_parts(author) else replace(read_name(author.name), id=author.id)
