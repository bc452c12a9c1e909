"""What every file format provides, and the record that all of them are read into."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

from msgspec import Struct

from sourcefold.formats.citations.keys import unique

Fields = dict[str, Any]
"""A record's fields, with the names and values that its format gives them."""
Record = dict[str, Any]
"""What the fields mean, in the shape that `sourcefold.dedupe` takes."""

KEY = "citation_key"
OTHER_IDS = "other_ids"
DETAIL = "detail"
"""The slot of a standard field that plays no part in matching and holds one value, such as a language."""
_RETRACTED = re.compile(r"(?:^|[;{])\s*retracted(?: publication)?\.?\s*(?:$|[;}])", re.I | re.M)


class FileProblem(Struct, frozen=True):
    place: str
    message: str
    left_out: bool = False


OnProblem = Callable[[FileProblem], None]


class FileFormat(ABC):
    """One file's format. A slot is the meaning of a field: `title`, `first_page`, `doi`."""

    name: ClassVar[str]

    @abstractmethod
    def read(self, text: str, path: str, on_problem: OnProblem) -> Iterator[tuple[str, Fields]]:
        """Each record's place, such as `refs.ris:12`, and its fields."""

    @abstractmethod
    def slot(self, name: str, fields: Fields) -> str | None:
        """The meaning of the field `name` among `fields`; None for the user's own fields."""

    @abstractmethod
    def meanings(self, fields: Fields) -> Iterator[tuple[str, str, Any]]:
        """(slot, field name, plain value), the likeliest field for a slot first."""

    @abstractmethod
    def labelled(self, name: str, value: Any) -> tuple[str, str]:
        """A field's name and text, for a format that has no such field."""


class Writable(FileFormat):
    """A format that records can also be converted to and written in."""

    key_field: str | None = None
    needs_keys = False

    def holds(self, other: FileFormat) -> bool:
        """Whether fields that `other` read can be written as they are."""
        return other.name == self.name

    @abstractmethod
    def render(self, record: Record) -> Fields: ...

    @abstractmethod
    def add(self, fields: Fields, label: str, text: str) -> None:
        """Give `fields` something that another format called `label`."""

    def add_list(self, fields: Fields, label: str, items: list[str]) -> None:
        self.add(fields, label, "; ".join(items))

    def flag_retracted(self, fields: Fields) -> None:
        """Say that the work is retracted, as a search's output in this format does, unless `fields` do."""
        if not notes_retraction(fields.get("note", ""), *fields.get("N1", ())):
            self.add(fields, "note", "Retracted")

    @abstractmethod
    def combine(self, fields: Fields, name: str, values: list[Any]) -> None:
        """Give `fields` all the values that duplicates have for one of the user's own fields."""

    @abstractmethod
    def write(self, merged: Sequence[Fields], inputs: Sequence[FileFormat]) -> str: ...

    def give_keys(self, merged: list[Fields], new_key: Callable[[int], str], on_problem: OnProblem) -> None:
        """Give each work a key: the user's own, unless an earlier work has it, or else a new one."""
        if not (self.key_field and self.needs_keys):
            return
        own = [str(fields.get(self.key_field) or "") for fields in merged]
        keys = unique(key or new_key(at) for at, key in enumerate(own))
        for at, (before, after) in enumerate(zip(own, keys, strict=True)):
            merged[at] = merged[at] | {self.key_field: after}
            if before not in ("", after):
                message = f"it belongs to different works, so a later one is now {after}"
                on_problem(FileProblem(f"key {before}", message))


class FileRecord(Struct, frozen=True, gc=False):
    """One record of one file."""

    place: str
    file_format: FileFormat
    fields: Fields
    record: Record
    understood: tuple[str, ...]
    """The names of the fields that `record` was made from."""


def slots(**names: str) -> dict[str, str]:
    """Field name to slot, in the order given, from each slot's space-separated names."""
    return {name: slot for slot, listed in names.items() for name in listed.split()}


def notes_retraction(*notes: str) -> bool:
    """Whether a note or a list of types has the item "Retracted". A sentence with the word may deny it."""
    return any(map(_RETRACTED.search, notes))


def distinct(values: Sequence[Any]) -> list[Any]:
    try:
        return list(dict.fromkeys(values))
    except TypeError:
        return list({repr(value): value for value in values}.values())
