"""The cursor that says how far a source has been read."""

from collections.abc import Iterable
from datetime import datetime

from msgspec import Struct
from msgspec.structs import replace

from sourcefold.model.windows import Window


class Cursor(Struct, frozen=True, kw_only=True):
    """How far one watch has read one source."""

    since: datetime
    """The user wants nothing that was already there before this."""
    checked: datetime | None = None
    """When the source last answered."""
    origin: datetime | None = None
    """The source's first answer covered everything published from this time on."""
    to_review: tuple[Window, ...] = ()
    """What is left of the current pass over the time before the look-back."""
    newest: datetime | None = None
    """The latest date on anything that the source has given. Unlike the others, it is not by our clock."""

    def as_of(self, now: datetime, first: Cursor) -> Cursor:
        """Corrected, if it was written while the clock was ahead. `first` is that of a watch's first run."""
        if self.since > now:
            return first
        if self.checked is None or self.checked <= now:
            return self
        # Runs under that clock asked about the future, so we go back to what was last seen.
        checked = min(self.newest or self.since, now)
        to_review = tuple(window for window in self.to_review if window.start < now)
        return replace(self, checked=checked, to_review=to_review)


def joined(windows: Iterable[Window]) -> list[Window]:
    """The windows in order, with those that touch joined."""
    whole: list[Window] = []
    for window in sorted(windows):
        if whole and window.start <= whole[-1].end:
            whole[-1] = Window(whole[-1].start, max(whole[-1].end, window.end))
        else:
            whole.append(window)
    return whole
