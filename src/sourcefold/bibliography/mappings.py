"""What `sourcefold dedupe` does with files, for records that a program holds as mappings."""

from collections.abc import Iterable, Mapping

from sourcefold.matching import records as matching
from sourcefold.matching.records import Record
from sourcefold.matching.review import Decision, Doubt
from sourcefold.matching.stories import SIMILARITY
from sourcefold.model import UsageError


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
    own = _listed("records", records)
    both = own + _listed("against", against)
    if decided := _decisions(decisions):
        works = matching.review_records(both, decided, threshold=threshold, doubts=False).works
        groups = [sorted(indexes) for _, indexes in works]
    else:
        groups = matching.dedupe(both, threshold=threshold)
    return [group for group in groups if group[-1] < len(own)]


def doubtful_pairs(
    records: Iterable[Record],
    *,
    threshold: float = SIMILARITY,
    against: Iterable[Record] = (),
    decisions: Iterable[tuple[int, int, bool]] = (),
) -> list[Doubt]:
    """The pairs that `dedupe` keeps apart, given the same arguments, but that may be one work."""
    own = _listed("records", records)
    both = own + _listed("against", against)
    works, doubts = matching.review_records(both, _decisions(decisions), threshold=threshold)
    return about_new_works(doubts, (indexes for _, indexes in works), len(own))


def about_new_works(doubts: list[Doubt], groups: Iterable[list[int]], library_start: int) -> list[Doubt]:
    """Whether two works that the library has are one changes nothing in the result."""
    known = {index for group in groups if max(group) >= library_start for index in group}
    return [doubt for doubt in doubts if not (doubt.first in known and doubt.second in known)]


def _listed(name: str, records: Iterable[Record]) -> list[Record]:
    if isinstance(records, str | Mapping) or not isinstance(records, Iterable):
        raise UsageError(f"{name} must be a list of mappings, not {type(records).__name__}")
    return list(records)


def _decisions(decisions: Iterable[object]) -> list[Decision]:
    checked = []
    for decision in decisions:
        match decision:
            case (int(first), int(second), bool(same)):
                checked.append(Decision(first, second, same))
            case _:
                raise UsageError(f"a decision must be two indexes and True or False, not {decision!r}")
    return checked
