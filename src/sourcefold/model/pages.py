"""What reading a URL gives."""

from msgspec import Struct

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
