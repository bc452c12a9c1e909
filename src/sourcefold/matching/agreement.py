"""How far two papers agree on their authors and on where they appeared."""

from functools import lru_cache

from sourcefold.matching.alphabet import plain_words
from sourcefold.matching.authors_and_venues import is_body, same_venue, shared_names
from sourcefold.matching.profile import Profile
from sourcefold.text.stopwords import STOP_WORDS


def author_agreement(a: Profile, b: Profile) -> float | None:
    """The share of the shorter list of authors that is in the other, or None if one is empty."""
    if not a.names or not b.names or a.names[0].isascii() != b.names[0].isascii():
        return None
    if a.names == b.names:
        return 1.0
    shared = _shared_authors(a, b)
    # Databases differ on whether to name a body or its members.
    if not shared and is_body(a.hit.authors[0]) != is_body(b.hit.authors[0]):
        return None
    return min(shared / min(len(a.names), len(b.names)), 1.0)


def team_agreement(a: Profile, b: Profile) -> float:
    """The share of the longer list of authors that is in the other."""
    return _shared_authors(a, b) / max(len(a.names), len(b.names), 1)


def same_lead(a: Profile, b: Profile) -> bool:
    return bool(
        shared_names(a.names[:1], b.names[:1], b.hit.authors[:1])
        or shared_names(b.names[:1], a.names[:1], a.hit.authors[:1])
    )


def one_venue(a: Profile, b: Profile) -> bool:
    return bool(a.hit.venue and b.hit.venue and same_venue(a.hit.venue, b.hit.venue))


def same_place(a: Profile, b: Profile) -> bool:
    """Whether two papers are on the same pages of one volume."""
    if not a.pages or not b.pages:
        return False
    if a.volume is not None and a.volume == b.volume:
        if a.pages[0] == 1 or b.pages[0] == 1:
            return a.pages == b.pages
        # One record may give only a page of the range, or cover a whole exchange of letters.
        return (a.pages[0] - b.pages[0]) * (a.pages[1] - b.pages[1]) <= 0
    one_range = a.pages == b.pages and a.pages[1] > a.pages[0] > 1
    if a.year == b.year or a.same_year(b):
        return one_range or (a.pages[0] == b.pages[0] and one_venue(a, b))
    near = abs(a.year - b.year) == 1 if a.year and b.year else True
    return one_range and near and None in (a.volume, b.volume)


def same_article_pages(a: Profile, b: Profile) -> bool:
    """Whether two papers fill the same three pages or more of one volume, which no two abstracts do.

    In many journals each article starts on page 1, and a very long range is a whole supplement's.
    """
    if a.pages is None or a.pages != b.pages or a.volume is None or a.volume != b.volume:
        return False
    return a.pages[0] > 1 and 1 < a.pages[1] - a.pages[0] < 100


def abstract_agreement(a: Profile, b: Profile) -> float | None:
    """The share of the shorter abstract's words that are in the other, or None if one is very short."""
    if not (a.hit.snippet and b.hit.snippet):
        return None
    first, second = (set(plain_words(each.hit.snippet[:3000])) - STOP_WORDS for each in (a, b))
    fewest = min(len(first), len(second))
    return len(first & second) / fewest if fewest >= 15 else None


@lru_cache(maxsize=16)
def _shared_authors(a: Profile, b: Profile) -> int:
    if a.names == b.names:
        return len(a.names)
    return max(shared_names(a.names, b.names, b.hit.authors), shared_names(b.names, a.names, a.hit.authors))
