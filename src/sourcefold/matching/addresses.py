"""What a link that two hits share shows: one page under two titles, or two works that point to one page."""

from urllib.parse import unquote

from sourcefold.matching.alphabet import plain_words
from sourcefold.matching.likeness import Likeness, exchange_a_word, likeness, overlap, swap_a_word
from sourcefold.matching.profile import Profile
from sourcefold.matching.stories import stories_conflict
from sourcefold.matching.titles import FILLER
from sourcefold.matching.vetoes import years_conflict
from sourcefold.text.patterns import regex

# After the year and month comes the day, or a name of five words or more.
_DATED_POST = regex(r"/(?:19|20)\d\d/(?:\d\d?|[A-Za-z]{3})/(?:\d\d?/|(?:\w+-){4})[^?]+$")
_NUMBERED_PAGE = regex(r"[^?]+/\d{5,}")
_LONG_SLUG = 5


def titles_outweigh_link(a: Profile, b: Profile) -> bool:
    """Whether two hits with a link in common are two works all the same.

    An engine's link is the very page that it found, whatever it calls it. The link of a paper or of a
    reference may lead to a publisher, a database or a whole volume, so there the titles decide.
    """
    if not (a.title.key and b.title.key):
        return False
    shared = a.hit.link_is_shared or b.hit.link_is_shared
    if a.title.key == b.title.key:
        # Every year's issue of a report may link to the page of the series.
        return shared and not (a.is_paper or b.is_paper) and stories_conflict(a, b)
    if a.is_paper or b.is_paper:
        page, paper = (b, a) if a.is_paper else (a, b)
        if page.hit.kind == "web" and not page.hit.link_is_shared:
            return not _is_page_of(page, paper)
        return likeness(a.title, b.title) < Likeness.SHORTENED
    if shared:
        if _is_permalink(a, b):
            return years_conflict(a, b) or exchange_a_word(a.title, b.title)
        return likeness(a.title, b.title) < Likeness.SHORTENED or stories_conflict(a, b)
    return years_conflict(a, b) and likeness(a.title, b.title) <= Likeness.ALTERED


def _is_page_of(page: Profile, paper: Profile) -> bool:
    """Whether an engine's title is the paper's, cut or decorated, or is just the name of a file or a site."""
    if " " not in page.title.text and "." in page.title.text:
        return True
    titles = likeness(page.title, paper.title)
    if titles is Likeness.RELATED:
        return not swap_a_word(page.title, paper.title) and paper.title.key[:20] in page.title.key
    return titles > Likeness.ALTERED or paper.title.key in page.title.key


def _is_permalink(a: Profile, b: Profile) -> bool:
    """Whether the link is evidently that of one story, and both headlines are about it."""
    if len(a.title.content & b.title.content) < 2 or a.link.endswith(".pdf"):
        return False
    if _DATED_POST.search(a.link) or (_NUMBERED_PAGE.fullmatch(a.link) and overlap(a.title, b.title) >= 0.75):
        return True
    slug = plain_words(unquote(a.link.rpartition("/")[2]).removesuffix(".html"))
    named = set(slug) - FILLER
    return any(
        "".join(slug) == title.key
        or (len(named) >= _LONG_SLUG and 3 * len(named & title.content) >= 2 * len(named))
        for title in (a.title, b.title)
    )
