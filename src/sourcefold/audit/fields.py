"""The fields in which a reference differs from a record of its work."""

from sourcefold.audit.people import is_among, is_group, is_misspelled, listed, people_among
from sourcefold.audit.places import (
    is_foreign_venue,
    kind_of_venue,
    pages_differ,
    venues_differ,
    volumes_differ,
)
from sourcefold.audit.titles import Change, change_between, names_a_language
from sourcefold.matching.agreement import author_agreement, one_venue, same_place
from sourcefold.matching.alphabet import plain_words
from sourcefold.matching.authors_and_venues import surnames
from sourcefold.matching.evidence import translated
from sourcefold.matching.likeness import Likeness, likeness, overlap
from sourcefold.matching.profile import Profile
from sourcefold.model import Difference, Work

# Catalogues garble or drop a name now and then, so a slip this rare is only mentioned.
_AUTHORS_PER_SLIP = 6
_USUAL_CUTS = (10, 20, 25)
# What an article keeps of the preprint that is cited. A cited article is held to its preprint's title and
# authors, since many conferences are in no catalogue, and nothing else would check them.
_KEPT_OF_A_TITLE, _KEPT_OF_AN_IDENTIFIED_TITLE, _KEPT_OF_A_TEAM = 0.75, 0.2, 0.75


class Fields:
    """A field that either side lacks cannot differ.

    The more else shows the record to be the work, the greater the slip that is only noted, since it is as
    often the catalogue's as the reference's.
    """

    def __init__(self, cited: Profile, found: Profile, work: Work, identified: bool) -> None:
        self._cited, self._found, self._work, self._identified = cited, found, work, identified
        self.differences: dict[str, Difference] = {}
        self.notes: list[str] = []
        self._same_place = same_place(cited, found)
        self._is_pinned = identified or self._same_place
        """Whether an identifier, or the volume and pages, show that the record is the cited work."""
        # A work's fields are those of its published version, if it has one.
        self._is_other_version = cited.preprint != found.preprint and bool(cited.preprint or cited.hit.venue)
        self._compare_authors()
        self._compare_years()
        if not self._is_other_version:
            self._compare_places()
        self._compare_titles()
        self.is_partial = bool(cited.hit.venue) and (
            bool(self.notes or found.preprint) if self._is_other_version else not found.hit.venue
        )
        """Whether the record cannot bear out all of the reference, so that a better one is worth seeking."""
        if self._is_other_version and cited.preprint:
            self.notes.append(f"it has since been published{f' in {work.venue}' if work.venue else ''}")
        elif self._is_other_version:
            self.notes.append("only a preprint was found, so the venue is not confirmed")
        elif self.is_partial and not found.hit.publisher:
            self.notes.append("the record names no venue, so the venue is not confirmed")

    @property
    def weight(self) -> int:
        """What agrees, less what differs. A record does not gain by having few fields to differ in."""
        cited, found = self._cited, self._found
        agreed = (
            likeness(cited.title, found.title) >= Likeness.RESPELLED,
            cited.same_year(found),
            cited.volume is not None and cited.volume == found.volume,
            cited.pages is not None and found.pages is not None and not pages_differ(cited, found),
        )
        venue = 2 if one_venue(cited, found) else -self.is_partial
        is_team = cited.names and found.names and "authors" not in self.differences
        is_title = "title" not in self.differences
        return sum(agreed) + venue + 2 * (bool(is_team) + is_title) - len(self.differences)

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

    def _differ(self, name: str, cited: object, found: object) -> None:
        if cited and found:
            self.differences[name] = Difference(str(cited), str(found))

    def _compare_titles(self) -> None:
        cited, found = self._cited, self._found
        if not (cited.title.key and found.title.key):
            return
        change = change_between(cited.title, found.title)
        if change is Change.NONE or (change is Change.PART and self._may_be_part()):
            return
        if self._may_have(change):
            self.notes.append(f"the record's title is: {found.hit.title}")
        else:
            self._differ("title", cited.hit.title, found.hit.title)

    def _may_be_part(self) -> bool:
        cited, found = self._cited, self._found
        # Indexes add a label such as "(abstract)", and name the conference in a way of their own.
        is_labelled = likeness(cited.title, found.title) >= Likeness.LABELLED and (
            cited.title.text.rstrip(".").endswith(")") != found.title.text.rstrip(".").endswith(")")
        )
        # Catalogues drop subtitles, but a long one after a word or two may as well be made up.
        is_padded = len(cited.title.content) > 2 * len(found.title.content)
        # Authors often give much the same title to a talk, a paper and its sequel, in different venues.
        is_elsewhere = venues_differ(cited, found) and not self._is_at_one_meeting()
        return self._is_pinned or is_labelled or not (is_padded or is_elsewhere)

    def _is_at_one_meeting(self) -> bool:
        kinds = kind_of_venue(self._cited), kind_of_venue(self._found)
        return kinds == ("conference", "conference") and self._cited.same_year(self._found)

    def _may_have(self, change: Change) -> bool:
        cited, found = self._cited, self._found
        if "authors" in self.differences:
            return False
        is_translated = translated(cited, found) or any(
            names_a_language(each.hit.title) for each in (cited, found)
        )
        if self._is_pinned and (change <= Change.WORD or (is_translated and self._same_place)):
            return True
        if self._identified and (cited.preprint or found.preprint):
            return overlap(cited.title, found.title) >= _KEPT_OF_AN_IDENTIFIED_TITLE
        if not author_agreement(cited, found) or self.differences:
            return False
        if self._is_other_version:
            is_kept = cited.preprint and overlap(cited.title, found.title) >= _KEPT_OF_A_TITLE
            return is_kept or change <= Change.SLIP
        is_there = cited.same_year(found) and (one_venue(cited, found) or self._is_at_one_meeting())
        return is_there and change is Change.SLIP

    def _compare_authors(self) -> None:
        cited, found = people_among(self._cited.hit.authors), people_among(self._found.hit.authors)
        if not (cited and found) or surnames(cited)[0].isascii() != surnames(found)[0].isascii():
            self._compare_unlike_bylines(in_other_scripts=bool(cited and found))
            return
        # Some styles skip to the last of a long list.
        known = found + people_among(self._work.authors[-1:])
        strangers = [each for each in cited if not is_among(each, known)]
        unnamed = [each for each in found if not is_among(each, cited)]
        respelled = {
            each: other
            for each in (strangers if len(strangers) < len(cited) or self._is_pinned else ())
            for other in unnamed
            if is_misspelled(each, other)
        }
        strangers = [each for each in strangers if each not in respelled]
        fewest = min(len(cited), len(found))
        # Leaving later authors out is a matter of style. Some records end early too, mostly at these counts.
        is_cut = (len(found) in _USUAL_CUTS or len(found) < len(self._work.authors)) and not any(
            each in strangers for each in cited[: len(found)]
        )
        is_kept = len(cited) - len(strangers) >= _KEPT_OF_A_TEAM * len(cited)
        is_rearranged = self._is_other_version and self._cited.preprint and is_kept
        lacks_lead = len(cited) < len(found) and found[0] in unnamed and found[0] not in respelled.values()
        if lacks_lead or (len(strangers) > fewest // _AUTHORS_PER_SLIP and not (is_cut or is_rearranged)):
            self._differ("authors", listed(cited), listed(found))
        elif strangers:
            self.notes.append(f"the record does not list {listed(strangers)}")
        elif respelled:
            self.notes.append(f"the record has {listed([*respelled.values()])} for {listed([*respelled])}")
        elif not is_among(cited[0], found[:1]):
            self.notes.append(f"the record's first author is {found[0].name}")

    def _compare_unlike_bylines(self, *, in_other_scripts: bool) -> None:
        """One side may name a group and the other its members, or write them in another script."""
        cited, found = self._cited, self._found
        if not (cited.names and found.names) or cited.names == found.names:
            return
        ours, theirs = (
            {word for each in paper.hit.authors if is_group(each) for word in plain_words(each.name)}
            for paper in (cited, found)
        )
        credited = set(plain_words(f"{found.hit.title} {found.hit.venue} {found.hit.publisher}"))
        is_credited = bool(ours and theirs) or len(ours & credited) * 2 >= len(ours) > 0
        if in_other_scripts or self._is_pinned or is_credited:
            self.notes.append(f"the record's authors are {listed(self._work.authors)}")
        else:
            self._differ("authors", listed(cited.hit.authors), listed(self._work.authors))

    def _compare_years(self) -> None:
        cited, found, work = self._cited, self._found, self._work
        dates = [work.published, work.issued, *(each.published for each in work.versions)]
        years = {int(date[:4]) for date in dates if date}
        if not (cited.year and years) or years & {cited.year, cited.issue_year}:
            return
        # An article is often online a year before its issue, and many records have only one of the dates.
        cites_print = cited.year == max(years) + 1 and not work.issued and (cited.volume or cited.pages)
        is_in_press = self._identified and work.type == "article" and not found.pages
        cites_online = (
            cited.year == min(years) - 1
            and (found.volume or is_in_press)
            and not (cited.volume and work.issued)
        )
        # Some journals number their issues in the thousands, and an index may take that for the year.
        is_misread = work.issue == str(found.year) and cited.volume == found.volume != found.year
        if cites_print or cites_online or is_misread or cited.preprint != found.preprint:
            self.notes.append(f"the record's year is {found.issue_year}")
        else:
            self._differ("year", cited.year, found.issue_year)

    def _compare_places(self) -> None:
        cited, found = self._cited, self._found
        if volumes_differ(cited, found):
            self._differ("volume", cited.hit.volume, found.hit.volume)
        if pages_differ(cited, found):
            self._differ("pages", cited.hit.pages, found.hit.pages)
        if not venues_differ(cited, found):
            return
        # A journal has one name and its abbreviations. A conference has many, but none is a journal's.
        is_foreign = is_foreign_venue(cited, found)
        is_other_journal = found.volume and (is_foreign or (cited.volume and not self._same_place))
        ours, theirs = kind_of_venue(cited), kind_of_venue(found)
        is_other_kind = ours != theirs if ours and theirs else is_foreign and theirs == "report"
        if is_other_journal or (is_other_kind and not self._is_pinned):
            self._differ("venue", cited.hit.venue, found.hit.venue)
        elif is_foreign or not self._same_place:
            self.notes.append(f"the record's venue is {found.hit.venue}")
