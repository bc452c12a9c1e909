import json
from pathlib import Path

from markdown_it import MarkdownIt

from sourcefold.formats.account import Input, account_file, account_of, summary_lines, to_markdown

INPUTS = [Input("a.ris", 4), Input("b.csv", 2), Input("c.bib", 2)]
WORKS = [[0, 0], [0, 1, 2], [0, 1], [2]]


def test_counts_add_up_and_overlap_counts_works_not_records():
    account = json.loads(account_file(account_of(INPUTS, WORKS, already_known=1), Path("x.JSON")))
    assert [account[name] for name in ("records", "duplicates", "already_known", "works")] == [8, 4, 1, 3]
    assert [(each["works"], each["unique"]) for each in account["inputs"]] == [(3, 1), (2, 0), (2, 1)]
    assert account["overlap"] == [
        {"inputs": ["a.ris", "b.csv"], "works": 2},
        {"inputs": ["a.ris", "c.bib"], "works": 1},
        {"inputs": ["b.csv", "c.bib"], "works": 1},
    ]


def test_files_have_no_columns_for_what_only_databases_report():
    account = account_of(INPUTS, WORKS)
    text = account_file(account, Path("x.md")).decode()
    assert "| Input | Records | Works | Only here |\n" in text
    assert "library" not in text
    assert "Queries" not in text
    assert "in both a.ris and b.csv: 2" in summary_lines(account)


def test_names_and_queries_stay_text():
    query = '"a  b"[tiab] OR c*\n```\n\r# <b>x</b>'
    database = Input("<i>|[x](y)", 1, query, "2026-01-02", 1200, "*only* 1 of 1,200")
    parser = MarkdownIt().enable("table")
    text = to_markdown(account_of([database, Input("empty", 0, total=0)], [[0]]))
    html = parser.render(text)
    assert "<td>&lt;i&gt;|[x](y)</td>\n<td>2026-01-02</td>" in html
    assert "*only* 1 of 1,200" in html
    assert "| empty |  | 0 | 0 | 0 | 0 |" in text
    [block] = [token.content for token in parser.parse(text) if token.type == "code_block"]
    assert block == query.replace("\r", "\n") + "\n"
