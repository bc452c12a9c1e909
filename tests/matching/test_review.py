"""Doubtful pairs, and a person's decisions on them."""

from itertools import permutations

import pytest

from sourcefold.matching.review import Contradiction, Decision
from sourcefold.model import UsageError
from support.works import review_records

TITLE = "Sediment transport in braided rivers after wildfire"
PAPER = {"title": TITLE, "authors": ["Alpha, A.", "Beta, B."], "year": 2020, "venue": "Rivers"}
TYPO = PAPER | {"title": TITLE.replace("braided", "braidde")}
LATER = PAPER | {"year": 2022}


def groups(records, *decisions):
    works = review_records(records, [Decision(*each) for each in decisions]).works
    return [sorted(indexes) for _, indexes in works]


def test_a_doubt_says_what_agrees_and_what_differs():
    unrelated = PAPER | {"title": "Caffeine and the timing of melatonin release"}
    [doubt] = review_records([PAPER, unrelated, TYPO]).doubtful
    assert {doubt.first, doubt.second} == {0, 2}
    assert doubt.agrees == "nearly the same title; same year; same venue; same authors"
    assert doubt.differs == "words in one title only: braidde / braided"


def test_two_works_are_asked_about_once_and_in_any_order():
    records = [PAPER, PAPER | {"volume": 3}, LATER, LATER | {"abstract": "Sand."}]
    asked = [
        [(each[doubt.first], each[doubt.second], *doubt[2:]) for doubt in review_records(each).doubtful]
        for each in permutations(records)
    ]
    assert all(each == asked[0] for each in asked)
    assert [differs for *_, differs in asked[0]] == ["years differ (2020, 2022)"]


def test_a_citation_that_fits_two_papers_is_asked_about_with_both():
    doubtful = review_records([PAPER, LATER, PAPER | {"year": None}]).doubtful
    assert [{each.first, each.second} for each in doubtful[:2]] == [{0, 2}, {1, 2}]


@pytest.mark.parametrize("same", [True, False])
def test_a_decided_pair_is_not_asked_about_again(same):
    works, doubtful = review_records([PAPER, TYPO, PAPER | {"volume": 3}], [Decision(1, 0, same)])
    assert (len(works), doubtful) == (1 if same else 2, [])


def test_same_joins_two_works_whole_and_is_the_reason_given():
    records = [PAPER, PAPER, PAPER | {"volume": 3}, LATER, LATER | {"doi": "10.5555/a"}]
    [(work, indexes)] = review_records(records, [Decision(1, 3, True)]).works
    assert sorted(indexes) == [0, 1, 2, 3, 4]
    assert [hit.merged_by for hit in work.hits].count("decided in review") == 1


def test_different_holds_through_a_third_record_and_against_an_identifier():
    identified = PAPER | {"doi": "10.5555/a"}
    assert groups([PAPER, identified, identified | {"volume": 3}], (0, 1, False)) == [[0], [1, 2]]
    works = review_records([identified, identified], [Decision(0, 1, False)]).works
    assert len({work.id for work, _ in works}) == 2


def test_decisions_that_cannot_all_hold_are_refused():
    with pytest.raises(Contradiction) as raised:
        groups([PAPER, TYPO, LATER], (0, 2, False), (0, 1, True), (1, 2, True))
    assert raised.value.decision == (0, 2, False)
    with pytest.raises(UsageError, match="there are 1 records"):
        groups([PAPER], (0, -1, True))


def test_deciding_a_full_list_brings_up_the_next_pairs():
    records = [
        each | {"title": f"{each['title']} {n}", "authors": [f"{name}{chr(97 + n % 26) * 4}, A."]}
        for n, name in enumerate(["Kim"] * 26 + ["Oduya"] * 4)
        for each in (PAPER, LATER)
    ]
    first = review_records(records).doubtful
    rest = review_records(records, [Decision(each.first, each.second, False) for each in first]).doubtful
    assert len(first) == 25
    assert rest
    assert set(rest).isdisjoint(first)
