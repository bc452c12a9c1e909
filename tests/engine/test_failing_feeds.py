import time

from support.server import HANG, Reply
from support.upstreams import pages, rss

GOOD = rss(pages("good", 2))


def search(client, **options):
    [outcome] = client.search("otters", sources="feeds", **options).outcomes
    return outcome


def test_a_feed_that_keeps_hanging_is_named_but_no_longer_asked_by_any_client(server, connect):
    feeds = {"urls": [server.route("/good", GOOD), server.route("/silent", HANG)]}
    for _ in range(3):
        with connect(feeds=feeds) as client:
            outcome = search(client, timeout=0.7)
        assert (outcome.status, outcome.count, outcome.failed_parts[0].name) == (
            "partial",
            2,
            feeds["urls"][1],
        )
    assert "not asked for another" in outcome.error.message
    assert len(server.seen("/silent")) == 2


def test_a_longer_timeout_gives_a_silent_feed_another_chance(server, connect):
    feeds = {"urls": [server.route("/slow", HANG, HANG, GOOD)]}
    for _ in range(2):
        with connect(feeds=feeds) as client:
            search(client, timeout=0.7)
    assert search(connect(feeds=feeds), timeout=10).status == "ok"


def test_quick_failures_are_backed_off_only_when_three_come_in_a_row(server, connect):
    gone = Reply(status=404)
    client = connect(feeds={"urls": [server.route("/feed", gone, gone, GOOD, gone)]}, cache=False)
    assert [search(client).count for _ in range(8)] == [0, 0, 2, 0, 0, 0, 0, 0]
    assert len(server.seen("/feed")) == 6


def test_a_slow_feed_is_finished_for_the_next_search(server, connect):
    client = connect(feeds={"urls": [server.route("/slow", Reply(GOOD, delay=1))]})
    assert search(client, timeout=0.3).status == "timeout"
    assert (search(client).count, search(client).cached, len(server.seen("/slow"))) == (2, True, 1)


def test_a_feed_that_ends_in_the_background_is_kept(server, connect):
    client = connect(feeds={"urls": [server.route("/slow", Reply(GOOD, delay=0.5))]})
    assert search(client, timeout=0.2).status == "timeout"
    time.sleep(1.5)
    assert (search(client).cached, len(server.seen("/slow"))) == (True, 1)


def test_one_lost_request_does_not_lock_a_feed_out(server, connect):
    client = connect(feeds={"urls": [server.route("/feed", HANG, GOOD)]})
    assert [search(client, timeout=0.8).status for _ in range(2)] == ["timeout", "ok"]


def test_a_feed_that_never_had_its_turn_at_the_host_is_not_blamed(server, connect):
    feeds = {"urls": [server.route("/silent", HANG), server.route("/good", GOOD)], "max_per_host": 1}
    for _ in range(3):
        with connect(feeds=feeds) as client:
            outcome = search(client, timeout=0.7)
    assert (outcome.count, len(outcome.failed_parts)) == (2, 1)
