"""What a page says of itself."""

import json

import pytest
from lxml.html import document_fromstring

from sourcefold.model import Author
from sourcefold.reading.html.metadata import Metadata

URL = "https://rivers.example/a"


def metadata(head, body=""):
    return Metadata(document_fromstring(f"<html><head>{head}</head><body>{body}</body></html>"))


def tags(**values):
    return "".join(f'<meta name="citation_{name}" content="{value}">' for name, value in values.items())


def json_ld(data):
    return f"<script type='application/ld+json'>{json.dumps(data)}</script>"


def test_a_paper():
    head = (
        tags(
            title="CO<sub>2</sub> in rivers",
            journal_title="Water",
            volume=3,
            issue=2,
            firstpage=10,
            lastpage=19,
        )
        + tags(online_date="2019/12/30", publication_date="2020/02", doi="doi:10.1234/Own")
        + tags(author="van der Berg, Jan")
        + tags(author="Li Wei")
    )
    hit = metadata(head).described(URL)
    assert (hit.kind, hit.type, hit.title, hit.ids) == (
        "paper",
        "article",
        "CO₂ in rivers",
        {"doi": "10.1234/own"},
    )
    assert hit.authors == (Author.person("van der Berg", "Jan"), Author("Li Wei"))
    assert (hit.published, hit.issued) == ("2019-12-30", "2020-02")
    assert (hit.venue, hit.volume, hit.issue, hit.pages) == ("Water", "3", "2", "10-19")


@pytest.mark.parametrize(
    ("first", "last", "pages"), [(3287, 11, "3287"), (123, 9, "123-9"), (98, 102, "98-102"), (5, 5, "5")]
)
def test_pages(first, last, pages):
    assert metadata(tags(title="T", firstpage=first, lastpage=last)).described(URL).pages == pages


def test_a_story():
    story = {
        "@type": ["NewsArticle"],
        "headline": "The flood",
        "datePublished": "2021-12-31T23:30:00-08:00",
        "author": [{"@id": "#ann"}, {"@type": "Organization", "name": "Wind and Water"}],
        "publisher": {"name": "The Courier"},
    }
    hit = metadata(json_ld({"@graph": [{"@id": "#ann", "name": "Ann Alpha"}, story]})).described(URL)
    assert (hit.kind, hit.title, hit.published, hit.venue) == (
        "news",
        "The flood",
        "2021-12-31",
        "The Courier",
    )
    assert hit.authors == (Author("Ann Alpha"), Author("Wind and Water", organisation=True))


def test_the_doi_of_a_cited_work_is_not_the_page_s():
    cited = {"@type": "ScholarlyArticle", "identifier": "10.1234/other", "author": "Bo Beta"}
    story = {
        "@type": "NewsArticle",
        "author": "Ann Alpha",
        "citation": cited,
        "sameAs": "https://doi.org/10.1234/other",
    }
    for data in (story, [story, cited], story | {"mainEntity": cited}):
        head = json_ld(data) + tags(reference="citation_doi=10.1234/other")
        hit = metadata(head, "<a href='https://doi.org/10.1234/other'>doi:10.1234/other</a>").described(URL)
        assert (hit.ids, hit.authors) == ({}, (Author("Ann Alpha"),))


@pytest.mark.parametrize(
    ("head", "title"),
    [
        ("<title>The flood | Rivers</title>", "The flood"),
        (
            "<title>The flood - The Courier</title><meta property=og:site_name content='The Courier'>",
            "The flood",
        ),
        ("<title>The flood - a history</title>", "The flood - a history"),
        (
            "<title>Other</title><meta property=og:title content='Why vector<int> is slow'>",
            "Why vector<int> is slow",
        ),
    ],
)
def test_titles(head, title):
    assert metadata(head).title(URL) == title


@pytest.mark.parametrize(
    "head",
    [
        "<title>Only a title</title>",
        "<script type='application/ld+json'>{broken</script>",
        "<script type='application/ld+json'>" + "[" * 100_000 + "</script>",
        json_ld(
            [
                None,
                3,
                {"@graph": 1},
                {"@type": "Article", "author": [[], {"name": {}}], "datePublished": True},
            ]
        ),
        "<meta property=article:author content='https://a.example/ann'><meta name=date content=0001-01-01>",
    ],
    ids=range(5),
)
def test_nothing_is_made_of_what_is_missing_or_broken(head):
    assert metadata(head).described(URL) is None
