"""What the vendors' JSON search APIs share: error codes in our own words, and common options."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, NamedTuple

from msgspec import Meta, Struct

from sourcefold.source import ErrorKind, Response, Source, SourceError

CountryCode = Annotated[str, Meta(pattern=r"^[A-Za-z]{2}\Z")]
WantsAnswer = Annotated[bool, Meta(description="Report the service's direct answer under `answers`.")]
WantsImages = Annotated[bool, Meta(description="Report pictures under `images`.")]
WantsText = Annotated[bool, Meta(description="Ask for page text on every search, which may cost more.")]


class Problem(NamedTuple):
    """What an error code means, in our words. A vendor's text may hold keys or a prompt injection."""

    kind: ErrorKind
    advice: str


BAD_KEY = Problem("auth", "the service does not accept the key; check it")
NOT_ALLOWED = Problem("auth", "the account may not use this search or option; check its plan and permissions")
NO_CREDIT = Problem("quota", "the allowance is used up; add credit or wait for it to reset")
TOO_FAST = Problem("rate_limited", "too many requests; wait before trying again")
BAD_REQUEST = Problem("invalid_request", "the service rejected the request; check the query and options")
BUSY = Problem("unavailable", "the service is having trouble; try again later")


def free_use_spent(variable: str) -> Problem:
    return Problem(
        "quota", f"the keyless allowance is used up; wait for it to reset, or set api_key_env = {variable!r}"
    )


class _Error(Struct):
    code: str = ""


class _ErrorReply(Struct):
    error: _Error


class JsonApi(Source):
    """A service that reports failures by codes in its body, whatever the HTTP status."""

    errors: ClassVar[Mapping[str | int, Problem]] = {}
    """Problems by the body's error code (str), or by an HTTP status (int) with an unusual meaning."""

    def error_code(self, response: Response) -> str | None:
        """The body's error code: empty for a failure that has none, and None if it reports no failure."""
        reply = response.json_or_none(_ErrorReply)
        return reply.error.code if reply else None

    def retry_after(self, response: Response) -> float | None:
        return response.retry_after

    def check(self, response: Response) -> None:
        code = self.error_code(response)
        # A code is shown only if it is in our table, since anything else is the vendor's text.
        for key in (code, response.status):
            if key and (problem := self.errors.get(key)):
                label = f"HTTP {key}" if isinstance(key, int) else key
                wait = self.retry_after(response)
                raise SourceError(problem.kind, f"{label}: {problem.advice}", retry_after=wait)
        super().check(response)
        if code is not None:
            raise SourceError(
                "invalid_response", "the reply reports an unknown error; check the endpoint and the account"
            )


def bearer(key: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}
