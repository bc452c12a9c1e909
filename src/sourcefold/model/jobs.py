"""What a source of papers may be asked in place of a search. Each job is one method of `Source`."""

from typing import Literal

from msgspec import Struct

from sourcefold.model.windows import Window
from sourcefold.model.works import Hit

Direction = Literal["references", "citations"]


class LookUp(Struct, frozen=True):
    """The works that have these identifiers."""

    scheme: str
    values: tuple[str, ...]


class Reference(Struct, frozen=True):
    """The works that an entry of a reference list most resembles."""

    text: str


class Links(Struct, frozen=True):
    """One page of the works that `seed` cites, or of those that cite it."""

    direction: Direction
    seed: Hit
    """As this source's own look-up gave it."""
    size: int
    """How many are wanted. A page may have fewer."""
    cursor: str | None = None


class Harvest(Struct, frozen=True):
    """One page of all the matches of a query."""

    window: Window | None = None
    """Only the matches in it. It is set only for a source whose `Harvesting` has a `cap`."""
    cursor: str | None = None
    count_only: bool = False


Job = LookUp | Reference | Links | Harvest
