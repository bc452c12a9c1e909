"""How long a source usually takes, so that a lane turns to its next tier only for an unusual wait."""

from collections import deque

_REMEMBERED = 30
_FEWEST = 3
_SLACK = 1.5
_SOONEST, _LATEST = 1.0, 5.0


class Latency:
    def __init__(self, usual: float) -> None:
        """`usual` stands in until the source has answered a few times."""
        self._usual = usual
        self._recent: deque[float] = deque(maxlen=_REMEMBERED)

    def add(self, seconds: float) -> None:
        self._recent.append(seconds)

    @property
    def overdue_after(self) -> float:
        """Half as long again as nine in ten of its recent answers took."""
        times = sorted([*self._recent, *[self._usual] * (len(self._recent) < _FEWEST)])
        return min(max(_SLACK * times[round(0.9 * (len(times) - 1))], _SOONEST), _LATEST)
