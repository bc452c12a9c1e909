"""The tools as an MCP server. Start it on the loop that will serve, with a client made with `remote=True`."""

from collections.abc import Awaitable, Callable
from inspect import getdoc
from typing import Any, NamedTuple, TextIO

import anyio
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import ASGIApp, Receive, Scope, Send

from sourcefold._version import __version__
from sourcefold.client.asynchronous import AsyncClient
from sourcefold.client.remote import Arguments, arguments_schema, read_arguments
from sourcefold.client.tool_arguments import CheckArguments, CiteArguments
from sourcefold.mcp.tools import AuditCall, ReadCall, ReadManyCall, RelatedCall, SearchCall, Tools
from sourcefold.model import Error, unknown_name

_INSTRUCTIONS = (
    "Use `search` to find evidence, `read` to go deeper into a result, and `cite` for references. Cite works "
    "by their [id], give the user their URLs, and quote only text that a tool returned. If a reply says that "
    "sources failed or stopped early, or that filters removed hits, do not conclude that nothing exists."
)


class _Tool(NamedTuple):
    title: str
    run: Callable[[Any], Awaitable[str]]
    shape: type[Arguments]
    reaches_out: bool

    def listed_as(self, name: str) -> types.Tool:
        return types.Tool(
            name=name,
            title=self.title,
            description=getdoc(self.run),
            input_schema=arguments_schema(self.shape),
            annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=self.reaches_out),
        )


def _make_server(client: AsyncClient) -> Server[Any]:
    tools = Tools(client)
    table = {
        "search": _Tool("Search", tools.search, SearchCall, reaches_out=True),
        "read": _Tool("Read a result or a page", tools.read, ReadCall, reaches_out=True),
        "read_many": _Tool("Read several", tools.read_many, ReadManyCall, reaches_out=True),
        "cite": _Tool("Write references", tools.cite, CiteArguments, reaches_out=True),
        "check": _Tool("Check an answer", tools.check, CheckArguments, reaches_out=False),
        "related": _Tool("Follow citations", tools.related, RelatedCall, reaches_out=True),
        "audit": _Tool("Audit references", tools.audit, AuditCall, reaches_out=True),
        "sources": _Tool("List the sources", tools.sources, Arguments, reaches_out=False),
    }
    listed = [tool.listed_as(name) for name, tool in table.items()]

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=listed)

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        if (tool := table.get(params.name)) is None:
            raise MCPError(types.INVALID_PARAMS, unknown_name("tool", params.name, table))
        try:
            text, failed = await tool.run(read_arguments(params.arguments or {}, tool.shape)), False
        except Error as error:
            text, failed = str(error), True
        # Text alone: a structured copy would be counted against the model's context too.
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    return Server(
        "sourcefold",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def make_http_app(client: AsyncClient) -> ASGIApp:
    server = _make_server(client)

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        # With no sessions any worker can take any call, and with no event streams a shutdown can drain.
        manager = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, receive, send)

    return answer


async def serve_stdio(client: AsyncClient, wire: TextIO) -> None:
    """Answer stdin on `wire`, until stdin closes."""
    server = _make_server(client)
    async with stdio_server(stdout=anyio.wrap_file(wire)) as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())
