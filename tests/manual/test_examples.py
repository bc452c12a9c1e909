"""Every example in the README and the manual, run as it is written."""

import ast
import json
import os
import re
import shutil
import sys
import tomllib
from contextlib import ExitStack
from pathlib import Path

import mcp
import pytest

import sourcefold
from manual.pages import PAGES, blocks, having, tokens
from manual.reader import Reader
from server.conftest import Served
from sourcefold import adapters
from sourcefold.config import load
from support.command import require
from support.shared import ROOT
from support.upstreams import answer, loopback_config

RUN = {"sh", "crontab", "python", "toml", "hcl", "json", "ini"}
OUTPUT = {"", "text", "jsonc"}
# test_literature.py runs these against catalogues that have a citation graph.
ELSEWHERE = {"literature.md"}

LEFT_OUT = {
    r"^pip install|pytest": "installs packages; .ci/run and scripts/check_install.py do that",
    r"^(claude|codex) |ollama": "needs another program",
    r"^sourcefold serve": "never ends; the fixture `served` starts it on a free port",
    r"--config search\.acl": "an ACL engine has no endpoint to point at loopback; the file is loaded below",
    r"benchmarks/": "takes minutes",
}

# What the first matching command must print, or leave in a file. Any other is a search.
SHOWS = {
    r"^printf ": "",
    r"dedupe .*--against": "",
    r"sourcefold audit": "2 references: 2 confirmed.",
    r"(>|--output) \S+$": None,
    r"^(mkdir|cp) ": "",
    r"--replay examples|rag\.py": "https://",
    r"watch add (?!.*watch run)": "",
    r"dedupe .*--groups": "scopus.csv",
    r"read .*--format ris": "TY  - ",
    r"read .*--outline": "§ ## Methods",
    r"/v1/cite": "@",
    r"/v1/check": "unknown_id",
    r"sourcefold read |/v1/read": "The whole text",
    r"sourcefold doctor": "arxiv nonsense",
    r"sourcefold sources": "tavily (web)",
    r"cache info": "store: sqlite",
    r"cache clear": "circuits reset",
    r"sourcefold verify": "ok ",
    r"--format bibtex": "@misc{author",
    r"title:": "each hit was checked",
    r"PMID|--native|Mesh": "",
    r"": "A survey from ",
}

# What a page's Python leaves to the reader, and then what must hold once it has run.
GIVEN = {
    "ranking.md": "def my_score(query, title, snippet): return title.startswith('The costs')",
    "rag.md": """
def ask_your_model(block): return 'It says "nothing of the kind, ever" [%s].' % report.results[0].id
class encoding: encode = str.split""",
}
FOUND = "assert report.status == 'ok' and report.results, report.outcomes"
HOLDS = {
    "ranking.md": "assert report.results[0].title.startswith('The costs')",
    "rag.md": f"{FOUND}; assert problem.kind == 'misquotation' and 'The whole text' in block",
    "audit.md": "assert audit.passed",
    "dedupe.md": "assert sourcefold.dedupe(records, against=records[1:2]) == [[0, 2]]",
    "reading.md": f"{FOUND}; assert all('The whole text' in each.text for each in (page, *report.results))",
    "server.md": "assert len(_) == 5 and all(' from ' in each['title'] for each in _)",
    "state.md": "",
    "watches.md": "assert (digest.watches[0].status, item.event) == ('ok', 'new')",
    "writing-a-source.md": f"{FOUND}; assert run.hits and report.results[0].sources[0] == 'notes'",
}
PRINTS = {
    "audit.md": "references.md:2 confirmed []",
    "reading.md": "## Methods",
    "report.md": "A survey from ",
    "state.md": "{'ok': 1}",
    "searching.md": "10 results; waiting for []",
}


@pytest.fixture
def reader(tmp_path, server):
    return Reader(tmp_path, server)


@pytest.fixture
def served(reader, cli):
    """Points code at a running `sourcefold serve`, if it needs one."""
    with ExitStack() as running:
        urls = []

        def point(code):
            if "127.0.0.1:8888" not in code:
                return code
            if not urls:
                command = cli.arguments("serve", "--port", 0, config=reader.config)
                urls.append(running.enter_context(Served(command, reader.folder / "log", {})).url)
            return code.replace("http://127.0.0.1:8888", urls[0])

        yield point


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    lines += [line.split(maxsplit=5)[5] for line in "".join(blocks(page, "crontab")).splitlines()]
    # The environment that the tests run in stands for a new one.
    lines = [re.sub(r"^python3 -m venv .* && |\.venv/bin/|\$HOME/\.local/bin/", "", line) for line in lines]
    lines = [re.sub(r"(^|\s+)#.*", "", line) for line in lines]
    return [line for line in lines if line and not any(re.search(rule, line) for rule in LEFT_OUT)]


@pytest.mark.parametrize("page", PAGES)
def test_no_example_is_in_a_language_that_nothing_runs(page):
    assert {token.info for token in tokens(PAGES[page]) if token.type == "fence"} <= RUN | OUTPUT


@pytest.mark.posix
@pytest.mark.parametrize("page", [page for page in PAGES if commands(page) and page not in ELSEWHERE])
def test_commands(page, reader, served):
    (reader.folder / "examples").symlink_to(ROOT / "examples")
    (reader.folder / "feeds").mkdir()
    for line in commands(page):
        if "--browser chrome" in line:
            require(shutil.which("chromium"), "chromium")
            # Chromium's first start on a busy machine can take the whole of the usual timeout.
            reader.config["timeout"] = 60
        if "watch run weekly" in line:
            reader.shell("sourcefold watch add weekly otters --sources arxiv")
        if "doctor" in line:
            limit_to_arxiv(reader)
        output = reader.shell(served(line))
        expected = next(shown for rule, shown in SHOWS.items() if re.search(rule, line))
        if expected is None:
            written = line.split()[-1].replace("$HOME/", "")
            assert len((reader.folder / written).read_bytes()) > 500, line
        else:
            assert expected in output, line


def test_the_readme_shows_what_its_first_search_prints(cli):
    command, [shown] = commands("README.md")[0], blocks("README.md", "text")
    printed = cli(*command.split()[1:], cwd=ROOT).stdout
    # A line of "…" stands for lines left out.
    parts = (re.escape(part) for part in re.split(r"(?m)^ *…\n", shown))
    assert re.fullmatch(r"(?:.*\n)+".join(parts), printed), printed


@pytest.mark.posix
def test_the_offline_examples(reader):
    (reader.folder / "examples").symlink_to(ROOT / "examples")
    [script] = (each.content for each in tokens(ROOT / "examples/README.md") if each.type == "fence")
    assert reader.shell(script).count("<results>") == 2
    assert not reader.server.requests
    assert (reader.folder / "new.ris").read_text("utf-8").count("ER  -") == 6
    assert (reader.folder / "pairs.csv").read_text("utf-8").count("years differ") == 1


def limit_to_arxiv(reader):
    """`doctor` judges each source by a query of its own, which the common answers would fail."""
    for name in set(adapters.names()) - {"arxiv"}:
        reader.config["sources"][name] = {"enabled": False}
    topic = f"{adapters.load('arxiv').info.probe} language model"

    def reply(seen):
        count = 0 if "zzqx" in seen.target else 3
        total = f'<totalResults xmlns="http://a9.com/-/spec/opensearch/1.1/">{count}</totalResults>'
        return answer("arxiv", count, topic).replace("</feed>", f"{total}</feed>")

    reader.server.route("/arxiv", reply)


@pytest.mark.parametrize("page", [page for page in having("python") if page not in ELSEWHERE])
def test_python(page, reader, served):
    code = served("".join(blocks(page, "python")))
    tree = ast.parse(code)
    if isinstance(last := tree.body[-1], ast.Expr):
        # As at the prompt, `_` is the last value.
        tree.body[-1] = ast.parse(f"_ = {ast.unparse(last)}").body[0]
    parts = ["import sourcefold", GIVEN.get(page, ""), ast.unparse(tree), HOLDS.get(page, FOUND)]
    assert PRINTS.get(page, "") in reader.python("\n".join(parts))


@pytest.mark.parametrize(
    "example", [pytest.param(each, id=page) for page in PAGES for each in blocks(page, "toml")]
)
def test_configuration(example, reader, monkeypatch):
    monkeypatch.chdir(reader.folder)
    for variable in re.findall(r'api_key_env = "(\w+)"', example):
        monkeypatch.setenv(variable, "made-up-key")
    config = tomllib.loads(reader.on_loopback(example))
    with sourcefold.Client(loopback_config(reader.server.url, config.pop("sources", {}), **config)) as client:
        report = client.search("sea otters")
    assert report.status == "ok", report.outcomes


def test_the_acl_file(tmp_path):
    [example] = blocks("a3s.md", "hcl")
    (tmp_path / "search.acl").write_text(example, encoding="utf-8")
    settings = load(tmp_path / "search.acl")
    assert (settings.timeout, settings.plan) == (20, ("duckduckgo", "tavily"))


async def test_the_entry_for_mcp_clients():
    [example] = blocks("agents.md", "json")
    entry = json.loads(example)["mcpServers"]["sourcefold"]
    entry["command"] = shutil.which(entry["command"], path=Path(sys.executable).parent)
    async with mcp.Client(mcp.StdioServerParameters(**entry, env=dict(os.environ))) as client:
        assert "search" in [tool.name for tool in (await client.list_tools()).tools]


def test_a_source_from_another_package_works_through_the_command(tmp_path, monkeypatch, server, cli):
    """The package is laid out as an installer would leave it."""
    [code, *_], [table] = (blocks("writing-a-source.md", language) for language in ("python", "ini"))
    (tmp_path / "my_package.py").write_text(code, encoding="utf-8")
    installed = tmp_path / "my_package-1.0.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Metadata-Version: 2.1\nName: my-package\nVersion: 1.0\n")
    [(group, points)] = tomllib.loads(table)["project"]["entry-points"].items()
    lines = [f"[{group}]", *(f"{name} = {target}" for name, target in points.items())]
    (installed / "entry_points.txt").write_text("\n".join(lines))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    note = {"title": "Otters", "link": "https://notes.example/1", "html": "<b>Sea</b> otters"}
    [work], outcome = cli.ask("notes", server.route("/api", [note]), "otters")
    assert (work["title"], work["snippet"], outcome["status"]) == ("Otters", "Sea otters", "ok")
    assert server.requests[0].params["q"] == "otters"
    assert cli("sources", "notes").stdout.startswith("notes (web)")
