"""Formats in which each line starts with a tag, as in RIS."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from sourcefold.bibliography.file_format import (
    DETAIL,
    Fields,
    FileFormat,
    FileProblem,
    OnProblem,
    distinct,
    notes_retraction,
    slots,
)
from sourcefold.bibliography.people import organisation, read_names
from sourcefold.bibliography.values import PEOPLE, genre_named
from sourcefold.formats.wording import counted
from sourcefold.model import Author

# Web pages and word processors change the spaces and the hyphen after a tag.
_RETYPED = str.maketrans("\xa0–—", " --")
# What Ovid, the Cochrane Library, JSTOR and others print between records.
_BANNER = re.compile(r"<?\d+\. ?>?$|Record #\d+ of \d+$|(?:Provider|Database|Content|Tagformat) ?[:=]", re.I)
_OVID_LINK = re.compile(r"Link to the [\w ]+: *")
_ONE_VALUE = frozenset({"venue", "volume", "issue", "pages", "first_page", "last_page"})
_EDITED_BOOK = ("edbook", "edited book")


def overridden(tags: dict[str, str], **names: str) -> dict[str, str]:
    """`tags` with other meanings for some, which are tried first."""
    changed = slots(**names)
    return changed | {tag: slot for tag, slot in tags.items() if tag not in changed}


class Tagged(FileFormat):
    """Each field is a list, with a value for every time that its tag occurs."""

    signature: ClassVar[re.Pattern[str]]
    """Matches the line that starts a record."""
    tag_line: ClassVar[re.Pattern[str]]
    first_tag: ClassVar[str]
    last_tag: ClassVar[str | None] = None
    title_tag: ClassVar[str] = "TI"
    link_tags: ClassVar[tuple[str, ...]] = ()
    file_tags: ClassVar[tuple[str, ...]] = ()
    listed: ClassVar[tuple[str, ...]] = ()
    """Tags under which each further line is a further value."""
    line_break: ClassVar[str] = " "
    tags: ClassVar[dict[str, str]]
    tags_by_genre: ClassVar[dict[str, dict[str, str]]] = {}
    """In place of `tags`, for the kinds of work in which some tags mean something else."""
    group_author_tag: ClassVar[str] = ""
    retraction_tag: ClassVar[str]
    labels: ClassVar[dict[str, str]]

    def read(self, text: str, path: str, on_problem: OnProblem) -> Iterator[tuple[str, Fields]]:
        records: list[tuple[str, Fields]] = []
        for line, fields, ended in self._runs(text, path, on_problem):
            place = f"{path}:{line}"
            is_whole = self.first_tag in fields or ended or not self.last_tag
            if records and not is_whole and all(self.tags.get(tag) != "title" for tag in fields):
                # Ovid writes some of a record's tags after its end.
                for tag, values in fields.items():
                    records[-1][1].setdefault(tag, []).extend(values)
                continue
            if self.last_tag and self.first_tag not in fields:
                on_problem(FileProblem(place, f"the record does not start with {self.first_tag}"))
            if self.last_tag and not ended:
                message = f"the record does not end with {self.last_tag}; it may have been cut short"
                on_problem(FileProblem(place, message))
            records.append((place, fields))
        return iter(records)

    def _runs(self, text: str, path: str, on_problem: OnProblem) -> Iterator[tuple[int, Fields, bool]]:
        """Each run of tags: its first line, its fields, and whether the last tag ended it."""
        fields: Fields = {}
        start, tag, after_gap = 0, "", False
        outside = []
        for number, line in enumerate(text.split("\n"), 1):
            if not (value := line.strip()):
                after_gap = True
                continue
            if found := self.tag_line.match(line) or self.tag_line.match(line[:8].translate(_RETYPED)):
                tag, value = found[1].upper(), line[found.end() :].strip()
                if fields and (tag == self.last_tag or self._starts_another(tag, fields, after_gap)):
                    yield start, fields, tag == self.last_tag
                    fields = {}
                if tag != self.last_tag and tag not in self.file_tags:
                    start = start if fields else number
                    fields.setdefault(tag, []).append(value)
            elif start and self.first_tag not in fields and _OVID_LINK.match(value):
                fields.setdefault("LK", []).extend(_OVID_LINK.split(value)[1:])
                tag = ""
            elif tag in fields and not (self.last_tag and after_gap and self.first_tag not in fields):
                if tag in self.listed or not fields[tag][-1]:
                    fields[tag].append(value)
                else:
                    fields[tag][-1] += self.line_break + value
            elif not _BANNER.match(value):
                outside.append(number)
            after_gap = not found and tag not in fields
        if outside:
            message = f"text outside any record is not copied ({counted(len(outside), 'line')} in all)"
            on_problem(FileProblem(f"{path}:{outside[0]}", message))
        if fields:
            yield start, fields, False

    def _starts_another(self, tag: str, fields: Fields, after_gap: bool) -> bool:
        """Some programs put other tags before the first one, or leave it out."""
        if tag == self.first_tag:
            return tag in fields or (after_gap and (self.last_tag is not None or len(fields) > 1))
        if self.last_tag or self.title_tag not in fields:
            return False
        opening = next(iter(fields))
        if tag == opening and self.tags.get(tag) not in PEOPLE:
            return True
        return after_gap and tag in (self.title_tag, opening)

    def slot(self, name: str, fields: Fields) -> str | None:
        return self._tags_of(fields).get(name)

    def meanings(self, fields: Fields) -> Iterator[tuple[str, str, Any]]:
        people_read = set()
        tags = self._tags_of(fields)
        for tag in filter(fields.__contains__, tags):
            slot, values = tags[tag], fields[tag]
            if slot == DETAIL or slot in people_read or not any(values):
                continue
            if slot in PEOPLE:
                people_read.add(slot)
                yield from self._people(slot, tag, fields)
            elif len(values) == 1:
                yield slot, tag, values[0]
            elif len(values := distinct([value for value in values if value])) > 1 and slot in _ONE_VALUE:
                # Without its name, the field does not count as understood, and so the others are kept too.
                yield slot, "", values[0]
            else:
                yield slot, tag, ("; " if slot == "publisher" else "\n").join(values)
        if "doi" not in map(self.tags.get, fields):
            yield "named_ids", "", "\n".join(link for tag in self.link_tags for link in fields.get(tag, ()))
        if notes_retraction(*fields.get(self.retraction_tag, ())):
            yield "retracted", "", "true"

    def _tags_of(self, fields: Fields) -> dict[str, str]:
        named = fields.get(self.first_tag, [""])[0] if self.tags_by_genre else ""
        genre = "edited" if named.lower() in _EDITED_BOOK else genre_named(named)
        return self.tags_by_genre.get(genre or "", self.tags)

    def _people(self, slot: str, tag: str, fields: Fields) -> Iterator[tuple[str, str, list[Author]]]:
        """People and groups have separate tags. They make one list, in the order in which the tags occur."""
        groups = self.group_author_tag if slot == "authors" else ""
        tags = [each for each in fields if each in (tag, groups)]
        names = [
            name
            for each in tags
            for name in (map(organisation, fields[each]) if each == groups else read_names(fields[each]))
        ]
        return ((slot, each, names) for each in tags)

    def labelled(self, name: str, value: Any) -> tuple[str, str]:
        return self.labels.get(name, name), "; ".join(filter(None, value))
