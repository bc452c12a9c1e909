"""What `lookup`, `references`, `citations` and `collect` share."""

import os
import re
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from sourcefold.cli.common import config_option, encoding_option, no_cache_option, quiet_option, with_client
from sourcefold.cli.options import adjusted_settings, criteria_named
from sourcefold.cli.reports import report_options, report_output

if TYPE_CHECKING:
    from sourcefold.bibliography.file_format import FileProblem, FileRecord
    from sourcefold.report import Report

type Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_BEST_FIRST = ("doi", "pmid", "arxiv", "pmcid")
_FILE_NAME = re.compile(r"(?!\w+://).+\.(?:txt|csv|tsv|ris|bib|nbib|enw|jsonl?|xlsx?|gz)", re.I)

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
        encoding_option,
        criteria_named("sources"),
        timeout_option,
        report_options,
        quiet_option,
        no_cache_option,
        click.option("--record", metavar="DIR", help="Save the responses, for `sourcefold --replay DIR`."),
        config_option,
    ]
    for option in reversed(options):
        command = option(command)
    return command


def run(
    function: Callable[..., Awaitable[Report]],
    *,
    ids: tuple[str, ...],
    files: tuple[str, ...],
    encoding: str | None,
    output: str | None,
    format_name: str | None,
    budget: int | None,
    no_cache: bool,
    config: str | None,
    **options: Any,
) -> Report:
    """Call `function` with the engine and the identifiers, and write its report."""
    from sourcefold.cli.bars import progress_bar

    texts = _identifiers(ids, files, encoding)
    written = report_output(output, format_name, budget, (*filter(os.path.isfile, ids), *files))
    settings = adjusted_settings(config, no_cache=no_cache)

    def ask() -> Report:
        with progress_bar("Asking the sources"):
            return with_client(settings, lambda client: function(client.engine, texts, **options))

    return written.show(ask)


def _identifiers(arguments: tuple[str, ...], files: tuple[str, ...], encoding: str | None) -> list[str]:
    from sourcefold.text.identifiers import ids_in_list

    def is_file(argument: str) -> bool:
        if ids_in_list(argument) or argument.isdigit():
            return False
        return argument == "-" or bool(_FILE_NAME.fullmatch(argument)) or Path(argument).exists()

    if not (arguments or files) and sys.stdin and not sys.stdin.isatty():
        arguments = ("-",)
    given = [_in_file(each, encoding) if is_file(each) else each for each in arguments]
    return given + [_in_file(each, encoding) for each in files]


def _in_file(path: str, encoding: str | None) -> str:
    """Lines of identifiers. A reference list gives one for each record, or else a line that names it."""
    from sourcefold.bibliography.files import format_of, load, records_in
    from sourcefold.literature.identifiers import is_plain_list
    from sourcefold.model import UsageError
    from sourcefold.text.cleaning import tidy
    from sourcefold.text.identifiers import clean_ids, ids_in_url

    if is_plain_list(text := load(path, encoding)):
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
        said = record.get("title") or " ".join(map(str, each.fields.values()))
        return next(names, tidy(f"{each.place}: {said}"))

    problems: list[FileProblem] = []
    lines = list(map(line, records_in(text, path, file_format, problems.append)))
    return "\n".join(lines + [tidy(f"{each.place}: {each.message}") for each in problems if each.left_out])
