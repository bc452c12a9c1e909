"""Every field of every recorded record, against a reading that shares no code with the adapters."""

import html
import json
import re
import unicodedata
from calendar import month_abbr
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest

from sourcefold.adapters import load
from sourcefold.testing import make_query, replay
from support.shared import SHARED

pytestmark = pytest.mark.shared

PROSE = ("title", "snippet")


def letters(text):
    """Text less all that the layout of markup may change. Exponents have tests of their own."""
    return re.sub(r"[\s^_()\[\]−–-]", "", unicodedata.normalize("NFKC", text or ""))


def untagged(text):
    return html.unescape(
        re.sub(r"</?(?:\w+:)?[a-z][\w-]*(?: [^<>]*=[^<>]*)?/?>", "", html.unescape(text or ""))
    )


def person(family, given=None, suffix=None):
    return " ".join(filter(None, (given, family, suffix))), family, given, suffix, False


def whole(name):
    return " ".join(name.replace("\N{SOFT HYPHEN}", "").split()), None, None, None, False


def compare(name, files, records, query="x"):
    paths = [SHARED / file for file in files]
    run = replay(load(name)(), make_query(query, page_size=2000, limit=2000), paths)
    hits = {unquote(hit.url): hit for hit in run.hits}
    assert len(hits) == len(records) > 0
    for expected in records:
        hit = hits[expected["url"]]
        # What the reading does not mention must be empty: nothing is invented.
        for field in hit.__struct_fields__:
            if field in ("kind", "url", "extra"):
                continue
            ours, theirs = getattr(hit, field), expected.get(field)
            if field in ("authors", "editors"):
                ours = [(a.name, a.family, a.given, a.suffix, a.organisation) for a in ours]
            elif field == "notices":
                ours = [(each.type, each.doi) for each in ours]
            elif field in PROSE:
                ours, theirs = letters(ours), letters(theirs)
            elif isinstance(ours, tuple):
                ours, theirs = sorted(ours), sorted(set(theirs or ()))
            assert (ours or None) == (theirs or None), (hit.url, field)
    return run.delivery


def loaded(file):
    return json.loads((SHARED / file).read_bytes())


def known(**ids):
    return {name: value for name, value in ids.items() if value}


def crossref_record(item):
    def date(holder, name):
        parts = holder.get(name, {"date-parts": [[]]})["date-parts"][0]
        return "-".join(f"{part:02}" for part in parts if part)

    kinds = {"journal-article": "article", "proceedings-article": "conference", "dataset": "dataset"}
    kind = kinds.get(item["type"], "chapter")
    if item["type"] == "posted-content":
        kind = "preprint" if item["subtype"] == "preprint" else None
    return {
        "url": "https://doi.org/" + item["DOI"].lower(),
        "title": untagged(item["title"][0]),
        "snippet": untagged(
            re.sub(r"(?i)^\s*<jats:title>(abstract|summary)</jats:title>", "", item.get("abstract", ""))
        ),
        "authors": [person(each["family"], each["given"]) for each in item.get("author", ())],
        "published": date(item, "issued"),
        "issued": date(item, "published-print") or date(item.get("journal-issue", {}), "published-online"),
        "venue": html.unescape((item.get("container-title") or [item["institution"][0]["name"]])[0]),
        "pages": item.get("page") or item.get("article-number"),
        "edition": item.get("edition-number"),
        "isbns": item.get("ISBN"),
        "type": kind,
        "retracted": "retraction" in [update["type"] for update in item.get("updated-by", ())],
        "notices": [
            (update["type"], update["DOI"].lower())
            for update in item.get("updated-by", ())
            if update["type"] != "new_version"
        ],
        "citations": item["is-referenced-by-count"],
        "ids": {"doi": item["DOI"].lower()},
        "related_dois": [each["id"] for each in item.get("relation", {}).get("has-preprint", ())],
        **{name: item.get(name) for name in ("volume", "issue", "publisher", "language", "score")},
    }


@pytest.mark.parametrize("name", ["search_ecology_author", "search_widget_cursor"])
def test_crossref_searches(name):
    message = loaded(file := f"recorded/crossref/{name}.json")["message"]
    delivery = compare("crossref", [file], [*map(crossref_record, message["items"])])
    assert delivery.total == message["total-results"]


@pytest.mark.parametrize("name", ["retracted", "corrected", "new_version"])
def test_crossref_works(name):
    item = loaded(file := f"recorded-extra/crossref/work_{name}.json")["message"]
    assert compare("crossref", [file], [crossref_record(item)], item["DOI"]).total is None


def test_europepmc():
    def record(item):
        issue, copies = item["journalInfo"], item.get("fullTextUrlList", {}).get("fullTextUrl", ())
        people = item.get("authorList", {}).get("author", ())
        return {
            "url": f"https://europepmc.org/article/MED/{item['id']}",
            "title": untagged(item["title"]),
            "snippet": untagged(item.get("abstractText")),
            "authors": [person(each["lastName"], each["firstName"]) for each in people],
            "published": item["firstPublicationDate"],
            "issued": issue["printPublicationDate"][:7],
            "venue": html.unescape(issue["journal"]["title"]),
            "volume": issue.get("volume"),
            "issue": issue.get("issue"),
            "pages": item.get("pageInfo"),
            "type": "article",
            "is_review": "review" in " ".join(item["pubTypeList"]["pubType"]).lower(),
            "language": {"eng": "en"}[item["language"]],
            "tags": [untagged(word).strip() for word in item.get("keywordList", {}).get("keyword", ())],
            "citations": item["citedByCount"],
            "open_access_url": next(
                (each["url"] for each in copies if each["availabilityCode"] != "S"), None
            ),
            "ids": known(doi=item.get("doi", "").lower(), pmid=item["pmid"], pmcid=item.get("pmcid")),
        }

    reply = loaded(file := "recorded/europepmc/search_core.json")
    assert (
        compare("europepmc", [file], [*map(record, reply["resultList"]["result"])]).total == reply["hitCount"]
    )


def test_openalex():
    def name(authorship):
        shown, raw = authorship["author"]["display_name"], authorship["raw_author_name"].split(", ")
        return person(*raw) if len(raw) == 2 and shown == " ".join(raw[::-1]) else whole(shown)

    def record(work):
        location, biblio = work["primary_location"], work["biblio"]
        source, doi = location["source"], work["doi"].removeprefix("https://doi.org/")
        index = work["abstract_inverted_index"] or {}
        words = {place: word for word, places in index.items() for place in places}
        links = " ".join(each["landing_page_url"] or "" for each in work["locations"])
        kinds = {"book-chapter": "chapter", "proceedings-article": "conference", "text": "preprint"}
        venues = {"ebook platform": location["raw_source_name"], "book series": None}
        arxiv = re.search(r"arxiv.org/abs/([\d.]+)", links)
        return {
            "url": work["doi"],
            "title": untagged(work["title"]),
            "snippet": untagged(" ".join(words[place] for place in sorted(words))),
            "authors": [*map(name, work["authorships"])],
            "published": work["publication_date"],
            "venue": venues.get(source["type"], html.unescape(source["display_name"])),
            "volume": biblio["volume"],
            "issue": biblio["issue"],
            "pages": "-".join(filter(None, dict.fromkeys([biblio["first_page"], biblio["last_page"]]))),
            "publisher": source["type"] != "repository" and source["host_organization_name"],
            "series": source["type"] == "book series" and source["display_name"],
            "type": kinds.get(location["raw_type"], "article"),
            "is_review": work["type"] == "review",
            "language": work["language"],
            "tags": [keyword["display_name"] for keyword in work["keywords"]],
            "citations": work["cited_by_count"],
            "open_access_url": work["open_access"]["oa_url"],
            "ids": known(
                doi=doi,
                pmid=work["ids"].get("pmid", "").rpartition("/")[2],
                arxiv=arxiv and arxiv[1],
            ),
            "related_dois": set(re.findall(r"doi.org/(10\.(?!48550)\S+)", links.lower())) - {doi},
        }

    reply = loaded(file := "recorded/openalex/search_boolean_dated.json")
    assert compare("openalex", [file], [*map(record, reply["results"])]).total == reply["meta"]["count"]


def test_semantic_scholar():
    def record(paper):
        ids, journal = paper["externalIds"], paper["journal"] or {}
        ids = known(
            doi=ids.get("DOI", "").lower(),
            arxiv=ids.get("ArXiv"),
            pmid=ids.get("PubMed"),
            pmcid=ids.get("PubMedCentral") and f"PMC{ids['PubMedCentral']}",
        )
        journal = {} if journal.get("name") == "ArXiv" else journal
        venue, types = journal.get("name") or paper["venue"], paper["publicationTypes"] or ()
        kind = "conference" if "Conference" in types else "JournalArticle" in types and "article"
        if venue == "arXiv.org" or ("arxiv" in ids and not venue):
            kind, venue = "preprint", "arXiv"
        links = {"doi": "https://doi.org/", "arxiv": "https://arxiv.org/abs/"}
        return {
            "url": next((links[name] + ids[name] for name in links if name in ids), paper["url"]),
            "title": paper["title"],
            "snippet": paper["abstract"],
            "authors": [whole(author["name"]) for author in paper["authors"]],
            "published": paper["publicationDate"] or str(paper["year"]),
            "venue": html.unescape(venue),
            "volume": journal.get("volume", "").strip(),
            "pages": re.sub(r"\s", "", journal.get("pages", "")),
            "type": "preprint" if venue == "bioRxiv" else kind,
            "is_review": "Review" in (paper.get("publicationTypes") or ()),
            "tags": paper.get("fieldsOfStudy"),
            "citations": paper["citationCount"],
            "open_access_url": paper["openAccessPdf"]["url"],
            "ids": ids,
        }

    reply = loaded(file := "recorded/semantic_scholar/search_full_fields.json")
    assert compare("semantic_scholar", [file], [*map(record, reply["data"])]).total == reply["total"]


def test_pubmed():
    def text(element):
        return "".join(element.itertext())

    def date(element):
        parts = [part.text for part in element]
        if parts[1:] and parts[1].isalpha():
            parts[1] = f"{list(month_abbr).index(parts[1]):02}"
        return "-".join(parts)

    def record(holder):
        article = holder.find("MedlineCitation/Article")
        ids = {each.get("IdType"): each.text for each in holder.find("PubmedData/ArticleIdList")}
        parts = [
            f"{each.get('Label', '')}:".lstrip(":") + text(each) for each in article.iter("AbstractText")
        ]
        issued = date(article.find(".//PubDate"))
        return {
            "url": f"https://pubmed.ncbi.nlm.nih.gov/{ids['pubmed']}/",
            "title": text(article.find("ArticleTitle")),
            "snippet": "".join(parts),
            "authors": [
                person(*map(each.findtext, ("LastName", "ForeName", "Suffix")))
                for each in article.iter("Author")
            ],
            "published": min(date(article.find("ArticleDate")), issued, key=lambda day: day + "~"),
            "issued": issued,
            "venue": article.findtext("Journal/Title"),
            "volume": article.findtext(".//Volume"),
            "issue": article.findtext(".//Issue"),
            "pages": article.findtext(".//MedlinePgn"),
            "type": "article",
            "is_review": any("Review" in each.text for each in article.iter("PublicationType")),
            "language": {"eng": "en"}[article.findtext("Language")],
            "tags": [" ".join(text(word).split()) for word in holder.iter("Keyword")],
            "retracted": "Retracted Publication" in map(text, article.iter("PublicationType")),
            "open_access_url": "pmc" in ids and f"https://pmc.ncbi.nlm.nih.gov/articles/{ids['pmc']}/",
            "related_dois": [
                each.text.partition("doi: ")[2].rstrip(".")
                for each in holder.findall(".//*[@RefType='UpdateOf']/RefSource")
            ],
            "ids": known(doi=ids.get("doi", "").lower(), pmid=ids["pubmed"], pmcid=ids.get("pmc")),
        }

    files = ["recorded/pubmed/esearch.json", "recorded/pubmed/efetch.xml"]
    records = [*map(record, ElementTree.parse(SHARED / files[1]).getroot())]
    assert compare("pubmed", files, records).total == int(loaded(files[0])["esearchresult"]["count"])
    assert sum(each["issued"][:4] != each["published"][:4] for each in records) == 43


def preprint(number, dois, **fields):
    return {
        "url": f"https://arxiv.org/abs/{number}",
        "open_access_url": f"https://arxiv.org/pdf/{number}",
        "venue": "arXiv",
        "type": "preprint",
        "ids": known(arxiv=number, doi=dois and dois.split()[0].lower()),
        **fields,
    }


@pytest.mark.parametrize("name", ["search_testing", "search_boolean_dated"])
def test_arxiv(name):
    def record(entry):
        number, _, revision = entry.findtext("{*}id").partition("/abs/")[2].rpartition("v")
        return preprint(
            number,
            entry.findtext("{*}doi"),
            title=entry.findtext("{*}title"),
            snippet=entry.findtext("{*}summary"),
            authors=[whole(name.text) for name in entry.findall("{*}author/{*}name")],
            published=entry.findtext("{*}published"),
            tags=[category.get("term") for category in entry.findall("{*}category")],
            revision=f"v{revision}",
        )

    feed = ElementTree.parse(SHARED / (file := f"recorded/arxiv/{name}.xml")).getroot()
    delivery = compare("arxiv", [file], [*map(record, feed.findall("{*}entry"))])
    assert (delivery.total, delivery.truncated) == (int(feed.findtext("{*}totalResults")), False)


@pytest.mark.parametrize(
    ("name", "query"),
    [
        ("listrecords_oai_dc_2015_first100", ""),
        ("getrecord_oai_dc", "1706.03762"),
        ("getrecord_oai_dc_with_doi", "1207.7214"),
    ],
)
def test_arxiv_oai(name, query):
    def record(holder):
        def texts(tag):
            return [each.text for each in holder.findall(f".//{{*}}{tag}")]

        return preprint(
            texts("identifier")[0].rpartition(":")[2],
            " ".join(each[4:] for each in texts("identifier") if each.startswith("doi:")),
            title=texts("title")[0],
            snippet=texts("description")[0],
            authors=[person(*each.split(", ")) if "," in each else whole(each) for each in texts("creator")],
            published=texts("date")[0],
            tags=[each.split(":", 1)[-1].replace(":", ".") for each in texts("setSpec")],
        )

    root = ElementTree.parse(SHARED / (file := f"recorded/arxiv_oai/{name}.xml"))
    assert compare("arxiv_oai", [file], [*map(record, root.findall(".//{*}record"))], query).total is None
