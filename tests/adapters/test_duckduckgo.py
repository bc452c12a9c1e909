from urllib.parse import quote

import pytest

from sourcefold.adapters import load
from sourcefold.adapters.duckduckgo import DuckDuckGo
from sourcefold.source import Response
from sourcefold.testing import make_query, replay
from support.server import Reply
from support.shared import RECORDED

NO_RESULTS = (
    '<div id="links"><div class="web-result result--no-result"><div class="no-results"></div></div></div>'
)
CHALLENGE = '<form id="challenge-form" action="//duckduckgo.com/anomaly.js"></form>'


def result(url, title="Tide tables", kind="web-result"):
    return f"""<div class="result {kind}"><h2><a class="result__a" href="{url}">{title}</a></h2>
      <a class="result__snippet">High <b>tide</b>s when a &lt;b&gt; c</a></div>"""


def page(*results):
    return f'<title>Results</title><div id="links">{"".join(results)}</div>'


def redirect(url):
    return f"//duckduckgo.com/l/?uddg={quote(url, safe='')}&amp;rut=0"


def form(query):
    return replay(DuckDuckGo(), query, [NO_RESULTS]).requests[0].form


def test_posts_the_query_and_follows_no_redirect():
    [request] = replay(DuckDuckGo(), "what is RAG?", [NO_RESULTS]).requests
    assert (request.method, request.follow_redirects) == ("POST", False)
    assert request.form == {"q": "what is RAG?", "b": "", "kl": "wt-wt"}


def test_it_poses_as_no_browser_and_names_its_charset(cli, server):
    cli.ask("duckduckgo", server.route("/html/", NO_RESULTS), "tides")
    [request] = server.requests
    assert request.headers["user-agent"].startswith("sourcefold/")
    assert request.headers["content-type"] == "application/x-www-form-urlencoded; charset=UTF-8"


def test_it_and_bing_are_one_upstream():
    assert DuckDuckGo.info.upstream == load("bing").info.upstream == "bing"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("MetaGPT: C++ (modules) non-invasive", "MetaGPT: C++ (modules) non-invasive"),
        ("!w css !important", '"!w" css "!important"'),
        ('"css !important" wow!', '"css !important" wow!'),
        ("tides site:a.example -site:b.example", "tides site:a.example -site:b.example"),
    ],
)
def test_text_goes_as_typed_but_for_bangs(text, expected):
    assert form(text)["q"] == expected


def test_a_long_question_is_shortened_at_a_word_and_keeps_its_site():
    delivery = replay(DuckDuckGo(), "tidal " * 100 + "site:a.example", [NO_RESULTS]).delivery
    assert delivery.sent.endswith(" tidal site:a.example") and 490 < len(delivery.sent) < 500
    assert "shortened" in delivery.notes[0]


def test_sites_that_would_crowd_out_the_query_are_left_to_the_local_filter():
    query = make_query("tides", sites=tuple(f"site{number}.example" for number in range(40)))
    assert form(query)["q"] == "tides"
    assert "sites" not in DuckDuckGo().upstream_filters(query)


@pytest.mark.parametrize(
    ("fields", "field", "value", "name", "applied"),
    [
        ({"region": "GB"}, "kl", "uk-en", "region", True),
        ({"region": "CA", "language": "fr"}, "kl", "ca-fr", "region", True),
        ({"language": "ja"}, "kl", "jp-jp", "language", False),
        ({"region": "VA"}, "kl", "wt-wt", "region", False),
        ({"safe_search": "strict"}, "kp", "1", "safe_search", False),
        ({"since": "week"}, "df", "w", "since", True),
        ({"since": "3d"}, "df", "w", "since", False),
    ],
)
def test_filters(fields, field, value, name, applied):
    query = make_query("tides", **fields)
    assert form(query)[field] == value
    assert (name in DuckDuckGo().upstream_filters(query)) == applied


def test_unwraps_links_once_and_drops_advertisements():
    body = page(
        result("https://shop.example/", kind="result--ad"),
        result(redirect("https://duckduckgo.com/y.js?ad_domain=shop.example")),
        result(redirect("https://a.example/c++?q=a%20b&r=1")),
        result(redirect("javascript:alert(1)")),
        result("https://b.example/l/?uddg=x"),
    )
    hits = replay(DuckDuckGo(), "tide", [body]).hits
    assert [hit.url for hit in hits] == ["https://a.example/c++?q=a%20b&r=1", "https://b.example/l/?uddg=x"]
    assert (hits[0].title, hits[0].snippet) == ("Tide tables", "High tides when a <b> c")


def test_a_charset_that_is_only_in_the_page_is_honoured():
    body = '<meta charset="gbk">' + page(result("https://a.example/", "潮汐表"))
    assert replay(DuckDuckGo(), "潮汐", [body.encode("gbk")]).hits[0].title == "潮汐表"


@pytest.mark.parametrize(
    ("body", "status", "kind"),
    [
        (NO_RESULTS, 200, None),
        (page(result("https://a.example/")).replace("Results", "captcha at DuckDuckGo"), 200, None),
        (CHALLENGE, 200, "challenge"),
        ("", 202, "challenge"),
        ("", 403, "challenge"),
        ("<title>Before you continue</title>", 200, "challenge"),
        (page(), 200, "invalid_response"),
        (page('<div class="web-result">A new layout</div>'), 200, "invalid_response"),
        ("", 302, "invalid_response"),
        ("", 500, "unavailable"),
    ],
)
def test_only_a_page_that_says_so_is_empty(body, status, kind):
    failure = replay(DuckDuckGo(), "tide", [Response(body=body.encode(), status=status)]).failure
    assert (failure and failure.kind) == kind


def test_a_challenge_starts_a_cool_down_and_spares_the_other_source(cli, server):
    rss = "<rss><channel><item><title>Tides</title><link>https://a.example/</link></item></channel></rss>"
    sources = {
        "duckduckgo": {"endpoint": server.route("/html/", Reply(CHALLENGE, 202)), "min_interval": 0},
        "bing": {"endpoint": server.route("/search", rss), "min_interval": 0},
    }
    first, second = (
        cli.report(query, "--sources", "duckduckgo,bing", config={"sources": sources})
        for query in ("tides", "high tides")
    )
    assert first["outcomes"][0]["error"]["kind"] == "challenge"
    assert [(report["status"], len(report["results"])) for report in (first, second)] == [("partial", 1)] * 2
    assert len(server.seen("/html/")) == 1


@pytest.mark.shared
@pytest.mark.parametrize(
    ("file", "status", "query", "count", "error"),
    [
        ("results_uddg.html", 200, "rust programming", 10, None),
        ("results_direct_links.html", 200, "trending on Twitter", 10, None),
        ("results_direct_links.html", 200, "rust programming", 0, "off_topic"),
        ("challenge_anomaly.html", 202, "rust serde derive", 0, "challenge"),
        ("challenge_anomaly.html", 200, "rust serde derive", 0, "challenge"),
    ],
)
def test_recorded_bodies(cli, server, file, status, query, count, error):
    endpoint = server.route("/html/", Reply(RECORDED / "duckduckgo" / file, status))
    results, outcome = cli.ask("duckduckgo", endpoint, query)
    assert (outcome["count"], (outcome["error"] or {}).get("kind")) == (count, error)
    assert all(work["snippet"] and "duckduckgo.com" not in work["url"] for work in results)
