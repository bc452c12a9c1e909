"""What passes between the reader and its worker processes."""

from typing import IO

from msgspec import Struct, msgpack

from sourcefold.model import Failure, Hit


class Job(Struct, frozen=True, kw_only=True):
    body: bytes
    url: str = ""
    """Where the body came from, which its links are relative to."""
    content_type: str
    max_pdf_pages: int
    max_chars: int
    until: float
    """The deadline, in Unix seconds."""


class Extract(Struct, frozen=True, kw_only=True, tag=True):
    title: str = ""
    text: str = ""
    described: Hit | None = None
    """What the document's own metadata says of it."""
    shortfall: str | None = None
    """What the text lacks, and why."""
    provisional: bool = False
    """Another try may give more."""
    is_pdf: bool = False
    is_jats: bool = False
    """It is a whole paper in JATS."""
    pdf_link: str | None = None
    """Where the paper is, if this is only its abstract page."""
    moved_to: str | None = None
    """Where a page with nothing of its own sends the browser."""


class Unreadable(Struct, frozen=True, tag=True):
    failure: Failure


def send(pipe: IO[bytes], message: Struct) -> None:
    content = msgpack.encode(message)
    pipe.write(len(content).to_bytes(8))
    pipe.write(content)
    pipe.flush()


def receive[T](pipe: IO[bytes], shape: type[T]) -> T:
    size = int.from_bytes(pipe.read(8))
    if not size or len(content := pipe.read(size)) < size:
        raise EOFError
    return msgpack.decode(content, type=shape)
