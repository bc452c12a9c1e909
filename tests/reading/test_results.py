"""Reading a search's results: copies, robots.txt, politeness, the cache and the deadline."""

import asyncio
import threading
import time
from itertools import pairwise

import pytest

from sourcefold import AsyncClient
from sourcefold.model import MissingExtra, SourceError
from sourcefold.reading import reader, workers
from sourcefold.reading.jobs import Job
from support.reading import OPEN, SENTENCE, article, client, fill, pdf, redirect, typed, work
from support.server import HANG, Reply, Server


@pytest.fixture
def own():
    with client() as running:
        yield running


def paths(server):
    return [request.path for request in server.requests]


def test_full_text_changes_no_rank_and_a_failure_keeps_the_snippet(server):
    links = [server.route("/gone", Reply(status=404)), server.route("/good", article())]
    hits = [{"title": f"Flood {link[-4:]}", "url": link, "content": "A snippet."} for link in links]
    with client(sources={"searxng": {"endpoint": server.route("/api", {"results": hits})}}) as own:
        plain = own.search("flood", sources=["searxng"])
        full = own.search("flood", sources=["searxng"], full_text=True, timeout=30)
    assert [(each.id, each.score) for each in full.results] == [
        (each.id, each.score) for each in plain.results
    ]
    gone, good = full.results
    assert (gone.text, gone.snippet, good.text, good.text_error) == (None, "A snippet.", SENTENCE, None)
    assert "HTTP 404" in gone.text_error
    assert full.status == "ok"


def test_a_fresh_search_reads_its_pages_again(server):
    link = server.route("/page", article(), article("The water has gone down, and the town has moved back."))
    endpoint = server.route("/api", {"results": [{"title": "Flood", "url": link}]})
    with client(plan=["searxng"], sources={"searxng": {"endpoint": endpoint}}) as own:
        reports = [
            own.search("flood", full_text=True, timeout=30, fresh=fresh) for fresh in (False, False, True)
        ]
    assert ["gone down" in report.results[0].text for report in reports] == [False, False, True]


def test_a_providers_text_is_used_and_what_has_none_is_not_fetched(own, server):
    given, video, linkless = fill(
        own, [work(server.url, text="Given."), work(server.url, kind="video"), work("")]
    )
    assert given.text == "Given."
    assert "video" in video.text_error
    assert "no http" in linkless.text_error
    assert server.requests == []


def test_the_open_access_copy_comes_first_and_the_page_second(own, server):
    page, copy = server.route("/page", article()), server.route("/copy", pdf(["The whole paper."]))
    assert own.read(work(page, open_access_url=copy)).text == "<!-- page 1 -->\nThe whole paper."
    assert not server.seen("/page")
    assert own.read(work(page, open_access_url=server.route("/hang", HANG)), timeout=2).text == SENTENCE
    with pytest.raises(SourceError, match=r"HTTP 404.*open-access copy.*scan"):
        own.read(work(server.url + "/gone", open_access_url=server.route("/scan", pdf([]))))


def test_robots_txt_binds_results_and_not_a_url_that_the_caller_names(own, server):
    server.route(
        "/robots.txt", "\ufeffUser-agent: *\nDisallow: /\n\nUser-agent: sourcefold\nDisallow: /no*\n"
    )
    server.route("*", article())
    yes, no = fill(own, [work(server.url + "/yes"), work(server.url + "/nope")])
    assert (yes.text, no.text) == (SENTENCE, None)
    assert "robots.txt" in no.text_error
    assert paths(server) == ["/robots.txt", "/yes"]
    assert own.read(no.url).text == SENTENCE
    assert fill(own, [no])[0].text is None, "the copy that is now in the cache must not stand in"


@pytest.mark.two_hosts
def test_robots_txt_holds_at_a_redirect_to_another_host(own, server):
    with Server("127.0.0.2") as other:
        other.route("/robots.txt", "User-agent: *\nDisallow: /")
        [result] = fill(own, [work(server.route("/hop", redirect(other.route("/page", article()))))])
    assert "robots.txt of 127.0.0.2" in result.text_error
    assert paths(other) == ["/robots.txt"]


@pytest.mark.parametrize(
    ("robots", "allowed"),
    [
        (Reply(status=403), True),
        (article(), True),
        (redirect("/robots.txt"), True),
        (b"User-agent: *\nCrawl-delay: nan\nDisallow: /\xff[\nRequest-rate: x", True),
        (Reply(status=503), False),
    ],
)
def test_odd_robots_txt(own, server, robots, allowed):
    server.route("/robots.txt", robots)
    [result] = fill(own, [work(server.route("/page", article()))])
    assert (result.text == SENTENCE) == bool(server.seen("/page")) == allowed


def test_crawl_delay_is_kept_across_clients_and_a_turn_past_the_deadline_is_not_waited_for(server):
    server.route("/robots.txt", "User-agent: *\nCrawl-delay: 100")
    server.route("*", article())
    for path in ("/a", "/b"):
        with client() as own:
            [result] = fill(own, [work(server.url + path)], timeout=60)
    assert "next turn" in result.text_error
    assert paths(server) == ["/robots.txt", "/a"]


def test_retry_after_pauses_the_host(own, server):
    server.route("*", Reply(status=429, headers={"Retry-After": "600"}))
    for reason in ("HTTP 429", "next turn is in 10 min"):
        with pytest.raises(SourceError, match=reason):
            own.read(server.url)
    assert len(server.requests) == 1


def test_four_reads_of_a_host_run_side_by_side(own, server):
    together = threading.Barrier(4, timeout=15)
    server.route("/robots.txt", "")
    server.route("*", lambda seen: (together.wait(), Reply(pdf([seen.path]), delay=0.2))[1])
    results = fill(own, [work(f"{server.url}/{number}") for number in range(8)])
    assert [each.text for each in results] == [f"<!-- page 1 -->\n/{number}" for number in range(8)]
    assert server.requests[5].at - server.requests[4].at >= 0.2


def test_a_page_that_hangs_costs_only_itself(own, server):
    own.read(server.route("/warm", article()))
    began = time.monotonic()
    slow, quick = fill(own, [work(server.route("/slow", HANG)), work(server.route("/quick", article()))], 1.5)
    assert time.monotonic() - began < 3
    assert "in time" in slow.text_error
    assert quick.text == SENTENCE


@pytest.mark.parametrize(
    ("config", "requests"), [({}, 1), ({"cache": "memory"}, 2), ({"cache": False}, 4), ({"cache_ttl": 0}, 4)]
)
def test_the_cache(server, config, requests):
    url = server.route("/page", article())
    for _ in range(2):
        with client(**config) as own:
            assert [each.text for each in fill(own, [work(url)] * 2)] == [SENTENCE] * 2
    assert len(server.seen("/page")) == requests


@pytest.mark.filterwarnings("ignore:SOCKS support in urllib3")
def test_a_pdf_gives_the_pages_that_time_allows():
    from sourcefold.reading.extraction import extract

    job = Job(body=pdf(["One"], ["Two"]), content_type="", max_pdf_pages=9, max_chars=99, until=time.time())
    found = extract(job)
    assert (found.text, found.provisional) == ("<!-- page 1 -->\nOne", True)
    assert found.shortfall == "cut after page 1 of 2; raise the timeout for more"


async def test_slow_extraction_blocks_nothing_and_stops_at_the_deadline(server, monkeypatch):
    started, start = [], workers.Popen
    monkeypatch.setattr(workers, "Popen", lambda *a, **k: started.append(start(*a, **k)) or started[-1])
    huge = server.route("/huge", typed(f"<article>{f'<p>{SENTENCE}</p>' * 250_000}</article>"))
    quick = server.route("/quick", article())
    async with AsyncClient({"read": {**OPEN["read"], "max_chars": 10**9}}) as own:
        await own.read(quick)
        reading = asyncio.create_task(own.read(huge, timeout=1.5))
        ticks = [time.monotonic()]
        while not reading.done():
            await asyncio.sleep(0.01)
            ticks.append(time.monotonic())
        assert reading.exception().kind == "timeout"
        assert ticks[-1] - ticks[0] < 3
        assert max(later - earlier for earlier, later in pairwise(ticks)) < 1
        assert started[0].poll() is not None
        assert (await own.read(quick + "?again")).text == SENTENCE
        started[-1].kill()
        started[-1].wait()
        assert (await own.read(quick + "?after-a-crash")).text == SENTENCE
    assert all(worker.poll() is not None for worker in started)


def test_without_the_extra(own, server, monkeypatch):
    monkeypatch.setattr(reader, "find_spec", lambda _: None)
    with pytest.raises(MissingExtra, match=r"sourcefold\[read\]"):
        own.read(server.url)
