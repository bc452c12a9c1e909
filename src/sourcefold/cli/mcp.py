import os
import signal
from importlib.util import find_spec

import click

from sourcefold.cli.common import config_option
from sourcefold.cli.options import adjusted_settings, prepare_model, rerank_option


@click.command("mcp")
@rerank_option
@config_option
def command(config: str | None, rerank: bool | None) -> None:
    """Serve an agent the tools to search, read, cite, check and audit, over MCP on stdin and stdout."""
    import asyncio

    from sourcefold.client.asynchronous import AsyncClient
    from sourcefold.model import MissingExtra

    if find_spec("mcp") is None:
        raise MissingExtra("The MCP server", "mcp")
    from sourcefold.mcp.server import serve_stdio

    # The SDK shields stdout only while it serves, and a plug-in may also print as it loads or at exit.
    wire = os.fdopen(os.dup(1), "w", encoding="utf-8", newline="\n")
    os.dup2(2, 1)
    # The SDK reads stdin on a thread, which an exception could not interrupt.
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    settings = adjusted_settings(config, rerank=rerank)
    # An agent would not wait out a download for its handshake, so the first search begins that.
    prepare_model(settings, download=False)

    async def serve() -> None:
        async with AsyncClient(settings, remote=True) as client:
            await serve_stdio(client, wire)

    asyncio.run(serve())
