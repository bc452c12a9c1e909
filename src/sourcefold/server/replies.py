"""JSON replies, and errors in the one shape that every endpoint uses."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct
from starlette.responses import Response

from sourcefold.model import Failure
from sourcefold.text.cleaning import tidy


class Problem(Struct, frozen=True, omit_defaults=True):
    """Why a request was not served."""

    error: str
    failure: Failure | None = None


def json_reply(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")


def problem(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    return json_reply(Problem(tidy(message)), status, headers)
