"""What an adapter's generator may yield, beside a `Request`, `Hit`, `Answer`, `Image` or `Shelf`."""

from collections.abc import Awaitable, Callable, Generator, Iterable, Mapping
from typing import Any

import msgspec
from msgspec import Struct

from sourcefold.index.shelf import Shelf
from sourcefold.model import Answer, Hit, Image
from sourcefold.source.http import Request, Response, unexpected
from sourcefold.text.urls import is_web


class Sent(Struct, frozen=True):
    """The query text as the service receives it. If several are yielded, the last is used."""

    text: str


class Note(Struct, frozen=True):
    """Something that the caller should know, in our own words."""

    text: str


class Total(Struct, frozen=True):
    """The number of matches that the service reports. If several are yielded, the first is used."""

    count: int | None


class Next(Struct, frozen=True):
    """In `links` or `harvest`: a further page. Its job gets `cursor`, perhaps in another process."""

    cursor: str


class Truncated(Struct, frozen=True):
    """The source stopped before the end of what was asked for; its outcome is `partial`."""

    reason: str
    transient: bool = False
    """Asking again may give more, as when the service ran out of time. Such an answer is not cached."""


class Skipped(Struct, frozen=True):
    """The service has no way to answer this query, so it was not asked. That is not "nothing found"."""

    reason: str


class Dropped(Struct, frozen=True):
    """Results that the adapter left out."""

    reason: str
    count: int = 1


class Accounting(Struct, frozen=True, kw_only=True):
    """The service's id for the request, and what it cost."""

    request_id: str | None = None
    usage: dict[str, Any] | None = None


class Pause(Struct, frozen=True):
    """The service answered, but wants no further request for this long."""

    seconds: float


class Document(Struct, frozen=True):
    """Sends back `parse(response)` for a URL or a local file that is the same whatever the query.

    `parse` may run on another thread. The runtime keeps the result, and revalidates it by conditional GET.
    """

    location: str
    parse: Callable[[Response], Any]
    parse_leniently: Callable[[Response], Any] | None = None
    """A slower, more forgiving parser, tried off the event loop when `parse` rejects the document."""
    accept: str = "*/*"
    max_per_host: int = 6
    is_private: Callable[[Any], bool] | None = None
    """Whether what was parsed holds secrets, so that the document must be kept in memory only."""
    parse_selectively: Callable[[Response], Any] | None = None
    """Takes the place of `parse` where the result is not kept. Its `Shelf` may leave entries out."""

    @property
    def is_local(self) -> bool:
        return not is_web(self.location)


class Render(Struct, frozen=True):
    """Sends back the `Response` of a page as a browser shows it once `wait_for` (CSS) matches."""

    url: str
    wait_for: str


class Call(Struct, frozen=True):
    """Sends back `await function()`: the escape hatch for a source that is not HTTP."""

    function: Callable[[], Awaitable[Any]]


class Parallel(Struct, frozen=True):
    """Runs named flows side by side. Each fails alone, and is reported by its name."""

    flows: Mapping[str, Flow]


Exchange = Request | Document | Render | Call
Finding = (
    Hit | Shelf | Answer | Image | Sent | Note | Total | Next | Truncated | Skipped | Dropped | Accounting
)
Step = Exchange | Finding | Pause | Parallel
type Steps[T] = Generator[Step, Any, T]
"""A part of a flow that returns a value: `value = yield from part()`."""
type Flow = Generator[Step, Any]


def decode_each[T](items: Iterable[msgspec.Raw | str], shape: type[T]) -> Steps[list[T]]:
    """Decode JSON results one by one. Malformed ones are dropped; if all are, the reply is an error."""
    decoded: list[T] = []
    problems: list[Exception] = []
    for item in items:
        try:
            decoded.append(msgspec.json.decode(item, type=shape, strict=False))
        except (msgspec.DecodeError, UnicodeError) as error:
            problems.append(error)
    if problems and not decoded:
        raise unexpected(f"a list of results ({problems[0]})")
    if problems:
        yield Dropped("unreadable", len(problems))
    return decoded
