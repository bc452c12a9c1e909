"""Several blocks within one budget."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from sourcefold.evidence.layout import GAP, defused
from sourcefold.evidence.navigation import navigate
from sourcefold.evidence.tokens import estimate_tokens, fits
from sourcefold.model import Page, UsageError
from sourcefold.model.navigation import Navigation
from sourcefold.text.cleaning import shorten

_LEAST_FOR_EACH = 200
_NAME_CHARS, _NAME_TOKENS = 60, 40
_PAGING_TOKENS = 20
_HAS_MORE_PAGES = re.compile(r"Page 1 of (?!1\.)\d+\.\n</\w+>\Z")


class Part(NamedTuple):
    name: str
    size: int
    """Any measure by which the smaller parts can be told."""
    write: Callable[[int], str]
    """Takes the budget."""


def check_shares(count: int, what: str, budget: int) -> None:
    if budget < (least := _LEAST_FOR_EACH * count):
        raise UsageError(f"{count} {what} need a budget of at least {least}")


def joined(label: str, parts: Sequence[Part], budget: int) -> str:
    """Each part gets an equal share of what is left, so a small one leaves more to the rest."""
    blocks: dict[int, str] = {}
    for at in sorted(range(len(parts)), key=lambda at: parts[at].size):
        heading = f"{label} {at + 1}: {_line(shorten(parts[at].name, _NAME_CHARS, GAP), _NAME_TOKENS)}\n"
        share = budget // (len(parts) - len(blocks)) - estimate_tokens(heading) - 2
        blocks[at] = f"{heading}{parts[at].write(share).strip()}\n"
        budget -= estimate_tokens(blocks[at]) + 1
    return "\n".join(blocks[at] for at in sorted(blocks))


def joined_pages(targets: Sequence[str], pages: Sequence[Page], asked: Navigation, budget: int) -> str:
    """The block that `asked` gives of each whole page, or why there is none."""

    def block(page: Page, share: int) -> str:
        if page.error:
            return _line(f"Not read: {page.error.message}", share)
        own = share - _PAGING_TOKENS
        try:
            text = navigate(page, asked | {"budget": own}).text
        except UsageError as error:
            return _line(f"Not read: {error}", share)
        # Where a page ends depends on the budget.
        return f"{text}\nFor page 2, give budget={own}." if _HAS_MORE_PAGES.search(text) else text

    parts = [
        Part(name, len(page.text), partial(block, page)) for name, page in zip(targets, pages, strict=True)
    ]
    return joined("Target", parts, budget)


def _line(text: str, tokens: int) -> str:
    """As much of `text` as fits, on one line that can forge nothing."""
    text = defused(text)
    while not fits(text, tokens):
        text = shorten(text, len(text) * 3 // 4, GAP)
    return text
