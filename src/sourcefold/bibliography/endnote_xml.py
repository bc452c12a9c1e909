"""EndNote's XML, which Mendeley and Zotero also write. Its fields are those of RIS under longer names."""

import io
import re
from collections.abc import Iterator
from html import escape
from typing import TYPE_CHECKING

from sourcefold.bibliography.file_format import Fields, OnProblem, slots
from sourcefold.bibliography.ris import Ris
from sourcefold.bibliography.values import genre_named
from sourcefold.formats.citations.genres import GENRES
from sourcefold.model import UsageError
from sourcefold.text.cleaning import plain, tidy

if TYPE_CHECKING:
    from lxml.etree import _Element

_TAGS = slots(
    AU="authors",
    A2="secondary-authors",
    A3="tertiary-authors",
    A4="subsidiary-authors",
    AD="auth-address",
    TI="title",
    T2="secondary-title",
    T3="tertiary-title",
    J2="alt-title abbr-1",
    JO="full-title",
    ST="short-title",
    TT="translated-title",
    SP="pages",
    VL="volume",
    IS="number issue",
    ET="edition",
    KW="keywords",
    PY="year",
    DA="pub-dates",
    CY="pub-location",
    PB="publisher",
    SN="isbn",
    AN="accession-num",
    CN="call-num",
    AB="abstract",
    LB="label",
    CA="caption",
    N1="notes",
    RN="research-notes",
    M3="work-type",
    UR="related-urls web-urls",
    L1="pdf-urls",
    DO="electronic-resource-num",
    DB="remote-database-name",
    DP="remote-database-provider",
    LA="language",
    Y2="access-date",
    ID="rec-number",
    **{f"C{number}": f"custom{number}" for number in range(1, 9)},
)
_ABOUT_THE_FILE = ("database", "source-app", "foreign-keys", "ref-type")
_ONE_FOR_EACH_LINE = ("AU", "A2", "A3", "A4", "AD", "KW", "SN", "N1", "UR", "DB")
_TYPES_BY_NUMBER = {"5": "chapter", "6": "book", "10": "conference", "17": "article", "27": "report"}
_TYPES_BY_NUMBER |= {"28": "Edited Book", "32": "thesis", "47": "conference"}
# EndNote copies these from the records that it imports, though XML forbids them.
_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(?:x0?[0-8BCEF]|x1[0-9A-F]);")


class EndNoteXml(Ris):
    signature = re.compile(r"<records[\s>/]")

    def read(self, text: str, path: str, on_problem: OnProblem) -> Iterator[tuple[str, Fields]]:
        from lxml import etree

        data = io.BytesIO(_CONTROLS.sub(" ", text).lstrip().encode(errors="replace"))
        records = etree.iterparse(data, tag="record", encoding="utf-8", resolve_entities=False)
        try:
            for number, (_, record) in enumerate(records, 1):
                yield f"{path}: record {number}", _fields(record)
                record.clear()
        except etree.XMLSyntaxError as error:
            raise UsageError(f"{path}:{error.lineno}: the XML is damaged or cut short: {error.msg}") from None


def _fields(record: _Element) -> Fields:
    named = record.find("ref-type")
    name = "" if named is None else named.get("name") or _TYPES_BY_NUMBER.get(_text(named).strip(), "")
    genre = genre_named(name)
    fields = {"TY": ["EDBOOK" if name == "Edited Book" else GENRES[genre or "paper"].ris]}
    if name and not genre and name != "Generic":
        fields["N1"] = [f"type: {tidy(name)}"]
    for label, text in _values(record):
        tag = _TAGS.get(label, "N1")
        for line in filter(None, map(tidy, text.splitlines() if tag in _ONE_FOR_EACH_LINE else [text])):
            value = line if label in _TAGS else f"{label}: {line}"
            if tag == "AU" or value not in fields.get(tag, ()):
                fields.setdefault(tag, []).append(value)
    return fields


def _values(parent: _Element) -> Iterator[tuple[str, str]]:
    """The text of each innermost element, under the name of the list that it is in or else its own."""
    for element in parent.iterchildren("*"):
        if element.tag in _ABOUT_THE_FILE:
            continue
        if element.tag in ("author", "keyword", "url", "date"):
            yield str(parent.tag), _text(element)
        elif element.tag in ("title", "abstract") or all(
            child.tag == "style" for child in element.iterchildren("*")
        ):
            yield str(element.tag), _text(element)
        else:
            yield from _values(element)


def _text(element: _Element) -> str:
    if not isinstance(element.tag, str):  # A comment or an entity
        return ""
    text = (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
    if script := re.search("su[bp](?=(?:er)?script)", element.get("face") or ""):
        return text.replace(text.strip(), plain(f"<{script[0]}>{escape(text)}</{script[0]}>"))
    return text
