"""Pacing, quotas, retries and cool-downs. Only lower bounds on time are asserted."""

import asyncio
import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from sourcefold import AsyncClient
from sourcefold.limits.rate import Go, Limits, RateLimiter, RateRecord, Wait
from support.redis import RedisServer
from support.server import Reply, closed_port_url
from support.upstreams import answer, loopback_config, serve, statuses


def gaps(server):
    return [later.at - earlier.at for earlier, later in pairwise(server.requests)]


def test_request_starts_are_spaced_retries_included(server, connect):
    serve(server, tavily=[Reply(status=500), answer("tavily")])
    client = connect(tavily={"min_interval": 0.25, "retries": 1})
    assert [client.search(f"otters {n}", sources="tavily").status for n in range(3)] == ["ok"] * 3
    assert len(server.requests) == 4
    assert min(gaps(server)) >= 0.25


async def test_requests_stay_apart_though_the_process_stalls_after_a_turn_is_given(server, monkeypatch):
    ask, stalls = RateLimiter._ask, [0.8, 0]

    async def ask_and_stall(*arguments, **options):
        verdict = await ask(*arguments, **options)
        if isinstance(verdict, Go) and stalls:
            time.sleep(stalls.pop())
        return verdict

    monkeypatch.setattr(RateLimiter, "_ask", ask_and_stall)
    serve(server, "tavily")
    async with AsyncClient(loopback_config(server.url, {"tavily": {"min_interval": 0.3}})) as client:
        await asyncio.gather(*(client.search(f"otters {n}", sources="tavily") for n in range(3)))
    assert len(server.requests) == 3
    assert min(gaps(server)) >= 0.15


def test_arxiv_and_its_harvester_share_one_gate(server, connect):
    server.route("*", Reply(status=500))
    client = connect(arxiv={"min_interval": 0.3}, arxiv_oai={"min_interval": 0.3})
    client.search("otters", sources=["arxiv", "arxiv_oai"])
    assert len(server.requests) == 2
    assert min(gaps(server)) >= 0.3


def test_a_turn_past_the_deadline_is_rejected_at_once_and_takes_no_slot(server, connect):
    serve(server, "tavily")
    client = connect(tavily={"min_interval": 60})
    client.search("first", sources="tavily")
    outcomes = [client.search(f"next {n}", sources="tavily", timeout=30).outcomes[0] for n in range(3)]
    assert {(each.status, each.error.kind) for each in outcomes} == {("rejected", "rate_limited")}
    assert all(50 < each.error.retry_after <= 60.2 for each in outcomes)
    assert len(server.requests) == 1


def test_concurrency_is_bounded(server, connect):
    inside, peak, lock = 0, 0, threading.Lock()

    def reply(_):
        nonlocal inside, peak
        with lock:
            inside += 1
            peak = max(peak, inside)
        time.sleep(0.05)
        with lock:
            inside -= 1
        return answer("tavily")

    serve(server, tavily=reply)
    clients = [connect(tavily={"max_concurrency": 2}) for _ in range(2)]
    with ThreadPoolExecutor(12) as pool:
        reports = list(pool.map(lambda n: clients[n % 2].search(f"otters {n}", sources="tavily"), range(12)))
    assert ({report.status for report in reports}, peak) == ({"ok"}, 2)


def test_a_daily_quota_is_shared_and_shown(server, connect):
    serve(server, "tavily")
    reports = [connect(tavily={"daily_quota": 2}).search(f"otters {n}", sources="tavily") for n in range(3)]
    assert [each.outcomes[0].status for each in reports] == ["ok", "ok", "rejected"]
    assert reports[2].outcomes[0].error.kind == "quota"
    assert [
        each.quota_left for each in connect(tavily={"daily_quota": 5}).sources() if each.name == "tavily"
    ] == [3]


def test_transient_faults_are_retried_a_bounded_number_of_times(server, connect):
    serve(server, tavily=Reply(status=503))
    connect(tavily={"retries": 2}).search("otters", sources="tavily")
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("source", "status"), [("tavily", 400), ("tavily", 401), ("tavily", 429), ("arxiv", 503)]
)
def test_other_faults_are_not_retried(server, connect, source, status):
    server.route("*", Reply(status=status))
    connect(**{source: {"retries": 2}}).search("otters", sources=source)
    assert len(server.requests) == 1


def test_a_short_retry_after_is_waited_for(server, connect):
    serve(server, tavily=[Reply(status=429, headers={"Retry-After": "1"}), answer("tavily")])
    assert connect(tavily={"retries": 1}).search("otters", sources="tavily").status == "ok"
    assert gaps(server)[0] >= 1


def test_a_long_retry_after_fails_at_once_and_binds_later_processes(server, cli):
    serve(server, tavily=Reply(status=429, headers={"Retry-After": "54000"}))
    config = loopback_config(server.url, {"tavily": {"retries": 2}})
    first, second = (
        cli.report(f"otters {n}", "--sources", "tavily", config=config)["outcomes"][0] for n in range(2)
    )
    assert (first["error"]["retry_after"], "15 h" in first["error"]["message"]) == (54000, True)
    assert second["status"] in ("circuit_open", "rejected")
    assert 53900 < second["error"]["retry_after"] <= 54000
    assert "cooling down for 15 h" in cli("sources", "tavily", config=config).stdout
    cli("cache", "clear", "--circuits")
    assert cli.report("otters", "--sources", "tavily", config=config)["outcomes"][0]["status"] == "rejected"
    assert len(server.requests) == 1


def test_an_outage_adds_about_a_tenth_to_the_traffic(server, connect):
    serve(server, tavily=Reply(status=500))
    client = connect(tavily={"retries": 2}, circuit={"failures": 10_000})
    with ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda n: client.search(f"otters {n}", sources="tavily"), range(200)))
    assert 200 < len(server.requests) <= 225


SEARCHER = """
import json, sys, sourcefold
with sourcefold.Client(json.loads(sys.argv[1])) as client:
    for n in range(2):
        print(client.search(f"otters {sys.argv[2]} {n}", sources="tavily", timeout=60).status)
"""


@pytest.mark.parametrize("back_end", ["sqlite", "redis"])
def test_eight_processes_keep_to_one_rate_limit(server, tmp_path, back_end):
    def strict(_):
        return Reply(status=429) if any(gap < 0.3 for gap in gaps(server)[-1:]) else answer("tavily")

    def run(state):
        config = json.dumps(loopback_config(server.url, {"tavily": {"min_interval": 0.3}}, state=state))
        command = [sys.executable, "-c", SEARCHER, config]
        processes = [
            subprocess.Popen([*command, str(n)], stdout=subprocess.PIPE, text=True) for n in range(8)
        ]
        return [process.communicate()[0].split() for process in processes]

    serve(server, tavily=strict)
    if back_end == "redis":
        with RedisServer(tmp_path) as redis:
            outputs = run(redis.url)
    else:
        outputs = run("sqlite")
    assert (outputs, len(server.requests)) == ([["ok", "ok"]] * 8, 16)


def test_a_lost_store_fails_closed_only_for_a_billed_source_with_a_quota(server, connect):
    serve(server, "arxiv", "tavily")
    state = closed_port_url().replace("http", "redis")
    client = connect(
        state=state, tavily={"api_key": "tvly-made-up", "daily_quota": 5}, arxiv={"daily_quota": 5}
    )
    assert statuses(client.search("otters", sources=["arxiv", "tavily"])) == {
        "arxiv": "ok",
        "tavily": "rejected",
    }
    assert statuses(
        connect(state=state, tavily={"api_key": "tvly-made-up"}).search("x", sources="tavily")
    ) == {"tavily": "ok"}


def test_redis_stopped_and_restarted_loses_no_search(server, connect, tmp_path):
    serve(server, "tavily")
    with RedisServer(tmp_path) as redis:
        client = connect(state=redis.url, tavily={"min_interval": 0.01})
        seen = []
        for event in (lambda: None, redis.stop, redis.start):
            event()
            seen += [client.search(f"otters {len(seen)} {n}", sources="tavily").status for n in range(5)]
        assert seen == ["ok"] * 15
        for n in range(100):
            if redis.client().keys("*answer*"):
                break
            time.sleep(0.1)
            client.search(f"otters again {n}", sources="tavily")
        assert redis.client().keys("*answer*")


class TestGateRecord:
    LIMITS = Limits(interval=1.0, concurrency=1)

    def ask(self, record, ticket, now):
        return record.ask(ticket, "path", self.LIMITS, now, patience=10, time_left=10)

    def test_a_cancelled_waiter_gives_its_place_back(self):
        record = RateRecord()
        assert isinstance(self.ask(record, "a", 0), Go)
        record.leave("a", self.LIMITS, 0, answered=True)
        assert (self.ask(record, "b", 0).expected, self.ask(record, "c", 0).expected) == (1, 2)
        record.leave("b", self.LIMITS, 0, answered=False)
        assert isinstance(self.ask(record, "c", 1), Go)

    def test_a_killed_holder_and_a_killed_waiter_hold_nothing_for_ever(self):
        record = RateRecord()
        self.ask(record, "holder", 0)
        self.ask(record, "waiter", 0)
        assert isinstance(self.ask(record, "next", 5), Wait)
        assert isinstance(self.ask(record, "next", 11.1), Go)

    def test_a_late_waiter_is_passed_over_but_keeps_its_place_for_a_while(self):
        record = RateRecord()
        self.ask(record, "a", 0)
        record.leave("a", self.LIMITS, 0, answered=True)
        assert self.ask(record, "late", 0).nap == 0.5
        assert isinstance(self.ask(record, "b", 1), Go)
        self.ask(record, "c", 1)
        assert self.ask(record, "late", 1.1).expected < self.ask(record, "c", 1.1).expected

    def test_the_quota_resets_at_midnight(self):
        record, limits = RateRecord(), Limits(daily_quota=1)
        verdicts = [
            record.ask("t", "", limits, now, patience=1, time_left=1) for now in (86000, 86300, 86400)
        ]
        assert (type(verdicts[0]), verdicts[1].retry_after, type(verdicts[2])) == (Go, 100, Go)
