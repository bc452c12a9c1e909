"""A feed that is read in part gives the hits, and the scores, of one that is read whole."""

import asyncio

import pytest

from sourcefold import AsyncClient
from sourcefold.adapters.feeds import Feeds
from sourcefold.adapters.feeds.reading import read, read_selectively
from sourcefold.index.search import with_best_entries
from sourcefold.runner.collector import Collector
from sourcefold.source import Response, SourceError
from sourcefold.testing import make_query
from support.server import Reply
from support.shared import CORPORA
from support.upstreams import pages, rss

OTHERS = "".join(
    f"<item><title>Stoats {n}</title><link>https://a.example/{n}</link></item>" for n in range(9)
)


def feed(*items, head=""):
    return f"{head}<rss><channel><title>Notes</title>{''.join(items)}{OTHERS}</channel></rss>"


def item(text, link="https://a.example/otters"):
    return f"<item><title>Entry</title><link>{link}</link><description>{text}</description></item>"


def ranked(shelves, query):
    collector = Collector(Feeds(), query)
    for shelf in shelves:
        collector.add(shelf)
    return with_best_entries(collector.delivery(), collector.shelves(), query, "blog", lambda: False)


def both_ways(bodies, text, **fields):
    """The hits, and how many entries were left out."""
    query = make_query(text, **fields)
    responses = [Response(body=each.encode() if isinstance(each, str) else each) for each in bodies]
    shelves = [read_selectively(query, response) for response in responses]
    delivery = ranked(shelves, query)
    assert delivery == ranked(map(read, responses), query)
    return delivery.hits, sum(shelf.left_out for shelf in shelves)


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("otters", "An otter"),
        ("otters", "&#79;tters"),
        ("otters", "Ot<![CDATA[ters]]>"),
        ("otters", "<![CDATA[Ot]]>ters"),
        ("otters", "<![CDATA[Ot]]><![CDATA[ters]]>"),
        ("cafe", "caf&#38;eacute;"),
        ("cafe", "caf&#x26;#233;"),
        ("cafe", "caf&#x0026;eacute;"),
        ("cafe", "caf&#0038;eacute;"),
        ("m2", "m&#94;2"),
        ("Treg", "T&#60;jats:sub&#62;reg&#60;/jats:sub&#62;"),
        ("lutra OR otters", "Lutra"),
        ("what is the diet of sea otters?", "Sea otters"),
    ],
)
def test_only_the_entry_with_the_word_is_parsed(query, text):
    hits, left_out = both_ways([feed(item(text))], query)
    assert (len(hits), left_out) == (1, 9)


def test_the_words_of_an_expansion_count_too():
    hits, left_out = both_ways([feed(item("Lutra"))], "otters", expansions=["lutra"])
    assert (len(hits), left_out) == (1, 9)


@pytest.mark.parametrize(
    ("query", "body", "count"),
    [
        ("", feed(item("Otters")), 10),
        ("stoats", feed(item("Stoats")), 10),
        ("otters OR venue:notes", feed(item("Otters")), 10),
        ("выдры", feed(item("Выдры")), 1),
        ("otters", feed(item("Otters"), f"<!-- {item('Otters too')} -->"), 1),
        ("otters", feed(item("<![CDATA[Otters <item>as in RSS</item>]]>")), 1),
        ("otters", feed(item("Otters"), item("<item/>")), 1),
        ("cafe", feed(item("Café"), head='<?xml version="1.0" encoding="latin1"?>').encode("latin-1"), 1),
    ],
)
def test_what_cannot_be_told_from_the_bytes_is_parsed_whole(query, body, count):
    hits, left_out = both_ways([body], query)
    assert (len(hits), left_out) == (count, 0)


def test_text_that_looks_like_the_end_of_an_entry_swallows_no_other():
    body = feed(item("<![CDATA[Otters </item><item>]]>"), item("<![CDATA[Otters]]>", "https://b.example/"))
    assert len(both_ways([body], "otters")[0]) == 2


@pytest.mark.parametrize(
    ("other", "is_shared"),
    [
        (item("Stoats", "https://a.example/?a=1&#38;b=2#top"), True),
        (item("See https://a.example/?a=1&amp;b=2", "https://a.example/?a=1&amp;b=22"), False),
    ],
)
def test_a_link_is_known_to_be_shared_with_an_entry_that_was_left_out(other, is_shared):
    [hit], left_out = both_ways([feed(item("Lutra", "https://a.example/?a=1&amp;b=2"), other)], "lutra")
    assert (hit.link_is_shared, left_out) == (is_shared, 10)


def test_a_shared_link_is_known_in_a_feed_that_escapes_slashes():
    link = "https://a.example/news".replace("/", "&#x2F;")
    [hit], left_out = both_ways([feed(item("Lutra", link), item("Stoats", link))], "lutra")
    assert (hit.link_is_shared, left_out) == (True, 10)


@pytest.mark.shared
@pytest.mark.parametrize("query", ["apple", "people", '"open source"', "cafe OR über", "release -apple"])
def test_real_feeds(query):
    def is_well_formed(body):
        try:
            return read(Response(body=body))
        except SourceError:
            return False

    bodies = [path.read_bytes() for path in sorted((CORPORA / "feeds" / "files").iterdir())]
    hits, left_out = both_ways(list(filter(is_well_formed, bodies)), query, limit=200)
    assert (bool(hits), left_out > 300) == (True, True)


def client_of(url):
    return AsyncClient({"plan": ["feeds"], "cache": False, "sources": {"feeds": {"urls": [url]}}})


async def test_searches_that_share_a_request_each_get_their_own_entries(server):
    body = rss(pages("a", 2) + pages("b", 3, topic="stoats") + pages("c", 30, topic="voles"))
    async with client_of(server.route("/feed", Reply(body, delay=0.2))) as client:
        reports = await asyncio.gather(
            *(client.search(each, limit=50) for each in ("otters", "stoats", "voles"))
        )
    assert ([len(report.results) for report in reports], len(server.requests)) == ([2, 3, 30], 1)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (feed(item("Café & otters")), "ok"),
        (feed(item("Café")).encode("cp1252"), "ok"),
        (feed(item("Café"))[:-30], "partial"),
        (feed(item("Café")).replace("channel", "shop").replace("rss", "catalogue"), "failed"),
    ],
)
async def test_a_damaged_feed_is_still_mended_or_reported(server, body, status):
    async with client_of(server.route("/feed", body)) as client:
        report = await client.search("cafe")
    assert (report.status, len(report.results)) == (status, int(status != "failed"))
