"""Real SearXNG clients against a running server."""

import json
from itertools import pairwise

import pytest
import requests

from support.samples import page, pages, paper, papers, plan
from support.server import HANG, Reply
from support.shared import SHARED

PAPERS = papers(paper("2403.00001", "Tidal power in narrow straits", "Straits speed the flow."))
PAGES = pages(*(page(f"Harbour {n}", f"https://site{n}.example/", f"Page {n}.") for n in range(20)))


@pytest.fixture
def served(server, serve):
    return serve(plan(server, arxiv=PAPERS, tavily=PAGES, hackernews=Reply(status=429)))


def ask(served, q="tidal", **params):
    return served.get("/search", q=q, format="json", **params).json()


def engines(reply):
    answered = {engine for result in reply["results"] for engine in result["engines"]}
    return answered | {name for name, _ in reply["unresponsive_engines"]}


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_langchain(served):
    from langchain_community.utilities import SearxSearchWrapper

    wrapper = SearxSearchWrapper(searx_host=served.url)
    assert "Straits speed the flow." in wrapper.run("tidal power")
    assert len(wrapper.results("tidal power", num_results=5)) == 5
    assert wrapper.results("tidal power", num_results=5, engines=["arxiv"]) == [
        {
            "snippet": "Straits speed the flow.",
            "title": "Tidal power in narrow straits",
            "link": "https://arxiv.org/abs/2403.00001",
            "engines": ["arxiv"],
            "category": "science",
        }
    ]


def test_open_webui_in_docker_with_the_token_in_its_url(server, serve):
    served = serve(plan(server, arxiv=PAPERS, tavily=PAGES), "--token", "open-sesame")
    response = requests.get(
        served.url.replace("//", "//any:open-sesame@") + "/search",
        headers={
            "Host": "host.docker.internal:8888",
            "User-Agent": "Open WebUI (https://github.com/open-webui/open-webui) RAG Bot",
            "Accept": "text/html",
        },
        params={"q": "tidal power", "format": "json", "pageno": 1, "safesearch": "1", "language": "all"}
        | {"time_range": "", "categories": "", "theme": "simple", "image_proxy": 0},
    )
    assert response.headers["content-type"] == "application/json"
    results = response.json()["results"]
    assert len(results) == 20
    assert all(better["score"] > worse["score"] for better, worse in pairwise(results))
    assert all(result["url"] and result["title"] and result["content"] for result in results)


def test_the_answer_leaves_before_a_client_with_the_same_timeout_hangs_up(server, serve):
    reply = ask(serve(plan(server, arxiv=HANG) | {"timeout": 1}))
    assert "no answer within 0.8 s" in reply["unresponsive_engines"][0][1]


def test_our_own_searxng_source(server, served, cli):
    results, outcome = cli.ask("searxng", f"{served.url}/search", "tidal power")
    assert len(results) == 10
    assert outcome["notes"] == ["some of the instance's engines failed: hackernews (too many requests)"]

    _, outcome = cli.ask("searxng", f"{served.url}/search", "tidal power", engines=["hackernews"])
    assert outcome["status"] == "failed"


def test_engines_categories_and_pages(served):
    everything = {"arxiv", "tavily", "hackernews"}
    assert engines(ask(served, categories="general", engines="")) == everything
    assert engines(ask(served, categories="science")) == {"arxiv"}
    assert engines(ask(served, categories="it,Scientific Publications")) == {"arxiv", "hackernews"}
    assert engines(ask(served, categories="science", engines="tavily")) == {"arxiv", "tavily"}
    assert engines(ask(served, categories="general,science")) == everything
    assert engines(ask(served, "!arxiv tidal", categories="general")) == {"arxiv"}
    assert engines(ask(served, engines="google")) == everything | {"google"}
    assert engines(ask(served, categories="images")) == {"images"}
    assert not ask(served, engines="arxiv", time_range="week")["results"]

    first, second, far = (ask(served, pageno=n)["results"] for n in (1, 2, 999))
    assert len({result["url"] for result in first + second}) == len(first + second) == 21
    assert far == []
    assert served.http.post("/", data={"q": "tidal", "format": "json"}).json()["results"] == first
    assert served.http.post("/search", content="q=潮汐&format=json").json()["query"] == "潮汐"

    assert ask(served, "") == {"error": "No query"}
    for name in ("time_range", "pageno", "safesearch"):
        assert ask(served, **{name: "x"}) == {"error": f"Invalid value x for parameter {name}"}


@pytest.mark.shared
def test_the_reply_has_every_field_of_a_real_one(served):
    bodies = (json.loads(path.read_text()) for path in (SHARED / "recorded" / "searxng").glob("*.json"))
    real = next(body for body in bodies if body.get("results"))
    ours = ask(served)
    assert ours.keys() == real.keys()
    assert ours["results"][0].keys() == set.intersection(*map(set, real["results"]))


@pytest.mark.parametrize("body", [{"json": {"q": "tidal"}}, {"files": {"q": (None, "tidal")}}])
def test_a_body_that_is_not_a_plain_form_is_refused(served, body):
    reply = served.http.post("/search", **body)
    assert (reply.status_code, "x-www-form-urlencoded" in reply.text) == (400, True)


def test_videos_can_be_shown_and_config_lists_what_can_be_asked(server, serve):
    snippet = {"title": "Tidal bores", "description": "A film.", "channelTitle": "Sea", "channelId": "c"}
    snippet |= {
        "publishedAt": "2024-01-02T03:04:05Z",
        "thumbnails": {"high": {"url": "https://i.example/v.jpg"}},
    }
    config = plan(server, youtube={"items": [{"id": {"videoId": "abc-123_xyz"}, "snippet": snippet}]})
    config["sources"]["youtube"]["api_key"] = "made-up-key"
    served = serve(config)
    [video] = ask(served, engines="youtube")["results"]
    assert video["thumbnail"] == "https://i.example/v.jpg"
    assert video["iframe_src"] == "https://www.youtube-nocookie.com/embed/abc-123_xyz"

    described = served.get("/config").json()
    categories = {engine["name"]: engine["categories"] for engine in described["engines"]}
    assert (categories["youtube"], categories["arxiv"], "serper" in categories) == (
        ["videos"],
        ["science"],
        False,
    )
    assert described["categories"] == ["general", "videos"]


def test_each_caller_goes_on_from_its_own_first_page(server, serve):
    served = serve(plan(server, tavily=PAGES, arxiv=PAPERS) | {"cache": False})
    callers = [
        {"User-Agent": "one"},
        {"User-Agent": "two"},
        {"User-Agent": "one", "X-Forwarded-For": "127.0.0.9"},
    ]

    def urls(caller, pageno):
        reply = served.get("/search", caller, q="tidal", format="json", pageno=pageno)
        return [result["url"] for result in reply.json()["results"]]

    first = urls(callers[0], 1)
    # Meanwhile the source changes its mind, so the others get another list.
    plan(server, tavily=pages(*(page(f"Pier {n}", f"https://pier{n}.example/") for n in range(20))))
    assert all(set(urls(other, 1)) - set(first) for other in callers[1:])
    plan(server, tavily=PAGES)
    second = urls(callers[0], 2)
    assert len(first + second) == len({*first, *second}) == 21
