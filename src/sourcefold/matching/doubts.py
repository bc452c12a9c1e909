"""The pairs that were kept apart but may be one work."""

from collections.abc import Iterable, Sequence

from sourcefold.matching.agreement import author_agreement, one_venue, same_place
from sourcefold.matching.forest import Forest
from sourcefold.matching.likeness import overlap
from sourcefold.matching.profile import Profile
from sourcefold.matching.review import Doubt


def doubtful_pairs(
    pairs: Iterable[tuple[int, int]], profiles: Sequence[Profile], copies: Sequence[list[int]], forest: Forest
) -> list[Doubt]:
    doubts = {}
    for first, second in pairs:
        a, b, roots = profiles[first], profiles[second], (forest.root(first), forest.root(second))
        if roots[0] != roots[1] and not forest.parted(*roots) and overlap(a.title, b.title) >= 0.8:
            facts = {
                "title": a.title.key == b.title.key,
                "authors": bool(author_agreement(a, b)),
                "year": a.same_year(b),
                "venue": one_venue(a, b),
                "pages": same_place(a, b),
            }
            agrees = "; ".join(f"same {name}" for name, same in facts.items() if same)
            differs = "; ".join(f"other {name}" for name, same in facts.items() if not same)
            doubts[frozenset(roots)] = Doubt(copies[first][0], copies[second][0], agrees, differs)
    return list(doubts.values())
