"""The entries of a reference list that was typed or pasted, as plain text or Markdown."""

import re
from typing import NamedTuple

from sourcefold.audit.parsing import is_dated, starts_with_authors
from sourcefold.text.cleaning import tidy

_MARKER = re.compile(
    r"[>\s]*(?:\\?\[\^?(?P<boxed>\d{1,4})\\?\]:?|\(?(?P<plain>\d{1,4})[.)](?!\d)|[-*+•] )\s*"
)
_KEY = re.compile(r"\[[^\W\d][\w+]{1,20}\d\d[a-z]?\]\s+")
_NUMBER_ALONE = re.compile(r"(?P<plain>\d{1,3})\s+(?=\D)")
_HEADING = re.compile(r"\s*(#{1,6}) ")
_TITLE_OF_THE_LIST = re.compile(
    r"[\W\d]*(?:references?(?: list| cited)?|bibliography|(?:works|literature) cited|sources|citations)\W*",
    re.I,
)
_RULE = re.compile(r"\W*|\s*(?:```|~~~)\w*\s*")
_ENDS_AN_ENTRY = re.compile(r"(?:[\d.)\]]|(?:/|doi:)\S+)$", re.I)


class Entry(NamedTuple):
    line: int
    text: str


def entries_in(text: str) -> list[Entry]:
    lines = _list_in([Entry(number, line) for number, line in enumerate(text.split("\n"), 1)])
    if len(filled := [each for each in lines if each.text.strip()]) == 1:
        lines = [Entry(filled[0].line, part) for part in re.split(r" (?=\[\d{1,4}\] )", filled[0].text)]
    groups = _marked(lines) or _unmarked(lines)
    return [Entry(group[0].line, joined) for group in groups if (joined := _joined(group))]


def _list_in(lines: list[Entry]) -> list[Entry]:
    """Of a whole document, only the part under "References". Headings and rules become empty lines."""
    titles = [at for at, each in enumerate(lines) if _TITLE_OF_THE_LIST.fullmatch(each.text)]
    if titles:
        title, *lines = lines[titles[0] :]
        depth = len(found[1]) if (found := _HEADING.match(title.text)) else 0
        kept, is_inside = [], True
        for each in lines:
            if _TITLE_OF_THE_LIST.fullmatch(each.text):
                is_inside = True
                each = each._replace(text="")
            elif (found := _HEADING.match(each.text)) and len(found[1]) <= depth:
                is_inside = False
            kept += [each] * is_inside
        lines = kept
    return [
        each._replace(text="") if _HEADING.match(each.text) or _RULE.fullmatch(each.text) else each
        for each in lines
    ]


def _marked(lines: list[Entry]) -> list[list[Entry]]:
    """The lines of each entry, if the entries have numbers, keys or bullets."""
    groups: list[list[Entry]] = []
    unmarked: list[Entry] = []
    number, indent, is_open = 0, None, False
    for each in lines:
        depth = len(each.text) - len(each.text.lstrip())
        found = _MARKER.match(each.text) or _KEY.match(each.text) or _NUMBER_ALONE.match(each.text)
        plain = found and found.groupdict().get("plain")
        # A wrapped line may begin with a year or a page, and a nested bullet is a remark on its entry.
        if found and plain:
            is_next = int(plain) == number + 1 or (found.re is _MARKER and int(plain) == 1)
            is_start = is_next or (found.re is _MARKER and not is_open and len(plain) < 4)
        else:
            is_start = bool(found) and (indent is None or depth <= indent + 1)
        if found and is_start:
            groups.append([each._replace(text=each.text[found.end() :])])
            number, indent, is_open = int(plain or number), depth, True
        elif groups and each.text.strip() and (is_open or depth > (indent or 0)):
            groups[-1].append(each)
        else:
            is_open = False
            unmarked.append(each)
    # What has no year among marked entries is the prose around the list.
    others = [group for group in _unmarked(unmarked) if is_dated(_joined(group))]
    return sorted(groups + others) if len(groups) >= max(len(others), 1) else []


def _unmarked(lines: list[Entry]) -> list[list[Entry]]:
    filled = [each for each in lines if each.text.strip()]
    indented = sum(each.text[0].isspace() for each in filled)
    is_hanging = 0.2 * len(filled) <= indented < len(filled) and not filled[0].text[0].isspace()
    dated = sum(is_dated(each.text) for each in filled)
    one_each = dated >= 0.75 * len(filled) or not dated
    groups: list[list[Entry]] = []
    for each in filled:
        if not groups or each.line != groups[-1][-1].line + 1:
            is_start = True
        elif is_hanging:
            is_start = not each.text[0].isspace()
        elif one_each:
            # A link on a line of its own belongs to the entry above, unless the list is all links.
            is_start = " " in each.text.strip() or " " not in groups[-1][0].text.strip()
        else:
            before = _joined(groups[-1])
            is_whole = is_dated(before) and _ENDS_AN_ENTRY.search(before[-300:])
            is_start = bool(is_whole) and starts_with_authors(each.text)
        if is_start:
            groups.append([])
        groups[-1].append(each)
    return [
        group for group in groups if is_dated(_joined(group)) or not group[-1].text.rstrip().endswith(":")
    ]


def _joined(lines: list[Entry]) -> str:
    text = ""
    for each in lines:
        last = text[-300:].rpartition(" ")[2]
        is_broken_link = "/" in last and re.search(r"(?:[-/_]|\b10\.)$", last)
        text += ("" if is_broken_link or re.search(r"\w[-–]$", last) else " ") + tidy(each.text)
    return text.strip()
