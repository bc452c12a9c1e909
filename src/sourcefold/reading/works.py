"""A page that was read, as a work to cite."""

from datetime import UTC, datetime

from msgspec.structs import replace

from sourcefold.matching.merging import merge
from sourcefold.model import Found, Hit, Score, Work
from sourcefold.reading.jobs import Extract
from sourcefold.text.dates import instant
from sourcefold.text.hits import clean_hit

_SOURCE = "read"
_CITED = "authors published issued venue volume issue pages publisher isbns type language"


def as_work(link: str, title: str, described: Hit | None = None, ids: dict[str, str] | None = None) -> Work:
    """Its id, or one of its aliases, is the one that a search gives `link`."""
    bare = Hit(kind="paper" if ids else "web", title=title or link, url=link, ids=ids or {})
    named = _alone(bare)
    if not described:
        return named
    # Any page can claim a paper's DOI, and that must not give it the paper's id.
    work = _alone(replace(described, title=described.title or bare.title, url=link, text=None))
    return replace(work, id=named.id, aliases=named.aliases)


def has_no_record(work: Work) -> bool:
    """Whether all that is known of `work` is its address and what it says of itself."""
    # A feed may have the same name, but a search gives its results a score.
    return work.sources == (_SOURCE,) and work.score == Score()


def _alone(hit: Hit) -> Work:
    [(work, _)] = merge([Found(clean_hit(hit, "web"), _SOURCE, 1, instant(datetime.now(UTC)))])
    return work


def completed(work: Work, found: Extract) -> Work:
    """`work` with what it lacks and its page declares."""
    if work.title in ("", work.url) and found.title:
        work = replace(work, title=found.title)
    # A copy of a paper may be its preprint, whose date and venue are not those of the record.
    if not (own := found.described) or (work.kind == "paper" and not has_no_record(work)):
        return work
    lacking = {name: getattr(own, name) for name in _CITED.split() if not getattr(work, name)}
    if work.kind == "web":
        lacking["kind"] = own.kind
    return replace(work, **lacking, ids=own.ids | work.ids if work.kind in ("web", "paper") else work.ids)
