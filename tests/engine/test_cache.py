import asyncio
import os
import time
from pathlib import Path

import pytest

from sourcefold import AsyncClient
from sourcefold.runner import source_runner
from sourcefold.runtime.cache import Kept
from sourcefold.store import MemoryStore
from sourcefold.store.lru import Lru
from support.server import HANG, Reply
from support.upstreams import answer, loopback_config, serve


def stored_bytes():
    return b"".join(
        path.read_bytes() for path in Path(os.environ["SOURCEFOLD_HOME"]).rglob("*") if path.is_file()
    )


def test_the_same_question_is_answered_from_memory_and_then_from_the_store(server, connect):
    serve(server, "tavily")
    with connect() as client:
        first, second = (client.search("otters", sources="tavily", since="7d") for _ in range(2))
    time.sleep(1)
    third = connect().search("otters", sources="tavily", since="7d")
    assert [each.outcomes[0].cached for each in (first, second, third)] == [False, True, True]
    assert (third.results, len(server.requests)) == (first.results, 1)


@pytest.mark.parametrize(
    "change", [{"since": "8d"}, {"limit": 3}, {"language": "de"}, {"sites": "a.example"}, {"fresh": True}]
)
def test_whatever_changes_the_answer_misses(server, connect, change):
    serve(server, "tavily")
    client = connect()
    client.search("otters", sources="tavily", since="7d")
    client.search("otters", sources="tavily", **{"since": "7d", **change})
    assert len(server.requests) == 2


def test_other_options_or_another_key_miss(server, connect):
    serve(server, "tavily")
    for table in ({}, {"depth": "advanced"}, {"api_key": "tvly-made-up"}):
        with connect(tavily=table) as client:
            client.search("otters", sources="tavily")
    assert len(server.requests) == 3


def test_a_failure_is_never_stored(server, connect):
    serve(server, tavily=[Reply(status=500), answer("tavily")])
    client = connect()
    assert [client.search("otters", sources="tavily").status for _ in range(2)] == ["failed", "ok"]


@pytest.mark.parametrize(
    ("settings", "requests", "on_disk"),
    [
        ({}, 1, True),
        ({"cache": "memory"}, 1, False),
        ({"cache": False}, 2, False),
        ({"cache_ttl": 0}, 2, True),
    ],
)
def test_cache_settings(server, connect, settings, requests, on_disk):
    serve(server, "tavily")
    with connect(**settings) as client:
        for _ in range(2):
            client.search("otters", sources="tavily")
    assert (len(server.requests), b"tavily0.example" in stored_bytes()) == (requests, on_disk)


@pytest.mark.parametrize("outage", [Reply(status=500), HANG])
def test_a_stale_answer_stands_in_and_is_labelled(server, connect, outage):
    serve(server, tavily=[answer("tavily"), outage])
    client = connect(cache_ttl=0)
    client.search("otters", sources="tavily")
    report = client.search("otters", sources="tavily", timeout=0.5)
    [outcome] = report.outcomes
    assert (report.status, len(report.results), outcome.stale, bool(outcome.error)) == (
        "partial",
        6,
        True,
        True,
    )
    assert not client.search("otters", sources="tavily", fresh=True, timeout=0.2).results


def test_a_callers_own_store_is_used(server, connect):
    serve(server, "tavily")
    store = MemoryStore()
    for _ in range(2):
        with connect(store=store) as client:
            client.search("otters", sources="tavily")
    assert (len(server.requests), stored_bytes()) == (1, b"")


@pytest.mark.parametrize("cache", [True, False])
async def test_a_hundred_identical_searches_make_one_request(server, cache):
    serve(server, tavily=Reply(answer("tavily"), delay=0.3))
    async with AsyncClient(loopback_config(server.url, cache=cache)) as client:
        reports = await asyncio.gather(*(client.search("otters", sources="tavily") for _ in range(100)))
    assert ({len(report.results) for report in reports}, len(server.requests)) == ({6}, 1)


async def test_one_caller_leaving_does_not_cancel_the_others(server):
    serve(server, tavily=Reply(answer("tavily"), delay=1))
    async with AsyncClient(loopback_config(server.url)) as client:
        hasty, cancelled, patient = (
            asyncio.create_task(client.search("otters", sources="tavily", timeout=timeout))
            for timeout in (0.4, 9, 9)
        )
        await asyncio.sleep(0.5)
        cancelled.cancel()
        assert ((await hasty).status, (await patient).status, len(server.requests)) == ("failed", "ok", 1)


async def test_the_bulkhead_rejects_beyond_its_queue_and_spares_other_sources(server, monkeypatch):
    monkeypatch.setattr(source_runner, "MAX_RUNNING", 2)
    monkeypatch.setattr(source_runner, "MAX_QUEUED", 2)
    serve(server, "arxiv", tavily=Reply(answer("tavily"), delay=0.5))
    async with AsyncClient(loopback_config(server.url)) as client:
        searches = [client.search(f"otters {n}", sources="tavily") for n in range(6)]
        *reports, other = await asyncio.gather(*searches, client.search("otters", sources="arxiv"))
    assert sorted(report.outcomes[0].status for report in reports) == ["ok"] * 4 + ["rejected"] * 2
    assert other.status == "ok"


def test_memory_is_bounded_and_keeps_what_was_used_last():
    lru = Lru(10)
    for key in "abc":
        lru.put(key, key, 4)
        lru.get("a")
    assert [lru.get(key) for key in "abc"] == ["a", None, "c"]


def test_cache_info_and_clear(server, cli):
    serve(server, "tavily")
    config = loopback_config(server.url)
    cli("otters", "--sources", "tavily", config=config)
    assert "cache: 1 entries" in cli("cache", "info").stdout
    assert cli("cache", "clear").returncode == 0
    assert not cli.report("otters", "--sources", "tavily", config=config)["outcomes"][0]["cached"]
    assert not cli.report("otters", "--sources", "tavily", "--no-cache", config=config)["outcomes"][0][
        "cached"
    ]
    assert cli.report("otters", "--sources", "tavily", config=config)["outcomes"][0]["cached"]


def test_an_answer_about_a_short_span_expires_soon(server, connect, monkeypatch):
    serve(server, "arxiv")
    client = connect()
    for since in ("1h", "1y"):
        client.search("otters", sources="arxiv", since=since)
    monkeypatch.setattr(Kept, "age", 3600)
    assert [client.search("otters", sources="arxiv", since=s).outcomes[0].cached for s in ("1h", "1y")] == [
        False,
        True,
    ]
