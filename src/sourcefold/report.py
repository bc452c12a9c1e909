"""The result of a search."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import UNSET, Struct, UnsetType

from sourcefold.model import Answer, Image, Lookup, Outcome, Receipt, Search, Status, UsageError, Work

if TYPE_CHECKING:
    from sourcefold.evidence.quotations import Problem

SCHEMA = "sourcefold/report/1"


class RecordingError(UsageError):
    """A search ran, but its recording could not be written. `report` has its results."""

    def __init__(self, message: str, report: Report) -> None:
        super().__init__(message, report)
        self.report = report

    def __str__(self) -> str:
        return str(self.args[0])


class Report(Struct, frozen=True, kw_only=True):
    schema: str = SCHEMA
    query: Search
    status: Status
    results: list[Work]
    outcomes: list[Outcome]
    pending: list[str] = []
    """Sources that have yet to answer. Only a stream's earlier reports have any."""
    answers: list[Answer] = []
    images: list[Image] = []
    notes: list[str] | UnsetType = UNSET
    """On the search as a whole, such as that there was no time to rerank. Unset in older reports."""
    lookups: list[Lookup] | UnsetType = UNSET
    """For a look-up, and for the seeds of a graph: what became of each identifier, in the order given."""
    receipt: Receipt | None = None

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    def to_dict(self) -> dict[str, Any]:
        """What `to_json` writes, as plain dicts and lists."""
        return msgspec.json.decode(self.to_json(), type=dict[str, Any])

    @classmethod
    def from_json(cls, content: str | bytes) -> Report:
        try:
            report = msgspec.json.decode(content, type=cls)
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise UsageError(f"not a sourcefold report: {error}") from None
        if report.schema != SCHEMA:
            raise UsageError(f"the report is a {report.schema!r}, and this release reads {SCHEMA!r}")
        return report

    def get(self, id: str) -> Work | None:
        """The result that has this id or alias."""
        by_alias = (work for work in self.results if id in work.aliases)
        return next((work for work in self.results if work.id == id), None) or next(by_alias, None)

    def context(
        self, budget: int = 4000, count_tokens: Callable[[str], int] | None = None, *, links: bool = False
    ) -> str:
        """The evidence as one block for a prompt, of at most `budget` tokens. `links` keeps link targets."""
        from sourcefold.evidence.context import build_context

        return build_context(
            self.query,
            self.status,
            self.results,
            self.outcomes,
            budget,
            count_tokens,
            self.notes or (),
            links=links,
        )

    def check(self, answer: str) -> "list[Problem]":  # noqa: UP037 (unquoted, it breaks `inspect.signature`)
        """The ids in `answer` that do not exist, and its quotations that are not in the cited work."""
        from sourcefold.evidence.quotations import check_answer

        return check_answer(answer, self.results)
