"""The main text of pages and PDFs."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sourcefold.reading.reader import Reader

__all__ = ["Reader"]


def __getattr__(name: str) -> object:
    # A worker process imports this package too, and starts sooner without the runtime.
    if name != "Reader":
        raise AttributeError(name)
    from sourcefold.reading.reader import Reader

    return Reader
