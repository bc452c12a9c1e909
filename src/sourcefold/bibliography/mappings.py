"""What `sourcefold dedupe` does with files, for records that a program holds as mappings."""

from collections.abc import Iterable, Mapping

from sourcefold.bibliography.records import Record, hit_from_record
from sourcefold.matching.grouping import group
from sourcefold.matching.review import Decision, Doubt
from sourcefold.matching.stories import SIMILARITY
from sourcefold.model import Hit, UsageError
from sourcefold.runtime.garbage import collector_paused


def dedupe(
    records: Iterable[Record],
    *,
    threshold: float = SIMILARITY,
    against: Iterable[Record] = (),
    decisions: Iterable[tuple[int, int, bool]] = (),
) -> list[list[int]]:
    """The indexes of `records`, grouped by work, without the works that the library `against` has.

    A record may have `title`, `authors`, `year`, `venue`, `volume`, `issue`, `pages`, `abstract`,
    `url`, `doi`, `arxiv`, `pmid`, `pmcid`, `isbn`, `edition` and `type`. `threshold` is the similarity,
    above 0 and up to 1, from which two news stories or pages are copies. Each of `decisions` is two
    indexes and whether they are one work. The library's indexes follow those of `records`.
    """
    return _matched(records, against, threshold, decisions, doubts=False)[0]


def doubtful_pairs(
    records: Iterable[Record],
    *,
    threshold: float = SIMILARITY,
    against: Iterable[Record] = (),
    decisions: Iterable[tuple[int, int, bool]] = (),
) -> list[Doubt]:
    """The pairs that `dedupe` keeps apart, given the same arguments, but that may be one work."""
    return _matched(records, against, threshold, decisions, doubts=True)[1]


def _matched(
    records: Iterable[Record],
    library: Iterable[Record],
    threshold: float,
    decisions: Iterable[object],
    *,
    doubts: bool,
) -> tuple[list[list[int]], list[Doubt]]:
    with collector_paused():
        own = _hits("records", records)
        matched, doubtful = group(own + _hits("against", library), threshold, _decisions(decisions), doubts)
        groups = sorted(sorted(members) for members, _ in matched)
        # The collector would otherwise go through every profile as soon as it runs again.
        del matched
    new = [each for each in groups if each[-1] < len(own)]
    return new, about_new_works(doubtful, groups, len(own))


def about_new_works(doubts: list[Doubt], groups: Iterable[list[int]], library_start: int) -> list[Doubt]:
    """Whether two works that the library has are one changes nothing in the result."""
    known = {index for each in groups if max(each) >= library_start for index in each}
    return [doubt for doubt in doubts if not (doubt.first in known and doubt.second in known)]


def _hits(name: str, records: Iterable[Record]) -> list[Hit]:
    if isinstance(records, str | Mapping) or not isinstance(records, Iterable):
        raise UsageError(f"{name} must be a list of mappings, not {type(records).__name__}")
    hits = []
    for index, record in enumerate(records):
        if not isinstance(record, Mapping):
            place = f"record {index}" if name == "records" else f"record {index} of {name}"
            raise UsageError(f"{place} must be a mapping, not {type(record).__name__}")
        hits.append(hit_from_record(record))
    return hits


def _decisions(decisions: Iterable[object]) -> list[Decision]:
    checked = []
    for decision in decisions:
        match decision:
            case (int(first), int(second), bool(same)):
                checked.append(Decision(first, second, same))
            case _:
                raise UsageError(f"a decision must be two indexes and True or False, not {decision!r}")
    return checked
