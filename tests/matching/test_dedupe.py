import pytest

from sourcefold import dedupe
from sourcefold.bibliography.records import hit_from_record
from sourcefold.model import UsageError
from support.works import review_records

TITLE = "Sleep restriction impairs glucose tolerance in healthy adults"
PAPER = {
    "title": TITLE,
    "authors": ["Alpha, A.", "Beta, B.", "Gamma, C."],
    "year": 2020,
    "venue": "Sleep Medicine",
}
PLACED = PAPER | {"volume": "12", "issue": "3", "pages": "1338-1348"}
PREPRINT = PAPER | {"year": 2019, "venue": "medRxiv", "doi": "10.1101/2019.01.02.123"}
WIRE = (
    "The central bank raised its main interest rate on Tuesday, citing stubborn inflation in services and a "
    "tight labour market, and signalled that further increases may follow before the end of the year."
)


def together(*records, **options):
    return len(dedupe(records, **options)) == 1


def story(title, site, abstract=None):
    return {"title": title, "url": f"https://{site}.example/story", "year": 2026, "abstract": abstract}


@pytest.mark.parametrize(
    "change",
    [
        {"title": TITLE.upper() + "."},
        {"title": "Sleep restriction impairs <i>glucose</i> tolerance in healthy adults. [French]"},
        {"title": TITLE + ": a randomised trial"},
        {"title": "Sleep restriction impairs glucose tol", "year": None},
        {"title": "Sleep restriction impairs glucose …", "authors": None, "venue": None},
        {"authors": ["Alpha AB", "et al."]},
        {"authors": "C. Gamma, A. Álpha and B. Beta"},
        {"authors": ["The Sleep Study Group"]},
        {"authors": [], "year": None},
        {"venue": "Sleep Med", "pages": "1338-48", "year": 2021},
        {"venue": "Sleep Med", "volume": None, "issue": None, "pages": "1-11", "year": 2019},
        {"pages": "Nov-19"},
    ],
)
def test_two_descriptions_of_a_paper_match(change):
    assert together(PLACED, PLACED | change)
    if change.get("year") is None:
        assert together(PLACED, PAPER | change)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"doi": "10.1000/a"}, {"doi": "10.1000/b"}),
        ({"pmid": 1}, {"pmid": 2}),
        ({"arxiv": "2001.00001"}, {"arxiv": "2001.00002"}),
        ({}, {"year": 2021}),
        ({}, {"authors": ["Delta, D."]}),
        ({"volume": 12, "issue": 3, "pages": "10-19"}, {"volume": 12, "issue": 9, "pages": "S44"}),
        ({"title": f"{TITLE}. Part I"}, {"title": f"{TITLE}. Part II"}),
        ({}, {"title": f"{TITLE}: Part 2"}),
        ({}, {"title": f"{TITLE} II"}),
        ({}, {"title": f"Erratum: {TITLE}"}),
        ({}, {"title": f"{TITLE} - Reply"}),
        ({}, {"title": f"{TITLE}: a ten-year follow-up"}),
        ({}, {"title": TITLE.replace("adults", "children")}),
        ({}, {"title": TITLE.replace("impairs", "never impairs")}),
        ({"title": f"{TITLE} with type 1 diabetes"}, {"title": f"{TITLE} with type 2 diabetes"}),
        ({"title": f"{TITLE} with hepatitis A"}, {"title": f"{TITLE} with hepatitis B"}),
        ({"title": f"{TITLE} with hypertension"}, {"title": f"{TITLE} with hypotension"}),
        ({"title": f"{TITLE} with microvascular disease"}, {"title": f"{TITLE} with macrovascular disease"}),
        ({"title": f"{TITLE} with typical angina"}, {"title": f"{TITLE} with atypical angina"}),
        ({"title": f"{TITLE} before surgery"}, {"title": f"{TITLE} after surgery"}),
        ({"title": "Translating English to French"}, {"title": "Translating French to English"}),
        ({"title": "Memory safety in C"}, {"title": "Memory safety in C++"}),
    ],
)
def test_different_papers_by_one_team_stay_apart(first, second):
    assert not together(PAPER | first, PAPER | second)


def test_one_part_matches_in_any_numerals():
    assert together(PAPER | {"title": f"{TITLE}. Part II"}, PAPER | {"title": f"{TITLE} (part 2)"})


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"title": f"{TITLE}: Part I"}, {"title": f"{TITLE}: Part II"}),
        ({"title": f"{TITLE}: a survey of nurses"}, {"title": f"{TITLE}: a trial among pilots"}),
        ({"doi": "10.1000/a"}, {"doi": "10.1000/b"}),
        ({"year": 2015}, {"year": 2020}),
        ({"authors": ["Alpha, A."]}, {"authors": ["Delta, D."]}),
    ],
)
def test_a_vague_record_joins_neither_of_two_works_that_it_resembles(first, second):
    assert dedupe([PAPER | first, PAPER | second, {"title": TITLE}]) == [[0], [1], [2]]


def test_a_vague_record_joins_the_work_that_it_fits_better():
    assert dedupe([PAPER, PAPER | {"year": 2015}, {"title": TITLE, "year": 2015}]) == [[0], [1, 2]]


def test_recurring_titles_need_more_than_author_and_year():
    preface = {"title": "Preface", "authors": ["A. Editor"], "year": 2020, "venue": "Sleep Medicine"}
    assert dedupe([preface | {"doi": "10.1000/a"}, preface | {"doi": "10.1000/b"}, preface]) == [
        [0],
        [1],
        [2],
    ]
    assert not together(preface, preface)
    assert together(preface | {"volume": 3, "pages": "7-8"}, preface | {"volume": "3", "pages": "7"})


def test_a_title_that_returns_every_year_is_a_column():
    column = {"title": "Garden birds", "authors": ["A. Editor"], "year": 2020, "venue": "Nature Notes"}
    assert together(column, column)
    assert dedupe([column, column, column | {"year": 2021}]) == [[0], [1], [2]]


def test_venues_that_never_share_papers_are_learnt_to_differ():
    def listed(number, venue):
        return {
            "title": f"Query planning method {number}",
            "authors": [f"Name{number}x"],
            "year": 2020,
            "venue": venue,
        }

    names = [("DBX", "Data Systems"), ("QPW", "Planning Meeting")]
    known = [
        listed(10 + 30 * n + m, venue) for n, pair in enumerate(names) for m in range(25) for venue in pair
    ]
    assert dedupe([PAPER | {"venue": "DBX"}, PAPER | {"venue": "Data Systems"}, *known])[0] == [0, 1]
    assert dedupe([PAPER | {"venue": "DBX"}, PAPER | {"venue": "QPW"}, *known])[0] == [0]
    longer = PAPER | {"venue": "Data Systems", "title": TITLE.replace("adults", "young adults")}
    assert dedupe([PAPER | {"venue": "DBX"}, longer, *known])[0] == [0, 1]
    assert not together(PAPER | {"venue": "DBX"}, longer)
    demo = PAPER | {"venue": "DBX", "title": f"{TITLE} (demo)"}
    assert together(PAPER | {"venue": "DBX"}, demo)
    assert dedupe([PAPER | {"venue": "DBX"}, demo, *known])[0] == [0]


def test_an_equal_doi_is_not_enough_for_different_titles():
    doi = {"doi": "10.1000/supplement"}
    other = PAPER | doi | {"title": "Caffeine and the timing of melatonin release"}
    assert dedupe([PAPER | doi, other, doi]) == [[0], [1], [2]]
    assert together(PAPER | doi, {"url": "https://doi.org/10.1000/SUPPLEMENT"})
    assert together(PAPER | doi, PAPER | doi | {"year": 2023})


def test_a_doi_that_an_abstract_mentions_is_not_the_works_own():
    comment = {"title": "On rest and sugar", "authors": ["D. Delta"], "abstract": "See doi:10.1000/a."}
    assert not together(PAPER | {"doi": "10.1000/a"}, comment)


def test_the_address_of_a_database_joins_nothing():
    url = {"url": "https://index.example/search"}
    assert not together(PAPER | url, PAPER | url | {"title": "Caffeine and the timing of melatonin release"})


def test_a_preprint_joins_its_article_but_not_a_companion_paper():
    article = PLACED | {"doi": "10.1000/a"}
    assert together(PREPRINT, article)
    assert together(
        PREPRINT | {"title": "Glucose tolerance of healthy adults under sleep restriction"}, article
    )
    assert not together(PREPRINT | {"title": TITLE.replace("adults", "children")}, article)
    assert not together(PREPRINT | {"year": 2024}, article)


def test_a_wire_copy_matches_under_a_new_headline():
    assert together(
        story("Central bank raises interest rate", "a", WIRE),
        story("Stubborn inflation prompts rate increase", "b", f"LONDON (Wire) - {WIRE}"),
    )


def test_shared_boilerplate_is_no_copy():
    assert not together(
        story("Rovers win the cup final", "a", WIRE), story("Storm closes mountain roads", "b", WIRE)
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Central bank raises interest rate by 25 points", "Central bank raises interest rate by 50 points"),
        ("Central bank will raise interest rate again", "Central bank will not raise interest rate again"),
        ("Central bank will raise interest rate again", "Central bank won’t raise interest rate again"),
        ("央行宣布下调存款准备金率五个基点", "央行宣布下调存款准备金率十个基点"),
        ("央行表示今年会下调存款准备金率", "央行表示今年不会下调存款准备金率"),
        ("日銀は今年中に政策金利を引き上げる", "日銀は今年中に政策金利を引き上げない"),
        ("한국은행 올해 기준금리 추가로 인상 한다", "한국은행 올해 기준금리 추가로 인상 안 한다"),
    ],
)
def test_a_number_or_a_negation_makes_another_story(first, second):
    assert together(story(first, "a", WIRE), story(first, "b", WIRE))
    assert not together(story(first, "a", WIRE), story(second, "b", WIRE), threshold=0.3)


@pytest.mark.parametrize(
    ("headline", "added"),
    [
        ("央行宣布下调存款准备金率以支持实体经济发展", "快讯："),
        ("日銀が政策金利の引き上げを決定、物価上昇に対応", "速報 "),
        ("한국은행 기준금리 인상 결정 물가 상승에 대응", "속보 "),
    ],
)
def test_reposts_match_in_scripts_without_spaces(headline, added):
    assert together(story(headline, "a"), story(added + headline, "b"))


def test_the_threshold_decides_how_near_a_copy_must_be():
    pair = (
        story("Central bank raises interest rate", "a", WIRE),
        story("Central bank lifts its rate", "b", WIRE.replace("stubborn", "high").replace("may", "could")),
    )
    assert together(*pair, threshold=0.5)
    assert not together(*pair, threshold=0.95)


def test_a_swapped_word_in_a_headline_is_another_story():
    headline = (
        "Shares in European carmakers and their suppliers {} after the tariff ruling by the trade court"
    )
    assert not together(story(headline.format("rise"), "a"), story(headline.format("fall"), "b"))


def test_sloppy_values_are_read():
    hit = hit_from_record(
        {
            "title": ["A &amp; B"],
            "authors": "Alpha, A. B., Beta, C. and Gamma, Given",
            "year": 2020.0,
            "volume": 3.0,
            "pages": float("nan"),
            "pmid": 123.0,
            "url": "example.org/a",
            "kind": ["odd"],
        }
    )
    assert [author.name for author in hit.authors] == ["Alpha, A. B.", "Beta, C.", "Gamma, Given"]
    assert (hit.title, hit.published, hit.volume, hit.pages) == ("A & B", "2020", "3", None)
    assert (hit.ids, hit.url, hit.kind) == ({"pmid": "123"}, "https://example.org/a", "paper")


def test_empty_records_and_labels_join_nothing():
    assert dedupe([]) == []
    assert dedupe([{}, {}, {"title": None, "id": 1, "cluster": 1}, {"id": 1, "cluster": 1}]) == [
        [0],
        [1],
        [2],
        [3],
    ]


@pytest.mark.parametrize(
    ("records", "options", "message"),
    [(PAPER, {}, "list of mappings"), ([PAPER, "x"], {}, "record 1"), ([], {"threshold": 70}, "threshold")],
)
def test_bad_input_is_named(records, options, message):
    with pytest.raises(UsageError, match=message):
        dedupe(records, **options)


def test_each_merged_record_has_its_reason():
    [(work, indexes), (_, rest)] = review_records([PAPER, {"title": "Other"}, PLACED]).works
    assert (indexes, rest, work.pages) == ([2, 0], [1], "1338-1348")
    assert [hit.merged_by for hit in work.hits] == [None, "same title; same authors, year, venue"]
