"""Whether the ledger needs SQLite's check for damage, which reads all of it."""

import time
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

# Up to this size the check takes a few milliseconds, and is always made.
_SMALL_BYTES = 2 * 10**6
# A failing disk changes a file's content and nothing else, which only the check can show.
_TRUSTED_FOR = 86400.0


class _Note(Struct):
    state: tuple[int, ...] = ()
    checked_at: float = 0.0


class Soundness:
    """A note beside the ledger says when it passed the check, and how our last transaction left it.

    Make one while the ledger is locked. A missing or unreadable note only costs another check.
    """

    def __init__(self, ledger: Path) -> None:
        self._ledger = ledger
        self._file = _note_file(ledger)
        self._note = _Note()
        with suppress(OSError, msgspec.DecodeError, UnicodeError):
            self._note = msgspec.json.decode(self._file.read_bytes(), type=_Note)
        is_untouched = self._note.state == _state(ledger)
        self._checked_at = self._note.checked_at if is_untouched else 0.0

    @property
    def is_known(self) -> bool:
        return 0 <= time.time() - self._checked_at < _TRUSTED_FOR

    def passed(self) -> None:
        self._checked_at = time.time()

    def save(self) -> None:
        """Call this when the transaction has ended well."""
        note = _Note(_state(self._ledger), self._checked_at)
        if self.is_known and note.state and note != self._note:
            with suppress(OSError):
                self._file.touch(mode=0o600)
                self._file.write_bytes(msgspec.json.encode(note))


def doubt(ledger: Path) -> None:
    with suppress(OSError):
        _note_file(ledger).unlink()


def _note_file(ledger: Path) -> Path:
    return ledger.with_suffix(".checked")


def _state(ledger: Path) -> tuple[int, ...]:
    """What any program that writes, restores or replaces the file changes. Empty for a small file."""
    if not ledger.exists() or (status := ledger.stat()).st_size <= _SMALL_BYTES:
        return ()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
