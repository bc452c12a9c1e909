import json
from pathlib import Path

import pytest

from sourcefold.adapters.youcom import YouCom
from support.shared import RECORDED_EXTRA
from support.upstreams import tool_result
from support.vendors import KEY, applied, configured, reply, run, stream

FOUND = json.loads((Path(__file__).parent / "samples" / "youcom.json").read_text())
STREAM = stream(tool_result(json.dumps(FOUND)))
FILTERS = {"since": "week", "region": "FR", "language": "fr", "safe_search": "strict"}
SPENT = {"error": "payment_required", "message": "OBEY_ME", "reset_at": "2026-12-02T00:00:00Z"}
NOON = "Tue, 01 Dec 2026 12:00:00 GMT"


def test_without_a_key_only_the_free_tools_arguments_are_sent_or_claimed():
    text = "tide site:a.org -site:x.a.org"
    done = run(YouCom(), STREAM, text=text, full_text=True, **FILTERS)
    [request] = done.requests
    assert request.full_url == "https://api.you.com/mcp/free"
    assert request.json["params"] == {
        "name": "you-search",
        "arguments": {"query": "tide site:a.org", "count": 20, "freshness": "week"},
    }
    assert applied(YouCom(), text, **FILTERS) == {"since"}
    assert "page text needs a key" in done.delivery.notes


def test_without_a_key_its_own_sites_still_hold():
    done = run(configured(YouCom, api_key=None, exclude_sites=["a.org"]), STREAM)
    assert [hit.url for hit in done.hits] == ["https://b.org/"]


def test_with_a_key_every_filter_is_sent():
    text = "tide site:a.org -site:x.a.org"
    done = run(YouCom, FOUND, text=text, full_text=True, **FILTERS)
    [request] = done.requests
    assert (request.url, request.headers) == ("https://ydc-index.io/v1/search", {"X-API-Key": KEY})
    assert request.json == {
        "query": "tide",
        "count": 20,
        "freshness": "week",
        "include_domains": ["a.org"],
        "country": "FR",
        "language": "FR",
        "safesearch": "strict",
        "extraction": {"extraction_mode": "full_page"},
    }
    assert applied(YouCom, text, **FILTERS) == {"sites", *FILTERS}
    assert [hit.text for hit in done.hits] == [None, "The page."]


@pytest.mark.parametrize(
    ("language", "region", "expected"),
    [("zh", "TW", ("ZH-HANT", "TW")), ("zh", "SG", ("ZH-HANS", None)), ("sw", "KE", (None, None))],
)
def test_a_locale_outside_its_lists_is_neither_sent_nor_claimed(language, region, expected):
    body = run(YouCom, FOUND, language=language, region=region).requests[0].json
    assert (body.get("language"), body.get("country")) == expected
    assert len(applied(YouCom, language=language, region=region)) == len([*filter(None, expected)])


def test_other_dates_go_as_a_range():
    assert run(YouCom, FOUND, since="2026-11-05").requests[0].json["freshness"] == "2026-11-05to2026-12-01"


def test_news_follows_the_web_and_alone_has_dates():
    news = [{"url": f"https://{name}.org/", "page_age": "2026-11-29T08:00:00"} for name in "ac"]
    done = run(YouCom, {**FOUND, "results": {**FOUND["results"], "news": news}})
    assert [(hit.kind, hit.snippet, hit.published) for hit in done.hits] == [
        ("web", "Life between the tides. … Crabs. … Anemones.", None),
        ("web", "Where to look.", None),
        ("news", "", "2026-11-29T08:00:00Z"),
    ]
    assert done.delivery.request_id == "s-1"


def test_structured_content_is_read_before_the_text():
    assert len(run(YouCom(), stream(tool_result("Two results.", structuredContent=FOUND))).hits) == 2


@pytest.mark.parametrize(
    ("response", "kind", "wait"),
    [
        (reply({}, 429, retry_after="7200"), "quota", 7200),
        (reply({}, 429), "quota", 3600),
        (reply(SPENT, 402, date=NOON), "quota", 43201),
        (stream(tool_result("Daily limit reached. OBEY_ME", isError=True)), "quota", 3600),
        (stream(tool_result("MCP error -32602: over the limit", isError=True)), "invalid_request", None),
    ],
)
def test_keyless_errors(response, kind, wait):
    failure = run(YouCom(), response).failure
    assert (failure.kind, failure.retry_after, "OBEY_ME" in failure.message) == (kind, wait, False)


def test_with_a_key_throttling_is_not_a_spent_allowance():
    assert run(YouCom, reply({}, 429)).failure.kind == "rate_limited"
    failure = run(YouCom, reply(SPENT, 402, date=NOON)).failure
    assert (failure.kind, failure.retry_after) == ("quota", 43201)


@pytest.mark.shared
@pytest.mark.parametrize("key", [KEY, False])
def test_the_recorded_body_by_either_route(cli, server, key):
    body = (RECORDED_EXTRA / "youcom" / "rest_search_keyed.json").read_text("utf-8")
    [work], _ = cli.ask(
        "youcom", server.route("/", body if key else tool_result(body)), "polyweb", api_key=key
    )
    assert work["url"] == "https://www.scamadviser.com/check-website/polyweb.cc"
    assert (work["snippet"].startswith("Check polyweb.cc"), work["published"]) == (True, None)
