"""Frozen data and errors."""

from sourcefold.model.deliveries import Delivery
from sourcefold.model.errors import (
    CLOSED,
    CircuitOpen,
    ConfigError,
    CutOff,
    Error,
    ErrorKind,
    Failure,
    MissingExtra,
    Offline,
    Refusal,
    SourceError,
    UsageError,
    unknown_name,
)
from sourcefold.model.lookups import Lookup
from sourcefold.model.outcomes import FailedPart, FilterHandling, Outcome, SourceStatus, Status
from sourcefold.model.pages import Page
from sourcefold.model.query import Filter, PublicationType, Query, SafeSearch, Search, Terms
from sourcefold.model.query_tree import Term
from sourcefold.model.receipts import Health, LaneRun, LaneState, Receipt, TierRun
from sourcefold.model.states import KeyState, SourceState
from sourcefold.model.works import (
    Answer,
    Author,
    Description,
    Found,
    Hit,
    Image,
    Kind,
    Notice,
    PaperType,
    Score,
    Sighting,
    Version,
    Work,
)
