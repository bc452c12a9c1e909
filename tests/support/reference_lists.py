"""A Crossref that answers every reference with its nearest records, and references in three styles."""

import math
import re
from collections import Counter, defaultdict
from urllib.parse import unquote

from support.server import Reply


def words(text):
    return set(re.findall(r"\w{2,}", text.lower()))


def family_and_given(name):
    if "," in name:
        family, _, given = name.partition(",")
    elif ending := re.fullmatch(r"(.+?) ((?:[A-Z]\.?[ -]?){1,3})", name):
        family, given = ending[1], " ".join(re.findall("[A-Z]", ending[2]))
    else:
        given, _, family = name.strip().rpartition(" ")
    return family.strip(), given.strip()


def styled(record, style):
    """The record as one line in APA's, Vancouver's or the IEEE's style."""
    people = [
        (family, [word[0].upper() for word in re.findall(r"[^\W\d]+", given)])
        for family, given in map(family_and_given, record["authors"])
    ]
    year, venue, volume, pages, doi = map(record.get, ("year", "venue", "volume", "pages", "doi"))
    title, issue = (record["title"] or "").rstrip("."), f"({record['issue']})" if record.get("issue") else ""

    def joined(separator, *parts):
        return separator.join(str(part) for part in parts if part)

    if style == "apa":
        names = [
            joined(", ", family, " ".join(f"{each}." for each in given)) for family, given in people[:20]
        ]
        byline = joined(", & ", ", ".join(names[:-1]), *names[-1:])
        where = joined(", ", venue, volume and f"{volume}{issue}", pages)
        return joined(" ", byline, f"({year or 'n.d.'}).", f"{title}.", where and f"{where}.", doi)
    if style == "vancouver":
        names = [joined(" ", family, "".join(given)) for family, given in people[:6]]
        where = joined(":", joined(";", year, volume and f"{volume}{issue}"), pages)
        byline = ", ".join(names) + ", et al" * (len(people) > 6)
        return joined(". ", byline, title, venue, where, doi and f"doi:{doi}") + "."
    names = [joined(" ", *(f"{each}." for each in given), family) for family, given in people[:6]]
    where = joined(
        ", ", venue, volume and f"vol. {volume}", pages and f"pp. {pages}", year, doi and f"doi: {doi}"
    )
    return joined(", ", joined(" and ", ", ".join(names[:-1]), *names[-1:]), f"“{title},” {where}.")


def as_item(record):
    return {
        "DOI": record["doi"],
        "type": "journal-article",
        "title": [record["title"] or ""],
        "author": [
            {"family": family, "given": given} for family, given in map(family_and_given, record["authors"])
        ],
        "issued": {"date-parts": [[record["year"] and int(record["year"])]]},
        "container-title": [record["venue"]] if record.get("venue") else [],
        **{key: str(value) for key in ("volume", "issue") if (value := record.get(key))},
        **({"page": record["pages"]} if record.get("pages") else {}),
        **record.get("crossref", {}),
    }


class Crossref:
    def __init__(self, records=()):
        self.hold(records)

    def hold(self, records):
        self.items = [as_item(record) for record in records]
        self._by_doi = {item["DOI"].lower(): item for item in self.items}
        self._having = defaultdict(list)
        for at, record in enumerate(records):
            for word in words(f"{record['title']} {' '.join(record['authors'][:3])} {record['year']}"):
                self._having[word].append(at)

    def __call__(self, seen):
        if doi := unquote(seen.path).partition("/10.")[2]:
            item = self._by_doi.get(f"10.{doi}".lower())
            return Reply({"message": item}) if item else Reply(status=404)
        if "query.bibliographic" in seen.params:
            items = self._nearest(seen.params["query.bibliographic"], int(seen.params["rows"]))
        else:
            asked = re.findall("doi:([^,]+)", seen.params["filter"].lower())
            items = [self._by_doi[doi] for doi in asked if doi in self._by_doi]
        return Reply({"message": {"total-results": len(items), "items": items}})

    def _nearest(self, text, rows):
        scores = Counter()
        for word in sorted(words(text)):
            if 0 < len(having := self._having.get(word, ())) <= max(50, len(self.items) // 10):
                scores.update(dict.fromkeys(having, math.log(1 + len(self.items) / len(having))))
        return [self.items[at] for at, _ in scores.most_common(rows)] or self.items[:rows]


def _paper(number, title, authors, **more):
    place = {"venue": "Journal of Marine Notes", "volume": "12", "pages": f"{number}41-{number}49"}
    return {
        "doi": f"10.5555/kelp.{number}",
        "title": title,
        "authors": authors,
        "year": 2019,
        **place,
        **more,
    }


def _with_notice(kind):
    return {"crossref": {"updated-by": [{"type": kind, "DOI": "10.5555/notice"}]}}


KELP = _paper(
    1, "Kelp forests recover where sea otters return", ["Müller, Ann", "van der Berg, Bo", "Li, Chen"]
)
URCHINS = _paper(2, "Urchin barrens spread in a warming ocean", ["Delta, Dee", "Eta, Ed"])
RETRACTED = _paper(
    3, "Otters sharpen stones before cracking clams", ["Zeta, Zoe"], **_with_notice("retraction")
)
DOUBTED = _paper(
    4, "Mink outswim seals over long distances", ["Iota, Ian"], **_with_notice("expression_of_concern")
)
CATALOGUE = [KELP, URCHINS, RETRACTED, DOUBTED]
