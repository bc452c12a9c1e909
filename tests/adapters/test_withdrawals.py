import pytest

from sourcefold.adapters.arxiv_withdrawals import is_withdrawn

WITHDRAWN = """
This research has been withdrawn
Has been withdrawn by the author
The paper "On otters" has been withdrawn
This manuscript, which had errors, has been withdrawn
Need to be withdrawn due to mistakes
Request to withdraw due to errors
Withdrawn
Withdrawn by the authors due to an error in Lemma 2
WITHDRAWN: a co-author found a mistake in the data
Withdrawn; superseded by arXiv:2401.00001
Paper withdrawn
Withdrawn paper
It has been withdrawn by the author
12 pages, 3 figures, withdrawn
10 pages. Temporarily withdrawn for revision
This paper has been withdrawn by the author due to a crucial sign error
This paper has been withdraw by the authors
This manuscript (arXiv:2401.00001) is hereby formally withdrawn
The article has been withdrawn from arXiv
There is a gap in the proof, so the paper is withdrawn
Due to an error in Eq. 4 this paper has been withdrawn
The paper has a serious flaw and has been withdrawn
The main theorem is false, and the paper needs to be withdrawn
arXiv admin note: This submission has been withdrawn by arXiv administrators due to text overlap
arXiv admin note: This version has been removed by arXiv administrators due to copyright infringement
We have decided to withdraw this paper until the experiments are repeated
The authors are withdrawing the manuscript
We respectfully request the withdrawal of this preprint
The paper has an error, and we would like to withdraw it
This work has been retracted
v1: 9 pages; v2: withdrawn
"""
STANDING = """
Previously withdrawn, now corrected
Was withdrawn from the conference
9 pages, 2 figures
Supersedes the withdrawn arXiv:2401.00001
Withdrawn arXiv:2401.00001 is superseded by this paper
This paper replaces arXiv:2401.00001, which has been withdrawn
Replaces a withdrawn submission
Supersedes arXiv:2401.00001 (withdrawn)
Version 1 was withdrawn
Replaces an older, withdrawn note
Builds on an older (withdrawn) note
An earlier version of this paper was withdrawn
The previous version was withdrawn because of an error, which is now fixed
Section 4 of the paper has been withdrawn
The claim about Theorem 2 is withdrawn
We withdraw the claim of optimality
We withdraw the paper's second conjecture
This paper is based on a note that had an error and was withdrawn
Withdrawn from the conference; extended version
This paper was withdrawn from ICLR
We withdrew this paper from the journal
We decided not to withdraw this paper
This paper has not been withdrawn
This paper was withdrawn in error and has been reinstated
v2: withdrawn; v3: proof repaired
Comment on a retracted paper
"""
ABOUT_WITHDRAWAL = """
We study why papers are withdrawn from arXiv.
A plate is withdrawn from a bath. The paper is withdrawn from the liquid at constant speed.
Withdrawn papers are still cited long after the article is retracted.
Retracted articles keep their readers. Authors may withdraw the paper at any time.
Withdrawal symptoms were recorded after the drug had been withdrawn.
This paper studies retracted work, and this work retracts a graph onto a cycle.
"""


def lines(text):
    return text.strip().splitlines()


@pytest.mark.parametrize("comment", lines(WITHDRAWN))
def test_a_comment_says_that_the_paper_is_withdrawn(comment):
    assert is_withdrawn("Tides", "An abstract.", comment)


@pytest.mark.parametrize("comment", lines(STANDING))
def test_a_comment_about_something_else_does_not(comment):
    assert not is_withdrawn("Tides", "An abstract.", comment)


@pytest.mark.parametrize(
    "text",
    [
        "This paper has been\n  withdrawn.",
        "Withdrawn",
        "[Withdrawn] Tides",
        "Tides. We withdraw this note.",
    ],
)
def test_a_title_or_an_abstract_may_say_it(text):
    assert is_withdrawn(text, "", "")
    assert is_withdrawn("Tides", text, "")


def test_a_title_may_say_it_in_brackets():
    assert is_withdrawn("Tides (withdrawn)", "", "")


@pytest.mark.parametrize("text", lines(ABOUT_WITHDRAWAL))
def test_a_paper_about_withdrawal_stands(text):
    assert not is_withdrawn(text, text, "")
