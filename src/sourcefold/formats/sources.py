"""A source's billing and limits in words."""

from sourcefold.model import SourceState
from sourcefold.text.cleaning import duration


def billing(source: SourceState) -> str:
    if source.billing == "free":
        return "free"
    return f"{'free without a key, else ' if source.key == 'optional' else ''}billed by the {source.billing}"


def limits(source: SourceState) -> str:
    parts = [
        source.min_interval and f"one request every {duration(source.min_interval)}",
        source.max_concurrency and f"{source.max_concurrency} at a time",
        source.daily_quota and f"{source.daily_quota:,} a day",
    ]
    return ", ".join(part for part in parts if isinstance(part, str))
