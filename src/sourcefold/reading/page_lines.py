"""The lines that begin a PDF's pages in its text."""

import re

from sourcefold.text.cleaning import tidy

_LONGEST_LABEL = 40
_LOOKALIKE = re.compile(r"^([^\S\n]*+)(?=<!--\s*page\s+\d)", re.M | re.I)


def page_line(number: int, label: str) -> str:
    label = tidy(re.sub(r"[<>]|-(?=-)", "", label[:_LONGEST_LABEL]))
    return f"<!-- page {number}: {label} -->" if label not in ("", str(number)) else f"<!-- page {number} -->"


def without_page_lines(text: str) -> str:
    """A document's own text, with a backslash before whatever would pass for such a line."""
    return _LOOKALIKE.sub(r"\1\\", text) if "<!--" in text else text
