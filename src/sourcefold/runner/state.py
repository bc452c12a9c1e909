"""A source's state, read from its settings, its rate limiter and its circuit."""

from sourcefold.model import KeyState, SourceState
from sourcefold.runner.source_runner import SourceRunner


async def state_of(runner: SourceRunner) -> SourceState:
    source = runner.source
    info, rate = source.info, source.rate
    cooling, quota_left = await runner.sender.limiter.state()
    open_for, cause = await runner.circuit.state()
    key: KeyState = "none"
    if info.key:
        key = "set" if source.api_key else "missing" if info.key.required else "optional"
    return SourceState(
        name=info.name,
        kind=info.kind,
        summary=info.summary,
        enabled=source.settings.enabled,
        key=key,
        key_variable=(source.settings.api_key_env or info.key.variables[0]) if info.key else None,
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
