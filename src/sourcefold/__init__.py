"""One query to papers, news, blogs, video and the web; one ranked, citable list."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sourcefold._version import __version__

if TYPE_CHECKING:
    from sourcefold.client.asynchronous import AsyncClient
    from sourcefold.client.blocking import Client, search
    from sourcefold.matching.records import dedupe
    from sourcefold.model import (
        Author,
        ConfigError,
        Error,
        Failure,
        LaneState,
        MissingExtra,
        Outcome,
        Page,
        SourceError,
        UsageError,
        Work,
    )
    from sourcefold.report import RecordingError, Report

__all__ = [
    "AsyncClient",
    "Author",
    "Client",
    "ConfigError",
    "Error",
    "Failure",
    "LaneState",
    "MissingExtra",
    "Outcome",
    "Page",
    "RecordingError",
    "Report",
    "SourceError",
    "UsageError",
    "Work",
    "__version__",
    "dedupe",
    "search",
]

# Names load on first use, so that importing the package, or asking the command for help, costs nothing.
_MODULES = {
    "AsyncClient": "client.asynchronous",
    "Client": "client.blocking",
    "search": "client.blocking",
    "dedupe": "matching.records",
    "RecordingError": "report",
    "Report": "report",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULES.get(name, 'model')}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
