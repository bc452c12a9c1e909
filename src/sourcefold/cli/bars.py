"""A bar on the terminal for work that takes a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sourcefold.cli.common import is_terminal
from sourcefold.text.cleaning import tidy


@contextmanager
def progress_bar(*, wanted: bool = True) -> Iterator[Callable[[str, int, int | None], None]]:
    """Tell it what is being done, how much of it is done, and how much there is if that is known."""
    if not (wanted and is_terminal(sys.stderr)):
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda doing, done, total: bar.update(
            task, description=tidy(doing), completed=done, total=total
        )
