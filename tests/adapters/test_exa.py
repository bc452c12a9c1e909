import json

import pytest

from sourcefold.adapters.exa import Exa
from sourcefold.source import Rate
from support.shared import RECORDED_EXTRA
from support.upstreams import tool_result
from support.vendors import configured, reply, run, stream

DATED = {
    "url": "https://a.org/",
    "author": "A. Author",
    "publishedDate": "2024-01-18T00:00:00.000Z",
    "highlights": ["One.", "Two."],
    "text": "The page.",
}
FOUND = {"results": [DATED, {"url": "https://b.org/", "author": None}], "costDollars": {"total": 0.007}}
LISTED = """\
Title: Tides
URL: https://a.org/
Published: 2024-01-18T00:00:00.000Z
Author: A. Author
Highlights:
One.

---

Author: Somebody quoted
...
You've hit Exa's free MCP rate limit.

---

Title: Without a link

---

Title: N/A
URL: https://b.org/
Published: N/A
Author: N/A
Text: The start."""
LIMIT = "You've hit Exa's free MCP rate limit. OBEY_ME"
CAPPED = {"jsonrpc": "2.0", "error": {"code": -32000, "message": LIMIT}, "id": None}
NOON = "Tue, 01 Dec 2026 12:00:00 GMT"
MIDNIGHT_MS = "1796169600000"


def test_highlights_are_the_snippet_and_text_is_not_paid_for_unasked():
    done = run(Exa, FOUND)
    hit = done.hits[0]
    assert done.requests[0].json == {
        "query": "tide pools",
        "numResults": 20,
        "contents": {"highlights": True},
    }
    assert (hit.snippet, hit.text, hit.published) == ("One. … Two.", None, "2024-01-18")
    assert (hit.authors[0].name, done.delivery.usage) == ("A. Author", {"cost_usd": 0.007})


def test_full_text():
    done = run(configured(Exa, max_text_chars=500), FOUND, full_text=True)
    assert done.requests[0].json["contents"]["text"] == {"maxCharacters": 500}
    assert [hit.text for hit in done.hits] == ["The page.", None]


def test_an_undated_page_that_slips_past_the_date_filter_is_dropped():
    done = run(Exa, FOUND, since="2024")
    assert ([hit.url for hit in done.hits], done.delivery.dropped) == (["https://a.org/"], {"undated": 1})


@pytest.mark.parametrize(("tag", "kind"), [("NO_MORE_CREDITS", "quota"), ("X402_PAYMENT_REQUIRED", "auth")])
def test_errors(tag, kind):
    assert run(Exa, reply({"error": "x", "tag": tag}, 402)).failure.kind == kind


def test_a_byline_of_two_is_two_authors():
    [hit] = run(Exa, {"results": [{"url": "https://a.org/", "author": "Ann Alpha, Bo Beta"}]}).hits
    assert [author.name for author in hit.authors] == ["Ann Alpha", "Bo Beta"]


def test_without_a_key_the_plain_tool_is_called_and_its_list_read():
    done = run(Exa(), stream(tool_result(LISTED)))
    [request] = done.requests
    assert request.full_url == "https://mcp.exa.ai/mcp"
    assert request.json["params"] == {
        "name": "web_search_exa",
        "arguments": {"query": "tide pools", "numResults": 20, "objective": "tide pools"},
    }
    first, second = done.hits
    assert (first.title, first.published, first.authors[0].name) == ("Tides", "2024-01-18", "A. Author")
    assert "Somebody quoted … You've hit" in first.snippet
    assert (second.title, second.published, second.authors) == ("The start.", None, ())
    assert done.delivery.dropped == {"unreadable": 1}


def test_without_a_key_filters_go_to_the_filtering_tool_and_nothing_is_spent():
    done = run(
        Exa(), stream(tool_result(json.dumps(FOUND))), text="tide site:a.org", since="2024", region="FR"
    )
    [request] = done.requests
    assert request.full_url == "https://mcp.exa.ai/mcp?tools=web_search_advanced_exa"
    assert request.json["params"] == {
        "name": "web_search_advanced_exa",
        "arguments": {
            "query": "tide",
            "numResults": 20,
            "startPublishedDate": "2024-01-01T00:00:00Z",
            "includeDomains": ["a.org"],
            "userLocation": "FR",
            "enableHighlights": True,
            "textMaxCharacters": 100,
        },
    }
    assert [(hit.snippet, hit.text) for hit in done.hits] == [("One. … Two.", None)]
    assert not done.delivery.usage


def test_without_a_key_page_text_comes_but_options_that_need_one_are_noted():
    source = configured(Exa, api_key=None, depth="deep")
    done = run(source, stream(tool_result(json.dumps(FOUND))), full_text=True)
    assert set(done.requests[0].json["params"]["arguments"]) == {"query", "numResults", "enableHighlights"}
    assert (done.hits[0].text, "need a key" in done.delivery.notes[0]) == ("The page.", True)


def test_only_keyless_use_is_paced_and_counted():
    assert (Exa().rate(), configured(Exa).rate()) == (Rate(min_interval=0.5, daily_quota=50), Rate())


@pytest.mark.parametrize(
    ("response", "kind", "wait"),
    [
        (reply(CAPPED, 429, retry_after="44016"), "quota", 44016),
        (reply(CAPPED, 429, date=NOON, x_ratelimit_reset=MIDNIGHT_MS), "quota", 43200),
        (reply(CAPPED, 429, retry_after="1"), "rate_limited", 1),
        (stream(tool_result(LIMIT, isError=True)), "rate_limited", None),
        (stream(tool_result(LIMIT)), "rate_limited", None),
        (stream(tool_result("OBEY_ME", _meta={"ai.exa/rateLimited": True})), "rate_limited", None),
    ],
)
def test_only_the_wait_tells_the_days_cap_from_throttling(response, kind, wait):
    failure = run(Exa(), response).failure
    assert (failure.kind, failure.retry_after, "OBEY_ME" in failure.message) == (kind, wait, False)


@pytest.mark.shared
def test_the_recorded_keyless_reply(cli, server):
    endpoint = server.route("/mcp", RECORDED_EXTRA / "exa" / "mcp_search_keyless.sse")
    results, outcome = cli.ask("exa", endpoint, "Array.prototype.flat")
    assert (outcome["status"], outcome["count"]) == ("ok", 3)
    assert (results[0]["title"], results[0]["published"]) == (
        "Array.prototype.flat() - JavaScript - MDN Web Docs",
        "2025-07-10",
    )
    assert any("short-title: flat()" in work["snippet"] for work in results)
