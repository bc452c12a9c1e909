"""What a written reference has after its title: the venue, year, volume and pages."""

import re

from sourcefold.bibliography.file_format import Record

YEAR = r"(?:1[6-9]|20)\d\d"
ANY_YEAR = re.compile(rf"(?<![\w:–-])({YEAR})[a-z]?(?![\w–]|-\d{{3}})")

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?|spring|summer|fall|autumn|winter)\b\.?"
)
_DAYS = r"\d\d?(?: ?[-–] ?\d\d?)?"
# Numbers that are no volume and no page, and dates that are not the work's.
_NOT_DETAILS = re.compile(
    r"\b(?:accessed|retrieved|archived|epub|available (?:at|from|online))\b[^.\]]*"
    r"|\bcited by\b.*|\bcited\b[^.\]]*"
    r"|\b(?:is[bs]n|oclc|s2cid|bibcode|jstor|arxiv(?=:))\b:? ?\S*"
    rf"|(?<![\w-])(?:{_DAYS} )?{_MONTH}(?:[-–/]{_MONTH})?(?: {_DAYS})?,?(?= {YEAR})"
    rf"|(?<=\d{{4}}),? {_MONTH}(?:[-–/]{_MONTH})?(?: {_DAYS})?(?=[;:,).]|$)|(?<=\d{{4}})-\d\d-\d\d\b"
    r"|\b(?:suppl(?:ement)?|pt|part|chap(?:ter)?|ch)\b\.? ?\d+\b",
    re.I,
)
_PAGES = r"[A-Za-z]{0,3}\d+[A-Za-z]?(?: ?[-–—]+ ?[A-Za-z]{0,3}\d+)?"
_LABELLED_PAGES = re.compile(rf"\b(?:pp?\.|pp|pages?) ?({_PAGES})", re.I)
_LABELLED_VOLUME = re.compile(r"\bvol(?:\.|ume)? ?(\d+)", re.I)
_ISSUE = re.compile(
    r"(?:\b(?:no\.|issue|number) ?|(?<=\d)\.(?=\d+ ,))(\d+)|(?<=\d)(?: ?\(([^()]{0,30})\))+", re.I
)
_NUMBERS = re.compile(
    rf"(?<![\w.'’§#–-])(?:(?P<range>\d+ ?[-–—]+ ?\d+)\b(?![:,] ?\d+[-–])"
    r"|(?P<volume>\d{1,4})(?:[A-Z]|[-–]\d+)?"
    rf"(?:(?:[, ]+\d{{1,4}}(?:[-–]\d+)?(?=,))?[ ,:.]*[ ,:](?P<pages>{_PAGES})\b"
    r"|(?=[ ,:]*(?:\.(?!\d)|$|pp?\.))))"
)
_VENUE = re.compile(
    r"[\W_]*(?:(?:published )?in:? )?(.*?)(?=[ ,.;:]*(?:\(?(?<![\w-])\d+\b(?! (?!Jan)[A-Z]\w+ ?[\w ])"
    r"|\bvol(?:ume)?\b|\bpp?\.|\bpages\b|$))",
    re.I,
)


def details_in(text: str, year: int | None) -> Record:
    """`year` is the one before the title, if there is one."""
    text = _NOT_DETAILS.sub("", text)
    venue, pages, volume = _VENUE.match(text), _LABELLED_PAGES.search(text), _LABELLED_VOLUME.search(text)
    if year:
        # The ACM's style repeats the year after the issue: `12, 3 (2019), 45-59`.
        text = re.sub(rf"(?<=\d), ([\d–-]+) \({year}\)", r"(\1)", text)
    elif dated := _year_in(text):
        year, text = int(dated[1]), f"{text[: dated.start()]},{text[dated.end() :]}"
    text = re.sub(rf"\((?:,|{YEAR})\)|\b{year}\b(?! ?[-–])|;", ",", text)
    issue = _ISSUE.search(text)
    numbers = _NUMBERS.search(_ISSUE.sub(",", text.replace(pages[0], "") if pages else text))
    unlabelled = numbers.groupdict() if numbers else {}
    return {
        "year": year,
        "venue": venue and venue[1],
        "volume": volume[1] if volume else unlabelled.get("volume"),
        "issue": issue and (issue[1] or issue[2]),
        "pages": pages[1] if pages else unlabelled.get("pages") or unlabelled.get("range"),
    }


def _year_in(text: str) -> re.Match[str] | None:
    """A page, an issue or a part of the venue's name may look like a year too."""

    def likelihood(found: re.Match[str]) -> tuple[int, int]:
        before, after = text[: found.start()][-10:], text[found.end() :][:10]
        if re.search(r"(?:\bpp?\. ?|\d: |\d\()$", before):
            return 0, found.start()
        opens_numbers = re.match(r"\)?[;,:]? ?\d", after) and not re.search(r"\d[, ]+$", before)
        closes_numbers = re.search(r"\d[., ]+\($", before)
        return 2 if opens_numbers or closes_numbers else 1, found.start()

    return max(ANY_YEAR.finditer(text), key=likelihood, default=None)
