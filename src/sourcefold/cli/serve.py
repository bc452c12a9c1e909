from importlib.util import find_spec
from typing import Any

import click

from sourcefold.cli.common import config_option, warn
from sourcefold.cli.options import adjusted_settings, prepare_model, rerank_option


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8888, show_default=True, help="0 picks a free one."
)
@click.option(
    "--workers", type=click.IntRange(1, 256), default=1, show_default=True, help="Processes to run."
)
@click.option("--sources", "plan", metavar="A,B", multiple=True, help="Ask these when a request names none.")
@click.option("--token", envvar="SOURCEFOLD_TOKEN", show_envvar=True, help="What callers must present.")
@click.option(
    "--behind-proxy", is_flag=True, help="Need no token: a proxy or a private network limits access."
)
@click.option(
    "--allow-host",
    "allowed_hosts",
    metavar="NAME",
    multiple=True,
    help="A name that callers use for this server.",
)
@click.option(
    "--max-requests",
    type=click.IntRange(min=1),
    default=256,
    show_default=True,
    help="Requests under way in one worker, past which it answers 503.",
)
@click.option("--access-log", is_flag=True, help="Log each request, with its query.")
@rerank_option
@config_option
def command(config: str | None, plan: tuple[str, ...], rerank: bool | None, **options: Any) -> None:
    """Serve a search page, an HTTP API (/openapi.json), MCP (/mcp), and SearXNG, Tavily and Firecrawl."""
    from msgspec.structs import replace

    from sourcefold import adapters
    from sourcefold.model import MissingExtra

    if not all(map(find_spec, ("jinja2", "mcp", "starlette", "uvicorn"))):
        raise MissingExtra("The HTTP server", "server")
    from sourcefold.server.options import Options
    from sourcefold.server.running import serve

    settings = adjusted_settings(config, rerank=rerank)
    prepare_model(settings)
    if names := [adapters.full_name(name) for names in plan for name in names.split(",") if name.strip()]:
        settings = replace(settings, plan=tuple(dict.fromkeys(names)))
    serve(Options(settings=settings, **options), lambda url: warn(f"Serving on {url} (Ctrl-C stops it)"))
