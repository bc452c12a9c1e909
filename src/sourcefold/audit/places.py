"""Whether a reference and a record disagree on where a work appeared: its venue, volume and pages."""

import calendar
import re

from sourcefold.matching.agreement import one_venue
from sourcefold.matching.alphabet import plain_words
from sourcefold.matching.authors_and_venues import same_venue
from sourcefold.matching.profile import Profile
from sourcefold.text.stopwords import STOP_WORDS

_VAGUE_WORDS = STOP_WORDS | {
    *("journal", "international", "proceedings", "press", "online", "preprint", "paper"),
    *("available", "link", "url", "pdf", "pubmed", "medline", "crossref"),
    *(month.lower() for month in (*calendar.month_name, *calendar.month_abbr)),
}
_KINDS = {
    "conference": re.compile(r"\b(?:proc|proceedings|conf|conference|symp|symposium|workshop|congress)\b"),
    "report": re.compile(
        r"\btech(?:nical|\.)? ?rep|\b(?:unpublished|thesis|working paper|[a-z]+-\d\d-\d+)\b"
    ),
    "journal": re.compile(r"\b(?:journal|j|annals|transactions|trans|letters)\b"),
}
_KIND_OF_TYPE = {"conference": "conference", "report": "report", "thesis": "report"}
_SHORTEST_ARTICLE_NUMBER = 100_000


def kind_of_venue(paper: Profile) -> str | None:
    """None where it does not show. Catalogues call many a conference's paper an article."""
    venue = (paper.hit.venue or "").lower()
    named = (kind for kind, words in _KINDS.items() if words.search(venue))
    return next(named, _KIND_OF_TYPE.get(paper.hit.type or ""))


def venues_differ(cited: Profile, found: Profile) -> bool:
    """Whether the names are unlike. They may still be two names of one conference."""
    if not (cited.hit.venue and found.hit.venue) or one_venue(cited, found):
        return False
    short, long = sorted((cited.hit.venue, found.hit.venue), key=len)
    # Indexes tell journals of one name apart in ways of their own: by town, country or year.
    if plain_words(short.partition(" (")[0]) == plain_words(long.partition(" (")[0]):
        return False
    initials = iter(word[0] for word in plain_words(long))
    acronym = re.match(r"[A-Z]{3,}\b", short)
    return not (acronym and all(letter in initials for letter in acronym[0].lower()))


def is_only_venue(text: str | None, venue: str | None) -> bool:
    """Whether `text` names `venue`, and has no words to spare for a title."""
    if not (text and venue and same_venue(text, venue)):
        return False
    ours, theirs = ([word for word in plain_words(each) if word not in STOP_WORDS] for each in (text, venue))
    return len(ours) <= len(theirs)


def is_foreign_venue(cited: Profile, found: Profile) -> bool:
    """Whether the cited venue is a name, and not a remark, and has no word in common with the record."""
    venue, hit = cited.hit.venue or "", found.hit
    words = [word for word in re.findall(r"[^\W\d]{3,}", venue) if word.lower() not in _VAGUE_WORDS]
    if not (cited.year and words and all(word[0].isupper() and word.isascii() for word in words)):
        return False
    known = plain_words(f"{hit.venue} {hit.series or ''} {hit.publisher or ''} {' '.join(found.names)}")
    is_known = any(word[:3].lower() == other[:3] for word in words for other in known)
    return not is_known and (hit.venue or "").isascii() and venue not in hit.title


def volumes_differ(cited: Profile, found: Profile) -> bool:
    if not (cited.volume and found.volume) or cited.volume == found.volume:
        return False
    # A number that stands alone may be the page.
    if not cited.pages and found.pages and cited.volume == found.pages[0]:
        return False
    # On the right pages, the number of a part or a supplement may stand in the volume's place.
    has_pages = cited.pages is not None and cited.pages == found.pages
    for one, other in ((cited, found), (found, cited)):
        numbers = [*map(int, re.findall(r"\d{1,9}", f"{other.hit.volume} {other.hit.issue or ''}"))]
        if (other.hit.pages or "")[:1].isalpha():  # A page such as S35 is in a supplement, mostly the first.
            numbers.append(1)
        # Where the volume is the year, the issue is often cited in its place.
        if (has_pages or other.volume == other.year) and one.volume in numbers:
            return False
    return True


def pages_differ(cited: Profile, found: Profile) -> bool:
    if not (cited.pages and found.pages):
        return False
    # A paper starts on page 1 until it is in a volume, or if it has an article number, which others cite.
    for one, pages, others in ((cited, cited.pages, found.pages), (found, found.pages, cited.pages)):
        if pages[0] == 1 and (not one.volume or others[0] == others[1]):
            return False
    # An article has only a number until it is in an issue.
    if not found.volume and found.pages[0] >= _SHORTEST_ARTICLE_NUMBER:
        return False
    return cited.pages[0] > found.pages[1] or found.pages[0] > cited.pages[1]
