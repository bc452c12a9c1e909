"""The examples of the page on the literature, which need catalogues that hold a citation graph."""

import pytest

from manual.pages import blocks
from manual.reader import Reader
from support.catalogues import Catalogues, Paper
from support.server import Server

PAPERS = [Paper(1, [2, 3]), Paper(2), Paper(3), Paper(4, [1]), Paper(5, [1, 2])]


@pytest.fixture
def reader(tmp_path, server):
    with Server() as own:
        reader = Reader(tmp_path, server)
        reader.config = Catalogues(own, PAPERS).config()
        (tmp_path / "dois.txt").write_text(f"{PAPERS[0].doi}\n{PAPERS[1].doi}\n")
        yield reader


@pytest.mark.posix
def test_commands(reader):
    printed = reader.shell("".join(blocks("literature.md", "sh")))
    assert [printed.count(paper.title) for paper in PAPERS[:3]] == [1, 2, 2]
    assert "openalex: 5 matches" in printed
    written = {
        name: (reader.folder / name).read_text() for name in ("library.bib", "citing.ris", "matches.ris")
    }
    assert written["library.bib"].count("@article") == 2
    assert "ER  -" in written["citing.ris"]
    assert written["matches.ris"].count("ER  -") == 5
    assert "Duplicates removed: 20" in (reader.folder / "account.md").read_text()


def test_python(reader):
    printed = reader.python("".join(blocks("literature.md", "python")))
    assert "('doi:10.5555/no-such-work', 'not_found')" in printed
    assert "[('pubmed', 5, 5), ('openalex', 5, 5)]" in printed
