"""A stretch of time, which is halved where a service has more matches in it than it will give."""

from datetime import datetime, timedelta
from typing import NamedTuple

DAY = timedelta(days=1)
MINUTE = timedelta(minutes=1)


class Window(NamedTuple):
    start: datetime
    end: datetime
    """Just past the window."""

    def halves(self, step: timedelta) -> list[Window]:
        """The older and the newer half, in whole steps; none if the window is only one step long."""
        if not (steps := (self.end - self.start) // step // 2):
            return []
        middle = self.start + steps * step
        return [Window(self.start, middle), Window(middle, self.end)]

    def holds(self, other: Window) -> bool:
        return self.start <= other.start and other.end <= self.end


def midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)
