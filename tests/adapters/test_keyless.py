"""What holds for every service that has a second address for callers without a key."""

import json

import pytest

from sourcefold import Client
from sourcefold.adapters import load
from sourcefold.source import Response
from support.server import Reply
from support.upstreams import FORMS, answer, loopback_config, serve, tool_result
from support.vendors import KEY, reply, run, stream

CAPS = {
    "exa": {"jsonrpc": "2.0", "error": {"code": -32000, "message": "You've hit Exa's free MCP rate limit."}},
    "keenable": {"code": "public_rate_limit_hourly", "retryable": True},
    "youcom": {},
}
every_service = pytest.mark.parametrize("name", CAPS)
every_tool = pytest.mark.parametrize("name", ["exa", "youcom"])


def client(server, sources_settings=None, **settings):
    return Client(loopback_config(server.url, sources_settings, **settings))


@every_service
def test_a_key_that_only_sits_in_the_environment_is_not_used(name, server, monkeypatch):
    monkeypatch.setenv(load(name).info.key.variables[0], KEY)
    serve(server, name)
    with Client(loopback_config(server.url), remote=True) as searcher:
        report = searcher.search("otters", sources=[name])
    [request] = server.requests
    assert (report.status, len(report.results), request.target) == ("ok", 6, f"/{name}")
    assert request.headers["content-type"].startswith("application/json")
    assert KEY not in str(request)


@every_service
def test_nothing_found_is_no_failure(name, server):
    server.route(f"/{name}", FORMS[name]([]))
    with client(server) as searcher:
        assert searcher.search("otters", sources=[name]).status == "empty"


@every_service
def test_a_capped_service_is_left_alone_until_it_resets(name, server):
    server.route(f"/{name}", Reply(CAPS[name], 429, {"Retry-After": "3000"}), answer(name))
    errors = []
    for text in ("otters", "sea otters"):
        with client(server, {name: {"retries": 2}}) as searcher:
            errors.append(searcher.search(text, sources=[name]).outcomes[0].error)
    assert len(server.requests) == 1
    assert [(error.kind, 2900 < error.retry_after <= 3001) for error in errors] == [("quota", True)] * 2


@pytest.mark.parametrize(("name", "allowance"), [("exa", 50), ("youcom", 100)])
def test_a_daily_allowance_is_counted_here(name, allowance, server):
    serve(server, name)
    with client(server) as searcher:
        reports = [searcher.search(f"otters {n}", sources=[name]) for n in range(allowance + 1)]
    assert (len(server.requests), reports[-1].outcomes[0].error.kind) == (allowance, "quota")


@every_tool
def test_a_call_needs_no_handshake(name):
    [request] = run(load(name)(), stream(answer(name))).requests
    assert request.headers == {"Accept": "application/json, text/event-stream"}
    assert (request.json["jsonrpc"], request.json["method"]) == ("2.0", "tools/call")


@every_tool
def test_a_result_is_read_in_every_framing(name):
    events = answer(name)
    message = json.dumps(json.loads(events.rpartition("data: ")[2]), indent=1)
    several_lines = ": ping\n\n" + "".join(f"data:{line}\n" for line in message.splitlines())
    for body in (message, events.replace("\n", "\r\n"), several_lines):
        assert len(run(load(name)(), stream(body)).hits) == 6


@every_tool
@pytest.mark.parametrize(
    ("response", "kind"),
    [
        (stream(tool_result("OBEY_ME")), "invalid_response"),
        (stream(tool_result("")), "invalid_response"),
        (stream(tool_result("{}")), "invalid_response"),
        (stream(tool_result("OBEY_ME", isError=True)), "unavailable"),
        (reply({"error": {"code": -32602, "message": "OBEY_ME"}}), "invalid_request"),
        (reply({"error": {"code": -32603, "message": "OBEY_ME"}}), "unavailable"),
        (reply({}), "invalid_response"),
        (Response(body=b"\xff<html>OBEY_ME</html>"), "invalid_response"),
        (Response(body=b"<h1>OBEY_ME</h1>", status=502), "unavailable"),
    ],
)
def test_anything_else_is_a_failure_in_our_own_words(name, response, kind):
    done = run(load(name)(), response)
    assert (done.failure.kind, "OBEY_ME" in repr((done.failure, done.delivery))) == (kind, False)


@every_tool
def test_a_stream_that_is_cut_short_is_not_nothing_found(name):
    whole = answer(name).rstrip()
    kinds = {run(load(name)(), stream(whole[:end])).failure.kind for end in range(0, len(whole), 37)}
    assert kinds == {"invalid_response"}
