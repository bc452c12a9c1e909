"""Results for a terminal, or as plain text."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from sourcefold.formats.summary import caveats, headline
from sourcefold.formats.wording import byline
from sourcefold.model import Work
from sourcefold.report import Report
from sourcefold.text.cleaning import shorten, tidy, visible

_SNIPPET_CHARS = 280
_INDENT = "    "


class Style(NamedTuple):
    """Plain by default. Whatever passes through it is cleaned of escape codes first."""

    colour: bool = False
    links: bool = False
    width: int | None = None

    def paint(self, text: str, code: str) -> str:
        return f"\x1b[{code}m{tidy(text)}\x1b[0m" if self.colour else tidy(text)

    def title(self, text: str, url: str) -> str:
        painted = self.paint(text, "1")
        return f"\x1b]8;;{tidy(url)}\x1b\\{painted}\x1b]8;;\x1b\\" if self.links and url else painted

    def paragraph(self, text: str, indent: str = _INDENT) -> str:
        if self.width is None:
            return indent + tidy(text)
        return textwrap.fill(
            tidy(text), self.width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
        )


def to_text(report: Report, style: Style) -> str:
    blocks = [
        f"{style.paint(f'Answer from {answer.source}', '1')}\n{style.paragraph(answer.text)}"
        for answer in report.answers
    ]
    blocks += [work_text(work, f"{number}.", style) for number, work in enumerate(report.results, 1)]
    closing = [style.paint(headline(report), "31" if report.status == "failed" else "2")]
    closing += [
        style.paint(part, "33") for line in caveats(report) for part in style.paragraph(line, "").split("\n")
    ]
    return "\n\n".join([*blocks, "\n".join(closing)]) + "\n"


def work_text(work: Work, label: str, style: Style) -> str:
    retracted = style.paint("RETRACTED", "1;31") + " " if work.retracted else ""
    lines = [f"{label:>3} {retracted}{style.title(work.title, work.url)}"]
    if work.url:
        lines.append(_INDENT + style.paint(work.url, "36"))
    lines.append(_INDENT + style.paint(" · ".join(byline(work)), "2"))
    if work.text:
        lines += _text_lines(work.text, style)
    elif work.snippet:
        lines.append(style.paragraph(shorten(work.snippet, _SNIPPET_CHARS, "…")))
    if work.text_error:
        lines.append(_INDENT + style.paint(f"No full text: {work.text_error}", "33"))
    return "\n".join(lines)


def _text_lines(text: str, style: Style) -> Iterator[str]:
    """Prose is wrapped. Code and tables keep their lines and their indentation."""
    from sourcefold.text.markdown import blocks, without_links

    text = without_links(text)
    for kind, start, end in blocks(text):
        lines = text[start:end].splitlines()
        if kind in ("code", "table"):
            yield from ((_INDENT + visible(line)).rstrip() for line in lines)
        elif kind != "page":
            yield from (style.paragraph(line) for line in lines if line.strip())
