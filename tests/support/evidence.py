"""Works to build contexts from, and the real tokenizer to measure them with."""

import runpy
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from importlib.util import find_spec

from sourcefold.evidence.context import build_context
from sourcefold.evidence.navigation import checked, navigate
from sourcefold.model import Page, Search, Work
from support.command import require
from support.shared import CORPORA, ROOT

PROSE = (
    "The harbour authority met on Tuesday to review the winter timetable. Ferries will leave every "
    "forty minutes, although the last crossing moves to half past nine. Several residents objected that "
    "shift workers would be stranded on the mainland.\nEngineers reported that the eastern pier needs new "
    "piles before spring. The repair should cost about 2.4 million, and a contractor has not been chosen. "
    "Nobody expects the work to close the fish market, which opened in 1911.\n"
)


def cl100k(text):
    return len(_encoding().encode_ordinary(text))


@cache
def _encoding():
    require(find_spec("bpe_openai"), "bpe-openai")
    from bpe_openai import get_encoding

    return get_encoding("cl100k_base")


def work(number, text=None, **fields):
    defaults = {
        "id": "w" + sha256(str(number).encode()).hexdigest()[:11],
        "title": f"Report number {number}",
        "url": f"https://example.org/reports/{number}",
        "published": "2024-05",
    }
    return Work(text=text, **defaults | fields)


def context(query, works, budget=4000, count_tokens=None, status="ok", outcomes=(), **search):
    asked = Search(text=query, searched_at=datetime(2025, 1, 1, tzinfo=UTC), **search)
    return build_context(asked, status, works, outcomes, budget, count_tokens)


def read(text, cited=None, truncated=False, **asked):
    """What `read` gives of a page with this text."""
    cited = cited or work(1)
    page = Page(url=cited.url, title=cited.title, text=text, truncated=truncated, work=cited)
    return navigate(page, checked(asked)).text


def entries(block):
    """The quoted lines under each id."""
    found = {}
    for line in block.splitlines():
        if line.startswith("["):
            lines = found[line[1 : line.index("]")]] = []
        elif line.startswith("> "):
            lines.append(line[2:])
    return found


@cache
def benchmark():
    return runpy.run_path(str(ROOT / "benchmarks" / "passages.py"))


@cache
def pages():
    return benchmark()["load"](CORPORA / "extraction")
