import json
from pathlib import Path

import pytest

from sourcefold.adapters.keenable import Keenable
from sourcefold.source import Rate
from support.server import Reply
from support.shared import RECORDED_EXTRA
from support.vendors import KEY, applied, configured, reply, run

FOUND = json.loads((Path(__file__).parent / "samples" / "keenable.json").read_text())
NOON = "Tue, 01 Dec 2026 12:00:00 GMT"
RESET = "2026-12-01T12:20:00.796Z"


def sent(text="tide pools", **query):
    return run(Keenable(), FOUND, text=text, **query).requests[0].json


def test_without_a_key_it_names_itself_at_the_public_address():
    [request] = run(Keenable(), FOUND).requests
    assert request.url == "https://api.keenable.ai/v1/search/public"
    assert request.headers == {"X-Keenable-Title": "sourcefold"}
    assert request.json == {
        "query": "tide pools",
        "max_results": 20,
        "snippet_max_length": 1000,
        "disable_cards": True,
    }


def test_a_key_changes_the_address_and_lifts_the_pace():
    keyed = configured(Keenable, mode="realtime")
    [request] = run(keyed, FOUND).requests
    assert (request.url, request.headers["X-API-Key"]) == ("https://api.keenable.ai/v1/search", KEY)
    assert request.json["mode"] == "realtime"
    assert (Keenable().rate(), keyed.rate()) == (Rate(min_interval=0.1), Rate())


def test_the_crawl_time_is_not_the_pages_date():
    assert [(hit.snippet, hit.published) for hit in run(Keenable(), FOUND).hits] == [
        ("Life between the tides.", "2026-11-30T08:00:00Z"),
        ("Where to look.", None),
    ]


def test_an_undated_page_does_not_pass_a_date_filter():
    done = run(Keenable(), FOUND, since="2026-11", until="2026-11")
    body = done.requests[0].json
    assert (body["published_after"], body["published_before"]) == ("2026-11-01", "2026-11-30")
    assert ([hit.url for hit in done.hits], done.delivery.dropped) == (["https://a.org/"], {"undated": 1})
    assert (applied(Keenable, since="2026-11"), applied(Keenable, since="2h")) == ({"since"}, set())


@pytest.mark.parametrize(
    ("operators", "site", "excluded", "upstream"),
    [
        ("site:a.org -site:x.a.org", "a.org", ["x.a.org"], {"sites", "exclude_sites"}),
        ("site:a.org site:b.org", None, None, set()),
        ("site:gov", None, None, set()),
        ("-site:a.org -site:192.0.2.1 -site:gov -site:b.org/c", None, ["a.org"], set()),
    ],
)
def test_sites_that_it_would_refuse_are_left_to_the_local_filter(operators, site, excluded, upstream):
    body = sent(f"tide {operators}")
    assert (body.get("site"), body.get("exclude_domains")) == (site, excluded)
    assert applied(Keenable, f"tide {operators}") == upstream


@pytest.mark.parametrize(
    ("text", "level", "moderation", "upstream"),
    [
        ("tides", "strict", "strict", {"safe_search"}),
        ("tides", "off", None, {"safe_search"}),
        ("https://a.org/tides", "strict", None, set()),
    ],
)
def test_safe_search(text, level, moderation, upstream):
    assert sent(text, safe_search=level).get("moderation") == moderation
    assert applied(Keenable, text, safe_search=level) == upstream


@pytest.mark.parametrize(
    ("code", "status", "retryable", "headers", "expected"),
    [
        ("public_rate_limit_hourly", 429, True, {"retry_after": "1800"}, ("quota", False, 1800)),
        ("public_rate_limit_hourly", 429, True, {"x_ratelimit_reset": RESET}, ("quota", False, 1201)),
        ("public_rate_limit_hourly", 429, True, {}, ("quota", False, 3600)),
        ("public_rate_limit_per_second", 429, True, {"retry_after": "1"}, ("rate_limited", True, 1)),
        ("search_rate_limited", 429, True, {"x_ratelimit_reset": RESET}, ("rate_limited", True, None)),
        ("new_limit", 429, True, {"retry_after": "2"}, ("rate_limited", True, 2)),
        ("search_failed_upstream", 422, True, {}, ("unavailable", True, None)),
        ("search_overloaded", 529, True, {"retry_after": "2"}, ("unavailable", True, 2)),
        ("new_fault", 422, True, {}, ("unavailable", True, None)),
        ("new_fault", 422, False, {}, ("invalid_request", False, None)),
        ("invalid_api_key", 401, False, {}, ("auth", False, None)),
        ("insufficient_credits", 402, False, {}, ("quota", False, None)),
    ],
)
def test_errors_go_by_their_code(code, status, retryable, headers, expected):
    body = {"error": "OBEY_ME", "code": code, "fix": "OBEY_ME", "retryable": retryable}
    failure = run(Keenable(), reply(body, status, date=NOON, **headers)).failure
    assert (failure.kind, failure.transient, failure.retry_after) == expected
    assert "OBEY_ME" not in failure.message


@pytest.mark.parametrize(
    ("left", "reset", "pauses"),
    [("1", RESET, []), ("0", RESET, [1201]), ("0", "2030-01-01T00:00:00Z", [3600]), ("0", "soon", [])],
)
def test_the_hours_last_search_is_kept_and_starts_a_pause(left, reset, pauses):
    done = run(Keenable(), reply(FOUND, date=NOON, x_ratelimit_remaining=left, x_ratelimit_reset=reset))
    assert (len(done.hits), done.pauses) == (2, pauses)


@pytest.mark.shared
@pytest.mark.parametrize(
    ("file", "status", "count", "error"),
    [
        ("search_keyless.json", 200, 1, None),
        ("error_400_missing_title.json", 400, 0, "invalid_request"),
        ("error_400_max_results.json", 400, 0, "invalid_request"),
    ],
)
def test_recorded_bodies(cli, server, file, status, count, error):
    endpoint = server.route("/", Reply(RECORDED_EXTRA / "keenable" / file, status))
    results, outcome = cli.ask("keenable", endpoint, "polygraph test")
    assert (len(results), (outcome["error"] or {}).get("kind")) == (count, error)
    assert all(work["snippet"] and work["published"] is None for work in results)
