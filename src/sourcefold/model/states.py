"""What a source is, whether it can be asked, and what is left of its allowance."""

from typing import Literal

from msgspec import Struct

from sourcefold.model.errors import Failure
from sourcefold.model.query import Filter
from sourcefold.model.works import Kind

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
