import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from sourcefold.cli.common import (
    config_option,
    emit,
    format_option,
    is_terminal,
    output_style,
    warn,
    with_client,
)
from sourcefold.cli.literature import filter_options, timeout_option
from sourcefold.cli.options import FORMATS, QueryCommand, adjusted_settings, criteria_named, output_path
from sourcefold.cli.reports import CITATION_SUFFIXES, advise, budget_option, check_budget, render
from sourcefold.store.files import save

if TYPE_CHECKING:
    from sourcefold.client.asynchronous import AsyncClient
    from sourcefold.literature.collect import CollectOptions, Tally
    from sourcefold.report import Report

_SUFFIXES = {**CITATION_SUFFIXES, ".json": "json", ".jsonl": "jsonl", ".csv": "csv", ".md": "markdown"}


@click.command("collect", cls=QueryCommand)
@click.argument("query", nargs=-1)
@criteria_named("sources", "native")
@filter_options
@click.option("--max", type=int, metavar="N", help="Refuse more matches than this in all.  [default: 50000]")
@click.option("--dry-run", is_flag=True, help="Show each source's total and cost, and fetch nothing.")
@click.option("--fresh", is_flag=True, help="Begin again, and drop what an unfinished run had fetched.")
@click.option("--output", "-o", metavar="FILE", help="Write the works here, whole or not at all.")
@click.option("--account", metavar="FILE", help="Write what PRISMA-S asks for, as Markdown or as .json.")
@format_option(*FORMATS, default=None, help="[default: by the suffix of --output, or text]")
@budget_option
@timeout_option
@config_option
def command(
    query: tuple[str, ...],
    dry_run: bool,
    output: str | None,
    account: str | None,
    format_name: str | None,
    budget: int | None,
    config: str | None,
    **options: Any,
) -> int:
    """Fetch and merge every match of QUERY in PubMed, Europe PMC, OpenAlex, arXiv and Semantic Scholar.

    If it is stopped, or an allowance runs out, the same command goes on from there. Exits with 1 if any
    match is missing, 2 on bad usage or if there are too many.
    """
    from sourcefold.formats.text import Style
    from sourcefold.literature.collect import collection

    if account == "-":
        raise click.UsageError("--account needs the name of a file")
    file, account_path = output_path(output), output_path(account)
    if file and account_path and file.resolve() == account_path.resolve():
        raise click.UsageError("--output and --account name the same file")
    chosen = format_name or _SUFFIXES.get(file.suffix.lower() if file else "", "text")
    if file and not format_name and file.suffix.lower() not in (*_SUFFIXES, "", ".txt"):
        endings = ", ".join(_SUFFIXES)
        raise click.UsageError(f"cannot write a {file.suffix} file; use --format, or one of {endings}")
    check_budget(budget, chosen)
    # While a client is open, sys.stdout is stderr.
    stdout, style = sys.stdout, Style() if file else output_style()

    async def work(client: AsyncClient) -> int:
        with collection(client.engine, " ".join(query), cast("CollectOptions", options)) as opened:
            tallies = await opened.count()
            for tally in tallies:
                emit(_counted(tally) + "\n", stdout if dry_run else sys.stderr)
            if dry_run:
                return 0 if opened.is_counted else 1
            with _progress_bars(tallies) as show:
                report = await opened.fetch(show)
            # Written before the block ends, so that nothing is lost if this fails.
            if account_path:
                _save_account(report, account_path)
            if file:
                save(file, render(report, chosen, budget, style))
            else:
                emit(render(report, chosen, budget, style), stdout)
        _sum_up(report, chosen if not file and chosen == "text" else "")
        return 0 if report.status in ("ok", "empty") else 1

    try:
        return with_client(adjusted_settings(config), work)
    except KeyboardInterrupt:
        warn("Stopped. The same command goes on from here.")
        raise


def _counted(tally: Tally) -> str:
    total = "not counted" if tally.total is None else f"{tally.total:,} match{'es' * (tally.total != 1)}"
    so_far = f"{tally.retrieved:,} retrieved earlier" if tally.retrieved else ""
    return f"{tally.source}: {'; '.join(filter(None, (total, so_far, tally.remarks)))}"


def _save_account(report: Report, path: Path) -> None:
    from sourcefold.formats.account import account_file
    from sourcefold.literature.collect import account

    save(path, account_file(account(report), path))


def _sum_up(report: Report, shown_as: str) -> None:
    records, works = sum(outcome.count for outcome in report.outcomes), len(report.results)
    advise(report, shown_as)
    warn(f"Records: {records:,}; duplicates removed: {records - works:,}; works: {works:,}.")


@contextmanager
def _progress_bars(tallies: list[Tally]) -> Iterator[Callable[[list[Tally]], None]]:
    if not is_terminal(sys.stderr):
        yield _progress_lines(tallies)
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        tasks = {each.source: bars.add_task(each.source, total=each.total) for each in tallies if each.total}

        def show(tallies: list[Tally]) -> None:
            for each in tallies:
                if each.total:
                    bars.update(tasks[each.source], completed=each.retrieved)

        yield show


def _progress_lines(tallies: list[Tally]) -> Callable[[list[Tally]], None]:
    """For a log: a line whenever a source has passed another 5,000."""
    told = {each.source: each.retrieved // 5000 for each in tallies}

    def show(tallies: list[Tally]) -> None:
        for each in tallies:
            if each.retrieved // 5000 > told[each.source]:
                told[each.source] = each.retrieved // 5000
                warn(f"{each.source}: retrieved {each.retrieved:,} of {each.total:,}")

    return show
