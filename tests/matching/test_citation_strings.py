"""References as citation parsers and review databases leave them. The cases are model-labelled."""

import pytest

from sourcefold import dedupe

TITLE = "Efficient sampling of skewed streams in sensor networks"
PAPER = {
    "title": TITLE,
    "authors": ["A. Alpha", "B. Beta", "C. Gamma"],
    "year": 1999,
    "venue": "Data Systems",
}
PLACED = PAPER | {"volume": 12, "pages": "331-339"}


def cited(title=TITLE, **fields):
    return {"title": title, "authors": ["a alpha", "b beta"]} | fields


def together(*records):
    return len(dedupe(records)) == 1


@pytest.mark.parametrize(
    "citation",
    [
        cited(f"A. Alpha, B. Beta, and C. Gamma. {TITLE}", authors=None),
        cited(f"â€œ{TITLE},â€"),
        cited(f"â??{TITLE}â??"),
        cited(f"[CITATION][C] {TITLE}[C]//Data Systems"),
        cited(TITLE.replace("ffi", " ")),
        cited("Efficient sampling of skewed"),
        cited(f"{TITLE}, 1999"),
    ],
)
def test_a_damaged_citation_finds_its_paper(citation):
    assert together(PAPER, citation)


@pytest.mark.parametrize(
    "slip", [("skewed streams", "skewedlstreams"), ("networks", "nelworlks"), ("skewed ", "")]
)
def test_a_citation_with_a_wrong_word_needs_its_pages(slip):
    title = TITLE.replace(*slip)
    assert together(PLACED, PAPER, cited(title, volume=12, pages="331"))
    assert not together(PLACED, cited(title))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (f"{TITLE}. In Proc. of the 25th Conference", f"{TITLE}. Technical Report 98-12"),
        (f"Beta, B. 1999. {TITLE}", f"et al. {TITLE}"),
    ],
)
def test_citations_with_different_debris_match(first, second):
    assert together(cited(first), cited(second))


@pytest.mark.parametrize(
    "titles",
    [
        (f"{TITLE}. SIGDATA", f"{TITLE}. Example Press"),
        (f"Gamma. {TITLE}", f"{TITLE} Example Press"),
    ],
)
def test_differently_damaged_citations_all_join_the_paper(titles):
    assert together(PAPER, *map(cited, titles))


def test_species_at_the_start_of_a_title_are_no_authors():
    titles = (f"E. coli and {name}. A comparison of growth media" for name in ("S. aureus", "B. cereus"))
    assert not together(*(PAPER | {"title": title} for title in titles))


def test_two_undated_copies_of_a_cut_title_do_not_make_it_a_work():
    cut = "Efficient sampling of skewed streams"
    assert together(PAPER, PAPER | {"venue": "DS"}, cited(cut), cited(cut.lower()))


def test_one_wrong_year_does_not_strand_the_undated_citations():
    copies = [PAPER | {"venue": f"Data Systems {number}"} for number in range(4)]
    assert dedupe([*copies, cited(), PAPER | {"year": 1998}]) == [[0, 1, 2, 3, 4], [5]]


def test_one_wrong_year_does_not_make_a_short_title_a_column():
    paper = PAPER | {"title": "Skewed streams", "authors": ["A. Alpha"]}
    copies = [paper | {"abstract": str(number)} for number in range(3)]
    assert dedupe([*copies, paper | {"year": 1998}]) == [[0, 1, 2], [3]]


def test_a_damaged_copy_does_not_part_two_groups_with_one_title():
    first, second = PLACED | {"doi": "10.1000/a"}, PAPER | {"pmid": 7}
    damaged = first | {"title": f"{TITLE} Example Press"}, second | {"title": f"{TITLE} Data Syst"}
    assert together(first, second, *damaged)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (PLACED, PLACED | {"year": 1989}),
        (PAPER | {"pages": "382-391"}, PAPER | {"pages": "282-291"}),
        (PLACED | {"title": f"[{TITLE}]"}, PLACED | {"title": "Stichproben aus schiefen Datenströmen"}),
        (PAPER | {"doi": "10.1000/S1474-4422(99)70001-1"}, PAPER | {"doi": "10.1000/S1474-4422"}),
        (PAPER | {"doi": "10.7554/eLife.12345"}, PAPER | {"doi": "10.7554/eLife.12345.2"}),
        (
            PAPER
            | {"doi": "10.12688/gatesopenres.1.1", "title": f"{TITLE} [version 1; peer review: 1 approved]"},
            PAPER
            | {"doi": "10.12688/gatesopenres.1.2", "title": f"{TITLE} [version 2; peer review: 2 approved]"},
        ),
        (
            PAPER | {"title": "TNF-α and IL-1β in the cortex"},
            PAPER | {"title": "TNF-a and IL-1b in the cortex"},
        ),
        (cited(authors=["A. Müller"]), cited(authors=["A MÃ¼ller"])),
        (
            {"title": "针刺治疗脑卒中后抑郁的临床观察", "authors": ["甲一", "乙二", "丙三"]},
            {"title": "针刺治疗脑卒中后抑郁的临床观察[J]", "authors": "甲一，乙二，等"},
        ),
    ],
)
def test_one_slip_in_a_full_reference_is_forgiven(first, second):
    assert together(first, second)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("nitrate", "nitrite"),
        ("ureter", "urethra"),
        ("B-cells", "T cells"),
        ("receptor alpha", "receptor beta"),
        ("2.5 mg", "5.2 mg"),
    ],
)
def test_words_that_only_look_alike_make_another_paper(first, second):
    assert not together(
        *(PAPER | {"title": f"Blood pressure in adults and the role of {word}"} for word in (first, second))
    )


@pytest.mark.parametrize(
    "doi", ["10.35542/osf.io/abcde", "10.32942/X2AB", "10.3386/w12345", "10.5194/acp-2019-123"]
)
def test_a_preprint_is_known_by_its_doi(doi):
    article = PAPER | {"year": 2020, "doi": "10.5194/acp-20-123-2020"}
    assert together(cited(year=2019, doi=doi), article)
