from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sourcefold.model import Health
from sourcefold.ranking.diversity import health, visible_top
from sourcefold.ranking.order import Candidate
from support.paced import europepmc
from support.server import HANG, Reply
from support.upstreams import answer, anysearch, pages, rss, serve, statuses, tavily

QUICK = {"hedge_after": 0.4, "grace": 0.2, "patience": 0.8}
UNHURRIED = {"hedge_after": 30, "grace": 30, "patience": 30}


def decisions(report, lane=0):
    return [tier.decision for tier in report.receipt.lanes[lane].run]


def paths(server):
    return {seen.path.strip("/") for seen in server.requests}


def test_a_healthy_first_tier_is_all_that_is_asked(server, connect):
    first = {"anysearch", "tavily", "keenable", "arxiv", "openalex", "google_news"}
    serve(server, *first)
    report = connect(cascade=UNHURRIED).search("otters", limit=9)
    assert paths(server) == first
    assert (report.status, statuses(report)["bing"], statuses(report)["crossref"]) == (
        "ok",
        "skipped",
        "skipped",
    )
    assert sorted(work.kind for work in report.results) == ["news"] * 3 + ["paper"] * 3 + ["web"] * 3


def test_a_hanging_tier_is_hedged_and_then_cut_off_without_blame(server, connect):
    serve(server, "wikipedia", "bing", anysearch=HANG, tavily=HANG)
    client = connect(cascade=QUICK, cache=False)
    for _ in range(4):
        report = client.search("otters", kinds="web", timeout=60)
        assert (report.status, decisions(report)) == ("ok", ["hedge", "stop"])
        assert statuses(report)["tavily"] == statuses(report)["anysearch"] == "cut_off"


def test_a_failing_tier_is_followed_at_once(server, connect):
    serve(server, "wikipedia", "bing", "tavily", anysearch=Reply(status=500))
    report = connect(cascade=UNHURRIED).search("otters", kinds="web")
    assert (report.status, decisions(report)) == ("ok", ["fell_short", "stop"])
    assert report.receipt.lanes[0].run[0].health == Health(results=6, hosts=6, upstreams=1)


def test_a_straggler_within_its_grace_still_counts(server, connect):
    serve(server, "wikipedia", "bing", "anysearch", tavily=Reply(answer("tavily"), delay=1))
    report = connect(cascade={"hedge_after": 0.1, "grace": 30}).search("otters", kinds="web")
    assert statuses(report)["tavily"] == "ok"


def test_failures_that_leave_a_lane_short_make_the_report_partial(server, connect):
    serve(server, "tavily")
    report = connect(cascade=UNHURRIED).search("otters", kinds="web")
    assert (report.status, decisions(report)) == ("partial", [*["fell_short"] * 3, "exhausted"])
    assert "brave" in paths(server)


def test_off_topic_results_get_no_vote_and_do_not_stop_the_cascade(server, connect):
    serve(server, "tavily", bing=rss(pages("shop", 10, topic="craft")))
    server.route("/anysearch", anysearch(pages("any", topic="docker")))
    client = connect(cascade=UNHURRIED, lanes={"web": {"tiers": [["bing", "tavily"], ["anysearch"]]}})
    report = client.search("install docker debian", kinds="web")
    assert (report.outcomes[0].error.kind, statuses(report)["anysearch"]) == ("off_topic", "ok")
    assert not any("shop" in work.url for work in report.results)


def test_two_transports_of_one_index_count_once(server, connect):
    serve(server, "bing", "tavily", bing_cn=rss(pages("cn")))
    client = connect(cascade=UNHURRIED, lanes={"web": {"tiers": [["bing", "bing_cn"], ["tavily"]]}})
    assert client.search("otters", kinds="web").receipt.lanes[0].run[0].health.upstreams == 1


def test_agreement_can_be_required(server, connect):
    serve(server, "anysearch", "tavily", bing=rss(pages("tavily")))
    report = connect(cascade=UNHURRIED, lanes={"web": {"min_agreeing": 2}}).search("otters", kinds="web")
    assert decisions(report) == ["fell_short", "stop"]


def test_the_caller_can_decide_when_to_stop(server, connect):
    serve(server, "anysearch", "tavily", "bing")
    report = connect(cascade=UNHURRIED).search("otters", kinds="web", stop=lambda lane: len(lane.works) > 12)
    assert [(tier.decision, tier.decided_by) for tier in report.receipt.lanes[0].run] == [
        ("fell_short", "caller"),
        ("stop", "caller"),
    ]


def test_a_brief_wait_for_a_turn_is_excused_and_a_longer_one_rejected(server, connect):
    serve(server, "arxiv", "openalex", europepmc=europepmc(pages("pmc")))
    client = connect(cascade=UNHURRIED, arxiv={"min_interval": 0.3})
    client.search("first", sources="arxiv")
    assert statuses(client.search("otters", kinds="paper"))["arxiv"] == "ok"
    assert "crossref" not in paths(server)
    client.call(lambda inner: inner.engine.runners.get("arxiv", named=False).sender.limiter.cool_down(6))
    assert statuses(client.search("more otters", kinds="paper", timeout=60))["arxiv"] == "rejected"
    assert "crossref" in paths(server)


def test_a_lane_with_no_further_tier_does_not_hold_up_a_full_list(server, connect):
    serve(server, "anysearch", "tavily", google_news=HANG)
    # This timeout makes the patience 360 times as long.
    client = connect(cascade={**UNHURRIED, "patience": 0.001})
    report = client.search("otters", kinds="web,news", timeout=3600)
    assert (report.status, statuses(report)["google_news"]) == ("partial", "timeout")


def test_named_sources_are_waited_for(server, connect):
    serve(server, "anysearch", "bing", tavily=Reply(answer("tavily"), delay=1))
    report = connect(cascade=QUICK).search("otters", sources=["anysearch", "bing", "tavily"])
    assert set(statuses(report).values()) == {"ok"}


def test_under_a_date_filter_sources_without_dates_are_skipped(server, connect):
    serve(server, "tavily")
    report = connect().search("otters", kinds="web", since="7d")
    assert (statuses(report)["anysearch"], statuses(report)["bing"]) == ("skipped", "skipped")
    assert not {"anysearch", "bing"} & paths(server)


def test_a_configured_plan_replaces_the_default_and_a_table_alone_does_not(server, connect):
    serve(server, "arxiv")
    assert list(statuses(connect(plan=["arxiv", "ddg"]).search("otters"))) == ["arxiv", "duckduckgo"]
    assert "exa" not in statuses(connect(exa={"api_key": "made-up-key"}).search("otters"))


def test_the_visible_top_has_the_required_variety(server, connect):
    one_host = [{**page, "url": f"https://big.example/{n}"} for n, page in enumerate(pages("big"))]
    serve(server, tavily=tavily(one_host + pages("small", 3)), anysearch=anysearch(one_host))
    report = connect(cascade=UNHURRIED).search("otters", kinds="web", limit=5)
    assert [work.title[7:] for work in report.results] == ["big 0", "big 1", "big 2", "small 0", "small 1"]


candidates = st.builds(
    Candidate,
    st.none(),
    st.sampled_from("aaabcd"),
    st.sampled_from([frozenset(each) for each in ("x", "x", "x", "y", "xy", "z")]),
    st.just(frozenset(["web"])),
    st.just(0.0),
    st.just(0.0),
)


@settings(max_examples=1500)
@given(st.lists(candidates, max_size=9), st.integers(1, 5), st.integers(0, 2))
def test_the_visible_top_takes_the_fewest_swaps(ranked, limit, agreeing):
    wanted = Health(hosts=min(limit, 3), upstreams=min(limit, 2), agreeing=agreeing)
    size = min(limit, len(ranked))

    def swaps(places):
        return sum(at >= size for at in places)

    def suffices(places):
        return not health([ranked[at] for at in places]).shortfall(wanted)

    shown = visible_top(ranked, limit, {"web": wanted})
    assert (shown, len(shown)) == (sorted(set(shown)), size)
    if possible := list(filter(suffices, combinations(range(len(ranked)), size))):
        assert suffices(shown)
        assert swaps(shown) == min(map(swaps, possible))


@pytest.mark.parametrize(("named", "sent"), [(False, None), (True, "Bearer tvly-made-up")])
def test_a_key_in_the_environment_is_used_only_when_the_source_is_named(
    server, connect, monkeypatch, named, sent
):
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-made-up")
    serve(server, "tavily")
    connect().search("otters", **({"sources": "tavily"} if named else {"kinds": "web"}))
    assert server.seen("/tavily")[0].headers.get("authorization") == sent


def test_a_first_tier_from_the_cache_starts_no_other(server, connect):
    serve(server, "searxng", "tavily")
    lanes = {"web": {"tiers": [["searxng"], ["tavily"]]}}
    client = connect(lanes=lanes, cascade={"hedge_after": 0})
    client.search("otters", sources="searxng")
    report = client.search("otters", kinds="web", stop=lambda lane: True)
    assert statuses(report) == {"searxng": "ok", "tavily": "skipped"}
