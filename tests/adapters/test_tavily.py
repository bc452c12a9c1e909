import msgspec
import pytest

from sourcefold.adapters.tavily import Tavily
from support.vendors import KEY, applied, configured, reply, run

EMPTY = {"results": []}
DATED_ONLY = {"filter_by_published_date": True}
RICH = {
    "results": [
        {
            "url": "https://a.org/",
            "title": "A",
            "content": "A snippet.",
            "raw_content": "The page.",
            "score": 0.5,
            "favicon": "https://a.org/i.ico",
            "published_date": "Tue, 03 Mar 2026 10:00:00 GMT",
        }
    ],
    "answer": "Twice a day.",
    "images": ["https://a.org/1.png", {"url": "https://a.org/2.png", "description": "A pool"}],
    "usage": {"credits": 2},
    "request_id": "r-1",
}


def dates(source=Tavily, **window):
    body = run(source, EMPTY, **window).requests[0].json
    return {name: value for name, value in body.items() if name not in ("query", "max_results")}


def test_keyless_sends_its_header_and_no_account():
    [request] = run(configured(Tavily, api_key=None, project="p"), EMPTY).requests
    assert request.headers == {"X-Tavily-Access-Mode": "keyless"}
    assert request.json == {"query": "tide pools", "max_results": 20}


def test_a_key_replaces_the_keyless_header():
    [request] = run(configured(Tavily, project="p"), EMPTY).requests
    assert request.headers == {"Authorization": f"Bearer {KEY}", "X-Project-ID": "p"}


@pytest.mark.parametrize(
    ("window", "sent", "upstream"),
    [
        ({"since": "week"}, {"time_range": "week"}, {"since"}),
        ({"since": "2026-01-05"}, {"start_date": "2026-01-05"}, {"since"}),
        ({"since": "3d"}, {"start_date": "2026-11-29"}, {"since"}),
        ({"since": "2h"}, {"start_date": "2026-12-01"}, set()),
        (
            {"since": "2026-01-05", "until": "2026-01-05"},
            {"start_date": "2026-01-05", "end_date": "2026-01-06"},
            {"since"},
        ),
    ],
)
def test_dates(window, sent, upstream):
    assert (dates(**window), applied(Tavily, **window)) == (sent | DATED_ONLY, upstream)


def test_says_when_a_part_day_is_left_out():
    assert "whole days" in run(Tavily, EMPTY, since="3d").delivery.notes[0]
    assert run(Tavily, EMPTY, since="2026-01-05").delivery.notes == ()


def test_its_own_dates_narrow_the_search():
    source = configured(Tavily, since="2026-02-01", until="2026-06-30")
    sent = dates(source, since="2026-03-01")
    assert sent == {"start_date": "2026-03-01", "end_date": "2026-06-30", **DATED_ONLY}
    outside = run(source, since="2026-08-01")
    assert not outside.requests
    assert outside.delivery.skipped and "`since`" in outside.delivery.notes[0]


def test_extras_come_only_when_asked_for():
    delivery = run(Tavily, RICH).delivery
    [hit] = delivery.hits
    assert (hit.snippet, hit.text, hit.extra, hit.score) == ("A snippet.", None, {}, 0.5)
    assert (hit.published, delivery.request_id) == ("2026-03-03T10:00:00Z", "r-1")
    assert (delivery.answers, delivery.images) == ((), ())


def test_extras_are_fields_of_their_own():
    done = run(configured(Tavily, answer=True, images=True, favicons=True, usage=True), RICH, full_text=True)
    [hit] = done.hits
    assert done.requests[0].json["include_raw_content"] == "markdown"
    assert (hit.text, hit.extra) == ("The page.", {"favicon": "https://a.org/i.ico"})
    assert [answer.text for answer in done.delivery.answers] == ["Twice a day."]
    assert [image.description for image in done.delivery.images] == [None, "A pool"]
    assert done.delivery.usage == {"credits": 2}


def test_safe_search_is_sent_at_the_depths_that_take_it():
    assert (dates(safe_search="strict"), dates(safe_search="off")) == ({"safe_search": True}, {})
    assert applied(Tavily, safe_search="strict") == {"safe_search"}
    assert applied(configured(Tavily, depth="fast"), safe_search="strict") == set()
    assert applied(configured(Tavily, safe_search=True), safe_search="off") == set()


def test_the_language_is_sent_as_a_filter(cli, server):
    _, outcome = cli.ask("tavily", server.route("/", {"results": []}), "tide", "--language", "de-AT")
    body = server.requests[0].json
    assert (body["language"], body["filter_by_language"]) == ("de", True)
    assert outcome["filters"]["language"] == "upstream"
    assert (dates(language="fil"), applied(Tavily, language="fil")) == ({}, set())


@pytest.mark.parametrize(
    ("text", "sent"),
    [('"tide pools" guide', True), ("tide pools", None), ('12" tides', None), ("tide " * 80 + '"a b"', None)],
    ids=["phrase", "words", "stray quote", "phrase cut off"],
)
def test_an_exact_match_is_asked_for_only_with_a_phrase(text, sent):
    [request] = run(configured(Tavily, exact_match=True), EMPTY, text=text).requests
    assert request.json.get("exact_match") is sent


def test_the_keyless_cap_is_a_quota_with_a_delay_and_no_orders():
    cap = {"code": "hourly_cap_reached", "message": "Pay by x402", "retry_after_seconds": 90}
    failure = run(Tavily, reply({"error": cap}, 429)).failure
    assert (failure.kind, failure.transient, failure.retry_after) == ("quota", False, 90)
    assert "TAVILY_API_KEY" in failure.message
    assert "x402" not in failure.message


@pytest.mark.parametrize(
    ("status", "detail", "kind"),
    [
        (429, {"error": "x"}, "rate_limited"),
        (432, {"error": "x"}, "quota"),
        (433, {"error": "x"}, "quota"),
        (422, [{"msg": "x"}], "invalid_request"),
    ],
)
def test_errors(status, detail, kind):
    assert run(Tavily, reply({"detail": detail}, status)).failure.kind == kind


@pytest.mark.parametrize(
    "options",
    [
        {"topic": "news", "country": "france"},
        {"since": "2026-02-01", "until": "2026-01-01"},
        {"safe_search": True, "depth": "fast"},
        {"image_descriptions": True},
    ],
)
def test_options_that_cannot_work_together_are_refused(options):
    with pytest.raises(msgspec.ValidationError):
        configured(Tavily, **options)
