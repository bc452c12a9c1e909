"""A feed that has not changed is passed over, and the digest reads as if it had not been."""

import pytest

from sourcefold.adapters.feeds.entry import Channel
from support.server import Reply
from watch.world import DAY, Record, rss


@pytest.fixture
def built(monkeypatch):
    """The titles of the entries that were read in full."""
    titles, hit = [], Channel.hit
    monkeypatch.setattr(
        Channel, "hit", lambda *own, **fields: titles.append(fields["title"]) or hit(*own, **fields)
    )
    return titles


def records(world, *numbers, **fields):
    return [Record(number, world.now - DAY, **fields) for number in numbers]


def account(reader):
    (outcome,) = reader.last.outcomes
    return outcome.status, outcome.count, outcome.dropped


def test_only_the_feed_that_changed_is_read_in_full(world, reader, built):
    world.feeds = records(world, 1, 2)
    # Both feeds have the second entry, which counts once.
    reader.add(query="", feeds=[world.feed_url, world.server.route("/still", rss(records(world, 2, 3)))])
    assert len(reader.run()) == 3
    built.clear()
    assert (reader.run(after=1), built, account(reader)) == ([], [], ("ok", 3, {}))
    world.feeds += records(world, 4)
    assert reader.run(after=1) == [("new", world.feeds[-1].title)]
    assert (sorted(built), account(reader)) == (sorted(each.title for each in world.feeds), ("ok", 4, {}))


def test_what_a_filter_drops_is_still_counted(world, reader):
    world.feeds = records(world, 1, link="https://kept.example/1") + records(world, 2, 3)
    reader.add(query="", feeds=world.feed_url, sites="kept.example")
    reader.run()
    first = account(reader)
    reader.run(after=1)
    assert account(reader) == first
    assert (first[1], sum(first[2].values())) == (1, 2)


@pytest.mark.parametrize("name", ["lastBuildDate", "pubDate"])
def test_a_new_date_of_the_feed_is_no_change_but_one_of_an_entry_is(world, reader, built, name):
    def dated(day, entries):
        return rss(entries).replace("<item>", f"<{name}>{day} Jan 2026 00:00 GMT</{name}><item>", 1)

    same, redated = records(world, 1), [Record(1, world.now)]
    reader.add(
        query="", feeds=world.server.route("/dated", dated(1, same), dated(2, same), dated(2, redated))
    )
    read = []
    for _ in range(3):
        reader.run(after=1)
        read.append(len(built))
    assert read == [1, 1, 2]


def test_a_dry_run_a_failure_or_another_watch_makes_no_feed_known(world, reader):
    (entry,) = records(world, 1)
    url = world.server.route("/flaky", rss([entry]), Reply(status=404), rss([entry]))
    reader.add(query="", feeds=url)
    assert reader.run(dry_run=True) == [("new", entry.title)]
    assert reader.run() == []
    assert reader.run() == [("new", entry.title)]
    reader.add("other", "", feeds=url)
    assert reader.run(name="other") == [("new", entry.title)]


def test_another_release_reads_every_feed_again(world, reader, built, monkeypatch):
    world.feeds = records(world, 1)
    reader.add(query="", feeds=world.feed_url)
    reader.run()
    monkeypatch.setattr("sourcefold.watch.known_feeds.__version__", "99")
    assert (reader.run(), len(built)) == ([], 2)


def test_an_entry_without_an_id_does_not_take_the_place_of_one_that_an_unchanged_feed_lists(world, reader):
    def feed(*times):
        items = (
            "<item><title>Service notice</title><link>https://example.org/status</link>"
            f"<pubDate>{day} Jan 2026 {hour}:00:00 GMT</pubDate></item>"
            for day, hour in times
        )
        return f"<rss><channel><title>Status</title>{''.join(items)}</channel></rss>"

    still = world.server.route("/still", feed((30, 10), (20, 10)))
    later = world.server.route("/later", feed(), feed((30, 22), (10, 10)))
    reader.add(query="", feeds=[still, later])
    assert reader.run() == reader.run(after=1) == [("new", "Service notice")] * 2
