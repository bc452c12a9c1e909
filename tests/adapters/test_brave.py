import pytest

from sourcefold.adapters import load
from sourcefold.adapters.brave import Brave, BraveBrowser
from sourcefold.source import Response
from sourcefold.testing import make_query, replay
from support.moli import stand_in_moli
from support.shared import RECORDED

NO_RESULTS = '<div id="bad-results-info-banner">Not many great matches came back for your search</div>'


def result(url="https://a.example/", dateline="", kind="web"):
    dateline = dateline and f'<span class="t-secondary">{dateline}</span>'
    return f"""<div class="snippet" data-type="{kind}"><a class="l1" href="{url}"><div>A Site</div>
      <div class="search-snippet-title">Tide tables</div></a>
      <div class="generic-snippet"><div class="content">{dateline} High water</div></div></div>"""


def test_sends_the_filters():
    query = make_query("!g tides -site:b.example", since="month", region="DE", safe_search="off")
    [request] = replay(Brave(), query, [NO_RESULTS]).requests
    assert request.params == {"q": '"!g" tides -site:b.example', "source": "web", "tf": "pm"}
    assert {"safesearch=off", "country=de"} <= set(request.headers["Cookie"].split("; "))
    assert {"since", "exclude_sites", "region", "safe_search"} <= set(Brave().upstream_filters(query))
    assert "since" not in Brave().upstream_filters(make_query("tides", since="10d"))


def test_a_region_that_brave_lacks_is_not_claimed():
    assert "region" not in Brave().upstream_filters(make_query("tides", region="KE"))


def test_the_browser_claims_only_what_its_url_carries():
    query = make_query("tides", since="day", region="DE", safe_search="strict")
    run = replay(BraveBrowser(), query, [result()])
    assert run.requests[0].url == "https://search.brave.com/search?q=tides&source=web&tf=pd"
    assert (len(run.hits), list(BraveBrowser().upstream_filters(query))) == (1, ["since"])


def test_the_three_transports_are_one_upstream():
    assert {load(name).info.upstream for name in ("brave", "brave_browser", "brave_api")} == {"brave"}


def test_a_401_character_question_is_shortened_at_a_word():
    delivery = replay(Brave(), "oceanography " * 30 + "tidal waves", [NO_RESULTS]).delivery
    assert delivery.sent.endswith("oceanography tidal") and "shortened" in delivery.notes[0]


@pytest.mark.parametrize(
    ("dateline", "published"), [("", None), ("March 5, 2026 -", "2026-03-05"), ("1 month ago -", None)]
)
def test_a_dateline_is_not_part_of_the_snippet(dateline, published):
    [hit] = replay(Brave(), "tides", [result(dateline=dateline)]).hits
    assert (hit.title, hit.snippet, hit.published) == ("Tide tables", "High water", published)


def test_reads_organic_results_only_even_beside_the_banner():
    body = NO_RESULTS + result("/a/redirect?click=0") + result("https://faq.example/", kind="faq") + result()
    assert [hit.url for hit in replay(Brave(), "tides", [body]).hits] == ["https://a.example/"]


def test_pages_on_while_there_is_a_next_page():
    pages = [result() + '<a href="/search?q=tides&amp;offset=1">Next</a>', result("https://b.example/")]
    run = replay(Brave(), "tides", pages)
    assert ([request.params.get("offset") for request in run.requests], len(run.hits)) == ([None, "1"], 2)


@pytest.mark.parametrize("source", [Brave, BraveBrowser])
@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (NO_RESULTS, None),
        ('<script>"Not many great matches came back for your search"</script>', "invalid_response"),
        ("<title>PoW Captcha - Brave Search</title>", "challenge"),
        ('<script>show("Verifying you\\u0027re not a bot")</script>', "challenge"),
        (result() + "<p>Verifying you're not a bot</p>", None),
        (Response(body=b"<script></script>", status=429), "challenge"),
    ],
)
def test_only_a_page_that_says_so_is_empty(source, reply, kind):
    failure = replay(source(), "tides", [reply]).failure
    assert (failure and failure.kind) == kind


@pytest.mark.shared
@pytest.mark.parametrize("source", ["brave", "brave_browser"])
def test_recorded_body(cli, server, tmp_path, source):
    endpoint = server.route("/search", RECORDED / "brave" / "results.html")
    arguments = ["--limit", 100, "--browser", stand_in_moli(tmp_path)]
    results, outcome = cli.ask(source, endpoint, "javascript tutorial", *arguments)
    assert (outcome["status"], outcome["count"]) == ("ok", 20)
    assert (results[0]["title"], results[0]["url"]) == (
        "JavaScript Tutorial",
        "https://www.w3schools.com/js/",
    )
    assert sum(work["published"] is not None for work in results) == 4
