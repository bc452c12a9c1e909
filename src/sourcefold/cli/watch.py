import os
import shlex
import stat
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from sourcefold.cli.common import (
    config_option,
    emit,
    emit_json,
    format_option,
    output_style,
    warn,
    with_client,
)
from sourcefold.cli.literature import timeout_option
from sourcefold.cli.options import QueryCommand, adjusted_settings, criteria_options
from sourcefold.cli.output import chosen_output, format_of_suffix, output_files, output_options, write_file
from sourcefold.cli.reports import SELF_ACCOUNTING

if TYPE_CHECKING:
    from sourcefold.config import Config
    from sourcefold.config.settings import Settings
    from sourcefold.formats.text import Style
    from sourcefold.watch import AsyncWatches, Digest, WatchStanding


_FORMATS = ("text", "markdown", "json", "html", "bibtex", "ris", "csl", "atom")
_FLAGS = {
    "types": "type",
    "feeds": "feed",
    "sites": "site",
    "exclude_sites": "exclude_site",
    "expansions": "expand",
}
_ADD_HELP = {
    "limit": "The most items in one digest.  [default: all]",
    "since": "What the first run covers: a date or a span.  [default: 7d]",
    "feeds": "Also watch this feed or OPML list.",
}


@click.group("watch")
def command() -> None:
    """Keep a search, and get what is new each time it runs.

    \b
      sourcefold watch add decoding "speculative decoding"
      sourcefold watch run --output ~/feeds/papers.atom
    """


@command.command(cls=QueryCommand)
@click.argument("name")
@click.argument("query", nargs=-1)
@click.option("--cites", metavar="ID", multiple=True, help="Follow the works that cite this one.")
@criteria_options
@timeout_option
@config_option
def add(name: str, query: tuple[str, ...], config: str | None, **options: Any) -> None:
    """Save QUERY under NAME. By default it watches papers, news and your feeds.

    With --cites it follows new citations, and QUERY is optional.
    """
    given = {key: value for key, value in options.items() if value is not None}
    _with_watches(config, lambda watches: watches.add(name, " ".join(query), **given))
    warn(f"Added. To get what is new: sourcefold watch run {shlex.quote(name)}")


for _option in add.params:
    if isinstance(_option, click.Option):
        _option.help = _ADD_HELP.get(_option.name or "", _option.help)
        _option.hidden = _option.name == "until"


@command.command("list")
@format_option("text", "json")
@config_option
def list_(format_name: str, config: str | None) -> None:
    """Show each watch, and when its sources last answered."""
    standings = _with_watches(config, lambda watches: watches.list())
    if format_name == "json":
        emit_json({"watches": standings})
    elif standings:
        emit("\n".join(map(_described, standings)))
    else:
        warn("There are no watches. Add one with: sourcefold watch add NAME QUERY")


@command.command()
@click.argument("name")
@config_option
def remove(name: str, config: str | None) -> None:
    """Forget a watch, and all that it has seen."""
    _with_watches(config, lambda watches: watches.remove(name))


@command.command()
@click.argument("name", required=False)
@click.option("--limit", "-n", type=int, metavar="N", help="The most items for each watch; the rest wait.")
@output_options(*_FORMATS)
@click.option("--quiet", "-q", is_flag=True, help="Write nothing unless there is something to tell.")
@click.option("--dry-run", is_flag=True, help="Show the digest, and mark nothing as seen.")
@timeout_option
@click.option("--proxy", metavar="URL", help="For scraped pages and browsers only.")
@click.option("--no-cache", is_flag=True, help="Keep no answers or feeds in the cache.")
@config_option
def run(
    name: str | None,
    format_name: str | None,
    output: str | None,
    quiet: bool,
    config: str | None,
    proxy: str | None,
    no_cache: bool,
    **options: Any,
) -> int:
    """Deliver what is new for the watch NAME, or for all of them.

    Exits with 1 if a watch has no items and a source could not be checked, or if the digest cannot be
    written; with 2 on bad usage; else with 0.
    """
    from sourcefold.watch.notices import has_news

    [file] = output_files((), output=output)
    # Any other name gets text, as cron jobs that write to `digest.log` expect.
    chosen = format_name or format_of_suffix(file.suffix.lower() if file else "", _FORMATS) or "text"
    settings = adjusted_settings(config, proxy=proxy, no_cache=no_cache)
    # While a client is open, sys.stdout is stderr.
    stdout, style = sys.stdout, output_style()

    async def deliver(watches: AsyncWatches) -> Digest:
        if file:
            _check_is_no_input(file, watches.ledger, await watches.list(), settings)
        async with watches.run(name, **options) as digest:
            if quiet and not any(map(has_news, digest.watches)):
                return digest
            if file:
                data = (await watches.render(digest, chosen, file=file)).encode()
                try:
                    _write_file(file, data, watches)
                except click.ClickException as error:
                    raise click.ClickException(f"{error.message}; the items will come again") from None
            else:
                _print_durably(stdout, await _shown(watches, digest, chosen, style))
            await watches.acknowledge(digest)
            return digest

    digest = _with_watches(settings, deliver)
    if file or chosen not in SELF_ACCOUNTING:
        _warn_of_troubles(digest)
    return 1 if any(part.status == "failed" for part in digest.watches) else 0


@command.command()
@click.argument("name", required=False)
@click.option("--since", metavar="WHEN", help="A date or a span.  [default: all that is kept]")
@output_options(*_FORMATS[:-1])
@config_option
def history(
    name: str | None, since: str | None, output: str | None, format_name: str | None, config: str | None
) -> None:
    """Show again what was delivered in the last 60 days. No source is asked."""
    file, chosen, stdout = chosen_output(output, format_name, _FORMATS[:-1])
    settings, style = adjusted_settings(config), output_style()

    async def show(watches: AsyncWatches) -> None:
        digest = await watches.history(name, since=since)
        if file:
            _check_is_no_input(file, watches.ledger, await watches.list(), settings)
            _write_file(file, (await watches.render(digest, chosen)).encode(), watches)
        else:
            emit(await _shown(watches, digest, chosen, style), stdout)

    _with_watches(settings, show)


async def _shown(watches: AsyncWatches, digest: Digest, format_name: str, style: Style) -> str:
    from sourcefold.watch.formats import to_text

    return to_text(digest, style) if format_name == "text" else await watches.render(digest, format_name)


def _with_watches[T](config: Config, work: Callable[[AsyncWatches], Awaitable[T]]) -> T:
    from sourcefold.watch import AsyncWatches

    return with_client(config, lambda client: work(AsyncWatches(client)))


def _described(standing: WatchStanding) -> str:
    from msgspec.structs import asdict

    from sourcefold.formats.wording import counted

    fields = asdict(standing)
    name, query, waiting, checked = (fields.pop(key) for key in ("name", "query", "waiting", "checked"))
    fields["native"] = tuple(f"{source}={text}" for source, text in standing.native.items())
    words = [*[query] * bool(query or not standing.cites), *["--open-access"] * fields.pop("open_access")]
    for key, value in fields.items():
        for each in value if isinstance(value, tuple) else filter(None, [value]):
            words += [f"--{_FLAGS.get(key, key).replace('_', '-')}", str(each)]
    answers = ", ".join(f"{source} {at or 'never'}" for source, at in checked.items())
    state = f"{counted(waiting, 'item')} waiting; last answers: {answers}" if checked else "not run yet"
    return f"{name}\n    {shlex.join(words)}\n    {state}\n"


def _check_is_no_input(file: Path, ledger: Path, watches: list[WatchStanding], settings: Settings) -> None:
    if file.resolve() == ledger.resolve():
        raise click.UsageError(f"--output {file} is the ledger of watches; choose another name")
    feeds = [feed.url for feed in getattr(settings.source("feeds").options, "urls", ())]
    feeds += [feed for watch in watches for feed in watch.feeds]
    if file.resolve() in (Path(feed).resolve() for feed in feeds if "://" not in feed):
        raise click.UsageError(f"--output {file} is a feed that is watched; choose another name")


def _write_file(file: Path, data: bytes, watches: AsyncWatches) -> None:
    # If the file holds a token already, its permissions are the owner's choice.
    private = watches.holds_token(data) and not (file.is_file() and watches.holds_token(file.read_bytes()))
    write_file(file, data, private=private)
    if private:
        warn(f"{file} has links with the token of a private feed, so only you can read it")
    # Else a power cut could undo the renaming and keep the mark of delivery. Not every system can do it.
    with suppress(OSError):
        folder = os.open(file.resolve().parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _print_durably(stdout: TextIO, text: str) -> None:
    emit(text, stdout)
    if stat.S_ISREG(os.fstat(stdout.fileno()).st_mode):
        os.fsync(stdout.fileno())


def _warn_of_troubles(digest: Digest) -> None:
    from sourcefold.formats.wording import troubles

    for part in digest.watches:
        for line in troubles(part.outcomes):
            warn(f"{part.name}: {line}")
