import json
import os
import threading
from pathlib import Path

import pytest
from mcp import Client
from mcp.client.oauth import BearerAuth

from sourcefold import Report
from support.samples import UNPACED, page, pages, paper, papers, plan
from support.server import HANG, Reply

PAPERS = papers(paper("2403.00001", "Tidal power in narrow straits"))
PAGES = pages(page("潮汐 power", "https://a.example/1"), page("Tidal maps", "https://b.example/2"))
ARTICLE = Reply("The tide turns twice a day.", headers={"Content-Type": "text/plain"})


def test_get_and_post_give_the_report_and_metrics_count_it(server, serve):
    served = serve(plan(server, arxiv=PAPERS, tavily=PAGES, anysearch=Reply(status=500)))
    got = served.get(
        "/v1/search", q="tidal", sources=["arxiv", "tavily"], exclude_sites="b.example", limit=5, timeout=""
    )
    asked = {"query": "tidal", "sources": ["arxiv", "tavily"], "exclude_sites": ["b.example"], "limit": 5}
    posted = Report.from_json(served.http.post("/v1/search", json=asked).content)
    assert Report.from_json(got.content).results == posted.results
    assert {work.title for work in posted.results} == {"Tidal power in narrow straits", "潮汐 power"}
    assert "潮汐".encode() in got.content

    as_saved = '{"q": "tidal", "sources": "anysearch"}'.encode("utf-8-sig")
    failed = served.http.post("/v1/search", content=as_saved)
    assert (failed.status_code, failed.json()["status"]) == (200, "failed")

    assert served.metric("source_outcomes_total", source="arxiv", status="ok") == 2
    assert served.metric("source_outcomes_total", source="anysearch", status="failed") == 1
    assert served.metric("source_cache_hits_total", source="arxiv") == 1
    assert served.metric("source_latency_seconds_bucket", source="arxiv", le="+Inf") == 2
    assert {"arxiv", "exa"} < {each["name"] for each in served.get("/v1/sources").json()}
    assert served.get("/healthz").json() == {"status": "ok"}
    assert "tidal" not in served.log


def test_the_stream_ranks_before_the_slow_source_answers(server, serve):
    seen = threading.Event()
    served = serve(plan(server, arxiv=PAPERS, tavily=lambda _: seen.wait(30) and PAGES))
    events = []
    with served.http.stream("GET", "/v1/search/stream", params={"query": "tidal"}) as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        for line in filter(None, response.iter_lines()):
            events.append(line.partition(": ")[2])
            seen.set()
    assert events[::2] == ["ranking", "report"]
    first, last = map(json.loads, events[1::2])
    assert (len(first["results"]), first["pending"]) == (1, ["tavily"])
    assert (len(last["results"]), last["pending"]) == (3, [])


def test_a_bad_request_gets_one_error_that_names_the_cause(server, serve):
    served = serve({**plan(server, arxiv=HANG), "timeout": 0.3})
    for path in ("/v1/search", "/v1/search/stream"):
        for params, cause in [
            ({}, "`query`"),
            ({"query": "tidal", "limit": "many"}, "limit"),
            ({"query": "tidal", "limit": [1, 2]}, "twice"),
            ({"query": "tidal", "q": "waves"}, "twice"),
            ({"query": "tidal", "sources": "arxv"}, "did you mean 'arxiv'"),
            ({"query": "tidal", "since": "lately"}, "'lately'"),
        ]:
            response = served.get(path, **params)
            assert (response.status_code, cause in response.json()["error"]) == (400, True), response.text
    for body in (b"", b"[]", b"{", b'{"query": "\xff"}', b'{"query": ' + b"[" * 100_000):
        assert "JSON object" in served.http.post("/v1/search", content=body).json()["error"]
    assert served.http.post("/v1/search", content=iter([b" " * 300_000])).status_code == 413
    assert served.get("/v2").json() == {"error": "Not Found"}
    [outcome] = served.get("/v1/search", query="tidal", timeout=3000).json()["outcomes"]
    assert "within 0.3 s" in outcome["error"]["message"]


def test_read_gives_the_text_or_says_why_not(server, serve):
    served = serve({"read": {"allow_private": True}})
    url = server.route("/log", ARTICLE)
    assert served.get("/v1/read", url=url).json()["text"] == "The tide turns twice a day."
    missing = served.http.post("/v1/read", json={"url": f"{server.url}/missing"})
    assert missing.status_code == 422
    assert "404" in missing.json()["failure"]["message"]


def test_a_request_reaches_only_what_the_operator_configured(server, serve):
    sentinel = server.route("/sentinel", ARTICLE)
    sources = {
        name: {"endpoint": server.route(f"/{name}", pages()), **UNPACED} for name in ("serper", "tavily")
    }
    served = serve(
        {"sources": sources}, "--sources", "tavily", SERPER_API_KEY="canary", TAVILY_API_KEY="tvly-chosen"
    )
    for name in ("endpoint", "feeds", "record", "proxy", "api_key"):
        assert served.get("/v1/search", query="tidal", **{name: sentinel}).status_code == 400
    assert served.get("/v1/read", url=sentinel).is_client_error
    assert served.get("/v1/search", query="tidal", sources="serper").json()["status"] == "failed"
    assert served.get("/search", q="tidal", engines="serper", format="json").json()["unresponsive_engines"]
    assert not server.requests

    assert served.get("/v1/search", query="tidal").json()["status"] == "empty"
    assert server.seen("/tavily")[0].headers["authorization"] == "Bearer tvly-chosen"


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_official_client_uses_the_tools_over_http(server, serve, mode):
    served = serve(plan(server, arxiv=PAPERS), SOURCEFOLD_TOKEN="open-sesame")
    assert served.http.post("/mcp", json={}).status_code == 401
    async with Client(f"{served.url}/mcp", mode=mode, auth=BearerAuth("open-sesame")) as client:
        found = await client.call_tool("search", {"query": "tidal"})
        id = found.content[0].text.split("\n[")[1].split("]")[0]
        assert "2403.00001" in (await client.call_tool("cite", {"ids": [id]})).content[0].text


def test_several_queries_give_a_report_each(server, serve):
    served = serve(plan(server, tavily=PAGES))
    posted = served.http.post("/v1/search/many", json={"queries": ["tidal", "tidal OR"], "limit": 1}).json()
    assert [(each["status"], len(each["results"])) for each in posted] == [("ok", 1), ("failed", 0)]
    assert len(served.get("/v1/search/many", queries=["tidal", "maps"]).json()) == 2
    assert served.get("/v1/search/many", queries=["tidal"] * 30).status_code == 400


def test_native_queries_for_several_sources_go_in_one_address(server, serve):
    served = serve(plan(server, arxiv=PAPERS, tavily=PAGES))
    report = served.get("/v1/search", q="tidal", native=["arxiv=ti:tides", "tavily=a=b"]).json()
    assert [each["sent"] for each in report["outcomes"]] == ["ti:tides", "a=b"]


def test_context_reading_citing_and_checking(server, serve):
    text = "## Tides\n\nThe [tide](https://a.example/t) turns twice a day."
    text += "\n\n## Waves\n\nWaves come with the wind."
    url = server.route("/notes", Reply(text, headers={"Content-Type": "text/plain"}))
    config = plan(server, arxiv=PAPERS, tavily=pages(page("Tidal notes", url)))
    served = serve({**config, "read": {"allow_private": True}})

    [work] = served.get("/v1/search", q="tidal", sources="arxiv").json()["results"]
    assert "eprint = {2403.00001}" in served.get("/v1/cite", ids=work["id"]).json()["text"]
    found = served.get("/v1/context", q="tidal", budget=500).json()
    assert "by A. Author et al. | in arXiv" in found["context"]
    [id] = [each["id"] for each in found["reports"][0]["results"] if each["url"] == url]

    whole = served.get("/v1/read", id=id).json()
    assert (whole["text"], [each["title"] for each in whole["outline"]]) == (text, ["Tides", "Waves"])
    assert served.get("/v1/read", url=url, section="waves").json()["text"] == text[text.index("## Waves") :]
    block = served.get("/v1/read", url=url, question="tide", budget=300).json()["text"]
    assert f"[{id}] Tidal notes" in block
    assert "> The tide turns twice a day." in block
    many = served.http.post("/v1/read/many", json={"urls": [f"{server.url}/gone", id]}).json()
    assert [(each["text"], bool(each["error"])) for each in many] == [("", True), (text, False)]

    answer = f'"The tide turns twice a day" [{id}], and "waves come with the moon" [{id}].'
    verdict = served.http.post("/v1/check", json={"answer": answer}).json()
    assert [each["quotation"] for each in verdict["problems"]] == ["waves come with the moon"]
    assert verdict["cited"] == [id]
    for wrong in ({"section": "Storms"}, {"pages": 1}, {"budget": 5}, {"budget": 10**6}, {"page": 9}):
        assert served.get("/v1/read", url=url, **wrong).status_code == 400


def test_a_token_in_an_address_that_was_read_is_not_stored(server, serve):
    served = serve({"read": {"allow_private": True}})
    id = served.get("/v1/read", url=server.route("/notes", ARTICLE) + "?token=CANARY123456").json()["work"][
        "id"
    ]
    assert served.get("/v1/cite", ids=id).is_success
    served.process.terminate()
    served.process.wait(30)
    files = [path for path in Path(os.environ["SOURCEFOLD_HOME"]).rglob("*") if path.is_file()]
    assert files
    assert not any(b"CANARY" in path.read_bytes() for path in files)


def test_a_private_page_is_unknown_to_a_stricter_server_on_the_same_store(server, serve):
    url, opened = server.route("/notes", ARTICLE), {"read": {"allow_private": True}}
    first = serve(opened)
    id = first.get("/v1/read", url=url).json()["work"]["id"]
    first.process.terminate()
    first.process.wait(30)
    assert serve(opened).get("/v1/cite", ids=id).is_success
    stricter = serve({})
    assert all(stricter.get("/v1/cite", ids=name).is_client_error for name in (id, url))
