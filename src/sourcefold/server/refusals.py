"""An error in the form that the caller can read: a page, another service's shape, or ours."""

from collections.abc import Mapping

from starlette.requests import Request
from starlette.responses import Response

from sourcefold.server.dialects import firecrawl, tavily
from sourcefold.server.page.handlers import wants_page
from sourcefold.server.page.rendering import error_page
from sourcefold.server.replies import Problem, json_reply
from sourcefold.text.cleaning import tidy


def refusal(
    request: Request, status: int, message: str, headers: Mapping[str, str] | None = None
) -> Response:
    message = tidy(message)
    for dialect in (tavily, firecrawl):
        if request.scope["path"].startswith(dialect.PREFIXES):
            return json_reply(dialect.error(message), status, headers)
    if wants_page(request):
        return error_page(request, status, message, headers)
    return json_reply(Problem(message), status, headers)
