"""`search --queries FILE`: a report for each query, as JSON Lines."""

from collections import Counter
from contextlib import ExitStack, aclosing
from typing import Any

from sourcefold.cli.bars import progress_bar
from sourcefold.cli.common import emit, is_terminal, tell, warn, with_client
from sourcefold.cli.output import Output
from sourcefold.client.asynchronous import AsyncClient
from sourcefold.config.settings import Settings
from sourcefold.engine.batch import search_each
from sourcefold.formats.summary import headline
from sourcefold.formats.wording import troubles
from sourcefold.model import Status
from sourcefold.text.cleaning import shorten


def search_all(queries: list[str], options: dict[str, Any], settings: Settings, output: Output) -> int:
    """Each report is written once it and those before it have come, so an interruption loses none."""
    statuses = Counter[Status]()

    async def run(client: AsyncClient) -> None:
        stream = output.stdout
        each = search_each(
            client.engine, queries, options, lambda now: show("Searching", now.done, now.total)
        )
        async with aclosing(each) as reports:
            async for report in reports:
                # Not sooner, or a mistake in the options would cost the earlier file.
                if output.file and not statuses:
                    stream = files.enter_context(output.file.open("w", encoding="utf-8"))
                emit(report.to_json() + "\n", stream)
                statuses[report.status] += 1
                if report.status == "failed":
                    cause = next(iter(troubles(report.outcomes)), headline(report))
                    warn(f"{shorten(report.query.text, 60, '…')}: {cause}")

    # On a terminal that also shows the reports, they are the progress.
    wanted = bool(output.file) or not is_terminal(output.stdout)
    with ExitStack() as files, progress_bar("Searching", wanted=wanted) as show:
        with_client(settings, run)
    tell(f"Searched {len(queries):,}: " + ", ".join(f"{count:,} {name}" for name, count in statuses.items()))
    return 1 if statuses["failed"] else 0
