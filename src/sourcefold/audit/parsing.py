"""The fields of a reference that is written as running text, in any of the usual styles.

The title is the hard part, so a candidate's title may show where it stands. The authors are then what comes
before it, and the venue, volume and pages what comes after.
"""

import re
from bisect import bisect
from itertools import pairwise, product

from rapidfuzz.fuzz import partial_ratio_alignment, ratio

from sourcefold.bibliography.file_format import Record
from sourcefold.text.authors import split_authors
from sourcefold.text.cleaning import plain
from sourcefold.text.identifiers import clean_ids, ids_in_url
from sourcefold.text.markdown import plain_text

MAX_ENTRY_CHARS = 10_000

_LONGEST_OPENING = 600
_LINK = re.compile(r"<?(?:https?://|www\.)(?:[^\s()\[\]]|\([^\s()]*\))+")
_IDS = {
    "doi": re.compile(r"(?:\bdoi\W{0,2})?(?<![\d.])10\.\d{4,9}/[^\s〉⟩〉]+", re.I),
    "arxiv": re.compile(
        r"(?:(?<=arxiv)(?: preprint)?\W{1,2}|\babs/)(\d{4}\.\d{4,5}|[a-z-]+/\d{7})(?:v\d+)?", re.I
    ),
    "pmid": re.compile(r"\b(?:pubmed )?pmid:? ?(\d+)", re.I),
    "pmcid": re.compile(r"\b(?:pmcid:? ?)?(pmc\d+)", re.I),
}
_ACCESS = re.compile(r"\b(?:accessed|retrieved|cited|epub|available (?:at|from|online))\b[^.\]]*", re.I)
_YEAR = r"(?:1[6-9]|20)\d\d"
_ANY_YEAR = re.compile(rf"(?<![\w:–-])({_YEAR})[a-z]?(?![\w–]|-\d{{3}})")
_BRACKETED_YEAR = re.compile(rf"(?<!\d)\((?:[^\W\d]+\.? )?({_YEAR})[a-z]?(?:,[^()]{{0,20}})?\)")
_YEAR_AFTER_AUTHORS = re.compile(
    rf"[ ,.]*(?:\((?:{_YEAR}|n\.d\.|in press)[^()]{{0,22}}\)|{_YEAR}[a-z]?\b)[.,:]? "
)

_CAPITAL = r"[A-ZÀ-ÖØ-ÞĆČĐŁŚŞŠŻŽİА-Я]"
_PARTICLE = r"(?:(?:v[ao]n|de[lnr]?|d[aiou]s?|l[ae]|te[nr]|al|el|bin)[ -]|d['’])"
_FAMILY = rf"{_PARTICLE}{{0,3}}{_CAPITAL}[\w'’-]++(?: {_PARTICLE}{{0,3}}{_CAPITAL}[^\W\dA-Z][\w'’-]*+){{0,2}}"
_DOTTED = rf"{_CAPITAL}\.(?: ?-?{_CAPITAL}\.){{0,3}}+"
_NAME = (
    rf"(?:{_FAMILY},? {_DOTTED}|{_DOTTED} ?{_FAMILY}"
    rf"|{_FAMILY},? {_CAPITAL}(?:-?{_CAPITAL}){{0,3}}(?=[,.;:]| [(&\d]| and| et ))"
    r"(?:,? (?:Jr|Sr|II+|\d(?:nd|rd|th))\b\.?)?"
)
_AUTHORS = re.compile(
    rf"{_NAME}(?:[,;] {_NAME})*+(?:[,;]? (?:and|&|…|\.\.\.|\. \. \.) {_NAME})*+(?:,? et al\b\.?)?"
)
_FULL_NAMES = re.compile(rf"{_FAMILY}(?:,| and| {_DOTTED}) ")
_NO_NAMES = re.compile(
    rf"\([^()]*\)|\b{_YEAR}[a-z]?\b|\bet\.? al\b\.?|\band others\b|\b(?:eds?|editors?)\."
    r"|…|\.(?: ?\.){2}|[—_]{2,}"
)
_QUOTED = re.compile(
    r"""“([^“]{4,}?)[,.]?”|(?<!\S)"((?:(?! "\w).){4,}?)[,.]?"(?!\w)"""
    r"""|(?<!\S)[‘']((?:(?! [‘']).){4,}?)[,.]?[’'](?=[,.]| in )"""
)
_SENTENCE_END = re.compile(
    r"(?<!\bvs)(?<!\bv)(?<!\b[A-Z]\.[A-Z])(?:(?<!\b[A-Z])\. |\. (?![a-z])|\.$)|(?<=[?!]) |$"
)
_END_OF_FULL_NAMES = re.compile(r"^\w+, \w\w+ [A-Z]\. (?!and )|(?<!\b[A-Z])\. |(?= \(\d{4})")
# What shows `Tom B. Brown, …` to be a full name, and not a family name with an initial.
_MORE_NAMES = re.compile(rf",? (?:and|&) | {_CAPITAL}\w+(?:,| and) {_CAPITAL}")
_LINKED_TITLE = re.compile(r"(?:\[|^\*\*)((?:[^\s\[\]*(]+ )+[^\s\[\]*(]+)(?:\]\([^\s]*\)|\*\*)")
_AUTHORS_AFTER_TITLE = re.compile(
    r"[\W_]*(?:(?:by|Authors?:) )?((?:(?!, [Pp]ublished)[^\d(.]|(?<=\b[A-Z])\.)+)"
)
# Physics and chemistry journals leave the title out, and a note may name only the author and the year.
_NO_TITLE = re.compile(
    rf"(?:[A-Z]\w*[.,]? ){{1,5}}(?:{_YEAR}[,;] ?)?\d+(?: ?\(\d+\))?[,:] ?\w+(?:[-–]\w+)?(?: \({_YEAR}\))?"
)
_AUTHOR_AND_YEAR = re.compile(
    rf"[“(]?{_CAPITAL}[\w'’-]+(?: et al\.?| (?:and|&) {_CAPITAL}[\w'’-]+|,|(?= \()),? \(?{_YEAR}[a-z]?\)?”?"
)
_WORDS_IN_A_ROW = re.compile(r"(?<!\w)[^\W\d]\w*+(?:[,:]? [^\W\d][\w'’-]*+){2}")
_GAP = re.compile(rf"(?<=[.;\d)]) (?={_CAPITAL})(?<!\b[A-Z]\. )")
_NICKNAME = re.compile(r"^(?:\w*[a-z][A-Z\d]\w*|[A-Z][A-Z\d-]+)(?::| [-–—]) ")
# A sentence about the work, whose years and names are not the work's.
_REMARK = re.compile(
    r"(?!.*(?:\bet al\b|\bby [A-Z]|ublished))[”\"]?(?::| [-–—]) (?:\w+ )?(?!and )[a-z]{2,} [a-z]"
)
# Markup leaves spaces before commas, and none around a year or an ampersand. Labels are no fields.
_MENDS = (
    (re.compile(r" (?=,)|(?<=\w) (?=\. [A-Z\d])|(?<=[A-Z]\.) (?=;)"), ""),
    (re.compile(rf"(?<=\.)(?=&|“|\(?{_YEAR}[a-z]?[.)][.A-Z“])|(?<=[. ]&)(?=\w)|(?<=\d{{4}}\)\.)(?=\w)"), " "),
    (re.compile("[‐‑]"), "-"),
    (re.compile(r"\b(?:Title|Journal|Year): "), ""),
)
_LINK_LABEL = re.compile(
    r"(?<=[^\[])\[{1,2}(?:[^\W\d]+|Google Scholar|PMC free article)\]{1,2}(?:\(>?\)\]?|(?=[ .]*(?:\[|$)))"
    r"|“(?i:(?:read|view|full|download) \w+)”"
)
_TITLE_START = re.compile(r"""[.,:)] (?:['‘"“])?|[“‘]|^['"]""")
_TITLE_END = re.compile(r"""[.,](?: |$)|(?<=[?!]) |[,.]?[”"]|['’](?=[,.])| \(\d{4}| [-–—] | by (?=[A-Z])|$""")

_PAGES = r"[A-Za-z]{0,3}\d+(?: ?[-–—]+ ?[A-Za-z]{0,3}\d+)?"
_LABELLED_PAGES = re.compile(rf"\b(?:pp?\.|pp|pages) ?({_PAGES})", re.I)
_LABELLED_VOLUME = re.compile(r"\bvol(?:\.|ume)? ?(\d+)", re.I)
_PLACE = re.compile(
    rf"(?<![\w.–-])(\d{{1,4}}) ?(?:\([^()]{{1,20}}\)|, no\. \d+)?(?: ?\({_YEAR}\))?"
    rf" ?[:, ] ?(?:pp?\. ?)?({_PAGES})\b"
)
_VENUE = re.compile(
    r"[\W_]*(?:(?:published )?in:? )?(.*?)(?=[ ,.;:]*(?:\(?\d|\bvol\b|\bpp?\.|\bpages\b|$))", re.I
)


def is_dated(text: str) -> bool:
    """Whether `text` has a year, a link or an identifier, as nearly every reference does."""
    return any(each.search(text) for each in (_ANY_YEAR, _LINK, *_IDS.values())) or "n.d." in text


def starts_with_authors(text: str) -> bool:
    return bool(_AUTHORS.match(text.lstrip()) or _FULL_NAMES.match(text.lstrip()))


def is_reference(text: str) -> bool:
    """Whether `text` opens as only a reference does: names and initials, a year or a stop, and a title."""
    named = _AUTHORS.match(text := text[:_LONGEST_OPENING].replace("*", ""))
    if not (named and _WORDS_IN_A_ROW.search(text, named.end())):
        return False
    follows = text[named.end() - 1 :]
    return bool(_YEAR_AFTER_AUTHORS.match(text, named.end()) or re.match(r".?[.:,] [“\"A-Z]", follows))


def run_together(text: str) -> list[str]:
    """The references in `text`, where it shows that there are several."""
    starts = [0]
    for gap in _GAP.finditer(text) if len(text) <= MAX_ENTRY_CHARS else ():
        rest = text[gap.end() :][:_LONGEST_OPENING]
        # `J. Chem` is like one name, so there must be several, or a year after it.
        named = _AUTHORS.match(rest)
        if named and (re.search(",| and | et al", named[0]) or _YEAR_AFTER_AUTHORS.match(rest, named.end())):
            first = text[starts[-1] : gap.start()][:_LONGEST_OPENING]
            if all(is_reference(part) and is_dated(part) for part in (first, rest)):
                starts.append(gap.end())
    return [text[start:end].strip() for start, end in pairwise([*starts, len(text)])]


class WrittenReference:
    def __init__(self, written: str) -> None:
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

    def around(self, title: str) -> Record | None:
        """The fields, if something like `title` is in the text and is taken for the title."""
        # Letters whose lower case is longer would shift the positions.
        text = self.text.replace("İ", "I").lower()
        found = title and partial_ratio_alignment(title.lower().strip(" .[]"), text, score_cutoff=85)
        if not found or len(title) > len(text):
            return None
        # The alignment may begin or end a few words off, and the title as cited may go on.
        starts = _either_side([0, *(each.end() for each in _TITLE_START.finditer(text))], found.dest_start)
        ends = _either_side([each.start() for each in _TITLE_END.finditer(self.text)], found.dest_end)
        likely = self._likely_title()
        spans = [*product(starts, ends), likely]
        start, end = max(spans, key=lambda span: ratio(text[slice(*span)], title.lower()))
        if self.text.endswith(": ", 0, start) and 0 < likely[0] < start < likely[1]:
            start = likely[0]
        return self._fields(start, end)

    def _likely_title(self) -> tuple[int, int]:
        text = self.text
        if _AUTHOR_AND_YEAR.fullmatch(text):
            return len(text), len(text)
        named = _AUTHORS.match(text)
        if named and not _MORE_NAMES.match(text, named.end()):
            start = named.end()
        elif stop := _END_OF_FULL_NAMES.search(text):
            start = stop.end()
        else:
            start = 0
        if year := _YEAR_AFTER_AUTHORS.match(text, start):
            start = year.end()
        after_a_comma = text.startswith(",", start) or (year and year[0].rstrip().endswith(","))
        start += len(text[start:]) - len(text[start:].lstrip(" .,:"))
        if named and _NO_TITLE.fullmatch(text, start):
            return start, start
        if (quoted := _QUOTED.search(text)) and (quoted.start() <= start or not (named or year)):
            return quoted.span(quoted.lastindex or 0)
        end = (_TITLE_END if after_a_comma else _SENTENCE_END).search(text, start)
        return start, end.start() if end else len(text)

    def _fields(self, start: int, end: int) -> Record:
        before, after = self.text[:start], _ACCESS.sub("", self.text[end:])
        before = _NICKNAME.sub("", before)
        if not before.strip('“"') and _REMARK.match(after):
            after = ""
        years = _ANY_YEAR.findall(before) or _BRACKETED_YEAR.findall(after)
        pages, volume = _LABELLED_PAGES.search(after), _LABELLED_VOLUME.search(after)
        # In `2019;12(3):45-9` and `12, 45 (2019)` alike, the year is no volume and no page.
        place = next((each for each in _places(after) if not _is_year(each[1])), None)
        if place and _is_year(place[2]) and not years:
            place = place if len(_ANY_YEAR.findall(after)) > 1 or ":" in place[0] else None
        unplaced = after.replace(pages[0] if pages else place[0] if place else "", "")
        years = years or _ANY_YEAR.findall(unplaced)[-1:]
        byline = _NO_NAMES.sub("", before).strip(" ,;:“”\"‘'()").replace(" & ", " and ").rstrip(" .,")
        after = re.sub(r"^\W*published in \d{4}(?= by )", "", after)
        trailing = not byline and _AUTHORS_AFTER_TITLE.match(after)
        if trailing and re.search(r"\bet al\b|\bby |Authors?:|\w(?:,| and| &) [A-Z]", trailing[0]):
            byline, after = _NO_NAMES.sub("", trailing[1]).strip(" ,;-–—"), after[trailing.end() :]
        if re.fullmatch(r"\S+ (?:and|&) \S+", byline):
            byline = re.sub(" .* ", ";", byline)
        venue = _VENUE.match(after)
        fields = {
            "title": self.text[start:end].strip(),
            "authors": [name for name in split_authors(byline) if name],
            "year": years and int(years[0]),
            "venue": venue and venue[1],
            "volume": volume[1] if volume else place and place[1],
            "pages": pages[1] if pages else place and place[2],
        }
        return {name: value for name, value in fields.items() if value} | self._ids


def _as_quotation(marked: re.Match[str]) -> str:
    """A link's words, or the bold ones that an entry opens with, are its title unless they are names."""
    return marked[0] if _AUTHORS.match(marked[1]) or "et al" in marked[1] else f"“{marked[1]}”"


def _either_side(positions: list[int], at: int) -> list[int]:
    after = bisect(positions, at)
    return positions[max(after - 1, 0) : after + 1]


def _places(text: str) -> list[re.Match[str]]:
    starts = (each.start() for each in re.finditer(r"\b\d", text))
    return [found for start in starts if (found := _PLACE.match(text, start))]


def _is_year(text: str) -> bool:
    return re.fullmatch(_YEAR, text) is not None
