"""What the operator chose. It is passed whole to each worker."""

from dataclasses import dataclass, field
from uuid import uuid4

from sourcefold.config.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Options:
    settings: Settings
    host: str
    port: int
    workers: int
    token: str | None = field(repr=False)
    behind_proxy: bool
    allowed_hosts: tuple[str, ...]
    max_requests: int
    access_log: bool
    run_id: str = field(default_factory=lambda: uuid4().hex)
    """Tells this server's workers from others that use the same store."""
