"""Carrying out the steps that an adapter asks for."""

from collections.abc import Callable
from typing import Any, Protocol

from sourcefold.model import Failure
from sourcefold.runner.documents import Documents
from sourcefold.runner.sender import Sender
from sourcefold.runtime.deadline import Deadline
from sourcefold.source import Call, Document, Pause, Render, Request, Response, Shelf
from sourcefold.source.steps import Exchange
from sourcefold.text.private_urls import public_url


class Executor(Protocol):
    """Live, recording, replaying, or answering from a test's replies."""

    async def perform(self, step: Exchange | Pause, part: str) -> Any:
        """What the adapter gets back for `step`. `part` names the parallel flow that asks."""


type Wrapper = Callable[[LiveExecutor], Executor]


class LiveExecutor:
    """Serves one run of an adapter from the network and the cache of documents."""

    def __init__(self, sender: Sender, documents: Documents, deadline: Deadline, *, fresh: bool) -> None:
        self.deadline = deadline
        self.documents = documents
        self.stale: dict[str, Failure] = {}
        """The parts for which an old copy stood in, and why."""
        self.given_up = False
        """The search has taken what had come, and gets no further reply."""
        self._sender = sender
        self._fresh = fresh
        self._from_cache: list[bool] = []

    @property
    def all_cached(self) -> bool:
        return bool(self._from_cache) and all(self._from_cache)

    async def perform(self, step: Exchange | Pause, part: str) -> Any:
        if isinstance(step, Pause):
            return await self._sender.limiter.cool_down(step.seconds)
        if isinstance(step, Call):
            return await self.deadline.waiting_on_service(step.function())
        if not isinstance(step, Document):
            return await self.fetch(step)
        obtained = await self.documents.obtain(step, self.deadline, fresh=self._fresh)
        self._from_cache.append(obtained.cached)
        if obtained.stale_because:
            self.stale[part or public_url(step.location)] = obtained.stale_because
        return obtained.parsed

    async def fetch(self, step: Request | Document | Render) -> Response:
        """The response itself, never from the cache."""
        if isinstance(step, Request):
            return await self._sender.send(step, self.deadline)
        if isinstance(step, Render):
            return await self._sender.render(step, self.deadline)
        return await self.documents.fetch(step, self.deadline, {})

    def old_copy(self, document: Document, part: str, failure: Failure) -> Shelf | None:
        """The entries that an earlier search read, for a document that has not come in time."""
        # A list of feeds is no use here, since there is no time left to ask them.
        if self._fresh or not isinstance(shelf := self.documents.old_copy(document), Shelf):
            return None
        self._from_cache.append(True)
        self.stale[part or public_url(document.location)] = failure
        return shelf
