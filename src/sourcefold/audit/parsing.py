"""The fields of a reference that is written as running text, in any of the usual styles.

The title is the hard part, so a candidate's title may show where it stands. The authors are then what comes
before it, and the venue, volume and pages what comes after.
"""

import re
from bisect import bisect
from collections.abc import Sequence
from itertools import pairwise, product

from rapidfuzz.fuzz import partial_ratio_alignment, ratio

from sourcefold.audit.bylines import (
    AUTHORS,
    CAPITAL,
    DITTO,
    LONGEST_OPENING,
    NO_NAMES,
    YEAR_AFTER_AUTHORS,
    end_of_byline,
    end_of_dated_byline,
    is_byline,
    is_reference,
)
from sourcefold.audit.details import ANY_YEAR, YEAR, details_in
from sourcefold.audit.places import is_only_venue
from sourcefold.bibliography.file_format import Record
from sourcefold.model import Description
from sourcefold.text.authors import split_authors
from sourcefold.text.cleaning import plain
from sourcefold.text.identifiers import clean_ids, ids_in_url
from sourcefold.text.markdown import plain_text

MAX_ENTRY_CHARS = 10_000

_LINK = re.compile(r"<?(?:https?://|www\.)(?:[^\s()\[\]]|\([^\s()]*\))+")
_IDS = {
    "doi": re.compile(
        r"(?:\bdoi\W{0,2})?(?<![\d.])10\.\d{4,9}/(?:\([^\s()]*\)|[^\s)\u232a\u27e9\u3009])+", re.I
    ),
    "arxiv": re.compile(
        r"(?:(?<=arxiv)(?: preprint)?\W{1,2}|\babs/)(\d{4}\.\d{4,5}|[a-z-]+/\d{7})(?:v\d+)?", re.I
    ),
    "pmid": re.compile(r"\b(?:pubmed )?pmid:? ?(\d+)", re.I),
    "pmcid": re.compile(r"\b(?:pmcid:? ?)?(pmc\d+)", re.I),
}
_QUOTED = re.compile(
    r"""“([^“]{4,}?)[,.]?”(?<![^,.?]”(?= (?!in |by |published )[a-z]))"""
    r"""|(?<!\S)"((?:(?! "\w).){4,}?)[,.]?"(?!\w)"""
    r"""|(?<!\S)[‘']((?:(?! [‘']).){4,}?)[,.]?[’'](?=[,.]| in )"""
)
_SENTENCE_END = re.compile(
    r"(?<!\bvs)(?<!\bv)(?<!\b[A-Z]\.[A-Z])(?:(?<!\b[A-Z])\. |\. (?![a-z])|\.$)|(?<=[?!]) |$"
)
_LINKED_TITLE = re.compile(r"(?:\[|^\*\*)((?:[^\s\[\]*(]+ )+[^\s\[\]*(]+)(?:\]\([^\s]*\)|\*\*)")
_AUTHORS_AFTER_TITLE = re.compile(
    r"[\W_]*(?:(?:by|Authors?:) )?((?:(?!, [Pp]ublished)[^\d(.]|(?<=\b[A-Z])\.)+)"
)
_NAMES_AFTER_TITLE = re.compile(r"\bet al\b|^\W*by |Authors?:|\w(?:,| and| &) [A-Z]")
# Physics and chemistry journals leave the title out, and a note may name only the author and the year.
_NO_TITLE = re.compile(
    rf"(?:[A-Z][\w&-]*\.?,? ){{1,5}}(?:{YEAR}[,;] ?)?\d+(?: ?\(\d+\))?[,:] ?\w+(?:[-–]\w+)?(?: \({YEAR}\))?"
)
_AUTHOR_AND_YEAR = re.compile(
    rf"[“(]?{CAPITAL}[\w'’-]+(?: et al\.?| (?:and|&) {CAPITAL}[\w'’-]+|,|(?= \()),? \(?{YEAR}[a-z]?\)?”?"
)
_GAP = re.compile(rf"(?<=[.;\d)]) (?={CAPITAL})(?<!\b[A-Z]\. )")
_NICKNAME = re.compile(r"^(?:\w*[a-z][A-Z\d]\w*|[A-Z][A-Z\d-]+)(?::| [-–—]) ")
# A sentence about the work, whose years and names are not the work's.
_REMARK = re.compile(
    r"(?!.*(?:\bet al\b|\bby [A-Z]|ublished))[”\"]?(?::| [-–—]) (?:\w+ )?(?!and )[a-z]{2,} [a-z]"
)
# Markup leaves spaces before commas, and none around a year or an ampersand. Labels are no fields.
_MENDS = (
    (re.compile(r",? ?(?=,)|(?<=\w) (?=\. [A-Z\d])|(?<=[A-Z]\.) (?=;)"), ""),
    (re.compile(rf"(?<=\.)(?=&|“|\(?{YEAR}[a-z]?[.)][.A-Z“])|(?<=[. ]&)(?=\w)|(?<=\d{{4}}\)\.)(?=\w)"), " "),
    (re.compile("[‐‑]"), "-"),
    # A label as the text cites it, before the same author again: `Alpha et al. (2019) Ann Alpha, …`.
    (
        re.compile(
            rf"^\[?(?:{CAPITAL}\.[ -]){{0,3}}([\w'’-]+)(?: et al\.| (?:and|&) [^\d,]{{1,30}})?"
            rf",? [(\[]?{YEAR}[a-z]?[)\]]{{1,2}} "
            rf"(?=(?:{CAPITAL}[\w.-]* ){{0,3}}\1\b.*{YEAR})"
        ),
        "",
    ),
    (re.compile(r"\b(?:Title|Journal|Year): "), ""),
)
_LINK_LABEL = re.compile(
    r"(?<=[^\[])\[{1,2}(?:[^\W\d]+|Google Scholar|PMC free article)\]{1,2}(?:\(>?\)\]?|(?=[ .]*(?:\[|$)))"
    r"|“(?i:(?:read|view|full|download) \w+)”"
)
_TITLE_START = re.compile(r"""[.,:)] (?:['‘"“])?|[“‘]|^['"]""")
_TITLE_END = re.compile(r"""[.,](?: |$)|(?<=[?!]) |[,.]?[”"]|['’](?=[,.])| \(\d{4}| [-–—] | by (?=[A-Z])|$""")
_BEFORE_IMPRINT = re.compile(rf", in: |\., in | \([^()]*, {YEAR}\)$|; (?={CAPITAL}[^.;]{{1,80}}, {YEAR}\b)")
# Where a style parts the title from the venue by a comma, the venue is the name that numbers follow.
_COMMA_BEFORE_VENUE = re.compile(
    rf",(?= in (?:{CAPITAL}|\d)| arXiv"
    rf"| {CAPITAL}(?:[\w.&:'’()-]*+ (?:{CAPITAL}|(?:of|and|the|on|for|in|de)\b|&)){{0,15}}"
    r"[\w.)-]*+,? (?:\(?e?\d|vol\b|pp\b))"
)


def is_dated(text: str) -> bool:
    """Whether `text` has a year, a link or an identifier, as nearly every reference does."""
    return any(each.search(text) for each in (ANY_YEAR, _LINK, *_IDS.values())) or "n.d." in text


def run_together(text: str) -> list[str]:
    """The references in `text`, where it shows that there are several."""
    starts = [0]
    for gap in _GAP.finditer(text) if len(text) <= MAX_ENTRY_CHARS else ():
        rest = text[gap.end() :][:LONGEST_OPENING]
        # `J. Chem` is like one name, so there must be several, or a year after it.
        named = AUTHORS.match(rest)
        if named and (re.search(",| and | et al", named[0]) or YEAR_AFTER_AUTHORS.match(rest, named.end())):
            first = text[starts[-1] : gap.start()][:LONGEST_OPENING]
            if all(is_reference(part) and is_dated(part) for part in (first, rest)):
                starts.append(gap.end())
    return [text[start:end].strip() for start, end in pairwise([*starts, len(text)])]


class WrittenReference:
    def __init__(self, written: str, authors_above: Sequence[str] = ()) -> None:
        """A long dash in place of the authors stands for `authors_above`."""
        self._authors_above = authors_above
        self._ids: Record = {}
        for link in _LINK.findall(written):
            link = link.strip("<>.,;").replace("\\_", "_")
            self._ids = {"url": link, **ids_in_url(link)} | self._ids
        # A DOI is taken out first, since its underscores and stars are no markup.
        text = _LINK.sub("", _LINKED_TITLE.sub(_as_quotation, written))
        text = re.sub(r"\[([^\[\]]*)\]\(>?\)", r"\1", _LINK_LABEL.sub("", text))
        for name, pattern in _IDS.items():
            if found := pattern.search(text):
                self._ids |= clean_ids({name: found[found.lastindex or 0].rstrip("*]")})
                text = text.replace(found[0], "")
        text = re.sub(r"(?<!\w)_+|_+(?!\w)", "", plain(plain_text(text)))
        for pattern, replacement in _MENDS:
            text = pattern.sub(replacement, text)
        self.text = re.sub(r"\b(?:doi|URL)\W*$", "", text, flags=re.I).strip(" .,;:<>")
        """Without markup, links and identifiers."""

    def guess(self) -> Record:
        return self._fields(*self._likely_title())

    def around(self, work: Description) -> Record | None:
        """The fields, if the text has something like a record's title, or its venue in place of a title."""
        title, venue = work.title, work.venue
        # Letters whose lower case is longer would shift the positions.
        text = self.text.replace("İ", "I").lower()
        found = title and partial_ratio_alignment(title.lower().strip(" .[]"), text, score_cutoff=85)
        if not found or len(title) > len(text):
            start = end_of_byline(self.text)
            start = year.end() if (year := YEAR_AFTER_AUTHORS.match(self.text, start)) else start
            return self._fields(start, start) if self._has_venue_at(start, venue) else None
        # The alignment may begin or end a few words off, and the title as cited may go on.
        starts = _either_side([0, *(each.end() for each in _TITLE_START.finditer(text))], found.dest_start)
        ends = _either_side([each.start() for each in _TITLE_END.finditer(self.text)], found.dest_end)
        if self._has_venue_at(found.dest_end, venue):  # Only italics may set the venue off.
            ends.append(found.dest_end)
        likely = self._likely_title()
        spans = [*product([*starts, likely[0]], ends), likely]
        start, end = max(spans, key=lambda span: ratio(text[slice(*span)], title.lower()))
        # A search also returns the proceedings that a paper is cited in, which have no authors to differ.
        if not work.authors and start > likely[1] and not is_byline(self.text[:start]):
            return None
        if self.text.endswith(": ", 0, start) and 0 < likely[0] < start < likely[1]:
            start = likely[0]
        return self._fields(start, end)

    def _has_venue_at(self, start: int, venue: str | None) -> bool:
        return is_only_venue(details_in(self.text[start:], None)["venue"], venue)

    def _likely_title(self) -> tuple[int, int]:
        text = self.text
        if _AUTHOR_AND_YEAR.fullmatch(text):
            return len(text), len(text)
        quoted, named = _QUOTED.search(text), AUTHORS.match(text)
        if named and _NO_TITLE.fullmatch(text[named.end() :].lstrip(" .,:")):
            return named.end(), named.end()
        start = (dated := end_of_dated_byline(text)) or end_of_byline(text)
        if year := not dated and YEAR_AFTER_AUTHORS.match(text, start):
            start = year.end()
        start += len(text[start:]) - len(text[start:].lstrip(" .,:"))
        if named and _NO_TITLE.fullmatch(text, start):
            return start, start
        if quoted and (
            quoted.start() <= start or is_byline(text[: quoted.start()]) or not (named or dated or year)
        ):
            return quoted.span(quoted.lastindex or 0)
        ends = [_SENTENCE_END.search(text, start), _BEFORE_IMPRINT.search(text, start)]
        if text.endswith((", ", ": "), 0, start):
            ends.append(_COMMA_BEFORE_VENUE.search(text, start))
        return start, min(each.start() for each in ends if each)

    def _fields(self, start: int, end: int) -> Record:
        before, after = _NICKNAME.sub("", self.text[:start]), self.text[end:]
        if not before.strip('“"') and _REMARK.match(after):
            after = ""
        year = int(years[0]) if (years := ANY_YEAR.findall(before)) else None
        details = details_in(after, year)
        if ditto := DITTO.match(before):
            before = before[ditto.end() :].removeprefix("and ")
        byline = NO_NAMES.sub("", before).strip(" ,;:“”\"‘'()").replace(" & ", " and ").rstrip(" .,")
        after = re.sub(r"^\W*published in \d{4}(?= by )", "", after)
        trailing = not byline and _AUTHORS_AFTER_TITLE.match(after)
        if trailing and _NAMES_AFTER_TITLE.search(trailing[0]):
            byline = NO_NAMES.sub("", trailing[1]).strip(" ,;-–—")
            details["venue"] = details_in(after[trailing.end() :], year)["venue"]
        if re.fullmatch(r"\S+ (?:and|&) \S+", byline):
            byline = re.sub(" .* ", ";", byline)
        authors = [name for name in split_authors(byline) if name]
        if ditto:
            # One dash alone stands for them all. Otherwise each stands for one.
            dashes = len(re.findall(r"[^\w\s.,]+|_+", ditto[0]))
            authors[:0] = self._authors_above[: dashes if authors or dashes > 1 else None]
        fields = {"title": self.text[start:end].strip(), "authors": authors, **details}
        return {name: value for name, value in fields.items() if value} | self._ids


def _as_quotation(marked: re.Match[str]) -> str:
    """A link's words, or the bold ones that an entry opens with, are its title unless they are names."""
    return marked[0] if AUTHORS.match(marked[1]) or "et al" in marked[1] else f"“{marked[1]}”"


def _either_side(positions: list[int], at: int) -> list[int]:
    after = bisect(positions, at)
    return positions[max(after - 1, 0) : after + 1]
