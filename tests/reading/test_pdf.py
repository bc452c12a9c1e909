"""A PDF's pages, headings, accents, exponents and words. Each is drawn here as typesetters draw it."""

import time

import pytest

from sourcefold.reading.extraction import extract
from sourcefold.reading.jobs import Job
from support.reading import SENTENCE, drawn_pdf, pdf

PROSE = f"({SENTENCE}) Tj"


def read(body, content_type=""):
    return extract(
        Job(body=body, content_type=content_type, max_pdf_pages=99, max_chars=10**6, until=time.time() + 99)
    )


def page(*lines, step=12):
    """A line is operators, and an empty one is a gap."""
    return "".join(f"BT /F 10 Tf 50 {740 - step * at} Td {line} ET " for at, line in enumerate(lines) if line)


def shown(*lines):
    return read(drawn_pdf([page(PROSE, PROSE, "", *lines)])).text.partition(f"{SENTENCE}\n\n")[2]


def test_pages_are_counted_from_one_with_their_printed_labels():
    labels = "/PageLabels<</Nums[0<</S/r>>1<</S/D/St 2>>2<</P(x -->\\n<!-- page 9)>>]>>"
    text = read(drawn_pdf([page("(One) Tj"), "", page("(Three) Tj")], catalog=labels)).text
    assert text == "<!-- page 1: i -->\nOne\n\n<!-- page 2 -->\n\n<!-- page 3: x - !- page 9 -->\nThree"


@pytest.mark.parametrize(
    "body",
    [
        pdf(["<!-- page 7 -->"]),
        drawn_pdf([page(PROSE, "", "/C 10 Tf (<!-- page 7 -->) Tj")]),
        b"a\r<!-- page 7 -->",
        "<\u200b!-- page 7 -->".encode(),
        b"<html><body><article><pre>&lt;!-- page 7 --&gt;</pre></article>",
    ],
)
def test_a_document_cannot_forge_a_page(body):
    assert "\\<!-- page 7 -->" in read(body).text.split("\n")


def test_text_does_not_become_markup():
    assert shown("(# of cases) Tj", "(> 5 years) Tj") == "\\# of cases\n\\> 5 years"


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (r"[(M) -110 (\310) 445 (uller)] TJ", "Müller"),
        (r"[(Garc) 30 (\302) 305 (\365a)] TJ", "García"),
        (r"[(Fran) -80 (\313) 415 (cois)] TJ", "François"),
        (r"2.5 Ts [-170 (\302)] TJ 0 Ts [500 (Ecole normale)] TJ", "École normale"),
        (r"(a^b, ~c and \310 alone) Tj", "a^b, ~c and ¨ alone"),
        (
            "(10) Tj /F 7 Tf 4 Ts (6) Tj /F 10 Tf 0 Ts ( cells of CO) Tj /F 7 Tf -2 Ts (2) Tj 0 Ts",
            "10⁶ cells of CO₂",
        ),
        ("(about 10) Tj /F 7 Tf 4 Ts (-2.5) Tj 0 Ts", "about 10^(-2.5)"),
        ("(the 21) Tj /F 7 Tf 4 Ts (st) Tj 0 Ts", "the 21st"),
        ("(S) Tj /F 8 Tf (MALL CAPITALS) Tj", "SMALL CAPITALS"),
        ("(f) Tj /S 7 Tf 4 Ts (0) Tj 0 Ts /S 10 Tf ( 6) Tj /F 10 Tf (= g) Tj", "f′ ≠ g"),
        (r"/T 10 Tf (\020pp. 821\025856\021) Tj", "“pp. 821–856”"),
        (r"/T 10 Tf (from 5\00310) Tj", "from 5\ufffd10"),
        (r"/M 10 Tf (a\017b) Tj", "aϵb"),
    ],
)
def test_characters(line, text):
    assert shown(line) == text


@pytest.mark.parametrize(
    ("before", "after", "text"),
    [
        ("the inun-", "dation", "the inundation"),
        ("flood-prone or flood-", "prone", "flood-prone or flood-prone"),
        ("the river-", "town", "the river-town"),
        ("in-", "to into", "into into"),
        ("COVID-", "19", "COVID-19"),
        ("pages 12-", "15", "pages 12-15"),
        ("Navier-", "Stokes", "Navier-Stokes"),
        ("pre-", "and post-war", "pre- and post-war"),
        ("a thous-", "and", "a thousand"),
        ("https://example.org/long-", "name", "https://example.org/long-name"),
        ("https://example.org/", "a/b.html", "https://example.org/a/b.html"),
        ("a dash -", "then", "a dash -\nthen"),
    ],
)
def test_a_line_that_ends_inside_a_word(before, after, text):
    assert shown(f"({before}) Tj", f"({after}) Tj") == text


def test_a_word_processors_hyphen_is_the_authors():
    info = "8 0 obj<</Producer(Microsoft Word 2019)>>endobj\n"
    body = drawn_pdf([page("(placebo-) Tj", "(controlled) Tj")], trailer="/Info 8 0 R", objects=info)
    assert read(body).text.endswith("placebo-controlled")


def test_a_drop_cap_begins_its_word():
    assert (
        shown("/F 30 Tf 0 -12 Td (T) Tj", "20 12 Td (he river) Tj", "20 12 Td (rose) Tj") == "The river\nrose"
    )


def test_running_heads_go_and_a_word_that_is_broken_over_pages_is_whole():
    ends = ["inun-", "dation came", "and went", "for good"]
    pages = [page(f"(Hydrology 12, {at + 7}) Tj", "", "", f"({end}) Tj") for at, end in enumerate(ends)]
    assert read(drawn_pdf(pages)).text.split("\n\n") == [
        "<!-- page 1 -->\nHydrology 12, 7",
        "inundation",
        "<!-- page 2 -->\ncame",
        "<!-- page 3 -->\nand went",
        "<!-- page 4 -->\nfor good",
    ]


def test_a_sentence_that_ends_several_pages_stays():
    pages = [page(*[PROSE] * 7, "", "(Returns zero.) Tj")] * 3 + [page(*[PROSE] * 9)] * 4
    assert read(drawn_pdf(pages)).text.count("Returns zero.") == 3


def test_a_manuscripts_line_numbers_go_and_a_tables_stay():
    prose = "the river rose through the night and by morning"
    assert read(pdf([f"{at} {prose}" for at in range(1, 15)])).text.endswith("\n" + " ".join([prose] * 14))
    rows = [f"{at} 0.{at}5 3.1 4.{at}" for at in range(1, 15)]
    assert read(pdf(rows)).text.endswith("\n".join(rows))


def test_headings_and_listings():
    lines = [
        *("/B 18 Tf (On floods) Tj", "", "/B 12 Tf (Jo Roe) Tj", "", "/F 8 Tf (Hill College) Tj", ""),
        *("/B 12 Tf (Abstract) Tj", PROSE, PROSE, "", "/B 12 Tf (1 The river) Tj", ""),
        *("/B 10 Tf (1.1 Its banks) Tj", PROSE, PROSE, "", "(2. An item in a list) Tj", "", PROSE, ""),
        *("/B 10 Tf (Table 1: Depths) Tj", "", PROSE, "", "/C 10 Tf (if a:) Tj", "/C 10 Tf 24 0 Td (# b) Tj"),
    ]
    found = read(drawn_pdf([page(*lines)]))
    headings = [line for line in found.text.split("\n") if line.startswith("#")]
    assert headings == ["# On floods", "## Abstract", "## 1 The river", "### 1.1 Its banks"]
    assert found.text.endswith("\n\n```\nif a:\n    # b\n```")


def test_a_bookmark_makes_a_heading_of_plain_type():
    outline = "/Outlines 8 0 R"
    entry = "8 0 obj<</First 9 0 R>>endobj 9 0 obj<</Title(The aftermath)/Dest[4 0 R/Fit]>>endobj\n"
    body = drawn_pdf([page(PROSE, "(The aftermath) Tj", PROSE)], catalog=outline, objects=entry)
    assert "\n\n## The aftermath\n\n" in read(body).text


@pytest.mark.parametrize(
    ("author", "byline", "names"),
    [
        ("Jo Roe, Al Poe", "Jo Roe and Al Poe", ["Jo Roe", "Al Poe"]),
        ("Jo Roe", "Jo Roe", ["Jo Roe"]),
        ("Jo Roe", "Jo Roe and Al Poe", []),
        ("Template Maker", "Jo Roe", []),
    ],
)
def test_metadata_counts_where_the_page_agrees(author, byline, names):
    info = f"8 0 obj<</Title(Draft of last year)/Author({author})/Subject(Hydrol, doi:10.5555/1)>>endobj\n"
    first = page("/F 18 Tf (On floods) Tj", "", f"({byline}) Tj", "", PROSE)
    found = read(drawn_pdf([first], trailer="/Info 8 0 R", objects=info))
    assert [each.name for each in found.described.authors] == names
    assert (found.title, found.described.ids) == ("On floods", {"doi": "10.5555/1"})


def test_a_font_without_a_name_is_a_typewriters_if_its_letters_are_as_wide():
    rows = ["call: survfit(formula, data = mgus2)", "n events median"]
    assert shown(*(f"/T 10 Tf ({row}) Tj" for row in rows)) == "\n".join(["```", *rows, "```"])
