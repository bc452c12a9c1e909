"""What MCP and HTTP take for look-ups, the citation graph and audits. A model reads the descriptions."""

from typing import Annotated, ClassVar

from msgspec import Meta

from sourcefold.client.remote import MAX_RESULTS, Arguments
from sourcefold.client.tool_arguments import MAX_TARGETS
from sourcefold.literature.identifiers import Identifiers, read_identifiers
from sourcefold.model import UsageError

LONGEST_CALL = 50.0
"""In seconds. Many clients and proxies give up after a minute."""
MAX_AUDITED = 200

Sources = Annotated[tuple[str, ...], Meta(description="Ask exactly these sources.")]


class GraphArguments(Arguments, frozen=True, kw_only=True):
    synonyms: ClassVar = dict.fromkeys(("id", "seeds"), "ids")

    ids: Annotated[
        tuple[str, ...],
        Meta(description="Papers: ids, DOIs, arXiv ids or PMIDs.", min_length=1, max_length=MAX_TARGETS),
    ]
    since: Annotated[str, Meta(description="Published from: a date or a span.")] = ""
    until: Annotated[str, Meta(description="Published up to: a date or a span.")] = ""
    limit: Annotated[int, Meta(description="The most results to return.", ge=1, le=MAX_RESULTS)] = 10
    sources: Sources = ()


class AuditArguments(Arguments, frozen=True, kw_only=True):
    synonyms: ClassVar = {"text": "references"}

    references: Annotated[
        str, Meta(description="One reference on each line, or BibTeX or RIS.", max_length=500_000)
    ]
    sources: Sources = ()


def check_count(ids: Identifiers, most: int) -> None:
    """One item may hold a whole list, so the schema's limit on items is not enough."""
    if (count := len(read_identifiers(ids))) > most:
        raise UsageError(f"there are {count:,} identifiers; the most is {most:,}")
