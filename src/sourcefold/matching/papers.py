"""Matching on bibliographic evidence: title, authors, year, venue and pages."""

import re

from sourcefold.matching.agreement import (
    author_agreement,
    one_venue,
    same_article_pages,
    same_lead,
    same_place,
    team_agreement,
)
from sourcefold.matching.authors_and_venues import number
from sourcefold.matching.likeness import (
    Likeness,
    adds_words,
    confusable,
    dovetail,
    lengthens_last_phrase,
    likeness,
    overlap,
    start_alike,
    swap_a_word,
)
from sourcefold.matching.profile import Link, Profile
from sourcefold.matching.titles import Title
from sourcefold.matching.vetoes import bibliographic_conflict, years_conflict
from sourcefold.text.stopwords import STOP_WORDS

_FULL_STOP = re.compile(r"[.,] ")
_TITLE_REASONS = {
    Likeness.SAME: "same title",
    Likeness.RESPELLED: "same title but for spelling",
    Likeness.SHORTENED: "shortened title",
}


def paper_link(a: Profile, b: Profile) -> Link | None:
    """The evidence that two hits, at least one of them a paper, are the same paper."""
    if not (_may_be_paper(a) and _may_be_paper(b)) or years_conflict(a, b):
        return None
    titles = likeness(a.title, b.title)
    versions = a.preprint != b.preprint
    if titles is Likeness.DIFFERENT:
        return Link(20, "translated title; same authors, year, pages") if _is_translation(a, b) else None
    # Only a citation too poor to have a year is likely to have lost its last words.
    if titles is Likeness.EXTENDED and a.year and b.year and lengthens_last_phrase(a.title, b.title):
        titles = Likeness.ALTERED
    authors = author_agreement(a, b)
    place = same_place(a, b)
    if a.recurring or b.recurring:
        enough = _enough_for_recurring(a, b, titles, authors)
    elif versions and titles <= Likeness.EXTENDED:
        enough = _retitled(a, b, titles)
    else:
        enough = _enough(a, b, titles, authors)
    reworded = not (enough or versions) and titles is Likeness.ALTERED and _reworded(a, b)
    if not (enough or reworded) or bibliographic_conflict(a, b):
        return None
    year = a.same_year(b)
    venue = one_venue(a, b)
    closeness = 1 if titles is Likeness.SAME else overlap(a.title, b.title)
    agreeing = {"authors": bool(authors), "year": year, "venue": venue, "pages": place}
    reason = _TITLE_REASONS.get(titles, "similar title")
    if fields := ", ".join(name for name, agrees in agreeing.items() if agrees):
        reason += f"; same {fields}"
    strength = 5 * titles + 20 * place + 8 * year + 3 * venue + round(8 * (authors or 0) + 8 * closeness)
    if versions:
        return Link(strength, f"preprint and published version: {reason}")
    elsewhere = bool(a.hit.venue and b.hit.venue) and not venue
    cut = a.title.cut or b.title.cut
    doubtful = titles < Likeness.SHORTENED or (titles is Likeness.SHORTENED and elsewhere and not cut)
    return Link(strength, reason, tentative=doubtful and not place, across_databases=reworded)


def siblings(a: Profile, b: Profile, databases: bool) -> bool:
    """Whether two papers have different titles and no link, though a shorter title may fit both.

    `databases` says that they come from two databases which list the same venue.
    """
    return (
        a.is_paper
        and b.is_paper
        and a.preprint == b.preprint
        and bool(a.title.key and b.title.key)
        and likeness(a.title, b.title) <= Likeness.ALTERED
        and not (dovetail(a.title, b.title) or _runs_on(a, b) or _runs_on(b, a))
        and ((link := paper_link(a, b)) is None or (link.across_databases and not databases))
    )


def one_title(a: Profile, b: Profile) -> bool:
    """Whether the titles are equal, or differ by a typo and are on the same pages."""
    return a.title.key == b.title.key or (same_place(a, b) and likeness(a.title, b.title) is Likeness.ALTERED)


def translated(a: Profile, b: Profile) -> bool:
    """Whether one title may be a translation: it is in MEDLINE's brackets, or in another script."""
    return (
        a.hit.title.startswith("[") != b.hit.title.startswith("[")
        or a.title.key.isascii() != b.title.key.isascii()
    )


def _is_translation(a: Profile, b: Profile) -> bool:
    return same_article_pages(a, b) and a.year == b.year and translated(a, b) and team_agreement(a, b) >= 0.8


def _runs_on(citation: Profile, other: Profile) -> bool:
    """Whether a citation without a year has the other's title, then a full stop and perhaps its venue."""
    text = citation.title.text
    if citation.year is not None or not (stop := _FULL_STOP.search(text, len(text) // 3)):
        return False
    return other.title.key.startswith(Title(text[: stop.start()]).key)


def _enough(a: Profile, b: Profile, titles: Likeness, authors: float | None) -> bool:
    length = min(a.title.length, b.title.length)
    year = a.same_year(b)
    if titles is Likeness.ALTERED:
        one_book = "book" in (a.hit.type, b.hit.type) and not a.isbns.isdisjoint(b.isbns)
        if not (same_place(a, b) or one_book):
            return False
        return authors is None or authors >= 0.5
    if same_place(a, b):
        if titles >= Likeness.LABELLED:
            return authors != 0 or (length >= 4 and titles >= Likeness.RESPELLED)
        # One page of a supplement can hold several abstracts by one team.
        whole_article = a.pages == b.pages and a.pages is not None and a.pages[1] - a.pages[0] > 1
        return (authors or 0) >= 0.8 and (
            whole_article
            or overlap(a.title, b.title) >= 0.8
            or likeness(a.title.without_aside(), b.title.without_aside()) >= Likeness.EXTENDED
            or titles is Likeness.EXTENDED
        )
    if titles < Likeness.SAME and bool(a.title.marks.parts) != bool(b.title.marks.parts):
        return False
    if authors is None:
        if titles >= Likeness.RESPELLED:
            return length >= 3 or len(a.title.words) >= 5 or (year and one_venue(a, b))
        support = year + one_venue(a, b)
        if titles is Likeness.SHORTENED:
            return length >= (4 if a.title.cut or b.title.cut or support == 2 else 6)
        return titles >= Likeness.EXTENDED and support > 0 and length >= 7 - support and _contained(a, b)
    if titles >= Likeness.RESPELLED:
        return authors >= 0.5 or (length >= 4 and year)
    if titles >= Likeness.LABELLED:
        whole_team = team_agreement(a, b) >= 0.6 and (year or len(a.names) >= 3)
        return authors >= 0.6 and (length >= 3 or whole_team)
    one_team = year and team_agreement(a, b) >= 0.75
    # A citation often has no year, and only the first of the authors.
    cited = authors == 1 and None in (a.year, b.year)
    if titles is not Likeness.EXTENDED:
        return one_team and _alike_but_for_a_remark(a, b)
    two_authors = cited and min(len(a.names), len(b.names)) >= 2
    if _contained(a, b):
        return length >= 3 if one_team or two_authors else length >= 4 and authors >= (0.5 if year else 0.6)
    return overlap(a.title, b.title) >= (0.65 if one_team else 0.9) and (one_team or two_authors)


def _reworded(a: Profile, b: Profile) -> bool:
    """Whether one team's paper of one year has, in one record, words that the other leaves out."""
    if a.recurring or b.recurring or a.hit.venue == b.hit.venue or not a.same_year(b):
        return False
    return team_agreement(a, b) >= 0.75 and adds_words(a.title, b.title) and overlap(a.title, b.title) >= 0.65


def _alike_but_for_a_remark(a: Profile, b: Profile) -> bool:
    """Whether what sets the titles apart is a remark that only one of them has in brackets."""
    if a.title.text.endswith(")") == b.title.text.endswith(")"):
        return False
    first, second = a.title.without_aside(), b.title.without_aside()
    return min(first.length, second.length) >= 4 and likeness(first, second) >= Likeness.EXTENDED


def _contained(a: Profile, b: Profile) -> bool:
    return a.title.key in b.title.key or b.title.key in a.title.key or start_alike(a.title, b.title)


def _enough_for_recurring(a: Profile, b: Profile, titles: Likeness, authors: float | None) -> bool:
    """Whether records with a title such as "Editorial" match. One editor writes several of those a year."""
    if titles < Likeness.LABELLED or authors == 0:
        return False
    if same_place(a, b):
        return True
    issue = number(a.hit.issue)
    if a.volume is not None and a.volume == b.volume and issue is not None and issue == number(b.hit.issue):
        return bool(authors)
    if a.year is None or a.year != b.year or team_agreement(a, b) < 1:
        return False
    # Two spellings of one venue mean two databases. If the column had appeared several times that year,
    # a database would have several identical records of it, and those are never matched.
    return len(a.names) > 1 or (titles is Likeness.SAME and a.hit.venue != b.hit.venue and one_venue(a, b))


def _retitled(a: Profile, b: Profile, titles: Likeness) -> bool:
    """Whether an article is a preprint under a new title, and not the same team's next paper."""
    if not a.names or not b.names:
        return False
    team = team_agreement(a, b)
    # The larger the team, the less likely that just these people wrote two papers on one subject.
    size = min(len(a.names), len(b.names))
    large_team = size >= 5 and team >= 0.8
    companions = confusable(a.title, b.title) or (not large_team and swap_a_word(a.title, b.title))
    first, second = set(a.opening) - STOP_WORDS, set(b.opening) - STOP_WORDS
    if (fewest := min(len(first), len(second))) >= 15:
        return team >= 0.5 and len(first & second) >= (0.9 if companions else 0.5) * fewest
    if companions or (team < 1 and not same_lead(a, b)):
        return False
    closeness = overlap(a.title, b.title)
    if closeness >= 0.75 and (author_agreement(a, b) or 0) >= 0.8:
        return True
    needed = 0.4 if large_team else 0.6 if size >= 3 else 0.7
    return team >= 0.6 and (titles >= Likeness.ALTERED or closeness >= needed)


def _may_be_paper(profile: Profile) -> bool:
    """Whether a hit can be a paper's page or citation, and not a post or a talk with the same title."""
    if profile.is_paper or profile.claims or not profile.hit.url:
        return profile.is_paper or not profile.hit.entry_id or bool(profile.claims)
    return profile.hit.kind == "web" and profile.on_scholarly_page
