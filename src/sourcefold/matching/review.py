"""What a person is asked about two records, and what the person answers."""

from collections.abc import Iterable
from typing import NamedTuple

from sourcefold.model import UsageError


class Doubt(NamedTuple):
    """Two records, by index, that were kept apart but may be one work."""

    first: int
    second: int
    agrees: str
    """Such as "same title; same authors; same venue"."""
    differs: str
    """Such as "years differ (2019, 2021); one has no pages"."""


class Decision(NamedTuple):
    """That two records, by index, are one work or are not."""

    first: int
    second: int
    same: bool


class Contradiction(UsageError):
    """`decision` calls two records different, though other decisions make them one work."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(
            f"records {decision.first} and {decision.second} are marked as different, "
            "but other decisions make them the same work"
        )
        self.decision = decision


def decided_records(decisions: Iterable[Decision], count: int) -> set[int]:
    indexes = {index for first, second, _ in decisions for index in (first, second)}
    if unknown := [index for index in indexes if not 0 <= index < count]:
        raise UsageError(f"a decision names record {min(unknown)}, but there are {count} records")
    return indexes
