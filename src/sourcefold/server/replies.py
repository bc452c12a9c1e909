"""JSON replies, and the shape of our own endpoints' errors."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct
from starlette.responses import Response

from sourcefold.model import Failure


class Problem(Struct, frozen=True, omit_defaults=True):
    """Why a request was not served."""

    error: str
    failure: Failure | None = None


def json_reply(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(content), status, headers, "application/json")
