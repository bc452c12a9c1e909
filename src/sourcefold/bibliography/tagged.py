"""RIS, and the formats like it that PubMed, Web of Science and EndNote save."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from sourcefold.bibliography.file_format import (
    DETAIL,
    KEY,
    Fields,
    FileFormat,
    FileProblem,
    OnProblem,
    Record,
    Writable,
    distinct,
    notes_retraction,
    slots,
)
from sourcefold.bibliography.meaning import PEOPLE, as_work, genre_named
from sourcefold.bibliography.people import organisation, read_names
from sourcefold.formats.citations import ris
from sourcefold.formats.wording import counted
from sourcefold.model import Author, Work
from sourcefold.text.cleaning import tidy

# Web pages and word processors change the spaces and the hyphen after a tag.
_RETYPED = str.maketrans("\xa0–—", " --")
_EDITED_BOOK = ("edbook", "edited book")


def _with(tags: dict[str, str], **names: str) -> dict[str, str]:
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
        fields: Fields = {}
        place = tag = ""
        outside = []
        for number, line in enumerate(text.split("\n"), 1):
            if found := self.tag_line.match(line) or self.tag_line.match(line[:8].translate(_RETYPED)):
                tag, value = found[1].upper(), line[found.end() :].strip()
                if tag in self.file_tags:
                    continue
                if fields and tag in (self.first_tag, self.last_tag):
                    if self.last_tag and tag != self.last_tag:
                        on_problem(self._unfinished(place))
                    yield place, fields
                    fields = {}
                if tag != self.last_tag:
                    if not fields:
                        place = f"{path}:{number}"
                        if tag != self.first_tag:
                            on_problem(FileProblem(place, f"the record does not start with {self.first_tag}"))
                    fields.setdefault(tag, []).append(value)
            elif tag in fields and (value := line.strip()):
                if tag in self.listed or not fields[tag][-1]:
                    fields[tag].append(value)
                else:
                    fields[tag][-1] += self.line_break + value
            elif line.strip():
                outside.append(number)
        if outside:
            message = f"text outside any record is not copied ({counted(len(outside), 'line')} in all)"
            on_problem(FileProblem(f"{path}:{outside[0]}", message))
        if fields:
            if self.last_tag:
                on_problem(self._unfinished(place))
            yield place, fields

    def _unfinished(self, place: str) -> FileProblem:
        return FileProblem(place, f"the record does not end with {self.last_tag}; it may have been cut short")

    def slot(self, name: str, fields: Fields) -> str | None:
        return self._tags_of(fields).get(name)

    def meanings(self, fields: Fields) -> Iterator[tuple[str, str, Any]]:
        people_read = set()
        for tag, slot in self._tags_of(fields).items():
            if slot == DETAIL or slot in people_read or not any(values := fields.get(tag, ())):
                continue
            if slot in PEOPLE:
                people_read.add(slot)
                yield from self._people(slot, tag, fields)
            else:
                yield slot, tag, ("; " if slot == "publisher" else "\n").join(values)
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


class Ris(Tagged, Writable):
    name = "ris"
    signature = re.compile(r"^ *TY\s{1,3}[-–—]\s", re.I | re.M)
    tag_line = re.compile(r" *([A-Z][A-Z0-9](?= {1,3}-(?:\s|$)|  -)|[a-zA-Z][a-z0-9](?=  -)) +-")
    first_tag, last_tag, key_field = "TY", "ER", "ID"
    listed = ("KW", "UR", "L1")
    line_break = "\n"
    tags = slots(
        type="TY",
        title="TI T1",
        authors="AU A1",
        year="PY Y1",
        published="DA",
        venue="T2 JF JO JA J2 BT",
        volume="VL",
        issue="IS",
        first_page="SP",
        last_page="EP",
        doi="DO DI",
        url="UR",
        abstract="AB N2",
        isbn="SN",
        edition="ET",
        editors="ED",
        publisher="PB",
        series="T3",
        detail="A2 A3 A4 CY LA M1 M3 ST Y2",
    )
    tags_by_genre: ClassVar = {
        "chapter": _with(tags, editors="A2"),
        "conference": _with(tags, editors="A2"),
        "report": _with(tags, series="T2"),
        "thesis": _with(tags, series="T3 T2"),
        "book": _with(tags, editors="A3 ED A2", series="T2"),
        "edited": _with(tags, editors="AU A1 A3 ED A2", series="T2"),
    }
    retraction_tag = "N1"
    labels: ClassVar = {
        "ID": KEY,
        "KW": "keywords",
        "N1": "note",
        "PB": "publisher",
        "LA": "language",
        "CY": "address",
    }

    def slot(self, name: str, fields: Fields) -> str | None:
        # SN also holds ISSNs, of which a merged record keeps all.
        return None if name == "SN" else super().slot(name, fields)

    def meanings(self, fields: Fields) -> Iterator[tuple[str, str, Any]]:
        yield from super().meanings(fields)
        database = " ".join([*fields.get("DB", ()), *fields.get("DP", ())]).lower()
        # In a database's export, L2 leads to a library's subscription and not to a free copy.
        subscribed = database or any("ovidweb" in link for link in fields.get("L2", ()))
        for tag in ("L1",) if subscribed else ("L1", "L2"):
            yield "open_access_url", tag, "\n".join(fields.get(tag, ()))
        # RIS has no tag for a PubMed id. Each program has its own way to put one in AN or C2.
        bare = "C2" if "scopus" in database else "AN" if re.search("pubmed|medline|nlm", database) else ""
        named = [
            f"pmid:{value}"
            if tag == bare and value.isdigit()
            else f"pmcid:{value}"
            if value[:3] == "PMC"
            else value
            for tag in ("C2", "AN")
            for value in reversed(fields.get(tag, ()))
        ]
        yield "named_ids", "AN", "\n".join(named)

    def render(self, record: Record, work_id: str) -> Fields:
        fields: Fields = {}
        for tag, value in ris.fields(as_work(record, work_id)):
            fields.setdefault(tag, []).append(value)
        return fields

    def add(self, fields: Fields, label: str, text: str) -> None:
        tag = next((tag for tag, known in self.labels.items() if known == label.lower()), None)
        values = text.split("; ") if tag == "KW" else [text if tag else f"{label}: {text}"]
        fields[tag or "N1"] = [*fields.get(tag or "N1", ()), *map(tidy, values)]

    def combine(self, fields: Fields, name: str, values: list[Any]) -> None:
        fields[name] = distinct([*fields.get(name, ()), *(each for value in values for each in value)])
        if name == self.key_field and (others := fields[name][1:]):
            del fields[name][1:]
            self.add(fields, "other citation keys", ", ".join(others))

    def write(
        self, merged: Sequence[tuple[Work, Fields]], inputs: Sequence[FileFormat], on_problem: OnProblem
    ) -> str:
        return "\n".join(
            ris.entry((tag, value) for tag, values in ({"TY": ["GEN"]} | fields).items() for value in values)
            for _, fields in merged
        )


class Medline(Tagged):
    name = "medline"
    signature = re.compile(r"^PMID- ", re.M)
    tag_line = re.compile(r"(?=.{4}-)([A-Z]{2,4}) *-")
    first_tag = "PMID"
    tags = slots(
        pmid="PMID",
        title="TI BTI",
        authors="FAU AU CN",
        year="DP",
        venue="JT TA",
        volume="VI",
        issue="IP",
        pages="PG",
        doi="LID AID",
        pmcid="PMC",
        isbn="ISBN",
        edition="EN",
        editors="FED ED",
        publisher="PB",
        series="CTI",
        abstract="AB",
    )
    group_author_tag, retraction_tag = "CN", "PT"
    labels: ClassVar = {"MH": "keywords", "OT": "keywords", "LA": "language", "IS": "issn"}

    def meanings(self, fields: Fields) -> Iterator[tuple[str, str, Any]]:
        yield from super().meanings(fields)
        if "BTI" in fields:
            yield "type", "", "chapter" if "TI" in fields else "book"
            if "TI" in fields:
                yield "venue", "BTI", " ".join(fields["BTI"])


class WebOfScience(Tagged):
    name = "wos"
    signature = re.compile(r"^PT [A-Z] *$", re.M)
    tag_line = re.compile(r"([A-Z][A-Z0-9])(?: |$)")
    first_tag, last_tag = "PT", "ER"
    file_tags = ("FN", "VR", "EF")
    listed = ("AU", "AF", "BE", "CA", "C1", "CR")
    tags = slots(
        type="DT PT",
        title="TI",
        authors="AF AU CA",
        year="PY",
        venue="SO",
        volume="VL",
        issue="IS",
        first_page="BP",
        last_page="EP",
        doi="DI",
        pmid="PM",
        isbn="BN",
        editors="BE",
        publisher="PU",
        series="SE",
        abstract="AB",
    )
    group_author_tag, retraction_tag = "CA", "DT"
    labels: ClassVar = {"DE": "keywords", "ID": "keywords", "LA": "language", "SN": "issn"}


class EndNote(Tagged):
    name = "endnote"
    signature = re.compile(r"^%0 \w", re.M)
    tag_line = re.compile(r"(%\S)(?: |$)")
    first_tag = "%0"
    listed = ("%K", "%U")
    tags = slots(
        type="%0",
        title="%T",
        authors="%A",
        year="%D",
        venue="%J %B",
        volume="%V",
        issue="%N",
        pages="%P",
        doi="%R",
        url="%U",
        isbn="%@",
        edition="%7",
        editors="%E",
        publisher="%I",
        series="%S",
        abstract="%X",
    )
    tags_by_genre: ClassVar = {
        "report": _with(tags, series="%B"),
        "book": _with(tags, editors="%Y %E", series="%B"),
        "edited": _with(tags, editors="%A %E", series="%B"),
    }
    retraction_tag = "%Z"
    labels: ClassVar = {
        "%F": KEY,
        "%K": "keywords",
        "%Z": "note",
        "%G": "language",
        "%@": "issn",
    }
