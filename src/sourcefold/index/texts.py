"""Many short texts that are searched as one."""

from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate, repeat
from typing import NamedTuple, Self

import stringzilla


class Texts(NamedTuple):
    """One text for each entry. Kept end to end, they are searched in a third of the time."""

    whole: bytes
    starts: list[int]
    ends: list[int]

    @classmethod
    def of(cls, texts: list[bytes]) -> Self:
        starts = list(accumulate(map(len, texts), initial=0))
        return cls(b"".join(texts), starts, starts[1:])

    @classmethod
    def cut_after(cls, ending: bytes, whole: bytes) -> Self:
        """What follows the last `ending` is left out."""
        cuts = [0, *(at + len(ending) for at in cls(whole, [], []).places(ending))]
        return cls(whole[: cuts[-1]], cuts[:-1], cuts[1:])

    def text(self, number: int) -> bytes:
        return self.whole[self.starts[number] : self.ends[number]]

    def translated(self, table: bytes) -> Texts:
        """`table` maps each byte to the one that takes its place."""
        return Texts(stringzilla.translate(self.whole, table), self.starts, self.ends)

    def places(self, *needles: bytes) -> list[int]:
        """Where in `whole` each occurrence of a needle starts."""
        found = []
        for needle in needles:
            at = -1
            while (at := stringzilla.find(self.whole, needle, at + 1)) >= 0:
                found.append(at)
        return found

    def number_at(self, place: int) -> int:
        return bisect(self.ends, place)

    def holders(self, needle: bytes) -> Iterator[int]:
        """The numbers of the texts that hold `needle`. Quicker than `counts` where they are few."""
        at = 0
        while (at := stringzilla.find(self.whole, needle, at)) >= 0:
            number = bisect(self.ends, at)
            yield number
            at = self.ends[number]

    def counts(self, needle: bytes) -> Iterator[int]:
        # Ten to twenty times as quick as `bytes.count`.
        return map(stringzilla.count, repeat(self.whole), repeat(needle), self.starts, self.ends)
