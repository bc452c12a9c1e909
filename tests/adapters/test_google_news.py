from base64 import urlsafe_b64encode

import pytest

from sourcefold.adapters.google_news import GoogleNews
from sourcefold.source import Response
from sourcefold.testing import make_query, replay
from support.shared import RECORDED


def link(payload):
    size = len(payload)
    length = bytes([size]) if size < 128 else bytes([size & 127 | 128, size >> 7])
    identity = urlsafe_b64encode(b'\x08\x13"' + length + payload + b"\xd2\x01\x00").decode().rstrip("=")
    return f"https://news.google.com/rss/articles/{identity}?oc=5"


OPAQUE = link(b"AU_yqL" + b"x" * 150)


def item(
    title="Tide tables change - The Daily", url=OPAQUE, date="Mon, 30 Nov 2026 10:15:00 GMT", by="The Daily"
):
    return f"""<item><title>{title}</title><link>{url}</link><pubDate>{date}</pubDate>
      <description>&lt;a href="{url}"&gt;{title}&lt;/a&gt;</description>
      <source url="https://www.daily.example">{by}</source></item>"""


def feed(*items):
    return f'<rss version="2.0"><channel><title>News</title>{"".join(items)}</channel></rss>'


def params(query, **options):
    return replay(GoogleNews(GoogleNews.Options(**options)), query, [feed()]).requests[0].params


def only_hit(**fields):
    [hit] = replay(GoogleNews(), "tides", [feed(item(**fields))]).hits
    return hit


@pytest.mark.parametrize(
    ("language", "region", "expected", "applied"),
    [
        (None, None, "en-US US US:en", set()),
        ("en", "IN", "en-IN IN IN:en", {"language", "region"}),
        ("ja", None, "ja JP JP:ja", {"language"}),
        (None, "KR", "ko KR KR:ko", {"region"}),
        ("pt", None, "pt-BR BR BR:pt-419", {"language"}),
        ("es", "MX", "es-419 MX MX:es-419", {"language", "region"}),
        ("zh", "TW", "zh-TW TW TW:zh-Hant", {"language", "region"}),
        ("de", "JP", "de DE DE:de", {"language"}),
        ("la", "VA", "en-US US US:en", set()),
    ],
)
def test_chooses_an_edition_and_says_what_it_gives(language, region, expected, applied):
    query = make_query("tides", language=language, region=region)
    assert "{hl} {gl} {ceid}".format(**params(query)) == expected
    assert {"language", "region"} & set(GoogleNews().upstream_filters(query)) == applied


def test_the_configured_edition_yields_to_the_query():
    assert params("tides", edition="AT:de")["ceid"] == "AT:de"
    assert params(make_query("tides", language="de"), edition="AT:de")["ceid"] == "AT:de"
    assert params(make_query("tides", language="fr"), edition="AT:de")["ceid"] == "FR:fr"


@pytest.mark.parametrize(
    ("text", "dates", "expected"),
    [
        ('"sea level" rise OR fall -film', {}, '"sea level" rise OR fall -film'),
        ("what is RAG?", {}, "RAG"),
        ("MetaGPT: intitle:x C++ (modules)", {}, 'MetaGPT "intitle:x" "C++" modules'),
        ("tides site:daily.example", {}, "tides site:daily.example"),
        ("tides", {"since": "36h"}, "tides when:36h"),
        ("tides", {"since": "month"}, "tides when:30d"),
        ("tides", {"since": "2026-12-01T10:30:00Z"}, "tides when:2h"),
        ("tides", {"since": "200h"}, "tides after:2026-11-22"),
        ("tides", {"since": "2026-01-10", "until": "2026-01-20"}, "tides after:2026-01-09 before:2026-01-21"),
        ("tides", {"since": "0001-01-01", "until": "9999-12-31"}, "tides"),
    ],
)
def test_compiles_the_query(text, dates, expected):
    assert params(make_query(text, **dates))["q"] == expected


def test_an_opaque_link_is_kept_and_the_publisher_is_the_venue():
    hit = only_hit()
    assert (hit.kind, hit.title, hit.url, hit.snippet) == ("news", "Tide tables change", OPAQUE, "")
    assert (hit.venue, hit.publisher_url) == ("The Daily", "https://www.daily.example")


@pytest.mark.parametrize("article", ["https://daily.example/a", "https://daily.example/" + "long/" * 40])
def test_an_old_link_is_decoded(article):
    assert only_hit(url=link(article.encode())).url == article


@pytest.mark.parametrize("url", [link(b"httpx:evil"), "https://news.google.com/rss/articles/A", OPAQUE[:50]])
def test_a_link_that_holds_no_web_address_is_kept(url):
    assert only_hit(url=url).url == url


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Tides - up - ABC - Latest", "Tides - up"),
        ("Tides - ABC - Latest - ABC - Latest", "Tides"),
        ("Tides - a guide", "Tides - a guide"),
    ],
)
def test_only_the_publishers_exact_name_leaves_the_title(title, expected):
    assert only_hit(title=title, by="ABC - Latest").title == expected


@pytest.mark.parametrize(
    ("date", "expected"),
    [
        ("Fri, 10 Jul 2026 07:00:00 GMT", "2026-07-10"),
        ("Sat, 10 Jan 2026 08:00:00 GMT", "2026-01-10"),
        ("Fri, 10 Jul 2026 08:00:00 GMT", "2026-07-10T08:00:00Z"),
        ("soon", None),
    ],
)
def test_midnight_in_california_stands_for_a_day(date, expected):
    assert only_hit(date=date).published == expected


@pytest.mark.parametrize(("since", "kept"), [("7d", 1), ("2026-11-01", 0)])
def test_an_undated_item_stays_only_if_the_window_sent_was_exact(since, kept):
    assert len(replay(GoogleNews(), make_query("tides", since=since), [feed(item(date=""))]).hits) == kept


@pytest.mark.parametrize(
    ("count", "since", "cut"), [(100, "180d", True), (99, "180d", False), (100, None, False)]
)
def test_a_full_feed_means_that_the_window_was_cut_off(count, since, cut):
    delivery = replay(GoogleNews(), make_query("tides", since=since), [feed(*[item()] * count)]).delivery
    assert (len(delivery.hits), delivery.truncated) == (count, cut)
    assert any("window was cut off" in note for note in delivery.notes) == cut


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ("<html><body>Back soon</body></html>", "invalid_response"),
        ("<rss/>", "invalid_response"),
        ('<form action="https://consent.google.com/save"></form>', "challenge"),
        (Response(body=b'<div class="g-recaptcha"></div>', status=503), "challenge"),
        (Response(body=b"", status=429), "rate_limited"),
        (Response(body=b"", status=503), "unavailable"),
    ],
)
def test_what_is_not_a_feed_is_a_failure(reply, kind):
    assert replay(GoogleNews(), "tides", [reply]).failure.kind == kind


def test_an_opaque_link_merges_by_headline_and_publisher(cli, server):
    headline = "Harbour board agrees to redraw the tide tables"
    blog = f"""<rss><channel><item><title>{headline}</title><link>https://daily.example/tides</link>
      <pubDate>Mon, 30 Nov 2026 10:00:00 GMT</pubDate></item></channel></rss>"""
    sources = {
        "google_news": {"endpoint": server.route("/news", feed(item(f"{headline} - The Daily")))},
        "feeds": {"urls": [server.route("/feed", blog)]},
    }
    report = cli.report("tide tables", "--sources", "google_news,feeds", config={"sources": sources})
    [work] = report["results"]
    assert sorted(work["sources"]) == ["feeds", "google_news"]
    assert {hit["url"] for hit in work["hits"]} == {OPAQUE, "https://daily.example/tides"}


@pytest.mark.shared
@pytest.mark.parametrize(
    ("file", "count", "opaque"), [("search_en_2026.xml", 92, 92), ("top_ja_2024_old_links.xml", 30, 1)]
)
def test_recorded_bodies(cli, server, file, count, opaque):
    endpoint = server.route("/rss/search", RECORDED / "google_news" / file)
    results, outcome = cli.ask("google_news", endpoint, '"Bears Ears" monument', "--limit", 100)
    assert (outcome["status"], outcome["count"]) == ("ok", count)
    links = [hit["url"] for work in results for hit in work["hits"]]
    assert sum(url.startswith("https://news.google.com/") for url in links) == opaque
    assert all(work["published"] and not work["title"].endswith(f" - {work['venue']}") for work in results)
