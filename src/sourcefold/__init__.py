"""One query to papers, news, blogs, video and the web; one ranked, citable list."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sourcefold._version import __version__

if TYPE_CHECKING:
    from sourcefold.audit.checking import AuditOptions, AuditProgress
    from sourcefold.audit.references import References
    from sourcefold.bibliography.mappings import dedupe, doubtful_pairs
    from sourcefold.client.asynchronous import AsyncClient, BatchOptions, SearchOptions
    from sourcefold.client.blocking import Client, search
    from sourcefold.config import Config
    from sourcefold.engine.batch import BatchProgress
    from sourcefold.engine.cascade import Stop
    from sourcefold.engine.core import Progress
    from sourcefold.engine.rerank import Rerank
    from sourcefold.evidence.quotations import Problem
    from sourcefold.literature.collect import CollectOptions, Tally
    from sourcefold.literature.graph import GraphOptions
    from sourcefold.literature.identifiers import Identifiers
    from sourcefold.literature.lookup import LookupOptions
    from sourcefold.matching.review import Decision, Doubt
    from sourcefold.model import (
        Answer,
        Audit,
        Author,
        CheckedReference,
        ConfigError,
        Difference,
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
        Lookup,
        MissingExtra,
        Notice,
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
        Verdict,
        Version,
        Work,
    )
    from sourcefold.model.navigation import Navigation, Section
    from sourcefold.report import RecordingError, Report
    from sourcefold.runtime.metrics import SourceMetrics

__all__ = [
    "Answer",
    "AsyncClient",
    "Audit",
    "AuditOptions",
    "AuditProgress",
    "Author",
    "BatchOptions",
    "BatchProgress",
    "CheckedReference",
    "Client",
    "CollectOptions",
    "Config",
    "ConfigError",
    "Decision",
    "Difference",
    "Doubt",
    "Error",
    "ErrorKind",
    "FailedPart",
    "Failure",
    "Filter",
    "FilterHandling",
    "GraphOptions",
    "Health",
    "Identifiers",
    "Image",
    "KeyState",
    "Kind",
    "LaneRun",
    "LaneState",
    "Lookup",
    "LookupOptions",
    "MissingExtra",
    "Navigation",
    "Notice",
    "Outcome",
    "Page",
    "PaperType",
    "Problem",
    "Progress",
    "PublicationType",
    "Receipt",
    "RecordingError",
    "References",
    "Report",
    "Rerank",
    "SafeSearch",
    "Score",
    "Search",
    "SearchOptions",
    "Section",
    "Sighting",
    "SourceError",
    "SourceMetrics",
    "SourceState",
    "SourceStatus",
    "Status",
    "Stop",
    "Tally",
    "TierRun",
    "UsageError",
    "Verdict",
    "Version",
    "Work",
    "__version__",
    "dedupe",
    "doubtful_pairs",
    "search",
]

# Names load on first use, so that importing the package, or asking the command for help, costs nothing.
_MODULES = {
    "AuditOptions": "audit.checking",
    "AuditProgress": "audit.checking",
    "References": "audit.references",
    "CollectOptions": "literature.collect",
    "Tally": "literature.collect",
    "GraphOptions": "literature.graph",
    "LookupOptions": "literature.lookup",
    "Identifiers": "literature.identifiers",
    "Section": "model.navigation",
    "Navigation": "model.navigation",
    "doubtful_pairs": "bibliography.mappings",
    "Doubt": "matching.review",
    "Decision": "matching.review",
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
    "dedupe": "bibliography.mappings",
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
