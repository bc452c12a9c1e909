"""A document's headings, for a program and for a prompt."""

from bisect import bisect_right

from sourcefold.evidence.document import Document
from sourcefold.evidence.layout import named
from sourcefold.evidence.tokens import fits
from sourcefold.model.navigation import Section

MOST_SECTIONS = 5000

_TITLE = 80


def sections(document: Document) -> tuple[Section, ...]:
    return tuple(
        Section(
            title=each.title,
            level=each.level,
            page=page.number if (page := document.page_at(each.start)) else None,
            characters=each.end - each.start,
        )
        for each in document.selected_headings()[:MOST_SECTIONS]
    )


def outline_lines(document: Document, tokens: int) -> list[str]:
    """As much of the outline as fits in `tokens`. The deepest headings are the first to go."""
    every, total = sections(document), len(document.selected_headings())
    by_depth = sorted(range(len(every)), key=lambda at: every[at].level)

    def lines(count: int) -> list[str]:
        some = f"{count:,} of {total:,} headings, " if count < total else ""
        return [
            f"Outline ({some}sizes in characters):",
            *(_line(every[at]) for at in sorted(by_depth[:count])),
        ]

    counts = range(1, min(len(every), tokens) + 1)
    count = bisect_right(counts, False, key=lambda count: not fits("\n".join(["", *lines(count)]), tokens))
    return lines(count) if count else []


def _line(section: Section) -> str:
    page = f"PDF page {section.page} | " if section.page else ""
    return f"§ {'#' * section.level} {named(section.title, _TITLE)} | {page}{section.characters}"
