"""The context blocks of several searches, within one budget."""

from collections.abc import Sequence

from sourcefold.evidence.tokens import estimate_tokens
from sourcefold.report import Report
from sourcefold.text.cleaning import shorten

LEAST_FOR_EACH_QUERY = 200

_HEADING_CHARS = 60


def joint_context(reports: Sequence[Report], budget: int) -> str:
    """Each search gets an equal share of what is left, so one that found little leaves more to the rest."""
    blocks: dict[int, str] = {}
    for at in sorted(range(len(reports)), key=lambda at: len(reports[at].results)):
        heading = f"Query {at + 1}: {shorten(reports[at].query.text, _HEADING_CHARS, '…')}\n"
        share = budget // (len(reports) - len(blocks)) - estimate_tokens(heading) - 2
        blocks[at] = f"{heading}{reports[at].context(share).strip()}\n"
        budget -= estimate_tokens(blocks[at]) + 1
    return "\n".join(blocks[at] for at in sorted(blocks))
