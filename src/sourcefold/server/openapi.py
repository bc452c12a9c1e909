"""The OpenAPI document, generated from the types of requests and replies."""

from collections.abc import Awaitable, Callable, Sequence
from inspect import getdoc
from typing import Any, NamedTuple

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from sourcefold._version import __version__
from sourcefold.client.remote import Arguments, arguments_schema
from sourcefold.server.replies import Problem

_JSON = "application/json"
_ELSEWHERE = (
    "The same server speaks protocols that their makers describe: MCP at `/mcp`, SearXNG's JSON at `/search` "
    "and `/config`, Tavily's under `/tavily`, and Firecrawl's under `/firecrawl` and `/v2`. The search page "
    "is at `/`. `/metrics` is for Prometheus, and `/healthz` needs no token."
)
_PROBLEMS = {
    "400": "The request is wrong.",
    "401": "The token is missing or wrong.",
    "403": "A page on another site made the request.",
    "408": "The body came too slowly.",
    "413": "The body is too large.",
    "421": "The server does not go by the name in the Host header.",
    "422": "A page could not be read, or an identifier could not be looked up; `failure` says why.",
    "503": "The server is busy. Wait for `Retry-After` seconds.",
}


class Endpoint(NamedTuple):
    path: str
    handler: Callable[[Request], Awaitable[Response]]
    reply: Any
    """The type of a JSON reply; None for a stream of events."""
    arguments: type[Arguments] | None = None

    @property
    def methods(self) -> list[str]:
        return ["GET", "POST"] if self.arguments else ["GET"]


def document(endpoints: Sequence[Endpoint], *, needs_token: bool) -> dict[str, Any]:
    types = [Problem, *(endpoint.reply or str for endpoint in endpoints)]
    (problem, *replies), schemas = msgspec.json.schema_components(
        types, ref_template="#/components/schemas/{name}"
    )
    problems = {status: _response(meaning, problem) for status, meaning in _PROBLEMS.items()}
    paths = {
        endpoint.path: {
            method.lower(): {
                "operationId": f"{method.lower()}_{endpoint.handler.__name__}",
                "description": getdoc(endpoint.handler),
                **_request(method, endpoint.arguments),
                "responses": {
                    "200": _response("Done.", reply)
                    if endpoint.reply
                    else {"description": "Events.", "content": {"text/event-stream": {}}},
                    **problems,
                },
            }
            for method in endpoint.methods
        }
        for endpoint, reply in zip(endpoints, replies, strict=True)
    }
    return {
        "openapi": "3.1.0",
        "info": {"title": "sourcefold", "version": __version__, "description": _ELSEWHERE},
        "paths": paths,
        "security": [{"token": []}, {"key": []}] if needs_token else [],
        "components": {
            "schemas": schemas,
            "securitySchemes": {
                "token": {"type": "http", "scheme": "bearer"},
                "key": {"type": "apiKey", "in": "header", "name": "X-API-Key"},
            },
        },
    }


def _response(description: str, schema: dict[str, Any]) -> dict[str, Any]:
    return {"description": description, "content": {_JSON: {"schema": schema}}}


def _request(method: str, arguments: type[Arguments] | None) -> dict[str, Any]:
    if arguments is None:
        return {}
    schema = arguments_schema(arguments)
    if method == "POST":
        return {"requestBody": {"required": True, "content": {_JSON: {"schema": schema}}}}
    return {
        "parameters": [
            {"name": name, "in": "query", "required": name in schema["required"], "schema": each}
            for name, each in schema["properties"].items()
        ]
    }
