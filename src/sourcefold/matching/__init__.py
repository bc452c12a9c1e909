"""Decides which hits are one work: by identifiers, then bibliographic evidence, then near-duplicate text."""

from sourcefold.matching.blocking import blocking_keys
from sourcefold.matching.grouping import Group, group
from sourcefold.matching.profile import Profile
from sourcefold.matching.stories import SIMILARITY
from sourcefold.matching.work_ids import name_works

__all__ = ["SIMILARITY", "Group", "Profile", "blocking_keys", "group", "name_works"]
