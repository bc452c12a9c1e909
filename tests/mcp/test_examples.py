"""The examples for agents and the skill, run as a reader would run them."""

import os
import re
import shlex
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from sourcefold import adapters
from support.reading import article
from support.samples import pages, papers, plan

EXAMPLES = Path(__file__).parents[2] / "examples"
# Stands in for a model: it quotes the first passage, with the words that it is given added.
QUOTER = r"""
import re, sys
id, words = re.search(r"(?ms)^\[(\w+)\].*?^> ([^\n]*)", sys.stdin.read()).groups()
print(f'It says "{sys.argv[1]}{words}" [{id}].')
"""


def run(example, *arguments, **env):
    command = [sys.executable, EXAMPLES / example, *arguments]
    return subprocess.run(command, env=os.environ | env, capture_output=True, encoding="utf-8")


def test_rag_runs_offline_and_catches_a_misquotation():
    assert "</results>" in run("rag.py").stdout
    faithful, embroidered = (
        run("rag.py", "--llm", shlex.join([sys.executable, "-c", QUOTER, added]))
        for added in ("", "Beyond any doubt ")
    )
    assert (faithful.returncode, faithful.stderr) == (0, "")
    assert "https://" in faithful.stdout
    assert embroidered.returncode == 1
    assert "Not borne out" in embroidered.stderr


def test_every_command_in_the_skill_works(server, cli):
    url = server.route("/page", article("Speculative decoding.</p><h2>Methods</h2><p>We counted the otters."))
    config = plan(server, arxiv=papers(), tavily=pages())
    config["sources"] |= {name: {"enabled": False} for name in adapters.names() if name not in config["plan"]}
    skill = files("sourcefold").joinpath("SKILL.md").read_text(encoding="utf-8")
    commands = re.findall(r"^sourcefold (.*)", skill.replace("https://example.org/guide", url), re.M)
    assert commands
    for command in commands:
        done = cli(*shlex.split(command, comments=True), config={**config, "read": {"allow_private": True}})
        assert done.returncode == 0, (command, done.stderr)
