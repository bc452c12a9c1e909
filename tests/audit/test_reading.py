"""Reference lists as people paste them, and references in the usual styles."""

from textwrap import fill

import pytest

from sourcefold import UsageError
from sourcefold.audit.lists import entries_in
from sourcefold.audit.parsing import WrittenReference
from sourcefold.audit.references import read_references
from sourcefold.bibliography.records import hit_from_record
from sourcefold.matching.authors_and_venues import surnames

TITLE = "Kelp forests and sea otters"
STYLES = [
    f"Alpha, A., & Beta, B. C. (2019). {TITLE}. *Marine Notes*, *12*(3), 45–59.",
    f"Alpha A, Beta BC, et al. {TITLE}. Mar Notes. 2019 Nov;12(3):45-59.",
    f"A. Alpha and B. C. Beta, “{TITLE},” Marine Notes, vol. 12, no. 3, pp. 45–59, 2019.",
    f"Alpha, A. & Beta, B. C. {TITLE}. Mar. Notes 12, 45–59 (2019).",
    f"A. Alpha, B.C. Beta, {TITLE}, Mar. Notes 12 (2019) 45–59.",
    f"Alpha, A., Beta, B.C.: {TITLE}. In: Marine Notes, vol. 12, pp. 45–59 (2019)",
    f"Ann B. Alpha, Bo Beta. 2019. {TITLE}. Marine Notes, 12(3):45–59.",
    f'Alpha, Ann, and Bo Beta. "{TITLE}." Marine Notes 12, no. 3 (2019): 45–59.',
    f"Alpha, A. and Beta, B. (2019) '{TITLE}', Marine Notes, 12(3), pp. 45-59.",
    f"Alpha, A.; Beta, B. C. {TITLE}. Mar. Notes 2019, 12 (3), 45–59.",
    f"Alpha AB, Beta B (2019) {TITLE}. Mar Notes 12: 45-59. Accessed 3 March 2021.",
    f"**{TITLE}** by Alpha & Beta (2019), _Marine Notes_ 12, 45–59.",
    f"Alpha, A. , Beta, B.C.(2019).{TITLE}. Marine Notes,12, 45–59. [PubMed] [Google Scholar]",
    f"KelpNet: Alpha A, Beta BC. {TITLE}. Mar Notes. 2019;12:45-59. [[pdf]](https://example.org/a)",
    f"Ann Alpha and Bo Beta. 2019. {TITLE}. Mar. Notes 12, 3 (2019), 45–59.",
    f"Alpha, A. and Beta, B.: {TITLE}, Mar. Notes, 12, 45–59, 2019.",
    f"A Alpha, BC Beta, “{TITLE},” Marine Notes (1982), vol. 12, pp. 45–59, Mar. 2019.",
    f"Alpha A, Beta B. {TITLE}. Mar Notes. 2019 Nov 5;12 Suppl 2:45-59.",
    f"Alpha, A.; Beta, B.; et al. {TITLE}. Mar. Notes (1982) 2019, 12, 45–59.",
    f'Alpha, Ann; Beta, Bo (Nov 2019). "{TITLE}". Marine Notes. 12 (3): 45–59. Archived on 2021-06-23.',
    f"Alpha, Ann, and Bo Beta, ‘{TITLE}’, Marine Notes, 12.3 (2019), pp. 45–59",
    f"Alpha et al. (2019) Ann Alpha and Bo Beta. {TITLE}. Marine Notes, 12:45–59, 2019.",
]
FIRST = "Alpha, A. (2019). Kelp forests and sea otters. Marine Notes, 12, 45-59."
SECOND = "Beta, B., Gamma, C. (2020). Urchin barrens in a warming sea. Coastal Letters, 3, 1-9."


@pytest.mark.parametrize("text", STYLES)
def test_each_style_gives_the_same_fields(text):
    written = WrittenReference(text)
    for record in (
        written.guess(),
        written.around(hit_from_record({"title": TITLE.upper(), "authors": ["Alpha, A."]})),
    ):
        hit = hit_from_record(record)
        assert (hit.title, hit.published, hit.volume, hit.pages.replace("–", "-")) == (
            TITLE,
            "2019",
            "12",
            "45-59",
        )
        assert surnames(hit.authors) == ("alpha", "beta")


@pytest.mark.parametrize(
    ("ending", "ids"),
    [
        ("doi:10.5555/A_b(97)1-0.", {"doi": "10.5555/a_b(97)1-0"}),
        ("[https://doi.org/10.5555/a_b_c](https://doi.org/10.5555/a_b_c)", {"doi": "10.5555/a_b_c"}),
        (
            "<https://doi.org/10.5555/abc>. PMID: 123; PMCID: PMC45",
            {"doi": "10.5555/abc", "pmid": "123", "pmcid": "PMC45"},
        ),
        ("arXiv preprint arXiv:2005.14165v2 [cs.CL].", {"arxiv": "2005.14165"}),
        ("doi: [10.5555/a_b_c](https://doi.org/10.5555/a_b_c).", {"doi": "10.5555/a_b_c"}),
        ("(doi:10.5555/abc)Google Scholar", {"doi": "10.5555/abc"}),
        ("CoRR, abs/2005.14165.", {"arxiv": "2005.14165"}),
    ],
)
def test_identifiers_are_found(ending, ids):
    [cited] = read_references([f"{FIRST} {ending}"]).references
    assert (cited.hit.ids, cited.hit.title, cited.hit.published) == (ids, TITLE, "2019")


@pytest.mark.parametrize(
    "layout",
    [
        "{0}\n{1}\n",
        "\n\n{0}\n\n\n{1}",
        "[1] {0} [2] {1}",
        "Here are some sources:\n\n1. {0}\n2. {1}\n\nI hope that these help.",
        "1. {0}\n\n1. {1}",
        "1\t{0}\n2\t{1}",
        "- {0}\n- {1}",
        "[^1]: {0}\n[^2]: {1}",
        "# Otters\n\nAs in 2019.\n\n## References\n\n* {0}\n* {1}\n\n## Appendix\n\nData of 2020.",
        "References\n----------\n{0}\n{1}",
        "1. {0}\n3. {1}",
        "7. {0}\n7. {1}",
        "{0} {1}",
        "- Marine life\n  - {0}\n  - {1}",
        "1. **Kelp**\n   - {0}\n2. **Urchins**\n   - {1}",
        "- {0}\n  - {1}",
        "### 1. {0}\n\n### 2. {1}",
        "1. {0}\n   - **Summary:** It began in 1990.\n2. {1}",
        "| # | Reference |\n|---|---|\n| 1 | {0} |\n| 2 | {1} |",
        "- {0}\n\n## Sources\n\n- {1}",
        "## References\n\n1. {0}\n\n## Further reading\n\n1. {1}",
    ],
)
def test_each_layout_gives_the_same_entries(layout):
    assert [each.text for each in entries_in(layout.format(FIRST, SECOND))] == [FIRST, SECOND]


@pytest.mark.parametrize(
    "layout",
    [
        "1. **{title}**\n   - **Authors:** Ann Alpha, Bo Beta\n   - **Year:** 2019\n   - **DOI:** {doi}\n",
        "### {title}\n\n- Authors: Alpha, A., & Beta, B.\n- Published: 2019\n- Link: https://doi.org/{doi}\n",
        "Title: {title}\nAuthors: Ann Alpha and Bo Beta\nYear: 2019\nDOI: {doi}\n\n",
        "\\bibitem[{{Alpha et~al.(2019)}}]{{a}}\nA.~Alpha and B.~B{{\\'e}}ta.\n\\newblock {title}.\n"
        "\\newblock {{\\em Notes}}, 12\\penalty0 (3):\\penalty0 45--59, 2019.\n\\newblock \\doi{{{doi}}}.\n",
    ],
    ids=range(4),
)
def test_an_entry_may_have_a_line_for_each_field(layout):
    references = read_references(layout.format(title=TITLE, doi="10.5555/a_b") * 2).references
    assert len(references) == 2
    for cited in references:
        hit = cited.readings(hit_from_record({"title": TITLE}))[0]
        assert (hit.title, hit.published, hit.ids) == (TITLE, "2019", {"doi": "10.5555/a_b"})
        assert surnames(hit.authors) == ("alpha", "beta")


def test_no_reference_is_left_out():
    assert len(entries_in(f"{FIRST}\nhttps://doi.org/10.5555/a\nhttps://doi.org/10.5555/b")) == 2
    assert len(entries_in(f"1. {FIRST}\n\nGamma, C. Otters at play. Marine Notes, in press.")) == 2
    assert len(entries_in(f"1. Otters. 2019.\n2. Kelp, from many\nsources.\n3. {SECOND}")) == 3
    vancouver = f"Alpha A, Beta B. {TITLE}. J. Mar. Notes of the North. 2019;12:45-59."
    assert [each.text for each in entries_in(f"{vancouver} {vancouver}")] == [vancouver] * 2
    wrapped = "\n".join(fill(text, 60) for text in (FIRST, f"WWF {SECOND[19:]}", FIRST))
    assert len(entries_in(wrapped)) == 3


@pytest.mark.parametrize(("marks", "indent"), [(("[1] ", "[2] "), ""), (("", ""), "    "), (("", ""), "")])
def test_wrapped_lines_are_joined(marks, indent):
    wrapped = [
        mark
        + text.replace(" sea", f"\n{indent}sea")
        .replace(", 12", f",\n{indent}12")
        .replace("1-", f"1-\n{indent}")
        for mark, text in zip(marks, (FIRST, SECOND), strict=True)
    ]
    assert [each.text for each in entries_in("\n".join(wrapped))] == [FIRST, SECOND]


@pytest.mark.parametrize("width", [45, 60, 75, 90])
@pytest.mark.parametrize(
    "style",
    [
        "{family}, A., & Eta, E. ({year}). {title}. J. Mar. Notes, 12, 45-59. https://doi.org/10.5555/{year}",
        "{family} A, Eta E. {title}. Marine Notes, Series B. {year};12:45-59.",
        "Ann {family} and Ed Eta. {year}. {title}. In Proceedings of the Seaweed Workshop, pages 45-59.",
        "A {family}, E Eta, and Z Zeta. {title}. Marine Notes and Coastal Letters, 12(3):45-59, {year}.",
        "{family} A, Eta E ({year}) {title}. Chapman and Hall",
        "A. {family}, E. Eta, Z. Zeta and T. Theta, Mar. Notes, {year}, 12, 45-59.",
    ],
    ids=range(6),
)
def test_a_list_from_a_pdf_is_parted_by_how_its_entries_open(style, width):
    titles = [TITLE, "Urchins after the storms of 2011 California, Oregon and Alaska", "Mink at sea"] * 3
    families = ["Alpha", "van der Berg", "Müller-Li"] * 3
    entries = [
        style.format(family=family, year=2001 + at, title=title + " and more" * at)
        for at, (family, title) in enumerate(zip(families, titles, strict=True))
    ]
    assert [each.text for each in entries_in("\n".join(fill(text, width) for text in entries))] == entries


def test_a_link_closes_an_entry():
    entry = "Kelp Consortium (KC). Counts of sea otters along the coast. (2019) https://doi.org/10.5555/kc."
    assert [each.text for each in entries_in("\n".join([fill(entry, 52)] * 3))] == [entry] * 3


def test_a_link_that_is_broken_after_a_stop_is_joined():
    for link in ("https://doi.\norg/10.5555/j.otter.1", "doi:10.5555/j.\notter.1"):
        assert read_references(f"[1] {FIRST} {link}").references[0].hit.ids == {"doi": "10.5555/j.otter.1"}


def test_a_long_dash_stands_for_the_authors_above():
    listed = read_references(
        f"{SECOND}\n———. “{TITLE}.” Marine Notes, 2019.\n——, and E. Eta, 2021: Mink."
    ).references
    assert [surnames(each.hit.authors) for each in listed] == [("beta", "gamma")] * 2 + [("beta", "eta")]


def test_an_item_of_a_programs_list_may_keep_its_number():
    for cited in read_references([f"[1] {FIRST}", f"2.{FIRST}"]).references:
        assert (cited.hit.title, cited.hit.authors[0].name) == (TITLE, "Alpha, A")


@pytest.mark.parametrize(
    ("ending", "volume", "pages"),
    [
        ("Marine Notes. 2019;12.", "12", None),
        ("Marine Notes 12, no. 3 (2019).", "12", None),
        ("Marine Notes. 2019;12-13:45-59.", "12", "45-59"),
        ("Marine Notes 12, 1985 (2019).", "12", "1985"),
        ("In: 7th Seaweed Workshop. 2019:45-59.", None, "45-59"),
        ("Coastal Post, 12 March 2019.", None, None),
        ("Chapman and Hall, 2019. ISBN 0-521-53927-7.", None, None),
    ],
)
def test_numbers_are_told_apart(ending, volume, pages):
    record = WrittenReference(f"Alpha A. {TITLE}. {ending}").guess()
    assert (record["year"], record.get("volume"), record.get("pages")) == (2019, volume, pages)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("missing.bib", "cannot read missing.bib"),
        ("\n\n", "has no references"),
        ("<html><p>Alpha 2019</p></html>\n", "is HTML"),
        ([3], "reference 1 must be a text or a mapping"),
        (["Otters"] * 10_001, "more than 10,000 references"),
    ],
    ids=range(5),
)
def test_bad_input_is_refused(given, message):
    with pytest.raises(UsageError, match=message):
        read_references(given)
