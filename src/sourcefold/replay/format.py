"""The format of a recorded search: a folder with `recording.json` and a file for each body."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from sourcefold.engine.plan import Lane
from sourcefold.model import CircuitOpen, CutOff, Failure, LaneRun, Refusal, Search, SourceError, UsageError
from sourcefold.model.jobs import Direction
from sourcefold.store.files import draft_in, remove_abandoned_drafts

FORMAT = "sourcefold/recording/1"
SYNTAX = 2
MANIFEST = "recording.json"
MAX_BYTES = 2 * 2**30

Cause = Literal["service", "rejected", "circuit_open", "cut_off"]
_ERRORS: dict[Cause, type[SourceError]] = {
    "cut_off": CutOff,
    "circuit_open": CircuitOpen,
    "rejected": Refusal,
    "service": SourceError,
}


class Mishap(Struct, frozen=True):
    failure: Failure
    cause: Cause = "service"

    @classmethod
    def of(cls, error: SourceError) -> Mishap:
        return cls(error.failure, next(name for name, kind in _ERRORS.items() if isinstance(error, kind)))

    def error(self) -> SourceError:
        return _ERRORS[self.cause].of(self.failure)


class Take(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One request and what came of it. An error's body is never kept: it can hold fresh credentials."""

    part: str = ""
    request: str
    """For the reader only. A replay goes by order, so it outlives changes to an adapter's requests."""
    sent: Any = None
    status: int = 0
    url: str = ""
    headers: dict[str, str] = {}
    body: Annotated[str, Meta(pattern=r"^\w[\w.-]*\Z")] | None = None
    mishap: Mishap | None = None


class LegRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    begun: bool = False
    """False if the adapter never ran, as for want of a key."""
    takes: list[Take] = []
    ending: Mishap | None = None


class SourceRecord(Struct, frozen=True, kw_only=True, omit_defaults=True):
    legs: list[LegRecord] = []
    """For the query, then for each expansion."""
    elapsed_ms: int = 0


class Call(Struct, frozen=True):
    """What was recorded, if it was not a search. A source then has a leg for each of its jobs."""

    name: Literal["lookup", Direction]
    asked: list[tuple[str, dict[str, str]]]
    """Each identifier as it was given, and as it was read."""
    ask_all: bool = False


class Recording(Struct, frozen=True, kw_only=True):
    format: str = FORMAT
    note: str = ""
    search: Search
    call: Call | None = None
    syntax: int = 1
    """The version of the query language in which `search` is written."""
    config: dict[str, Any] = {}
    """What shapes results in the configuration, with placeholders for keys."""
    lanes: list[Lane]
    lane_runs: tuple[LaneRun, ...]
    sources: dict[str, SourceRecord]
    reranked: list[str] | None = None
    """The ids of the results, if the caller's `rerank` chose them."""
    model_scores: dict[str, float] = {}
    """By work id, if a model reranked."""
    reranking_note: str = ""
    texts: dict[str, tuple[str | None, str | None]] = {}
    """By work id: the text that was read, or why there is none."""


def prepare_folder(folder: Path) -> None:
    """Checked before the search, so that no request is wasted and no file is overwritten."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        remove_abandoned_drafts(folder)
        if any(folder.iterdir()):
            raise UsageError(f"cannot record into {folder}: it is not empty; name a new folder")
        if not os.access(folder, os.W_OK):
            raise UsageError(f"cannot record into {folder}: it is not writable")
    except OSError as error:
        # A full disk is no mistake of the user's, and must not cost the search. `save` meets it again.
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise UsageError(f"cannot record into {folder}: {error.strerror}") from None


def save(folder: Path, recording: Recording, bodies: dict[str, bytes], *, private: bool) -> None:
    """Whole or not at all. Raises `OSError`."""
    files = {**bodies, MANIFEST: msgspec.json.format(msgspec.json.encode(recording)) + b"\n"}
    folder.mkdir(parents=True, exist_ok=True)
    with draft_in(folder) as draft:
        draft.mkdir()
        for name, content in files.items():
            (draft / name).touch(0o600 if private else 0o666)
            (draft / name).write_bytes(content)
        for name in files:
            (draft / name).replace(folder / name)


def load(folder: Path) -> Recording:
    with _readable(folder):
        if sum(path.stat().st_size for path in folder.iterdir()) > MAX_BYTES:
            raise UsageError(f"cannot replay {folder}: it is larger than {MAX_BYTES >> 30} GiB")
        content = msgspec.json.decode((folder / MANIFEST).read_text("utf-8-sig"), type=dict[str, Any])
        if content.get("format") != FORMAT:
            raise UsageError(
                f"{folder} is in the format {content.get('format')!r}; this release reads {FORMAT!r}"
            )
        recording = msgspec.convert(content, Recording)
    # The first release had no such setting, and ranked by votes alone.
    if isinstance(ranking := recording.config.setdefault("ranking", {}), dict):
        ranking.setdefault("text_weight", 0)
    return recording


def load_bodies(folder: Path, recording: Recording) -> dict[str, bytes]:
    takes = (take for source in recording.sources.values() for leg in source.legs for take in leg.takes)
    with _readable(folder):
        return {take.body: (folder / take.body).read_bytes() for take in takes if take.body}


@contextmanager
def _readable(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UsageError(f"cannot replay {folder}: {error.strerror}: {error.filename}") from None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise UsageError(f"cannot replay {folder}: {MANIFEST} is damaged: {error}") from None
