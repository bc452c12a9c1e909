"""The whole of `sourcefold dedupe`: files in, one list out."""

from bisect import bisect
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from sourcefold.bibliography.file_format import (
    Fields,
    FileFormat,
    FileProblem,
    FileRecord,
    Writable,
    distinct,
)
from sourcefold.bibliography.files import format_of, load, records_in
from sourcefold.bibliography.groups import Described, described
from sourcefold.bibliography.mappings import about_new_works
from sourcefold.bibliography.meaning import as_hit
from sourcefold.bibliography.merge import merged_fields
from sourcefold.bibliography.review_file import ReviewFile, record_id
from sourcefold.bibliography.writers import writer_for
from sourcefold.formats.account import Account, Input, account_of
from sourcefold.formats.citations.keys import citation_key
from sourcefold.formats.wording import counted
from sourcefold.matching import best_fields
from sourcefold.matching.grouping import Group, group
from sourcefold.matching.merging import works_of
from sourcefold.matching.review import Contradiction, Doubt
from sourcefold.model import Hit, UsageError, Work
from sourcefold.text.cleaning import visible
from sourcefold.text.retractions import says_retracted

_RECORDS_PER_STEP = 500

Progress = Callable[[str, int, int | None], None]
"""Told what is being done, how much of it is done, and how much there is if that is known."""


class Deduplication:
    """Read the inputs, then any library, and match. After that the results can be asked for in any order."""

    def __init__(self, progress: Progress) -> None:
        self.entries: list[FileRecord] = []
        self.problems: list[FileProblem] = []
        self._files: list[Input] = []
        self._starts: list[int] = []
        """The index of each file's first record."""
        self._library_files = 0
        self._library_start = 0
        self._formats: list[FileFormat] = []
        self._hits: list[Hit] = []
        self._groups: list[list[int]] = []
        """The indexes of each work's records, all in order of appearance."""
        self._matched: dict[int, Group] = {}
        """By the index of the first record."""
        self._doubts: list[Doubt] = []
        self._progress = progress

    def read(self, path: str, encoding: str | None, *, is_library: bool = False) -> None:
        text = load(path, encoding)
        start, earlier_problems = len(self.entries), len(self.problems)
        self._progress(f"Reading {path}", start, None)
        if text.strip():
            file_format = format_of(text, path)
            if not is_library:
                self._formats.append(file_format)
            for file_record in records_in(text, path, file_format, self.problems.append):
                self.entries.append(file_record)
                if len(self.entries) % _RECORDS_PER_STEP == 0:
                    self._progress(f"Reading {path}", len(self.entries), None)
        if len(self.entries) == start:
            self.problems.append(FileProblem(path, "the file has no records"))
        left_out = sum(problem.left_out for problem in self.problems[earlier_problems:])
        shortfall = f"{counted(left_out, 'record')} could not be read" if left_out else None
        self._files.append(Input(visible(path), len(self.entries) - start, shortfall=shortfall))
        self._starts.append(start)
        if is_library:
            self._library_files += 1
        else:
            self._library_start = len(self.entries)

    def match(self, threshold: float, review: ReviewFile | None = None) -> None:
        self._progress("Matching", len(self.entries), None)
        hits = self._hits = [as_hit(entry.record) for entry in self.entries]
        decisions = review.decisions(self._ids) if review and review.rows else {}
        try:
            groups, self._doubts = group(hits, threshold, list(decisions), review is not None)
        except Contradiction as error:
            assert review
            raise UsageError(
                f"{review.path}:{decisions[error.decision].line}: these records are marked as different, "
                "but other rows make them the same work"
            ) from None
        self._matched = {min(each[0]): each for each in groups}
        self._groups = sorted(sorted(members) for members, _ in groups)

    def output(self, named: str | None, path: Path | None) -> Writable:
        return writer_for(named, path, self._formats)

    def merged(self, output: Writable, *, origins: bool = False) -> str:
        """The new works. With `origins`, each names the files that have it."""
        new = [each for each in self._groups if not self._in_library(each)]
        merged: list[Fields] = []
        for indexes in new:
            if len(merged) % _RECORDS_PER_STEP == 0:
                self._progress("Merging", len(merged), len(new))
            fields = merged_fields(self._best(indexes), [self.entries[index] for index in indexes], output)
            if origins:
                output.add_list(fields, "found_in", distinct([self._file_name(index) for index in indexes]))
            merged.append(fields)
        output.give_keys(merged, lambda at: citation_key(self._all_works[new[at][0]]), self.problems.append)
        return output.write(merged, self._formats) if merged or self._formats else ""

    def groups(self) -> Iterator[Described]:
        """The works that have duplicates, unless all of those are in the library."""
        groups = [each for each in self._groups if len(each) > 1 and self._in_inputs(each)]
        for work, indexes in works_of(self._hits, [self._matched[each[0]] for each in groups]):
            members = [(self.entries[index], self._file_name(index)) for index in indexes]
            yield described(work, members, self._in_library(sorted(indexes)))

    def account(self) -> Account:
        inputs = self._files[: len(self._files) - self._library_files]
        groups = list(filter(self._in_inputs, self._groups))
        holders = ([self._file_at(index) for index in each if index < self._library_start] for each in groups)
        known = sum(map(self._in_library, groups)) if self._library_files else None
        return account_of(inputs, holders, already_known=known)

    def update_review(self, path: Path) -> str:
        """Add the pairs that the file does not ask about yet, and say how the review stands."""
        # The file is read again, since a person may have saved it while the records were matched.
        review = ReviewFile(path)
        doubts = about_new_works(self._doubts, self._groups, self._library_start)
        work_at = {index: at for at, each in enumerate(self._groups) for index in each}
        work_of = {each: work_at[index] for index, each in enumerate(self._ids)} if review.rows else {}
        present = [row for row in review.rows if all(each in work_of for each in row.ids)]
        # Further inputs can change which of a work's records stands for it.
        asked = {frozenset(work_of[each] for each in row.ids) for row in present}
        asked_ids = {row.ids for row in present}
        review.add(
            [
                doubt
                for doubt in doubts
                if frozenset((work_at[doubt.first], work_at[doubt.second])) not in asked
                and not (asked_ids and (self._ids[doubt.first], self._ids[doubt.second]) in asked_ids)
            ],
            self.entries,
        )
        applied = sum(row.same is not None for row in present)
        unused = sum(row.same is not None for row in review.rows) - applied
        standing = f"{path}: pairs to decide: {len(doubts):,}; decisions applied: {applied:,}"
        return standing + (
            f"; decisions on records that are not in these files: {unused:,}" if unused else ""
        )

    @cached_property
    def _ids(self) -> list[str]:
        return [record_id(entry.record) for entry in self.entries]

    @cached_property
    def _all_works(self) -> dict[int, Work]:
        """By the index of the first record. A new key comes from the id, which depends on all works."""
        return {
            min(indexes): work
            for work, indexes in works_of(self._hits, [self._matched[each[0]] for each in self._groups])
        }

    def _best(self, indexes: list[int]) -> Hit | None:
        """Most records are alone and are written as they were read, so nothing has to be chosen for them."""
        hit = self._hits[indexes[0]]
        if len(indexes) == 1 and not (
            hit.retracted or says_retracted(hit.title, True) or says_retracted(hit.title, False)
        ):
            return None
        profiles = best_fields.best_first(self._matched[indexes[0]][0], self._hits)
        return best_fields.described([(self._hits[index], each) for index, each in profiles.items()])

    def _in_inputs(self, indexes: list[int]) -> bool:
        return indexes[0] < self._library_start

    def _in_library(self, indexes: list[int]) -> bool:
        return indexes[-1] >= self._library_start

    def _file_at(self, index: int) -> int:
        return bisect(self._starts, index) - 1

    def _file_name(self, index: int) -> str:
        return self._files[self._file_at(index)].name
