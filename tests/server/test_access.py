import socket
from urllib.parse import quote

import pytest
from click.testing import CliRunner

from sourcefold.cli.serve import command
from support.samples import paper, papers, plan

PAPERS = papers(paper("2403.00001", "Tidal power in narrow straits"))
BROWSER = {"User-Agent": "Mozilla/5.0"}
SEARCHES = ("/v1/search", "/v1/search/stream", "/search", "/")


@pytest.mark.parametrize(
    ("arguments", "config", "cause"),
    [
        (["--host", "0.0.0.0"], {}, "SOURCEFOLD_TOKEN"),
        (["--token", ""], {}, "not empty"),
        (["--workers", 2], {"state": "memory"}, "rate limits"),
        (["--sources", "arxv"], {}, "did you mean 'arxiv'"),
        (["--allow-host", "https://a.example"], {}, "--allow-host"),
        ([], {}, "cannot listen"),
    ],
)
def test_it_does_not_start_unsafe_or_misconfigured(cli, arguments, config, cause):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("serve", "--port", taken.getsockname()[1], *arguments, config=config)
    [line] = done.stderr.splitlines()
    assert (done.returncode, cause in line) == (2, True), line


@pytest.mark.parametrize("permission", [["--behind-proxy"], ["--token", "open-sesame"]])
def test_another_address_is_allowed_behind_a_proxy_or_with_a_token(monkeypatch, permission):
    asked = []

    def refuse(address, **_):
        asked.append(address)
        raise OSError(0, "not in a test")

    monkeypatch.setattr("socket.create_server", refuse)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    done = CliRunner().invoke(command, ["--host", "0.0.0.0", *permission])
    assert (asked, "not in a test" in str(done.exception)) == ([("0.0.0.0", 8888)], True)


def test_the_host_header_is_checked(server, serve):
    served = serve(plan(server, arxiv=PAPERS), "--allow-host", "Search.Example")
    for host in ("rebound.example", "localhost.rebound.example", "0.0.0.0:8888", "a@localhost", ""):
        assert served.get("/v1/search", {"Host": host}, q="tidal").status_code == 421
    assert not server.requests
    for host in ("localhost:8888", "[::1]:8888", "search.example", "host.docker.internal:8888", "127.0.0.2"):
        assert served.get("/v1/search", {"Host": host}, q="tidal").status_code == 200


def test_a_token_guards_all_but_the_health_check(server, serve):
    served = serve(plan(server, arxiv=PAPERS), SOURCEFOLD_TOKEN="open-sesame")
    wrong = [
        {"Authorization": each}
        for each in ("Bearer open", "Bearer", "Basic !", b"Bearer \xff", "open-sesame")
    ]
    for headers in ({}, {"Cookie": b"sourcefold=\xff"}, *wrong):
        for path in (*SEARCHES, "/v1/read", "/v1/sources", "/metrics", "/openapi.json", "/mcp"):
            assert served.get(path, headers, q="tidal").status_code == 401
    assert not server.requests
    assert served.get("/healthz").status_code == 200
    assert served.get("/v1/search", {"Authorization": "bearer open-sesame", **BROWSER}, q="tidal").is_success
    assert "open-sesame" not in served.log


def test_another_site_cannot_start_a_search_or_a_read(server, serve):
    served = serve({**plan(server, arxiv=PAPERS), "read": {"allow_private": True}})
    for headers in (
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "none", "Sec-Purpose": "prefetch"},
        {"Origin": server.url},
        {"Origin": "null"},
        {"Host": "host.docker.internal", **BROWSER},
    ):
        for path in SEARCHES:
            served.http.cookies.clear()
            assert served.get(path, headers, q="tidal").status_code == 403
        served.http.cookies.clear()
        assert served.get("/v1/read", headers, url=server.url).status_code == 403
        assert served.http.post("/mcp", headers=headers, json={}).status_code == 403
    assert not server.requests
    for headers in (
        {"Sec-Fetch-Site": "same-origin"},
        {"Sec-Fetch-Site": "none"},
        {"Origin": served.url},
        BROWSER,
    ):
        assert served.get("/v1/search", headers, q="tidal").status_code == 200


def test_queries_are_logged_on_request(server, serve):
    served = serve(plan(server, arxiv=PAPERS), "--access-log")
    served.get("/v1/search", q="tidal")
    assert "q=tidal" in served.log


def test_a_token_that_is_pasted_into_the_path_works_and_is_never_logged(server, serve):
    token = "open?sesame/CANARY%41"
    served = serve(plan(server, arxiv=PAPERS), "--access-log", SOURCEFOLD_TOKEN=token)
    statuses = {
        f"/key/{token}/search?q=tidal&format=json": 200,
        f"/key/{quote(token, safe='')}/config": 200,
        f"/key/{token}x/config": 401,
        f"/config?api_key={token}": 401,
        f"/{quote(token, safe='')}/config": 401,
        f"/{token}/config": 401,
        f"/key/{token}": 303,
        f"/config?key={quote(token)}": 200,
    }
    assert {target: served.http.get(served.url + target).status_code for target in statuses} == statuses
    assert ("GET /search?q=tidal" in served.log, "CANARY" in served.log) == (True, False)
