"""Which part of a page is taken for its content."""

import json
import runpy

import pytest

from sourcefold.reading.jobs import Job
from sourcefold.reading.markup import from_html
from support.shared import ROOT

OWN = "The gauge at the old mill showed that the water had risen by two metres before anyone was awake."
STORY = "<meta property=og:type content=article>"
THREAD = "<link rel=canonical href='https://example.org/threads/7'>"


def prose(first, count=4):
    return "".join(
        f"<p>On day {day} the river rose {day * 3} inches, and family {day} of the lower town moved "
        f"to hill {day} with everything that they could carry.</p>"
        for day in range(first, first + count)
    )


def read(body, head="", max_chars=1_000_000):
    html = (
        f"<html><head><title>Floods</title>{head}</head><body><nav><a href=/>Front page</a></nav>{body}"
        "<footer>All rights reserved</footer></body></html>"
    )
    limits = {"max_pdf_pages": 1, "max_chars": max_chars, "until": 0}
    return from_html(html, Job(body=b"", url="https://example.org/a/b", content_type="text/html", **limits))


@pytest.mark.parametrize("head", ["", STORY])
@pytest.mark.parametrize("outer", ["main", "article", "div"])
@pytest.mark.parametrize(
    "name", ["related-work", "viral-load", "social-media", "cookies", "comments", "navigation"]
)
def test_a_section_stays_whatever_its_name(name, outer, head):
    title = name.replace("-", " ").title()
    section = f"<section id={name}><h2>{title}</h2><p>{OWN}</p></section>"
    others = [f"<section><h2>Part {at}</h2>{prose(at)}</section>" for at in (1, 10)]
    for at in range(3):
        text = read(f"<{outer}>{''.join([*others[:at], section, *others[at:]])}</{outer}>", head).text
        assert f"## {title}\n\n{OWN}" in text
        assert "Front page" not in text
        assert "rights reserved" not in text


@pytest.mark.parametrize(
    "html",
    [
        "<aside>Do not drink the water.</aside>",
        "<div class=sidebar><p>Do not drink the water.</p></div>",
        "<p>They said <span class=share>do not drink</span> it that day.</p>",
        "<table><tr><th>Rule<td><span class=rating>do not drink</span></table>",
        "<form><pre>do not drink\nthe water</pre></form>",
        "<div role=tabpanel hidden><p>Do not drink the water.</p></div>",
        "<details><summary>More</summary>Do not drink the water.</details>",
        "<figure><img src=a.png><figcaption>Do not drink here</figcaption></figure>",
        "<div class=table__adKqa><table><tr><th>A<th>B<tr><td><a href=/r>not drink</a><td>1</table></div>",
        "<blockquote><p>We wait.</p><footer>Mayor, in Do not drink</footer></blockquote>",
    ],
)
def test_content_stays_whatever_its_tag(html):
    assert "not drink" in read(f"<main>{prose(1)}{html}{prose(10)}</main>").text


@pytest.mark.parametrize(
    "html",
    [
        "<div class=share-bar><a href=/s>Unwanted</a></div>",
        "<div class=newsletter><p>Unwanted letters come every single day.</p><button>Join</button></div>",
        "<div style='display: none'>Unwanted</div>",
        "<span class=sr-only>Unwanted</span>",
        f"<div id=comments><h2>Comments</h2><div class=comment><p>Unwanted. {OWN}</p></div></div>",
        "<div class=related>" + f"<h3><a href=/o>Unwanted</a></h3><p>{OWN}</p>" * 2 + "</div>",
    ],
)
def test_furniture_goes(html):
    text = read(f"<main>{prose(1, 8)}{html}</main>").text
    assert "day 8" in text
    assert "Unwanted" not in text


def test_a_long_notice_about_cookies_is_not_the_content():
    cards = "".join(f"<a href=/{at}><h2>Recipe {at}</h2></a>" for at in range(5))
    text = read(f"<main>{cards}</main><div role=dialog>{prose(1, 9)}<button>Agree</button></div>").text
    assert text == "\n\n".join(f"## [Recipe {at}](https://example.org/{at})" for at in range(5))


def test_a_thread_keeps_every_post_and_its_writer():
    quoted = f"<blockquote>{OWN} {OWN}</blockquote>No."
    posts = {"ann": f"{OWN} {OWN}", "bo": quoted, "cy": prose(1)}
    html = "".join(
        f"<div class=post><div class=user><a href=/u>{name}</a><div>Joined 2019</div></div>"
        f"<div class=words>{text}</div></div>"
        for name, text in posts.items()
    )
    text = read(f"<div>{html}</div>", THREAD).text
    assert text.startswith(f"ann\n\n{OWN} {OWN}\n\nbo\n> The gauge at the old mill")
    assert "…\n\nNo.\n\ncy\n\nOn day 1" in text
    assert "Joined" not in text


def test_a_question_comes_with_its_answers():
    answers = "".join(f"<div class=answer><div class=post-text>{prose(at)}</div></div>" for at in (1, 10))
    question = f"<div id=question><div class=post-text><p>{OWN}</p></div></div>"
    text = read(f"<div>{question}<div id=answers>{answers}</div></div>").text
    assert text.startswith(OWN)
    assert "day 13" in text


def test_comments_are_the_content_where_there_is_nothing_else():
    rows = "".join(f"<tr><td><div class=comment>{prose(at, 1)}</div></td></tr>" for at in range(5))
    assert read(f"<table class=comment-tree>{rows}</table>").text.count("On day") == 5


def test_a_part_that_was_streamed_late_takes_its_place():
    text = read(
        f"<main>{prose(1)}<template id=B:0></template>{prose(10)}</main><div hidden id=S:0><p>{OWN}</div>"
    ).text
    assert text.index("day 4") < text.index(OWN) < text.index("day 10")


def test_a_story_that_only_json_ld_holds():
    data = json.dumps({"@type": "NewsArticle", "articleBody": f"{OWN}\n{OWN} {OWN}"})
    assert read(f"<script type=application/ld+json>{data}</script>").text == f"{OWN}\n\n{OWN} {OWN}"


def test_a_name_that_most_of_the_content_has_is_no_sign_of_furniture():
    pieces = (prose(1), "<ul><li>Sandbags</li></ul>", prose(10), prose(20))
    assert "- Sandbags" in read("".join(f"<div class=page-widget>{each}</div>" for each in pieces)).text


def test_control_characters_are_left_out():
    assert read(f"<p>{OWN}\x01&#xffff;</p><pre>a\x0cb\x1b</pre>").text == f"{OWN}\n\n```\na b\n```"


def test_links_follow_the_base_element():
    text = read(f"<p>{OWN} <a href=c>More</a></p>", "<base href=/v2/>").text
    assert text == f"{OWN} [More](https://example.org/v2/c)"


def test_a_page_of_countless_elements_is_cut_and_says_so():
    found = read(prose(1) + "<b></b>" * 50_000 + f"<p>{OWN}</p>", max_chars=1000)
    assert "day 4" in found.text
    assert OWN not in found.text
    assert "very long" in found.shortfall


@pytest.mark.shared
def test_pages_of_many_kinds():
    benchmark = runpy.run_path(str(ROOT / "benchmarks" / "extraction.py"))
    score = runpy.run_path(str(benchmark["CORPORA"] / "pages" / "score.py"))
    truths = benchmark["load"]("pages")
    texts = {
        each["file"]: text for each, (text, _) in zip(truths, benchmark["read_all"](truths), strict=True)
    }
    result = score["evaluate"](truths, texts)["all"]
    assert result["f1"] >= 0.92
    assert result["structure"] >= 0.96
    assert min(result[sort] for sort in score["ITEMS"]) >= 0.92


def test_a_long_table_keeps_the_heading_and_the_words_above_it():
    rows = "".join(f"<tr><td>Day {day}<td>{prose(day, 1)}" for day in range(30))
    table = f"<div class=table><table><tr><th>Day<th>Events{rows}</table></div>"
    assert read(f"<div><h2>The gauge</h2><p>{OWN}</p>{table}</div>").text.startswith(f"## The gauge\n\n{OWN}")


def test_an_index_keeps_its_links():
    rows = "".join(f"<tr><td><a href=/{at}>measure_level_{at}</a>()<td>inline" for at in range(40))
    text = read(f"<div><p>{OWN}</p></div><div><table>{rows}</table></div>").text
    assert "[measure_level_39](https://example.org/39)" in text


def test_a_reference_keeps_its_author_and_date():
    item = "<li><span class=author>Roe</span> <span class=date>1999</span> <i>On floods</i>"
    assert "- Roe 1999 *On floods*" in read(f"<main>{prose(1)}<ul>{item}</ul>{prose(9)}</main>").text
