"""`search --queries FILE`: a report for each line, as JSON Lines."""

import re
import sys
from collections import Counter
from contextlib import aclosing
from typing import Any

from sourcefold.bibliography.files import decoded, read_bytes
from sourcefold.cli.bars import progress_bar
from sourcefold.cli.common import emit, is_terminal, warn, with_client
from sourcefold.client.asynchronous import AsyncClient
from sourcefold.config.settings import Settings
from sourcefold.engine.batch import search_each
from sourcefold.formats.summary import headline
from sourcefold.formats.wording import troubles
from sourcefold.model import Status, UsageError
from sourcefold.text.cleaning import shorten, tidy


def search_file(path: str, options: dict[str, Any], settings: Settings) -> int:
    """Each report is written once it and those before it have come, so an interruption loses none."""
    text = decoded(read_bytes(path), path)
    if not (queries := [line for line in re.split(r"\r\n?|\n", text) if tidy(line)]):
        raise UsageError(f"{path} has no query; give one on each line")
    stdout, statuses = sys.stdout, Counter[Status]()

    async def run(client: AsyncClient) -> None:
        each = search_each(
            client.engine, queries, options, lambda now: show("Searching", now.done, now.total)
        )
        async with aclosing(each) as reports:
            async for report in reports:
                emit(report.to_json() + "\n", stdout)
                statuses[report.status] += 1
                if report.status == "failed":
                    cause = next(iter(troubles(report.outcomes)), headline(report))
                    warn(f"{shorten(report.query.text, 60, '…')}: {cause}")

    # On a terminal that also shows the reports, they are the progress.
    with progress_bar(wanted=not is_terminal(stdout)) as show:
        with_client(settings, run)
    warn(f"Searched {len(queries):,}: " + ", ".join(f"{count:,} {name}" for name, count in statuses.items()))
    return 1 if statuses["failed"] else 0
