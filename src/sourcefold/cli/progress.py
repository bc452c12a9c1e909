"""A line on the terminal that shows each source as it answers."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from sourcefold.engine.core import Progress

if TYPE_CHECKING:
    from rich.status import Status
    from rich.text import Text


@contextmanager
def live_progress() -> Iterator[Callable[[Progress], None]]:
    import asyncio

    latest = Progress([], [])
    status: Status | None = None
    scheduled = False

    def open_display() -> None:
        nonlocal status
        from rich.console import Console

        status = stack.enter_context(Console(stderr=True).status(_line(latest)))

    def show(progress: Progress) -> None:
        nonlocal latest, scheduled
        latest = progress
        if status:
            status.update(_line(progress))
        elif not scheduled:
            # A search that the cache answers is over before there is anything to watch, or to import.
            asyncio.get_running_loop().call_later(0.1, open_display)
            scheduled = True

    with ExitStack() as stack:
        yield show


def _line(progress: Progress) -> Text:
    from rich.text import Text

    parts = [
        Text(f"✗ {outcome.source}", "yellow")
        if outcome.fell_short
        else Text(f"✓ {outcome.source} {outcome.count}", "green")
        for outcome in progress.outcomes
        if outcome.status not in ("skipped", "cut_off")
    ]
    return Text("  ").join([*parts, *(Text(f"{name}…", "dim") for name in progress.pending)])
