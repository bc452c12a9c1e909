"""What is a matter of style, what is only noted, and what differs."""

import pytest

from sourcefold.audit.comparing import compare
from sourcefold.audit.references import read_references
from sourcefold.bibliography.records import hit_from_record
from sourcefold.model import Description, Work

TITLE = "Interferon-gamma lowers hypertension in typical otters given vitamin D"
TEAM = ["Döring, Gerd", "Gamboa, Maria Clara", "Gerber, Robert"]
ARTICLE = {"title": TITLE, "authors": TEAM, "year": 2019, "venue": "Journal of Marine Notes"}
PLACED = {**ARTICLE, "volume": "12", "pages": "141-149"}
TALK = {**ARTICLE, "venue": "Seaweed Conference"}
PREPRINT = {**ARTICLE, "venue": "bioRxiv"}


def match(cited, record):
    hit = hit_from_record(record)
    work = Work(id="w", **{name: getattr(hit, name) for name in Description.__struct_fields__})
    [reference] = read_references([cited]).references
    identified = "doi" in hit.ids and hit.ids == reference.hit.ids
    readings = reference.readings(work)
    return next(filter(None, (compare(each, work, identified=identified) for each in readings)), None)


def verdict(cited, record):
    found = match(cited, record)
    return found and ("+".join(sorted(found.differences)) or ("noted" if found.notes else "same"))


@pytest.mark.parametrize(
    ("words", "instead", "on_its_pages", "in_its_venue", "alone"),
    [
        ("lowers", "lowres", "noted", "noted", "title"),
        ("-gamma", "-", "noted", "noted", "title"),
        ("typical otters given vitamin D", "vitamin D's typical otters given", "noted", "noted", "title"),
        ("Interferon-gamma", "IG", "noted", "noted", "title"),
        ("typical otters", "typical sea otters", "noted", "title", "title"),
        ("hypertension", "hyqertemsion", "noted", "title", "title"),
        ("hypertension", "hypotension", "title", "title", "title"),
        ("typical", "atypical", "title", "title", "title"),
        ("vitamin D", "vitamin E", "title", "title", "title"),
        ("gamma", "beta", "title", "title", "title"),
        ("lowers", "raises", "title", "title", "title"),
        ("lowers", "never lowers", "title", "title", "title"),
    ],
)
def test_the_more_else_agrees_the_greater_the_slip_in_a_title(
    words, instead, on_its_pages, in_its_venue, alone
):
    title = TITLE.replace(words, instead)
    references = (
        {**PLACED, "title": title},
        {**ARTICLE, "title": title},
        {"title": title, "authors": TEAM, "year": 2019},
    )
    assert [verdict(each, PLACED) for each in references] == [on_its_pages, in_its_venue, alone]


@pytest.mark.parametrize(
    "words", [("increased", "decreased"), ("safe", "unsafe"), ("female", "male"), ("prenatal", "postnatal")]
)
def test_the_right_doi_does_not_excuse_a_word_that_says_the_opposite(words):
    cited, record = (
        {**PLACED, "doi": "10.5555/otter", "title": f"{TITLE} after {word} feeding"} for word in words
    )
    assert verdict(cited, record) == verdict(record, cited) == "title"


def test_a_title_on_the_right_pages_may_be_a_translation_only_if_it_says_so():
    title = "Treating the high blood pressure of sea mammals"
    for marked in (f"[{title}]", f"{title}. German", f"{title} (in Chinese)"):
        assert verdict({**PLACED, "title": marked}, PLACED) == "noted"
    assert verdict({**PLACED, "title": title}, PLACED) == "title"


def test_an_indexs_label_is_no_difference():
    cited = {**TALK, "title": f"{TITLE} (abstract)", "venue": "Symposium on Kelp"}
    assert not match(cited, TALK).differences


@pytest.mark.parametrize(
    ("authors", "expected"),
    [
        (["Doering, Gerd", "Gamboa MC", "Gerber, Bob"], "same"),
        (["D?ring, ?erd", "Gamboa Mc", "Robert Gerber", "The Kelp Imaging Initiative"], "same"),
        ([*TEAM, "Coastal University"], "same"),
        (["Döring, G.", "Garnboa, M.", "Gerber, R."], "noted"),
        (["Döring, G.", "Gamboa, T.", "Gerber, R."], "authors"),
        (["Döring, G.", "Maria Clara Nunes", "Gerber, R."], "authors"),
        (TEAM[1:], "authors"),
        (["The Mink Team"], "authors"),
    ],
)
def test_names_may_be_written_in_many_ways(authors, expected):
    assert verdict({**ARTICLE, "authors": authors}, PLACED) == expected


def test_a_group_stands_for_its_members_where_the_pages_are_right():
    assert verdict({**PLACED, "authors": ["The Mink Team"]}, PLACED) == "noted"


def test_a_reference_may_skip_to_the_last_of_many_authors():
    team = [
        *TEAM,
        *(f"Member{letter * 3}{end}, Ann" for letter in "abcdefghijklmnop" for end in "xy"),
        "Zeta, Zoe",
    ]
    assert verdict({**PLACED, "authors": [*TEAM, "Zeta, Z."]}, {**PLACED, "authors": team}) == "same"


@pytest.mark.parametrize(
    ("cited", "record", "expected"),
    [
        ({"pages": "141149"}, {}, "same"),
        ({}, {"volume": "Part 2. 12"}, "same"),
        ({}, {"volume": None, "pages": "3489418812"}, "same"),
        ({"volume": "2019", "issue": "12"}, {}, "same"),
        ({"volume": "3"}, {"issue": "4"}, "volume"),
        ({"volume": "1"}, {}, "volume"),
        ({"volume": "1", "pages": "S35"}, {"pages": "S35"}, "same"),
        ({"pages": "151-159"}, {}, "pages"),
        ({"pages": "1-9"}, {}, "pages"),
        ({}, {"pages": "1-9"}, "pages"),
        ({"pages": "1-9", "volume": None}, {}, "same"),
        ({"pages": "1-9"}, {"pages": "e70933"}, "same"),
        ({"issue": "1754"}, {"issue": "1754", "year": 1754}, "noted"),
        ({"issue": "1754", "year": 1754}, {"issue": "1754"}, "year"),
    ],
)
def test_a_number_in_another_notation_is_no_difference(cited, record, expected):
    doi = {"doi": "10.5555/otter"}
    assert verdict({**PLACED, **doi, **cited}, {**PLACED, **doi, **record}) == expected


def test_a_journals_town_is_no_part_of_its_name():
    assert verdict({**ARTICLE, "venue": "Kelp (Bergen)"}, {**PLACED, "venue": "Kelp (Norway)"}) == "same"


def test_only_an_article_in_press_may_be_cited_a_year_early():
    doi = {"doi": "10.5555/otter"}
    assert verdict({**ARTICLE, **doi, "year": 2018}, {**ARTICLE, **doi, "type": "article"}) == "noted"
    assert verdict({**TALK, **doi, "year": 2018}, {**TALK, **doi, "type": "conference"}) == "year"


@pytest.mark.parametrize(
    ("venue", "expected"),
    [
        ("Proc. Symposium on Kelp", "noted"),
        ("Annals of Statistics", "venue"),
        ("Technical report", "venue"),
        ("CU-CS-19-44, Coastal University", "venue"),
    ],
)
def test_a_conferences_paper_is_not_an_article_or_a_report_with_its_title(venue, expected):
    assert verdict(TALK, {**TALK, "venue": venue}) == expected


def test_a_preprint_may_have_changed_since_but_an_article_is_held_to_its_preprint():
    for changed, field in (
        ({"title": TITLE.replace("lowers", "treats")}, "title"),
        ({"authors": [*TEAM, "Nu, N."]}, "authors"),
    ):
        assert verdict({**PREPRINT, **changed}, ARTICLE) == "noted"
        assert verdict({**TALK, **changed}, PREPRINT) == field


def test_the_proceedings_do_not_confirm_a_paper_that_is_cited_in_them():
    book = {"title": "Proceedings of the Seventh Seaweed Conference", "year": 2019, "type": "book"}
    assert verdict(f"Nu, N. (2019). Mink eat many crabs. In: {book['title']}, pp. 5-9.", book) is None
    assert verdict(f"Nu, N. (Ed.). (2019). {book['title']}.", book) == "same"


def test_a_record_does_not_win_by_having_few_fields():
    cited = {**PLACED, "year": 2016}
    bare = {"title": TITLE, "authors": TEAM}
    assert match(cited, PLACED).rank > match(cited, bare).rank
    assert match(cited, bare).is_partial


def test_a_venue_may_stand_where_the_title_would_or_follow_it_without_a_stop():
    assert verdict("G. Döring and M. Gamboa, J. Mar. Notes, 2019, 12, 141.", PLACED) == "same"
    assert (
        verdict("G. Döring and M. Gamboa, Mink eat crabs, J. Mar. Notes, 2019, 12, 141-9.", PLACED) == "title"
    )
    assert verdict(f"Döring G and Gamboa M C 2019 {TITLE} J. Mar. Notes 31 141-9", PLACED) == "volume"
    assert verdict(f"Döring G, Gamboa M C and Gerber R 2015 {TITLE} J. Mar. Notes 12 141-9", PLACED) == "year"
