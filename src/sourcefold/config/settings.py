"""The configuration's schema and defaults. `sourcefold.config` reads files into it."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from sourcefold import adapters
from sourcefold.matching.stories import SIMILARITY
from sourcefold.model import Kind
from sourcefold.query.arguments import MAX_LIMIT
from sourcefold.ranking.fusion import RRF_K, SCORE_WEIGHT
from sourcefold.source import Source

MAX_TIMEOUT = 3600

Timeout = Annotated[float, Meta(gt=0, le=MAX_TIMEOUT)]
Seconds = Annotated[float, Meta(ge=0, le=366 * 86400)]
Weight = Annotated[float, Meta(gt=0, le=1e6)]
Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0)]
Positive = Annotated[int, Meta(ge=1)]
HeaderText = Annotated[str, Meta(pattern=r"^[ -~]+\Z")]


class Table(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    def __repr__(self) -> str:
        # Keys and proxy passwords must not reach a log or a traceback.
        return f"<{type(self).__name__}>"


class SourceSettings(Table, frozen=True, kw_only=True):
    """What every `[sources.NAME]` table may hold. None leaves the source's own default."""

    enabled: bool = True
    weight: Weight = 1.0
    timeout: Timeout | None = None
    max_results: Annotated[int, Meta(ge=1, le=MAX_LIMIT)] | None = None
    min_interval: Seconds | None = None
    max_concurrency: Positive | None = None
    daily_quota: Count | None = None
    retries: Annotated[int, Meta(ge=0, le=10)] = 2
    user_agent: HeaderText | None = None
    proxy: str | None = None
    api_key: str | bool | None = None
    """False: no key, even if the usual variable is set."""
    api_key_env: Annotated[str, Meta(min_length=1)] | None = None
    endpoint: str | None = None
    max_response_bytes: Positive | None = None
    cache_ttl: Seconds | None = None
    options: Any = None
    """The rest of the table, as the source's `Options`."""
    adapter: Any = None
    """The source's class, if the program gave it in `extra_sources`."""


class LaneSettings(Table, frozen=True, kw_only=True):
    tiers: tuple[Annotated[tuple[str, ...], Meta(min_length=1)], ...] | None = None
    weight: Weight = 1.0
    min_results: Count | None = None
    min_hosts: Count | None = None
    min_upstreams: Count | None = None
    min_agreeing: Count = 0


class CascadeSettings(Table, frozen=True, kw_only=True):
    hedge_after: Seconds | None = None
    """None goes by how long each source usually takes."""
    grace: Seconds = 1.0
    patience: Seconds = 3.0
    """How long a lane with no further tier may hold up a list that the other lanes have filled.

    It is for a timeout of up to 10 s, and grows with a longer one.
    """


class RankingSettings(Table, frozen=True, kw_only=True):
    rrf_k: Annotated[float, Meta(ge=0, le=1e6)] = RRF_K
    score_weight: Share = SCORE_WEIGHT
    similarity: Annotated[float, Meta(gt=0, le=1)] = SIMILARITY
    text_weight: Annotated[float, Meta(ge=0, le=10)] = 1.0
    rerank: bool = False
    model: Annotated[str, Meta(min_length=1)] = "Xenova/all-MiniLM-L6-v2"
    """A name on the Hugging Face hub, or a folder."""


class CircuitSettings(Table, frozen=True, kw_only=True):
    failures: Positive = 3
    open_for: Seconds = 60.0


class ReadSettings(Table, frozen=True, kw_only=True):
    allow_private: bool = False
    allow_hosts: tuple[str, ...] = ()
    trust_proxy: bool = False
    max_bytes: Positive = 32 * 2**20
    max_pdf_pages: Positive = 300
    max_chars: Positive = 1_000_000
    arxiv_endpoint: str | None = None
    europepmc_endpoint: str | None = None
    doi_endpoint: str = "https://doi.org"
    pmc_endpoint: str | None = None
    pubmed_endpoint: str | None = None

    @property
    def endpoints(self) -> dict[str, str | None]:
        return {name: getattr(self, name) for name in self.__struct_fields__ if name.endswith("_endpoint")}

    @property
    def reach(self) -> tuple[object, ...]:
        """What decides which addresses may be read. In a cache's key, it keeps a private page from others."""
        return self.allow_private, self.trust_proxy, sorted(self.allow_hosts), self.endpoints


class Settings(Table, frozen=True, kw_only=True):
    timeout: Timeout = 10.0
    contact: HeaderText | None = None
    plan: Annotated[tuple[str, ...], Meta(min_length=1)] | None = None
    state: str = "sqlite"
    cache: bool | Literal["memory"] = True
    cache_ttl: Seconds | None = None
    max_response_bytes: Positive = 16 * 2**20
    proxy: str | None = None
    browser: str = "auto"
    max_browsers: Positive = 2
    ranking: RankingSettings = RankingSettings()
    cascade: CascadeSettings = CascadeSettings()
    lanes: dict[Kind, LaneSettings] = {}
    circuit: CircuitSettings = CircuitSettings()
    read: ReadSettings = ReadSettings()
    sources: dict[str, SourceSettings] = {}

    @property
    def has_feeds(self) -> bool:
        return bool(getattr(self.source("feeds").options, "urls", None))

    def source(self, name: str) -> SourceSettings:
        return self.sources.get(name, _DEFAULT_SOURCE)

    def adapter(self, name: str) -> type[Source]:
        return self.source(name).adapter or adapters.load(name)

    def source_names(self) -> list[str]:
        return [*adapters.names(), *self._extra_names()]

    def full_name(self, name: str) -> str:
        return adapters.full_name(name, self._extra_names())

    def _extra_names(self) -> list[str]:
        return [name for name, own in self.sources.items() if own.adapter]


_DEFAULT_SOURCE = SourceSettings()
