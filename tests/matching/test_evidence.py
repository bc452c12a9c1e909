"""Revisions, abstracts and damaged fields. The cases are model-labelled."""

import pytest

from sourcefold import dedupe
from sourcefold.bibliography.records import hit_from_record
from sourcefold.watch.events import change, facts_of
from support.works import review_records

TITLE = "Efficient sampling of skewed streams in wireless sensor networks"
PAPER = {"title": TITLE, "authors": ["Alpha, A.", "Schregel, B."], "year": 2019, "venue": "Data Systems"}
PLACED = PAPER | {"volume": 12, "pages": "3-12"}
TYPO = {"title": TITLE.replace("skewed", "skewde")}
REVIEW = PAPER | {"venue": "Cochrane Database Syst Rev", "doi": "10.1002/14651858.CD000001.pub2", "pmid": 1}
UPDATE = REVIEW | {"year": 2024, "doi": "10.1002/14651858.CD000001.pub10", "pmid": 2, "authors": ["Eta, E."]}
ABSTRACT = " ".join(f"word{n}" for n in range(40))


def together(*records):
    return len(dedupe(records)) == 1


def test_the_revisions_of_a_review_are_one_work_with_the_latests_fields():
    withdrawn = REVIEW | {"title": f"WITHDRAWN: {TITLE}", "volume": 5}
    numbered = PAPER | {"venue": "Cochrane database of systematic reviews", "year": 2008, "pages": "CD000001"}
    [(work, _)] = review_records([withdrawn, numbered, UPDATE]).works
    assert work.ids == {"doi": UPDATE["doi"].lower(), "pmid": "2"}
    assert (work.title, work.published, work.volume, work.retracted) == (TITLE, "2024", None, None)
    assert review_records([withdrawn]).works[0][0].id in work.aliases


def test_a_new_revision_is_news_to_a_watch():
    facts = [
        facts_of(review_records([each]).works[0][0], [hit_from_record(each)]) for each in (REVIEW, UPDATE)
    ]
    assert (change(*facts), change(*reversed(facts))) == ("revised", None)


def test_another_review_or_an_articles_figure_is_no_revision():
    assert not together(REVIEW, REVIEW | {"doi": "10.1002/14651858.CD000002.pub2", "pmid": None})
    figure = {"title": "Figure 2. Rates", "doi": "10.7554/eLife.12345.003"}
    assert not together(PAPER | {"doi": "10.7554/eLife.12345"}, figure)


@pytest.mark.parametrize(("pages", "damaged"), [("3-12", "03-Dec"), ("3-20", "Mar-20"), ("3-12", "12: 3-12")])
def test_damaged_pages_still_confirm_a_typo(pages, damaged):
    assert together(PLACED | {"pages": pages}, PLACED | TYPO | {"pages": damaged})
    assert not together(PLACED | {"pages": "40-52"}, PLACED | TYPO | {"pages": damaged})


@pytest.mark.parametrize("date", ["12/03/2019", "2019-03-12 00:00:00"])
def test_a_whole_date_is_no_page(date):
    assert together(PLACED | {"pages": "40-52", "venue": "JDS"}, PLACED | {"pages": date})


def test_a_range_may_lose_its_dash():
    assert together(PAPER | {"pages": "382-391"}, PAPER | {"pages": "382391", "venue": "Proc. 25th STOC"})


def test_garbled_authors_are_forgiven_only_in_a_bare_citation():
    assert together(PAPER, PAPER | {"authors": ["BSCHREGEL AALPHA C"]})
    assert together(PAPER, {"title": TITLE, "authors": ["P View"]})
    assert not together(PAPER, PAPER | {"authors": ["P View"]})
    assert not together(
        PAPER | {"title": "Skewed data streams"}, {"title": "Skewed data streams", "authors": ["P View"]}
    )


def test_a_year_before_the_title_chooses_between_versions():
    cited = {"title": f"(2021). {TITLE}", "authors": PAPER["authors"]}
    assert dedupe([PAPER, PAPER | {"year": 2021}, cited]) == [[0], [1, 2]]


@pytest.mark.parametrize(
    "other", [{"venue": "Meeting Notes", "volume": 12, "issue": "Suppl. 1"}, {"venue": "PhD thesis"}]
)
def test_an_abstract_or_a_thesis_is_not_the_article(other):
    assert not together(PLACED, PAPER | other)


def test_an_abstract_joins_only_a_preprint_to_its_article():
    article, renamed = PAPER | {"abstract": ABSTRACT}, {"title": "Reservoirs that cope with heavy tails"}
    assert together(article, article | renamed | {"venue": "arXiv"})
    assert not together(PAPER, PAPER | renamed | {"venue": "arXiv"})
    assert not together(article, article | renamed)
    assert not together(article, article | renamed | {"venue": "arXiv", "authors": ["Eta, E."]})


def test_another_abstract_shows_a_teams_next_paper():
    preprint = PAPER | {
        "venue": "arXiv",
        "title": "Skewed streams in wireless sensor networks: efficient reservoir sampling",
    }
    assert together(PAPER, preprint)
    assert not together(
        PAPER | {"abstract": ABSTRACT}, preprint | {"abstract": ABSTRACT.replace("word", "term")}
    )


@pytest.mark.parametrize(
    ("words", "expected"), [(("planning", "planing"), True), (("Austria", "Australia"), False)]
)
def test_two_databases_with_the_same_papers_show_a_typo_but_no_changed_word(words, expected):
    known = [
        {"title": f"Query planning method {n}", "authors": [f"Name{n}x"], "year": 2019, "venue": venue}
        for n in range(25)
        for venue in ("DBX", "Data Systems")
    ]
    pair = [
        PAPER | {"title": f"{TITLE} for {word}", "venue": venue}
        for word, venue in zip(words, ("DBX", "Data Systems"), strict=True)
    ]
    assert not together(*pair)
    assert ([0, 1] in dedupe([*pair, *known])) is expected


@pytest.mark.parametrize(
    ("usual", "rare", "expected"),
    [
        ("rituximab", "ritoximab", True),
        ("ephemeral", "ehemeral", True),
        ("microvascular", "macrovascular", False),
        ("chloride", "chlorine", False),
        ("osteoblast", "osteoclast", False),
        ("prednisolone", "prednisone", False),
        ("cysteine", "cystine", False),
        ("methanol", "ethanol", False),
        ("Australia", "Austria", False),
    ],
)
def test_a_word_that_many_titles_have_shows_a_slip_inside_it_but_no_other_word(usual, rare, expected):
    others = [{"title": f"Study {n} of {usual} in practice", "authors": [f"Name{n}x"]} for n in range(5)]
    pair = [PAPER | {"title": f"{TITLE} for {word} users"} for word in (usual, rare)]
    assert not together(*pair)
    assert ([0, 1] in dedupe([*pair, *others])) is expected
    assert [0] in dedupe([pair[0], pair[1] | {"authors": [*PAPER["authors"][:1], "Other, A"]}, *others])
