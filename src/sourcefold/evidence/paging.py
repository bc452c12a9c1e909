"""A document in pages that each fit a number of tokens."""

import re
from collections.abc import Iterator

from sourcefold.evidence.document import Document
from sourcefold.evidence.excerpts import Excerpts
from sourcefold.evidence.layout import GAP
from sourcefold.evidence.tokens import estimate_tokens, fits

_LAST_BREAKS = [re.compile(rf".*{end}", re.S) for end in (r"\n", r"(?:[.!?](?=\s)|[。！？])", r"\s")]
# In less, a repeated header could leave no room for the text.
_ROOM_FOR_PLACES = 48
# Aiming just short of the room saves most second attempts.
_AIM = 0.97


def pages(document: Document, first_room: int, room: int) -> Iterator[list[str]]:
    """The lines of each page. Together they hold all of the selected text."""
    excerpts = Excerpts(document, first_room // 4 if first_room >= _ROOM_FOR_PLACES else 0)
    page: list[str] = []
    left, length = first_room, first_room * 4
    for start, last in document.selected:
        while start < last:
            end = last if start + length >= last else _cut(document, start, length, room)
            lines = [*([GAP] if page else []), *excerpts.lines([(start, end)], mark_ends=False)]
            cost = estimate_tokens("\n".join(["", *lines]))
            size = end - start
            if cost > left and not page:
                length = max(1, int(size * left * _AIM / (cost + 1)))
                continue
            if cost <= left:
                page, left, start = page + lines, left - cost, end
            # The next selected part shares this page only if all of it fits.
            if page and (start < last or cost > room):
                yield page
                page, left = [], room
            length = min(room * 8, max(room, int(size * room * _AIM / (cost + 1))))
    if page:
        yield page


def _cut(document: Document, start: int, length: int, room: int) -> int:
    """Where to end a page of at most `length` characters."""
    text, end = document.text, start + length
    block = document.block_at(end)
    is_whole = block.kind in ("code", "formula") and fits(text[block.start : block.end], room * 3 // 4)
    if block.start > start and (is_whole or block.kind in ("heading", "page")):
        end = block.start
    elif block.kind != "prose" and (line_end := text.rfind("\n", start + 1, end)) > 0:
        end = line_end + 1
    else:
        breaks = (pattern.match(text, start + length * 3 // 4, end) for pattern in _LAST_BREAKS)
        end = next((found.end() for found in breaks if found), end)
    # A heading goes with what follows it.
    before = document.block_at(start + max(len(text[start:end].rstrip()) - 1, 0))
    return before.start if before.kind == "heading" and before.start > start + length // 2 else end
