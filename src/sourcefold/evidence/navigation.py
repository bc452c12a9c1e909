"""What a reader asked of a page: a section or PDF pages, and of those the text, the outline or passages."""

import re
from collections.abc import Iterable
from itertools import islice

from msgspec.structs import replace

from sourcefold.evidence.document import Document
from sourcefold.evidence.explaining import counted
from sourcefold.evidence.layout import GAP, GUIDE, brief_heading, frame, heading
from sourcefold.evidence.outline import outline_lines, sections
from sourcefold.evidence.packing import Packer, Wording, check_budget, too_small
from sourcefold.evidence.paging import pages
from sourcefold.evidence.selection import page_spans, section_spans
from sourcefold.evidence.tokens import estimate_tokens
from sourcefold.model import Page, UsageError, Work, unknown_name
from sourcefold.model.navigation import Navigation
from sourcefold.query.arguments import MAX_QUERY_CHARS
from sourcefold.text.cleaning import shorten
from sourcefold.text.markdown import without_links

DEFAULT_BUDGET = 4000

_NOTE = 160
# A question excludes nothing: it asks about `-Wall` or `NOT NULL`.
_EXCLUSION = re.compile(r"(?<![^\s(])(?:-(?=[^\W\d])|NOT )")
# The first of several pages gives this share of its room to the outline, where that is worth having.
_OUTLINE_SHARE, _SMALLEST_OUTLINE = 0.15, 60


def checked(asked: Navigation) -> Navigation:
    """Without what is blank. Raises what can be told before anything is fetched."""
    if unknown := asked.keys() - Navigation.__optional_keys__:
        raise UsageError(unknown_name("argument", min(unknown), Navigation.__optional_keys__))
    given = asked.copy()
    if isinstance(numbers := given.get("pages"), Iterable) and not isinstance(numbers, str):
        given["pages"] = ",".join(map(str, islice(numbers, MAX_QUERY_CHARS)))
    for name in ("section", "pages", "question"):
        text = "" if given.get(name) is None else str(given[name]).strip()
        if len(text) > MAX_QUERY_CHARS:
            raise UsageError(f"{name} may have at most {MAX_QUERY_CHARS:,} characters")
        given[name] = text
    if given.get("budget") is not None:
        check_budget(given["budget"])
    if type(page := given.get("page")) is not int and page is not None:
        raise UsageError(f"page must be a whole number, not {page!r}")
    if given["section"] and given["pages"]:
        raise UsageError("give a section or pages, not both")
    views = {
        "a question": given["question"],
        "outline": given.get("outline"),
        "a page": page not in (None, 1),
    }
    if len(wanted := [name for name, value in views.items() if value]) > 1:
        raise UsageError(f"give {wanted[0]} or {wanted[1]}, not both; to get more, raise the budget")
    return given


def wants_block(asked: Navigation) -> bool:
    return (
        bool(asked.get("question") or asked.get("outline") or asked.get("budget"))
        or asked.get("page") is not None
    )


def navigate(page: Page, asked: Navigation) -> Page:
    """`page` with its outline, and the text that was asked for. `asked` is `checked`."""
    text, shortfall = page.text, ""
    if page.truncated:
        text, _, shortfall = text.rpartition("\n")
    if is_block := wants_block(asked):
        document = Document.for_prompt(text, links=bool(asked.get("links")))
    else:
        document = Document(without_links(text) if asked.get("links") is False else text)
    try:
        if section := asked.get("section"):
            document.selected = section_spans(document, section)
        elif numbers := asked.get("pages"):
            document.selected = page_spans(document, str(numbers))
    except UsageError as error:
        raise UsageError(f"{error} {shortfall}".strip()) from None
    if is_block:
        work = replace(page.work or Work(id="w", title=page.title, url=page.url), text_error=None)
        text = _block(work, document, asked, shorten(shortfall, _NOTE, GAP))
    elif section or asked.get("pages"):
        text = f"{document.selected_text()}\n\n{shortfall}".rstrip()
    else:
        text = f"{document.text}\n{shortfall}" if shortfall else document.text
    return replace(page, text=text, outline=sections(document))


def _block(work: Work, document: Document, asked: Navigation, shortfall: str) -> str:
    budget = asked.get("budget") or DEFAULT_BUDGET
    shortfalls = [shortfall, "[Incomplete]"] if shortfall else [""]
    if question := asked.get("question"):
        return _passages(work, document, question, budget, shortfalls)
    if asked.get("outline"):
        facts = [counted(len(document.selected_headings()), "heading") + "."]
        facts += [f"PDF pages 1 to {document.pages[-1].number}."] if document.pages else []
        return _outline(work, document, budget, [" ".join([*facts, each]) for each in shortfalls])
    return _page(work, document, 1 if (number := asked.get("page")) is None else number, budget, shortfalls)


def _passages(work: Work, document: Document, question: str, budget: int, shortfalls: list[str]) -> str:
    packer = Packer(
        [work], [document], [_EXCLUSION.sub("", question)], budget, estimate_tokens, by_stems=True
    )
    place = "the text" if document.selected == [(0, len(document.text))] else "this part of the text"
    missing = shorten(", ".join(packer.passages.missing), _NOTE, GAP)
    absent = f"Not in {place}: {missing}." if missing else ""
    if not packer.passages.has_matches:
        nothing = "No passage matches the question."
        advice = f"{nothing} {absent} Try the document's own words, or read it without a question."
        return _outline(work, document, budget, [f"{advice} {shortfalls[0]}", f"{nothing} {shortfalls[-1]}"])
    notes = [f"{absent} {shortfalls[0]}", shortfalls[-1]]
    return packer.filled([*(Wording(GUIDE, note) for note in notes), Wording("", notes[-1])])


def _outline(work: Work, document: Document, budget: int, notes: list[str]) -> str:
    guide, head, note, room = _fitted(work, budget, notes)
    return frame(guide, ["\n".join([head, *outline_lines(document, room)])], note)


def _page(work: Work, document: Document, number: int, budget: int, shortfalls: list[str]) -> str:
    longest = f"Page {len(document.text)} of {len(document.text)}."
    guide, head, note, room = _fitted(work, budget, [f"{each} {longest}" for each in shortfalls])
    outline: list[str] = []
    every = pages(document, room, room)
    parts = list(islice(every, 2))
    if (
        len(parts) > 1
        and (share := int(room * _OUTLINE_SHARE)) >= _SMALLEST_OUTLINE
        and len(document.selected_headings()) > 1
    ):
        outline = outline_lines(document, share)
        parts, every = [], pages(document, room - estimate_tokens("\n".join(["", *outline])), room)
    parts = [*parts, *every] or [[]]
    if not 1 <= number <= len(parts):
        advice = "; for a page of the PDF, give `pages`" if document.pages else ""
        raise UsageError(
            f"there is no page {number}: at this budget the pages run from 1 to {len(parts)}{advice}"
        )
    lines = [head, *parts[number - 1], *(outline if number == 1 else ())]
    return frame(guide, ["\n".join(lines)], f"{note.removesuffix(longest)}Page {number} of {len(parts)}.")


def _fitted(work: Work, budget: int, notes: list[str]) -> tuple[str, str, str, int]:
    """The fullest guide, heading and note that leave a third of the budget, and the room that they leave."""
    full = heading(work, budget, budget // 8)
    for guide, head, note in (
        *((guide, full, note) for note in notes for guide in (GUIDE, "")),
        ("", brief_heading(work), notes[-1]),
        ("", brief_heading(work, len(GAP)), notes[-1]),
    ):
        room = budget - estimate_tokens(frame(guide, [head], note))
        if room >= max(budget // 3, 10):
            return guide, head, note, room
    raise too_small(budget)
