"""What the commands share."""

import os
import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TextIO

import click

if TYPE_CHECKING:
    from sourcefold.client.asynchronous import AsyncClient
    from sourcefold.config import Config
    from sourcefold.formats.text import Style


config_option = click.option("--config", metavar="FILE", help="A TOML (or A3S .acl) configuration file.")


def format_option[F: Callable[..., Any]](
    *names: str, default: str | None = "text", help: str | None = None
) -> Callable[[F], F]:
    choice = click.Choice(names, case_sensitive=False)
    return click.option("--format", "-f", "format_name", type=choice, default=default, help=help)


def emit(text: str | bytes, stdout: TextIO | None = None) -> None:
    """Write to stdout as UTF-8 whatever the locale, with line ends as they are."""
    stdout = stdout or sys.stdout
    stdout.flush()
    rest = memoryview(text if isinstance(text, bytes) else text.encode(errors="replace"))
    while rest:  # With PYTHONUNBUFFERED set, a write may be cut short without an error.
        rest = rest[stdout.buffer.write(rest) :]
    stdout.buffer.flush()


def emit_json(value: object) -> None:
    import msgspec

    emit(msgspec.json.encode(value).decode() + "\n")


def warn(text: str) -> None:
    from sourcefold.text.cleaning import tidy

    click.echo(tidy(text), err=True)


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def output_style() -> Style:
    from shutil import get_terminal_size

    from sourcefold.formats.text import Style

    if not is_terminal(sys.stdout):
        return Style()
    decorated = not os.environ.get("NO_COLOR")
    return Style(colour=decorated, links=decorated, width=max(30, min(get_terminal_size().columns, 110)))


def with_client[T](config: Config, work: Callable[[AsyncClient], Awaitable[T]]) -> T:
    import asyncio
    import signal
    from contextlib import redirect_stdout

    from sourcefold.client.asynchronous import AsyncClient

    async def run() -> T:
        async with AsyncClient(config) as client:
            return await work(client)

    # Being told to stop then closes the client as Ctrl-C does, and no browser is left behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A plug-in source that prints must not spoil the results.
    with redirect_stdout(sys.stderr):
        return asyncio.run(run())
