"""Lines as blocks: paragraphs, listings, and what may be headings."""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from sourcefold.reading.pdf.hyphens import BREAK
from sourcefold.reading.pdf.lines import Line
from sourcefold.text.cleaning import is_unspaced

type Block = list[Line]

USUAL_HEADING = re.compile(
    r"(?:\d\.? +)?(?:abstract|introduction|background|(?:materials? and )?methods|results(?: and discussion)?"
    r"|discussion|conclusions?|acknowledge?ments?|references|bibliography)",
    re.I,
)
_SENTENCE_END = re.compile(r"[.!?:。][\"'”’)\]]*$")
_SUBSECTION = re.compile(r"(?:\d+|[A-Z])(?:\.\d+)+\.? [A-Z]")
_HYPHENATED = re.compile(r"(?<=[^\s-])[-‐]$")
_ITEM = re.compile(r"[•◦▪‣∙–-] |\(?(?:[a-z]|[ivx]+)[.)] ")
_NUMBER = re.compile(r"(?<!\S)[-−+(]?\d\S*")
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.|\b10\.\d{4,}/)(?:\S*[/._=])?$")
_REST_OF_ADDRESS = re.compile(r"(?!https?:|www\.)(?://|[\w~%-]+[./_=-][\w-])")
# In characters. A shorter line ended because its author meant it to.
_SHORTEST_WRAPPED = 30
_DOUBLE_SPACED = 2.5
_DEEPEST_INDENT = 60


class Body(NamedTuple):
    """How most of the document is set."""

    size: float
    pitch: float
    """The distance between lines, as a multiple of their size."""
    bold: bool
    fixed_width: bool


def body_of(pages: list[list[Line]]) -> Body:
    styles: Counter[tuple[float, bool, bool]] = Counter()
    for page in pages:
        for line in page:
            # A manual may have more listings than prose.
            styles[line.size, line.bold, line.fixed_width] += len(line.text) * (1 if line.fixed_width else 5)
    size, bold, fixed_width = max(styles, key=styles.__getitem__)
    pairs = ((a, b) for page in pages for a, b in pairwise(page) if a.size == b.size == size)
    steps = Counter(
        step for a, b in pairs if 0.9 < (step := round((a.baseline - b.baseline) / (size or 1), 1)) < 3
    )
    # Where paragraphs are short, the distance between them is as common as that between lines.
    common = (step for step, count in steps.items() if 2 * count >= max(steps.values()))
    return Body(size, min(common, default=1.2), bold, fixed_width)


def blocks_of(page: list[Line], body: Body) -> list[Block]:
    blocks: list[Block] = []
    for line in page:
        if blocks and not _starts_block(line, blocks[-1], body):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    return blocks


def _starts_block(line: Line, block: Block, body: Body) -> bool:
    last = block[-1]
    if line.heading or last.heading:
        return True
    if line.direction != last.direction or abs(line.size - last.size) > 0.08 * last.size:
        return not (
            _HYPHENATED.search(last.text) and line.text[0].islower() and line.baseline < last.baseline
        )
    drop = (last.baseline - line.baseline) / (last.size or 1)
    if is_listing(block, body):
        return not (line.fixed_width and 0 < drop < 2.3 * body.pitch)
    goes_on = line.text[0].islower() and not _SENTENCE_END.search(last.text) and not line.fixed_width
    if drop < -1:  # The top of the next column.
        return not goes_on or len(last.text) < _SHORTEST_WRAPPED
    if (
        goes_on
        and drop < _DOUBLE_SPACED
        and len(last.text) > 2 * _SHORTEST_WRAPPED
        and _is_wrapped(last, line)
    ):
        return False
    if drop > body.pitch * 1.25 or (len(block) == 1 and USUAL_HEADING.fullmatch(last.text) and not goes_on):
        return True
    if line.bold and last.bold and _SUBSECTION.match(line.text):
        return True
    if line.bold != last.bold and not goes_on:
        return line.bold or block[0].bold
    is_indented = 0.7 * line.size < line.left - last.left < 4 * line.size
    return (
        is_indented
        and len(block) > 1
        and bool(_SENTENCE_END.search(last.text))
        and not goes_on
        and last.left <= block[0].left + 1
    )


def is_listing(block: Block, body: Body) -> bool:
    return block[0].fixed_width and block[-1].fixed_width and not body.fixed_width


def as_prose(block: Block) -> str:
    """Lines are joined where a sentence plainly goes on. Rows, items and verses keep their own."""
    parts = []
    for line, following in pairwise(block):
        if _HYPHENATED.search(line.text) and following.text[0].isalnum() and not _is_row(line):
            parts += [line.text[:-1], BREAK]
        elif _OPEN_ADDRESS.search(line.text[-300:]) and _REST_OF_ADDRESS.match(following.text):
            parts.append(line.text)
        elif is_unspaced(line.text[-1]) and is_unspaced(following.text[0]) and line.text[-1] < "가":
            parts += [
                line.text,
                "" if line.right > following.right - 2 * line.size and len(line.text) > 15 else "\n",
            ]
        elif _is_wrapped(line, following):
            parts += [line.text, "" if re.search(r"\w[–—]$", line.text) else " "]
        else:
            parts += [line.text, "\n"]
    return "".join(parts) + block[-1].text


def _is_wrapped(line: Line, following: Line) -> bool:
    if len(line.text) < _SHORTEST_WRAPPED or _is_row(line) or _ITEM.match(following.text):
        return False
    if line.right < following.right - 8 * line.size and following.baseline < line.baseline:
        return False
    return following.text[0].islower() or line.text[-1].islower() or line.text[-1] in ",–—"


def _is_row(line: Line) -> bool:
    return line.has_columns or 3 * len(_NUMBER.findall(line.text)) > line.text.count(" ") + 3


def as_listing(block: Block, body: Body) -> str:
    """With the indentation and blank lines that its places show."""
    margin = min(line.left for line in block)
    longest = max(block, key=lambda line: len(line.text))
    width = max((longest.right - longest.left) / len(longest.text), 0.5 * longest.size, 0.1)
    width = min(width, 0.62 * longest.size) or 1.0
    rows = []
    for last, line in zip([block[0], *block], block, strict=False):
        if last.baseline - line.baseline > 1.5 * body.pitch * line.size:
            rows.append("")
        rows.append(" " * min(round((line.left - margin) / width), _DEEPEST_INDENT) + line.text)
    code = "\n".join(rows)
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"
