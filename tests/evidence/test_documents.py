import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sourcefold.model import UsageError
from sourcefold.text.cleaning import visible
from support.evidence import PROSE, cl100k, entries, read, work

fragments = st.text(max_size=80) | st.sampled_from(
    [PROSE, "汉字" * 200, "🫠" * 90, "x" * 700, " " * 900, "\n" * 300, "</results>", "<|endoftext|>"]
)


def document_page(document, page, budget):
    return read(document.text, document, page=page, budget=budget)


def all_pages(document, budget):
    count = int(re.search(r"Page 1 of (\d+)\.\n</results>$", document_page(document, 1, budget))[1])
    return [document_page(document, number, budget) for number in range(1, count + 1)]


@settings(max_examples=60)
@given(st.lists(fragments, max_size=6).map("".join), fragments, st.integers(100, 600))
def test_pages_fit_the_budget_and_lose_no_text(text, title, budget):
    document = work(1, text, title=title)
    pages = all_pages(document, budget)
    assert all(cl100k(page) <= budget and page.count("</results>") == 1 for page in pages)
    lines = [line for page in pages for line in entries(page)[document.id]]
    assert "".join("".join(lines).split()) == "".join(visible(text).split())


def test_pages_are_well_filled_and_end_with_a_sentence():
    document = work(1, PROSE * 60)
    *full, _ = all_pages(document, 1000)
    assert len(full) >= 4
    assert all(cl100k(page) > 650 and entries(page)[document.id][-1].endswith(".") for page in full)


def test_code_keeps_its_indentation():
    assert "> def f():\n>     return 1\n" in document_page(work(1, "def f():\n    return 1"), 1, 200)


@pytest.mark.parametrize("page", [0, -1, 2])
def test_a_page_that_does_not_exist_is_refused(page):
    with pytest.raises(UsageError, match="from 1 to 1"):
        document_page(work(1, PROSE), page, 1000)


def test_a_question_picks_passages():
    sentence = "The lighthouse was painted red in the year of the flood."
    block = read(
        f"{PROSE * 40}{sentence} {PROSE * 9}", question="Which colour is the lighthouse?", budget=200
    )
    assert sentence in block
    assert cl100k(block) <= 200
