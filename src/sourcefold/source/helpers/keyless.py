"""Services that have a second address, with a small allowance, for callers without a key."""

from typing import Any, ClassVar

from sourcefold.source import Rate, Response, interval, parse_date
from sourcefold.source.helpers.domain_filters import DomainApi


class KeylessApi(DomainApi):
    """`info.endpoint` is the address with a key, and `info.rate` the limits without one.

    A configured endpoint replaces whichever address would have been used.
    """

    keyless_endpoint: ClassVar[str]

    def __init__(
        self,
        options: Any = None,
        *,
        endpoint: str | None = None,
        api_key: str | None = None,
        contact: str | None = None,
    ) -> None:
        usual = self.info.endpoint if api_key else self.keyless_endpoint
        super().__init__(options, endpoint=endpoint or usual, api_key=api_key, contact=contact)

    def rate(self) -> Rate:
        return Rate() if self.api_key else self.info.rate


def seconds_until(reset: str | None, response: Response, *, longest: float) -> float | None:
    """The wait until a time that `response` names, or None if that is unreadable or past."""
    moment = parse_date(reset)
    wait = interval(moment)[0].timestamp() - response.sent_at if moment else 0
    # Both times are cut to whole seconds, so one more keeps us from coming back early.
    return min(wait + 1, longest) if wait > 0 else None
