"""Evidence that takes the whole collection to see: recurring titles, damaged DOIs, venues' other names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

from sourcefold.matching.agreement import same_place, team_agreement
from sourcefold.matching.authors_and_venues import same_venue
from sourcefold.matching.likeness import Likeness, likely_typo, likeness, own_words, slipped, swap_a_word
from sourcefold.matching.profile import Profile
from sourcefold.text.identifiers import without_page_view

# With this many matches, the names that other databases give a venue have all come up.
_WELL_KNOWN = 20
# A name that accounts for fewer of a venue's matches is a paper that appeared twice, or a slip.
_USUAL_SHARE = 0.05
# A word that is a keystroke away from one that so many times as many titles have is a typo of it.
_TIMES_AS_USUAL = 5


def mark_recurring(profiles: Sequence[Profile]) -> None:
    """Mark the titles of columns: short ones that one author has in one venue in several years."""
    years = defaultdict(set)
    short = [each for each in profiles if each.is_paper and each.year and len(each.title.content) <= 3]
    for each in short:
        years[each.title.key, each.hit.venue, each.names[:1]].add(each.year)
    columns = {title for (title, venue, _), seen in years.items() if venue and len(seen) > 1}
    columns -= _much_cited([each for each in short if each.title.key in columns])
    for each in short:
        each.recurring |= each.title.key in columns


def _much_cited(papers: Iterable[Profile]) -> set[str]:
    """The titles that most of their many records date to one year. The other years are slips."""
    years: dict[str, Counter[int | None]] = defaultdict(Counter)
    for each in papers:
        years[each.title.key][each.year] += 1
    return {
        title
        for title, seen in years.items()
        if max(seen.values()) >= 3 * (seen.total() - max(seen.values()))
    }


def correct_dois(profiles: Sequence[Profile]) -> None:
    """Undo an ending such as `/full`, or TeX's `--`, if a record with that title has another form of the DOI.

    Without that evidence the DOI stays, because some are registered so.
    """
    holders = defaultdict(list)
    for each in profiles:
        if doi := each.ids.get("doi"):
            holders[without_page_view(doi).replace("--", "-")].append((doi, each))
    for held in holders.values():
        if len(forms := dict(held)) == 1:
            continue
        bare = min(sorted(map(without_page_view, forms)), key=len)
        for doi, each in held:
            if any(form != doi and _titles_agree(each, other) for form, other in forms.items()):
                each.correct_doi(bare)


def _titles_agree(a: Profile, b: Profile) -> bool:
    return not (a.title.key and b.title.key) or likeness(a.title, b.title) >= Likeness.SHORTENED


def correct_pages(profiles: Sequence[Profile]) -> None:
    """Put back a range's lost dash, as in 382391, if a record with that title has the range."""
    placed = [(each, *each.pages) for each in profiles if each.pages]
    ranges = {(each.title.key, f"{first}{last}"): each.pages for each, first, last in placed if first < last}
    for each, first, last in placed:
        if first == last > 999:
            each.pages = ranges.get((each.title.key, str(first)), each.pages)


def pool_isbns(profiles: Sequence[Profile]) -> None:
    """If a record lists several ISBNs (print and e-book), give them all to that title's other records."""
    together: dict[tuple[str, str], set[str]] = defaultdict(set)
    books = [each for each in profiles if each.isbns]
    for each in books:
        for isbn in each.isbns:
            together[each.title.key, isbn] |= each.isbns
    for each in books:
        if len(each.isbns) == 1:
            each.isbns = together[each.title.key, min(each.isbns)]


class Venues:
    """Learns, from the papers that match across them, which names of venues go together."""

    def __init__(self, profiles: Sequence[Profile], matches: Iterable[tuple[Profile, Profile]]) -> None:
        self._profiles = profiles
        # However many copies one paper has, it is one piece of evidence.
        papers = {(names, a.title.key) for a, b in matches if a.year == b.year and (names := _names(a, b))}
        together = self._together = Counter(names for names, _ in papers)
        self._matches: Counter[str] = Counter()
        for names, count in together.items():
            self._matches.update(dict.fromkeys(names, count))
        self._partners: dict[str, set[str]] = defaultdict(set)
        for (first, second), count in together.items():
            if count >= _USUAL_SHARE * min(self._matches[first], self._matches[second]):
                self._partners[first].add(second)
                self._partners[second].add(first)

    def list_one_paper(self, a: Profile, b: Profile) -> bool:
        """Whether one title has a typo, or two databases that match on most papers of a venue reword it."""
        if forms := likely_typo(a.title, b.title):
            rarer, usual = sorted(self._counts[1][word] for word in forms)
            if usual >= _TIMES_AS_USUAL * rarer and team_agreement(a, b) >= 0.75:
                return True
        if not (names := _names(a, b)) or self._together[names] < _WELL_KNOWN:
            return False
        listed, uses = self._counts
        own = own_words(a.title, b.title), own_words(b.title, a.title)
        # A word that no other title has, in the place of one that is known, is a typo too.
        unknown = [any(uses[word] == 1 for word in words) for words in own]
        changed = all(own) and swap_a_word(a.title, b.title) and unknown[0] == unknown[1]
        if "non" in own[0] | own[1] or (changed and not (unknown[0] and slipped(a.title, b.title))):
            return False
        return self._together[names] >= 0.8 * min(listed[name] for name in names)

    @cached_property
    def _counts(self) -> tuple[Counter[str | None], Counter[str]]:
        """The number of titles in each venue, and with each word."""
        titles = {(each.hit.venue, each.title.key): each.title.content for each in self._profiles}
        return Counter(venue for venue, _ in titles), Counter(chain.from_iterable(titles.values()))

    def keep_apart(self, a: Profile, b: Profile) -> bool:
        """Whether papers under these two names are hardly ever one.

        If the names differ, they are two venues. If they are equal, both papers come from one database,
        which lists no work under two titles.
        """
        names = _names(a, b)
        if not names or min(self._matches[name] for name in names) < _WELL_KNOWN or same_place(a, b):
            return False
        first, second = names
        if second in self._partners[first]:
            return False
        if first == second:
            return a.title.key != b.title.key
        return self._partners[first].isdisjoint(self._partners[second]) and not same_venue(first, second)


def _names(a: Profile, b: Profile) -> tuple[str, str] | None:
    first, second = a.hit.venue, b.hit.venue
    if first and second and a.is_paper and b.is_paper and not (a.preprint or b.preprint):
        return min(first, second), max(first, second)
    return None
