import random
import runpy
from types import SimpleNamespace

import pytest

from sourcefold import dedupe
from sourcefold.matching import grouping
from sourcefold.matching.pairs import Judge
from support.shared import ROOT

benchmark = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks" / "dedup.py")))


def scores(sets):
    return [benchmark.score(records, dedupe(benchmark.unlabelled(records))) for records in sets]


@pytest.fixture
def comparisons(monkeypatch):
    """Counts work done, which a busy machine cannot disturb as it would a timing."""
    counted = []
    for owner, name in ((grouping, "link_between"), (Judge, "conflict")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *pair, real=real: counted.append(1) or real(*pair))

    def count(records):
        counted.clear()
        return dedupe(records), len(counted)

    return count


@pytest.mark.shared
def test_accuracy_on_the_labelled_sets():
    results = scores(map(benchmark.load, benchmark.SETS))
    assert sum(found.f1 for found in results) / len(results) >= 0.979
    assert sum(found.works_lost for found in results) <= 3


@pytest.mark.shared
@pytest.mark.parametrize(
    ("name", "f1", "lost"), [("srsr-hard", 0.97, 4), ("cora", 0.86, 17), ("preprints-arxiv", 0.98, 2)]
)
def test_accuracy_on_the_hard_sets(name, f1, lost):
    [found] = scores([benchmark.load(name)])
    assert found.f1 >= f1
    assert found.works_lost <= lost


@pytest.mark.shared
@pytest.mark.parametrize("name", benchmark.REVIEW_SETS)
def test_a_short_list_of_doubts_has_half_of_the_missed_pairs(name):
    records = benchmark.load(name)
    asked, missed, listed = benchmark.review(records)
    assert asked <= 0.03 * len(records)
    assert 2 * listed >= missed


@pytest.mark.shared
def test_cut_titles_and_missing_years_cost_little():
    faults = benchmark.cut_title, benchmark.drop_year
    names = "stroke", "diabetes", "preprints-medrxiv"
    assert (
        min(found.f1 for found in scores(benchmark.damaged(benchmark.load(name), faults) for name in names))
        >= 0.97
    )


@pytest.mark.shared
def test_a_preprint_without_its_article_joins_no_other():
    records = benchmark.load("preprints-medrxiv")
    unpaired = [each for each in records if int(each["cluster"][1:]) % 2 == (each["venue"] != "medRxiv")]
    assert len(dedupe(unpaired)) == len(unpaired) == len(records) // 2


@pytest.mark.shared
def test_shuffling_a_damaged_export_changes_no_group():
    records = benchmark.damaged(benchmark.load("haematology"), benchmark.FAULTS)
    shuffled = random.Random(1).sample(records, len(records))
    groups = [
        sorted(sorted(each[index]["id"] for index in group) for group in dedupe(each))
        for each in (records, shuffled)
    ]
    assert groups[0] == groups[1]


def test_one_title_on_many_works_takes_linear_work(comparisons):
    records = benchmark.synthetic(3000, title="A study of the effects of treatment")
    groups, count = comparisons(records)
    assert benchmark.score(records, groups).f1 > 0.99
    assert count < 30 * len(records)


def test_many_copies_of_one_work_take_linear_work(comparisons):
    paper = {"title": "A study of the effects of treatment", "year": 2020}
    records = [paper | {"authors": ["A. Alpha", f"B. Name{n}"], "abstract": str(n)} for n in range(2000)]
    groups, count = comparisons(records)
    assert len(groups) == 1
    assert count < 50 * len(records)
