"""A bar on the terminal for work that takes a while."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from sourcefold.cli.common import shows_progress
from sourcefold.text.cleaning import tidy


@contextmanager
def progress_bar(doing: str = "", *, wanted: bool = True) -> Iterator[Callable[[str, int, int | None], None]]:
    """Tell it what is being done, how much of it is done, and how much there is if that is known."""
    if not (wanted and shows_progress()):
        yield lambda *_: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    def show(doing: str, done: int, total: int | None) -> None:
        count = f"{done:,}/{total:,}" if total else f"{done:,}" if done else ""
        bar.update(task, description=tidy(doing), completed=done, total=total, count=count)

    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[count]}"),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=None, count="")
        yield show
