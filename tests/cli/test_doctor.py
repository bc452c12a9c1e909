import json

import pytest

from sourcefold import adapters, config
from sourcefold.doctor import examine
from support.catalogues import Catalogues, Paper
from support.server import Reply, closed_port_url
from support.upstreams import answer, arxiv, loopback_config, pages, serve


def doctor(cli, server, *names, tables=None, **options):
    done = cli("doctor", *names, "--format", "json", config=loopback_config(server.url, tables), **options)
    return done.returncode, {
        check["name"]: (check["result"], check["detail"]) for check in json.loads(done.stdout)
    }


def sound_arxiv(seen):
    return answer("arxiv", 0 if "zzqx" in seen.target else 3, "machine learning language model")


def test_each_free_source_is_judged_and_no_billed_one_is_asked(cli, server):
    probe = adapters.load("tavily").info.probe
    serve(
        server,
        arxiv=sound_arxiv,
        tavily=answer("tavily", topic=probe),
        anysearch=answer("anysearch", topic="craft"),
    )
    serve(server, wikipedia="<html>", bing=Reply(status=429))
    keys = {"EXA_API_KEY": "CANARY", "BOCHA_API_KEY": "CANARY", "TAVILY_API_KEY": "CANARY"}
    tables = {"serper": {"api_key": "CANARY"}, "youtube": {"api_key_env": "UNSET_KEY"}}
    status, checks = doctor(cli, server, env=keys, tables=tables)
    assert {name for name, (result, _) in checks.items() if result == "ok"} == {
        "configuration", "arxiv", "arxiv categories", "arxiv nonsense", "tavily",
    }  # fmt: skip
    assert "off topic" in checks["anysearch"][1]
    assert "invalid_response" in checks["wikipedia"][1]
    assert checks["youtube"] == ("failed", "auth: youtube needs a key: set UNSET_KEY")
    assert "sourcefold doctor bocha" in checks["bocha"][1]
    assert (status, checks["serper"][0], "CANARY" in str(server.requests)) == (1, "skipped", False)


def test_a_billed_source_is_asked_when_named(cli, server):
    serve(server, tavily=answer("tavily", topic=adapters.load("tavily").info.probe))
    status, checks = doctor(cli, server, "tavily", env={"TAVILY_API_KEY": "CANARY"})
    assert (status, list(checks), "CANARY" in str(server.requests)) == (0, ["configuration", "tavily"], True)


def test_it_notices_when_arxiv_ignores_the_query(cli, server):
    serve(server, arxiv=arxiv(pages("x", topic="machine learning language model", category="hep-th")))
    _, checks = doctor(cli, server, "arxiv")
    assert [checks[name][0] for name in ("arxiv", "arxiv categories", "arxiv nonsense")] == [
        "ok",
        "failed",
        "failed",
    ]


async def test_a_catalogues_other_jobs_are_tried(server):
    papers = [Paper(1, [2]), Paper(2, [1])]
    for paper in papers:
        paper.title += " by machine learning"
    services = Catalogues(server, papers)
    services.faults["pubmed"] = lambda seen: "elink" in seen.path and Reply(status=400)
    checks = await examine(config.load(services.config()), ["openalex", "pubmed"])
    assert [(check.name, check.result, check.detail.partition("working: ")[2]) for check in checks] == [
        ("openalex", "ok", "collect, lookup, references, citations"),
        ("pubmed", "ok", "collect, lookup"),
        ("pubmed references", "failed", ""),
        ("pubmed citations", "failed", ""),
    ]


async def test_a_broken_store_and_a_missing_model_are_reported(tmp_path):
    disabled = {name: {"enabled": False} for name in adapters.names()}
    own = {
        "state": closed_port_url().replace("http", "redis"),
        "ranking": {"rerank": True, "model": tmp_path},
    }
    checks = await examine(config.load({"sources": disabled, **own}))
    assert [check.name for check in checks if check.result != "skipped"] == ["state", "reranking"]
    assert {check.result for check in checks} == {"failed", "skipped"}


@pytest.mark.live
@pytest.mark.timeout(300)
async def test_the_real_services_accept_our_requests():
    checks = await examine(config.load())
    assert {check.name: check.detail for check in checks if check.result == "failed"} == {}
