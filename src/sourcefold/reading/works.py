"""A page that was read, as a work to cite."""

from datetime import UTC, datetime

from msgspec.structs import replace

from sourcefold.matching.merging import merge
from sourcefold.model import Found, Hit, Work
from sourcefold.text.dates import instant
from sourcefold.text.hits import clean_hit

SOURCE = "read"


def as_work(link: str, title: str, described: Hit | None = None, ids: dict[str, str] | None = None) -> Work:
    """Its id, or one of its aliases, is the one that a search gives `link`."""
    hit = described or Hit(title="", url="")
    if ids:
        hit = replace(hit, kind="paper", ids=hit.ids | ids)
    hit = clean_hit(replace(hit, title=hit.title or title or link, url=link, text=None), "web")
    [(work, _)] = merge([Found(hit, SOURCE, 1, instant(datetime.now(UTC)))])
    return work
