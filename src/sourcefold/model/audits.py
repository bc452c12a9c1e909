"""What an audit found."""

from typing import Literal

import msgspec
from msgspec import Struct

from sourcefold.model.outcomes import Outcome
from sourcefold.model.works import Work

Verdict = Literal["confirmed", "differs", "retracted", "not_found", "unchecked"]


class Difference(Struct, frozen=True):
    cited: str
    found: str | None
    """None if the work's record has no such field, or no record of the work was found."""
    note: str | None = None
    """For an identifier: whose it is, or that no source has it."""


class CheckedReference(Struct, frozen=True, kw_only=True):
    place: str
    """Such as `refs.bib:12`."""
    text: str
    verdict: Verdict
    differences: dict[str, Difference] = {}
    """By field: `title`, `authors`, `year`, `venue`, `volume`, `pages`, or an identifier such as `doi`."""
    work: Work | None = None
    notes: list[str] = []
    """Such as a correction. They do not change the verdict."""
    looked: list[str] = []
    """The sources that answered."""
    failed: list[str] = []
    """The sources that could not look."""


class Audit(Struct, frozen=True, kw_only=True):
    references: list[CheckedReference]
    """In the order of the list."""
    outcomes: list[Outcome]

    @property
    def passed(self) -> bool:
        return all(each.verdict == "confirmed" for each in self.references)

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()
