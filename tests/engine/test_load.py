"""An agent's load, with default pacing, against services that enforce their rates."""

import asyncio

import pytest

from sourcefold import AsyncClient, Client, UsageError
from sourcefold.formats.summary import caveats
from support.paced import CAPPED, SCRAPED, PacedServices
from support.server import HANG, Reply, closed_port_url
from support.upstreams import answer, serve, statuses


def queries(count):
    return [f"otters OR topic{number}" for number in range(count)]


async def at_once(config, count, **options):
    async with AsyncClient(config) as client:
        return await asyncio.gather(*(client.search(text, **options) for text in queries(count)))


def outcome(report, name):
    return next(each for each in report.outcomes if each.source == name)


async def test_paper_searches_at_once_all_get_a_full_list(server):
    services = PacedServices(server)
    reports = await at_once(services.config(), 50, kinds="paper", timeout=300)
    assert {(report.status, len(report.results)) for report in reports} == {("ok", 10)}
    assert services.violations == []
    # A search that had to queue took one turn, and not one at each service.
    assert services.requests.total() < 65


async def test_web_searches_go_on_after_the_small_allowances_are_spent(server):
    services = PacedServices(server, **CAPPED, **SCRAPED, exa=Reply(status=429), youcom=Reply(status=429))
    reports = await at_once(services.config(), 30, kinds="web", timeout=300)
    assert {(report.status, len(report.results)) for report in reports} == {("ok", 10)}
    assert services.violations == []


def test_one_good_web_source_is_enough_when_the_others_are_capped(server):
    services = PacedServices(server, (0.1, 0.1), **CAPPED)
    with Client(services.config()) as client:
        reports = [client.search(text, kinds="web") for text in queries(3)]
    assert [report.status for report in reports] == ["ok"] * 3
    assert services.requests == {"keenable": 3, "tavily": 1, "anysearch": 1}
    assert caveats(reports[-1]) == [
        "Enough was found without anysearch (quota), tavily (quota); --format json has the details."
    ]
    assert "Enough was found without anysearch, tavily." in reports[-1].context()


def test_every_expansion_waits_for_its_turn(server):
    services = PacedServices(server, (0.1, 0.1))
    with Client(services.config()) as client:
        report = client.search("otters", kinds="paper", expansions=queries(10), timeout=60)
    assert (outcome(report, "openalex").status, services.requests["openalex"]) == ("ok", 11)
    assert services.violations == []


def test_a_lane_that_another_source_can_serve_does_not_wait_for_a_turn(server):
    services = PacedServices(server, (0.05, 0.05))
    with Client(services.config({"arxiv": {"min_interval": 20}})) as client:
        first, second = (client.search(text, kinds="paper", timeout=60) for text in queries(2))
    assert (statuses(first)["arxiv"], statuses(second)["arxiv"], second.status) == ("ok", "rejected", "ok")
    assert services.requests["arxiv"] == 1


def test_a_lane_that_would_fall_short_waits_for_the_earliest_turn_and_can_be_replayed(
    server, connect, tmp_path
):
    serve(server, "arxiv", "openalex")
    paced = {"arxiv": {"min_interval": 30}, "openalex": {"min_interval": 1.5}}
    client = connect(lanes={"paper": {"tiers": [["arxiv", "openalex"]]}}, **paced)
    client.search("first", kinds="paper")
    report = client.search("otters", kinds="paper", limit=5, timeout=60, record=tmp_path)
    assert (report.status, statuses(report)) == ("ok", {"arxiv": "rejected", "openalex": "ok"})
    assert [tier.sources for tier in report.receipt.lanes[0].run] == [("arxiv", "openalex"), ("openalex",)]
    assert client.replay(tmp_path) == report


def test_a_required_number_of_upstreams_is_waited_for(server, connect):
    serve(server, "arxiv", "openalex")
    lanes = {"paper": {"tiers": [["arxiv", "openalex"]], "min_upstreams": 2}}
    client = connect(lanes=lanes, arxiv={"min_interval": 1.5})
    client.search("first", kinds="paper")
    assert statuses(client.search("otters", kinds="paper", timeout=60)) == {"arxiv": "ok", "openalex": "ok"}


def test_a_request_that_never_connected_spends_no_turn(connect):
    arxiv = {"endpoint": closed_port_url(), "min_interval": 60, "retries": 2, "daily_quota": 5}
    client = connect(arxiv=arxiv)
    assert client.search("otters", sources="arxiv").outcomes[0].error.kind == "network"
    assert client.metrics()["arxiv"].requests == 3
    assert next(each for each in client.sources() if each.name == "arxiv").quota_left == 5


def test_answers_that_take_as_long_as_usual_spend_no_fall_back(server):
    services = PacedServices(server, (1.7, 1.9))
    with Client(services.config()) as client:
        assert client.search("otters", kinds="web").status == "ok"
    assert set(services.requests) == {"keenable", "anysearch", "tavily"}


def test_a_source_that_is_usually_quick_is_hedged_sooner(server, connect):
    serve(server, "tavily")
    client = connect(cache=False)

    async def overdue_after(inner):
        return inner.engine.runners.get("tavily", named=True).latency.overdue_after

    before = client.call(overdue_after)
    for text in queries(3):
        client.search(text, sources="tavily")
    assert client.call(overdue_after) < before == 3


def test_patience_grows_with_the_timeout(server, connect):
    serve(server, "anysearch", "tavily", google_news=Reply(answer("google_news"), delay=1))
    client = connect(cascade={"patience": 0.2}, cache=False)
    assert statuses(client.search("otters", kinds="web,news"))["google_news"] == "timeout"
    assert statuses(client.search("otters", kinds="web,news", timeout=600))["google_news"] == "ok"


@pytest.mark.parametrize("why", ["slow", "busy"])
def test_a_repeated_search_gives_the_same_list_in_another_client_too(server, connect, why):
    serve(server, "openalex", "google_news", arxiv=Reply(answer("arxiv"), delay=0.5 * (why == "slow")))
    settings = {
        "lanes": {"paper": {"tiers": [["arxiv", "openalex"], ["google_news"]]}},
        "cascade": {"hedge_after": 0.1, "grace": 30},
    }
    client = connect(**settings, arxiv={"min_interval": 60 * (why == "busy")})
    client.search("first", sources="arxiv")
    first = client.search("otters", kinds="paper", limit=8)
    client.close()
    asked = len(server.requests)
    again = connect(**settings).search("otters", kinds="paper", limit=8)
    assert statuses(first)["google_news"] == "ok"
    assert (again.results, again.status, len(server.requests)) == (first.results, "ok", asked)


def test_exas_key_is_not_billed_for_a_search_that_does_not_name_it(connect):
    assert "exa" in statuses(connect().search("otters", kinds="web"))
    assert "exa" not in statuses(connect(exa={"api_key": "made-up-key"}).search("otters", kinds="web"))


def test_a_batch_is_complete_and_in_order_and_fails_one_query_at_a_time(server):
    services = PacedServices(server, (0.05, 0.1))
    texts, seen = [*queries(20), "otters AND (", ""], []
    with Client(services.config()) as client:
        reports = client.search_many(iter(texts), kinds="paper", progress=seen.append)
    assert [report.query.text for report in reports] == texts
    assert [report.status for report in reports] == ["ok"] * 20 + ["failed"] * 2
    assert all(sum(each.count > 0 for each in report.outcomes) >= 2 for report in reports[:20])
    assert "at character 12" in reports[20].outcomes[0].error.message
    assert ([(each.done, each.total) for each in seen][-1], services.violations) == ((22, 22), [])


def test_in_a_batch_the_timeout_is_for_each_answer_and_not_for_the_queue(server, connect):
    serve(server, arxiv=[HANG, answer("arxiv")])
    reports = connect(arxiv={"min_interval": 0.3}).search_many(queries(5), sources="arxiv", timeout=0.8)
    assert sorted(report.outcomes[0].status for report in reports) == ["ok"] * 4 + ["timeout"]


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("otters", {}, "must be a list"),
        (["otters"], {"kinds": "papr"}, "paper"),
        (["otters"], {"record": "folder"}, "one search"),
        (["otters"] * 10_001, {}, "10,000"),
    ],
)
def test_a_batch_with_bad_options_is_refused(connect, texts, options, message):
    with pytest.raises(UsageError, match=message):
        connect().search_many(texts, **options)


async def test_a_burst_queues_before_it_spends_a_small_allowance(server):
    services = PacedServices(server, **CAPPED, **SCRAPED)
    reports = await at_once(services.config(), 20, kinds="web", timeout=60)
    assert {(report.status, len(report.results)) for report in reports} == {("ok", 10)}
    assert (services.requests["youcom"], services.requests["exa"], services.violations) == (0, 0, [])


async def test_an_expansion_that_searches_share_does_not_stand_in_for_their_own_queries(server):
    services = PacedServices(server, (0.1, 0.2))
    reports = await at_once(services.config(), 20, kinds="paper", expansions=["enhydra"], timeout=60)
    assert all(any(each.status == "ok" for each in report.outcomes) for report in reports)


def test_a_batch_waits_for_a_slow_lane_and_past_a_sources_own_timeout(server, connect):
    serve(server, "arxiv", "tavily", google_news=Reply(answer("google_news"), delay=0.6))
    lanes = {"web": {"tiers": [["tavily"]]}, "paper": {"tiers": [["arxiv"]]}}
    client = connect(lanes=lanes, cascade={"patience": 0.01}, arxiv={"min_interval": 0.5, "timeout": 0.7})
    reports = client.search_many(queries(4), limit=5)
    assert {each.status for report in reports for each in report.outcomes} == {"ok"}
