"""Works that share a title and authors by design: a paper and its data or code, and a book's editions."""

import re
from functools import lru_cache

from sourcefold.matching.agreement import one_venue, same_place
from sourcefold.matching.alphabet import plain_words
from sourcefold.matching.authors_and_venues import same_venue
from sourcefold.matching.numerals import numbers_in
from sourcefold.matching.profile import Profile
from sourcefold.text.patterns import regex

_DEPOSITED = (
    r"(?:(?:meta)?data(?: ?sets?)?|codes?|scripts?|software|materials?|files?|packages?|archive|appendix"
    r"|appendices|art[ei]facts?|supplements?"
    r"|(?:supplementa\w+|supporting) (?:information|tables?|figures?|videos?|movies?))"
)
_DESCRIBED = (
    r"(?:supplementa\w+|supporting|additional|replication|reproduc\w+|raw|source|research|analysis|online"
    r"|electronic|extended|underlying|experimental|processed|simulation|model|associated|accompanying|r|python|and)"
)
_DEPOSIT = rf"(?:(?:{_DESCRIBED}|{_DEPOSITED})[ ,&/+]+){{0,5}}{_DEPOSITED}(?: s?\d+)?"
_OPENING_LABEL = regex(
    rf"\W*{_DEPOSIT}(?: ?[:\]]| [-–—] | (?:from|for|to|of|associated|accompanying|underlying|supporting"
    r"|related|used|belonging)\b)"
)
_CLOSING_LABEL = regex(rf"(?:[:.,(\[]| [-–—]) ?{_DEPOSIT}\W*$")
_LABEL_CHARS = 50
_IN_A_BOOK = ("chapter", "conference")
_EDITION_IN_TITLE = regex(r"\b(\w+) ed(?:ition|n?\.)\W*$", re.I)
# Dryad, Harvard Dataverse, PANGAEA, Mendeley Data and Code Ocean hold no papers.
_DEPOSIT_DOIS = ("10.5061/", "10.7910/", "10.1594/", "10.17632/", "10.24433/")


def deposit_and_paper(a: Profile, b: Profile) -> bool:
    """Whether just one of the two is data, software or a supplement."""
    if _is_deposit(a) == _is_deposit(b):
        return False
    deposit, other = (a, b) if _is_deposit(a) else (b, a)
    # A record with no type that has the deposit's link or repository describes the deposit too.
    at_home = (other.link and other.link == deposit.link and not other.is_paper) or (
        one_venue(a, b) and not _is_labelled(deposit.hit.title)
    )
    return not (other.hit.type is None and at_home)


def labelled_apart(a: Profile, b: Profile) -> bool:
    """Whether one title is labelled as a deposit's, and the other record is not a deposit."""
    return deposit_and_paper(a, b) and _is_labelled(a.hit.title) != _is_labelled(b.hit.title)


def other_edition(a: Profile, b: Profile) -> bool:
    if a.isbns and b.isbns:
        # For a paper inside a volume, one database gives the printed book's ISBN and another the e-book's.
        inside = a.pages is not None and (a.pages[0] > 1 or a.hit.type in _IN_A_BOOK) and same_place(a, b)
        return a.isbns.isdisjoint(b.isbns) and not inside
    if not (a.hit.edition or b.hit.edition):
        return False
    editions = _edition(a), _edition(b)
    if not all(editions) or editions[0] == editions[1]:
        return False
    first, second = (numbers_in(text, plain_words(text)) for text in editions)
    return first.isdisjoint(second) if first or second else not same_venue(*editions)


def _edition(book: Profile) -> str:
    named = _EDITION_IN_TITLE.search(book.hit.title[-_LABEL_CHARS:])
    return book.hit.edition or (named[1] if named else "")


def _is_deposit(profile: Profile) -> bool:
    return (
        profile.hit.type == "dataset"
        or profile.hit.kind == "code"
        or _is_labelled(profile.hit.title)
        or profile.ids.get("doi", "").startswith(_DEPOSIT_DOIS)
    )


@lru_cache(maxsize=1 << 14)
def _is_labelled(title: str) -> bool:
    title = title.lower()
    return bool(_OPENING_LABEL.match(title) or _CLOSING_LABEL.search(title[-_LABEL_CHARS:]))
