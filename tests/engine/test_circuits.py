import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from sourcefold import Failure
from sourcefold.limits.circuit import CircuitRecord
from sourcefold.runner import source_runner
from support.server import HANG, Reply, closed_port_url
from support.upstreams import answer, serve


def run(client, times, source="tavily", **options):
    return [
        client.search(f"otters {time.time()}", sources=source, **options).outcomes[0].status
        for _ in range(times)
    ]


def test_three_failures_in_a_row_open_it_for_every_client(server, connect):
    serve(server, tavily=Reply(status=500))
    with connect() as client:
        assert run(client, 4) == ["failed", "failed", "failed", "circuit_open"]
    assert (run(connect(), 1), len(server.requests)) == (["circuit_open"], 3)


def test_a_success_resets_the_count(server, connect):
    serve(server, tavily=[Reply(status=500), Reply(status=500), answer("tavily"), Reply(status=500)])
    assert run(connect(), 6) == ["failed", "failed", "ok", "failed", "failed", "failed"]


@pytest.mark.parametrize(
    ("source", "reply"),
    [
        ("tavily", Reply(status=401)),
        ("tavily", Reply(status=429)),
        ("tavily", Reply(status=432)),
        ("duckduckgo", Reply('<form id="challenge-form"></form>', 202)),
    ],
)
def test_a_block_opens_it_at_once(server, connect, source, reply):
    server.route("*", reply)
    assert run(connect(), 2, source) == ["failed", "circuit_open"]


def test_empty_answers_bad_requests_and_short_deadlines_never_open_it(server, connect):
    client = connect()
    for reply, status in [(answer("tavily", 0), "empty"), (Reply(status=400), "failed"), (HANG, "timeout")]:
        serve(server, tavily=reply)
        assert run(client, 4, timeout=0.15 if reply is HANG else 10) == [status] * 4


def test_a_source_that_outlasts_its_own_timeout_opens_it(server, connect):
    serve(server, "arxiv", tavily=HANG)
    client = connect(tavily={"timeout": 0.2})
    client.search("warm", sources="arxiv")
    assert run(client, 5)[-1] == "circuit_open"


def test_our_own_loss_of_network_never_opens_it(connect, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", closed_port_url())
    assert run(connect(), 5) == ["failed"] * 5


def test_a_corrected_key_or_another_proxy_starts_clean(server, connect):
    server.route("*", lambda seen: answer("tavily") if "right" in str(seen.headers) else Reply(status=401))
    assert run(connect(tavily={"api_key": "tvly-wrong"}), 2) == ["failed", "circuit_open"]
    assert run(connect(tavily={"api_key": "tvly-right"}), 1) == ["ok"]
    assert run(connect(tavily={"api_key": "tvly-wrong", "proxy": server.url}), 1) == ["failed"]


def test_one_probe_goes_through_and_closes_it(server, connect):
    serve(server, tavily=[Reply(status=401), Reply(answer("tavily"), delay=1), answer("tavily")])
    client = connect(circuit={"open_for": 0.2})
    run(client, 1)
    time.sleep(0.4)
    with ThreadPoolExecutor(4) as pool:
        seen = pool.map(lambda n: client.search(f"otters {n}", sources="tavily").outcomes[0].status, range(4))
    assert sorted(seen) == ["circuit_open"] * 3 + ["ok"]
    assert run(client, 2) == ["ok", "ok"]


def test_it_stays_open_longer_each_time_and_a_dead_probe_expires():
    record, now, waits = CircuitRecord(), 0.0, []
    for _ in range(3):
        record.fail(record.admit(now, 10), Failure("auth", "refused"), now, threshold=3, open_for=60)
        waits.append(record.admit(now, 10).retry_after)
        now += waits[-1]
    assert waits == [60, 120, 240]
    assert [record.admit(now + later, 10) == "probe" for later in (0, 5, 12)] == [True, False, True]


def test_being_cut_off_never_opens_it(server, connect, monkeypatch):
    monkeypatch.setattr(source_runner, "_BLAMEWORTHY_SILENCE", 0)
    serve(server, "wikipedia", "bing", anysearch=HANG, tavily=HANG)
    client = connect(cascade={"hedge_after": 0.3, "grace": 0}, cache=False)
    assert [client.search("otters", kinds="web").outcomes[0].status for _ in range(5)] == ["cut_off"] * 5
