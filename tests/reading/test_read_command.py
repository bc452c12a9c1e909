import json
import os
from pathlib import Path

from support.reading import OPEN, SENTENCE, article, pdf, typed
from support.samples import paper, papers, plan


def test_text_and_json(cli, server):
    url = server.route("/page", article(f"{SENTENCE}\x1b\x9b", "The\x1b flood"))
    assert cli("read", url, config=OPEN).stdout == f"The flood\n\n{SENTENCE}\n"
    page = json.loads(cli("read", url, "--format", "json", config=OPEN).stdout)
    assert page.pop("work")["title"] == "The flood"
    assert page == {
        "url": url,
        "title": "The flood",
        "text": SENTENCE,
        "truncated": False,
        "outline": [],
        "error": None,
    }
    assert len(server.requests) == 1


def test_loopback_is_refused_by_default(cli, server):
    done = cli("read", server.url)
    assert (done.returncode, done.stdout, server.requests) == (1, "", [])
    assert done.stderr.count("\n") == 1
    assert "allow_private" in done.stderr


def test_the_credentials_in_a_url_are_not_stored(cli, server):
    url = server.route("/private", "The tide turns twice a day.") + "?token=CANARY%2F1"
    for _ in range(2):
        done = cli(
            "read", url.replace("//", "//me:CANARY2@"), "-f", "json", config={"read": {"allow_private": True}}
        )
        assert json.loads(done.stdout)["url"] == url
    assert len(server.requests) == 1
    files = [path for path in Path(os.environ["SOURCEFOLD_HOME"]).rglob("*") if path.is_file()]
    assert not any(b"CANARY" in path.read_bytes() for path in files)


def test_a_path_is_bad_usage(cli):
    done = cli("read", "paper.pdf")
    assert done.returncode == 2
    assert "https://" in done.stderr


def test_no_code_is_imported_from_the_working_directory(cli, server, tmp_path):
    (tmp_path / "trafilatura.py").write_text("raise SystemExit")
    assert SENTENCE in cli("read", server.route("/page", article()), config=OPEN, cwd=tmp_path).stdout


def test_the_contact_is_in_the_user_agent(cli, server):
    cli("read", server.route("/page", article()), config=OPEN | {"contact": "me@example.org"})
    assert server.seen("/page")[0].headers["user-agent"].endswith(" (me@example.org)")


def test_several_targets_fail_alone(cli, server):
    url = server.route("/a.pdf", typed(pdf([SENTENCE], ["The ferry was moored."]), "application/pdf"))
    done = cli("read", url, f"{server.url}/gone", "--pages", 2, "-f", "json", config=OPEN)
    first, second = map(json.loads, done.stdout.splitlines())
    assert first["text"].split() == ["<!--", "page", "2", "-->", "The", "ferry", "was", "moored."]
    assert "404" in second["error"]["message"]
    assert (done.returncode, "/gone: " in done.stderr) == (1, True)
    assert "§ PDF page 2\n> The ferry" in cli("read", url, "--question", "ferries", config=OPEN).stdout


def test_an_identifier_is_cited_without_its_text(cli, server):
    config = plan(server, arxiv=papers(paper("2403.00001", "Tidal power in narrow straits")))
    assert "eprint = {2403.00001}" in cli("read", "arXiv:2403.00001", "-f", "bibtex", config=config).stdout
    assert {request.path for request in server.requests} == {"/arxiv"}
