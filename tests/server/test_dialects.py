"""Tavily's and Firecrawl's own SDKs, and the requests of applications that use them, against our server."""

import pytest
from firecrawl import Firecrawl, V1FirecrawlApp, V1ScrapeOptions
from tavily import TavilyClient
from tavily.errors import BadRequestError, InvalidAPIKeyError

from sourcefold.server.dialects.backend import region
from support import upstreams
from support.reading import OPEN, SENTENCE, article, redirect
from support.server import HANG, Reply
from support.upstreams import loopback_config

TOKEN = "open/sesame+="
TITLES = [f"Otters {word}" for word in ["swim", "dive", "play", "hunt", "sleep", "float", "groom", "squeak"]]
LINKED = f'{SENTENCE} It is <b>all</b> in <a href="https://report.example/">the report</a>.'
HEADLINES = [
    {
        "title": f"Otters {word} harbour",
        "url": f"https://news.google.com/rss/articles/CBMi{word}",
        "date": "Mon, 05 Jan 2026 10:00:00 GMT",
    }
    for word in ["invade", "leave", "delight", "puzzle", "alarm", "charm", "swamp"]
]


def config(stand_ins, **settings):
    lanes = {"web": {"tiers": [["tavily"]]}, "paper": {"tiers": [["openalex"]]}}
    unlimited = {"tavily": {"daily_quota": 10_000}}
    return loopback_config(stand_ins.url, unlimited, lanes=lanes, cache=False, timeout=60, **settings)


@pytest.fixture(scope="module")
def open_server(serve_module, stand_ins):
    return serve_module(config(stand_ins, **OPEN))


@pytest.fixture(scope="module")
def private_server(serve_module, stand_ins):
    return serve_module(config(stand_ins, **OPEN), "--token", TOKEN, "--access-log")


@pytest.fixture(params=["open_server", "private_server"])
def url(request):
    return request.getfixturevalue(request.param).url


@pytest.fixture(autouse=True)
def web(stand_ins):
    """The usual mix: headlines behind Google's links, papers with no abstract, and pages that can be read."""
    stand_ins.requests.clear()
    hits = [
        {
            "title": title,
            "url": stand_ins.route(f"/page{n}", article(LINKED, title)),
            "snippet": f"## Facts **{title}** in [rivers](https://rivers.example/).",
        }
        for n, title in enumerate(TITLES)
    ]
    stand_ins.route("/tavily", upstreams.tavily(hits))
    stand_ins.route("/google_news", upstreams.rss(HEADLINES))
    stand_ins.route("/openalex", upstreams.openalex([]))
    stand_ins.route("/moved", redirect("/page0"))
    stand_ins.route("/hangs", HANG)
    return stand_ins


def post(served, path, key=TOKEN, **body):
    return served.http.post(path, json=body, headers={"Authorization": f"Bearer {key}".strip()})


def test_tavily_sdk(url, web):
    client = TavilyClient(TOKEN, api_base_url=f"{url}/tavily")
    reply = client.search("otters")
    assert [hit["title"] for hit in reply["results"]] == TITLES[:5]
    assert reply["results"][0] == {
        "title": "Otters swim",
        "url": f"{web.url}/page0",
        "content": "Facts Otters swim in rivers.",
        "score": 1,
        "raw_content": None,
    }
    assert (reply["query"], reply["answer"], reply["images"]) == ("otters", None, [])
    [hit] = client.search("otters", max_results=1, include_raw_content="text")["results"]
    assert "It is all in the report." in hit["raw_content"]

    moved, missing = f"{web.url}/moved", f"{web.url}/missing"
    reply = client.extract([moved, missing, "no address"])
    [page] = reply["results"]
    assert (page["url"], page["title"]) == (moved, "Otters swim")
    assert "[the report](https://report.example/)" in page["raw_content"]
    assert [failure["url"] for failure in reply["failed_results"]] == [missing, "no address"]
    assert "404" in reply["failed_results"][0]["error"]
    with pytest.raises(BadRequestError, match="http"):
        client.extract("no address")


def test_firecrawl_sdk(url, web):
    client = Firecrawl(api_key=TOKEN, api_url=f"{url}/firecrawl")
    found = client.search("otters", limit=3, sources=["web", "news", "images"])
    assert [(hit.title, hit.url) for hit in found.web] == [
        (TITLES[n], f"{web.url}/page{n}") for n in range(3)
    ]
    assert [(hit.title[:6], hit.date) for hit in found.news] == [("Otters", "2026-01-05T10:00:00Z")] * 3
    [hit] = client.search("otters", limit=1, scrape_options={"formats": ["markdown"]}).web
    assert SENTENCE in hit.markdown

    page = client.scrape(f"{web.url}/moved", formats=["markdown"])
    assert SENTENCE in page.markdown
    assert (page.metadata.source_url, page.metadata.url) == (f"{web.url}/moved", f"{web.url}/page0")
    assert (page.metadata.title, page.metadata.status_code, page.metadata.error) == ("Otters swim", 200, None)
    with pytest.raises(Exception, match="404"):
        client.scrape(f"{web.url}/missing")


def test_firecrawl_v1_sdk(url, web):
    client = V1FirecrawlApp(api_key=TOKEN, api_url=f"{url}/firecrawl")
    assert [hit["title"] for hit in client.search("otters").data] == TITLES[:5]
    [hit] = client.search("otters", limit=1, scrape_options=V1ScrapeOptions(formats=["markdown"])).data
    assert SENTENCE in hit["markdown"]
    assert SENTENCE in client.scrape_url(f"{web.url}/page1").markdown


def test_the_sdks_need_a_key_only_where_the_server_has_a_token(open_server, private_server, web):
    assert TavilyClient(api_base_url=f"{open_server.url}/tavily").search("otters")["results"]
    assert Firecrawl(api_url=open_server.url).search("otters").web
    assert post(open_server, "/firecrawl/v1/search", key="", query="otters").json()["data"]
    web.requests.clear()
    with pytest.raises(InvalidAPIKeyError, match="token"):
        TavilyClient("wrong", api_base_url=f"{private_server.url}/tavily").search("otters")
    with pytest.raises(Exception, match=r"Unauthorized.*token"):
        Firecrawl(api_key="wrong", api_url=private_server.url).scrape(f"{web.url}/page0")
    assert not web.requests


MARKDOWN = {"formats": ["markdown"]}
SEARCHES = {
    "Open WebUI, Tavily": (
        "/tavily/search",
        {"max_results": 3, "search_depth": "basic"},
        "results",
        "content",
    ),
    "LibreChat, Tavily": (
        "/tavily/search",
        {"search_depth": "basic", "topic": "general", "max_results": 3, "country": "united states"}
        | {"safe_search": True, "include_images": True, "include_answer": "basic", "include_domains": []},
        "results",
        "content",
    ),
    "LiteLLM, Tavily": ("/tavily/search", {"max_results": 3, "country": "us", "x": {}}, "results", "content"),
    "langchain-tavily": ("/tavily/search", {"max_results": 3, "time_range": None}, "results", "content"),
    "Open WebUI, Firecrawl": (
        "/firecrawl/v2/search",
        {"limit": 3, "timeout": 9000, "ignoreInvalidURLs": True},
        "data web",
        "description",
    ),
    "LiteLLM, Firecrawl": (
        "/firecrawl/v2/search",
        {"limit": 3, "country": "US", "scrapeOptions": MARKDOWN | {"onlyMainContent": True}},
        "data web",
        "markdown",
    ),
    "GPT Researcher": ("/firecrawl/v1/search", {"limit": 3}, "data", "description"),
    "deep-research": (
        "/firecrawl/v1/search",
        {"limit": 3, "lang": "en", "country": "us", "timeout": 15000, "scrapeOptions": MARKDOWN},
        "data",
        "markdown",
    ),
}


@pytest.mark.parametrize(("path", "body", "where", "text"), SEARCHES.values(), ids=SEARCHES)
def test_an_applications_search(private_server, web, path, body, where, text):
    hits = post(private_server, path, query="otters", **body).raise_for_status().json()
    for name in where.split():
        hits = hits[name]
    assert [(hit["title"], hit["url"]) for hit in hits] == [
        (TITLES[n], f"{web.url}/page{n}") for n in range(3)
    ]
    assert all((SENTENCE if text == "markdown" else "in rivers.") in hit[text] for hit in hits)
    assert len([seen for seen in web.requests if seen.path.startswith("/page")]) == 3 * (text == "markdown")


def test_an_applications_reading(private_server, web):
    url = f"{web.url}/moved"
    open_webui = {"urls": url, "extract_depth": "basic"}
    librechat = {"urls": [url], "extract_depth": "basic", "include_images": False, "timeout": 15}
    for body in (open_webui, librechat):
        reply = post(private_server, "/tavily/extract", **body).json()
        assert [(page["url"], SENTENCE in page["raw_content"]) for page in reply["results"]] == [(url, True)]
        assert reply["failed_results"] == []
    open_webui = MARKDOWN | {"skipTlsVerification": True, "removeBase64Images": True}
    librechat = {"formats": ["markdown", "rawHtml"], "timeout": 7500}
    steering = {"formats": [{"type": "markdown"}], "headers": {"X-Steer": "1"}}
    for body in (open_webui, librechat, steering):
        reply = post(private_server, "/firecrawl/v2/scrape", url=url, **body).json()
        assert (reply["success"], reply["data"].keys()) == (True, {"markdown", "metadata"})
        assert reply["data"]["metadata"]["sourceURL"] == url
    assert not any("x-steer" in seen.headers for seen in web.requests)


def test_filters_reach_the_sources(open_server, web):
    def sent(path, **body):
        post(open_server, path, query="otters", **body).raise_for_status()
        return web.seen("/tavily")[-1].json

    dates = {"start_date": "2024-02-03", "end_date": "2024-11-30"}
    sites = {"include_domains": ["a.example"], "exclude_domains": ["b.a.example"]}
    asked = sent("/tavily/search", **dates, **sites, language="de")
    assert asked.items() >= (sites | {"language": "de"}).items()
    assert (asked["start_date"][:7], asked["end_date"][:4]) == ("2024-02", "2024")
    same = {"includeDomains": ["a.example"], "excludeDomains": ["b.a.example"], "lang": "de"}
    assert sent("/v2/search", tbs="cdr:1,cd_min:2/3/2024,cd_max:11/30/2024", **same) == asked
    assert sent("/tavily/search", time_range="w") == sent("/v2/search", tbs="qdr:w") != sent("/v2/search")
    assert "language" not in sent("/firecrawl/v1/search", lang="en", country="us")

    names = ["trinidad and tobago", "myanmar", "united kingdom", "congo", "samoa"]
    assert list(map(region, names)) == ["TT", "MM", "GB", "CG", "WS"]
    for country, code in (("germany", "DE"), ("South Korea", "KR"), ("turkey", "TR"), ("uk", "GB")):
        post(open_server, "/tavily/search", query="otters", topic="news", country=country)
        assert web.seen("/google_news")[-1].params["gl"] == code


def test_the_usual_mix_is_of_pages_that_can_be_read(open_server, web):
    bare = upstreams.openalex([{"title": "Otters and their kin"}, {"title": "Otters in winter"}])
    bare["results"][0] |= {"open_access": {"is_oa": True, "oa_url": "https://copies.example/1.pdf"}}
    web.route("/openalex", bare)
    searxng = open_server.get("/search", q="otters", format="json", categories="general").json()["results"]
    tavily = post(open_server, "/tavily/search", query="otters", max_results=99).json()["results"]
    for name in ("bing", "duckduckgo"):
        web.route(f"/{name}", Reply(status=503))
    named = {"categories": "general", "engines": "google,bing,duckduckgo"}
    librechat = open_server.get("/search", q="otters", format="json", **named).json()["results"]
    for hits in (searxng, librechat, tavily):
        assert [hit["title"] for hit in hits[:8]] == TITLES
        assert {hit["url"] for hit in hits[8:]} == {
            "https://copies.example/1.pdf",
            "https://doi.org/10.5555/2",
        }
        assert all(hit["content"] for hit in hits)
    assert not web.seen("/google_news")
    news = open_server.get("/search", q="otters", format="json", categories="general,news").json()["results"]
    assert "google_news" in {hit["engine"] for hit in news}


def test_a_failed_search_is_an_error_and_an_empty_one_is_not(open_server, web):
    web.route("/tavily", upstreams.tavily([]))
    assert post(open_server, "/v2/search", query="otters").json() == {"success": True, "data": {"web": []}}
    web.route("/tavily", Reply(status=500))
    tavily, firecrawl = (post(open_server, path, query="otters") for path in ("/tavily/search", "/v2/search"))
    assert (tavily.status_code, firecrawl.status_code, firecrawl.json()["success"]) == (502, 502, False)
    assert "tavily: unavailable: HTTP 500" in tavily.json()["detail"]["error"]
    both = post(open_server, "/v2/search", query="otters", sources=[{"type": "web"}, {"type": "news"}]).json()
    assert both["data"]["news"] and "web: the search failed" in both["warning"]


def test_a_page_that_hangs_is_given_up_within_the_callers_timeout(open_server, web):
    url = f"{web.url}/hangs"
    assert post(open_server, "/v2/scrape", url=url, timeout=300).status_code == 408
    [failure] = post(open_server, "/tavily/extract", urls=url, timeout=0.3).json()["failed_results"]
    assert "time" in failure["error"]


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("/tavily/search", {}, "`query`"),
        ("/tavily/search", {"query": " "}, "empty"),
        ("/tavily/search", {"query": "a", "max_results": "many"}, "max_results"),
        ("/tavily/search", {"query": "a", "start_date": "soon"}, "'soon' is not a date"),
        ("/tavily/search", {"query": "a", "country": "atlantis"}, "atlantis"),
        ("/tavily/extract", {"urls": [f"page {n}" for n in range(21)]}, "from 1 to 20"),
        ("/v2/search", {"query": "a", "tbs": "lately"}, "qdr:w"),
        ("/v2/search", {"query": "a", "limit": 101}, "limit"),
        ("/v2/scrape", {"url": "notes.txt or so"}, "http"),
        ("/firecrawl/v1/scrape", {"url": ["a"]}, "url"),
    ],
)
def test_a_wrong_request_is_explained_in_the_dialects_shape(open_server, path, body, cause):
    reply = post(open_server, path, **body)
    assert reply.status_code == 400
    assert cause in (reply.json()["detail"] if "tavily" in path else reply.json())["error"]


def test_reading_keeps_to_the_guard_on_private_addresses(serve, server):
    served, url = serve({}), server.route("/secret", article())
    assert "private" in post(served, "/tavily/extract", urls=url).json()["failed_results"][0]["error"]
    assert post(served, "/v2/scrape", url=url).status_code == 422
    assert not server.requests


def test_the_token_as_a_header_or_in_the_path_stays_out_of_the_log(private_server):
    def status(prefix="", **headers):
        return private_server.get(f"{prefix}/search", headers, q="otters", format="json").status_code

    assert (
        status(**{"X-API-Key": TOKEN}) == status(f"/key/{TOKEN}") == status("/key/open%2Fsesame%2B%3D") == 200
    )
    assert status(**{"X-API-Key": "open"}) == status(f"/key/{TOKEN}x") == status("/key/") == 401
    assert private_server.get(f"/key/{TOKEN}", q="otters", format="json").json()["results"]
    assert private_server.get(f"/key/{TOKEN}/nowhere").status_code == 404
    assert "GET /nowhere" in private_server.log
    assert "sesame" not in private_server.log
