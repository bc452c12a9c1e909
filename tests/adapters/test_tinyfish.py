import pytest

from sourcefold.adapters.tinyfish import TinyFish
from support.vendors import applied, configured, reply, run

EMPTY = {"results": []}


@pytest.mark.parametrize(
    ("topic", "window", "sent", "upstream"),
    [
        (None, {"since": "30h"}, {"recency_minutes": "1800"}, {"since"}),
        (None, {"since": "2026-01-05"}, {"after_date": "2026-01-05"}, {"since"}),
        (None, {"since": "20y"}, {"after_date": "2006-12-07"}, {"since"}),
        (
            None,
            {"since": "7d", "until": "2026-11-28"},
            {"after_date": "2026-11-25", "before_date": "2026-11-28"},
            {"since", "until"},
        ),
        (
            "research_paper",
            {"since": "2020-06", "until": "2021"},
            {"domain_type": "research_paper", "pub_year_min": "2020", "pub_year_max": "2021"},
            set(),
        ),
    ],
)
def test_dates(topic, window, sent, upstream):
    source = configured(TinyFish, topic=topic)
    assert run(source, EMPTY, **window).requests[0].params == {"query": "tide pools", **sent}
    assert applied(source, **window) == upstream


def test_reads_a_paper():
    paper = {
        "url": "https://a.org/",
        "title": "A",
        "authors": ["A. Author"],
        "year": 2020,
        "cited_by_count": 4,
    }
    done = run(configured(TinyFish, topic="research_paper"), reply({"results": [paper]}, x_request_id="r-1"))
    [hit] = done.hits
    assert (hit.kind, hit.published, hit.citations, hit.authors[0].name) == ("paper", "2020", 4, "A. Author")
    assert done.delivery.request_id == "r-1"


def test_pages_count_from_zero():
    pages = [{"results": [{"url": f"https://a.org/{page}{n}"} for n in range(10)]} for page in "ab"]
    done = run(TinyFish, *pages, limit=15)
    assert ([request.params.get("page") for request in done.requests], len(done.hits)) == ([None, "1"], 20)


@pytest.mark.parametrize(
    ("status", "code", "kind"),
    [
        (402, "INSUFFICIENT_CREDITS", "quota"),
        (429, "DAILY_LIMIT_EXCEEDED", "quota"),
        (429, "RATE_LIMIT_EXCEEDED", "rate_limited"),
        (400, "INVALID_INPUT", "invalid_request"),
        (404, "NOT_FOUND", "auth"),
        (503, "SERVICE_BUSY", "unavailable"),
    ],
)
def test_errors(status, code, kind):
    assert run(TinyFish, reply({"error": {"code": code}}, status)).failure.kind == kind
