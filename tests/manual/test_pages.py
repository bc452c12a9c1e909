import re
import runpy
from itertools import pairwise
from urllib.parse import urlsplit

import pytest

from manual.pages import PAGES, PATHS, blocks, tokens
from support.shared import ROOT


def inline(path):
    return [child for token in tokens(path) for child in token.children or ()]


def anchors(path):
    """As GitHub makes them."""
    headings = (text.content for start, text in pairwise(tokens(path)) if start.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(path):
    targets = (each.attrs.get("href") or each.attrs.get("src") for each in inline(path))
    return [urlsplit(target) for target in targets if target and not urlsplit(target).scheme]


def test_no_two_pages_share_a_name():
    """These tests know a page by its name, and would miss one of the two."""
    assert list(PAGES.values()) == PATHS


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for link in links(PAGES[page]):
        target = PAGES[page].parent / (link.path or page)
        assert target.exists(), link.geturl()
        assert not link.fragment or link.fragment in anchors(target), link.geturl()


def test_the_readme_leads_to_every_page():
    linked = {(ROOT / link.path).name for link in links(PAGES["README.md"])}
    assert PAGES.keys() - linked == {"README.md"}


def test_the_page_of_sources_is_up_to_date():
    generated = runpy.run_path(str(ROOT / "scripts/sources_page.py"))["page"]()
    assert PAGES["sources.md"].read_text(encoding="utf-8") == generated, "run python scripts/sources_page.py"


def test_nothing_installs_the_project_by_name():
    """It is not on PyPI, where the name could be someone else's."""
    by_name = re.compile(r"(pipx? install|pipx run|uvx|uv add|tool install)( -\S+)* ['\"]?sourcefold")
    paths = [
        *PAGES.values(),
        *ROOT.glob("src/**/*.py"),
        *ROOT.glob("src/**/*.md"),
        *ROOT.glob("examples/*.py"),
    ]
    assert [path.name for path in paths if by_name.search(path.read_text(encoding="utf-8"))] == []


def test_ci_runs_the_readmes_test_command():
    [command] = [block.strip() for block in blocks("README.md", "sh") if "pytest" in block]
    assert command in (ROOT / ".ci/run").read_text(encoding="utf-8").splitlines()
