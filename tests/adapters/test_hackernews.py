import json

import pytest

from sourcefold.adapters.hackernews import HackerNews
from sourcefold.testing import make_query, replay
from support.server import Reply
from support.shared import RECORDED


def reply(*titles, first=1, pages=1, **fields):
    hits = [{"objectID": str(number), "title": title, **fields} for number, title in enumerate(titles, first)]
    return json.dumps({"hits": hits, "nbPages": pages})


def request(query):
    return replay(HackerNews(), query, [reply()]).requests[0]


@pytest.mark.parametrize(
    ("text", "sent", "optional"),
    [
        ("what is C++ non-invasive?", "C++ non invasive", None),
        ('"borrow checker" rust -async', '"borrow checker" rust', None),
        ('zig OR "rust lang" compiler', "zig rust lang compiler", "zig rust lang"),
    ],
)
def test_compiles_the_query(text, sent, optional):
    params = request(text).params
    assert (params["query"], params.get("optionalWords"), params["tags"]) == (sent, optional, "story")


def test_alternatives_and_exclusions_hold():
    body = reply("A Zig compiler", "A C compiler", "Rust-lang compiler", "An async Zig compiler")
    run = replay(HackerNews(), 'zig OR "rust lang" compiler -async', [body])
    assert [hit.title for hit in run.hits] == ["A Zig compiler", "Rust-lang compiler"]


@pytest.mark.parametrize("text", ['"borrow checker"', "zig OR rust"])
def test_what_the_service_can_require_is_not_second_guessed(text):
    assert len(replay(HackerNews(), text, [reply("Matched by a field that we do not read")]).hits) == 1


def test_the_limit_on_a_query_is_in_bytes():
    run = replay(HackerNews(), "語" * 200, [reply()])
    assert run.delivery.sent == "語" * 170
    assert "shortened" in run.delivery.notes[0]


def test_dates_and_newest_first():
    sent = request(make_query("zig", since="1970-01-02", until="1970-01-02", newest_first=True))
    assert sent.url == "https://hn.algolia.com/api/v1/search_by_date"
    assert sent.params["numericFilters"] == "created_at_i>=86400,created_at_i<=172799"
    assert request(make_query("zig OR rust", newest_first=True)).url.endswith("/search")


def test_a_hit_is_the_discussion_and_not_the_paper_that_it_links_to():
    link = "https://arxiv.org/abs/2101.00001"
    body = reply("The <p> tag", url=link, story_text="It&#x27;s here.<p>More", points=0, author="someone")
    [hit] = replay(HackerNews(), "tag", [body]).hits
    assert (hit.kind, hit.url, hit.ids) == ("forum", "https://news.ycombinator.com/item?id=1", {})
    assert (hit.title, hit.snippet, hit.extra) == (
        "The <p> tag",
        "It's here. More",
        {"link": link, "points": 0},
    )


def test_pages_are_counted_from_zero():
    pages = [reply("Zig", first=number, pages=2) for number in (1, 2)]
    run = replay(HackerNews(), make_query("zig", page_size=1, limit=5), pages)
    assert ([each.params["page"] for each in run.requests], len(run.hits)) == (["0", "1"], 2)


@pytest.mark.shared
@pytest.mark.parametrize(
    ("file", "status", "count", "error"),
    [("search_stories.json", 200, 6, None), ("error_400_numeric_filter.json", 400, 0, "invalid_request")],
)
def test_recorded_bodies(cli, server, file, status, count, error):
    endpoint = server.route("/search", Reply(RECORDED / "hackernews" / file, status))
    results, outcome = cli.ask("hackernews", endpoint, 'anthropic OR "claude ai"')
    assert (len(results), outcome["count"], (outcome["error"] or {}).get("kind")) == (count, count, error)
    assert all(work["published"] and "&#x" not in work["snippet"] for work in results)
