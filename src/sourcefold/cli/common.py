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
quiet_option = click.option(
    "--quiet",
    "-q",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, quiet: context.meta.update(quiet=quiet),
    help="Leave out progress and counts. Failures are still reported.",
)
no_cache_option = click.option("--no-cache", is_flag=True, help="Neither read nor keep answers.")
encoding_option = click.option(
    "--encoding", metavar="NAME", help="Of the input, such as cp1252, if it is not UTF-8 or UTF-16."
)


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

    # Not `err=True`, which would go round a progress bar that stands in for sys.stderr.
    click.echo(tidy(text), file=sys.stderr)


def tell(text: str) -> None:
    """Progress or a count, which `--quiet` leaves out."""
    if not _is_quiet():
        warn(text)


def shows_progress() -> bool:
    return is_terminal(sys.stderr) and not _is_quiet()


def _is_quiet() -> bool:
    return bool(click.get_current_context().meta.get("quiet"))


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
