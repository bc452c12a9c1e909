"""An audit for a person or a model to read."""

from collections import Counter
from typing import get_args

from sourcefold.formats.wording import counted, troubles
from sourcefold.model import Audit, CheckedReference, Difference, Verdict
from sourcefold.text.cleaning import shorten, tidy

_LONGEST_TEXT = 300


def described(checked: CheckedReference) -> list[str]:
    """A heading, and the lines that go under it."""
    lines = [f"{checked.place}: {checked.verdict}: {shorten(checked.text, _LONGEST_TEXT, '…')}".rstrip(": ")]
    lines += (f"{name}: {_difference(each)}" for name, each in checked.differences.items())
    if checked.work and checked.verdict != "confirmed":
        lines.append(f"the record: {checked.work.url}")
    elif not checked.work and checked.looked:
        lines.append(f"no record of it in {', '.join(checked.looked)}")
    if checked.failed and checked.verdict != "confirmed":
        lines.append(f"could not look in {', '.join(checked.failed)}")
    return [tidy(line) for line in (*lines, *checked.notes)]


def needs_a_look(checked: CheckedReference) -> bool:
    return checked.verdict != "confirmed" or bool(checked.notes)


def summary(audit: Audit) -> list[str]:
    counts = Counter(each.verdict for each in audit.references)
    verdicts = ", ".join(f"{counts[name]:,} {name}" for name in get_args(Verdict) if counts[name])
    lines = [f"{counted(len(audit.references), 'reference')}: {verdicts}."]
    if counts["not_found"]:
        lines.append("A reference that was not found may still exist: no catalogue has every work.")
    return [*lines, *map(tidy, troubles(audit.outcomes))]


def as_text(audit: Audit) -> str:
    """The references that need a look, and the counts."""
    entries = ("\n    ".join(described(each)) + "\n\n" for each in audit.references if needs_a_look(each))
    return "".join(entries) + "\n".join(summary(audit)) + "\n"


def _difference(difference: Difference) -> str:
    cited, found = (
        text and shorten(text, _LONGEST_TEXT, "…") for text in (difference.cited, difference.found)
    )
    return "; ".join(
        filter(None, (f"cited as {cited}", difference.note, found and f"the record has {found}"))
    )
