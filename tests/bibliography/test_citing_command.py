"""What a source says of a work reaches every format, through the installed command."""

import csv
import io
import json

import pytest
from click.testing import CliRunner

from sourcefold.cli.dedupe import command
from sourcefold.cli.options import FORMATS
from sourcefold.text.authors import authors_in
from sourcefold.text.retractions import says_retracted
from support.citations import READERS, read_back
from support.upstreams import loopback_config, pages, rss, searxng, serve

TITLE = "Otters and the return of kelp to northern bays"
AUTHORS = [
    {"family": "Sol Vega", "given": "Ana"},
    {"family": "LI", "given": "Wei"},
    {"name": "Example Genomics"},
    {"family": "van der Author", "given": "Émile", "suffix": "Jr."},
]
NAMES = [
    ("Sol Vega", "Ana", ""),
    ("LI", "Wei", ""),
    ("Example Genomics", "", ""),
    ("van der Author", "Émile", "Jr."),
]
ARTICLE = {
    "DOI": "10.5555/a",
    "type": "journal-article",
    "title": [TITLE],
    "author": AUTHORS,
    "container-title": ["Journal of Examples"],
    "volume": "82",
    "issued": {"date-parts": [[2019, 11, 2]]},
    "published-print": {"date-parts": [[2020, 3]]},
}
BOOK = {
    "DOI": "10.5555/b",
    "type": "edited-book",
    "title": ["Otters of the world"],
    "editor": AUTHORS,
    "publisher": "Example & Sons",
    "container-title": ["Studies in Examples"],
    "ISBN": ["9780000000002"],
    "edition-number": "2",
    "issued": {"date-parts": [[2018]]},
}
CHAPTER = BOOK | {
    "DOI": "10.5555/c",
    "type": "book-chapter",
    "title": ["10<sup>6</sup> otters in H<sub>2</sub>O"],
    "author": AUTHORS[:1],
    "container-title": ["Studies in Examples", "Otters of the world"],
}
COPY = "https://repository.example/a_b%20c?x=1&y=~2"
OPEN = {
    "id": "https://openalex.org/W1",
    "doi": "https://doi.org/10.5555/a",
    "title": TITLE,
    "type": "article",
    "publication_date": "2019-11-02",
    "authorships": [
        {"author": {"display_name": name}}
        for name in ("Ana Sol Vega", "Wei Li", "Example Genomics", "Émile van der Author")
    ],
    "open_access": {"oa_url": COPY},
}
each_citation_format = pytest.mark.parametrize("form", READERS)


def crossref(*items):
    return {"message": {"total-results": len(items), "items": list(items)}}


def arxiv(title=TITLE, comment=""):
    return f"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:a="http://arxiv.org/schemas/atom"><entry>
    <id>http://arxiv.org/abs/1901.00001v2</id><title>{title}</title><summary>Otters.</summary>
    <published>2019-01-05T00:00:00Z</published><author><name>Ana Sol Vega</name></author>
    <a:comment>{comment}</a:comment><a:doi>10.5555/a</a:doi></entry></feed>"""


@pytest.fixture
def search(cli, server):
    def run(form, *arguments, **replies):
        serve(server, **replies)
        arguments = ("--sources", ",".join(replies), "--format", form, *arguments)
        return cli("otters", *arguments, config=loopback_config(server.url)).stdout

    return run


@pytest.fixture
def library(search):
    openalex = {"meta": {"count": 1}, "results": [OPEN]}
    return lambda form: search(form, crossref=crossref(ARTICLE, BOOK, CHAPTER), openalex=openalex)


def converted(text, form):
    done = CliRunner().invoke(command, ["-", "--format", form], input=text, catch_exceptions=False)
    return done.stdout


def assert_library_is_whole(text, form):
    article, book, chapter = sorted(read_back(text, form), key=lambda each: each["doi"])
    assert (article["authors"], article["year"], article["copy"]) == (NAMES, "2020", COPY)
    imprint = {
        "editors": NAMES,
        "publisher": "Example & Sons",
        "series": "Studies in Examples",
        "isbn": "9780000000002",
        "edition": "2",
    }
    assert book == book | imprint | {"authors": [], "venue": ""}
    assert chapter == chapter | imprint | {"authors": NAMES[:1], "venue": "Otters of the world"}
    assert chapter["title"] == ("10^6 otters in H_2O" if form == "bibtex" else "10⁶ otters in H₂O")


@each_citation_format
def test_names_imprints_and_the_year_of_the_issue_are_cited(library, form):
    assert_library_is_whole(library(form), form)


@pytest.mark.parametrize("first", [*READERS, "csv", "json", "jsonl"])
def test_dedupe_keeps_them_from_any_format_through_any_other(library, first):
    text = library(first)
    for between in [*READERS, "csv", "jsonl"]:
        for form in READERS:
            assert_library_is_whole(converted(converted(text, between), form), form)


@pytest.mark.parametrize(("year", "found"), [(2018, 0), (2019, 1), (2020, 1), (2021, 0)])
def test_a_date_filter_accepts_either_date(search, year, found):
    window = ("--since", f"{year}-01-01", "--until", f"{year}-12-31")
    assert len(json.loads(search("json", *window, crossref=crossref(ARTICLE)))["results"]) == found


def is_flagged(text, form):
    if form in READERS:
        return read_back(text, form)[0]["retracted"]
    if form == "csv":
        return next(csv.DictReader(io.StringIO(text)))["retracted"] == "true"
    if form in ("json", "jsonl"):
        document = json.loads(text)
        return document.get("results", [document])[0]["retracted"] is True
    return text.replace("RETRACTED:", "").count("RETRACTED") == 1


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize(
    "reply",
    [
        {"crossref": crossref(ARTICLE | {"title": [f"RETRACTED: {TITLE}"]})},
        {"searxng": searxng([{"title": f"RETRACTED: {TITLE}", "url": "https://journal.example/1"}])},
        {"arxiv": arxiv(comment="This paper has been withdrawn by the author")},
    ],
    ids=lambda reply: next(iter(reply)),
)
def test_a_lone_retracted_hit_is_flagged_in_every_format(search, reply, form):
    assert is_flagged(search(form, **reply), form)


@pytest.mark.parametrize(
    "preprint", [arxiv(comment="Withdrawn by the authors"), arxiv(f"Withdrawn: {TITLE}")]
)
@pytest.mark.parametrize("label", ["", "RETRACTED: "])
def test_an_article_is_flagged_for_its_own_retraction_only(search, preprint, label):
    article = ARTICLE | {"title": [label + TITLE]}
    [work] = json.loads(search("json", arxiv=preprint, crossref=crossref(article)))["results"]
    assert (work["sources"], work["title"]) == (["arxiv", "crossref"], label + TITLE)
    assert bool(work["retracted"]) == bool(label)


@pytest.mark.parametrize("between", [*READERS, "csv", "jsonl"])
@each_citation_format
def test_dedupe_keeps_a_retraction_and_notes_it_once(between, form):
    text = converted(f"PMID- 1\nTI  - {TITLE}\nPT  - Retracted Publication\n", between)
    assert "Retracted" in converted(text, form)
    text = converted(json.dumps({"title": TITLE, "doi": "10.5555/a", "retracted": True}), between)
    assert is_flagged(converted(text, form), form)


@pytest.mark.parametrize("form", [*READERS, "csv", "jsonl"])
def test_dedupe_does_not_flag_an_article_for_its_preprint(form):
    shared = {"title": TITLE, "authors": ["Sol Vega, Ana"], "year": 2020, "doi": "10.5555/a"}
    records = [shared | {"venue": "arXiv", "retracted": True}, shared | {"venue": "Otters", "volume": "3"}]
    merged = converted(json.dumps(records), form)
    [citation] = read_back(converted(merged, "bibtex"), "bibtex")
    assert (citation["venue"], citation["retracted"]) == ("Otters", False)


@pytest.mark.parametrize(
    "export",
    [
        "TY  - EDBOOK\nTI  - Otters\nAU  - Sol Vega, Ana\nT2  - Studies\nPB  - Example\nER  - \n",
        "%0 Edited Book\n%T Otters\n%A Sol Vega, Ana\n%B Studies\n%I Example\n",
        "PT B\nTI Otters\nBE Sol Vega, Ana\nSE Studies\nPU Example\nER\n",
        "PMID- 1\nBTI - Otters\nFED - Sol Vega, Ana\nED  - Sol Vega A\nCTI - Studies\nPB  - Example\n",
        "@book{a, title={Otters}, editor={Ana {Sol Vega}}, series={Studies}, publisher={Example}}",
        'Item Type,Title,Editor,Series,Publisher\nbook,Otters,"Sol Vega, Ana",Studies,Example\n',
    ],
)
def test_an_edited_book_is_read_from_each_programs_export(export):
    [book] = read_back(converted(export, "csl"), "csl")
    expected = {"authors": [], "editors": NAMES[:1], "series": "Studies", "publisher": "Example"}
    assert book == book | expected


def test_a_group_stands_among_the_authors_of_a_pubmed_export():
    export = "PMID- 1\nTI  - Otters\nFAU - LI, Wei\nAU  - LI W\nCN  - Example Genomics\n"
    assert read_back(converted(export, "csl"), "csl")[0]["authors"] == NAMES[1:3]


def test_a_merged_record_keeps_every_isbn_issn_and_link():
    export = "".join(
        f"TY  - BOOK\nTI  - Otters\nDO  - 10.5555/b\nSN  - {isbn}\nSN  - 0000-000{n}\n"
        f"L1  - https://a.example/{n}.pdf\nER  - \n"
        for n, isbn in enumerate(["9780000000002", "9780000000019"])
    )
    for form in [*READERS, "csv", "jsonl"]:
        merged = converted(export, form)
        parts = ("9780000000002", "9780000000019", "0000-0000", "0000-0001", "/0.pdf", "/1.pdf")
        assert [part for part in parts if part not in merged] == [], form


@pytest.mark.parametrize(
    ("title", "retracted"),
    [
        ("RETRACTED ARTICLE: Otters", True),
        ("[Retracted] Otters", True),
        ("WITHDRAWN: Otters", True),
        ("Otters (Retracted article. See vol. 3, pg. 1, 2020)", True),
        *((title, True) for title in ("RETRACTED—Otters", "Otters - RETRACTED", "**RETRACTED** Otters")),
        *((title, True) for title in ("RETRACTED 3D otters", "Retracted Article. Otters", "REMOVED: Otters")),
        ("RETRACTED PAPERS ARE STILL CITED", False),
        ("Retraction Note: Otters [Retracted]", False),
        ("Retracted papers are still cited", False),
        ("Socially withdrawn children", False),
    ],
)
def test_labels_in_titles(title, retracted):
    assert says_retracted(title, is_paper=True) == retracted


@pytest.mark.parametrize(
    "names",
    [
        ["Ann Alpha", "Bo Beta"],
        ["Ann Alpha, Jr.", "Bo Beta", "Cy Gamma"],
        ["Alpha, A.", "Beta, B."],
        ["Ann Alpha (Example, USA)", "Bo Beta"],
        ["Alpha, Ann"],
        ["Sol Vega, Ana"],
        ["Sol Vega, Ana María"],
        ["Van der Alpha, Ann Bo"],
        ["Di Alpha", "Le Beta"],
        ["Ann Alpha", "Bo LI"],
        ["Ann Alpha, Example Tribune"],
        ["Ann Alpha, Lecturer, University of Examples", "Bo Beta, PhD Candidate, Example Tech"],
        ["Ann Alpha, Senior Editor"],
        ["Food and Example Agency"],
        ["University of Examples, Los Ejemplos"],
    ],
)
@pytest.mark.parametrize("separator", [", ", "; ", " and ", " & ", " / "])
def test_a_byline_is_split_into_people_only(names, separator):
    assert [author.name for author in authors_in(separator.join(names))] == names


@pytest.mark.parametrize(
    "creator",
    [
        "Ann Alpha (she/her)",
        "ann@example.org (Ann Alpha)",
        "Ann Alpha (ann@example.org)",
        "Ann Alpha, Example Post",
    ],
)
def test_what_a_byline_adds_to_a_name_is_not_cited(cli, server, creator):
    url = server.route("/feed", rss(pages("a", 1)).replace("</item>", f"<author>{creator}</author></item>"))
    assert (
        "author = {Alpha, Ann}"
        in cli("otters", "--feed", url, "--sources", "feeds", "--format", "bibtex").stdout
    )


def test_a_family_name_of_two_words_survives_an_index_that_shortens_it(cli, server):
    def authorship(name, byline=None):
        return {"author": {"display_name": name}, "raw_author_name": byline}

    team = [authorship("Lucía Ortega"), authorship("Ana Sol Vega", "Sol Vega, A.")]
    indexed = {
        "id": "https://openalex.org/W1",
        "doi": "https://doi.org/10.5555/a",
        "title": TITLE,
        "authorships": team,
    }
    item = {"DOI": "10.5555/a", "title": [TITLE], "author": [{"given": "Lucía", "family": "Ortega Ruiz"}]}
    serve(
        server,
        openalex={"meta": {"count": 1}, "results": [indexed]},
        crossref={"message": {"total-results": 1, "items": [item]}},
    )
    done = cli(
        "otters", "--sources", "openalex,crossref", "--format", "bibtex", config=loopback_config(server.url)
    )
    assert "author = {Ortega Ruiz, Lucía and Sol Vega, Ana}" in done.stdout


def test_bibtex_sets_a_script_that_unicode_has_no_small_letters_for(cli):
    done = cli(
        "dedupe",
        "-",
        "--format",
        "bibtex",
        input="title,authors\nV<sub>max</sub> at x<sup>2.5</sup>,A. Alpha\n",
    )
    assert r"V\textsubscript{max}" in done.stdout
    assert r"x\textsuperscript{2.5}" in done.stdout
