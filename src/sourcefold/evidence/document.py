"""A text with its sections and PDF pages, and the part of it that a reader asked for."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

from sourcefold.text.cleaning import shorten, tidy, visible
from sourcefold.text.markdown import PAGE_LINE, Block, blocks, heading_title, without_links

type Span = tuple[int, int]

_LONGEST_TITLE = 200


@dataclass(eq=False, slots=True)
class Heading:
    title: str
    level: int
    start: int
    end: int
    """That of its section, with the subsections."""
    parent: Heading | None

    def path(self) -> list[Heading]:
        return [*(self.parent.path() if self.parent else ()), self]


class PdfPage(NamedTuple):
    number: int
    label: str | None
    start: int


class Document:
    def __init__(self, text: str) -> None:
        self.text = text
        self.selected: list[Span] = [(0, len(text))]
        """In reading order. They start and end between blocks."""
        self.headings: list[Heading] = []
        self.pages: list[PdfPage] = []
        self._blocks: list[Block] = []
        self._introducing: set[int] = set()
        self._read()

    @classmethod
    def for_prompt(cls, text: str, *, links: bool) -> Self:
        text = visible(text).strip()
        return cls(text if links else without_links(text))

    def _read(self) -> None:
        text, is_pdf = self.text, PAGE_LINE.match(self.text)
        for block in blocks(text):
            kind, start, end = block
            if kind == "heading":
                self._add_heading(text[start:end], start)
            elif kind == "page" and is_pdf and (line := PAGE_LINE.match(text, start)):
                self.pages.append(PdfPage(int(line["number"]), line["label"], start))
            elif self.headings and text[start:end].strip():
                self._introducing.update(each.start for each in self.headings[-1].path())
            self._blocks.append(block if is_pdf or kind != "page" else Block("prose", start, end))

    def _add_heading(self, line: str, start: int) -> None:
        level = len(line) - len(line.lstrip("#"))
        parent = self.headings[-1] if self.headings else None
        while parent and parent.level >= level:
            parent.end, parent = start, parent.parent
        title = shorten(tidy(heading_title(line)), _LONGEST_TITLE, "…")
        self.headings.append(Heading(title, level, start, len(self.text), parent))

    def is_title(self, heading: Heading) -> bool:
        return heading is self.headings[0] and heading.level == 1 and heading.end == len(self.text)

    def introduces(self, start: int) -> bool:
        """Whether the heading at `start` has text in its section, and not just further headings."""
        return start in self._introducing

    def block_at(self, at: int) -> Block:
        return self._blocks[bisect_right(self._blocks, at, key=lambda block: block.start) - 1]

    def blocks_within(self, start: int, end: int) -> Iterator[Block]:
        """The blocks that overlap the span, cut to it."""
        first = bisect_right(self._blocks, start, key=lambda block: block.end)
        for at in range(first, bisect_left(self._blocks, end, key=lambda block: block.start)):
            block = self._blocks[at]
            yield Block(block.kind, max(block.start, start), min(block.end, end))

    def frame_of(self, block: Block) -> list[Span]:
        """What a part of `block` needs to be understood: a table's header, or the fences of code."""
        kind, start, end = block

        def line_end(at: int) -> int:
            return found if (found := self.text.find("\n", at, end)) >= 0 else end

        if kind == "table":
            return [(start, line_end(line_end(start) + 1))]
        if kind == "code":
            last = self.text.rfind("\n", start, end) + 1
            is_closed = last and not self.text[last:end].strip(" \t\r>`~")
            return [(start, line_end(start)), *([(last, end)] if is_closed else [])]
        return []

    def heading_at(self, at: int) -> Heading | None:
        """That of the innermost section that holds `at` and began before it."""
        after = bisect_left(self.headings, at, key=lambda heading: heading.start)
        heading = self.headings[after - 1] if after else None
        while heading and heading.end <= at:
            heading = heading.parent
        return heading

    def page_at(self, at: int) -> PdfPage | None:
        return (
            self.pages[bisect_right(self.pages, at, key=lambda page: page.start) - 1] if self.pages else None
        )

    def selected_headings(self) -> list[Heading]:
        def position(at: int) -> int:
            return bisect_left(self.headings, at, key=lambda heading: heading.start)

        return [
            each for start, end in self.selected for each in self.headings[position(start) : position(end)]
        ]

    def selected_text(self) -> str:
        """A part that starts within a PDF page gets that page's line."""
        parts = []
        for start, end in self.selected:
            page = self.page_at(start)
            line = (
                f"{self.text[page.start : self.block_at(page.start).end]}\n"
                if page and page.start < start
                else ""
            )
            # The next page may begin just before the next section does.
            last = self.page_at(end - 1)
            if last and last.start > start and not self.text[self.block_at(last.start).end : end].strip():
                end = last.start
            parts.append(line + self.text[start:end].rstrip())
        return "\n\n".join(parts)
