"""A request's arguments."""

from typing import Any

import msgspec
from starlette.requests import Request

from sourcefold.client.remote import Arguments, list_fields, read_arguments
from sourcefold.model import UsageError


async def arguments_of[R: Arguments](request: Request, shape: type[R]) -> R:
    """From the query string and, for a POST, a JSON body."""
    given: dict[str, Any] = {}
    for name, value in request.query_params.multi_items():
        if list_fields(shape).get(name):
            given.setdefault(name, []).append(value)
        elif name == "native" and "=" in value and not value.startswith("{"):
            source, _, text = value.partition("=")
            given[name] = (
                {**earlier, source: text} if isinstance(earlier := given.get(name, {}), dict) else value
            )
        elif given.setdefault(name, value) != value:
            raise UsageError(f"{name!r} is given twice")
    if request.method == "POST":
        try:
            # PowerShell starts a UTF-8 file with a byte-order mark.
            given |= msgspec.json.decode((await request.body()).decode("utf-8-sig"), type=dict[str, Any])
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            raise UsageError(f"the body must be a JSON object: {error}") from None
    return read_arguments(given, shape)
