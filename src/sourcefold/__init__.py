"""One query to papers, news, blogs, video and the web; one ranked, citable list."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sourcefold._version import __version__

if TYPE_CHECKING:
    from sourcefold.client.asynchronous import AsyncClient, BatchOptions, SearchOptions
    from sourcefold.client.blocking import Client, search
    from sourcefold.config import Config
    from sourcefold.engine.batch import BatchProgress
    from sourcefold.engine.cascade import Stop
    from sourcefold.engine.core import Progress
    from sourcefold.engine.rerank import Rerank
    from sourcefold.evidence.quotations import Problem
    from sourcefold.matching.records import dedupe
    from sourcefold.model import (
        Answer,
        Author,
        ConfigError,
        Error,
        ErrorKind,
        FailedPart,
        Failure,
        Filter,
        FilterHandling,
        Health,
        Image,
        KeyState,
        Kind,
        LaneRun,
        LaneState,
        MissingExtra,
        Outcome,
        Page,
        PaperType,
        PublicationType,
        Receipt,
        SafeSearch,
        Score,
        Search,
        Sighting,
        SourceError,
        SourceState,
        SourceStatus,
        Status,
        TierRun,
        UsageError,
        Version,
        Work,
    )
    from sourcefold.report import RecordingError, Report
    from sourcefold.runtime.metrics import SourceMetrics

__all__ = [
    "Answer",
    "AsyncClient",
    "Author",
    "BatchOptions",
    "BatchProgress",
    "Client",
    "Config",
    "ConfigError",
    "Error",
    "ErrorKind",
    "FailedPart",
    "Failure",
    "Filter",
    "FilterHandling",
    "Health",
    "Image",
    "KeyState",
    "Kind",
    "LaneRun",
    "LaneState",
    "MissingExtra",
    "Outcome",
    "Page",
    "PaperType",
    "Problem",
    "Progress",
    "PublicationType",
    "Receipt",
    "RecordingError",
    "Report",
    "Rerank",
    "SafeSearch",
    "Score",
    "Search",
    "SearchOptions",
    "Sighting",
    "SourceError",
    "SourceMetrics",
    "SourceState",
    "SourceStatus",
    "Status",
    "Stop",
    "TierRun",
    "UsageError",
    "Version",
    "Work",
    "__version__",
    "dedupe",
    "search",
]

# Names load on first use, so that importing the package, or asking the command for help, costs nothing.
_MODULES = {
    "AsyncClient": "client.asynchronous",
    "SearchOptions": "client.asynchronous",
    "Client": "client.blocking",
    "search": "client.blocking",
    "Config": "config",
    "Rerank": "engine.rerank",
    "Stop": "engine.cascade",
    "Progress": "engine.core",
    "BatchProgress": "engine.batch",
    "BatchOptions": "client.asynchronous",
    "Problem": "evidence.quotations",
    "dedupe": "matching.records",
    "RecordingError": "report",
    "Report": "report",
    "SourceMetrics": "runtime.metrics",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"{__name__}.{_MODULES.get(name, 'model')}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
