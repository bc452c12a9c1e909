"""A page's outline, and the ways to ask for a part of the page."""

from collections.abc import Iterable
from typing import TypedDict

from msgspec import Struct


class Section(Struct, frozen=True, kw_only=True):
    title: str
    level: int
    """From 1 to 6."""
    page: int | None = None
    """The PDF page on which it starts."""
    characters: int
    """Its size, with its subsections."""


class Navigation(TypedDict, total=False):
    """With a `question`, `outline`, `budget` or `page`, the text is a block for a prompt."""

    section: str | None
    pages: str | int | Iterable[int] | None
    """Of a PDF: `3`, `"3-5,9"` or `range(3, 6)`."""
    question: str | None
    outline: bool | None
    budget: int | None
    page: int | None
    """Which of the blocks into which the budget divides the text."""
    links: bool | None
    """Whether links keep their targets. By default they do, except in a block."""
