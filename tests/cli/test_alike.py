"""The commands treat their outputs, inputs and shared options alike."""

import json
import os
from importlib import import_module
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from sourcefold import UsageError
from sourcefold.cli import commands
from sourcefold.cli.lists import items_in
from support.catalogues import NAMES, Catalogues, Paper
from support.command import to_toml
from support.reading import SENTENCE, article
from support.server import Reply

PAPERS = [Paper(1, [2]), Paper(2), Paper(3, [1])]
WITH_OUTPUT = ["otters", "lookup 1", "references 1", "citations 1", "collect otters", "read 1 2 -f ris"]
FROM_FILE = ["--queries", "lookup", "citations", "read --file", "dedupe", "otters --feed"]


@pytest.fixture
def services(server, tmp_path, monkeypatch):
    PAPERS[0].title = PAPERS[1].title = "Müller's otters"
    made = Catalogues(server, PAPERS)
    config = made.config() | {"plan": ["pubmed"], "cache": False}
    config["read"]["allow_private"] = True
    (tmp_path / "config.toml").write_text(to_toml(config), encoding="utf-8")
    (tmp_path / "list.csv").write_text("pmid\n1\n")
    monkeypatch.setenv("SOURCEFOLD_CONFIG", str(tmp_path / "config.toml"))
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.chdir(tmp_path)
    return made


def run(line, **options):
    """In this process. Gives the exit code, the output, and any messages."""
    done = CliRunner().invoke(commands, line.split(), standalone_mode=False, **options)
    if isinstance(error := done.exception, click.ClickException | UsageError):
        return getattr(error, "exit_code", 2), done.stdout, str(error)
    assert error is None or isinstance(error, SystemExit), error
    return done.return_value or done.exit_code, done.stdout, done.stderr


def test_an_option_has_one_short_name_and_a_short_name_one_meaning():
    pending = [import_module(f"sourcefold.cli.{name}").command for name in commands.list_commands(None)]
    names = set()
    for command in pending:
        pending += getattr(command, "commands", {}).values()
        for option in command.params:
            names |= {(option.opts[0], short) for short in option.opts if len(short) == 2}
    assert names == {("--output", "-o"), ("--format", "-f"), ("--limit", "-n"), ("--quiet", "-q")}


@pytest.mark.parametrize("line", WITH_OUTPUT)
def test_the_suffix_gives_the_format_and_a_failure_keeps_the_earlier_file(services, line):
    assert run(f"{line} --quiet --output works.ris") == (0, "", "")
    assert "ER  -" in (written := Path("works.ris").read_text("utf-8"))
    assert run(f"{line} -f ris -o -")[1] == written
    services.faults |= dict.fromkeys(NAMES, lambda seen: Reply(status=400))
    status, _, said = run(f"{line} --quiet --output works.ris")
    assert (status, "left as it was" in said, "400" in said) == (1, True, True)
    assert Path("works.ris").read_text("utf-8") == written


@pytest.mark.parametrize(
    "line", [*WITH_OUTPUT, "dedupe list.csv", "audit list.csv", "watch run", "watch history"]
)
def test_an_output_that_cannot_be_written_is_found_before_the_work(services, monkeypatch, line):
    Path("folder.ris").mkdir()
    Path("locked.ris").write_text("mine")
    Path("dangling.ris").symlink_to("gone/works.ris")
    # Root may write anywhere, so permissions cannot show this.
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != "locked.ris")
    for output, status, cause in [
        ("missing/works.ris", 2, "no folder"),
        ("folder.ris", 2, "is a folder"),
        ("works.xlsx", 2, "cannot write a .xlsx file"),
        ("config.toml -f json", 2, "input files"),
        ("locked.ris", 1, "read-only"),
        ("dangling.ris", 1, "No such file"),
    ]:
        done = run(f"{line} -o {output}")
        assert (done[0], cause in done[2]) == (status, True), done
    assert not services.requests


@pytest.mark.parametrize("line", FROM_FILE)
def test_no_input_is_replaced(services, line):
    status, _, said = run(f"{line} list.csv -o ./list.csv -f json")
    assert (status, "input files" in said, Path("list.csv").read_text()) == (2, True, "pmid\n1\n")


def test_a_watch_does_not_replace_its_feed(services):
    Path("feeds.xml").write_text("<opml/>")
    run("watch add mine --sources feeds --feed feeds.xml")
    assert "is a feed that is watched" in run("watch run -o feeds.xml")[2]


def test_a_mistyped_command_or_file_name_is_sent_nowhere(services):
    assert "did you mean 'dedupe'" in run("dedup list.csv -o merged.ris")[2]
    assert "cannot read lists.csv" in run("lookup 1 lists.csv")[2]
    assert not services.requests
    assert run("citation analysis")[0] == 0


@pytest.mark.parametrize("line", ["--queries -", "lookup -", "citations -", "read - -f ris", "dedupe -"])
def test_standard_input_in_the_encoding_that_the_error_advises(services, line):
    text = "pmid,title\n1,Küste\n" if "dedupe" in line else "# Küste\n1\n"
    assert "--encoding cp1252" in run(line, input=text.encode("cp1252"))[2]
    status, printed, _ = run(f"{line} --encoding cp1252", input=text.encode("cp1252"))
    assert (status, bool(printed)) == (0, True)


def test_a_csv_file_opens_in_excel(services):
    run("lookup 1 -o works.csv")
    assert Path("works.csv").read_bytes() == b"\xef\xbb\xbf" + run("lookup 1 -f csv")[1].encode()


def test_a_list_of_pages_fails_one_by_one(services, server):
    Path("pages.csv").write_text(f"Note;URL\na;{server.route('/a', article())}\nb;not a link\n")
    status, printed, said = run("read --file pages.csv")
    assert (status, SENTENCE in printed, said.startswith("not a link: ")) == (1, True, True)


def test_a_batch_is_saved_and_verified_report_by_report(services):
    assert run("--queries - -q -o batch.jsonl", input="otters\nmink\n") == (0, "", "")
    assert run("--queries - -o batch.jsonl --limit 0", input="otters\n")[0] == 2
    first, second = Path("batch.jsonl").read_text("utf-8").splitlines()
    assert json.loads(second)["query"]["text"] == "mink"
    assert run("verify batch.jsonl")[0] == 0
    status, printed, _ = run("verify -", input=f"{first}\n{second.replace('mink', 'stoat')}\n")
    assert (status, printed[:3], printed.endswith("(report 2)\n")) == (1, "ok ", True)


QUERIES = ['"kelp forest" -urchin', "otters, mink", "#metoo"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("typed.txt", '# Mine\n"kelp forest" -urchin\n\notters, mink\n#metoo'),
        ("excel.txt", 'Query\n"""kelp forest"" -urchin"\notters, mink\n#metoo\n'),
        ("pasted.txt", 'id\tquery\n1\t"""kelp forest"" -urchin"\n2\totters, mink\n3\t#metoo\n'),
        ("bare.csv", '"""kelp forest"" -urchin",\n"otters, mink",\n,\n#metoo,\n'),
        ("german.csv", 'Mine;\n;\nNr;Query\n1;"""kelp forest"" -urchin"\n2;otters, mink\n3;#metoo\n'),
        ("one.csv", 'query\n"""kelp forest"" -urchin"\notters, mink\n#metoo\n'),
        ("set.csv", 'question,answer\n"""kelp forest"" -urchin",a\n"otters,\nmink",b\n#metoo,c\n'),
    ],
)
def test_queries_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert items_in(str(tmp_path / name), None, "query") == QUERIES


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("q.csv", b"otters\n1,mink\n", "q.csv:2: there are several columns"),
        ("q.csv", b'"kelp forest" -urchin\n', "is not CSV"),
        ("q.xlsx", b"PK\x03\x04", "workbook"),
        ("q.txt", b'{"query": "otters"}\n', "not plain text"),
    ],
)
def test_an_ambiguous_list_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match=cause):
        items_in(str(tmp_path / name), None, "query")
