"""What became of an identifier that was asked about."""

from typing import Literal

from msgspec import Struct


class Lookup(Struct, frozen=True, kw_only=True):
    id: str
    """In its normal form, such as `doi:10.1000/abc`; or the text as given, if it is `invalid`."""
    given: str
    """The argument or line that it stood in."""
    status: Literal["found", "not_found", "unchecked", "invalid"]
    work: str | None = None
    """The id of the work that answered it."""
    looked: tuple[str, ...] = ()
    """The sources that answered, whether or not they have it."""
    failed: tuple[str, ...] = ()
    """The sources that could not look."""
