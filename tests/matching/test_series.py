"""Entries that repeat a title and a blurb, and true repeats of one entry."""

import pytest
from msgspec.structs import replace

from sourcefold.matching.merging import merge
from sourcefold.model import Found, Hit
from support.upstreams import loopback_config, rss

TITLE = "Morning river level report for the northern valley"
BLURB = "The morning report of river levels, flow rates and flood warnings for every gauge in the valley."
DAILY = [f"2026-03-{day:02}T06:00:00Z" for day in range(1, 16)]
TIMES = {
    "daily": DAILY,
    "hourly": [f"2026-03-01T{hour:02}:00:00Z" for hour in range(3)],
    "weekly": DAILY[::7],
    "days": [time[:10] for time in DAILY[:3]],
}


def works(*hits):
    return [work for work, _ in merge([Found(hit, "source", n, "") for n, hit in enumerate(hits)])]


def entry(link, guid, published, **fields):
    fields = {"kind": "blog", "venue": "Rivers", "snippet": BLURB} | fields
    return Hit(title=TITLE, url=link, entry_id=guid or f"{TITLE} {published}", published=published, **fields)


def series(link, guid, times, **fields):
    return [entry(link.format(n), guid.format(n), time, **fields) for n, time in enumerate(times)]


@pytest.mark.parametrize("link", ["https://rivers.example/{}", "https://rivers.example/report"])
def test_each_daily_entry_is_a_result(cli, server, link):
    items = [
        {"title": TITLE, "snippet": BLURB, "id": f"r{n}", "url": link.format(n), "date": time}
        for n, time in enumerate(DAILY[:8])
    ]
    server.route("/rivers", rss(items))
    config = loopback_config(server.url, {"feeds": {"urls": [f"{server.url}/rivers"]}})
    results = cli.report("river level", "--sources", "feeds", config=config)["results"]
    assert sorted(work["published"] for work in results) == DAILY[:8]
    assert len({work["id"] for work in results}) == 8


@pytest.mark.parametrize("times", TIMES.values(), ids=TIMES)
@pytest.mark.parametrize(
    ("link", "guid", "shared"),
    [
        ("https://rivers.example/{}", "r{}", False),
        ("https://rivers.example/{}", "", False),
        ("", "r{}", False),
        ("https://rivers.example/report", "r{}", True),
        ("https://rivers.example/report", "r{}", False),
        ("https://rivers.example/report?n={}", "", False),
        ("https://rivers.example/report#n{}", "", True),
        ("https://rivers.example/report#n{}", "https://rivers.example/report#n{}", False),
    ],
)
def test_instalments_are_separate_and_each_joins_its_repeat_in_another_feed(link, guid, shared, times):
    own = series(link, guid, times, link_is_shared=shared)
    assert len({work.id for work in works(*own)}) == len(times)
    merged = works(*own, *(replace(each, venue="Everything") for each in own))
    assert [len(work.hits) for work in merged] == [2] * len(times)


@pytest.mark.parametrize("link", ["https://rivers.example/{}", "https://rivers.example/report#n{}"])
@pytest.mark.parametrize("guid", ["r{}", ""])
def test_undated_entries_are_told_apart_by_their_links(link, guid):
    assert len({work.id for work in works(*series(link, guid, [None] * 3))}) == 3


@pytest.mark.parametrize("times", TIMES.values(), ids=TIMES)
def test_each_instalment_joins_its_own_syndicated_copy(times):
    copies = series("https://mirror.example/{}", "m{}", times, venue="Mirror")
    merged = works(*series("https://rivers.example/{}", "r{}", times), *copies)
    assert sorted([hit.url.rpartition("/")[2] for hit in work.hits] for work in merged) == sorted(
        [str(n)] * 2 for n in range(len(times))
    )


@pytest.mark.parametrize(
    "change",
    [
        {"published": DAILY[9]},
        {"url": "https://rivers.example/moved"},
        {"url": "https://moved.example/1", "published": DAILY[9], "snippet": ""},
        {"entry_id": "another"},
    ],
)
def test_an_entry_that_changes_is_still_that_entry(change):
    first = entry("https://rivers.example/1", "r1", DAILY[0])
    assert len(works(first, replace(first, **change))) == 1


@pytest.mark.parametrize("times", TIMES.values(), ids=TIMES)
def test_a_news_sites_instalments_are_separate_also_through_an_aggregator(times):
    pages = [
        Hit(kind="news", title=TITLE, url=f"https://post.example/{n}", snippet=BLURB, published=time)
        for n, time in enumerate(times)
    ]
    listed = [
        replace(
            page, url=f"https://news.google.com/rss/articles/AU_{n}", publisher_url="https://post.example"
        )
        for n, page in enumerate(pages)
    ]
    assert len(works(*pages)) == len(works(*listed)) == len(times)
    assert [len(work.hits) for work in works(*pages, *listed)] == [2] * len(times)
