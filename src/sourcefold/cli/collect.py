import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, cast

import click

from sourcefold.cli.bars import progress_bar
from sourcefold.cli.common import config_option, emit, quiet_option, shows_progress, tell, warn, with_client
from sourcefold.cli.literature import filter_options, timeout_option
from sourcefold.cli.options import QueryCommand, adjusted_settings, criteria_named
from sourcefold.cli.output import Output, output_files
from sourcefold.cli.reports import report_options, report_output

if TYPE_CHECKING:
    from sourcefold.client.asynchronous import AsyncClient
    from sourcefold.literature.collect import CollectOptions, Tally

_RECORDS_PER_LINE = 5000


@click.command("collect", cls=QueryCommand)
@click.argument("query", nargs=-1)
@criteria_named("sources", "native")
@filter_options
@click.option("--max", type=int, metavar="N", help="Refuse more matches than this in all.  [default: 50000]")
@click.option("--dry-run", is_flag=True, help="Show each source's total and cost, and fetch nothing.")
@click.option("--fresh", is_flag=True, help="Begin again, and drop what an unfinished run had fetched.")
@click.option("--account", metavar="FILE", help="Write what PRISMA-S asks for, as Markdown or as .json.")
@report_options
@quiet_option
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
    from sourcefold.formats.account import account_file
    from sourcefold.literature import collect

    written = report_output(output, format_name, budget)
    _, account_path = output_files((), output=output, account=account)

    async def work(client: AsyncClient) -> int:
        with collect.collection(client.engine, " ".join(query), cast("CollectOptions", options)) as opened:
            tallies = await opened.count()
            if dry_run:
                emit("".join(f"{_counted(tally)}\n" for tally in tallies), written.output.stdout)
                return 0 if opened.is_counted else 1
            for tally in tallies:
                tell(_counted(tally))
            with progress_bar("Fetching") as show:
                report = await opened.fetch(_on_bar(show) if shows_progress() else _in_lines(tallies))
            # Written before the block ends, so that nothing is lost if this fails.
            if account_path:
                counts = account_file(collect.account(report), account_path)
                Output(account_path, "text", sys.stdout).write(counts, is_failure=report.status == "failed")
            written.write(report)
        records, works = sum(outcome.count for outcome in report.outcomes), len(report.results)
        tell(f"Records: {records:,}; duplicates removed: {records - works:,}; works: {works:,}.")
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


def _on_bar(show: Callable[[str, int, int | None], None]) -> Callable[[list[Tally]], None]:
    def update(tallies: list[Tally]) -> None:
        unfinished = ", ".join(each.source for each in tallies if each.retrieved < (each.total or 0))
        done, total = sum(each.retrieved for each in tallies), sum(each.total or 0 for each in tallies)
        show(f"Fetching from {unfinished}" if unfinished else "Merging", done, total)

    return update


def _in_lines(tallies: list[Tally]) -> Callable[[list[Tally]], None]:
    """For a log, since a collection can take hours."""
    told = {each.source: each.retrieved // _RECORDS_PER_LINE for each in tallies}

    def update(tallies: list[Tally]) -> None:
        for each in tallies:
            if each.retrieved // _RECORDS_PER_LINE > told[each.source]:
                told[each.source] = each.retrieved // _RECORDS_PER_LINE
                tell(f"{each.source}: retrieved {each.retrieved:,} of {each.total:,}")

    return update
