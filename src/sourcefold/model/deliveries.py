"""What one source gave for one query."""

from typing import Any

from msgspec import Struct

from sourcefold.model.outcomes import FailedPart
from sourcefold.model.works import Answer, Hit, Image


class Delivery(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """This is what the cache keeps."""

    fetched_at: str
    hits: tuple[Hit, ...] = ()
    answers: tuple[Answer, ...] = ()
    images: tuple[Image, ...] = ()
    total: int | None = None
    cursors: tuple[str, ...] = ()
    """For a job: those of the pages that follow."""
    sent: str = ""
    notes: tuple[str, ...] = ()
    truncated: bool = False
    transient: bool = False
    """Asking again may give more, so this is not cached."""
    skipped: bool = False
    dropped: dict[str, int] = {}
    failed_parts: tuple[FailedPart, ...] = ()
    parts_answered: int = 0
    request_id: str | None = None
    usage: dict[str, Any] | None = None
