import pytest

from sourcefold.adapters.brave_api import BraveApi
from support.vendors import KEY, applied, configured, reply, run

EMPTY = {"type": "search"}


def page(*results, more=False):
    return {"type": "search", "query": {"more_results_available": more}, "web": {"results": list(results)}}


def params(**query):
    return run(BraveApi, EMPTY, **query).requests[0].params


def test_request():
    source = configured(BraveApi, spellcheck=False, extra_snippets=True)
    query = {
        "text": "tide site:a.org -site:b.a.org",
        "region": "DE",
        "language": "de",
        "safe_search": "strict",
    }
    [request] = run(source, EMPTY, **query).requests
    assert request.headers["X-Subscription-Token"] == KEY
    assert request.params == {
        "q": "tide site:a.org -site:b.a.org",
        "count": "20",
        "country": "DE",
        "search_lang": "de",
        "safesearch": "strict",
        "extra_snippets": "true",
        "spellcheck": "false",
    }
    assert applied(source, **query) == {"sites", "exclude_sites", "region", "language", "safe_search"}


@pytest.mark.parametrize(
    ("window", "freshness", "upstream"),
    [
        ({"since": "7d"}, "pw", {"since"}),
        ({"since": "3d"}, "2026-11-28to2026-12-01", set()),
        ({"since": "2026-01", "until": "2026-02"}, "2026-01-01to2026-02-28", {"since", "until"}),
        ({"until": "2020"}, "1970-01-01to2020-12-31", {"until"}),
    ],
)
def test_dates(window, freshness, upstream):
    assert (params(**window)["freshness"], applied(BraveApi, **window)) == (freshness, upstream)


@pytest.mark.parametrize(
    ("language", "region", "spelled"), [("ja", None, "jp"), ("zh", None, "zh-hans"), ("zh", "TW", "zh-hant")]
)
def test_languages_are_spelled_as_brave_does(language, region, spelled):
    assert params(language=language, region=region)["search_lang"] == spelled


def test_a_language_or_country_that_brave_lacks_is_neither_sent_nor_claimed():
    assert params(language="sw", region="KE").keys() == {"q", "count"}
    assert applied(BraveApi, language="sw", region="KE") == set()


def test_fifty_words_at_most_and_the_site_survives():
    words = params(text="ab " * 60 + "site:a.org")["q"].split()
    assert (len(words), words[-1]) == (50, "site:a.org")


def test_many_sites_do_not_crowd_out_the_words():
    sites = tuple(f"site{number}.example.org" for number in range(30))
    assert (params(sites=sites)["q"], applied(BraveApi, sites=sites)) == ("tide pools", set())


def test_reads_a_result():
    result = {
        "url": "https://a.org/",
        "title": "Tides &amp; pools",
        "description": "<strong>Tide</strong>s &lt;b&gt; &#x27;here&#x27;",
        "extra_snippets": ["More."],
        "page_age": "2026-03-01T00:00:00",
        "language": "jp",
    }
    [hit] = run(BraveApi, page(result), language="ja").hits
    assert (hit.title, hit.snippet) == ("Tides & pools", "Tides <b> 'here' … More.")
    assert (hit.published, hit.language) == ("2026-03-01", "ja")


def test_offset_counts_pages_and_a_spent_second_pauses():
    first = reply(page({"url": "https://a.org/1"}, more=True), x_ratelimit_remaining="0, 1500")
    second = reply(page({"url": "https://a.org/2"}), x_ratelimit_remaining="49, 0")
    done = run(BraveApi, first, second)
    assert [request.params.get("offset") for request in done.requests] == [None, "1"]
    assert (len(done.hits), done.pauses) == (2, [1.0])


@pytest.mark.parametrize(
    ("status", "code", "kind", "retry_after"),
    [
        (422, "SUBSCRIPTION_TOKEN_INVALID", "auth", None),
        (422, "VALIDATION", "invalid_request", None),
        (400, "OPTION_NOT_IN_PLAN", "auth", None),
        (429, "RATE_LIMITED", "rate_limited", 1.0),
        (429, "QUOTA_LIMITED", "quota", None),
        (402, "ANYTHING", "quota", None),
    ],
)
def test_errors(status, code, kind, retry_after):
    failure = run(BraveApi, reply({"type": "ErrorResponse", "error": {"code": code}}, status)).failure
    assert (failure.kind, failure.retry_after) == (kind, retry_after)
