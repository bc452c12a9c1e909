"""Feeds and other documents that are the same whatever the query: kept parsed, and revalidated."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from sourcefold.limits.failing_feeds import FailingFeeds
from sourcefold.limits.hosts import HostLimiter
from sourcefold.model import Delivery, Failure, Refusal, SourceError
from sourcefold.runner.sender import Sender
from sourcefold.runtime.cache import STALE_FOR, Cache, excuses_stale
from sourcefold.runtime.configured_source import ConfiguredSource
from sourcefold.runtime.deadline import Deadline, Unanswered, clock
from sourcefold.runtime.resources import Resources
from sourcefold.runtime.sharing import Sharing
from sourcefold.runtime.tasks import in_thread
from sourcefold.source import Document, Request, Response, Shelf, unexpected
from sourcefold.store.typed import decode, encode
from sourcefold.text.private_urls import conceal, hide_in_hits, public_url, redactions, reveal, tokens
from sourcefold.text.secrets import fingerprint, without_userinfo

_MAX_CONNECTIONS = 128
# Up to this size, reading a reply holds up other searches for too short a time to matter.
_SMALL_BYTES = 128 * 1024
# A feed that missed a search's deadline has this many more seconds to come for the next.
_OVERTIME = 30.0
_LATE = 1.0
_KEEP_FOR = 30 * 86400.0
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


type _Get = Callable[[Deadline], Coroutine[Any, Any, Any]]


class Visit(Struct, frozen=True, kw_only=True):
    """What changes on each visit. It is stored apart from the body, which a 304 need not rewrite."""

    checked_at: float = 0.0
    validators: dict[str, str] = {}
    """The headers of a conditional request."""


class Copy(NamedTuple):
    visit: Visit = Visit()
    parsed: Any = None
    size: int = 0

    @property
    def age(self) -> float:
        return abs(time.time() - self.visit.checked_at)


class Obtained(NamedTuple):
    parsed: Any
    cached: bool = False
    stale_because: Failure | None = None


class _ReadInPart(NamedTuple):
    """The entries that one search needs. Another that shares the request reads the response for itself."""

    document: Document
    response: Response
    shelf: Shelf


class _Fetch(NamedTuple):
    task: asyncio.Task[Any]
    deadline: Deadline
    began: float


class Documents:
    def __init__(self, source: ConfiguredSource, sender: Sender, resources: Resources) -> None:
        self._source = source
        self._sender = sender
        self._cache = resources.cache
        self._resources = resources
        self._hosts = HostLimiter(resources, _MAX_CONNECTIONS, pause_each_url=True)
        self._parsing = asyncio.Lock()
        self._sharing: Sharing[Obtained] = Sharing()
        self._failing = FailingFeeds(resources)
        self._unfinished: dict[str, _Fetch] = {}

    async def fetch(self, document: Document, deadline: Deadline, validators: dict[str, str]) -> Response:
        if document.is_local:
            reading = partial(in_thread, _read_file, Path(document.location), self._source.max_bytes)
            return await deadline.limit_on_answer(reading)
        self._note_address(document.location)
        request = Request(url=document.location, headers={"Accept": document.accept, **validators})
        async with self._hosts.turn(document.location, document.max_per_host):
            try:
                response = await self._sender.send(request, deadline)
            except SourceError as error:
                # A source with one service has that service's rate limiter for this.
                wait = None if isinstance(error, Refusal) else error.failure.retry_after
                if wait and self._source.info.reads_documents:
                    await self._hosts.pause(document.location, wait)
                raise
        if response.status == 304 and not validators:
            raise unexpected("a document")
        return replace(response, url=without_userinfo(response.url))

    async def parse(self, document: Document, response: Response) -> Any:
        self._note_address(document.location, response.url)
        if self._resources.remote:
            # Relative links are resolved against this address.
            response = replace(response, url=public_url(response.url))
        # One a turn of the event loop: hundreds that arrive together would otherwise hold it up.
        async with self._parsing:
            await asyncio.sleep(0)
        return await parse_document(document, response)

    def for_caller(self, delivery: Delivery) -> Delivery:
        """A feed's owner gets its links as they are. A remote caller gets them without its tokens."""
        resources = self._resources
        if not (resources.remote and resources.private_feeds and self._source.info.reads_documents):
            return delivery
        return replace(delivery, hits=hide_in_hits(delivery.hits, resources.redactions()))

    def old_copy(self, document: Document) -> Any:
        """The parsed document if memory has a copy that may still stand in, else None."""
        copy = self._cache and self._cache.memory.get(_key(document.location, document.parse))
        return copy.parsed if copy and copy.age < self._source.cache_ttl + STALE_FOR else None

    async def obtain(self, document: Document, deadline: Deadline, *, fresh: bool) -> Obtained:
        wanted = document.location, document.parse, fresh
        obtained = await self._sharing.run(wanted, lambda: self._obtain(document, deadline, fresh))
        if not isinstance(partly := obtained.parsed, _ReadInPart):
            return obtained
        if partly.document is document:
            return Obtained(partly.shelf)
        return Obtained(await self._parse_selectively(document, partly.response))

    def _note_address(self, location: str, final: str = "") -> None:
        if self._source.info.reads_documents and (redactions(location) or redactions(final)):
            known = self._resources.private_feeds
            known[location] = final or known.get(location, "")

    async def _obtain(self, document: Document, deadline: Deadline, fresh: bool) -> Obtained:
        if document.is_local:
            return Obtained(await self._fetch_and_parse(document, deadline))
        if self._cache is None:
            return Obtained(
                await self._unless_failing(document, deadline, partial(self._fetch_and_parse, document))
            )
        key = _key(document.location, document.parse)
        lifetime = 0 if fresh else self._source.cache_ttl
        copy = self._cache.memory.get(key) or await self._load(self._cache, key, document)
        if copy.age < lifetime:
            return Obtained(copy.parsed, cached=True)
        try:
            return Obtained(
                await self._unless_failing(
                    document, deadline, partial(self._renew, self._cache, key, document, copy)
                )
            )
        except SourceError as error:
            if fresh or copy.age > lifetime + STALE_FOR or not excuses_stale(error):
                raise
            return Obtained(copy.parsed, True, error.failure)

    async def _fetch_and_parse(self, document: Document, deadline: Deadline) -> Any:
        """For a document that is not kept."""
        response = await self.fetch(document, deadline, {})
        parsed = await self._parse_selectively(document, response)
        is_partial = isinstance(parsed, Shelf) and parsed.left_out
        return _ReadInPart(document, response, parsed) if is_partial else parsed

    def _parse_selectively(self, document: Document, response: Response) -> Coroutine[Any, Any, Any]:
        return self.parse(replace(document, parse=document.parse_selectively or document.parse), response)

    async def _unless_failing(self, document: Document, deadline: Deadline, get: _Get) -> Any:
        """A feed, unless it keeps failing. If the search stops waiting, it is still fetched for the next."""
        if not self._source.info.reads_documents:
            return await get(deadline)
        location, began = document.location, clock()
        await self._failing.refresh()
        # Nobody waits for a watch, and it must notice that a feed has recovered.
        if deadline.thorough:
            return await self._noting(location, get(deadline), deadline.answer_timeout)
        self._failing.check(location, deadline.answer_timeout or deadline.left)
        earlier = self._unfinished.pop(location, None)
        # A request that has long been silent may be lost, so the feed is asked anew.
        if earlier and began - earlier.began > deadline.left / 2:
            earlier.task.cancel()
            await asyncio.wait([earlier.task])
            earlier = None
        if not (fetch := earlier):
            own = deadline.copy()
            task = self._resources.background.start(self._noting(location, get(own)), expendable=True)
            fetch = _Fetch(task, own, began)
        try:
            return await asyncio.shield(fetch.task)
        except asyncio.CancelledError:
            # Silence counts if it filled most of a search that ran to its deadline and was not paused.
            sent_at = fetch.deadline.sent_at
            if sent_at and abs(deadline.left) < _LATE and clock() - sent_at > max(_LATE, clock() - began) / 2:
                self._failing.failed(location, SourceError("timeout", "no answer in time"), sent_at)
            self._let_finish(location, fetch)
            raise

    async def _noting(
        self, location: str, getting: Coroutine[Any, Any, Any], patience: float | None = None
    ) -> Any:
        began = clock()
        try:
            parsed = await getting
        except SourceError as error:
            # A watch also gives up, without asking, on the feeds that follow many silent ones.
            if not isinstance(error, Unanswered) or clock() - began >= (patience or 0):
                self._failing.failed(location, error, began)
            raise
        self._failing.answered(location)
        return parsed

    def _let_finish(self, location: str, fetch: _Fetch) -> None:
        def give_up() -> None:
            if self._unfinished.get(location) is fetch:
                fetch.task.cancel()

        def forget(task: asyncio.Task[Any]) -> None:
            timer.cancel()
            if self._unfinished.get(location) is fetch:
                del self._unfinished[location]
            if not task.cancelled():
                task.exception()

        timer = asyncio.get_running_loop().call_later(_OVERTIME if self._cache else 0, give_up)
        self._unfinished[location] = fetch
        fetch.task.add_done_callback(forget)

    async def _load(self, cache: Cache, key: str, document: Document) -> Copy:
        if cache.store is None or not (visit := decode(await cache.store.get(key), Visit)):
            return Copy()
        response = decode(await cache.store.get(_body_key(key, visit.validators)), Response)
        if response is None:
            return Copy()
        response = _with_tokens(response, document.location)
        copy = Copy(visit, await self.parse(document, response), len(response.body))
        cache.memory.put(key, copy, copy.size)
        return copy

    async def _renew(self, cache: Cache, key: str, document: Document, copy: Copy, deadline: Deadline) -> Any:
        visit = copy.visit
        response = await self.fetch(document, deadline, visit.validators)
        validators, on_disk = visit.validators, True
        if response.status != 304:
            copy = Copy(visit, await self.parse(document, response), len(response.body))
            validators = {
                ask: response.headers[told] for told, ask in _VALIDATORS.items() if told in response.headers
            }
            storable = cache.store and not (document.is_private and document.is_private(copy.parsed))
            if storable and (essentials := _without_tokens(response, document.location)):
                cache.write(_body_key(key, validators), encode(essentials), _KEEP_FOR)
            else:
                on_disk = False
        visit = Visit(checked_at=time.time(), validators=validators)
        cache.memory.put(key, copy._replace(visit=visit), copy.size + 200)
        if on_disk:
            cache.write(key, encode(visit), _KEEP_FOR)
        return copy.parsed


def is_large(response: Response) -> bool:
    return len(response.body) > _SMALL_BYTES


async def parse_document(document: Document, response: Response) -> Any:
    try:
        if not is_large(response):
            return document.parse(response)
        return await in_thread(_parse_and_index, document.parse, response)
    except SourceError:
        if document.parse_leniently is None:
            raise
    return await in_thread(_parse_and_index, document.parse_leniently, response)


def _parse_and_index(parse: Callable[[Response], Any], response: Response) -> Any:
    parsed = parse(response)
    if isinstance(parsed, Shelf):
        parsed.ascii_words()
    return parsed


@lru_cache(maxsize=4096)
def _key(location: str, parse: Callable[[Response], Any]) -> str:
    return f"document:{fingerprint(location, parse.__qualname__)}"


def _body_key(key: str, validators: dict[str, str]) -> str:
    # The validators are in the key, so that after a lost write a 304 cannot revive an older body.
    return f"{key}:{fingerprint(validators)}"


def _without_tokens(response: Response, location: str) -> Response | None:
    """What the store may keep. None if a redirect has led to tokens that we could not restore."""
    url, body = response.url, conceal(response.body, location)
    if added := tokens(url) - tokens(location):
        url = url.partition("?")[0]
        if any(token in url or token.encode() in body for token in added):
            return None
    url = conceal(url.encode(errors="replace"), location).decode()
    content_type = {"content-type": response.headers.get("content-type", "")}
    return replace(response, body=body, url=url, headers=content_type)


def _with_tokens(response: Response, location: str) -> Response:
    url = reveal(response.url.encode(), location).decode()
    return replace(response, body=reveal(response.body, location), url=url)


def _read_file(path: Path, max_bytes: int) -> Response:
    try:
        with path.open("rb") as file:
            body = file.read(max_bytes + 1)
    except ValueError:
        raise SourceError("invalid_request", "the path cannot be spelled in this locale") from None
    except OSError as error:
        raise SourceError(
            "invalid_request", f"cannot read the file ({error.strerror}); check the path"
        ) from None
    if len(body) > max_bytes:
        raise SourceError(
            "too_large", f"the file is over {max_bytes:,} bytes; raise `max_response_bytes` to allow it"
        )
    return Response(body=body, url=path.absolute().as_uri())
