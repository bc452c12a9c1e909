"""Embase's other CSV, which has a row for each field: its name, and then its values."""

import re
from collections.abc import Iterator

from sourcefold.bibliography.file_format import Fields, FileProblem, OnProblem
from sourcefold.bibliography.table import Table, rows_of


class FieldRows(Table):
    signature = re.compile(r'^"?TITLE"?,.+\n(?:"?ORIGINAL TITLE"?,.*\n)?"?(?:AUTHOR NAMES|SOURCE)"?,', re.M)

    def read(self, text: str, path: str, on_problem: OnProblem) -> Iterator[tuple[str, Fields]]:
        records: list[tuple[str, Fields]] = []
        for line, (name, *cells) in (each for each in rows_of(text, ",", path) if any(each[1])):
            if name == "TITLE":
                records.append((f"{path}:{line}", {}))
            if not records:
                on_problem(FileProblem(f"{path}:{line}", "this line is above the records, and is not copied"))
            elif values := [cell for cell in map(str.strip, cells) if cell]:
                fields = records[-1][1]
                self.combine(fields, name, [fields[name], *values] if name in fields else values)
        self._name_columns(list(dict.fromkeys(name for _, fields in records for name in fields)))
        return iter(records)
