"""Stand-ins for the six scholarly services over one made-up literature, with their documented caps and rates.

Every paper matches every query. A request that a service would refuse is refused, and listed in `violations`.
"""

import random
import re
import threading
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cached_property
from itertools import product
from urllib.parse import parse_qsl, unquote

from support.dialects.service import Refused, refuse_if
from support.paced import JITTER
from support.server import Reply
from support.upstreams import loopback_config

NAMES = ("arxiv", "crossref", "europepmc", "openalex", "pubmed", "semantic_scholar")
# The seconds between two requests, without a key and with one.
INTERVALS = {
    "arxiv": (3, 3),
    "crossref": (1, 1),
    "europepmc": (0.1, 0.1),
    "openalex": (1 / 10, 1 / 30),
    "pubmed": (1 / 3, 1 / 10),
    "semantic_scholar": (1, 1),
}
_PATHS = {"europepmc": "/search", "semantic_scholar": "/paper/search", "pubmed": "/"}
_WORDS = ["".join(parts) for parts in product("bdfgklmnprstvz", "aeiou", "lmnrst", "aeiou", ("", "n", "x"))]


@dataclass
class Paper:
    number: int
    cites: list = field(default_factory=list)
    """The numbers of its references."""
    day: date | None = None
    abstract_words: int = 12

    def __post_init__(self):
        chance = random.Random(self.number)
        self.day = self.day or date(2026, 11, 1) - timedelta(days=int(chance.expovariate(1 / 2500)) % 25000)
        self.title = " ".join(chance.sample(_WORDS, 9)).capitalize()
        self.abstract = chance.choices(_WORDS, k=self.abstract_words)
        self.authors = [word.title() for word in chance.sample(_WORDS, 5)]
        self.doi = f"10.5555/j.otter.{self.day.year}.{self.number:06}"
        self.pmid = str(self.number)
        self.arxiv = f"2401.{self.number:05}"


class Catalogue:
    def __init__(self, papers):
        self.papers = list(papers)

    @cached_property
    def index(self):
        names = (
            (each.doi, each.pmid, each.arxiv, f"PMC{each.pmid}", f"W{each.pmid}") for each in self.papers
        )
        return {name: paper for paper, own in zip(self.papers, names, strict=True) for name in own}

    def having(self, ids):
        return [self.index[each] for each in sorted(set(ids)) if each in self.index]

    def linked(self, seed, *, citing):
        if citing:
            return [paper for paper in self.papers if seed.number in paper.cites]
        return self.having(map(str, seed.cites))


def between(papers, first, last):
    return [paper for paper in papers if (first or "") <= str(paper.day) <= (last or "9")]


def page(papers, cursor, size):
    start = 0 if cursor in ("*", None) else int(cursor)
    return papers[start : start + size], str(start + size) if start + size < len(papers) else None


class PubMed(Catalogue):
    def answer(self, path, params, seen):
        if path.endswith("efetch.fcgi"):
            ids = params["id"].split(",")
            refuse_if(len(ids) > 200, "over 200 records")
            return f"<PubmedArticleSet>{''.join(map(self.record, self.having(ids)))}</PubmedArticleSet>"
        if path.endswith("elink.fcgi"):
            papers = self.linked(self.index[params["id"]], citing=params["linkname"].endswith("_citedin"))
            links = "".join(f"<Link><Id>{each.pmid}</Id></Link>" for each in papers)
            links = links and f"<LinkSetDb><LinkName>{params['linkname']}</LinkName>{links}</LinkSetDb>"
            asked = f"<IdList><Id>{params['id']}</Id></IdList>"
            return f"<eLinkResult><LinkSet>{asked}{links}</LinkSet></eLinkResult>"
        dois = re.findall(r'"([^"]+)"\[doi\]', params["term"])
        ends = (params.get(end, "").replace("/", "-") for end in ("mindate", "maxdate"))
        papers = between(self.having(dois) if dois else self.papers, *ends)
        start = int(params.get("retstart", 0))
        refuse_if(start > 9998, "retstart past 9998")
        listed = [each.pmid for each in papers[:9999][start : start + int(params["retmax"])]]
        return {"esearchresult": {"count": str(len(papers)), "idlist": listed}}

    def record(self, paper):
        authors = "".join(
            f"<Author><LastName>{name}</LastName><ForeName>Ann</ForeName></Author>" for name in paper.authors
        )
        day = f"<Year>{paper.day.year}</Year><Month>{paper.day.month}</Month><Day>{paper.day.day}</Day>"
        return (
            f"<PubmedArticle><MedlineCitation><PMID>{paper.pmid}</PMID><Article><Journal><JournalIssue><PubDate>"
            f"{day}</PubDate></JournalIssue><Title>Otters</Title></Journal><ArticleTitle>{paper.title}"
            f"</ArticleTitle><Abstract><AbstractText>{' '.join(paper.abstract)}</AbstractText></Abstract>"
            f"<AuthorList>{authors}</AuthorList></Article></MedlineCitation><PubmedData><ArticleIdList>"
            f'<ArticleId IdType="doi">{paper.doi}</ArticleId></ArticleIdList></PubmedData></PubmedArticle>'
        )


class OpenAlex(Catalogue):
    searches_left = 1000

    def answer(self, path, params, seen):
        if path:
            found = self.having([path.partition(":")[2]])
            return self.record(found[0]) if found else Reply(status=404)
        if any(name.startswith("search") for name in params):
            if self.searches_left <= 0:
                return Reply({"message": "Insufficient budget"}, status=429, headers={"Retry-After": 40000})
            self.searches_left -= 1
        # A comma ends a filter, unless it is inside quotes.
        parts = re.findall(r'(?:"[^"]*"|[^,])+', params.get("filter", ""))
        filters = dict(each.split(":", 1) for each in parts)
        papers = self.papers
        for name in filters.keys() & {"doi", "pmid", "locations.landing_page_url"}:
            refuse_if(len(values := filters[name].split("|")) > 100, "over 100 values")
            papers = self.having(each.strip('"').rpartition("/abs/")[2] for each in values)
        for name in filters.keys() & {"cites", "cited_by"}:
            papers = self.linked(self.index[filters[name]], citing=name == "cites")
        papers = between(papers, filters.get("from_publication_date"), filters.get("to_publication_date"))
        size = int(params.get("per_page", 25))
        refuse_if(size > 100 or params.keys() >= {"page", "cursor"}, "paging")
        refuse_if(int(params.get("page", 1)) * size > 10_000, "past 10,000 without a cursor")
        shown, following = page(papers, params.get("cursor"), size)
        return {
            "meta": {"count": len(papers), "next_cursor": following},
            "results": [*map(self.record, shown)],
        }

    def record(self, paper):
        positions = {}
        for place, word in enumerate(paper.abstract):
            positions.setdefault(word, []).append(place)
        return {
            "id": f"https://openalex.org/W{paper.number}",
            "doi": f"https://doi.org/{paper.doi}",
            "ids": {"pmid": f"https://pubmed.ncbi.nlm.nih.gov/{paper.pmid}"},
            "title": paper.title,
            "abstract_inverted_index": positions,
            "authorships": [{"author": {"display_name": f"Ann {name}"}} for name in paper.authors],
            "publication_date": str(paper.day),
            "type": "article",
        }


class Crossref(Catalogue):
    def answer(self, path, params, seen):
        if path:
            found = self.having([path.removeprefix("/")])
            return {"message": self.record(found[0])} if found else Reply(status=404)
        refuse_if(int(params["rows"]) > 1000, "over 1,000 rows")
        papers = self.having(re.findall("doi:([^,]+)", params["filter"]))[: int(params["rows"])]
        return {"message": {"total-results": len(papers), "items": [*map(self.record, papers)]}}

    def record(self, paper):
        return {
            "DOI": paper.doi.upper(),
            "title": [paper.title],
            "author": [{"given": "Ann", "family": name} for name in paper.authors],
            "issued": {"date-parts": [paper.day.timetuple()[:3]]},
            "type": "journal-article",
            "reference": [
                {"key": str(each), **({"DOI": self.index[str(each)].doi} if str(each) in self.index else {})}
                for each in paper.cites
            ],
        }


class EuropePmc(Catalogue):
    def answer(self, path, params, seen):
        refuse_if((size := int(params["pageSize"])) > 1000, "over 1,000 records")
        if seed := re.fullmatch(r"/MED/(\d+)/references", path):
            papers = self.linked(self.index[seed[1]], citing=False)
            shown, _ = page(papers, (int(params["page"]) - 1) * size, size)
            rows = [{"source": "MED", "id": each.pmid, "title": each.title} for each in shown]
            return {"version": "6.9", "hitCount": len(papers), "referenceList": {"reference": rows}}
        query, papers = params["query"], self.papers
        if ids := re.findall(r'(?:EXT_ID|PMCID|DOI):"?([^\s")]+)', query):
            papers = self.having(ids)
        if seed := re.search(r"CITES:(\d+)_MED", query):
            papers = self.linked(self.index[seed[1]], citing=True)
        if days := re.search(r"FIRST_PDATE:\[(\S+) TO (\S+)\]", query):
            papers = between(papers, *days.groups())
        shown, following = page(papers, params["cursorMark"], size)
        results = {"result": [*map(self.record, shown)]}
        return {"version": "6.9", "hitCount": len(papers), "nextCursorMark": following, "resultList": results}

    def record(self, paper):
        return {
            "id": paper.pmid,
            "source": "MED",
            "pmid": paper.pmid,
            "pmcid": f"PMC{paper.pmid}",
            "doi": paper.doi,
            "title": paper.title,
            "firstPublicationDate": str(paper.day),
        }


class SemanticScholar(Catalogue):
    @cached_property
    def citation_counts(self):
        return Counter(number for paper in self.papers for number in paper.cites)

    def answer(self, path, params, seen):
        if path == "/paper/batch":
            refuse_if(len(ids := seen.json["ids"]) > 500, "over 500 ids")
            papers = [self.index.get(each.partition(":")[2]) for each in ids]
            if not any(papers):
                return Reply({"error": "No valid paper ids given"}, status=400)
            return [paper and self.record(paper) for paper in papers]
        if path == "/paper/search/bulk":
            papers = between(self.papers, *params.get("publicationDateOrYear", ":").split(":"))
            shown, token = page(papers, params.get("token"), 1000)
            return {"total": len(papers), "token": token, "data": [*map(self.record, shown)]}
        if seed := re.fullmatch(r"/paper/(W\d+)/(references|citations)", path):
            start, size = int(params["offset"]), int(params["limit"])
            refuse_if(size > 1000 or start + size >= 10_000, "paging")
            shown, following = page(
                self.linked(self.index[seed[1]], citing=seed[2] == "citations"), start, size
            )
            key = "citingPaper" if seed[2] == "citations" else "citedPaper"
            rows = [{key: self.record(each)} for each in shown]
            return {"offset": start, "data": rows, **({"next": int(following)} if following else {})}
        found = self.having([path.partition(":")[2]])
        return self.record(found[0]) if found else Reply(status=404)

    def record(self, paper):
        return {
            "paperId": f"W{paper.number}",
            "externalIds": {"DOI": paper.doi.upper(), "PubMed": paper.pmid},
            "title": paper.title,
            "abstract": " ".join(paper.abstract),
            "publicationDate": str(paper.day),
            "citationCount": self.citation_counts[paper.number],
        }


class Arxiv(Catalogue):
    def answer(self, path, params, seen):
        start, size = int(params.get("start", 0)), int(params.get("max_results", 10))
        refuse_if(not 0 < size <= 2000 or start + size > 10_000, "paging")
        papers = self.having(params["id_list"].split(",")) if "id_list" in params else self.papers
        if ends := re.search(r"submittedDate:\[(\d+) TO (\d+)\]", params.get("search_query", "")):
            papers = [each for each in papers if ends[1] <= f"{each.day:%Y%m%d}1200" <= ends[2]]
        entries = "".join(
            f"<entry><id>http://arxiv.org/abs/{each.arxiv}v1</id><title>{each.title}</title>"
            f"<published>{each.day}T12:00:00Z</published></entry>"
            for each in papers[start : start + size]
        )
        total = f'<totalResults xmlns="http://a9.com/-/spec/opensearch/1.1/">{len(papers)}</totalResults>'
        return f'<feed xmlns="http://www.w3.org/2005/Atom">{total}{entries}</feed>'


class Catalogues:
    """Each service holds `papers`, unless it is given its own. Only if `paced` do their rates hold."""

    def __init__(self, server, papers=(), *, paced=False, **own):
        kinds = (Arxiv, Crossref, EuropePmc, OpenAlex, PubMed, SemanticScholar)
        self.services = {name: kind(own.get(name, papers)) for name, kind in zip(NAMES, kinds, strict=True)}
        self.requests = Counter()
        self.violations = []
        self.faults = {}
        """By service: a function from a request to the reply that replaces the good one, or to None."""
        self._url = server.url
        self._paced = paced
        self._last = {}
        self._lock = threading.Lock()
        server.route("*", self._answer)

    def config(self, **tables):
        config = loopback_config(self._url)
        for name in NAMES:
            usual = {} if self._paced else config["sources"][name]
            endpoint = f"{self._url}/{name}{_PATHS.get(name, '')}"
            config["sources"][name] = {**usual, "endpoint": endpoint, **tables.get(name, {})}
        return config

    def _answer(self, seen):
        name, path = re.fullmatch(r"/(\w+)(.*)", unquote(seen.path)).groups()
        is_form = "urlencoded" in seen.headers.get("content-type", "")
        params = seen.params | dict(parse_qsl(seen.body.decode()) if is_form else ())
        has_key = "api_key" in params or "authorization" in seen.headers
        with self._lock:
            self.requests[name] += 1
            gap, self._last[name] = abs(seen.at - self._last.get(name, -1e9)), seen.at
        if self._paced and gap < INTERVALS[name][has_key] - JITTER:
            self.violations.append((name, f"{gap:.3f} s after the last request"))
            return Reply("Too many requests", status=429, headers={"Retry-After": 1})
        try:
            refuse_if(len(seen.target) > 8190, "a long URL")
            fault = self.faults.get(name, lambda seen: None)(seen)
            return fault or self.services[name].answer(path, params, seen)
        except Refused as refusal:
            self.violations.append((name, str(refusal)))
            return Reply(status=400)
