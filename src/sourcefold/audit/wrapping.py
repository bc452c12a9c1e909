"""Where entries start in a list with no numbers, indents or empty lines, as one copied from a PDF."""

import re

from sourcefold.audit.bylines import DITTO, end_of_dated_byline, is_byline, is_reference, starts_with_authors
from sourcefold.audit.parsing import is_dated

_DOI = re.compile(r"\b10\.\d{4,9}/")
_ENDS_AN_ENTRY = re.compile(r"(?:[.)\]]|(?:[-–:]|\bp\. )\w*\d|(?:/|doi:)\S+)$", re.I)
_ENDS_IN_A_LINK = re.compile(r"(?:https?://|\b10\.\d{4,9}/)\S*[^\s/_-]$")
_OPENS_WITH_WORDS = re.compile(
    r"(?!(?i:accessed|retrieved|archived|cited|epub|last|pmc?id|is[bs]n|pubmed))[A-Z][\w-]+,? \w"
)
_GOES_ON = re.compile(r"(?:[,;&–-]|\b(?:and|[Ii]n:?|by|of|the))$")

# Where the year comes late, a number or a link is near the end.
_CLOSING = re.compile(r"[\d/]\D{0,60}$")
_TITLE = re.compile(r"\W{0,2}(?!https?:|doi|p+\. )[^\W\d]")
_LINES_IN_VIEW, _CHARS_IN_VIEW = 40, 2500
_WIDEST_PAGE = 200


class Wrapping:
    def __init__(self, lines: list[str]) -> None:
        self._lines = [line.strip() for line in lines]
        self._width = sorted(map(len, self._lines))[len(lines) * 3 // 4] if lines else 0
        dated = sum(map(is_dated, self._lines))
        has_margin = all(len(line) < min(1.25 * self._width, _WIDEST_PAGE) for line in self._lines)
        self._is_wrapped = 0 < dated < 0.75 * len(lines) or (
            has_margin and sum(map(self._is_broken, range(1, len(lines)))) > 0.2 * len(lines)
        )

    def starts_an_entry(self, at: int, last_start: int) -> bool:
        above, line = self._lines[at - 1], self._lines[at]
        if not self._is_wrapped:
            # A link on a line of its own belongs to the entry above, unless the list is all links.
            return " " in line or " " not in above or all(map(_DOI.search, (above, line)))
        so_far = " ".join(self._lines[max(last_start, at - _LINES_IN_VIEW) : at])[:_CHARS_IN_VIEW]
        ahead = " ".join(self._lines[at : at + _LINES_IN_VIEW])[:_CHARS_IN_VIEW]
        if _GOES_ON.search(above[-10:]) or is_byline(so_far):
            return False
        # A line that ends early and has no date is the last of an entry, such as its publisher.
        if at + 1 < len(self._lines) and self._had_room(at + 1) and not is_dated(line):
            return self._had_room(at) and is_reference(line)
        has_ended, has_names = bool(_ENDS_AN_ENTRY.search(above[-300:])), starts_with_authors(ahead)
        if not is_dated(so_far):
            return has_ended and is_reference(ahead) and self._had_room(at)
        if DITTO.match(line) or (self._had_room(at) and (has_ended or has_names)):
            return True
        # A link closes an entry, even if the next has a body for its author.
        if _ENDS_IN_A_LINK.search(above[-300:]) and _OPENS_WITH_WORDS.match(line):
            return True
        # A venue and its year may look like names and theirs, but no title follows.
        if _has_year_then_title(so_far):
            return _has_year_then_title(ahead) and (has_ended or has_names)
        return is_reference(ahead) or (has_ended and has_names and bool(_CLOSING.search(so_far)))

    def _had_room(self, at: int) -> bool:
        """A line ends early only where its entry does."""
        return len(self._lines[at - 1]) + len(self._lines[at].split()[0]) < 0.8 * self._width

    def _is_broken(self, at: int) -> bool:
        """Whether a line seems to carry on the entry that opened above it."""
        above, line = self._lines[at - 1 : at + 1]
        return starts_with_authors(above) and not (self._had_room(at) or starts_with_authors(line))


def _has_year_then_title(text: str) -> bool:
    start = end_of_dated_byline(text)
    return start is not None and _TITLE.match(text, start) is not None
