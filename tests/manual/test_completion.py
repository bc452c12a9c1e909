"""The Tab key in real shells, set up with the manual's line."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.command import SOURCEFOLD, require
from support.shared import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs bash 4.4 or later")

COMPLETED = {
    "ded": "dedupe",
    "--sin": "--since",
    "--ver": "--version",
    "otters --full": "otters --full-text",
    "otters --format bib": "otters --format bibtex",
    "--sources arxiv,pub": "--sources arxiv,pubmed",
    "--sources arxiv,arx": "--sources arxiv,arxiv_oai",
    "watch add mine --kinds pa": "watch add mine --kinds paper",
    "collect otters --type rev": "collect otters --type review",
    "cita": "citations",
    "lookup my": "lookup my.toml",
    "references 2 --output my": "references 2 --output my.toml",
    "dedupe my.toml --against sub": "dedupe my.toml --against subscriptions.opml",
    "doctor tav": "doctor tavily",
    "serve --sources wiki": "serve --sources wikipedia",
    "--config my": "--config my.toml",
    "--feed sub": "--feed subscriptions.opml",
    "--replay s": "--replay saved/",
    "dedupe my.toml sub": "dedupe my.toml subscriptions.opml",
    "otters sub": "otters sub",
}


@pytest.fixture
def shell(tmp_path):
    for name in ("my.toml", "subscriptions.opml"):
        (tmp_path / name).touch()
    (tmp_path / "saved").mkdir()
    home = tmp_path / "home"
    home.mkdir()
    path = f"{Path(SOURCEFOLD).parent}{os.pathsep}{os.environ['PATH']}"

    def run(name, *arguments, script):
        manual = (ROOT / "docs/getting-started.md").read_text(encoding="utf-8")
        setup = re.search(rf"\| {name} \| `(.*)` \|", manual)[1].replace(r"\|", "|")
        return subprocess.run(
            [name, *arguments],
            input=f"{setup}\n{script}",
            env=os.environ | {"PATH": path, "HOME": str(home), "INPUTRC": os.devnull},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            start_new_session=True,
        )

    return run


def test_tab_completes_commands_options_names_and_paths(shell):
    # Ctrl-A goes to the start of the line, so that it is printed and not run.
    keys = "".join(f"sourcefold {typed}\t\x01echo \n" for typed in COMPLETED)
    done = shell("bash", "--norc", "-i", script=keys)
    assert done.stdout.splitlines() == [f"sourcefold {line}" for line in COMPLETED.values()], done.stderr


def test_fish_offers_the_same(shell):
    require(shutil.which("fish"), "fish")
    offered = {typed: line.split()[-1] for typed, line in COMPLETED.items() if line != typed}
    script = "".join(f"complete --do-complete 'sourcefold {typed}'\n" for typed in offered)
    done = shell("fish", "--no-config", script=script)
    assert [line.split("\t")[0] for line in done.stdout.splitlines()] == list(offered.values()), done.stderr
