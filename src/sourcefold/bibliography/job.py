"""The whole of `sourcefold dedupe`: files in, one list out."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from sourcefold.bibliography.bibtex import BibTeX
from sourcefold.bibliography.file_format import Fields, FileFormat, FileProblem, FileRecord, Writable
from sourcefold.bibliography.files import format_of, load, records_in
from sourcefold.bibliography.json_formats import Csl, JsonArray, JsonLines
from sourcefold.bibliography.merge import merged_fields
from sourcefold.bibliography.ris import Ris
from sourcefold.bibliography.table import Table
from sourcefold.matching.records import merge_records
from sourcefold.model import UsageError, Work
from sourcefold.text.cleaning import plain, shorten, tidy

_WRITERS: dict[str, type[Writable]] = {each.name: each for each in (Ris, BibTeX, JsonLines, JsonArray, Csl)}
_SUFFIXES = {
    ".bib": "bibtex",
    ".ris": "ris",
    ".csv": "csv",
    ".tsv": "tsv",
    ".jsonl": "jsonl",
    ".json": "json",
}
_RECORDS_PER_STEP = 500

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, how much of it is done, and how much there is if that is known."""


class Deduplication:
    def __init__(self, progress: Progress) -> None:
        self.entries: list[FileRecord] = []
        self.problems: list[FileProblem] = []
        self.works: list[tuple[Work, list[int]]] = []
        self._inputs: list[FileFormat] = []
        self._progress = progress

    def read(self, path: str, encoding: str | None) -> None:
        text = load(path, encoding)
        before = len(self.entries)
        self._progress(f"Reading {path}", before, None)
        if text.strip():
            file_format = format_of(text, path)
            self._inputs.append(file_format)
            for file_record in records_in(text, path, file_format, self.problems.append):
                self.entries.append(file_record)
                if len(self.entries) % _RECORDS_PER_STEP == 0:
                    self._progress(f"Reading {path}", len(self.entries), None)
        if len(self.entries) == before:
            self.problems.append(FileProblem(path, "the file has no records"))

    def match(self, threshold: float) -> None:
        self._progress("Matching", len(self.entries), None)
        self.works = merge_records([file_record.record for file_record in self.entries], threshold=threshold)

    def output(self, named: str | None, path: Path | None) -> Writable:
        """The format that is named, or else that of the output's suffix, or else that of the first input."""
        own = [each for each in self._inputs if isinstance(each, Writable)]
        name = named or (_SUFFIXES.get(path.suffix.lower()) if path else None)
        if name is None or (not named and name == "json" and own and isinstance(own[0], Csl)):
            return own[0] if own else Ris()
        if name not in ("csv", "tsv"):
            return _WRITERS[name]()
        table = next((each for each in own if isinstance(each, Table)), Table())
        if (name == "tsv") != (table.delimiter == "\t"):
            table.delimiter = "\t" if name == "tsv" else ","
        return table

    def merged(self, output: Writable) -> str:
        merged: list[tuple[Work, Fields]] = []
        for work, indexes in self.works:
            if len(merged) % _RECORDS_PER_STEP == 0:
                self._progress("Merging", len(merged), len(self.works))
            members = [self.entries[index] for index in sorted(indexes)]
            merged.append((work, merged_fields(work, members, output)))
        return output.write(merged, self._inputs, self.problems.append) if merged or self._inputs else ""

    def groups(self) -> Iterator[str]:
        """For each work with duplicates: its records, and why each joined."""
        for work, indexes in self.works:
            if len(indexes) > 1:
                yield f"{work.title or work.url or '(no title)'} ({len(indexes)} records)\n"
                for index, hit in zip(indexes, work.hits, strict=True):
                    file_record = self.entries[index]
                    yield f"  {tidy(file_record.place)}: {hit.merged_by or 'first of the group'}\n"
                    details = [shorten(plain(file_record.record.get("title")), 100, "…")]
                    details += (str(file_record.record.get(slot, "")) for slot in ("year", "venue", "doi"))
                    yield f"    {' | '.join(filter(None, details))}\n"
                yield "\n"


def check_paths(inputs: Sequence[str], output: Path | None) -> None:
    if output is None:
        return
    if output.exists() and any(Path(path).exists() and output.samefile(path) for path in inputs):
        raise UsageError(f"--output {output} is one of the input files; choose another name")
    if not output.parent.is_dir():
        raise UsageError(f"cannot write {output}: there is no folder {output.parent}")
    if output.suffix.lower() in (".xls", ".xlsx", ".gz"):
        raise UsageError(
            f"cannot write a {output.suffix} file; end the name with one of {', '.join(_SUFFIXES)}"
        )
