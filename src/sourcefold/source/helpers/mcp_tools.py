"""Calling a tool on a hosted MCP server that needs no handshake or session."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from msgspec import Raw, Struct, field

from sourcefold.source import Request, Response, SourceError, Steps, unexpected
from sourcefold.source.helpers.json_api import BAD_REQUEST, BUSY
from sourcefold.source.helpers.replies import present
from sourcefold.text.patterns import regex

_EVENT_END = regex(rb"\r?\n\r?\n")
_DATA_LINE = regex(rb"^data:(.*)", re.M)
# JSON-RPC's codes for an unknown method and for bad arguments, which servers also quote in a tool's error.
_BAD_CALL = regex(r"-3260[12]\b")


class _Content(Struct):
    text: str = ""


class _Result(Struct, rename="camel"):
    content: list[_Content] = []
    structured_content: Raw = Raw()
    is_error: bool = False
    meta: dict[str, Any] | None = field(default=None, name="_meta")


class _Error(Struct):
    code: int = 0
    message: str = ""


class _Message(Struct):
    result: _Result | None = None
    error: _Error | None = None


class ToolReply(NamedTuple):
    text: str
    """The tool's answer or the server's complaint. A complaint may be searched, but never shown."""
    failed: bool
    structured: bytes = b""
    meta: Mapping[str, Any] = {}

    @property
    def rejects_call(self) -> bool:
        return self.failed and bool(_BAD_CALL.search(self.text))

    def json[T](self, shape: type[T]) -> T:
        return Response(body=self.structured or self.text.encode()).json(shape)


def call_tool(
    url: str, name: str, arguments: Mapping[str, object], *, params: dict[str, str] | None = None
) -> Steps[ToolReply]:
    """The reply of a tool that succeeded. Empty arguments are left out; `params` go in the URL."""
    call = {"name": name, "arguments": present(**arguments)}
    response = yield Request(
        method="POST",
        url=url,
        params=params or {},
        headers={"Accept": "application/json, text/event-stream"},
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
    )
    if (reply := tool_reply(response)) is None:
        raise unexpected("a tool's result")
    if reply.failed:
        raise SourceError(*(BAD_REQUEST if reply.rejects_call else BUSY))
    return reply


def tool_reply(response: Response) -> ToolReply | None:
    """The result or error in a JSON body or an event stream, where notifications may come before it."""
    events = (b"\n".join(_DATA_LINE.findall(event)) for event in _EVENT_END.split(response.body))
    for body in (response.body, *events):
        match Response(body=body).json_or_none(_Message):
            case _Message(error=_Error() as error):
                return ToolReply(f"{error.code}: {error.message}", failed=True)
            case _Message(result=_Result() as result):
                text = next((part.text for part in result.content if part.text), "")
                structured = bytes(result.structured_content).removeprefix(b"null")
                return ToolReply(text, result.is_error, structured, result.meta or {})
    return None
