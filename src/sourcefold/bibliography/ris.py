"""RIS, as databases and reference managers write it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from sourcefold.bibliography.file_format import (
    KEY,
    Fields,
    FileFormat,
    Record,
    Writable,
    distinct,
    slots,
)
from sourcefold.bibliography.meaning import as_work
from sourcefold.bibliography.tagged import Tagged, overridden
from sourcefold.bibliography.values import DOI
from sourcefold.formats.citations import ris
from sourcefold.text.cleaning import tidy

_MAY_HOLD_AN_ID = ("U1", "C3", "C5", "M3", "L3", "C2", "AN")
_BARE_PMID = {
    "C2": re.compile("scopus"),
    "C5": re.compile("embase|^medline$"),
    "AN": re.compile("pubmed|medline|nlm"),
}


class Ris(Tagged, Writable):
    name = "ris"
    signature = re.compile(r"^ *TY\s{1,3}[-–—]\s", re.I | re.M)
    tag_line = re.compile(
        r" *([A-Z][A-Z0-9](?= {1,3}-(?:\s|$)|  -)|(?:[a-zA-Z][a-z0-9]|PMC?ID|DOI)(?=  -)|ER$)(?: +-|$)"
    )
    first_tag, last_tag, key_field = "TY", "ER", "ID"
    listed = ("KW", "UR", "L1")
    link_tags = ("UR", "L1", "L2", "LK")
    line_break = "\n"
    tags = slots(
        type="TY",
        title="TI T1",
        authors="AU A1",
        year="PY Y1",
        published="DA",
        venue="T2 JF JO JA J2 BT",
        volume="VL",
        issue="IS",
        first_page="SP",
        last_page="EP",
        doi="DO DI DOI",
        pmid="PMID",
        pmcid="PMCID",
        url="UR",
        abstract="AB N2",
        isbn="SN",
        edition="ET",
        editors="ED",
        publisher="PB",
        series="T3",
        detail="A2 A3 A4 CY LA M1 M3 ST Y2",
    )
    tags_by_genre: ClassVar = {
        # Where both are given, T2 is a section of the journal or a conference that it reports.
        "article": overridden(tags, venue="JF"),
        "chapter": overridden(tags, editors="A2"),
        "conference": overridden(tags, editors="A2"),
        "report": overridden(tags, series="T2"),
        "thesis": overridden(tags, series="T3 T2"),
        "book": overridden(tags, title="TI T1 BT", editors="A3 ED A2", series="T2"),
        "edited": overridden(tags, editors="AU A1 A3 ED A2", series="T2"),
    }
    retraction_tag = "N1"
    labels: ClassVar = {
        "ID": KEY,
        "KW": "keywords",
        "N1": "note",
        "PB": "publisher",
        "LA": "language",
        "CY": "address",
    }

    def slot(self, name: str, fields: Fields) -> str | None:
        # SN also holds ISSNs, of which a merged record keeps all.
        return None if name == "SN" else super().slot(name, fields)

    def meanings(self, fields: Fields) -> Iterator[tuple[str, str, Any]]:
        yield from super().meanings(fields)
        if fields.keys().isdisjoint(("L1", "L2", *_MAY_HOLD_AN_ID)):
            return
        database = " ".join([*fields.get("DB", ()), *fields.get("DP", ())]).lower()
        # In a database's export, L2 leads to a library's subscription and not to a free copy.
        subscribed = database or any("ovidweb" in link for link in fields.get("L2", ()))
        for tag in ("L1",) if subscribed else ("L1", "L2"):
            yield "open_access_url", tag, "\n".join(fields.get(tag, ()))
        # RIS has no tag for a PubMed id, and had none for a DOI. Each program has its own place for them.
        bare = [tag for tag, databases in _BARE_PMID.items() if databases.search(database)]
        named = []
        for tag in _MAY_HOLD_AN_ID:
            for value in reversed(fields.get(tag, ())):
                if value.isdigit():
                    named += [f"pmid:{value}"] * (tag in bare)
                elif value.startswith("PMC"):
                    named.append(f"pmcid:{value}")
                else:
                    named.append(f"doi:{value}" if tag in ("M3", "L3") and DOI.match(value) else value)
        yield "named_ids", "", "\n".join(named)

    def render(self, record: Record) -> Fields:
        fields: Fields = {}
        for tag, value in ris.fields(as_work(record)):
            fields.setdefault(tag, []).append(value)
        return fields

    def add(self, fields: Fields, label: str, text: str) -> None:
        tag = next((tag for tag, known in self.labels.items() if known == label.lower()), None)
        values = text.split("; ") if tag == "KW" else [text if tag else f"{label}: {text}"]
        fields[tag or "N1"] = [*fields.get(tag or "N1", ()), *map(tidy, values)]

    def combine(self, fields: Fields, name: str, values: list[Any]) -> None:
        fields[name] = distinct([*fields.get(name, ()), *(each for value in values for each in value)])
        if name == self.key_field and (others := fields[name][1:]):
            del fields[name][1:]
            self.add(fields, "other citation keys", ", ".join(others))

    def write(self, merged: Sequence[Fields], inputs: Sequence[FileFormat]) -> str:
        return "\n".join(
            ris.entry((tag, value) for tag, values in ({"TY": ["GEN"]} | fields).items() for value in values)
            for fields in merged
        )
