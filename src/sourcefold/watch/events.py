"""What the user knows of a work, and which change to it is news."""

from collections.abc import Sequence

from msgspec import Struct

from sourcefold.matching.versions import latest_revision
from sourcefold.model import Hit, Work
from sourcefold.watch.model import Event

BY_WEIGHT: tuple[Event, ...] = ("retracted", "published", "new", "revised")


class Facts(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """They only ever grow, so a source that lags behind cannot make an event happen twice."""

    announced: bool = False
    """False for a work from before the watch began."""
    preprint: bool = False
    published: bool = False
    retracted: bool = False
    revision: str = ""
    revised_on: str = ""
    """The day of the latest revision, or else the day on which the work was first seen."""


def facts_of(work: Work, hits: Sequence[Hit]) -> Facts:
    stages = {version.stage for version in work.versions}
    days = (str(hit.extra.get("updated", ""))[:10] for hit in hits if hit.type == "preprint")
    revisions = [hit.revision for hit in hits] + [version.revision for version in work.versions]
    return Facts(
        preprint="preprint" in stages,
        published="published" in stages,
        retracted=bool(work.retracted),
        revision=latest_revision(filter(None, revisions)),
        revised_on=max(days, default=""),
    )


def together(known: Sequence[Facts]) -> Facts:
    return Facts(
        announced=any(each.announced for each in known),
        preprint=any(each.preprint for each in known),
        published=any(each.published for each in known),
        retracted=any(each.retracted for each in known),
        revision=latest_revision(each.revision for each in known),
        revised_on=max((each.revised_on for each in known), default=""),
    )


def change(before: Facts, seen: Facts) -> Event | None:
    """The weightiest change. The work itself shows any others."""
    if seen.retracted and not before.retracted:
        return "retracted"
    if seen.published and before.preprint and not before.published:
        return "published"
    if seen.revision and before.revision:
        revised = latest_revision([before.revision, seen.revision]) != before.revision
    else:
        # Indexes and arXiv's harvest do not number revisions.
        revised = seen.revised_on > before.revised_on
    return "revised" if revised else None
