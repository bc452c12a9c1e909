"""A paper by its identifier and its best route, and a Google News result by its headline."""

from itertools import pairwise

import pytest

from sourcefold.model import ConfigError, SourceError, UsageError
from support import upstreams
from support.reading import SENTENCE, article, client, fill, pdf, redirect, typed, work
from support.server import HANG, Reply, Server
from support.shared import SHARED

JATS = f"""<!DOCTYPE article PUBLIC "-//NLM//DTD JATS//EN" "JATS.dtd"><article><front><article-meta>
<title-group><article-title>Floods, in XML</article-title></title-group></article-meta></front>
<body><sec><title>Methods</title><p>{SENTENCE}</p></sec></body></article>"""
RECORD = {
    "id": "123456",
    "source": "MED",
    "pmid": "123456",
    "pmcid": "PMC77",
    "doi": "10.5555/flood",
    "title": "On floods",
    "abstractText": "The abstract.",
    "authorList": {"author": [{"firstName": "Ada", "lastName": "Müller"}]},
    "isOpenAccess": "Y",
}
PREPRINT = "2601.00001"
HEADLINE = "River tops its banks: lower town moves to the hill"


def records(*found):
    return {"hitCount": len(found), "resultList": {"result": found}}


def paths(server):
    return [request.path for request in server.requests]


@pytest.fixture
def services(server):
    """A client that reads no private address but its endpoints."""
    server.route("/rest/search", records(RECORD))
    server.route("/rest/PMC77/fullTextXML", typed(JATS, "application/xml"))
    server.route("/api/query", upstreams.arxiv([{"title": "On preprints", "snippet": "The abstract."}]))
    server.route("/robots.txt", "User-agent: *\nDisallow: /html\nDisallow: /pdf\nDisallow: /rest")
    endpoints = {"europepmc": "/rest/search", "arxiv": "/api/query"}
    sources = {name: {"endpoint": server.url + path, "retries": 0} for name, path in endpoints.items()}
    read = {"doi_endpoint": server.url + "/doi", "allow_hosts": []}
    with client(False, read, plan=list(sources), sources=sources, timeout=30) as own:
        yield own


def read(own, target, timeout=30):
    return own.call(lambda inner: _later(inner.engine.read, target, inner.engine, timeout))


def work_for(own, identifier):
    return own.call(lambda inner: _later(inner.engine.work_for, identifier, inner.engine, 30))


async def _later(method, target, engine, timeout):
    return await method(target, engine.deadline(timeout))


def test_every_identifier_gives_europe_pmcs_text_and_the_sources_record(services, server):
    server.route("/api/query", upstreams.arxiv([]))
    written = ["PMID: 123456", " 123456\n", "pmc77", "https://pubmed.ncbi.nlm.nih.gov/123456/"]
    for each in [*written, "doi:10.5555/FLOOD."]:
        page = read(services, each)
        assert page.text == f"# Floods, in XML\n\n## Methods\n\n{SENTENCE}"
        assert (page.title, page.work.authors[0].family, page.work.text) == ("On floods", "Müller", None)
    assert page.work.id == services.search("PMC77").results[0].id == work_for(services, "123456").id
    assert len(server.seen("/rest/PMC77/fullTextXML")) == 1


def test_a_full_text_search_takes_the_same_route(services):
    [result] = services.search("floods", sources=["europepmc"], full_text=True).results
    assert "## Methods" in result.text


@pytest.mark.parametrize(
    ("access", "reply"),
    [("N", None), ("Y", Reply(status=500)), ("Y", typed(JATS.replace("body>", "back>"), "text/xml"))],
)
def test_without_an_open_text_the_doi_is_followed(services, server, access, reply):
    server.route("/rest/search", records(RECORD | {"isOpenAccess": access}))
    server.route("/rest/PMC77/fullTextXML", reply)
    server.route("/doi/10.5555/flood", article())
    assert read(services, work("", kind="paper", ids={"doi": "10.5555/flood"})).text == SENTENCE
    assert bool(server.seen("/rest/PMC77/fullTextXML")) == (access == "Y")


def test_a_paper_that_cannot_be_read_gives_its_abstract_and_says_so(server):
    found = upstreams.openalex([{"title": "On floods"}])
    found["results"][0]["abstract_inverted_index"] = {"The": [0], "abstract.": [1]}
    server.route("/works", found)
    server.route("/works/doi:10.5555/1", found["results"][0])
    server.route("/doi/10.5555/1", Reply(status=403))
    sources = {"openalex": {"endpoint": server.url + "/works"}, "europepmc": {"enabled": False}}
    with client(read={"doi_endpoint": server.url + "/doi"}, plan=["openalex"], sources=sources) as own:
        page = read(own, "10.5555/1")
    assert page.truncated
    assert page.text.startswith("The abstract.\n\n[Incomplete: this is the abstract")
    assert "HTTP 403" in page.text


def test_a_doi_that_no_source_knows_is_cited_from_its_page(services, server):
    server.route("/rest/search", records())
    server.route("/api/query", upstreams.arxiv([]))
    head = "<meta name=citation_title content='On data'><meta name=citation_author content='Roe, Jo'>"
    server.route("/doi/10.5555/data", article(head=head))
    cited = read(services, "https://doi.org/10.5555/data").work
    assert (cited.title, cited.authors[0].family, cited.ids) == ("On data", "Roe", {"doi": "10.5555/data"})
    with pytest.raises(SourceError, match=r"no source has a record of doi:10\.5555/data"):
        work_for(services, "10.5555/data")
    server.route("/rest/search", Reply(status=503))
    with pytest.raises(SourceError, match=r"could not look up pmid:9 .*europepmc"):
        work_for(services, "9")


@pytest.mark.parametrize("text", ["floods", "10.5555/1 10.5555/2", "0"])
def test_what_is_not_one_identifier_is_a_usage_error(services, server, text):
    for method in (read, work_for):
        with pytest.raises(UsageError, match="expected"):
            method(services, text)
    assert server.requests == []


def test_arxivs_html_comes_first_in_the_version_named_unless_the_link_is_the_pdfs(services, server):
    server.route(f"/html/{PREPRINT}v2", article())
    server.route(f"/pdf/{PREPRINT}", pdf(["The PDF."]))
    page = read(services, f"arXiv:{PREPRINT}v2")
    assert (page.text, page.title, page.work.ids["arxiv"]) == (SENTENCE, "On preprints", PREPRINT)
    assert read(services, f"https://arxiv.org/pdf/{PREPRINT}.pdf").text.endswith("The PDF.")
    assert not server.seen("/robots.txt") + server.seen(f"/html/{PREPRINT}")


def test_pages_of_a_preprint_come_from_its_pdf(server):
    server.route(f"/html/{PREPRINT}v2", article())
    server.route(f"/pdf/{PREPRINT}v2", pdf(["The first."], ["The second."]))
    with client(**upstreams.loopback_config(server.url)) as own:
        assert own.read(f"arXiv:{PREPRINT}v2", pages="2").text == "<!-- page 2 -->\nThe second."


@pytest.mark.parametrize("html", [Reply(status=404), article("See pages 1-last of paper.pdf")])
def test_without_html_or_a_record_the_pdf_is_read(services, server, html):
    server.route("/api/query", Reply(status=503))
    server.route("/html/hep-th/9901001", html)
    server.route("/pdf/hep-th/9901001", pdf(["The PDF."]))
    page = read(services, "https://arxiv.org/abs/hep-th/9901001?context=x")
    assert (page.text, page.work.ids) == ("<!-- page 1 -->\nThe PDF.", {"arxiv": "hep-th/9901001"})


def test_arxiv_is_paced_across_clients_and_left_alone_after_a_403(server):
    server.route("*", article(), article(), Reply(status=403))
    errors = []
    for number in range(4):
        with client(read={"arxiv_endpoint": server.url}) as own:
            errors += [
                each.text_error for each in fill(own, [work(f"https://arxiv.org/abs/2601.0000{number}")])
            ]
    assert errors[:2] == [None, None]
    assert all("next turn is in 15 min" in error for error in errors[2:])
    assert len(server.requests) == 3
    assert min(b.at - a.at for a, b in pairwise(server.requests)) > 0.9


@pytest.mark.two_hosts
def test_after_a_redirect_the_other_hosts_robots_txt_binds_even_a_named_link(server):
    config = upstreams.loopback_config(server.url, read={"allow_private": True})
    with Server("127.0.0.2") as other, client(**config) as own:
        other.route("/robots.txt", "User-agent: *\nDisallow: /pdf")
        server.route(f"/pdf/{PREPRINT}", redirect(other.route(f"/pdf/{PREPRINT}", pdf(["The PDF."]))))
        with pytest.raises(SourceError, match=r"robots\.txt of 127\.0\.0\.2"):
            read(own, f"https://arxiv.org/pdf/{PREPRINT}")
    assert paths(other) == ["/robots.txt"]


def test_an_endpoint_opens_nothing_else_on_its_host(services, server):
    for path in ("/admin", "/html/../admin", "/rest/admin", "/doi/10.5555/%2E%2E%2F..%2Fadmin"):
        with pytest.raises(SourceError, match="not a public address"):
            read(services, server.url + path)
    assert server.requests == []


def test_a_silent_europe_pmc_leaves_time_for_the_page(services, server):
    server.route("/rest/search", HANG)
    server.route("/doi/10.5555/flood", article())
    assert read(services, work("", kind="paper", ids={"doi": "10.5555/flood"}), 8).text == SENTENCE


@pytest.mark.parametrize("url", ["", "ftp://example.org", "https://example.org/?key=1"])
def test_a_wrong_endpoint_is_named(url):
    with pytest.raises(ConfigError, match=r"read\.arxiv_endpoint"):
        client(read={"arxiv_endpoint": url})


@pytest.mark.shared
def test_recorded_answers(services, server):
    folder = SHARED / "recorded-extra"
    server.route("/rest/search", folder / "europepmc" / "lookup_pmid.json")
    server.route("/doi/10.1158/0008-5472.can-09-4563", article())
    closed = work("", kind="paper", ids={"pmid": "20516115", "doi": "10.1158/0008-5472.can-09-4563"})
    assert read(services, closed).text == SENTENCE
    assert not [path for path in paths(server) if "fullTextXML" in path]
    server.route("/rest/PMC8249384/fullTextXML", folder / "europepmc" / "fulltext_PMC8249384.xml")
    page = read(services, server.url + "/rest/PMC8249384/fullTextXML")
    assert (len(page.work.authors), page.work.ids["doi"]) == (10, "10.1038/s41598-021-92791-y")
    for part in ("\n### Shoot and root length\n", "10 cm²", "| 2 | 2121.7 | 2129.41 |", "Mexico[1]."):
        assert part in page.text
    server.route("/html/2401.00001v1", typed(folder / "arxiv" / "html_2401.00001v1.html"))
    assert read(services, "2401.00001v1").text.count("\n## ") >= 7


@pytest.fixture
def news(server):
    item = (
        f"<item><title>{HEADLINE} - The Herald</title>"
        "<link>https://news.google.com/rss/articles/AU_yqL</link>"
        "<pubDate>Mon, 05 Jan 2026 10:00:00 GMT</pubDate>"
        f'<source url="{server.url}">The Herald</source></item>'
    )
    sources = {
        "google_news": {"endpoint": server.route("/news", f"<rss><channel>{item}</channel></rss>")},
        "searxng": {"endpoint": server.url + "/web"},
    }
    with client(plan=list(sources), sources=sources, timeout=30) as own:
        yield own


def listed(server, *found):
    server.route(
        "/web", upstreams.searxng([dict(zip(("title", "url", "date"), each, strict=False)) for each in found])
    )


def test_a_google_news_result_is_found_on_its_publishers_site(news, server):
    link = server.route("/story", article(title=HEADLINE, head="<meta name=author content='Jo Roe'>"))
    other = server.route("/other", article(title="Otters return"))
    listed(server, ("Otters return to the lower town", other), (f"{HEADLINE} | The Herald", link))
    [result] = news.search("river", kinds=["news"], full_text=True).results
    assert result.text == SENTENCE
    page = read(news, news.search("river", kinds=["news"]).results[0])
    assert (page.url, page.title, page.work.id, page.work.url) == (link, HEADLINE, result.id, link)
    assert (page.work.venue, page.work.authors[0].name) == ("The Herald", "Jo Roe")
    assert not server.seen("/other")


@pytest.mark.parametrize(
    ("title", "date", "page"),
    [
        (HEADLINE.replace("lower", "upper"), None, article(title=HEADLINE.replace("lower", "upper"))),
        (HEADLINE, "2019-03-01", article(title=HEADLINE)),
        (HEADLINE, None, article(title="The Herald: today's news")),
        (
            HEADLINE,
            None,
            article(title=HEADLINE, head="<meta property=article:published_time content=2019-03-01>"),
        ),
    ],
)
def test_another_story_is_not_passed_off_as_it(news, server, title, date, page):
    listed(server, (title, server.route("/story", page), date))
    [result] = news.search("river", kinds=["news"], full_text=True).results
    assert result.text is None
    assert "did not find the story" in result.text_error


def test_a_search_for_the_story_that_fails_says_so(news, server):
    server.route("/web", Reply(status=403))
    [result] = news.search("river", kinds=["news"], full_text=True).results
    assert "search for its headline failed (searxng" in result.text_error


def test_a_page_has_the_id_that_a_search_gives_it_and_completes_a_result(news, server):
    head = "<meta name=author content='Jo Roe'><meta property=article:published_time content=2026-01-05>"
    link = server.route("/moved", redirect(server.route("/story", article(head=head))))
    listed(server, ("The flood", link))
    [result] = news.search("flood", kinds=["web"]).results
    for cited in (read(news, link + "#top").work, read(news, result).work):
        assert (cited.id, cited.authors[0].name, cited.published) == (result.id, "Jo Roe", "2026-01-05")


def test_missing_html_at_the_endpoint_itself_is_an_ordinary_failure(services, server):
    with pytest.raises(SourceError, match="HTTP 404"):
        read(services, f"{server.url}/html/{PREPRINT}")


@pytest.mark.parametrize(
    "link", ["pmc.ncbi.nlm.nih.gov/articles/PMC77/pdf/a.pdf", "europepmc.org/articles/PMC77?pdf=render"]
)
def test_a_link_to_pmcs_pdf_means_the_pdf(server, link):
    """The server is the proxy too, so it gets every request."""
    server.route("/rest/search", records(RECORD))
    server.route("/rest/PMC77/fullTextXML", typed(JATS, "application/xml"))
    server.route("*", pdf(["The PDF."]))
    sources = {"europepmc": {"endpoint": server.url + "/rest/search"}}
    with client(plan=["europepmc"], sources=sources, proxy=server.url) as own:
        assert own.read(f"http://{link}", pages=1).text == "<!-- page 1 -->\nThe PDF."


def test_pmcs_and_pubmeds_pages_come_from_their_endpoints(server):
    server.route("/pmc/articles/PMC77/", article("From PMC. " + SENTENCE))
    server.route("/pmc/articles/PMC77/pdf/a.pdf", pdf(["The PDF."]))
    server.route("/pubmed/123456/", article("From PubMed. " + SENTENCE))
    endpoints = {"pmc_endpoint": server.url + "/pmc", "pubmed_endpoint": server.url + "/pubmed"}
    with client(False, endpoints, plan=["europepmc"], sources={"europepmc": {"enabled": False}}) as own:
        assert own.read("PMC77").text.startswith("From PMC.")
        assert "The PDF." in own.read("https://pmc.ncbi.nlm.nih.gov/articles/PMC77/pdf/a.pdf").text
        for target in ("123456", "https://europepmc.org/article/MED/123456"):
            entry = own.read(target)
            assert (entry.text.startswith("From PubMed."), entry.truncated) == (True, True)
        with pytest.raises(SourceError, match=r"private|public"):
            own.read(server.route("/pmc/admin", article()))
