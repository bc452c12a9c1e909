from datetime import UTC, datetime

import pytest

from sourcefold.model import Author, Search, Work
from sourcefold.report import Report
from sourcefold.server.listings import Listing, depth
from sourcefold.server.showing import snippet


def work(name, **fields):
    return Work(**{"id": name, "title": f"On {name}", "url": f"https://{name}.example/", **fields})


def report(*works, status="ok", limit=20):
    query = Search(text="tides", limit=limit, searched_at=datetime.now(UTC))
    return Report(query=query, status=status, results=list(works), outcomes=[])


def ids(listing):
    return [[each.id for each in page] for page in listing.pages]


def test_a_work_is_not_shown_again_under_another_name_or_from_another_source():
    paper = {"kind": "paper", "title": "Tidal power in narrow straits", "authors": (Author("Ada Okafor"),)}
    preprint = work("preprint", **paper, published="2024", type="preprint", ids={"arxiv": "2403.00001"})
    article = work("article", **paper, published="2025", type="article", ids={"doi": "10.5555/1"})
    first = Listing.of(report(work("a"), preprint, limit=2))
    deeper = report(work("b"), article, work("merged", aliases=("a",)))
    assert ids(first.deepened(deeper, 2)) == [["a", "preprint"], ["b"]]


def test_a_deeper_search_that_fails_loses_nothing_and_can_be_tried_again():
    after = Listing.of(report(work("a"), limit=1)).deepened(report(status="failed"), 2)
    assert (ids(after), after.report.status, after.reaches(2)) == ([["a"]], "partial", False)


def test_paging_ends_at_a_hundred():
    works, listing = [work(f"w{n}") for n in range(200)], None
    for page in range(1, 6):
        assert not (listing and listing.reaches(page))
        found = report(*works[: depth(listing, page)], limit=depth(listing, page))
        listing = listing.deepened(found, page) if listing else Listing.of(found)
    assert (listing.works, listing.has_more) == (works[:100], False)


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (
            "# Otters ## Diet They eat **urchins**: * red * purple",
            "Otters Diet They eat urchins: • red * purple",
        ),
        ("See [the map](/maps/1) or [the list](https://a.example/li", "See the map or the list"),
        ("first agent!** Then **Read the", "first agent! Then Read the"),
        ("| Name | Mass | | --- | --- | | Otter | 30 kg |", "Name · Mass · Otter · 30 kg"),
        *((text, text) for text in ("C# and F# are #1", "2 * 3 ** 4 | x**2", "f(*args, **kwargs) __init__")),
    ],
)
def test_a_snippet_loses_its_markdown_and_nothing_else(given, shown):
    assert snippet(work("a", snippet=given)) == shown
