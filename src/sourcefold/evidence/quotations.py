"""An answer's citations and quotations, checked against the works that it was written from."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from sourcefold.evidence.citations import Reference, References
from sourcefold.evidence.wording import Wording, parts_of
from sourcefold.model import UsageError, Work
from sourcefold.text.cleaning import shorten, tidy, visible, words

# Fewer words in quotation marks are a term or irony, unless a citation follows at once.
_FEWEST_WORDS = 4

_FENCED = re.compile(r"^[ \t]*+(```|~~~).*?(?:^[ \t]*+\1|\Z)", re.M | re.S)
_INSIDE = r"(?:(?!\n\s*\n)[^{}]){{1,3000}}+"
_QUOTED = re.compile(
    r"(?P<block>(?:^[ \t]*+>.*+\n?)++)"
    r"|`[^`\n]*+`|\]\([^()\n]*+\)|<[a-z][^<>\n]*+>"
    rf'|(?<![A-Za-z0-9])"(?=\S)({_INSIDE.format(chr(34))})"'
    rf"|“({_INSIDE.format('“”')})”|„({_INSIDE.format('„“”')})[“”]|«({_INSIDE.format('«»')})»"
    rf"|「({_INSIDE.format('「」')})」|『({_INSIDE.format('『』')})』"
    r"|(?<![\w'’])['‘](?=[^\W\d])((?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,1000}+)['’]",
    re.M,
)
_OPENS_WITH_A_MARK = re.compile(r"[\s>*_]*+[\"“„«「『]")
_CALLOUT = re.compile(r"[\s>]*+(?:\[!|\*\*[^*\n]{1,30}(?::\*\*|\*\*:)|(?:note|tip|warning|tl;dr):)", re.I)
_ATTRIBUTION = re.compile(r"^[ \t>*_]*+(?:[—–―]|--|sources?:).*", re.M | re.I)
_SENTENCE_END = re.compile(r"""[.!?]["”’*_)]*+\s++(?![a-z\[(【\d])|[。！？](?![”」』]?\s*[\[【])|\n""")
_PARAGRAPH_END = re.compile(r"\n[ \t]*+(?:\n|[-*+•#|]|\d+[.)] )")
_NO_WORDS = re.compile(r"[^\w\n]*+(?:(?:and|see|source|id|ref)\b[^\w\n]*+)?", re.I)
_INTRODUCTION = re.compile(r"[:：][*_]*\s*\Z")


class Problem(Struct, frozen=True, kw_only=True):
    """Something in an answer that the results do not bear out."""

    kind: Literal["unknown_id", "misquotation"]
    id: str
    """The id that does not exist, or that of the work to which the quotation is ascribed."""
    quotation: str | None = None
    found_in: str | None = None
    """The id of another result that does hold the quotation."""
    message: str

    def __str__(self) -> str:
        return self.message


class _Quotation(NamedTuple):
    start: int
    text: str
    cited: list[Reference]


def check_answer(answer: str, works: Sequence[Work]) -> list[Problem]:
    """Cited ids that do not exist and quotations that the cited work does not hold, in reading order."""
    if not isinstance(answer, str):
        raise UsageError(f"the answer to check must be a string, not {type(answer).__name__}")
    text = _FENCED.sub("", visible(answer).replace("\r\n", "\n"))
    references = list(References(works).within(text))
    problems = [
        (
            each.start,
            Problem(kind="unknown_id", id=each.written, message=f"no result has the id {each.written}"),
        )
        for each in references
        if each.work is None
    ]
    wordings = {work.id: Wording(work) for work in works}
    for quotation in _Answer(text, references).quotations():
        parts = parts_of(quotation.text)
        cited = [each.work for each in quotation.cited if each.work]
        if parts and cited and not any(wordings[work.id].holds(parts) for work in cited):
            elsewhere = next((name for name, wording in wordings.items() if wording.holds(parts)), None)
            problems.append((quotation.start, _misquotation(quotation.text, cited[0], elsewhere)))
    return list(dict.fromkeys(problem for _, problem in sorted(problems, key=lambda pair: pair[0])))


def _misquotation(text: str, work: Work, elsewhere: str | None) -> Problem:
    text = tidy(text.replace("\n>", " "))
    searched = "text" if work.text else "title or snippet"
    message = f'"{shorten(text, 80, "…")}" is not in the {searched} of {work.id}'
    if elsewhere:
        message += f", but in {elsewhere}"
    return Problem(kind="misquotation", id=work.id, quotation=text, found_in=elsewhere, message=message)


class _Answer:
    """Tells which citations each quotation belongs to."""

    def __init__(self, text: str, references: list[Reference]) -> None:
        self._text = text
        self._references = references
        self._starts = [each.start for each in references]
        self._sentences = [0, *(found.end() for found in _SENTENCE_END.finditer(text)), len(text)]
        self._paragraphs = [0, *(found.start() for found in _PARAGRAPH_END.finditer(text)), len(text)]

    def quotations(self) -> Iterator[_Quotation]:
        for found in _QUOTED.finditer(self._text):
            if not found["block"]:
                yield from self._inline(found, [])
            elif _OPENS_WITH_A_MARK.match(found[0]) or _CALLOUT.match(found[0]):
                at = found.start()
                while inner := _QUOTED.search(self._text, at + 1, found.end()):
                    at = inner.start() if inner["block"] else inner.end() - 1
                    if not inner["block"]:
                        yield from self._inline(inner, self._around_block(*found.span()))
            else:
                yield self._block(*found.span())

    def _inline(self, found: re.Match[str], otherwise: list[Reference]) -> Iterator[_Quotation]:
        if not found.lastindex:
            return
        start, end = found.span(found.lastindex)
        text = self._without_references(start, end)
        cited = self._adjoining(end) or self._between(start, end)
        if not cited and len(words(text)) >= _FEWEST_WORDS:
            sentence = self._span(self._sentences, start, end)
            cited = self._nearest(start, end, *sentence) or otherwise
            cited = cited or self._nearest(start, end, *self._span(self._paragraphs, start, end))
        yield _Quotation(start, text, cited)

    def _block(self, start: int, end: int) -> _Quotation:
        attribution = _ATTRIBUTION.search(self._text, start, end)
        text = self._without_references(start, attribution.start() if attribution else end)
        return _Quotation(
            start, re.sub(r"^[ \t>]+", ">", text, flags=re.M)[1:], self._around_block(start, end)
        )

    def _around_block(self, start: int, end: int) -> list[Reference]:
        """The citations in a block quotation, else under it, else in the line that introduces it."""
        below = end + len(self._text[end : end + 9]) - len(self._text[end : end + 9].lstrip())
        attribution = _ATTRIBUTION.match(self._text, below)
        cited = self._between(start, attribution.end() if attribution else end)
        if not cited and (introduction := _INTRODUCTION.search(self._text, max(start - 9, 0), start)):
            cited = self._between(self._text.rfind("\n", 0, introduction.start()) + 1, start)
        return cited or self._adjoining(below)

    def _adjoining(self, at: int) -> list[Reference]:
        """The citations that follow `at` with no words between."""
        cited: list[Reference] = []
        for index in range(bisect_left(self._starts, at), len(self._starts)):
            each = self._references[index]
            if each.start > at and not _NO_WORDS.fullmatch(self._text, at, each.start):
                break
            cited.append(each)
            at = each.end
        return cited

    def _nearest(self, start: int, end: int, first: int, last: int) -> list[Reference]:
        """The groups of citations on either side of a quotation, between `first` and `last`."""
        after = self._between(end, last)[:1]
        cited = self._adjoining(after[0].start) if after else []
        edge = None
        for each in reversed(self._between(first, start)):
            if edge is not None and each.end < edge and not _NO_WORDS.fullmatch(self._text, each.end, edge):
                break
            cited.append(each)
            edge = each.start
        return cited

    def _between(self, start: int, end: int) -> list[Reference]:
        return self._references[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def _without_references(self, start: int, end: int) -> str:
        parts = []
        for each in self._between(start, end):
            parts.append(self._text[start : each.start])
            start = each.end
        return "…".join([*parts, self._text[start:end]]).rstrip("… \n")

    @staticmethod
    def _span(boundaries: list[int], start: int, end: int) -> tuple[int, int]:
        return boundaries[bisect_left(boundaries, start + 1) - 1], boundaries[bisect_left(boundaries, end)]
