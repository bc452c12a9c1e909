"""The README and the manual, parsed."""

from markdown_it import MarkdownIt

from support.shared import ROOT

PATHS = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
PAGES = {path.name: path for path in PATHS}


def tokens(path):
    return MarkdownIt("js-default").parse(path.read_text(encoding="utf-8"))


def blocks(page, *languages):
    return [each.content for each in tokens(PAGES[page]) if each.type == "fence" and each.info in languages]


def having(*languages):
    return [page for page in PAGES if blocks(page, *languages)]
