import pytest

from sourcefold.adapters.exa import Exa
from support.vendors import configured, reply, run

DATED = {
    "url": "https://a.org/",
    "author": "A. Author",
    "publishedDate": "2024-01-18T00:00:00.000Z",
    "highlights": ["One.", "Two."],
    "text": "The page.",
}
FOUND = {"results": [DATED, {"url": "https://b.org/", "author": None}], "costDollars": {"total": 0.007}}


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
