"""The entries of a reference list that was typed or pasted, as plain text, Markdown or LaTeX."""

import re
from itertools import pairwise
from typing import NamedTuple

from sourcefold.audit.bylines import is_reference
from sourcefold.audit.parsing import is_dated, run_together
from sourcefold.audit.wrapping import Wrapping
from sourcefold.formats.citations import tex
from sourcefold.text.cleaning import tidy

_MARKER = re.compile(
    r"[>\s]*(?:\\?\[\^?(?P<boxed>\d{1,4})\\?\]:?|\(?(?P<plain>\d{1,4})[.)](?!\d)|[-*+•] )\s*"
)
_KEY = re.compile(r"\[[^\W\d][\w+]{1,20}\d\d[a-z]?\]\s+")
_NUMBER_ALONE = re.compile(r"(?P<plain>\d{1,3})\s+(?=\D)")
_HEADING = re.compile(r"\s*(#{1,6}) ")
# Not an item of a table of contents, nor the last word of a wrapped entry.
_TITLE_OF_THE_LIST = re.compile(
    r"(?!\s*[-*+] |[a-z]+\.)[\W\d]*"
    r"(?i:references?(?: list| cited)?|bibliography|(?:works|literature) cited|sources|citations)[^\w.]*"
)
_FIELD = re.compile(
    r"[\s*+•-]*(?:(?P<said>authors?(?:\(s\))?|title|journal|venue|year|published(?: in)?|source|link|url)"
    r"|doi|pmid|arxiv|volume|pages|(?P<remark>summary|notes?|relevance|(?:key )?findings?))\**:\** ",
    re.I,
)
_TABLE_RULE = re.compile(r"\s*\|[ :|]*-[-:| ]*")
BIBITEM = re.compile(r"^[ \t]*\\bibitem\s*(?:\[(?:[^\[\]]|\[[^\[\]]*\])*+\])?[\s%]*\{[^{}]*\}", re.M)
_TEX_LAYOUT = re.compile(
    r"(?<![^\s}])%.*|\\(?:newblock|urlprefix|penalty0|Bibitem(?:Open|Shut\s*\{\w*\}))"
    r"|\\(?:bibinfo|bibfield|natexlab)\s*\{\w*\}"
)
_TEX_LINK = re.compile(r"\\(?:url|doi|href)\s*\{([^{}]*)\}")
_RULE = re.compile(r"\W*|\s*(?:```|~~~)\w*\s*")
_OPEN_LINK = re.compile(r"(?:https?://|\b10\.\d{4,9}/)\S*\.$|doi:10\.$")
_REST_OF_A_LINK = re.compile(r"(?!https?:|doi:|arxiv:|e?pub)[a-z\d]\S*(?: |$)(?<!\d{4}[.,;] )(?![a-z])")
_HAS_TITLE = re.compile(r"""[\["“*]\w\S* \S+ \S+""")
_MOST_SKIPPED = 3
_WORDS_OF_A_TITLE = 5


class Entry(NamedTuple):
    line: int
    text: str
    last_line: int = 0


def entries_in(text: str) -> list[Entry]:
    if BIBITEM.search(text):
        return _bibitems(text)
    lines = _plain(_list_in([Entry(number, line) for number, line in enumerate(text.split("\n"), 1)]))
    if len(filled := [each for each in lines if each.text.strip()]) == 1:
        lines = [Entry(filled[0].line, part) for part in re.split(r" (?=\[\d{1,4}\] )", filled[0].text)]
    entries = []
    for group in _marked(lines) or _unmarked(lines):
        line = group[0].line
        for part in filter(None, run_together(_joined(group))):
            ends = (each.line for each in group if each.line >= line and part[-12:] in tidy(each.text))
            is_last = _joined(group[-3:]).endswith(part[-30:])
            entries.append(
                Entry(line, part, line := group[-1].line if is_last else next(ends, group[-1].line))
            )
    return entries


def _bibitems(text: str) -> list[Entry]:
    text, entries, line, counted = text.partition(r"\end{thebibliography}")[0], [], 1, 0
    for item, following in pairwise([*BIBITEM.finditer(text), None]):
        assert item
        line, counted = line + text.count("\n", counted, item.start()), item.start()
        body = text[item.end() : following.start() if following else None].rstrip()
        links = (link.replace("\\", "") for link in _TEX_LINK.findall(body))
        printed = tex.printed(_TEX_LAYOUT.sub("", _TEX_LINK.sub("", body)))
        last_line = line + (item[0] + body).count("\n")
        entries.append(Entry(line, tidy(" ".join([printed, *links])), last_line))
    return entries


def _list_in(lines: list[Entry]) -> list[Entry]:
    """Of a whole document, the part under "References", and paragraphs elsewhere that are references."""
    titles = [each for each in lines if _TITLE_OF_THE_LIST.fullmatch(each.text)]
    if not titles:
        return lines
    depth = len(found[1]) if (found := _HEADING.match(titles[0].text)) else 0
    kept, is_inside, is_stray = [], False, False
    for each in lines:
        if _TITLE_OF_THE_LIST.fullmatch(each.text):
            is_inside, each = True, each._replace(text="")
        elif (found := _HEADING.match(each.text)) and len(found[1]) <= depth:
            is_inside = False
        is_stray = bool(each.text.strip()) and (is_stray or is_reference(without_marker(each.text)))
        kept.append(each if is_inside or is_stray else each._replace(text=""))
    return kept


def _plain(lines: list[Entry]) -> list[Entry]:
    """A table's rows become bullets. Headings and rules become empty lines, unless they name a work."""
    plain, below = [], ""
    for each in reversed(lines):
        text = each.text
        if _RULE.fullmatch(text) or _TABLE_RULE.fullmatch(below):
            text = ""
        elif heading := _HEADING.match(text):
            text = without_marker(text[heading.end() :])
            text = f"- {text}" if _FIELD.match(below) or is_reference(text) else ""
        elif text.lstrip().startswith("|"):
            cells = (cell.strip() for cell in re.sub(r"^[\s|]*\d{1,3} *\|", "", text).split("|"))
            text = "- " + " ".join(map(_as_sentence, filter(None, cells)))
        elif (field := _FIELD.match(text)) and field["remark"]:
            text = text if is_reference(text[field.end() :]) else ""
        plain.append(each._replace(text=text))
        below = each.text if each.text.strip() else below
    return plain[::-1]


def _marked(lines: list[Entry]) -> list[list[Entry]]:
    """The lines of each entry, if the entries have numbers, keys or bullets."""
    groups: list[list[Entry]] = []
    unmarked: list[Entry] = []
    number, indent, is_open = 0, None, False
    for each in lines:
        depth = len(each.text) - len(each.text.lstrip())
        found = _MARKER.match(each.text) or _KEY.match(each.text) or _NUMBER_ALONE.match(each.text)
        plain, rest = found and found.groupdict().get("plain"), each.text[found.end() :] if found else ""
        # A wrapped line may begin with a year or a page, and a nested bullet is a remark on its entry.
        if found and plain:
            is_next = int(plain) == number + 1 or is_reference(rest)
            is_near = int(plain) == 1 or (0 <= int(plain) - number <= _MOST_SKIPPED and " " in rest)
            is_start = is_next or (found.re is _MARKER and len(plain) < 4 and (is_near or not is_open))
        else:
            is_start = bool(found) and (indent is None or depth <= indent + 1)
        if groups and _FIELD.match(each.text) and not _opens_with_title(each.text):
            groups[-1].append(each)
            continue
        if found and is_start:
            groups.append([each._replace(text=each.text[found.end() :])])
            number, indent, is_open = int(plain or number), depth, True
        elif groups and each.text.strip() and (is_open or depth > (indent or 0)):
            groups[-1].append(each)
        else:
            is_open = False
            unmarked.append(each)
    # What has no year among marked entries is the prose around the list.
    others = [
        group for group in _unmarked(unmarked) if is_dated(text := _joined(group)) or is_reference(text)
    ]
    if len(groups) < max(len(others), 1):
        return []
    return sorted([part for group in groups for part in _unnested(group)] + others)


def _unnested(group: list[Entry]) -> list[list[Entry]]:
    """The lines under an item are remarks on it, unless they are references and it may be their topic."""
    parts = [group[:1]]
    for each in group[1:]:
        text = without_marker(each.text)
        is_marked = text != each.text.strip() and not _FIELD.match(each.text)
        if is_marked and (is_reference(text) or (is_dated(text) and _HAS_TITLE.search(text))):
            parts.append([each._replace(text=text)])
        else:
            parts[-1].append(each)
    if is_dated(_joined(parts[0])) or len(parts) == 1:
        return parts
    return parts[1:] if len(parts) > 2 or len(parts[0][0].text.split()) < _WORDS_OF_A_TITLE else [group]


def _unmarked(lines: list[Entry]) -> list[list[Entry]]:
    filled = [each for each in lines if each.text.strip()]
    indented = sum(each.text[0].isspace() for each in filled)
    is_hanging = 0.2 * len(filled) <= indented < len(filled) and not filled[0].text[0].isspace()
    wrapping = Wrapping([each.text for each in filled])
    groups: list[list[Entry]] = []
    for at, each in enumerate(filled):
        if groups and _FIELD.match(each.text):
            is_start = _opens_with_title(each.text)
        elif not groups or each.line != groups[-1][-1].line + 1:
            is_start = True
        elif is_hanging:
            is_start = not each.text[0].isspace()
        else:
            is_start = wrapping.starts_an_entry(at, at - len(groups[-1]))
        if is_start:
            groups.append([])
        groups[-1].append(each)
    return [
        group for group in groups if is_dated(_joined(group)) or not group[-1].text.rstrip().endswith(":")
    ]


def _joined(lines: list[Entry]) -> str:
    parts = [""]
    for each in lines:
        text, last = tidy(each.text), parts[-1].rpartition(" ")[2][-300:]
        if field := _FIELD.match(text):
            parts[-1] = _as_sentence(parts[-1])
            text = _as_sentence(
                text[field.end() :] if field["said"] else without_marker(text).replace("**", "")
            )
        is_broken_link = "/" in last and re.search(r"(?:[-/_]|\b10\.)$", last)
        # A link is also broken after a stop, and what follows is then no word with a capital.
        is_broken_link = is_broken_link or (_OPEN_LINK.search(last) and _REST_OF_A_LINK.match(text))
        parts += ["" if not field and (is_broken_link or re.search(r"\w[-–]$", last)) else " ", text]
    return "".join(parts).strip()


def without_marker(line: str) -> str:
    return line[found.end() if (found := _MARKER.match(line)) else 0 :].strip()


def _opens_with_title(line: str) -> bool:
    return bool((field := _FIELD.match(line)) and (field["said"] or "").lower() == "title")


def _as_sentence(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!", ",")) else f"{text}."
