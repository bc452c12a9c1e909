"""Following links between hits, strongest first, without ever joining two that conflict."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, groupby

from sourcefold.matching.pairs import Judge
from sourcefold.matching.papers import one_printing, one_title
from sourcefold.matching.profile import IDENTIFIED, Link, Profile
from sourcefold.matching.review import Contradiction, Decision

# A group is checked for conflicts through a sample of its members, its witnesses, so a huge one stays cheap.
_MAX_WITNESSES = 16
# A record that fits two groups may join the one that is this many times as large as the other.
_CLEAR_MAJORITY = 4


class Forest:
    """Union-find in which a conflict between any two members keeps their groups apart."""

    def __init__(self, profiles: Sequence[Profile], sizes: Sequence[int], judge: Judge) -> None:
        """`sizes` counts the identical records behind each profile."""
        self._profiles = profiles
        self._sizes = list(sizes)
        self._judge = judge
        self._parents = list(range(len(profiles)))
        self._witnesses: dict[int, list[int]] = {}
        self._years: dict[int, Counter[int]] = {}
        self._conflicts: dict[tuple[int, int, bool], bool] = {}
        self._siblings: dict[tuple[int, int], bool] = {}
        self._parted: dict[int, set[int]] = {}
        """For a group, the hits that a person has said are other works."""

    def obey(self, decisions: Sequence[Decision], nodes: Mapping[int, int]) -> Iterator[tuple[int, int, str]]:
        """Apply a person's decisions, and yield those that joined two groups. `nodes` is by record."""
        for a, b in sorted(sorted((nodes[a], nodes[b])) for a, b, same in decisions if same):
            if self.root(a) != self.root(b):
                self._join(self.root(a), self.root(b))
                yield a, b, "decided in review"
        for decision in decisions:
            if not decision.same:
                first, second = self.root(nodes[decision.first]), self.root(nodes[decision.second])
                if first == second:
                    raise Contradiction(decision)
                self._parted.setdefault(first, set()).add(second)
                self._parted.setdefault(second, set()).add(first)

    def parted(self, first: int, second: int) -> bool:
        """Whether a person has said that these groups are two works."""
        return first in self._parted and second in map(self.root, self._parted[first])

    def root(self, node: int) -> int:
        parents = self._parents
        while (parent := parents[node]) != node:
            parents[node] = parents[parent]
            node = parent
        return node

    def grow(self, links: list[tuple[int, int, int, Link]]) -> Iterator[tuple[int, int, str]]:
        """Follow `links`, strongest first, and yield those that joined two groups."""
        undecided: set[int] = set()
        yield from self._follow(links, undecided, last=False)
        # Now that the groups are whole, a hit that fitted two may find that they are one, or one far larger.
        yield from self._follow([link for link in links if {link[1], link[2]} & undecided], set(), last=True)

    def _follow(self, links: list[tuple[int, int, int, Link]], undecided: set[int], last: bool) -> Iterator[tuple[int, int, str]]:
        for weakness, equals in groupby(links, key=lambda link: link[0]):
            identified = -weakness >= IDENTIFIED
            tier = [(a, b, link) for _, a, b, link in equals if self.root(a) != self.root(b)]
            ambiguous = self._ambiguous(tier, identified)
            tier.sort(key=lambda link: -max(self._size(link[0]), self._size(link[1])))
            for a, b, link in tier:
                first, second = self.root(a), self.root(b)
                if first == second or (not last and {a, b} & (ambiguous)) or (not last and (a in undecided or b in undecided)):
                    continue
                if (a in ambiguous) != (b in ambiguous) or (a in undecided) != (b in undecided):
                    continue
                if link.tentative and self._confirmed(first) and self._confirmed(second):
                    continue
                if not self._apart(first, second, identified):
                    self._join(first, second)
                    yield a, b, link.reason
            undecided |= ambiguous

    def _confirmed(self, root: int) -> bool:
        """Whether a group has several records, and one of them has a year. Poor citations have none."""
        return any(self._profiles[node].year for node in self._witnesses.get(root, ()))

    def _ambiguous(self, tier: list[tuple[int, int, Link]], identified: bool) -> set[int]:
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
        if self.parted(first, second):
            return True
        profiles = self._profiles
        ours, theirs = self._witnesses.get(first, (first,)), self._witnesses.get(second, (second,))
        pairs = [(a, b) if a < b else (b, a) for a in ours for b in theirs]
        # If the groups have one title on the same pages, another year or volume in either is a slip.
        identified = identified or (len(pairs) > 1 and any(one_printing(profiles[a], profiles[b]) for a, b in pairs))
        for a, b in pairs:
            if (found := self._conflicts.get((a, b, identified))) is None:
                found = self._conflicts[a, b, identified] = self._judge.conflict(
                    profiles[a], profiles[b], identified
                )
            if found:
                return True
        # If the groups share a title, their other titles are damaged copies of it and show no conflict.
        if identified or any(one_title(profiles[a], profiles[b]) for a, b in pairs):
            return False
        for a, b in pairs:
            if (found := self._siblings.get((a, b))) is None:
                found = self._siblings[a, b] = self._judge.part_ways(profiles[a], profiles[b])
            if found:
                return True
        return False

    def _years_of(self, root: int) -> Counter[int]:
        year = self._profiles[root].year
        return self._years.pop(root, None) or Counter({year: self._sizes[root]} if year else {})

    def _join(self, first: int, second: int) -> None:
        """Join two groups. A member stays a witness only if it adds a fact that the others lack."""
        nodes = [*self._witnesses.pop(first, (first,)), *self._witnesses.pop(second, (second,))]
        years = self._years[first] = self._years_of(first) + self._years_of(second)
        most = max(years.values(), default=0)
        stated: set[object] = set()
        witnesses: list[int] = []
        for node in nodes:
            each = self._profiles[node]
            # A year that few of a work's records give is a slip.
            if each.year and not (each.claims or each.preprint) and _CLEAR_MAJORITY * years[each.year] <= most:
                continue
            facts = {
                *each.claims.items(),
                (each.year, each.preprint),
                (each.volume, each.pages),
                each.title.key,
                *each.isbns,
                (each.hit.type, each.hit.edition),
            }
            if len(witnesses) < _MAX_WITNESSES:
                facts |= {
                    each.names[:1],
                    each.hit.venue,
                    () if each.is_paper else (each.link, each.hit.entry_id, each.hit.published),
                }
            if not facts <= stated:
                stated |= facts
                witnesses.append(node)
        self._parents[second] = first
        if second in self._parted:
            self._parted.setdefault(first, set()).update(self._parted.pop(second))
        self._sizes[first] += self._sizes[second]
        self._witnesses[first] = witnesses[: 2 * _MAX_WITNESSES]
