"""Where a source stands: what it is, whether it can be asked, and what is left of its allowance."""

from typing import Literal

from msgspec import Struct

from sourcefold.model import Failure, Filter, Kind
from sourcefold.runner.source_runner import SourceRunner

KeyState = Literal["none", "optional", "missing", "set"]


class SourceState(Struct, frozen=True, kw_only=True):
    name: str
    kind: Kind
    summary: str
    enabled: bool
    key: KeyState
    """`set` if naming the source would use a key; `missing` if it needs one and has none."""
    key_variable: str | None
    billing: str
    min_interval: float
    max_concurrency: int | None
    daily_quota: int | None
    filters: tuple[Filter, ...]
    terms_of_use: str
    quota_left: int | None
    cool_down: float | None
    """Seconds until it will be asked again, after a `Retry-After` or with its circuit open."""
    last_error: Failure | None


async def standing(station: SourceRunner) -> SourceState:
    binding = station.binding
    info, rate = binding.info, binding.rate
    cooling, quota_left = await station.sender.gate.standing()
    open_for, cause = await station.circuit.standing()
    key: KeyState = "none"
    if info.key:
        key = "set" if binding.api_key else "missing" if info.key.required else "optional"
    return SourceState(
        name=info.name,
        kind=info.kind,
        summary=info.summary,
        enabled=binding.settings.enabled,
        key=key,
        key_variable=(binding.settings.api_key_env or info.key.variables[0]) if info.key else None,
        billing=info.billing,
        min_interval=rate.min_interval,
        max_concurrency=rate.max_concurrency,
        daily_quota=rate.daily_quota,
        filters=info.filters,
        terms_of_use=info.terms_of_use,
        quota_left=quota_left,
        cool_down=round(max(cooling or 0, open_for or 0), 1) or None,
        last_error=cause,
    )
