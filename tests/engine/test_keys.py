import logging
import os
from pathlib import Path

import pytest

from support.server import Reply, Server
from support.upstreams import answer, pages, rss, serve, statuses, tavily

KEY = "CANARY"


def test_a_named_source_without_its_key_names_the_variable_and_the_others_answer(server, connect):
    serve(server, "arxiv")
    report = connect().search("otters", sources=["youtube", "brave_api", "arxiv"])
    assert (report.status, len(report.results), len(server.requests)) == ("partial", 6, 1)
    for outcome, variable in zip(report.outcomes, ["YOUTUBE_API_KEY", "BRAVE_SEARCH_API_KEY"], strict=False):
        assert (outcome.status, outcome.error.kind, variable in outcome.error.message) == (
            "failed",
            "auth",
            True,
        )


def test_a_remote_caller_cannot_turn_a_key_on(server, connect, monkeypatch):
    monkeypatch.setenv("EXA_API_KEY", KEY)
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    serve(server, "exa", "tavily")
    report = connect(remote=True).search("otters", sources=["exa", "tavily"])
    assert statuses(report) == {"exa": "ok", "tavily": "ok"}
    assert KEY not in str(server.requests)
    for configured in ({"plan": ["exa"]}, {"exa": {"api_key_env": "EXA_API_KEY"}}):
        server.requests.clear()
        connect(remote=True, **configured).search("otters", sources="exa")
        assert KEY in str(server.requests)


def test_asking_for_a_kind_turns_no_key_on(server, connect, monkeypatch):
    monkeypatch.setenv("YOUTUBE_API_KEY", KEY)
    assert "api_key_env" in connect().search("otters", kinds="video").outcomes[0].error.message
    assert not server.requests


@pytest.mark.parametrize("status", [200, 403])
def test_an_echoed_key_is_in_no_report_log_store_or_recording(server, connect, caplog, tmp_path, status):
    def echo(seen):
        echoed = f"{seen.target} {seen.headers}"
        return Reply({**tavily(pages("x", snippet=echoed)), "error": echoed}, status, {"X-Echo": echoed})

    server.route("*", echo)
    caplog.set_level(logging.DEBUG)
    names = ["youtube", "tavily", "brave_api", "pubmed"]
    with connect(**{name: {"api_key": KEY} for name in names}) as client:
        shown = [
            client.search("otters", sources=names, record=folder).to_json() for folder in (None, tmp_path)
        ]
        shown += [repr(client.settings), repr(client.sources()), caplog.text]
    files = [path for top in (tmp_path, Path(os.environ["SOURCEFOLD_HOME"])) for path in top.rglob("*")]
    shown += [path.read_text("latin-1") for path in files if path.is_file()]
    assert KEY in str(server.requests)
    assert [text for text in shown if KEY in text] == []


def test_a_key_does_not_follow_a_redirect_to_another_host(server, connect):
    with Server("127.0.0.1") as other:
        serve(server, brave_api=Reply(status=302, headers={"Location": other.url}))
        report = connect(brave_api={"api_key": KEY}).search("otters", sources="brave_api")
    assert (report.status, other.requests) == ("failed", [])


def test_a_private_feeds_credentials_are_sent_but_never_shown(server, connect, tmp_path):
    server.route("/good", rss(pages("feed")))
    address = server.url.replace("//", f"//me:{KEY}@")
    urls = [f"{address}/good", f"{server.url}/gone?token={KEY}"]
    report = connect(feeds={"urls": urls}).search("otters", sources="feeds", record=tmp_path)
    assert server.seen("/good")[0].headers["authorization"].startswith("Basic ")
    assert "/gone?token=REDACTED" in report.outcomes[0].error.message
    assert KEY not in report.to_json() + (tmp_path / "recording.json").read_text()
    assert connect().replay(tmp_path) == report


def test_no_netrc_credentials_or_cookies_are_sent(server, connect, monkeypatch, tmp_path):
    (tmp_path / "netrc").write_text(f"default login me password {KEY}\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    serve(server, arxiv=Reply(answer("arxiv"), headers={"Set-Cookie": "id=1"}))
    client = connect()
    for text in ("otters", "stoats"):
        client.search(text, sources="arxiv")
    assert not {"authorization", "cookie"} & server.requests[1].headers.keys()
