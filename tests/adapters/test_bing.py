from base64 import urlsafe_b64encode

import pytest

from sourcefold.adapters.bing import Bing, BingBrowser, BingCn
from sourcefold.testing import make_query, replay
from support.moli import stand_in_moli
from support.shared import RECORDED

CHALLENGE = '<title>tides - Search</title><div class="captcha"><div id="turnstile-widget"></div></div>'
NO_RESULTS = '<ol id="b_results"><li class="b_no">Keine Ergebnisse</li></ol>'


def feed(*titles):
    items = (
        f"""<item><title>{title}</title><link>https://site{number}.example/</link>
        <description>Use a &lt;div&gt;</description>
        <pubDate>周日, 27 9月 2026 20:23:00 GMT</pubDate></item>"""
        for number, title in enumerate(titles)
    )
    return (
        f"<rss><channel><title>Bing</title><link>https://www.bing.com/</link>{''.join(items)}</channel></rss>"
    )


def result(url, kind="b_algo"):
    return f"""<li class="{kind}"><h2><a href="{url}">Tide tables</a></h2>
      <p><span class="algoSlug_icon">Web</span>High water</p></li>"""


def redirect(url):
    return (
        f"https://www.bing.com/ck/a?!&amp;p=0&amp;u=a1{urlsafe_b64encode(url.encode()).decode().rstrip('=')}"
    )


def test_asks_for_the_feed_of_a_market():
    query = make_query("what is RAG? site:a.example", language="fr", region="CA", safe_search="strict")
    [request] = replay(Bing(), query, [feed()]).requests
    assert request.params == {
        "q": "what is RAG? site:a.example",
        "format": "rss",
        "mkt": "fr-CA",
        "setlang": "fr-CA",
        "adlt": "strict",
    }
    assert request.headers["Accept-Language"].startswith("fr-CA")
    assert set(Bing().upstream_filters(query)) == {"sites", "exclude_sites", "region", "safe_search"}


def test_the_chinese_market_is_fixed():
    query = make_query("潮汐", region="US")
    [request] = replay(BingCn(), query, [feed()]).requests
    assert (request.url, request.params["mkt"]) == ("https://www.bing.com/search", "zh-CN")
    assert "region" not in BingCn().upstream_filters(query)


def test_the_three_transports_are_one_upstream():
    assert {source.info.upstream for source in (Bing, BingCn, BingBrowser)} == {"bing"}


def test_reads_items_but_not_their_crawl_times():
    [hit] = replay(Bing(), "tides", [feed("Tides")]).hits
    assert (hit.title, hit.url) == ("Tides", "https://site0.example/")
    assert (hit.snippet, hit.published) == ("Use a <div>", None)


def test_a_feed_in_another_encoding_is_read():
    body = '<?xml version="1.0" encoding="UTF-16"?>' + feed("潮汐")
    assert replay(BingCn(), "潮汐", [body.encode("utf-16")]).hits[0].title == "潮汐"


def test_well_formed_results_about_something_else_are_disowned():
    run = replay(Bing(), "install docker debian", [feed(*(f"Craft shop {number}" for number in range(10)))])
    assert (run.failure.kind, run.hits) == ("off_topic", [])


@pytest.mark.parametrize(
    ("source", "body", "kind"),
    [
        (Bing, feed(), None),
        (Bing, CHALLENGE, "challenge"),
        (BingCn, "<html><title>必应</title></html>", "invalid_response"),
        (BingBrowser, NO_RESULTS, None),
        (BingBrowser, CHALLENGE, "challenge"),
        (BingBrowser, '<ol id="b_results"></ol>', "invalid_response"),
    ],
)
def test_only_a_reply_that_says_so_is_empty(source, body, kind):
    run = replay(source(), "tides", [body])
    assert (run.failure and run.failure.kind, run.hits) == (kind, [])


def test_an_empty_page_comes_with_a_warning():
    found = f'<ol id="b_results">{result("https://a.example/")}</ol>'
    assert "blocks" in replay(BingBrowser(), "tides", [NO_RESULTS]).delivery.notes[0]
    assert replay(BingBrowser(), "tides", [found]).delivery.notes == ()


def test_the_page_has_its_links_unwrapped_and_its_advertisements_dropped():
    results = [
        result("https://shop.example/", "b_ad"),
        result("https://www.bing.com/aclick?ld=0"),
        result(redirect("https://a.example/marée?x=~~~")),
        result(redirect("/videos/search?q=tides")),
        result("https://www.bing.com/ck/a?u=a1x"),
        result("https://b.example/"),
    ]
    run = replay(BingBrowser(), "C++ tides", [f'<ol id="b_results">{"".join(results)}</ol>'])
    assert run.requests[0].url == "https://www.bing.com/search?q=C%2B%2B+tides"
    assert [hit.url for hit in run.hits] == ["https://a.example/marée?x=~~~", "https://b.example/"]
    assert run.hits[0].snippet == "High water"


@pytest.mark.shared
@pytest.mark.parametrize(
    ("source", "file", "query", "count", "error"),
    [
        ("bing", "bing/rss_unrelated_results.xml", "安装 nginx debian 12", 0, "off_topic"),
        ("bing", "bing/rss_unrelated_results.xml", "amazon", 10, None),
        ("bing", "bing/challenge_turnstile.html", "javascript tutorial", 0, "challenge"),
        ("bing_cn", "bing_cn/rss.xml", "comfyui", 10, None),
        ("bing_browser", "bing/results.html", "javascript tutorial", 10, None),
        ("bing_browser", "bing/no_results.html", "nexus mods manager", 0, None),
        ("bing_browser", "bing/challenge_turnstile.html", "javascript tutorial", 0, "challenge"),
    ],
)
def test_recorded_bodies(cli, server, tmp_path, source, file, query, count, error):
    endpoint = server.route("/search", RECORDED / file)
    results, outcome = cli.ask(source, endpoint, query, "--browser", stand_in_moli(tmp_path))
    assert (outcome["count"], (outcome["error"] or {}).get("kind")) == (count, error)
    assert all(
        work["snippet"] and not work["published"] and "bing.com" not in work["url"] for work in results
    )
