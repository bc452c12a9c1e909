"""`sourcefold dedupe`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from sourcefold.cli.common import config_option, emit, is_terminal, warn


@click.command("dedupe")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the merged list to this file, not to standard output.",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["csv", "tsv", "ris", "bibtex", "csl", "json", "jsonl"], case_sensitive=False),
    help="By default, that of the output's name or else of the first input.",
)
@click.option("--groups", is_flag=True, help="Print each group of duplicates with its reasons, not the list.")
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1, min_open=True),
    help="The similarity from which two news stories or pages are copies.",
)
@click.option("--encoding", help="The files' encoding, such as cp1252, if it is not UTF-8 or UTF-16.")
@config_option
def command(
    files: tuple[str, ...],
    output: Path | None,
    format_name: str | None,
    groups: bool,
    threshold: float | None,
    encoding: str | None,
    config: str | None,
) -> None:
    """Merge the duplicates in lists of references.

    Reads CSV, RIS, BibTeX, JSON and JSON Lines, and the text exports of PubMed, Web of Science and
    EndNote; - is standard input. Exits with 1 if a record could not be read and was left out.
    """
    from sourcefold.bibliography.job import Deduplication, check_paths
    from sourcefold.config import load
    from sourcefold.matching.records import collector_paused
    from sourcefold.store.files import save
    from sourcefold.text.cleaning import visible

    settings = load(config)
    output = None if output == Path("-") else output
    check_paths(files, output)
    with _progress() as progress, collector_paused():
        job = Deduplication(progress)
        for path in files:
            job.read(path, encoding)
        job.match(threshold or settings.ranking.similarity)
        syntax = job.output(format_name, output)
        merged = job.merged(syntax) if output or not groups else ""

    for problem in job.problems:
        warn(f"{problem.place}: {'left out: ' * problem.left_out}{problem.message}")
    if output:
        # Without a byte order mark, Excel reads UTF-8 as a legacy encoding.
        needs_mark = syntax.name == "csv" and not merged.isascii()
        save(output, merged.encode("utf-8-sig" if needs_mark else "utf-8", "backslashreplace"))
    if groups or not output:
        text = "".join(job.groups()) if groups else merged
        emit(visible(text) if sys.stdout.isatty() else text)

    read, works = len(job.entries), len(job.works)
    summary = f"records: {read:,}; works: {works:,}; duplicates merged: {read - works:,}"
    left_out = sum(problem.left_out for problem in job.problems)
    warn(summary + (f"; left out: {left_out:,}" if left_out else ""))
    sys.exit(1 if left_out else 0)


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int | None], None]]:
    if not is_terminal(sys.stderr):
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    from sourcefold.text.cleaning import tidy

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        "{task.completed:,}",
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda doing, done, total: bar.update(
            task, description=tidy(doing), completed=done, total=total
        )
