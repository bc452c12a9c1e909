import pytest

from sourcefold.text.canonical_urls import canonical_url
from sourcefold.text.identifiers import clean_ids, ids_in_query, ids_in_url


@pytest.mark.parametrize(
    ("given", "clean"),
    [
        ({"doi": " https://dx.doi.org/10.1000/ABC%281%29?via=x "}, {"doi": "10.1000/abc(1)"}),
        ({"doi": "doi: 10.1000/abc."}, {"doi": "10.1000/abc"}),
        ({"doi": "(10.1000/abc)"}, {"doi": "10.1000/abc"}),
        (
            {"doi": "10.1002/(SICI)1(19)1:1&lt;1::AID-X&gt;3.0.CO;2-#"},
            {"doi": "10.1002/(sici)1(19)1:1<1::aid-x>3.0.co;2-#"},
        ),
        ({"doi": "10.48550/arXiv.2401.01234"}, {"doi": "10.48550/arxiv.2401.01234", "arxiv": "2401.01234"}),
        ({"arxiv": "arXiv:2401.01234v3"}, {"arxiv": "2401.01234"}),
        ({"arxiv": "math.GT/0309136v1"}, {"arxiv": "math/0309136"}),
        (
            {"pmid": "https://pubmed.ncbi.nlm.nih.gov/123/", "pmcid": "456"},
            {"pmid": "123", "pmcid": "PMC456"},
        ),
        ({"doi": "n/a", "arxiv": "", "pmid": "0", "pmcid": "none"}, {}),
    ],
)
def test_identifiers_take_one_form(given, clean):
    assert clean_ids(given) == clean
    assert clean_ids(clean) == clean


@pytest.mark.parametrize(
    "written",
    [
        *(f"10.1002/ab{dash}1_2" for dash in "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe58\ufe63\uff0d"),
        *(f"10.1002/ab-1{sign}2" for sign in (r"{\_}", r"\_", r"\\_", r"$\_$", "%5F", "\uff3f")),
        *(rf"10.1002/ab-1\textunderscore{end}2" for end in ("", " ", "{}")),
        *(f"10.1002/ab-{unseen}1_2" for unseen in "\u200b\u200c\u200d\u2060\ufeff\xad"),
        *(
            f"10.1002/ab-1_2{end}"
            for end in ("/full", "/abstract", "/epdf", ".pdf", "/full/html", "?af=R", "#s1")
        ),
        r"\url{https://doi.org/10.1002/{AB}-1{\textunderscore}2}",
        "10.1002 / ab%E2%80%931_2",
        "10.1002/ab- 1_2",
        "10.1002/abâ€“1_2",
    ],
)
def test_the_typesetting_of_a_doi_is_undone(written):
    assert clean_ids({"doi": written}) == {"doi": "10.1002/ab-1_2"}


@pytest.mark.parametrize(
    "doi", ["10.1002/abstract", "10.5555/report7.pdf", "10.5555/7/full", "10.5555/1-2--3"]
)
def test_a_doi_keeps_an_ending_that_may_be_its_own(doi):
    assert clean_ids({"doi": doi}) == {"doi": doi}


@pytest.mark.parametrize(
    ("url", "ids"),
    [
        ("http://arxiv.org/abs/2401.01234v2", {"arxiv": "2401.01234"}),
        ("https://arxiv.org/pdf/2401.01234v1.pdf#page=2", {"arxiv": "2401.01234"}),
        ("https://www.arxiv.org/html/2401.01234v1/", {"arxiv": "2401.01234"}),
        ("https://arxiv.org/pdf/hep-th/9901001", {"arxiv": "hep-th/9901001"}),
        ("https://doi.org/10.1000/A%2FB", {"doi": "10.1000/a/b"}),
        ("https://onlinelibrary.wiley.com/doi/full/10.1002/abc.1?af=R", {"doi": "10.1002/abc.1"}),
        ("https://link.springer.com/content/pdf/10.1007/s1-2.pdf", {"doi": "10.1007/s1-2"}),
        (
            "https://journals.plos.org/plosone/article?id=10.1371/journal.pone.1",
            {"doi": "10.1371/journal.pone.1"},
        ),
        (
            "https://www.medrxiv.org/content/10.1101/2020.01.02.123v2.full.pdf",
            {"doi": "10.1101/2020.01.02.123"},
        ),
        ("https://www.nature.com/articles/s41586-020-0001-2", {"doi": "10.1038/s41586-020-0001-2"}),
        ("https://pubmed.ncbi.nlm.nih.gov/123/", {"pmid": "123"}),
        ("https://www.ncbi.nlm.nih.gov/pmc/articles/PMC456/", {"pmcid": "PMC456"}),
        ("https://arxiv.org/list/cs.CL/2401", {}),
        ("https://notarxiv.org/abs/2401.01234", {}),
        ("https://blog.example/share?u=https://arxiv.org/abs/2401.01234", {}),
        ("https://blog.example/search?q=10.1000/abc", {}),
    ],
)
def test_only_a_papers_own_page_gives_its_identifier(url, ids):
    assert ids_in_url(url) == ids


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        (" DOI:10.1000/Abc ", {"doi": "10.1000/abc"}),
        ("doi.org/10.1000/abc", {"doi": "10.1000/abc"}),
        ("2401.01234v2", {"arxiv": "2401.01234"}),
        ("https://arxiv.org/pdf/2401.01234", {"arxiv": "2401.01234"}),
        ("critique of 10.1000/abc", {}),
        ("https://doi.org/10.1000/abc critique", {}),
        ("3141.5926", {}),
        ("", {}),
    ],
)
def test_a_query_is_a_look_up_only_if_it_is_nothing_but_an_identifier(text, ids):
    assert ids_in_query(text) == ids


@pytest.mark.parametrize(
    "url",
    [
        "http://www.Example.com:80/News/story-1/?b=2&a=1#comments",
        "https://m.example.com/News/story-1?a=1&utm_source=x&b=2&fbclid=y",
        "https://amp.example.com/News/story-1/amp/?a=1&b=2",
        "https://example.com/amp/News/story%2D1?a=1&amp;b=2&amp=1",
        "https://www.google.com/amp/s/example.com/News/story-1.amp?a=1&b=2",
        "https://example-com.cdn.ampproject.org/c/s/example.com/News/story-1?a=1&b=2&outputType=amp",
    ],
)
def test_variants_of_a_link_have_one_form(url):
    assert canonical_url(url) == "https://example.com/News/story-1?a=1&b=2"


@pytest.mark.parametrize(
    "url",
    [
        "https://youtu.be/aB3_x-Yz012?si=abc",
        "https://m.youtube.com/watch?list=PL1&v=aB3_x-Yz012&t=30",
        "https://www.youtube.com/shorts/aB3_x-Yz012",
        "https://www.youtube-nocookie.com/embed/aB3_x-Yz012",
    ],
)
def test_the_forms_of_a_video_link_have_one_form(url):
    assert canonical_url(url) == "https://youtube.com/watch?v=aB3_x-Yz012"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("https://example.com/Page", "https://example.com/page"),
        ("https://example.com/item?id=1", "https://example.com/item?id=2"),
        ("https://example.com/tree?ref=main", "https://example.com/tree?ref=dev"),
        ("https://example.com/?s=cats", "https://example.com/?s=dogs"),
        ("https://example.com/?a=1&a=2", "https://example.com/?a=2&a=1"),
        ("https://example.com/#/install", "https://example.com/#/usage"),
        ("https://example.com:8443/", "https://example.com/"),
        ("https://example.com/a%2Fb", "https://example.com/a/b"),
        ("https://github.com/example/amp", "https://github.com/example"),
        ("https://amp.dev/", "https://dev/"),
        ("https://en.wikipedia.org/wiki/A", "https://de.wikipedia.org/wiki/A"),
    ],
)
def test_what_selects_content_is_kept(first, second):
    assert canonical_url(first) != canonical_url(second)


def test_other_scripts_match_their_escaped_form():
    assert canonical_url("https://zh.m.wikipedia.org/wiki/猫") == canonical_url(
        "https://zh.wikipedia.org/wiki/%e7%8c%ab"
    )
