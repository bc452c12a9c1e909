"""What shows two papers to be different works, however alike their titles."""

from sourcefold.matching.agreement import (
    abstract_agreement,
    author_agreement,
    one_venue,
    same_article_pages,
    same_place,
    team_agreement,
)
from sourcefold.matching.authors_and_venues import number
from sourcefold.matching.evidence import CHANGED_WORD, Findings
from sourcefold.matching.likeness import Likeness, confusable, likely_typo, likeness, swap_a_word
from sourcefold.matching.marks import signs_conflict
from sourcefold.matching.numerals import ROMAN
from sourcefold.matching.profile import Profile
from sourcefold.text.patterns import regex

# Years from a preprint to its article. Some are posted only after publication.
_PUBLICATION_LAG = range(-1, 7)
_UNPUBLISHED = regex(r"(?i)tech(?:nical|\.)? rep|unpublished|(?:\S+ ){0,2}(?:thesis|dissertation)\b(?! abs)")


def bibliographic_conflict(a: Profile, b: Profile) -> bool:
    """Whether the descriptions of two papers cannot be of one work."""
    if years_conflict(a, b):
        return True
    place = same_place(a, b)
    if not (place or a.preprint or b.preprint) and _places_conflict(a, b):
        return True
    if not place and signs_conflict(a.title.text, b.title.text):
        return True
    if a.title.key != b.title.key and _marks_conflict(a, b, place):
        return True
    return not (place or _only_cited(a, b) or _only_cited(b, a)) and author_agreement(a, b) == 0


def unconfirmed(a: Profile, b: Profile, found: Findings) -> bool:
    """Whether the titles are of a kind that no number of points makes a match without one certain finding."""
    first, second = a.title, b.title
    titles, authors = likeness(first, second), author_agreement(a, b)
    if a.recurring or b.recurring:
        return titles < Likeness.LABELLED or not _one_instalment(a, b)
    if "same pages" in found or "same ISBN" in found:
        # One page of a supplement holds several abstracts on one subject.
        return titles < Likeness.RESPELLED and authors is not None and authors < 0.5
    if a.preprint != b.preprint and titles <= Likeness.EXTENDED:
        companions = confusable(first, second) or ("a large team" not in found and swap_a_word(first, second))
        is_typo = "a large team" in found and likely_typo(first, second)
        return not authors or (companions and not is_typo and (abstract_agreement(a, b) or 0) < 0.9)
    one_is_a_part = titles < Likeness.SAME and bool(first.marks.parts) != bool(second.marks.parts)
    return CHANGED_WORD in found or one_is_a_part


def _one_instalment(a: Profile, b: Profile) -> bool:
    """Whether records with a title such as "Editorial" match. One editor writes several of those a year."""
    authors, issue = author_agreement(a, b), number(a.hit.issue)
    if same_place(a, b):
        return authors != 0
    if a.volume is not None and a.volume == b.volume and issue is not None and issue == number(b.hit.issue):
        return bool(authors)
    if a.year is None or a.year != b.year or team_agreement(a, b) < 1:
        return False
    # Two spellings of one venue mean two databases. If the column had appeared several times that year,
    # a database would have several identical records of it, and those are never matched.
    return len(a.names) > 1 or (a.title.key == b.title.key and a.hit.venue != b.hit.venue and one_venue(a, b))


def _only_cited(citation: Profile, paper: Profile) -> bool:
    """Whether the first is a bare citation, whose parser may have taken any words for its authors."""
    return bool(paper.year) and not (citation.year or citation.ids or citation.pages or citation.hit.snippet)


def years_conflict(a: Profile, b: Profile) -> bool:
    if a.year is None or b.year is None or a.same_year(b) or "web" in (a.hit.kind, b.hit.kind):
        return False
    if a.preprint != b.preprint:
        return (b.year - a.year if a.preprint else a.year - b.year) not in _PUBLICATION_LAG
    if abs(a.year - b.year) > 1:
        # A volume has one year, so the other is mistyped.
        return not (same_article_pages(a, b) and one_venue(a, b))
    if a.preprint or same_place(a, b):
        return False
    # An article can be online the year before it has a volume.
    earlier, later = (a, b) if a.year < b.year else (b, a)
    return not (one_venue(a, b) and later.volume is not None and earlier.volume in (None, later.volume))


def _places_conflict(a: Profile, b: Profile) -> bool:
    if _fields_slipped(a, b) or _fields_slipped(b, a):
        return False
    if a.volume is not None and b.volume is not None and a.volume != b.volume:
        return True
    venues = a.hit.venue or "", b.hit.venue or ""
    if all(venues) and bool(_UNPUBLISHED.match(venues[0])) != bool(_UNPUBLISHED.match(venues[1])):
        return True
    issues = number(a.hit.issue), number(b.hit.issue)
    other_issue = None not in issues and issues[0] != issues[1]
    elsewhere = all(venues) and not one_venue(a, b)
    if not a.pages or not b.pages:
        if elsewhere and ((_has_pages(a) and _in_supplement(b)) or (_has_pages(b) and _in_supplement(a))):
            return True
        return other_issue and (a.recurring or b.recurring or not one_venue(a, b))
    if a.pages[0] <= b.pages[1] and b.pages[0] <= a.pages[1]:
        by_chance = elsewhere and a.pages[0] != b.pages[0] and a.pages[1] != b.pages[1]
        return by_chance or (other_issue and a.recurring)
    if other_issue or a.recurring or b.recurring or not one_venue(a, b):
        return True
    # Pages are provisional until there is a volume. And one issue does not print a long title twice,
    # so different pages there mean a typo or an article number.
    one_issue = a.volume is not None and a.volume == b.volume and a.title.length >= 6
    provisional = (a.volume is None) != (b.volume is None)
    # Proceedings have no volume, and do not print a paper twice either.
    one_book = a.volume is None and a.year == b.year and a.title.length >= 4 and all(map(_has_pages, (a, b)))
    return not ((one_issue or provisional or one_book) and likeness(a.title, b.title) >= Likeness.RESPELLED)


def _in_supplement(paper: Profile) -> bool:
    """Whether it is where journals print the abstracts of a meeting."""
    return "suppl" in f"{paper.hit.volume} {paper.hit.issue}".lower()


def _has_pages(paper: Profile) -> bool:
    """Whether it is longer than an abstract."""
    return paper.pages is not None and paper.pages[1] - paper.pages[0] > 1


def _fields_slipped(a: Profile, b: Profile) -> bool:
    """Whether an export has put the volume where the issue belongs, or the other way round."""
    swapped = a.volume == number(b.hit.issue) and (b.volume is None or not a.hit.issue)
    return swapped and a.volume not in (None, b.volume) and a.year == b.year and one_venue(a, b)


def _marks_conflict(a: Profile, b: Profile, place: bool) -> bool:
    first, second = a.title.marks, b.title.marks
    if first.parts and second.parts and first.parts != second.parts:
        return True
    if place:
        return False
    if first.notice != second.notice:
        return True
    if first.sequel != second.sequel and not (a.title.cut or b.title.cut or a.preprint != b.preprint):
        return True
    changed = first.numbers - second.numbers, second.numbers - first.numbers
    if not any(changed) and first.negations == second.negations:
        return False
    if a.preprint != b.preprint:
        # A study's count of subjects grows between its versions.
        changed = {n for n in changed[0] if len(n) < 3}, {n for n in changed[1] if len(n) < 3}
    if all(changed):
        # A number may be where the title was cut, or be split in one record only: 10⁶ and "10 6".
        short, long = sorted((a.title, b.title), key=lambda title: len(title.key))
        return not (long.key.startswith(short.key) and likeness(short, long) is Likeness.SHORTENED)
    # A number or a negation in a subtitle is no conflict. Elsewhere it is: "X 2", "X does not".
    if likeness(a.title, b.title) is Likeness.SHORTENED:
        return False
    return first.negations != second.negations or (
        a.title.content ^ b.title.content <= first.numbers ^ second.numbers | ROMAN
    )
