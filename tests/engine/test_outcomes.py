"""What a report says about each source, whatever the source does."""

import gzip
import time

import pytest

from sourcefold import Report, adapters
from sourcefold.source import Call, Hit, Info, Source, get
from support.faults import cut_short, drip
from support.server import HANG, Reply, closed_port_url
from support.upstreams import answer, pages, searxng, serve, statuses, tavily


@pytest.fixture
def plug_in(monkeypatch):
    """Stands a flow in for the `hackernews` source."""

    def install(flow):
        class Custom(Source):
            info = Info(name="hackernews", kind="forum")
            search = flow

        load = adapters.load
        monkeypatch.setattr(adapters, "load", lambda name: Custom if name == "hackernews" else load(name))

    return install


def test_a_report_holds_results_and_an_outcome_for_each_source(server, connect):
    serve(server, "arxiv", "tavily")
    report = connect().search("otters", sources=["arxiv", "tavily"], limit=8)
    assert (report.status, len(report.results)) == ("ok", 8)
    assert [(each.source, each.count, each.sent) for each in report.outcomes] == [
        ("arxiv", 6, "all:otters"),
        ("tavily", 6, "otters"),
    ]
    assert Report.from_json(report.to_json()) == report
    assert report.get(report.results[3].id) is report.results[3]


@pytest.mark.parametrize(
    ("replies", "status"),
    [
        ({"arxiv": answer("arxiv", 0), "tavily": answer("tavily", 0)}, "empty"),
        ({"arxiv": answer("arxiv", 0), "tavily": Reply(status=500)}, "failed"),
        ({"arxiv": Reply(status=500), "tavily": Reply(status=500)}, "failed"),
        ({"arxiv": answer("arxiv"), "tavily": Reply(status=500)}, "partial"),
    ],
)
def test_nothing_found_is_never_confused_with_could_not_look(server, connect, replies, status):
    serve(server, **replies)
    assert connect().search("otters", sources=list(replies)).status == status


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Reply(status=500), "unavailable"),
        (Reply("<html>maintenance</html>"), "invalid_response"),
        (Reply(raw=cut_short), "network"),
        (Reply(raw=lambda connection: None), "network"),
        (Reply(raw=lambda connection: connection.sendall(b"not http\r\n\r\n")), "network"),
        (Reply(b"not gzip", headers={"Content-Encoding": "gzip"}), "network"),
        (Reply(gzip.compress(b" " * 2**25), headers={"Content-Encoding": "gzip"}), "too_large"),
        (Reply(status=302, headers={"Location": "/searxng"}), "invalid_response"),
        (Reply(status=302, headers={"Location": "file:///etc/hostname"}), "invalid_response"),
        (Reply(status=304), "invalid_response"),
    ],
)
def test_a_broken_source_fails_alone_with_a_typed_error(server, connect, reply, kind):
    serve(server, "arxiv")
    server.route("*", reply)
    report = connect().search("otters", sources=["searxng", "arxiv"])
    assert (report.status, len(report.results), report.outcomes[0].error.kind) == ("partial", 6, kind)


def test_the_body_cap_is_configurable(server, connect):
    serve(server, "arxiv")
    assert connect(max_response_bytes=100).search("x", sources="arxiv").outcomes[0].error.kind == "too_large"


def test_a_refused_connection_is_a_network_failure(connect):
    report = connect(arxiv={"endpoint": closed_port_url()}).search("otters", sources="arxiv")
    assert (report.status, report.outcomes[0].error.kind) == ("failed", "network")


@pytest.mark.parametrize("slow", [HANG, Reply(raw=drip)])
def test_the_deadline_returns_what_has_arrived(server, connect, slow):
    serve(server, "arxiv", tavily=slow)
    client = connect()
    client.search("warm", sources="arxiv")
    report = client.search("otters", sources=["arxiv", "tavily"], timeout=0.7)
    assert (report.status, statuses(report)) == ("partial", {"arxiv": "ok", "tavily": "timeout"})


def test_a_source_has_its_own_timeout(server, connect):
    serve(server, arxiv=Reply(answer("arxiv"), delay=0.5), tavily=Reply(answer("tavily"), delay=0.5))
    report = connect(tavily={"timeout": 0.1}).search("otters", sources=["arxiv", "tavily"])
    assert statuses(report) == {"arxiv": "ok", "tavily": "timeout"}
    assert "[sources.tavily]" in report.outcomes[1].error.message


def test_a_bug_in_an_adapter_is_its_own_internal_failure(server, connect, plug_in):
    def flow(self, query):
        yield Hit(title="Before the bug", url="https://example.org/")
        raise KeyError("a secret")

    plug_in(flow)
    serve(server, "arxiv")
    report = connect().search("otters", sources=["hackernews", "arxiv"])
    assert (statuses(report), len(report.results)) == ({"hackernews": "partial", "arxiv": "ok"}, 7)
    assert report.outcomes[0].error.kind == "internal"
    assert "a secret" not in report.to_json()


@pytest.mark.parametrize(
    "odd",
    [
        42,
        Hit(title=None, url="https://example.org/"),
        Hit(title="x", url="https://a.example/", extra={"x": object()}),
    ],
)
def test_an_adapter_that_yields_nonsense_spoils_nothing_else(server, connect, plug_in, odd):
    def flow(self, query):
        yield odd

    plug_in(flow)
    serve(server, "arxiv")
    report = connect(cache=False).search("otters", sources=["hackernews", "arxiv"])
    assert (report.outcomes[0].error.kind, len(report.results)) == ("internal", 6)


@pytest.mark.parametrize("second_page", [Reply(status=500), HANG])
def test_hits_survive_a_failure_half_way_and_are_not_cached(server, connect, plug_in, second_page):
    def flow(self, query):
        yield Hit(title="First page", url="https://example.org/")
        yield from get(self.endpoint)

    plug_in(flow)
    serve(server, hackernews=second_page)
    client = connect()
    for _ in range(2):
        report = client.search("otters", sources="hackernews", timeout=1)
        assert (report.status, len(report.results), report.outcomes[0].cached) == ("partial", 1, False)


def test_a_source_that_is_not_http(connect, plug_in):
    async def rows():
        return ["https://example.org/row"]

    def flow(self, query):
        for url in (yield Call(rows)):
            yield Hit(title="A row", url=url)

    plug_in(flow)
    assert connect().search("rows", sources="hackernews").results[0].kind == "forum"


def test_a_disabled_source_is_skipped_and_not_asked(server, connect):
    serve(server, "arxiv", "tavily")
    report = connect(tavily={"enabled": False}).search("otters", sources=["arxiv", "tavily"])
    assert (report.status, statuses(report)) == ("ok", {"arxiv": "ok", "tavily": "skipped"})
    assert not server.seen("/tavily")
    assert connect(tavily={"enabled": False}).search("otters", sources="tavily").status == "failed"


def test_a_source_that_cannot_look_an_id_up_is_skipped(server, connect):
    report = connect().search("10.5555/12345", sources="stackexchange")
    assert (statuses(report), server.requests) == ({"stackexchange": "skipped"}, [])


def test_date_and_site_filters_hold_and_are_accounted_for(server, connect):
    today = time.strftime("%Y-%m-%d", time.gmtime())
    items = [
        {"title": "Recent", "url": "https://a.example/1", "date": today},
        {"title": "Old", "url": "https://a.example/2", "date": "2001-01-01"},
        {"title": "Undated", "url": "https://a.example/3"},
        {"title": "Elsewhere", "url": "https://not-a.example/4", "date": today},
        {"title": "Excluded", "url": "https://bad.a.example/5", "date": today},
    ]
    server.route("*", searxng(items), searxng([]))
    report = connect().search(
        "x site:a.example", sources="searxng", since="3d", exclude_sites="bad.a.example"
    )
    outcome = report.outcomes[0]
    assert [work.title for work in report.results] == ["Recent"]
    assert outcome.filters["since"] == "local"
    assert outcome.dropped == {"excluded_site": 1, "other_site": 1, "out_of_window": 1, "undated": 1}


def test_an_undated_hit_stays_if_the_service_applied_the_filter(server, connect):
    serve(server, "tavily")
    report = connect().search("otters", sources="tavily", since="7d")
    assert (len(report.results), report.outcomes[0].filters) == (6, {"since": "upstream"})


def test_a_filter_that_cannot_be_applied_is_reported(server, connect):
    serve(server, "arxiv")
    report = connect().search("otters", sources="arxiv", region="de", language="de")
    assert report.outcomes[0].filters == {"language": "local", "region": "unsupported"}
    assert len(report.results) == 6


def test_expansions_are_searched_and_fused(server, connect):
    common = pages("common", 1)
    server.route("/tavily", lambda seen: tavily(pages(seen.json["query"], 2) + common))
    report = connect().search("otters", sources="tavily", expansions=["lutra", "otters"])
    assert sorted(seen.json["query"] for seen in server.requests) == ["lutra", "otters"]
    assert (report.results[0].url, len(report.results)) == (common[0]["url"], 5)
    assert report.results[0].score.fused == pytest.approx(1 / 21)


def test_a_failed_expansion_is_named(server, connect):
    server.route(
        "/tavily", lambda seen: Reply(status=500) if seen.json["query"] == "lutra" else answer("tavily")
    )
    [outcome] = connect().search("otters", sources="tavily", expansions=["lutra"]).outcomes
    assert (outcome.status, [part.name for part in outcome.failed_parts]) == ("partial", ["lutra"])


def test_a_source_is_asked_for_twice_the_limit_unless_max_results_is_set(server, connect):
    serve(server, "arxiv")
    connect().search("otters", sources="arxiv", limit=7)
    assert len(connect(arxiv={"max_results": 3}).search("otters", sources="arxiv").results) == 3
    assert [seen.params["max_results"] for seen in server.requests] == ["14", "3"]


def test_rerank_reorders_all_candidates_before_the_cut(server, connect):
    serve(server, "arxiv")
    report = connect().search("otters", sources="arxiv", limit=2, rerank=lambda text, works: works[::-1])
    assert [work.title for work in report.results] == ["Otters arxiv 5", "Otters arxiv 4"]


def test_metrics_count_by_source(server, connect):
    serve(server, "arxiv", tavily=Reply(status=500))
    client = connect()
    for _ in range(2):
        client.search("otters", sources=["arxiv", "tavily"])
    arxiv, tavily = client.metrics()["arxiv"], client.metrics()["tavily"]
    assert (arxiv.outcomes, arxiv.requests, arxiv.cache_hits, sum(arxiv.latency_counts)) == (
        {"ok": 2},
        1,
        1,
        2,
    )
    assert (tavily.outcomes, tavily.requests) == ({"failed": 2}, 2)


@pytest.mark.parametrize("member", ["__init__", "rate", "check", "upstream_filters"])
def test_a_bug_anywhere_in_an_adapter_is_its_own_failure(server, connect, monkeypatch, member):
    serve(server, "anysearch", "tavily")
    monkeypatch.setattr(adapters.load("anysearch"), member, lambda *_, **__: 1 / 0)
    dated = {"since": "7d"} if member == "upstream_filters" else {}
    report = connect().search("otters", kinds="web", **dated)
    assert (report.outcomes[0].error.kind, len(report.results)) == ("internal", 6)
