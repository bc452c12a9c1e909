import importlib
import json
import subprocess
import sys
from annotationlib import Format, get_annotations
from typing import Literal, TypeAliasType, get_args, get_origin

import sourcefold
from sourcefold import model
from support.shared import ROOT

MODULES = [importlib.import_module(f"sourcefold{name}") for name in ("", ".source", ".store", ".watch")]
EXPORTED = [getattr(module, name) for module in MODULES for name in module.__all__]
CHOICES = [each for each in vars(model).values() if get_origin(each) is Literal]


def types_in(hint):
    yield hint
    for part in hint if isinstance(hint, list) else get_args(hint):
        yield from types_in(part)


def test_every_type_in_a_public_signature_is_exported():
    used = []
    for owner in (getattr(sourcefold, name) for name in sourcefold.__all__):
        members = vars(owner).items() if isinstance(owner, type) else ()
        methods = [each for name, each in members if name == "__init__" or not name.startswith("_")]
        for each in filter(callable, [owner, *getattr(owner, "__mro__", ()), *methods]):
            used += types_in(list(get_annotations(each, format=Format.FORWARDREF).values()))
    named = (each for each in used if isinstance(each, type | TypeAliasType))
    ours = {each for each in named if each.__module__.startswith("sourcefold")}
    ours |= {each for each in used if each in CHOICES}
    assert {sourcefold.Kind, sourcefold.Progress, sourcefold.Score} <= ours
    assert [each for each in ours if each not in EXPORTED] == []


def test_a_type_checker_rejects_a_misspelt_kind(tmp_path):
    (tmp_path / "program.py").write_text(
        "from sourcefold import Kind, Problem, search\n"
        "kinds: list[Kind] = ['paper', 'news']\n"
        "problems: list[Problem] = search('q', kinds=kinds).check('')\n"
        "search('q', kinds=['paper'])\n"
        "search('q', kinds='paper')\n"
        "search('q', kinds=['papers'])\n"
        "search('q', kinds='papers')\n"
    )
    command = [sys.executable, "-m", "mypy", "--strict", "program.py"]
    lines = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout.splitlines()
    assert [line.split(":")[:2] for line in lines if ": error:" in line] == [["program.py", n] for n in "67"]


def test_to_dict_is_the_json_report():
    with sourcefold.Client({}) as client:
        report = client.replay(ROOT / "examples" / "offline")
    assert report.to_dict() == json.loads(report.to_json())
    assert report.to_dict()["results"][0]["title"] == report.results[0].title
