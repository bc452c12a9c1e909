"""One search through a vendor's own client and through us, to one loopback server."""

from importlib import import_module
from importlib.util import find_spec

import pytest

from support.command import require
from support.server import Reply
from support.vendors import KEY

QUERY = '"tide pools" & C++'
WINDOW = ("--since", "2026-01-05", "--until", "2026-02-10")
# Every header with which one of these vendors tells who is asking.
CREDENTIALS = ("authorization", "x-api-key", "x-tavily-access-mode", "x-project-id")


def sdk(name):
    require(find_spec(name), name)
    return import_module(name)


def essentials(request):
    return {
        "method": request.method,
        "path": request.path,
        "credentials": {name: request.headers[name] for name in CREDENTIALS if name in request.headers},
        "fields": request.json if request.body else request.params,
    }


@pytest.fixture
def compare(cli, server):
    """Run our search after the vendor's, and return (ours, theirs)."""

    def requests(name, path, *arguments, **settings):
        _, outcome = cli.ask(name, server.url + path, QUERY, *arguments, **settings)
        assert outcome["status"] == "empty"
        theirs, ours = map(essentials, server.requests)
        return ours, theirs

    return requests


def test_tavily_keyless(server, compare):
    server.route("/search", {"results": []})
    sdk("tavily").TavilyClient(api_base_url=server.url).search(
        QUERY, max_results=7, time_range="week", filter_by_published_date=True
    )
    ours, theirs = compare("tavily", "/search", "--since", "week", max_results=7)
    assert ours == theirs


def test_tavily_with_a_key(server, compare):
    server.route("/search", {"results": []})
    alike = {"max_results": 7, "chunks_per_source": 2, "topic": "general", "country": "france"}
    alike |= {"exact_match": True, "auto_parameters": True}
    sdk("tavily").TavilyClient(KEY, api_base_url=server.url, project_id="p").search(
        QUERY,
        search_depth="advanced",
        start_date="2026-01-05",
        end_date="2026-02-10",
        filter_by_published_date=True,
        include_domains=["a.org"],
        exclude_domains=["b.a.org"],
        include_answer="basic",
        include_raw_content="text",
        include_images=True,
        include_favicon=True,
        include_usage=True,
        **alike,
    )
    ours, theirs = compare(
        *("tavily", "/search", *WINDOW, "--site", "a.org", "--exclude-site", "b.a.org"),
        **dict.fromkeys(("full_text", "images", "favicons", "usage"), True),
        api_key=KEY,
        project="p",
        depth="advanced",
        answer="basic",
        text_format="text",
        **alike,
    )
    assert ours == theirs


def test_exa(server, compare):
    server.route("/search", {"results": []})
    sdk("exa_py").Exa(KEY, base_url=server.url).search(
        QUERY,
        num_results=7,
        type="fast",
        category="news",
        start_published_date="2026-01-05T00:00:00Z",
        end_published_date="2026-02-10T23:59:59Z",
        include_domains=["a.org"],
        user_location="FR",
        moderation=True,
        contents={"highlights": True, "text": True},
    )
    ours, theirs = compare(
        *("exa", "/search", *WINDOW, "--site", "a.org", "--region", "FR", "--safe-search", "strict"),
        api_key=KEY,
        max_results=7,
        depth="fast",
        category="news",
        full_text=True,
    )
    assert ours == theirs


def test_firecrawl(server, compare):
    server.route("/v2/search", {"success": True, "data": {}})
    sdk("firecrawl").Firecrawl(api_key=KEY, api_url=server.url).search(
        QUERY,
        limit=7,
        sources=["web", "news"],
        categories=["research"],
        tbs="cdr:1,cd_min:01/05/2026,cd_max:02/10/2026",
        exclude_domains=["a.org"],
        location="Paris",
        country="FR",
        highlights=False,
        scrape_options={"formats": ["markdown"]},
    )
    ours, theirs = compare(
        *("firecrawl", "/v2/search", *WINDOW, "--exclude-site", "a.org", "--region", "FR"),
        api_key=KEY,
        max_results=7,
        channels=["web", "news"],
        categories=["research"],
        location="Paris",
        full_text=True,
    )
    # The client names itself, and spells out its own scraping defaults where we leave the service's.
    del theirs["fields"]["origin"]
    for name in [
        "onlyMainContent",
        "removeBase64Images",
        "fastMode",
        "blockAds",
        "storeInCache",
        "maxAge",
        "mobile",
    ]:
        del theirs["fields"]["scrapeOptions"][name]
    assert ours == theirs


def test_tinyfish(server, compare):
    # Given a base URL, the client adds this path; the service itself answers at its root.
    server.route("/v1/search", {"query": QUERY, "results": [], "total_results": 0, "page": 0})
    sdk("tinyfish").TinyFish(api_key=KEY, base_url=server.url).search.query(
        QUERY,
        purpose="a field guide",
        location="FR",
        language="fr",
        include_domains="a.org,b.org",
        exclude_domains="c.a.org",
        after_date="2026-01-05",
        before_date="2026-02-10",
        domain_type="news",
    )
    ours, theirs = compare(
        *("tinyfish", "/v1/search", *WINDOW, "--region", "FR", "--language", "fr"),
        *("--site", "a.org", "--site", "b.org", "--exclude-site", "c.a.org"),
        api_key=KEY,
        purpose="a field guide",
        topic="news",
    )
    assert ours == theirs


@pytest.mark.parametrize(("key", "path"), [(None, "/v1/search/public"), (KEY, "/v1/search")])
def test_keenable(server, compare, key, path):
    server.route(path, {"query": QUERY, "results": []})
    sdk("keenable").Keenable(key, base_url=server.url).search(
        QUERY,
        mode="pro",
        site="a.org",
        published_after="2026-01-05",
        published_before="2026-02-10",
        snippet_max_length=1000,
    )
    ours, theirs = compare(
        "keenable", path, *WINDOW, "--site", "a.org", api_key=key or False, max_results=7, mode="pro"
    )
    # The released client lacks these two fields.
    theirs["fields"] |= {"max_results": 7, "disable_cards": True}
    assert ours == theirs


def test_youcom_with_a_key(server, compare):
    server.route("/v1/search", Reply({"results": {}}, headers={"Content-Type": "application/json"}))
    sdk("youdotcom").You(api_key_auth=KEY).search(
        query=QUERY,
        count=7,
        freshness="2026-01-05to2026-02-10",
        country="FR",
        language="FR",
        safesearch="strict",
        exclude_domains=["a.org"],
        extraction={"extraction_mode": "full_page"},
        knowledge=None,
        server_url=server.url,
    )
    ours, theirs = compare(
        *("youcom", "/v1/search", *WINDOW, "--exclude-site", "a.org", "--region", "FR", "--language", "fr"),
        *("--safe-search", "strict"),
        api_key=KEY,
        max_results=7,
        full_text=True,
    )
    # The client spells out the service's default.
    del theirs["fields"]["crawl_timeout"]
    assert ours == theirs
