"""What reading a URL gives."""

from msgspec import Struct

from sourcefold.model.errors import Failure
from sourcefold.model.navigation import Section
from sourcefold.model.works import Work


class Page(Struct, frozen=True, kw_only=True):
    url: str
    """Where the text came from, after redirects."""
    title: str
    text: str
    truncated: bool = False
    """The text is not the whole, and its last line says why."""
    work: Work | None = None
    """The page as a work to cite, from what it says of itself: its authors, date, DOI and venue."""
    outline: tuple[Section, ...] = ()
    """The headings of the text, or of the part that was asked for."""
    error: Failure | None = None
    """Why there is no text. Only `read_many` sets it, where `read` would raise."""
