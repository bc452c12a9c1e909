"""How much of real exports `sourcefold dedupe` reads right: python benchmarks/exports.py

The metric is that of the corpus's README. Each wrong field is printed.
"""

import html
import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from click.testing import CliRunner
from dedup import SHARED

from sourcefold.cli.dedupe import command

FOLDER = SHARED / "corpora" / "exports"
FIELDS = ("title", "year", "doi", "surname", "venue")
PARTICLES = re.compile(r"^(?:(?:d[aeiu]|de[lnr]|dos|el|la|le|ten|ter|v[ao]n)[ -])+", re.I)

Json = dict[str, Any]


class Score(NamedTuple):
    works_are_right: bool
    fields: int
    wrong: list[str]


def comparable(field: str, value: object) -> str:
    text = re.sub(r"</?\w+>", "", html.unescape(str(value or "")))
    text = PARTICLES.sub("", text) if field == "surname" else text
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).casefold()))


def values_of(item: Json) -> dict[str, str]:
    first = item.get("author", [{}])[0]
    values = (
        item.get("title"),
        item.get("issued", {}).get("date-parts", [[None]])[0][0],
        item.get("DOI"),
        first.get("family") or first.get("literal"),
        item.get("container-title"),
    )
    return {field: comparable(field, value) for field, value in zip(FIELDS, values, strict=True)}


def right_values(entries: list[Json]) -> Iterator[dict[str, set[str]]]:
    """For each work, in the order of first appearance, the values that any of its records has."""
    works: dict[int, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for entry in entries:
        for field in FIELDS:
            for value in filter(None, (entry[field], *entry.get("also", {}).get(field, ()))):
                works[entry["work"]][field].add(comparable(field, value))
    return iter(works.values())


def score(expected: Json) -> Score:
    done = CliRunner().invoke(command, [str(FOLDER / expected["file"]), "--format", "csl"])
    items = [values_of(item) for item in json.loads(done.stdout or "[]")]
    works_are_right = done.exit_code == 0 and len(items) == expected["works"]
    fields, wrong = 0, []
    for right in right_values(expected["entries"]):
        item = next((item for item in items if item["title"] in right["title"]), {})
        if item:
            items.remove(item)
        fields += len(right)
        wrong += (
            f"{field} is {item.get(field)!r}, not {min(values)!r}"
            for field, values in right.items()
            if item.get(field) not in values
        )
    return Score(works_are_right, fields, wrong)


def scores() -> dict[str, Score]:
    lines = (FOLDER / "expected.jsonl").read_text(encoding="utf-8").splitlines()
    return {expected["file"]: score(expected) for expected in map(json.loads, lines)}


def main() -> None:
    found = scores()
    for name, each in found.items():
        for fault in ["wrong number of works"] * (not each.works_are_right) + each.wrong:
            print(f"{name}: {fault}")
    files = sum(each.works_are_right for each in found.values())
    fields = sum(each.fields for each in found.values())
    right = fields - sum(len(each.wrong) for each in found.values())
    print("| files with the right works | fields right |\n|---|---|")
    print(f"| {files} of {len(found)} | {right:,} of {fields:,} ({right / fields:.1%}) |")


if __name__ == "__main__":
    main()
