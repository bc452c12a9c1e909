"""Records as merged works, which `dedupe` only gives the indexes of."""

from typing import NamedTuple

from sourcefold.bibliography.records import hit_from_record
from sourcefold.matching.grouping import group
from sourcefold.matching.merging import works_of
from sourcefold.matching.stories import SIMILARITY


class Reviewed(NamedTuple):
    works: list
    """In order of first appearance, each with its records' indexes in the order of `Work.hits`."""
    doubtful: list


def review_records(records, decisions=()):
    hits = list(map(hit_from_record, records))
    groups, doubtful = group(hits, SIMILARITY, decisions, doubts=True)
    return Reviewed(sorted(works_of(hits, groups), key=lambda merged: min(merged[1])), doubtful)
