"""What `lookup`, `references`, `citations` and `collect` share."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sourcefold.cli.common import config_option, format_option, with_client
from sourcefold.cli.options import FORMATS, adjusted_settings, criteria_named
from sourcefold.cli.reports import budget_option, check_budget, shown

if TYPE_CHECKING:
    from sourcefold.bibliography.file_format import FileProblem, FileRecord
    from sourcefold.report import Report

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_BEST_FIRST = ("doi", "pmid", "arxiv", "pmcid")

filter_options = criteria_named("since", "until", "language", "types", "open_access")
limit_option = click.option("--limit", "-n", type=int, metavar="N", help="Results to show.  [default: 10]")
timeout_option = click.option(
    "--timeout", type=float, metavar="SECONDS", help="For each answer of a source.  [default: 30]"
)


def identifier_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """The arguments and options of a command that `run` carries out."""
    options: list[Decorator] = [
        click.argument("ids", nargs=-1, metavar="[ID | FILE | -]..."),
        click.option("--file", "files", metavar="FILE", multiple=True, help="Identifiers, one on each line."),
        criteria_named("sources"),
        timeout_option,
        format_option(*FORMATS),
        budget_option,
        click.option("--no-cache", is_flag=True, help="Neither read nor keep answers."),
        click.option("--record", metavar="DIR", help="Save the responses, for `sourcefold --replay DIR`."),
        config_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def run(
    function: Callable[..., Any],
    *,
    ids: tuple[str, ...],
    files: tuple[str, ...],
    format_name: str,
    budget: int | None,
    no_cache: bool,
    config: str | None,
    **options: Any,
) -> Report:
    """Call `function` with the engine and the identifiers, and print its report."""
    check_budget(budget, format_name)
    settings = adjusted_settings(config, no_cache=no_cache)
    texts = _identifiers(ids, files)
    return shown(
        lambda: with_client(settings, lambda client: function(client.engine, texts, **options)),
        format_name,
        budget,
    )


def _identifiers(arguments: tuple[str, ...], files: tuple[str, ...]) -> list[str]:
    from sourcefold.text.identifiers import ids_in_list

    def is_file(argument: str) -> bool:
        return argument == "-" or (
            not (ids_in_list(argument) or argument.isdigit()) and Path(argument).exists()
        )

    if not (arguments or files) and sys.stdin and not sys.stdin.isatty():
        arguments = ("-",)
    return [_in_file(each) if is_file(each) else each for each in arguments] + list(map(_in_file, files))


def _in_file(path: str) -> str:
    """Lines of identifiers. A reference list gives one for each record, or else a line that names it."""
    from sourcefold.bibliography.files import format_of, load, records_in
    from sourcefold.literature.identifiers import is_plain_list
    from sourcefold.model import UsageError
    from sourcefold.text.cleaning import tidy
    from sourcefold.text.identifiers import clean_ids, ids_in_url

    if is_plain_list(text := load(path)):
        return text
    try:
        file_format = format_of(text, path)
    except UsageError:
        return text

    def line(each: FileRecord) -> str:
        record: dict[str, Any] = {**each.record}
        own = clean_ids({name: str(record[name]) for name in _BEST_FIRST if record.get(name)})
        ids = own or ids_in_url(str(record.get("url", "")))
        names = (f"{name}:{ids[name]}" for name in _BEST_FIRST if name in ids)
        return next(names, tidy(f"{each.place}: {record.get('title', '')}"))

    problems: list[FileProblem] = []
    lines = list(map(line, records_in(text, path, file_format, problems.append)))
    return "\n".join(lines + [tidy(f"{each.place}: {each.message}") for each in problems if each.left_out])
