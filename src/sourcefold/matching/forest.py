"""Following links between hits, strongest first, without ever joining two that conflict."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, groupby

from sourcefold.matching.agreement import author_agreement, same_place
from sourcefold.matching.likeness import Likeness, likeness
from sourcefold.matching.pairs import Judge
from sourcefold.matching.profile import IDENTIFIED, Profile

type Join = tuple[int, int, str]
"""Two indexes, and why they are one work."""

# A group is checked for conflicts through a sample of its members, its witnesses, so a huge one stays cheap.
_MAX_WITNESSES = 16
# A record that fits two groups may join the one that is this many times as large as the other.
_CLEAR_MAJORITY = 4


class Partition:
    """Union-find."""

    def __init__(self, count: int) -> None:
        self.parents = list(range(count))

    def root(self, node: int) -> int:
        parents = self.parents
        while (parent := parents[node]) != node:
            parents[node] = parents[parent]
            node = parent
        return node


class Forest(Partition):
    """Groups in which a conflict between any two members keeps two of them apart."""

    def __init__(self, profiles: Sequence[Profile], sizes: list[int], judge: Judge) -> None:
        """`sizes` counts the identical records behind each profile."""
        super().__init__(len(profiles))
        self._profiles, self._sizes = profiles, sizes
        self._witnesses: dict[int, list[int]] = {}
        self._years: dict[int, dict[int | None, int]] = {}
        self._conflict, self._part_ways = cache(judge.conflict), cache(judge.part_ways)

    def grow(self, links: list[tuple[int, Join]], last: bool = False) -> Iterator[Join]:
        """Follow `links`, which are sorted by weakness, and yield those that joined two groups."""
        undecided: set[int] = set()
        for weakness, equals in groupby(links, key=lambda link: link[0]):
            identified = -weakness >= IDENTIFIED
            tier = [join for _, join in equals if self.root(join[0]) != self.root(join[1])]
            undecided |= self._ambiguous(tier, identified)
            tier.sort(key=lambda join: -max(self._size(join[0]), self._size(join[1])))
            for a, b, reason in tier:
                first, second = self.root(a), self.root(b)
                waits = (a in undecided) != (b in undecided) or (a in undecided and not last)
                if first != second and not waits and not self._apart(first, second, identified):
                    self._join(first, second)
                    yield a, b, reason
        # Now that the groups are whole, a hit that fitted two may find one of them far the larger.
        if undecided and not last:
            yield from self.grow([link for link in links if not undecided.isdisjoint(link[1])], last=True)

    def _ambiguous(self, tier: list[Join], identified: bool) -> set[int]:
        """The lone hits that fit two conflicting groups equally well, and so may join neither."""
        linked_groups = defaultdict(set)
        for a, b, _ in tier:
            for node, other in ((a, b), (b, a)):
                if self.root(node) not in self._witnesses:
                    linked_groups[node].add(self.root(other))
        return {
            node
            for node, roots in linked_groups.items()
            if len(roots) > 1
            and any(
                self._apart(first, second, identified)
                and not (self._apart(node, first, identified) or self._apart(node, second, identified))
                for first, second in combinations(self._rivals(roots), 2)
            )
        }

    def _size(self, node: int) -> int:
        return self._sizes[self.root(node)]

    def _rivals(self, roots: set[int]) -> list[int]:
        most = max(map(self._size, roots))
        return [root for root in sorted(roots) if _CLEAR_MAJORITY * self._size(root) > most][:_MAX_WITNESSES]

    def _apart(self, first: int, second: int, identified: bool) -> bool:
        profiles = self._profiles
        ours, theirs = self._witnesses.get(first, (first,)), self._witnesses.get(second, (second,))
        pairs = [(profiles[min(a, b)], profiles[max(a, b)]) for a in ours for b in theirs]
        # If the groups have one title on the same pages, another year or volume in either is a slip.
        identified = identified or (len(pairs) > 1 and any(_one_printing(a, b) for a, b in pairs))
        if any(self._conflict(a, b, identified) for a, b in pairs):
            return True
        # If the groups share a title, their other titles are damaged copies of it and show no conflict.
        if identified or any(_one_title(a, b) for a, b in pairs):
            return False
        return any(self._part_ways(a, b) for a, b in pairs)

    def _join(self, first: int, second: int) -> None:
        """Join two groups. A member stays a witness only if it adds a fact that the others lack."""
        nodes = [*self._witnesses.pop(first, (first,)), *self._witnesses.pop(second, (second,))]
        years: Counter[int | None] = Counter()
        for root in (first, second):
            years.update(self._years.pop(root, {self._profiles[root].year: self._sizes[root]}))
        most = max(years[year] if year else 0 for year in years)
        stated: set[object] = set()
        witnesses: list[int] = []
        for node in nodes:
            each = self._profiles[node]
            # A year that few of a work's records give is a slip.
            if (
                each.year
                and not (each.claims or each.preprint or each.link)
                and _CLEAR_MAJORITY * years[each.year] <= most
            ):
                continue
            facts = {*each.claims.items(), *each.isbns, each.title.key, (each.year, each.preprint)}
            facts |= {(each.volume, each.pages), (each.hit.type, each.hit.edition)}
            if len(witnesses) < _MAX_WITNESSES:
                page = () if each.is_paper else (each.link, each.hit.entry_id, each.hit.published)
                facts |= {each.names[:1], each.hit.venue, page}
            if not facts <= stated:
                stated |= facts
                witnesses.append(node)
        self.parents[second] = first
        self._sizes[first] += self._sizes[second]
        self._witnesses[first], self._years[first] = witnesses[: 2 * _MAX_WITNESSES], years


def _one_title(a: Profile, b: Profile) -> bool:
    """Whether the titles are equal but for spelling, or differ by a typo and are on the same pages."""
    titles = likeness(a.title, b.title)
    return titles >= Likeness.RESPELLED or (titles is Likeness.ALTERED and same_place(a, b))


def _one_printing(a: Profile, b: Profile) -> bool:
    several = a.pages is not None and a.pages == b.pages and 1 < a.pages[0] < a.pages[1] - 1
    return several and a.title.key == b.title.key and bool(author_agreement(a, b)) and same_place(a, b)
