import pytest

from sourcefold.adapters.mojeek import Mojeek
from sourcefold.source import Response
from sourcefold.testing import make_query, replay
from support.server import Reply
from support.shared import RECORDED

NO_RESULTS = '<div class="results"><p>No pages found matching: <b>tides</b></p></div>'


def page(first=1, *, more=True):
    results = "".join(
        f"""<li><a class="ob" href="https://wrong.example/"></a>
        <h2><a class="title" href="https://a.example/{number}">Tides {number}</a></h2>
        <p class="s">High <strong>water</strong></p><p class="more"><a href="/search">More</a></p></li>"""
        for number in range(first, first + 10)
    )
    onward = f'<a href="/search?q=tides&amp;s={first + 10}">Next</a>' if more else ""
    return f'<ul class="results-standard">{results}</ul><div class="pagination">{onward}</div>'


def test_reads_a_result():
    hit = replay(Mojeek(), "tides", [page()]).hits[0]
    assert (hit.title, hit.url, hit.snippet) == ("Tides 1", "https://a.example/1", "High water")


def test_sends_the_filters():
    query = make_query(
        "tides site:a.example", since="2026-11-01", language="de", region="AT", safe_search="strict"
    )
    [request] = replay(Mojeek(), query, [NO_RESULTS]).requests
    assert request.params == {"q": "tides site:a.example", "since": "20261101", "safe": "1"}
    assert request.headers["Cookie"] == "lb=de; arc=at"
    assert set(Mojeek().upstream_filters(query)) == {"since", "sites", "region", "safe_search"}


@pytest.mark.parametrize(("since", "sent"), [("7d", "20261125"), ("2h", None)])
def test_the_day_sent_lets_in_nothing_older_than_was_asked_for(since, sent):
    query = make_query("tides", since=since)
    assert replay(Mojeek(), query, [NO_RESULTS]).requests[0].params.get("since") == sent
    assert ("since" in Mojeek().upstream_filters(query)) == bool(sent)


@pytest.mark.parametrize(("since", "noted"), [("day", True), ("2026-11-01", False), ("2h", False)])
def test_says_when_a_part_day_is_left_out(since, noted):
    notes = replay(Mojeek(), make_query("tides", since=since), [NO_RESULTS]).delivery.notes
    assert any("whole days" in note for note in notes) == noted


@pytest.mark.parametrize(
    ("limit", "pages", "offsets", "truncated"),
    [
        (10, [page()], [None], False),
        (15, [page(), page(11)], [None, "11"], False),
        (50, [page(), page(11, more=False)], [None, "11"], False),
        (99, [page(first) for first in range(1, 50, 10)], [None, "11", "21", "31", "41"], True),
    ],
)
def test_pages_on_only_to_reach_the_limit(limit, pages, offsets, truncated):
    run = replay(Mojeek(), make_query("tides", limit=limit), pages)
    assert [request.params.get("s") for request in run.requests] == offsets
    assert (len(run.hits), run.delivery.truncated) == (10 * len(pages), truncated)


def test_a_403_is_a_rate_limit_and_the_first_page_survives_it():
    run = replay(Mojeek(), make_query("tides", limit=20), [page(), Response(body=b"Forbidden", status=403)])
    assert (run.failure.kind, run.failure.retry_after, len(run.hits)) == ("rate_limited", 300, 10)


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        (NO_RESULTS, None),
        ('<div class="captcha-wrap"></div>', "challenge"),
        ("<p>Back soon</p>", "invalid_response"),
        ('<div><script>t = "No pages found matching"</script></div>', "invalid_response"),
    ],
)
def test_only_a_page_that_says_so_is_empty(body, kind):
    failure = replay(Mojeek(), "tides", [body]).failure
    assert (failure and failure.kind) == kind


@pytest.mark.shared
@pytest.mark.parametrize(
    ("file", "status", "count", "error"),
    [
        ("results.html", 200, 10, None),
        ("challenge.html", 200, 0, "challenge"),
        ("challenge.html", 403, 0, "challenge"),
    ],
)
def test_recorded_bodies(cli, server, file, status, count, error):
    endpoint = server.route("/search", Reply(RECORDED / "mojeek" / file, status))
    results, outcome = cli.ask("mojeek", endpoint, "javascript tutorial", "--limit", 100)
    assert (outcome["count"], (outcome["error"] or {}).get("kind")) == (count, error)
    assert all("mojeek.com" not in work["url"] for work in results)
