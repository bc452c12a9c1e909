"""Different works that share a link, a team or most of a title. The cases are model-labelled."""

import json
from itertools import permutations

import pytest

from sourcefold import dedupe
from sourcefold.matching.merging import merge
from sourcefold.model import Author, Found, Hit
from support.upstreams import loopback_config, serve
from support.works import review_records

TITLE = "Sediment transport in braided rivers after wildfire"
TEAM = ["Alpha, A.", "Beta, B.", "Gamma, C."]
PAPER = {"title": TITLE, "authors": TEAM, "year": 2020}
PAGES = {"volume": 12, "pages": "331-339"}
LANDING = "https://publisher.example/publications/reports"
PLACES = (
    "{} and the outcomes of a national cohort",
    "Outcomes of {} in a national cohort",
    "Cohort outcomes of {}",
)
CHANGED = [
    ("Austria", "Australia"),
    ("Iceland", "Ireland"),
    ("prednisone", "prednisolone"),
    ("ethanol", "methanol"),
    ("Niger", "Nigeria"),
    ("Gambia", "Zambia"),
    ("insulin", "insulinoma"),
    ("hypothyroidism", "hyperthyroidism"),
    ("male mice", "female mice"),
    ("in vitro growth", "in vivo growth"),
    ("IL-6", "IL-8"),
    ("BRCA1", "BRCA2"),
    ("casual effects", "causal effects"),
    ("poets", "pets"),
    ("ileum", "ilium"),
    ("four shocks", "fourteen shocks"),
    ("2.5 mg doses", "25 mg doses"),
    ("HER2+ tumours", "HER2- tumours"),
    ("small cell cancer", "non-small cell cancer"),
    ("smokers", "nonsmokers"),
    ("vitamin A", "vitamin D"),
    ("10⁶ doses", "10⁻⁶ doses"),
    ("-20 degrees", "20 degrees"),
    ("ages <5", "ages >5"),
    ("flower density", "lower density"),
    ("physics teaching", "physical teaching"),
]


def count(*records):
    return len(dedupe(records))


def works(*hits):
    return [work for work, _ in merge([Found(hit, f"source{n}", 1, "") for n, hit in enumerate(hits)])]


@pytest.fixture
def titles_left(cli, tmp_path):
    def run(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        done = cli("dedupe", tmp_path / name, "--format", "csl")
        assert done.returncode == 0, done.stderr
        return [item["title"] for item in json.loads(done.stdout)]

    return run


def ris(kind, title, *lines):
    return "\n".join(
        [f"TY  - {kind}", f"TI  - {title}", "AU  - Alpha, A.", "PY  - 2020", *lines, "ER  - ", ""]
    )


def test_the_command_keeps_reports_that_link_to_one_page(titles_left):
    rows = [("Global tuberculosis report", 2019), ("World malaria report", 2021), ("Road safety atlas", 2021)]
    text = "title,year,url\n" + "".join(f"{title},{year},{LANDING}\n" for title, year in rows)
    assert titles_left("reports.csv", text) == [title for title, _ in rows]


def test_the_command_keeps_titles_that_differ_by_a_word(titles_left):
    titles = [PLACES[1].format(word) for pair in CHANGED[:4] for word in pair]
    assert titles_left("papers.ris", "".join(ris("JOUR", title) for title in titles)) == titles


def test_the_command_keeps_deposits_and_editions(titles_left):
    records = [
        ris("JOUR", TITLE),
        ris("DATA", f"Data and scripts associated with: {TITLE}"),
        ris("COMP", TITLE),
        *(
            ris("ELEC", name, "UR  - https://doi.org/10.5555/all")
            for name in ("Tuberculosis facts", "Malaria atlas")
        ),
        *(
            ris("CHAP", "Why gauge?", "T2  - Essays on rivers", "SP  - 1", "EP  - 20", f"SN  - {isbn}")
            for isbn in ("9780000000002", "9780000000019")
        ),
        *(
            ris("BOOK", "A handbook of river gauging", f"SN  - {isbn}")
            for isbn in ("0306406152", "1861972717")
        ),
        ris("BOOK", "A handbook of river gauging", "SN  - 978-0-306-40615-7"),
    ]
    assert len(titles_left("library.ris", "".join(records))) == 8


def test_the_command_joins_the_spellings_of_a_doi(titles_left):
    dois = ["10.5555/ab-1_2", "10.5555/ab\u20131_2", "10.5555/ab-1_2/full", r"10.5555/ab-1{\_}2"]
    text = "".join(f"@article{{k{n}, title={{{TITLE}}}, doi={{{doi}}}}}\n" for n, doi in enumerate(dois))
    assert titles_left("papers.bib", text) == [TITLE]


def test_a_search_keeps_lookalikes_apart_and_joins_the_forms_of_one_paper(cli, server):
    def listed(title, **fields):
        team = [{"author": {"display_name": name}} for name in ("A. Alpha", "B. Beta")]
        return {"title": title, "publication_date": "2020-03-01", "authorships": team} | fields

    found = [
        listed(f"{TITLE} in Austria"),
        listed(f"{TITLE} in Australia"),
        listed(f"Data and scripts associated with: {TITLE} in Austria", type="dataset"),
        listed("Sediment and H2O at 10(6) sites", doi="https://doi.org/10.5555/a\u20131/full"),
    ]
    results = [each | {"id": f"https://openalex.org/W{n}"} for n, each in enumerate(found, 1)]
    marked_up = {"DOI": "10.5555/a-1", "title": ["Sediment and H<sub>2</sub>O at 10<sup>6</sup> sites"]}
    serve(
        server,
        openalex={"meta": {"count": 4}, "results": results},
        crossref={"status": "ok", "message": {"total-results": 1, "items": [marked_up]}},
    )
    report = cli.report("sediment", "--sources", "openalex,crossref", config=loopback_config(server.url))
    assert sorted(len(work["hits"]) for work in report["results"]) == [1, 1, 1, 2]


@pytest.mark.parametrize("fields", [{}, {"year": 2020}, {"year": 2020, "authors": TEAM}, {"type": "report"}])
@pytest.mark.parametrize(
    "url",
    [
        LANDING,
        "https://index.example/search?q=report",
        "https://meeting.example/uploads/2020/05/proceedings.pdf",
        "https://doi.org/10.5555/proceedings",
        "https://pubmed.ncbi.nlm.nih.gov/123/",
    ],
)
def test_a_shared_link_does_not_join_different_titles(url, fields):
    if "pubmed" in url and "authors" in fields:
        fields = {"year": 2020}  # One team's record under one PMID may have a translated title.
    titles = ["Global tuberculosis report", "World malaria report", ""]
    groups = dedupe([fields | {"title": title, "url": url} for title in titles])
    assert not any({0, 1} <= set(group) for group in groups)


@pytest.mark.parametrize(
    "titles",
    [
        ("World malaria report 2019", "World malaria report 2021"),
        ("Annual report on water quality in cities", "Annual report on air quality in cities"),
        ("Global tuberculosis report", "Global childhood tuberculosis report"),
    ],
)
def test_a_shared_link_does_not_join_similar_titles(titles):
    assert count(*({"title": title, "url": LANDING} for title in titles)) == 2


@pytest.mark.parametrize("path", ["node/123456", "2021/03/reports", "item/9780306406157"])
def test_a_number_or_a_month_in_a_link_does_not_make_it_one_storys(path):
    titles = "Global status report on road safety", "Global status report on alcohol and health"
    assert count(*({"title": title, "url": f"https://agency.example/{path}"} for title in titles)) == 2


def test_a_yearly_report_with_one_link_is_a_work_each_year():
    reports = [{"title": "World malaria report", "year": year, "url": LANDING} for year in (2019, 2020, 2019)]
    assert dedupe(reports) == [[0, 2], [1]]


def test_references_to_one_story_may_title_it_differently():
    titles = "Harbour bridge closed for ten days", "Storm damage shuts the harbour bridge, officials say"
    assert (
        count(*({"title": title, "url": "https://post.example/2026/03/01/bridge"} for title in titles)) == 1
    )
    assert count({"title": TITLE, "url": LANDING}, {"title": f"{TITLE[:30]}…", "url": LANDING}) == 1


@pytest.mark.parametrize(
    "title", ["Harbour bridge re…", "Bridge | Example Post", "Traffic flows again", "Home"]
)
def test_a_page_is_one_result_whatever_engines_call_it(title):
    url = "https://post.example/a"
    assert (
        len(works(Hit(kind="news", title="Harbour bridge reopens", url=url), Hit(title=title, url=url))) == 1
    )


@pytest.mark.parametrize("field", ["url", "open_access_url"])
def test_a_volumes_file_joins_none_of_its_papers(field):
    pdf = "https://meeting.example/proceedings.pdf"
    papers = [
        Hit(kind="paper", title=title, **{"url": f"https://index.example/{n}", field: pdf})
        for n, title in enumerate((TITLE, "Caffeine and the timing of melatonin release"))
    ]
    assert len(works(*papers, Hit(title="Proceedings of the Example Meeting", url=pdf))) == 3
    for title in (f"[PDF] {TITLE[:36]}...", f"{TITLE} - Example Repository", "proceedings.pdf"):
        assert len(works(papers[0], Hit(title=title, url=pdf))) == 1


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize(
    "words",
    [
        *CHANGED,
        ("Sudan", "South Sudan"),
        ("Guinea", "Guinea-Bissau"),
        ("migration to Chile", "migration from Chile"),
        ("care for children", "care by children"),
    ],
)
def test_a_changed_word_makes_another_paper(place, words):
    first, second = (PAPER | {"title": place.format(word)} for word in words)
    assert count(first, second) == count(first | PAGES, second) == 2
    assert count(first | {"authors": []}, second) == 2
    assert count(first | {"authors": []}, second | {"authors": []}) == 2


@pytest.mark.parametrize("words", CHANGED)
def test_a_changed_word_makes_another_story(words):
    text = "Officials published the outcomes of a national cohort on Monday, after a review of several years."
    stories = (
        {"title": PLACES[1].format(word), "year": 2026, "abstract": text, "url": f"https://site{n}.example/a"}
        for n, word in enumerate(words)
    )
    assert count(*stories) == 2


@pytest.mark.parametrize("words", CHANGED[:4])
def test_a_changed_word_holds_through_a_third_record_and_for_a_preprint(words):
    team = {"authors": [*TEAM, "Delta, D.", "Epsilon, E."]}
    first, second = (PAPER | team | {"title": f"{TITLE} in {word}"} for word in words)
    for records in permutations([first, second, PAPER | team | {"title": f"{TITLE[:40]}…"}]):
        assert count(*records) == 3
    assert count(first | {"venue": "bioRxiv"}, second) == 2


@pytest.mark.parametrize(
    "agreed", [PAGES, {"doi": "10.5555/a"}, {"pmid": 7}, {"type": "book", "isbn": "0306406152"}]
)
def test_pages_or_an_identifier_show_a_typo(agreed):
    typo = PAPER | {"title": TITLE.replace("braided", "braidde")}
    assert count(PAPER, typo) == 2
    assert count(PAPER | agreed, typo | agreed) == 1


@pytest.mark.parametrize(
    "words",
    [
        ("paediatric tumours", "pediatric tumors"),
        ("randomised multicentre modelling", "randomized multicenter modeling"),
        ("oestrogen and haemoglobin", "estrogen and hemoglobin"),
        ("sulphur analysed in ageing programmes", "sulfur analyzed in aging programs"),
        ("grey aluminium fibres", "gray aluminum fibers"),
        ("non-invasive health care", "noninvasive healthcare"),
        ("Müller cells", "Mueller cells"),
        ("Müller cells", "M?ller cells"),
        ("β-blockers", "beta blockers"),
        ("10⁶ cells", "106 cells"),
        ("10^6 cells", "10(6) cells"),
        ("10⁻⁸ M", "10(-8) M"),
        ("H₂O", "H2O"),
        ("H₂O", "H(2)O"),
        ("H₂O", "H<sub>2</sub>O"),
        ("H₂O", r"$\mathrm{H_2O}$"),
        ("Fe₃O₄", "Fe 3 O 4"),
        ("10 6 cells", "10⁶ cells"),
        ("$10^{6}$ cells", "10<sup>6</sup> cells"),
        ("spin-½", r"spin-$\frac{1}{2}$"),
    ],
)
@pytest.mark.parametrize("subtitle", ["", ": a survey of nurses"])
def test_another_spelling_is_no_changed_word(words, subtitle):
    first, second = (PLACES[1].format(word) for word in words)
    assert count(PAPER | {"title": first}, PAPER | {"title": second + subtitle}) == 1


@pytest.mark.parametrize(
    "deposit",
    [
        {"title": f"Data from: {TITLE}"},
        {"title": f'Supplementary material for "{TITLE}"'},
        {"title": f"Replication Data for: {TITLE}"},
        {"title": f"Code and data for {TITLE}"},
        {"title": f"Model outputs for: {TITLE}"},
        {"title": f"Daten zu: {TITLE}"},
        {"title": f'Review for "{TITLE}"'},
        {"title": f"Additional file 1 of {TITLE}"},
        {"title": f"{TITLE} [Data set]"},
        {"title": f"{TITLE}: supporting information"},
        {"title": f"{TITLE} - Supplementary Video 1"},
        {"type": "dataset"},
        {"doi": "10.5061/dryad.abc"},
        {"type": "dataset", "url": "https://doi.org/10.5555/a"},
    ],
)
@pytest.mark.parametrize("paper", [{}, {"doi": "10.5555/a", "type": "article"}, {"venue": "bioRxiv"}])
def test_a_deposit_is_not_its_paper(paper, deposit):
    assert dedupe([PAPER | paper, PAPER | deposit, PAPER | deposit | {"abstract": "Files."}]) == [[0], [1, 2]]


def test_a_paper_about_data_is_no_deposit():
    assert count(PAPER, PAPER | {"title": f"{TITLE}: data from a national survey"}) == 1
    registry = PAPER | {"title": "Data from a national registry of river gauges"}
    assert count(registry | {"type": "article"}, registry | {"venue": "Rivers"}) == 1


@pytest.mark.parametrize(
    ("books", "expected"),
    [
        ([{"isbn": "0-306-40615-2"}, {"isbn": "9780306406157"}], 1),
        ([{"isbn": "0306406152", "url": LANDING}, {"isbn": "1861972717", "url": LANDING}], 2),
        ([{"isbn": "0306406152"}, {"isbn": "1861972717"}, {}], 3),
        ([{"isbn": "0306406152"}, {"isbn": "1861972717"}, {"isbn": "9780306406157; 9781861972712"}], 1),
        ([{"isbn": "0306406152"}, {"isbn": "0306406152", "title": "Gauges and their upkeep"}], 2),
        ([{"edition": "2nd"}, {"edition": "Third edition"}], 2),
        ([{"edition": "2nd"}, {"edition": "Second"}], 1),
        ([{"edition": "Revised edition"}, {"edition": "Rev. ed."}], 1),
        ([{"edition": "European"}, {"edition": "US"}], 2),
        ([{"title": f"{TITLE} (2nd ed.)"}, {"edition": "3"}], 2),
        ([{"isbn": "0306406152"} | PAGES, {"isbn": "1861972717"} | PAGES], 1),
    ],
)
def test_isbns_and_editions_tell_books_apart(books, expected):
    assert len({work.id for work, _ in review_records(PAPER | book for book in books).works}) == expected


@pytest.mark.parametrize("ending", ["/full", "/abstract", "/pdf", ".pdf", ".full.pdf+html", "/figures"])
def test_a_dois_ending_goes_only_where_another_record_shows_it_to_be_a_pages(ending):
    bare, longer = PAPER | {"doi": "10.5555/a1"}, PAPER | {"doi": f"10.5555/a1{ending}"}
    assert [work.ids["doi"] for work, _ in review_records([longer | PAGES, bare]).works] == [bare["doi"]]
    other = longer | {"title": "Caffeine and the timing of melatonin release"}
    assert [work.ids["doi"] for work, _ in review_records([bare, other]).works] == [
        bare["doi"],
        longer["doi"],
    ]


@pytest.mark.parametrize("title", [TITLE, ""])
def test_a_doubled_hyphen_in_a_doi_is_undone_by_another_record(title):
    records = [{"title": title, "doi": doi} for doi in ("10.5555/a--1", "10.5555/a-1")]
    assert [work.ids["doi"] for work, _ in review_records(records).works] == ["10.5555/a-1"]


def test_the_year_of_an_issue_and_a_given_family_name_count():
    online = Hit(
        kind="paper",
        title=TITLE,
        url="",
        published="2018-11",
        issued="2020",
        authors=(Author.person("LI", "Wei"),),
    )
    cited = Hit(kind="paper", title=TITLE, url="", published="2020", authors=(Author("Li, W."),))
    assert len(works(online, cited)) == 1
