"""Long work runs beside the event loop. Each test holds such work up until another search has finished."""

import asyncio
import threading

import pytest

from sourcefold import AsyncClient
from sourcefold.adapters import feeds
from sourcefold.engine import search_run
from sourcefold.runner import adapter_run, source_runner
from sourcefold.source import Response
from support.upstreams import loopback_config, pages, rss, serve

LARGE = rss(pages("large", 2000))


@pytest.fixture
def hold(monkeypatch):
    reached, released = threading.Event(), threading.Event()

    def install(owner, name):
        work = getattr(owner, name)

        def held(*arguments):
            if not reached.is_set():
                reached.set()
                assert released.wait(20), "the event loop was blocked"
            return work(*arguments)

        monkeypatch.setattr(owner, name, held)
        return reached, released

    yield install
    released.set()


@pytest.mark.parametrize(
    ("source", "owner", "name"),
    [
        pytest.param("feeds", feeds, "read", id="parsing a feed"),
        pytest.param("feeds", adapter_run, "with_best_entries", id="ranking entries"),
        pytest.param("feeds", search_run, "pool", id="merging"),
        pytest.param("google_news", Response, "xml", id="reading a reply"),
    ],
)
async def test_another_search_goes_on(server, hold, source, owner, name):
    serve(server, "tavily", google_news=LARGE)
    config = loopback_config(server.url, {"feeds": {"urls": [server.route("/feed", LARGE)]}}, timeout=60)
    reached, released = hold(owner, name)
    async with AsyncClient(config) as client:
        large = asyncio.create_task(client.search("otters", sources=[source], limit=300))
        assert await asyncio.to_thread(reached.wait, 20)
        assert (await client.search("otters", sources=["tavily"])).status == "ok"
        assert not large.done()
        released.set()
        assert len((await large).results) >= 100


async def test_the_deadline_holds_while_a_large_reply_is_read(server, hold):
    serve(server, "tavily", google_news=LARGE)
    hold(Response, "xml")
    async with AsyncClient(loopback_config(server.url)) as client:
        report = await client.search("otters", sources=["google_news", "tavily"], timeout=2)
    assert [outcome.status for outcome in report.outcomes] == ["timeout", "ok"]


@pytest.mark.parametrize("recorded", [False, True])
async def test_a_large_reply_that_arrived_in_time_is_read_past_the_deadline(
    server, hold, monkeypatch, tmp_path, recorded
):
    monkeypatch.setattr(source_runner, "_READING_OVERTIME", 0 if recorded else 20)
    serve(server, google_news=LARGE)
    _, released = hold(Response, "xml")
    asyncio.get_running_loop().call_later(1.5, released.set)
    async with AsyncClient(loopback_config(server.url)) as client:
        folder = tmp_path if recorded else None
        report = await client.search("otters", sources=["google_news"], timeout=1, record=folder)
        assert (report.status, len(report.results)) == ("ok", 10)
        assert not recorded or await client.replay(tmp_path) == report
