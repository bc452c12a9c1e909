"""The formats like RIS that PubMed, ERIC, Web of Science, EndNote and RefWorks save. They are only read."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from sourcefold.bibliography.file_format import KEY, Fields, slots
from sourcefold.bibliography.tagged import Tagged, overridden


class Medline(Tagged):
    name = "medline"
    signature = re.compile(r"^(?:PMID|OWN |PMC )- ", re.M)
    tag_line = re.compile(r"(?=.{4}-|ISSN -|ISBN -)([A-Z]{2,4}) *-")
    first_tag = "PMID"
    tags = slots(
        pmid="PMID",
        title="TI BTI",
        authors="FAU AU CN",
        year="DP",
        venue="JT TA",
        volume="VI",
        issue="IP",
        pages="PG",
        doi="LID AID",
        pmcid="PMC",
        isbn="ISBN",
        edition="EN",
        editors="FED ED",
        publisher="PB",
        series="CTI",
        abstract="AB",
    )
    group_author_tag, retraction_tag = "CN", "PT"
    labels: ClassVar = {"MH": "keywords", "OT": "keywords", "LA": "language", "IS": "issn", "ISSN": "issn"}

    def meanings(self, fields: Fields) -> Iterator[tuple[str, str, Any]]:
        yield from super().meanings(fields)
        # ERIC has a link where PubMed has an identifier.
        yield from (("url", "LID", link) for link in fields.get("LID", ()) if link.startswith("http"))
        if "BTI" in fields:
            yield "type", "", "chapter" if "TI" in fields else "book"
            if "TI" in fields:
                yield "venue", "BTI", " ".join(fields["BTI"])


class WebOfScience(Tagged):
    name = "wos"
    signature = re.compile(r"^PT [A-Z] *$", re.M)
    tag_line = re.compile(r"([A-Z][A-Z0-9])(?: |$)")
    first_tag, last_tag = "PT", "ER"
    file_tags = ("FN", "VR", "EF")
    listed = ("AU", "AF", "BE", "CA", "GP", "C1", "CR")
    tags = slots(
        type="DT PT",
        title="TI",
        authors="AF AU CA GP",
        year="PY EA PD",
        venue="SO",
        volume="VL",
        issue="IS",
        first_page="BP",
        last_page="EP",
        doi="DI",
        pmid="PM",
        isbn="BN",
        editors="BE",
        publisher="PU",
        series="SE",
        abstract="AB",
    )
    group_author_tag, retraction_tag = "CA", "DT"
    labels: ClassVar = {"DE": "keywords", "ID": "keywords", "LA": "language", "SN": "issn"}


class EndNote(Tagged):
    name = "endnote"
    signature = re.compile(r"^%0 +\w|^%[AT] .+\n+%[0A-Z] ", re.M)
    tag_line = re.compile(r"(%\S)(?: |$)")
    first_tag, title_tag = "%0", "%T"
    link_tags = ("%U",)
    listed = ("%K", "%U")
    tags = slots(
        type="%0",
        title="%T",
        authors="%A",
        year="%D %8",
        venue="%J %B",
        volume="%V",
        issue="%N",
        pages="%P",
        doi="%R",
        url="%U",
        isbn="%@",
        edition="%7",
        editors="%E",
        publisher="%I",
        series="%S",
        abstract="%X",
    )
    tags_by_genre: ClassVar = {
        "report": overridden(tags, series="%B"),
        "book": overridden(tags, editors="%Y %E", series="%B"),
        "edited": overridden(tags, editors="%A %E", series="%B"),
    }
    retraction_tag = "%Z"
    labels: ClassVar = {
        "%F": KEY,
        "%K": "keywords",
        "%Z": "note",
        "%G": "language",
        "%@": "issn",
    }


class RefWorks(Tagged):
    name = "refworks"
    signature = re.compile(r"^RT [A-Z][\w,/ ]+\n+[A-Z][A-Z0-9] ", re.M)
    tag_line = re.compile(r"([A-Z][A-Z0-9])(?: |$)")
    first_tag, title_tag = "RT", "T1"
    tags = slots(
        type="RT",
        title="T1",
        authors="A1",
        year="YR FD",
        venue="JF T2 JO",
        volume="VO",
        issue="IS",
        first_page="SP",
        last_page="OP",
        doi="DO",
        url="UL LK",
        isbn="SN",
        editors="A2",
        publisher="PB",
        abstract="AB",
    )
    link_tags = ("UL", "LK")
    retraction_tag = "NO"
    labels: ClassVar = {"K1": "keywords", "NO": "note", "LA": "language", "SN": "issn"}
