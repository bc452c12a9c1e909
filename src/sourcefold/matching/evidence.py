"""What speaks for and against two papers being one, and how many points each finding is worth."""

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

type Findings = dict[str, int]
"""Points, by words that a person can judge by. The first finding is about the titles."""

CHANGED_WORD = "nearly the same title"
_TITLES = {
    Likeness.SAME: ("same title", 65),
    Likeness.RESPELLED: ("same title but for spelling", 64),
    Likeness.SHORTENED: ("shortened title", 40),
    Likeness.LABELLED: ("same title but for a label", 40),
    Likeness.EXTENDED: ("one title has more words", 0),
    Likeness.ALTERED: (CHANGED_WORD, 10),
}
# By the number of words that carry meaning. The longer a title, the less likely that two works have it.
_FOR_LENGTH = 0, 0, 20, 40, 45, 50, 60
# Each grade has the least agreement that earns it.
_AUTHORS = (
    (0.8, "one list of authors is within the other", 30),
    (0.6, "most authors in common", 20),
    (0.5, "half of the authors in common", 1),
    (0.001, "few authors in common", -20),
    (0, "no author in common", -25),
)
_NEW_TITLE = (
    (0.75, "similar title", 70),
    (0.6, "reworded title", 60),
    (0.4, "new title", 40),
    (0, "new title", 20),
)
_ABSTRACTS = (0.75, "same abstract", 50), (0.5, "abstracts partly differ", -25), (0, "abstracts differ", -60)


def weigh(a: Profile, b: Profile) -> Findings:
    titles = likeness(a.title, b.title)
    retitled = a.preprint != b.preprint and titles <= Likeness.EXTENDED
    found = _retitling(a, b) if retitled else dict([_titles(a, b, titles)]) | _publication(a, b)
    if (authors := author_agreement(a, b)) is not None:
        found |= {"same authors": 40} if team_agreement(a, b) >= 0.75 else _grade(authors, _AUTHORS)
    abstracts = abstract_agreement(a, b) if titles <= Likeness.EXTENDED else None
    # A team reuses its abstract for a talk or a companion paper, so an equal one counts only for a preprint.
    if abstracts is not None and (retitled or abstracts < _ABSTRACTS[0][0]):
        found |= _grade(abstracts, _ABSTRACTS)
    return found


def translated(a: Profile, b: Profile) -> bool:
    """Whether one title may be a translation: it is in MEDLINE's brackets, or in another script."""
    bracketed = a.hit.title.startswith("[") != b.hit.title.startswith("[")
    return bracketed or a.title.key.isascii() != b.title.key.isascii()


def _grade(agreement: float, grades: tuple[tuple[float, str, int], ...]) -> Findings:
    return next({words: points} for least, words, points in grades if agreement >= least)


def _titles(a: Profile, b: Profile, titles: Likeness) -> tuple[str, int]:
    first, second = a.title, b.title
    if titles is Likeness.RELATED:
        alike = overlap(first, second) >= 0.8 or (first.marks.notice and second.marks.notice)
        return ("similar title", 5) if alike else ("titles share some words", -15)
    if titles is Likeness.DIFFERENT:
        if not (first.key and second.key):
            return "a title is missing", -20
        return ("translated title", -20) if translated(a, b) else ("titles differ", -55)
    words, points = _TITLES[titles]
    length = min(max(each.length, min(len(each.words) - 2, 3)) for each in (first, second))
    if titles is Likeness.SHORTENED and (first.cut or second.cut):
        points = 56
    # Only a citation too poor to have a year is likely to have lost its last words.
    elif titles is Likeness.EXTENDED and a.year and b.year and lengthens_last_phrase(first, second):
        words, points = _TITLES[Likeness.ALTERED]
    elif titles is Likeness.EXTENDED and length > 2 and contained(first, second):
        words, points = "one title contains the other", 30
    return words, points + _FOR_LENGTH[min(length, 6)]


def _retitling(a: Profile, b: Profile) -> Findings:
    """What shows an article to be a preprint under a new title, and not the same team's next paper."""
    found, team = _grade(overlap(a.title, b.title), _NEW_TITLE), team_agreement(a, b)
    # The larger the team, the less likely that just these people wrote two papers on one subject.
    if (size := min(len(a.names), len(b.names))) >= 5 and team >= 0.8:
        found["a large team"] = 20
    elif size < 3:
        found["a small team"] = -5
    if 0 < team < 1 and not same_lead(a, b):
        found["another first author"] = -45
    return found


def _publication(a: Profile, b: Profile) -> Findings:
    found = {"same year": 10} if a.same_year(b) else {}
    if not found and a.preprint != b.preprint:
        found["one is a preprint"] = 10
    if one_venue(a, b):
        found["same venue"] = 10
    if same_place(a, b):
        found["same pages"] = 90 if same_article_pages(a, b) else 50
    elif "book" in (a.hit.type, b.hit.type) and not a.isbns.isdisjoint(b.isbns):
        found["same ISBN"] = 50
    return found
