"""The documents whose hosts asked us to wait, shared by every process."""

from math import inf

from msgspec import Struct

from sourcefold.model import Refusal
from sourcefold.runtime.deadline import clock
from sourcefold.store import ResilientStore
from sourcefold.store.typed import amend
from sourcefold.text.cleaning import duration
from sourcefold.text.secrets import fingerprint

_KEY = "pauses:documents"
# One look at the store then serves all the feeds of a search.
_TRUSTED_FOR = 1.0


class _Record(Struct, omit_defaults=True):
    until: dict[str, float] = {}
    written_at: float = 0.0

    def move_back(self, seconds: float) -> None:
        self.until = {name: until - seconds for name, until in self.until.items()}


class Pauses:
    def __init__(self, store: ResilientStore) -> None:
        self._store = store
        self._until: dict[str, float] = {}
        self._read_at = -inf

    async def refresh(self) -> None:
        if clock() - self._read_at > _TRUSTED_FOR:
            await self._amend({})

    def check(self, location: str) -> None:
        if self._until and (wait := self._until.get(fingerprint(location), 0.0) - clock()) > 0:
            message = f"the host asked for a pause, which ends in {duration(wait)}"
            raise Refusal("rate_limited", message, retry_after=round(wait, 1))

    async def add(self, location: str, seconds: float) -> None:
        await self._amend({fingerprint(location): seconds})

    async def _amend(self, added: dict[str, float]) -> None:
        def change(record: _Record, now: float) -> dict[str, float]:
            kept = {name: until for name, until in record.until.items() if until > now}
            record.until = kept | {name: now + seconds for name, seconds in added.items()}
            return {name: until - now for name, until in record.until.items()}

        waits = await amend(self._store, _KEY, _Record, change)
        self._read_at = clock()
        self._until = {name: self._read_at + wait for name, wait in waits.items()}
