"""Whether a catalogue's record is the work that a reference means, and in which fields they differ."""

import calendar
import re
from typing import NamedTuple

from msgspec.structs import replace
from rapidfuzz.distance import OSA
from rapidfuzz.fuzz import ratio

from sourcefold.matching.agreement import author_agreement, one_venue, same_place
from sourcefold.matching.alphabet import plain_words
from sourcefold.matching.authors_and_venues import MAX_AUTHORS, is_body, shared_names, surnames
from sourcefold.matching.evidence import translated
from sourcefold.matching.identifiers import identifier_link
from sourcefold.matching.likeness import Likeness, contained, likeness, overlap
from sourcefold.matching.pairs import paper_link
from sourcefold.matching.profile import Profile
from sourcefold.matching.titles import Title
from sourcefold.model import Author, Description, Difference, Hit, Work
from sourcefold.text.stopwords import STOP_WORDS

_AUTHORS_SHOWN = 6
# Catalogues garble a name or a letter now and then, so a slip this rare is only mentioned.
_AUTHORS_PER_SLIP, _LETTERS_PER_SLIP = 6, 20
_KEPT_IN_A_NEW_TITLE = 0.2
_USUAL_CUTS = (10, 20, 25)
_VAGUE_WORDS = STOP_WORDS | {
    *("journal", "international", "proceedings", "press", "online", "preprint", "paper"),
    *("available", "link", "url", "pdf", "pubmed", "medline", "crossref"),
    *(month.lower() for month in (*calendar.month_name, *calendar.month_abbr)),
}
_UNPLACED: dict[str, object] = {"venue": None, "volume": None, "issue": None, "pages": None}
_UNDATED: dict[str, object] = {"published": None, "issued": None}
# A wrong field makes the matcher keep two records apart, so it is asked again without the likely ones.
_LEFT_ASIDE: tuple[dict[str, object], ...] = (
    {},
    _UNDATED,
    _UNPLACED,
    {"authors": ()},
    _UNDATED | _UNPLACED,
    _UNDATED | _UNPLACED | {"authors": ()},
)


class Match(NamedTuple):
    work: Work
    differences: dict[str, Difference]
    notes: list[str]
    doubt: int
    """0 if the matcher joins the two as they stand; more, the more it had to leave aside."""

    @property
    def distance(self) -> tuple[bool, int, int, int]:
        return bool(self.differences), self.doubt, len(self.differences), len(self.notes)


def compare(cited: Hit, work: Work, *, identified: bool) -> Match | None:
    """None if they are different works. `identified` says that one of the reference's ids led to `work`."""
    # The matcher would hold a preprint's year against its article.
    years = {each.published[:4] for each in work.versions if each.published}
    if len(years) > 1 and not cited.volume and (cited.published or "")[:4] in years:
        cited = replace(cited, published=work.published, issued=None)
    ours, theirs = Profile(cited), _profile(work)
    unsigned = Profile(replace(cited, authors=()))
    is_named = identified and (
        identifier_link(ours, theirs) or identifier_link(unsigned, theirs) or not cited.title
    )
    doubt = 0 if is_named else _doubt(cited, theirs)
    if doubt is None:
        return None
    fields = _Fields(ours, theirs, work, identified)
    if (
        fields.differences.keys() >= {"title", "authors"}
        and likeness(ours.title, theirs.title) <= Likeness.RELATED
    ):
        return None
    if not identified:
        fields.compare_ids()
    if doubt and not fields.differences:
        fields.insist(_LEFT_ASIDE[doubt])
        if not fields.differences:
            return None
    return Match(work, fields.differences, fields.notes, doubt)


def is_other_version(cited: Hit, work: Work) -> bool:
    """Whether one is a preprint and the other its article."""
    has_other_id = any(work.ids.get(name, id) != id for name, id in cited.ids.items())
    return has_other_id or bool(cited.venue and Profile(cited).preprint != _profile(work).preprint)


def _profile(work: Work) -> Profile:
    return Profile(Hit(**{name: getattr(work, name) for name in Description.__struct_fields__}))


def _doubt(cited: Hit, theirs: Profile) -> int | None:
    if not cited.title:
        ours = Profile(cited)
        return 0 if same_place(ours, theirs) and author_agreement(ours, theirs) else None
    for doubt, blanks in enumerate(_LEFT_ASIDE):
        link = paper_link(ours := Profile(replace(cited, snippet="", **blanks)), theirs)
        # A reworded title is too little to confirm a work, but shows which one was meant.
        if link and link.provisional:
            return max(doubt, 1)
        if link:
            # Without its authors, only a title that is the same can stand for a work.
            if "authors" not in blanks or likeness(ours.title, theirs.title) >= Likeness.RESPELLED:
                return doubt
        elif not doubt and _is_slip(ours.title, theirs.title) and (author_agreement(ours, theirs) or 0) > 0.5:
            return 1
        elif not doubt and likeness(ours.title, theirs.title) is Likeness.DIFFERENT:
            break
    return None


class _Fields:
    """A field that either side lacks cannot differ."""

    def __init__(self, cited: Profile, found: Profile, work: Work, identified: bool) -> None:
        self._cited, self._found, self._work = cited, found, work
        self.differences: dict[str, Difference] = {}
        self.notes: list[str] = []
        # A work's fields are those of its published version, if it has one.
        self._is_other_version = cited.preprint and not found.preprint
        self._compare_authors()
        self._compare_titles(identified)
        self._compare_years()
        if self._is_other_version:
            self.notes.append(f"it has since been published{f' in {work.venue}' if work.venue else ''}")
        elif found.preprint and not cited.preprint and cited.hit.venue:
            self.notes.append("only a preprint was found, so the venue is not confirmed")
        else:
            self._compare_places()

    def compare_ids(self) -> None:
        known = [self._work.ids, *(version.ids for version in self._work.versions)]
        for name, value in self._cited.hit.ids.items():
            if (theirs := [ids[name] for ids in known if name in ids]) and value not in theirs:
                self.differences[name] = Difference(value, theirs[0])

    def insist(self, blanks: dict[str, object]) -> None:
        """Count small differences too, since the matcher held these fields against the record."""
        if "published" in blanks and not self._cited.same_year(self._found):
            self._differ("year", self._cited.year, self._found.issue_year)
        if "venue" in blanks:
            for name in ("volume", "pages"):
                if getattr(self._cited, name) != getattr(self._found, name):
                    self._differ(name, getattr(self._cited.hit, name), getattr(self._work, name))
            if not one_venue(self._cited, self._found):
                self._differ("venue", self._cited.hit.venue, self._work.venue)
        # A letter may be all that tells two works apart: vitamin D, vitamin E.
        if likeness(self._cited.title, self._found.title) <= Likeness.ALTERED:
            self._differ("title", self._cited.hit.title, self._work.title)

    def _differ(self, name: str, cited: object, found: object) -> None:
        if cited and found:
            self.differences[name] = Difference(str(cited), str(found))

    def _compare_titles(self, identified: bool) -> None:
        cited, found = self._cited, self._found
        if not (cited.title.key and found.title.key):
            return
        titles = likeness(cited.title, found.title)
        is_part = titles >= Likeness.LABELLED or (
            titles is Likeness.EXTENDED and contained(cited.title, found.title)
        )
        # Authors often give much the same title to a talk, a paper and its sequel, in different venues.
        is_elsewhere = _venues_differ(cited, found) and not same_place(cited, found)
        # Catalogues drop subtitles, but a long one after a word or two may as well be made up.
        is_padded = len(cited.title.content) > 2 * len(found.title.content) and not same_place(cited, found)
        # Indexes add a label such as "(abstract)", and name the conference in a way of their own.
        is_labelled = titles >= Likeness.LABELLED and cited.title.text.endswith(
            ")"
        ) != found.title.text.endswith(")")
        if (
            titles >= Likeness.RESPELLED
            or is_labelled
            or (is_part and (identified or not (is_elsewhere or is_padded)))
        ):
            return
        is_translated = translated(cited, found) and same_place(cited, found)
        is_retitled = (
            identified
            and (cited.preprint or found.preprint)
            and "authors" not in self.differences
            and overlap(cited.title, found.title) >= _KEPT_IN_A_NEW_TITLE
        )
        if is_retitled or is_translated or _is_slip(cited.title, found.title):
            self.notes.append(f"the record's title is: {found.hit.title}")
        else:
            self._differ("title", cited.hit.title, found.hit.title)

    def _compare_authors(self) -> None:
        cited, found = _people(self._cited), _people(self._found)
        ours, theirs = surnames(cited), surnames(found)
        # One side may name a group and the other its members, or write them in another script.
        if not (ours and theirs) or ours[0].isascii() != theirs[0].isascii():
            if self._cited.names and self._found.names and self._cited.names != self._found.names:
                self.notes.append(f"the record's authors are {_listed(list(self._work.authors))}")
            return
        strangers = [each for each in cited if not _among(each, found)]
        # Leaving later authors out is a matter of style. Some records end early too, mostly at these counts.
        is_cut = (len(found) in _USUAL_CUTS or len(found) < len(self._work.authors)) and not any(
            each in strangers for each in cited[: len(found)]
        )
        is_wrong = len(strangers) > min(len(cited), len(found)) // _AUTHORS_PER_SLIP and not is_cut
        if is_wrong or (len(cited) < len(found) and not _among(found[0], cited)):
            self._differ("authors", _listed(cited), _listed(found))
        elif strangers:
            self.notes.append(f"the record does not list {_listed(strangers)}")
        elif not _among(cited[0], found[:1]):
            self.notes.append(f"the record's first author is {found[0].name}")

    def _compare_years(self) -> None:
        cited, found = self._cited, self._found
        dates = [self._work.published, self._work.issued, *(each.published for each in self._work.versions)]
        years = {int(date[:4]) for date in dates if date}
        if not (cited.year and years) or years & {cited.year, cited.issue_year}:
            return
        # An article is often online a year before its issue, and many records have only one of the dates.
        cites_print = cited.year == max(years) + 1 and not self._work.issued and (cited.volume or cited.pages)
        cites_online = (
            cited.year == min(years) - 1 and found.volume and not (cited.volume and self._work.issued)
        )
        if cites_print or cites_online or cited.preprint != found.preprint:
            self.notes.append(f"the record's year is {found.issue_year}")
        else:
            self._differ("year", cited.year, found.issue_year)

    def _compare_places(self) -> None:
        cited, found = self._cited, self._found
        # Some exports give a supplement's number, 1, in place of the volume.
        is_supplement = 1 in (cited.volume, found.volume) and cited.pages and cited.pages == found.pages
        if cited.volume and found.volume and cited.volume != found.volume and not is_supplement:
            self._differ("volume", cited.hit.volume, found.hit.volume)
        # A record that starts on page 1 usually has an article number too, which others cite.
        if cited.pages and found.pages and 1 not in (cited.pages[0], found.pages[0]):
            apart = cited.pages[0] > found.pages[1] or found.pages[0] > cited.pages[1]
            if apart:
                self._differ("pages", cited.hit.pages, found.hit.pages)
        if not _venues_differ(cited, found):
            return
        # A journal has one name and its abbreviations. A conference has many.
        is_foreign = _is_foreign_venue(cited, found)
        if found.volume and (is_foreign or (cited.volume and not same_place(cited, found))):
            self._differ("venue", cited.hit.venue, found.hit.venue)
        elif is_foreign or not same_place(cited, found):
            self.notes.append(f"the record's venue is {found.hit.venue}")


def _venues_differ(cited: Profile, found: Profile) -> bool:
    if not (cited.hit.venue and found.hit.venue) or one_venue(cited, found):
        return False
    short, long = sorted((cited.hit.venue, found.hit.venue), key=len)
    initials = iter(word[0] for word in plain_words(long))
    acronym = re.match(r"[A-Z]{3,}\b", short)
    return not (acronym and all(letter in initials for letter in acronym[0].lower()))


def _is_foreign_venue(cited: Profile, found: Profile) -> bool:
    """Whether the cited venue is a name, and not a remark, and has no word in common with the record."""
    venue, hit = cited.hit.venue or "", found.hit
    words = [word for word in re.findall(r"[^\W\d]{3,}", venue) if word.lower() not in _VAGUE_WORDS]
    if not (cited.year and words and all(word[0].isupper() and word.isascii() for word in words)):
        return False
    known = plain_words(f"{hit.venue} {hit.publisher or ''} {' '.join(found.names)}")
    is_known = any(word[:3].lower() == other[:3] for word in words for other in known)
    return not is_known and (hit.venue or "").isascii() and venue not in hit.title


def _listed(authors: list[Author]) -> str:
    return "; ".join(each.name for each in authors[:_AUTHORS_SHOWN]) + " et al." * (
        len(authors) > _AUTHORS_SHOWN
    )


def _people(paper: Profile) -> list[Author]:
    named = (each for each in paper.hit.authors[:MAX_AUTHORS] if surnames([each]))
    return [each for each in named if not (is_body(each) or each.name.startswith("The "))]


def _among(person: Author, team: list[Author]) -> bool:
    """Either's family name may be anywhere in the other's name, since sources put the parts in any order."""
    ours = surnames([person])
    for other in team:
        theirs = surnames([other])
        if shared_names(ours, theirs, [other]):
            family = ours[0]
        elif shared_names(theirs, ours, [person]):
            family = theirs[0]
        else:
            continue
        first, second = _initials(person, family), _initials(other, family)
        if not (first and second) or first & second:
            return True
    return False


def _initials(person: Author, family: str) -> set[str]:
    if "?" in person.name or "\ufffd" in person.name:  # An export has lost letters, perhaps the initial.
        return set()
    # The capitals of `Smith AB` are two initials.
    parts = plain_words(re.sub(r"\b[A-Z]{2,3}\b", lambda run: " ".join(run[0]), person.name))
    return {part[0] for part in parts if ratio(part, family) < 75}


def _is_slip(cited: Title, found: Title) -> bool:
    """Whether the titles have the same words but for their order or a few letters."""
    is_close = OSA.distance(cited.key, found.key) <= min(len(cited.key) // _LETTERS_PER_SLIP, 3)
    return cited.content == found.content or (is_close and cited.marks.numbers == found.marks.numbers)
