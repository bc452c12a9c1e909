"""The files in exports/ are written in each program's manner, and all hold the same two papers."""

import csv
import gzip
import io
import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import rispy
from hypothesis import given, settings
from hypothesis import strategies as st
from pybtex.database import parse_string

from sourcefold.bibliography import files
from sourcefold.formats.citations import to_bibtex, to_csl, to_ris
from sourcefold.formats.spreadsheet import to_csv
from sourcefold.model import Author, UsageError, Work
from sourcefold.text.authors import split_authors
from support.dedupe import dedupe, lines, rows

FOLDER = Path(__file__).parent / "exports"
EXPORTS = sorted(FOLDER.iterdir())
TITLE = "Sleep and memory in Zürich’s night-shift workers: a cohort study"
each_export = pytest.mark.parametrize("export", EXPORTS, ids=lambda path: path.name)


READ_BACK = {
    "csv": rows,
    "tsv": lambda text: rows(text, "\t"),
    "ris": rispy.loads,
    "bibtex": lambda text: parse_string(text, "bibtex").entries,
    "csl": json.loads,
    "json": json.loads,
    "jsonl": lines,
}


@each_export
def test_every_export_is_understood(export):
    done = dedupe(export, "--format", "ris" if export.suffix != ".ris" else "csl")
    assert done.stderr == "records: 2; works: 2; duplicates merged: 0\n"
    done = dedupe("-", "--format", "jsonl", input=done.stdout)
    paper, other = lines(done.stdout)
    assert (paper["title"], paper["year"], paper["doi"]) == (TITLE, 2021, "10.5555/sleep_1")
    assert [paper[name] for name in ("venue", "volume", "issue", "pages")] == [
        "Journal of Examples",
        "75",
        "2",
        "101-110",
    ]
    assert [name.partition(",")[0] for name in paper["authors"]] == ["Author", "van Writer"]
    assert other["year"] == 2019
    assert "abstract" not in other or export.name == "wos-tabs.txt"


@each_export
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_marks_and_line_endings_change_nothing(export, encoding, saved):
    windows = export.read_text("utf-8").replace("\n", "\r\n").encode(encoding)
    assert dedupe(saved(windows)).stdout == dedupe(export).stdout


@pytest.mark.parametrize("name", READ_BACK)
def test_all_exports_merge_into_any_format(name):
    done = dedupe(*EXPORTS, "--format", name)
    assert len(READ_BACK[name](done.stdout)) == 2
    for users_own in ("include", "Read twice", "2-s2.0-1", "WOS:2", "sleep.pdf", "Author2021"):
        assert users_own in done.stdout
    assert dedupe("-", input=done.stdout).stdout == done.stdout


@pytest.mark.parametrize("write", [to_bibtex, to_ris, to_csl, to_csv])
def test_search_output_is_read_back(write):
    authors = (Author("Ada Author"), Author("Food and Example Agency"))
    work = Work(id="w1", kind="paper", title="-5% of {x} & y_1", url="", authors=authors, ids={"pmid": "12"})
    (record,) = lines(dedupe("-", "--format", "jsonl", input=write([work])).stdout)
    assert (record["title"], record["pmid"], record["authors"][1]) == (work.title, "12", authors[1].name)


def test_reports_of_two_searches_are_merged(saved):
    def report(source):
        result = {"id": "w1", "title": TITLE, "ids": {"doi": "10.5555/a"}, "sources": [source]}
        return saved(json.dumps({"results": [result]}, indent=1), f"{source}.json")

    (result,) = json.loads(dedupe(report("arxiv"), report("pubmed")).stdout)
    assert (result["sources"], result["ids"]) == (["arxiv", "pubmed"], {"doi": "10.5555/a"})


SHEET = f"""My review, March
;;;;;;
TITLE ;Authors;Publication_Year;DOI;Pages;Decision;Decision

{TITLE};Author, Ada;2021.0;10.5555/sleep_1;03-Oct;keep;=1+1
{TITLE};Author, Ada;2021;;3-10;ask
"""


def test_a_spreadsheet_keeps_its_columns_and_every_decision(saved):
    done = dedupe(saved(SHEET))
    header, row = csv.reader(io.StringIO(done.stdout), delimiter=";")
    assert header == ["TITLE", "Authors", "Publication_Year", "DOI", "Pages", "Decision", "Decision"]
    assert row[3:] == ["10.5555/sleep_1", "3-10", "keep; ask", "'=1+1"]
    assert "refs.txt:1: this line is above the header" in done.stderr


def test_tables_of_different_programs_share_the_first_ones_columns():
    paper, _ = rows(dedupe(FOLDER / "pubmed.csv", FOLDER / "scopus.csv").stdout)
    assert (paper["Journal/Book"], paper["EID"]) == ("Journal of Examples", "2-s2.0-1")
    assert "Source title" not in paper


def test_bibtex_keeps_keys_fields_and_tex():
    written = dedupe(FOLDER / "mendeley.bib", FOLDER / "scopus.bib").stdout
    entries = parse_string(written, "bibtex").entries
    assert list(entries) == ["Author2021", "Scribe2019"]
    fields = entries["Author2021"].fields
    assert (fields["ids"], fields["keywords"]) == ("vanWriter2021101", "sleep, memory, work")
    assert (fields["file"], fields["note"]) == (r":C$\backslash$:/papers/sleep.pdf:pdf", "Cited by: 12")


def test_a_key_of_two_works_is_changed_and_a_merged_one_is_followed(saved):
    done = dedupe(
        saved(
            "@book{a, title={Rivers of the north}, doi={10.5555/r}}\n"
            "@book{b, title={Rivers of the north}, doi={10.5555/r}}\n"
            "@inbook{A, title={Sediment}, crossref={b}}\n"
        )
    )
    assert parse_string(done.stdout, "bibtex").entries["A-2"].fields["crossref"] == "a"
    assert "now A-2" in done.stderr


def test_ris_keeps_notes_and_keywords_and_has_each_author_once():
    paper, _ = rispy.loads(dedupe(FOLDER / "endnote.ris", FOLDER / "mendeley.ris").stdout)
    assert (paper["id"], paper["keywords"]) == ("17", ["Humans", "Sleep", "shift work"])
    assert sorted(paper["notes"]) == ["Read twice", "other citation keys: Author2021"]
    assert len(paper.get("authors", []) + paper.get("first_authors", [])) == 2


def test_the_published_version_is_cited_and_the_preprint_is_not_forgotten(saved):
    shared = f"title={{{TITLE}}}, author={{Author, Ada and Writer, Bo}}"
    doi = "10.1101/2020.01.02.20000001"
    preprint = f"@misc{{p, {shared}, year=2020, journal={{medRxiv}}, doi={{{doi}}}, month=jan}}"
    article = f"@article{{a, {shared}, year=2021, journal={{Sleep}}, volume=3, doi={{10.5555/s}}}}"
    (entry,) = parse_string(dedupe(saved(f"{preprint}\n{article}")).stdout, "bibtex").entries.values()
    assert (entry.key, entry.type, entry.fields["doi"], entry.fields["year"]) == (
        "p",
        "article",
        "10.5555/s",
        "2021",
    )
    assert "month" not in entry.fields
    assert entry.fields["other_ids"] == f"doi:{doi}"


def test_json_keeps_what_duplicates_say(saved):
    records = [
        {"id": n, "title": TITLE, "doi": "10.5555/a", "tags": [f"t{n}"], "pages": None} for n in (1, 2)
    ]
    (merged,) = lines(dedupe(saved("\n".join(map(json.dumps, records)))).stdout)
    assert merged == records[0] | {"tags": ["t1", "t2"], "duplicates": {"id": [2]}}


@pytest.mark.parametrize(
    "content",
    [
        '{"title": "First"}\n\n{"title": "Bro\n{"title": "Last"}\n',
        '{"title": "First"}\n\n[1]\n{"title": "Last"}\n',
        "title,year\nFirst,2020\nBroken, by a comma,2020\nLast,2021\n",
        "@misc{a, title={First}}\n\n@misc{b, title={Bro{ken}\n@misc{c, title={Last}}\n",
        "@misc{a, title={First}}\n\n@misc{b, title={Broken} year={2020}}\n@misc{c, title={Last}}\n",
        "@misc{a, title={First}}\n\nmisc{b, title={Broken}}\n@misc{c, title={Last}}\n",
    ],
)
def test_a_bad_record_is_reported_with_its_line(content, saved):
    done = dedupe(saved(content), "--format", "jsonl")
    assert [record["title"] for record in lines(done.stdout)] == ["First", "Last"]
    assert "refs.txt:3: left out: " in done.stderr
    assert done.exit_code == 1


def test_doubtful_records_are_kept_and_reported(saved):
    done = dedupe(
        saved("TY  - JOUR\nTI  - First\nTY  - JOUR\nN1  - No title\nER  - \nTI  - No type\nER  - \n")
    )
    assert len(rispy.loads(done.stdout)) == 3
    assert sorted(re.findall(r"refs.txt:(\d)", done.stderr)) == ["1", "3", "6"]
    assert done.exit_code == 0


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("title\nZürich\n".encode("cp1252"), "refs.txt:2: .*--encoding cp1252"),
        (b"PK\x03\x04", "CSV UTF-8"),
        ("<?xml version='1.0'?><xml/>", "as RIS"),
        ("name,age\nA,1\n", "Title, DOI"),
        ('title,year\n"Open,2020\nNext,2021\n', "refs.txt:2: a quotation mark"),
        ("<xml><records>\n<record><titles>", "refs.txt:2: the XML is damaged"),
        ('[\n{"title": }]', "refs.txt:2: not valid JSON"),
    ],
)
def test_an_unusable_file_is_refused_with_the_cause(content, cause, saved):
    with pytest.raises(UsageError, match=cause):
        dedupe(saved(content))


def test_a_named_encoding(saved):
    assert (
        dedupe(saved("title\nZürich\n".encode("cp1252")), "--encoding", "cp1252").stdout == "title\nZürich\n"
    )


@pytest.mark.parametrize(("name", "pack"), [("big.csv", bytes), ("big.csv.gz", gzip.compress)])
def test_input_past_the_limit_is_refused(name, pack, saved, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 1000)
    with pytest.raises(UsageError, match="larger than the limit"):
        dedupe(saved(pack(b"title\n" * 200), name))


def test_output_takes_its_format_from_its_name_and_never_replaces_an_input(saved, tmp_path):
    source = saved(SHEET, "refs.csv")
    assert dedupe(source, "-o", tmp_path / "out.ris").stdout == ""
    assert len(rispy.loads((tmp_path / "out.ris").read_text("utf-8"))) == 1
    os.link(source, tmp_path / "link.csv")
    refused = dedupe(source, "-o", tmp_path / "link.csv")
    assert (refused.exit_code, "one of the input files" in refused.stderr) == (2, True)
    assert source.read_text("utf-8") == SHEET


def test_a_failed_write_leaves_the_earlier_output(saved, tmp_path, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    output = saved("earlier", "out.csv")
    monkeypatch.setattr(os, "fsync", full)
    done = dedupe(EXPORTS[0], "-o", output)
    assert (done.exit_code, "No space left" in done.stderr) == (1, True)
    assert (output.read_text(), list(tmp_path.iterdir())) == ("earlier", [output])


def test_groups_are_listed_with_places_and_reasons(cli):
    listed = cli("dedupe", FOLDER / "zotero.csv", FOLDER / "mendeley.ris", "--groups").stdout
    assert f"{TITLE} (2 records)" in listed
    assert "zotero.csv:2: " in listed and "mendeley.ris:1: " in listed
    assert re.search(r"(csv:2|ris:1): .*doi", listed, re.I)


def test_progress_is_shown_on_a_terminal_and_a_file_cannot_send_it_escape_codes(cli, saved):
    pty = pytest.importorskip("pty")
    screen, terminal = pty.openpty()
    arguments = cli.arguments("dedupe", saved("TY  - JOUR\nTI  - A \x1b]0;title\x07\nER  - \n"))
    subprocess.run(
        arguments, stdout=terminal, stderr=terminal, env={**os.environ, "TERM": "xterm"}, check=True
    )
    shown = os.read(screen, 100_000).decode()
    os.close(screen)
    os.close(terminal)
    assert "Merging" in shown and "TI  - A" in shown
    assert "\x1b]" not in shown


@pytest.mark.parametrize(
    ("byline", "names"),
    [
        ("Author A, van Writer BC.", ["Author A", "van Writer BC."]),
        ("Author, A., Writer, B.C.", ["Author, A.", "Writer, B.C."]),
        ("Ada Author, Bo Writer and Cy Scribe", ["Ada Author", "Bo Writer", "Cy Scribe"]),
        ("van Author, Ada B.", ["van Author, Ada B."]),
        ("Author, Ada, Writer, Bo", ["Author, Ada", "Writer, Bo"]),
        ("Author, Ada//Writer, Bo", ["Author, Ada", "Writer, Bo"]),
        ("['Ada Author', 'Bo Writer']", ["Ada Author", "Bo Writer"]),
        ("Food and Example Agency", ["Food and Example Agency"]),
    ],
)
def test_authors_in_one_cell(byline, names):
    assert split_authors(byline) == names


@settings(max_examples=300)
@given(st.sampled_from(EXPORTS), st.sampled_from(list(READ_BACK)), st.data())
def test_a_damaged_file_gives_a_result_or_a_message(export, name, data):
    text = export.read_text("utf-8")
    for _ in range(3):
        at = data.draw(st.integers(0, len(text)))
        text = (
            text[:at]
            + data.draw(st.text('{}[]"\\,;@#=\n\t -1\0', max_size=3))
            + text[at + data.draw(st.integers(0, 9)) :]
        )
    try:
        done = dedupe("-", export, "--format", name, input=text)
    except UsageError as error:
        assert str(error).startswith("-")
    else:
        assert "works: " in done.stderr


def test_columns_that_only_look_standard_are_the_users_own(saved):
    sheet = f"Number,Title,DOI,Type,AB\n1,{TITLE},10.5555/a,trial,yes\n2,{TITLE},10.5555/a,cohort,no\n"
    (row,) = rows(dedupe(saved(sheet)).stdout)
    assert (row["Number"], row["Type"], row["AB"]) == ("1; 2", "trial; cohort", "yes; no")


def test_ris_that_was_copied_from_a_web_page(saved):
    (record,) = rispy.loads(dedupe(saved("TY\xa0 - JOUR\nTI\xa0 – A – title\nER\xa0 -\n")).stdout)
    assert record == {"type_of_reference": "JOUR", "title": "A – title"}


def test_tex_in_a_bibtex_value_is_read_as_it_prints(saved):
    entry = r"@misc{a, title={{\c C}a\u{g} in \emph{E.~coli}: 5% of {$\alpha$}--\url{x}}}"
    done = dedupe(saved(entry), "--format", "jsonl")
    assert lines(done.stdout)[0]["title"] == "Çağ in E. coli: 5% of α–x"


def test_comments_inside_a_bibtex_entry_hide_no_field(saved):
    done = dedupe(saved("@misc{a,\n % checked\n title={First},\n %year={1999},\n year={2020}}"))
    fields = parse_string(done.stdout, "bibtex").entries["a"].fields
    assert dict(fields) == {"title": "First", "optyear": "1999", "year": "2020"}


@pytest.mark.parametrize(
    "header", ['Title,"Include?\n(y/n)",DOI', '"Include?\n(y/n)",Title,DOI', 'DOI,"Article\nTitle",Include']
)
def test_a_heading_may_hold_a_line_break(header, saved):
    sheet = f"{header}\nOtters,10.5555/a,10.5555/b\n"
    done = dedupe(saved(sheet))
    assert done.stdout == sheet
    assert done.stderr.splitlines()[1:] == ["records: 1; works: 1; duplicates merged: 0"]


def test_an_open_quotation_in_a_table_that_quotes_nothing_swallows_no_row(saved):
    table = 'TI\tPY\tAB\nOtters\t2020\t"Cut short\nPipes\t2021\tA bore of 5"\n'
    records = lines(dedupe(saved(table), "--format", "jsonl").stdout)
    assert [record["abstract"] for record in records] == ['"Cut short', 'A bore of 5"']


def test_a_quoted_line_break_in_a_tabbed_table_stays_in_its_cell(saved):
    table = 'Title\tYear\tNotes\nOtters\t2020\t"two\nlines"\n'
    assert dedupe(saved(table)).stdout == table


@pytest.mark.parametrize("second", ["DOI,Title,Year", "DOI,Title,Year,Volume"])
def test_joined_tables_with_different_columns_are_refused(second, saved):
    with pytest.raises(UsageError, match=r"refs.txt:[13]: .*another table"):
        dedupe(saved(f"Title,Year,DOI\nOtters,2020,10.5555/a\n{second}\n10.5555/b,Kelp,2021\n"))


def test_joined_tables_with_the_same_columns_are_one(saved):
    header = "Title,Year,DOI,Vote,Vote\n"
    done = dedupe(saved(f"{header}Otters,2020,,y,n\n{header}Kelp,2021,title,abstract,journal\n"))
    assert [row["Title"] for row in rows(done.stdout)] == ["Otters", "Kelp"]


def test_text_between_tagged_records_is_reported(saved):
    done = dedupe(saved("TY  - JOUR\nTI  - First\nER  - \n\n@misc{a,\n title={Second}}\n"))
    assert "refs.txt:5: text outside any record is not copied (2 lines in all)" in done.stderr


def test_a_bibtex_comment_needs_no_percent_sign(saved):
    done = dedupe(saved("@misc{a, title={First}},\nAsk Bo about these\n% and this\n@misc{b, title={Last}}\n"))
    assert "% Ask Bo about these\n% and this\n" in done.stdout


@pytest.mark.parametrize("name", READ_BACK)
@pytest.mark.parametrize("copies", [1, 2])
def test_every_link_of_a_record_is_kept(name, copies, saved):
    links = [(f"https://a.example/{n}", f"https://b.example/{n}") for n in range(copies)]
    text = "".join(f"TY  - JOUR\nDO  - 10.5555/a\nUR  - {a}\nUR  - {b}\nER  - \n" for a, b in links)
    written = dedupe(saved(text), "--format", name).stdout
    assert [link for pair in links for link in pair if link not in written] == []


@pytest.mark.parametrize(
    ("cell", "url"),
    [
        ("<Go to ISI>://WOS:1", None),
        ("<Go to ISI>://WOS:1 https://a.example/1", "https://a.example/1"),
        ("https://a.example/1; https://b.example/2", "https://a.example/1"),
    ],
)
def test_a_link_is_told_from_what_stands_beside_it(cell, url, saved):
    (record,) = lines(dedupe(saved(f"Title,Link\nOtters,{cell}\n"), "--format", "jsonl").stdout)
    assert (record.get("url"), record["Link"]) == (url, cell)


def test_a_second_doi_is_kept(saved):
    assert "10.5555/z" in dedupe(saved("Title,DOI\nKelp,10.5555/k; 10.5555/z\n"), "--format", "ris").stdout


def test_a_dash_is_the_standard_stream(cli, tmp_path):
    done = cli("dedupe", "-", "-", "-o", "-", input="title\nOtters\n", cwd=tmp_path)
    assert (done.returncode, done.stdout, list(tmp_path.iterdir())) == (0, "title\nOtters\n", [])


def test_the_configured_similarity_is_the_default_threshold(cli, saved):
    story = "Sea otters came back to the northern bay this spring and the kelp has grown with them since"
    text = f"{story} as divers from the marine station found when they counted urchins along the reef"
    records = [
        {"kind": "news", "title": title, "abstract": f"{text} {end}", "published": "2026-03-01"}
        for title, end in [("Otters are back in the bay", "on Monday"), ("Otters return to bay", "last week")]
    ]
    path = saved(json.dumps(records))
    strict = {"ranking": {"similarity": 1}}
    assert "works: 1;" in cli("dedupe", path).stderr
    assert "works: 2;" in cli("dedupe", path, config=strict).stderr
    assert "works: 1;" in cli("dedupe", path, "--threshold", 0.7, config=strict).stderr


def test_a_table_from_a_chat_is_read_without_its_fences_and_written_by_the_suffix(tmp_path):
    (table := tmp_path / "pasted.txt").write_text("```csv\nTitle,Authors\nOtters at sea,A. Beta\n```\n")
    done = dedupe(table, "-o", output := tmp_path / "merged.csl")
    assert (done.exit_code, done.stderr) == (0, "records: 1; works: 1; duplicates merged: 0\n")
    assert [(item["title"], item["author"][0]["family"]) for item in json.loads(output.read_text())] == [
        ("Otters at sea", "Beta")
    ]
