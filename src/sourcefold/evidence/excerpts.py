"""Parts of a document as quoted lines, under lines that say where they stand."""

from collections.abc import Iterable
from functools import cache

from sourcefold.evidence.document import Document, Heading, PdfPage, Span
from sourcefold.evidence.layout import GAP, defused, named, quoted
from sourcefold.evidence.tokens import fits
from sourcefold.text.markdown import Block

# Up to so many characters of headings between two passages are shown, rather than marked as a gap.
_SHORT_GAP = 300
_TITLE, _SHORT_TITLE, _LABEL = 80, 24, 12
_LEVELS = 3


class Excerpts:
    def __init__(self, document: Document, allowance: int) -> None:
        """A place, or a table's header, is left out if it takes more than `allowance` tokens."""
        self._document = document
        self._allowance = allowance
        self._place = cache(self._place_line)
        self._frame = cache(self._affordable_frame)

    def lines(self, spans: Iterable[Span], *, mark_ends: bool = True) -> list[str]:
        """The spans in reading order, joined where they touch, with a mark for each gap."""
        document = self._document
        first, last = document.selected[0][0], document.selected[-1][1]
        joined = self._joined(spans)
        if mark_ends and self._adjoin(first, joined[0][0]):
            joined[0][0] = first
        lines = [GAP] if mark_ends and joined[0][0] > first else []
        last_shown: int | None = None
        for start, end in joined:
            is_new = True
            for kind, part_start, part_end in document.blocks_within(start, end):
                if kind == "page":
                    is_new = True
                elif own := quoted(document.text[part_start:part_end], with_blanks=kind == "code"):
                    lines += [*(self._new_place(part_start, last_shown) if is_new else ()), *own]
                    is_new, last_shown = False, part_start
            lines.append(GAP)
        return lines if mark_ends and not self._adjoin(joined[-1][1], last, ("page",)) else lines[:-1]

    def _new_place(self, at: int, last_shown: int | None) -> list[str]:
        """The line for the text at `at`, unless the text before it stands in the same place."""
        document = self._document
        here = self._place(document.heading_at(at), document.page_at(at))
        if last_shown is not None and here == self._place(
            document.heading_at(last_shown + 1), document.page_at(last_shown)
        ):
            return []
        return [here] if here else []

    def _joined(self, spans: Iterable[Span]) -> list[list[int]]:
        framed = set(spans)
        for start, end in [*framed]:
            if start < end:
                framed.update(*(self._frame(self._document.block_at(at)) for at in (start, end - 1)))
        joined: list[list[int]] = []
        for start, end in sorted(framed):
            if joined and self._adjoin(joined[-1][1], start):
                joined[-1][1] = max(joined[-1][1], end)
            else:
                joined.append([start, end])
        return joined

    def _adjoin(self, end: int, start: int, bridged: tuple[str, ...] = ("page", "heading")) -> bool:
        if start - end > _SHORT_GAP:
            return False
        text = self._document.text
        between = self._document.blocks_within(end, start) if end < start else ()
        return all(kind in bridged or not text[first:last].strip() for kind, first, last in between)

    def _affordable_frame(self, block: Block) -> list[Span]:
        spans = self._document.frame_of(block)
        lines = [line for start, end in spans for line in quoted(self._document.text[start:end])]
        return spans if fits("\n".join(lines), self._allowance) else []

    def _place_line(self, heading: Heading | None, page: PdfPage | None) -> str:
        path = heading.path() if heading else []
        if path and self._document.is_title(path[0]):
            path = path[1:]
        number = printed = f"PDF page {page.number}" if page else ""
        if page and page.label and page.label != str(page.number):
            printed += f" (printed {named(page.label, _LABEL)})"
        for section, where in (
            (" > ".join(named(each.title, _TITLE) for each in path[-_LEVELS:]), printed),
            ("".join(named(each.title, _TITLE) for each in path[-1:]), printed),
            ("".join(named(each.title, _SHORT_TITLE) for each in path[-1:]), number),
            ("", number),
        ):
            line = " | ".join(filter(None, (section, where)))
            if line and fits(line := defused(f"§ {line}"), self._allowance):
                return line
        return ""
