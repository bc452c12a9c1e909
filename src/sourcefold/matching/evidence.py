"""What speaks for and against two papers being one, and what each finding is worth."""

from sourcefold.matching.agreement import (
    abstract_agreement,
    author_agreement,
    one_venue,
    same_article_pages,
    same_lead,
    same_place,
    team_agreement,
)
from sourcefold.matching.likeness import Likeness, contained, lengthens_last_phrase, likeness, overlap
from sourcefold.matching.profile import Profile

ENOUGH = 100
"""The points that make two papers one, unless something in `vetoes` forbids it."""

# The names are shown to the person who reviews a doubtful pair.
POINTS = {
    "same title": 65,
    "same title but for spelling": 64,
    "title cut off": 56,
    "shortened title": 40,
    "one title contains the other": 30,
    "a word of the title is changed or added": 10,
    "one title has more words": 0,
    "similar title": 25,
    "titles share some words": -15,
    "translated or missing title": -20,
    "titles differ": -45,
    # An article often has another title than its preprint.
    "slightly reworded title": 70,
    "reworded title": 55,
    "much reworded title": 40,
    "new title": 15,
    "same large team": 20,
    "another first author": -45,
    "same authors": 40,
    "one list of authors is within the other": 30,
    "most authors in common": 20,
    "few authors in common": -10,
    "no author in common": -25,
    "same year": 10,
    "one is a preprint": 10,
    "same venue": 10,
    "same pages": 50,
    "same volume and page range": 90,
    "same ISBN": 50,
    "same abstract": 50,
    "abstracts partly differ": -20,
    "abstracts differ": -60,
}
# By the number of words that carry meaning. The longer a title, the less likely that two works have it.
_POINTS_FOR_LENGTH = 0, 0, 20, 40, 45, 50, 60


def weigh(a: Profile, b: Profile) -> tuple[int, list[str]]:
    """The points for two papers, and the findings behind them. The first finding is about the titles."""
    titles = likeness(a.title, b.title)
    # Only a citation too poor to have a year is likely to have lost its last words.
    if titles is Likeness.EXTENDED and a.year and b.year and lengthens_last_phrase(a.title, b.title):
        titles = Likeness.ALTERED
    retitled = a.preprint != b.preprint and titles <= Likeness.EXTENDED
    found = _versions(a, b) if retitled else [_titles(a, b, titles), *_publication(a, b)]
    if (authors := author_agreement(a, b)) is not None:
        found.append(_authors(authors, team_agreement(a, b)))
    # One team's papers share much of their abstracts, so these settle only what the titles leave open.
    if titles <= Likeness.EXTENDED and (abstracts := abstract_agreement(a, b)) is not None:
        if abstracts < 0.75:
            found.append("abstracts partly differ" if abstracts >= 0.5 else "abstracts differ")
        elif retitled:
            found.append("same abstract")
    points = sum(map(POINTS.__getitem__, found))
    if titles >= Likeness.ALTERED and not retitled:
        length = min(max(each.length, len(each.words) - 2) if each.length == 2 else each.length for each in (a.title, b.title))
        points += _POINTS_FOR_LENGTH[min(length, 6)]
    return points, found


def translated(a: Profile, b: Profile) -> bool:
    """Whether one title may be a translation: it is in MEDLINE's brackets, or in another script."""
    return (
        a.hit.title.startswith("[") != b.hit.title.startswith("[")
        or a.title.key.isascii() != b.title.key.isascii()
    )


def _titles(a: Profile, b: Profile, titles: Likeness) -> str:
    match titles:
        case Likeness.SAME:
            return "same title"
        case Likeness.RESPELLED:
            return "same title but for spelling"
        case Likeness.SHORTENED | Likeness.LABELLED:
            return "title cut off" if a.title.cut or b.title.cut else "shortened title"
        case Likeness.EXTENDED if contained(a.title, b.title):
            return "one title contains the other"
        case Likeness.EXTENDED:
            return "one title has more words"
        case Likeness.ALTERED:
            return "a word of the title is changed or added"
        case Likeness.RELATED:
            notices = a.title.marks.notice and b.title.marks.notice
            return "similar title" if notices or overlap(a.title, b.title) >= 0.8 else "titles share some words"
    return "translated or missing title" if translated(a, b) or not (a.title.key and b.title.key) else "titles differ"


def _versions(preprint: Profile, article: Profile) -> list[str]:
    """What shows an article to be a preprint under a new title, and not the same team's next paper."""
    closeness, team = overlap(preprint.title, article.title), team_agreement(preprint, article)
    grades = (0.75, "slightly reworded title"), (0.6, "reworded title"), (0.4, "much reworded title")
    found = [next((name for least, name in grades if closeness >= least), "new title")]
    # The larger the team, the less likely that just these people wrote two papers on one subject.
    if team >= 0.8 and min(len(preprint.names), len(article.names)) >= 5:
        found.append("same large team")
    if 0 < team < 1 and not same_lead(preprint, article):
        found.append("another first author")
    return found


def _authors(of_shorter_list: float, of_longer_list: float) -> str:
    if of_longer_list >= 0.75:
        return "same authors"
    if of_shorter_list >= 0.8:
        return "one list of authors is within the other"
    if of_shorter_list >= 0.5:
        return "most authors in common"
    return "few authors in common" if of_shorter_list else "no author in common"


def _publication(a: Profile, b: Profile) -> list[str]:
    found = ["same year"] if a.same_year(b) else []
    if not found and a.preprint != b.preprint:
        found.append("one is a preprint")
    if one_venue(a, b):
        found.append("same venue")
    if same_place(a, b):
        found.append("same volume and page range" if same_article_pages(a, b) else "same pages")
    elif "book" in (a.hit.type, b.hit.type) and not a.isbns.isdisjoint(b.isbns):
        found.append("same ISBN")
    return found
