import pytest

from sourcefold.adapters.firecrawl import Firecrawl
from support.vendors import configured, reply, run

EMPTY = {"success": True, "data": {}}
FOUND = {
    "success": True,
    "creditsUsed": 2,
    "id": "r-1",
    "data": {
        "web": [{"url": "https://a.org/", "description": "A snippet.", "markdown": "# The page"}],
        "news": [{"url": "https://b.org/", "snippet": "A story.", "date": "2 weeks ago"}],
        "images": [{"url": "https://c.org/", "imageUrl": "https://c.org/1.png"}],
    },
}
EVERYTHING = configured(Firecrawl, channels=["web", "news", "images"])


@pytest.mark.parametrize(
    ("window", "tbs"),
    [
        ({}, None),
        ({"since": "day"}, "qdr:d"),
        ({"since": "2026-01-05", "until": "2026-02"}, "cdr:1,cd_min:01/05/2026,cd_max:02/28/2026"),
    ],
)
def test_dates(window, tbs):
    assert run(Firecrawl, EMPTY, **window).requests[0].json.get("tbs") == tbs


def test_pictures_are_not_results():
    done = run(EVERYTHING, FOUND, full_text=True)
    assert [(hit.kind, hit.snippet, hit.text, hit.published) for hit in done.hits] == [
        ("web", "A snippet.", "# The page", None),
        ("news", "A story.", None, None),
    ]
    assert [image.url for image in done.delivery.images] == ["https://c.org/1.png"]
    assert (done.delivery.usage, done.delivery.request_id) == ({"credits": 2}, "r-1")


def test_pages_are_scraped_only_on_request():
    done = run(Firecrawl, FOUND)
    assert "scrapeOptions" not in done.requests[0].json
    assert [(hit.kind, hit.text) for hit in done.hits] == [("web", None)]


def test_undated_news_cannot_pass_for_filtered():
    done = run(EVERYTHING, FOUND, since="day")
    assert ([hit.kind for hit in done.hits], done.delivery.dropped) == (["web"], {"undated": 1})


@pytest.mark.parametrize(("status", "kind"), [(200, "invalid_response"), (402, "quota"), (408, "timeout")])
def test_errors(status, kind):
    assert run(Firecrawl, reply({"success": False, "error": "x", "data": {}}, status)).failure.kind == kind


def test_the_removed_github_category_is_searched_as_its_successor(cli, server):
    endpoint = server.route("/", {"success": True, "data": {"web": []}})
    _, outcome = cli.ask(
        "firecrawl", endpoint, "tide", api_key="k", categories=["github", "developer", "pdf"]
    )
    assert server.requests[0].json["categories"] == [{"type": "developer"}, {"type": "pdf"}]
    assert "removed the category `github`" in outcome["notes"][0]
