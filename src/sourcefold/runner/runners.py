"""The runners of one client, each made when its source is first needed."""

from collections.abc import Callable

from sourcefold.runner.source_runner import SourceRunner
from sourcefold.runtime.configured_source import ConfiguredSource, find_key
from sourcefold.runtime.resources import Resources


class Runners:
    def __init__(
        self, resources: Resources, make: Callable[[ConfiguredSource, Resources], SourceRunner] = SourceRunner
    ) -> None:
        self.settings = settings = resources.settings
        self._resources = resources
        self._make = make
        self._made: dict[tuple[str, str | None, bool], SourceRunner] = {}
        self._configured = {
            *(settings.plan or ()),
            *(name for lane in settings.lanes.values() for tier in lane.tiers or () for name in tier),
        }

    def get(self, name: str, *, named: bool) -> SourceRunner:
        """`named` says that the caller chose this source. A remote caller's choice turns on no key."""
        named = name in self._configured or (named and not self._resources.remote)
        key = name, find_key(name, self.settings, named=named), named
        if key not in self._made:
            source = ConfiguredSource(name, self.settings, self._resources.proxies, named=named)
            self._made[key] = self._make(source, self._resources)
        return self._made[key]

    def of(self, source: ConfiguredSource) -> SourceRunner:
        """The runner that `source` came from, or a new one if it has other settings than the client's."""
        own = (runner for runner in self._made.values() if runner.source is source)
        return next(own, None) or self._make(source, self._resources)
