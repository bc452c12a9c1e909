"""Whether a catalogue's record is the work that a reference means."""

from typing import NamedTuple

from msgspec.structs import replace

from sourcefold.audit.fields import Fields
from sourcefold.audit.titles import Change, change_between
from sourcefold.matching.agreement import author_agreement, same_place
from sourcefold.matching.identifiers import identifier_link
from sourcefold.matching.likeness import Likeness, likeness, overlap
from sourcefold.matching.pairs import paper_link
from sourcefold.matching.profile import Profile
from sourcefold.model import Description, Difference, Hit, Work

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
_MOST_OF_A_TITLE = _MOST_OF_A_TEAM = 0.75


class Match(NamedTuple):
    work: Work
    differences: dict[str, Difference]
    notes: list[str]
    weight: int
    is_partial: bool

    @property
    def rank(self) -> tuple[int, int, int]:
        """The best match has the highest."""
        return self.weight, -len(self.differences), -len(self.notes)


def compare(cited: Hit, work: Work, *, identified: bool) -> Match | None:
    """None if they are different works. `identified` says that one of the reference's ids led to `work`."""
    # The matcher would hold a preprint's year against its article.
    years = {each.published[:4] for each in work.versions if each.published}
    if len(years) > 1 and not cited.volume and (cited.published or "")[:4] in years:
        cited = replace(cited, published=work.published, issued=None)
    # Text from a PDF may have lost the dash of a range.
    if cited.pages and work.pages and _digits(cited.pages) == _digits(work.pages):
        cited = replace(cited, pages=work.pages)
    ours, theirs = Profile(cited), _profile(work)
    unsigned = Profile(replace(cited, authors=()))
    is_named = identified and (
        identifier_link(ours, theirs) or identifier_link(unsigned, theirs) or not cited.title
    )
    blanks = {} if is_named or _is_retitled(ours, theirs) else _left_aside(cited, theirs)
    if blanks is None:
        return None
    fields = Fields(ours, theirs, work, identified)
    if (
        fields.differences.keys() >= {"title", "authors"}
        and likeness(ours.title, theirs.title) <= Likeness.RELATED
    ):
        return None
    if not identified:
        fields.compare_ids()
    if blanks and not fields.differences:
        fields.insist(blanks)
        if not fields.differences:
            return None
    return Match(work, fields.differences, fields.notes, fields.weight, fields.is_partial)


def is_other_version(cited: Hit, work: Work) -> bool:
    """Whether one is a preprint and the other its article."""
    has_other_id = any(work.ids.get(name, id) != id for name, id in cited.ids.items())
    return has_other_id or bool(cited.venue and Profile(cited).preprint != _profile(work).preprint)


def _digits(text: str) -> str:
    return "".join(filter(str.isdigit, text))


def _profile(work: Work) -> Profile:
    return Profile(Hit(**{name: getattr(work, name) for name in Description.__struct_fields__}))


def _left_aside(cited: Hit, theirs: Profile) -> dict[str, object] | None:
    """The fields without which the matcher joins the two. None if it never does."""
    if not cited.title:
        ours = Profile(cited)
        return {} if same_place(ours, theirs) and author_agreement(ours, theirs) else None
    for blanks in _LEFT_ASIDE:
        ours = Profile(replace(cited, snippet="", **blanks))
        titles = likeness(ours.title, theirs.title)
        link = paper_link(ours, theirs)
        # Such a link is too little to confirm a work, but shows which one a reworded title means.
        if link and link.provisional and change_between(ours.title, theirs.title) <= Change.PART:
            continue
        # Without its authors, only a title that is the same can stand for a work.
        if link and ("authors" not in blanks or titles >= Likeness.RESPELLED):
            return blanks
        if titles is Likeness.DIFFERENT:
            break
    return None


def _is_retitled(ours: Profile, theirs: Profile) -> bool:
    """Whether all else shows which work was meant, though the matcher will not accept the title."""
    if (
        author_agreement(ours, theirs) or 0
    ) < _MOST_OF_A_TEAM or ours.title.marks.notice != theirs.title.marks.notice:
        return False
    change = change_between(ours.title, theirs.title)
    if change <= Change.PART or not (ours.title.key and theirs.title.key):
        return False
    is_placed = same_place(ours, theirs) and ours.pages == theirs.pages
    is_revised = "" != ours.revised == theirs.revised
    is_alike = ours.same_year(theirs) and overlap(ours.title, theirs.title) >= _MOST_OF_A_TITLE
    return change is Change.SLIP or is_placed or is_revised or is_alike
