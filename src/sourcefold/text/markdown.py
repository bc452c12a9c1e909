"""The structure of a page's Markdown, and its text without the markup.

Nothing says whether a text is Markdown, so only what plain text hardly ever holds is taken for markup:
`2*3*4`, `__init__`, `items[0](x)` and a script's `# comment` stay as they are.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

# Blocks may stand in a list or a quotation.
_MARGIN = r"[ \t>]*+"
_BLOCK_START = re.compile(
    rf"^(?:{_MARGIN}(?:(?:[-*+]|\d{{1,9}}[.)]) ++)?(?:(?P<code>`{{3,}}+(?=[^`\n]*+$)|(?<![^\n]\n)~{{3,}}+)"
    r"|(?P<formula>\$\$(?:(?!\$\$|\n[ \t\r]*+\n|\n<!--)[\s\S])++\$\$[.,;]?[ \t\r]*+$))"
    rf"|(?P<table>{_MARGIN}\|.*+\n{_MARGIN}\|(?: *+:?-++:? *+\|)++[ \t\r]*+$(?:\n{_MARGIN}\|.*+)*+)"
    r"|(?P<heading>(?:#{2,6} ++\S.*+|(?:(?<![^\n]\n)|(?<=-->\n))# ++\S.*+(?=\n\r?\n|\s*+\Z)))"
    r"|(?P<page><!-- page \d{1,9}(?:: .{1,200})? -->\r?$))",
    re.M,
)
_FENCE_OR_PAGE = re.compile(rf"^{_MARGIN}(`{{3,}}+|~{{3,}}+)[ \t\r]*+$|\n(?=<!-- page \d)", re.M)
PAGE_LINE = re.compile(r"<!-- page (?P<number>\d{1,9})(?:: (?P<label>.{1,200}))? -->")

_CODE_SPAN = r"(?<!`)(?P<ticks>`{1,3}+)(?!`)(?P<code>.{1,500}?)(?<!`)(?P=ticks)(?!`)"
_IN_TEX = r"(?:[^$\n\\]|\\.){1,1000}+(?<!\s)"
# No price starts like `$\%$` or `$^2$`, so those may touch a word or a number.
TEX = rf"\$(?=[\\^_{{]){_IN_TEX}\$|(?<![\w$])\$\$?(?![\s$]){_IN_TEX}\$\$?(?!\d)"
_LABEL = r"(?:[^\[\]\\\n]|\\.|\n(?!\n)|\[(?:[^\[\]\\\n]|\\.){0,300}+\]){0,1000}+"
_ADDRESS = r"(?:https?://|ftp://|mailto:|tel:|data:)"
_TITLE = r' "(?:[^"\\\n]|\\.){0,500}+"'
_TARGET = rf"\((?:<{_ADDRESS}[^<>\n]*+>|{_ADDRESS}(?:[^\s()\\]|\\.|\([^\s()]*+\))*+)(?:{_TITLE})?\)"
_LINK = re.compile(rf"\\.|{_CODE_SPAN}|!?\[(?P<label>{_LABEL})\]{_TARGET}")
_MARK = re.compile(
    rf"\\(?P<escaped>[\[\]*_`|#$<>~])|{_CODE_SPAN}|{TEX}|<(?P<address>{_ADDRESS}[^\s<>]++)>"
    r"|(?P<space><br ?/?>)"
    r"|(?<![*A-Za-z\d/])(?P<stars>\*{1,3}+)(?![\s*.,)])"
    r"(?P<stressed>(?:[^*\n]++|\*++(?=\w)[^*\n]++\*++){1,20}?)(?<![\s(])(?P=stars)(?![*A-Za-z\d])"
)
# Before a number, these may be signs.
_BULLET = r"(?:\* |[-+] (?!\d))"
_LINE_MARKS = re.compile(rf"^[ \t]*+(?:(?:>(?: (?!\d)|$))++[ \t]*+{_BULLET}?|{_BULLET}|-{{3,}}+$)", re.M)
_CELL_BORDER = re.compile(r"(?<!\\)\|")


class Block(NamedTuple):
    kind: Literal["prose", "heading", "code", "formula", "table", "page"]
    start: int
    end: int


def blocks(text: str) -> Iterator[Block]:
    """All of `text`, in order. Prose is whatever stands between the other blocks, if only a line break."""
    at, has_lines = 0, "\n" in text
    while has_lines and (found := _BLOCK_START.search(text, at)):
        start, end = found.span()
        if start > at:
            yield Block("prose", at, start)
        at = _end_of_code(text, found["code"], end) if found["code"] else end
        yield Block(found.lastgroup, start, at)  # type: ignore[arg-type]
    if at < len(text):
        yield Block("prose", at, len(text))


def _end_of_code(text: str, fence: str, start: int) -> int:
    # A stray fence in a PDF must not hide the pages that follow.
    has_pages = text.startswith("<!-- page ")
    for found in _FENCE_OR_PAGE.finditer(text, start):
        if found[1] and found[1].startswith(fence):
            return found.end()
        if not found[1] and has_pages:
            return found.start()
    return len(text)


def without_links(text: str) -> str:
    """With each link as its words, and each picture as its description. Code stays as it is."""
    if "](" not in text:
        return text
    return "".join(
        text[start:end] if kind in ("code", "formula") else _unlinked(text[start:end])
        for kind, start, end in blocks(text)
    )


def _unlinked(text: str) -> str:
    def words(found: re.Match[str]) -> str:
        return found[0] if found["label"] is None else found["label"]

    # The second pass is for a picture inside a link.
    for _ in range(2):
        text = _LINK.sub(words, text) if "](" in text else text
    return text


def plain_text(markdown: str) -> str:
    """Without link targets, marks and page lines. Line breaks stay, and so do code and TeX."""
    return "".join(_plain(kind, markdown[start:end]) for kind, start, end in blocks(markdown)).strip()


def _plain(kind: str, text: str) -> str:
    match kind:
        case "page":
            return ""
        case "formula":
            return text
        case "code":
            return text.partition("\n")[2].rstrip().rstrip("`~").rstrip()
        case "heading":
            return heading_title(text)
        case "table":
            header, _, *rows = (_CELL_BORDER.split(row)[1:] for row in text.split("\n"))
            return "\n".join(
                "; ".join(filter(None, (_inline(cell).strip() for cell in row))) for row in (header, *rows)
            )
        case _:
            return _inline(_LINE_MARKS.sub("", text))


def heading_title(line: str) -> str:
    return _inline(line.lstrip("#")).strip()


def _inline(text: str) -> str:
    return _MARK.sub(_unmarked, _unlinked(text))


def _unmarked(found: re.Match[str]) -> str:
    if found["stressed"]:
        return _MARK.sub(_unmarked, found["stressed"])
    return found["escaped"] or found["code"] or found["address"] or (" " if found["space"] else found[0])
