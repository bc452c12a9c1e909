"""The pairs that a person is asked about, and the answers, which overrule all evidence."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sourcefold.matching.agreement import same_place
from sourcefold.matching.evidence import weigh
from sourcefold.matching.forest import Join, Partition
from sourcefold.matching.identifiers import identifiers_conflict, shared_id
from sourcefold.matching.likeness import likeness, own_words
from sourcefold.matching.profile import Profile
from sourcefold.model import UsageError

_WORTH_ASKING = 60
# What a person is asked at one time: a share of the records, or this many if that is more.
_SHARE_ASKED, _FEWEST_ASKED = 0.03, 25


class Doubt(NamedTuple):
    """Two records, by index, that were kept apart but may be one work, with the evidence in words."""

    first: int
    second: int
    agrees: str
    differs: str


class Decision(NamedTuple):
    """That two records, by index, are one work or are not."""

    first: int
    second: int
    same: bool


class Contradiction(UsageError):
    """`decision` calls two records different, though other decisions make them one work."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(f"records {decision.first} and {decision.second} are marked both same and different")
        self.decision = decision


class Verdict(Partition):
    """The works that result from a person's decisions, and then from the joins that go against none."""

    def __init__(self, count: int, decisions: Sequence[Decision]) -> None:
        super().__init__(count)
        self.joins: list[Join] = []
        self._parted: dict[int, set[int]] = {}
        for a, b, same in sorted(decisions, key=lambda each: (not each.same, each)):
            if not (0 <= a < count and 0 <= b < count):
                raise UsageError(f"a decision names records {a} and {b}, but there are {count} records")
            if same:
                self.join(a, b, "decided in review")
            elif self.root(a) == self.root(b):
                raise Contradiction(Decision(a, b, same))
            else:
                self._parted.setdefault(self.root(a), set()).add(b)
                self._parted.setdefault(self.root(b), set()).add(a)

    def join(self, a: int, b: int, reason: str) -> None:
        if self._is_open(first := self.root(a), second := self.root(b)):
            self.parents[second] = first
            self.joins.append((a, b, reason))
            if second in self._parted:
                self._parted.setdefault(first, set()).update(self._parted.pop(second))

    def doubts(self, compared: Iterable[tuple[int, int, Profile, Profile]]) -> list[Doubt]:
        """The likeliest first. Two works are shown by the two of their records that say the most."""
        asked = defaultdict(list)
        for first, second, a, b in compared:
            roots = self.root(first), self.root(second)
            if self._is_open(*roots) and a.may_be_paper and b.may_be_paper and _resemble(a, b):
                found = _findings(a, b)
                asked[min(roots), max(roots)].append((found, sum(found.values()), first, second))
        shown = [max(each, key=lambda pair: (len(pair[0]), pair[1])) for each in asked.values()]
        shown = sorted((each for each in shown if each[1] >= _WORTH_ASKING), key=lambda each: -each[1])
        limit = max(_FEWEST_ASKED, int(_SHARE_ASKED * len(self.parents)))
        return [Doubt(first, second, *_in_words(found)) for found, _, first, second in shown[:limit]]

    def _is_open(self, first: int, second: int) -> bool:
        return first != second and second not in map(self.root, self._parted.get(first, ()))


def _resemble(a: Profile, b: Profile) -> bool:
    return bool(likeness(a.title, b.title) or a.preprint != b.preprint or same_place(a, b) or shared_id(a, b))


def _findings(a: Profile, b: Profile) -> dict[str, int]:
    """The evidence, with points against for what would be a veto if no person were to look."""
    found = weigh(a, b)
    own = own_words(a.title, b.title) | own_words(b.title, a.title)
    if own and a.title.key and b.title.key:
        sides = (" ".join(word for word in each.title.words if word in own) for each in (a, b))
        found[f"words in one title only: {' / '.join(filter(None, sides))}"] = 0
    if a.year and b.year and not a.same_year(b) and a.preprint == b.preprint:
        found[f"years differ ({a.year}, {b.year})"] = -20
    if a.hit.venue and b.hit.venue and "same venue" not in found and a.preprint == b.preprint:
        found["venues differ"] = -65
    if None not in (a.volume, b.volume) and a.volume != b.volume:
        found[f"volumes differ ({a.hit.volume}, {b.hit.volume})"] = -20
    if a.pages and b.pages and not same_place(a, b):
        found[f"pages differ ({a.hit.pages}, {b.hit.pages})"] = -20
    if shared := shared_id(a, b):
        found[f"same {shared}"] = 40
    elif identifiers_conflict(a, b):
        found["identifiers, editions or kinds of work differ"] = -10
    if a.title.marks.notice != b.title.marks.notice:
        found["one is an erratum, reply or comment"] = 0
    if a.recurring or b.recurring:
        found["many works have such a title"] = -20
    return found


def _in_words(found: dict[str, int]) -> tuple[str, str]:
    against = [words for words, points in found.items() if points <= 0]
    agrees = "; ".join(words for words in found if words not in against)
    return agrees, "; ".join(against) or "too little is given, or it conflicts with a third record"
