"""The account of a literature search that PRISMA-S asks for: what each input gave, and what was a duplicate."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from sourcefold.formats.markdown import escape
from sourcefold.text.cleaning import visible


class Input(Struct, frozen=True):
    """A file or a database. `account_of` fills in `works` and `unique`."""

    name: str
    records: int
    query: str | None = None
    """Exactly as it was sent."""
    date: str | None = None
    total: int | None = None
    """The number of matches that the database reported."""
    shortfall: str | None = None
    """A sentence on what is missing, and why."""
    works: int = 0
    unique: int = 0
    """Its works that no other input has."""


class Overlap(Struct, frozen=True):
    inputs: tuple[str, str]
    works: int


class Account(Struct, frozen=True):
    """`records` less `duplicates` less `already_known` is `works`."""

    inputs: tuple[Input, ...]
    records: int
    duplicates: int
    already_known: int | None
    """The works that were left out because a library has them, if there was a library."""
    works: int
    overlap: tuple[Overlap, ...]
    """The pairs of inputs that share works."""


def account_of(
    inputs: Sequence[Input], works: Iterable[Iterable[int]], *, already_known: int | None = None
) -> Account:
    """Each of `works`, known ones included, is the positions in `inputs` of those that have it."""
    holders = Counter(frozenset(work) for work in works)
    held: Counter[int] = Counter()
    shared: Counter[tuple[int, int]] = Counter()
    for positions, count in holders.items():
        held.update(dict.fromkeys(positions, count))
        shared.update(dict.fromkeys(combinations(sorted(positions), 2), count))
    records = sum(each.records for each in inputs)
    return Account(
        inputs=tuple(
            replace(each, works=held[at], unique=holders[frozenset({at})]) for at, each in enumerate(inputs)
        ),
        records=records,
        duplicates=records - holders.total(),
        already_known=already_known,
        works=holders.total() - (already_known or 0),
        overlap=tuple(Overlap((inputs[a].name, inputs[b].name), n) for (a, b), n in sorted(shared.items())),
    )


def account_file(account: Account, path: Path) -> bytes:
    """JSON if the name of `path` ends in `.json`, and otherwise Markdown."""
    text = to_json(account) if path.suffix.lower() == ".json" else to_markdown(account)
    return text.encode()


def to_json(account: Account) -> str:
    return msgspec.json.format(msgspec.json.encode(account)).decode() + "\n"


def to_markdown(account: Account) -> str:
    inputs = account.inputs
    counts = _table(
        ("Input", "Date", "Reported total", "Records", "Works", "Only here"),
        [(each.name, each.date, each.total, each.records, each.works, each.unique) for each in inputs],
    )
    totals = [
        ("Records identified", account.records),
        ("Duplicates removed", account.duplicates),
        ("Works already in the library", account.already_known),
        ("Works left", account.works),
    ]
    blocks = [
        "# Account of the search",
        counts,
        "\n".join(f"- {label}: {count:,}" for label, count in totals if count is not None),
    ]
    if short := [f"- {escape(each.name)}: {escape(each.shortfall)}" for each in inputs if each.shortfall]:
        blocks += ["## Shortfalls", "\n".join(short)]
    if len(inputs) > 1:
        pairs = [(*each.inputs, each.works) for each in account.overlap]
        table = _table(("Input", "Other input", "Works in both"), pairs)
        blocks += ["## Overlap", table if pairs else "No work is in more than one input."]
    if queries := [f"### {escape(each.name)}\n\n{_code(each.query)}" for each in inputs if each.query]:
        blocks += ["## Queries", *queries]
    return "\n\n".join(blocks) + "\n"


def summary_lines(account: Account) -> list[str]:
    """For a terminal: a line for each input, and one for each pair that shares works."""
    return [
        *(
            f"{each.name}: records: {each.records:,}; works: {each.works:,}; only here: {each.unique:,}"
            for each in account.inputs
        ),
        *(f"in both {' and '.join(each.inputs)}: {each.works:,}" for each in account.overlap),
    ]


def _table(headings: Sequence[str], rows: Sequence[Sequence[str | int | None]]) -> str:
    """Columns that no row has a value for are left out."""
    used = [at for at in range(len(headings)) if any(row[at] is not None for row in rows)]
    rule = ["---:" if any(isinstance(row[at], int) for row in rows) else "---" for at in used]
    heading, *body = (
        [f"{row[at]:,}" if isinstance(row[at], int) else escape(str(row[at] or "")) for at in used]
        for row in (headings, *rows)
    )
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heading, rule, *body))


def _code(text: str) -> str:
    """An indented block, which no text inside it can end."""
    return "\n".join(f"    {line}" for line in visible(text).splitlines())
