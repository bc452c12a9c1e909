"""How often a context holds the sentence that a query was made from, against cutting pages equally.

python benchmarks/passages.py [FOLDER]    the folder with truth.jsonl.gz, by default in ../shared
"""

import gzip
import json
import os
import random
import re
import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from sourcefold.evidence.context import build_context
from sourcefold.model import Search, Work
from sourcefold.text.stopwords import STOP_WORDS

BUDGET = 1000
QUERY_WORDS = 4
SHARED = Path(os.environ.get("SOURCEFOLD_SHARED", Path(__file__).resolve().parents[2] / "shared"))
PAGES = SHARED / "corpora" / "extraction"


def load(folder: Path) -> list[Work]:
    with gzip.open(folder / "truth.jsonl.gz", "rt", encoding="utf-8") as lines:
        pages = [json.loads(line) for line in lines]
    # The corpus has no titles, so a page's first words stand in.
    return [
        Work(id=f"w{page['file'][6:17]}", title=page["text"][:60], url=page["url"], text=page["text"])
        for page in pages
    ]


def trials(pages: list[Work], results: int, rounds: int) -> Iterator[tuple[str, str, list[Work]]]:
    """A sentence from the second half of a page, some of its words, and that page at a random rank."""
    chance = random.Random(0)
    for page in pages:
        text = page.text or ""
        sentences = re.split(r"(?<=[.!?])\s+|\n", text[len(text) // 2 :])[1:]
        usable = [each for each in sentences if len(_keywords(each)) >= 2 * QUERY_WORDS]
        for sentence in chance.sample(usable, min(rounds, len(usable))):
            works = chance.sample([each for each in pages if each is not page], results - 1)
            works.insert(chance.randrange(results), page)
            yield sentence, " ".join(chance.sample(_keywords(sentence), QUERY_WORDS)), works


def _keywords(sentence: str) -> list[str]:
    return sorted(set(re.findall(r"\w{3,}", sentence.lower())) - STOP_WORDS)


def equal_cut(works: list[Work], count_tokens: Callable[[str], int]) -> str:
    """The longest equal beginnings that fit. They pay for no titles or links, and are counted exactly."""

    def block(length: int) -> str:
        return "\n".join((work.text or "")[:length] for work in works)

    return block(bisect_right(range(8 * BUDGET), BUDGET, key=lambda length: count_tokens(block(length))) - 1)


def holds(block: str, sentence: str) -> bool:
    return " ".join(sentence.split()) in " ".join(block.replace("\n> ", " ").split())


def measure(
    pages: list[Work], results: int, rounds: int, count_tokens: Callable[[str], int]
) -> tuple[int, int, int]:
    """The number of queries, and how many of their sentences the context and the equal cut hold."""
    queries = ours = cut = 0
    for sentence, query, works in trials(pages, results, rounds):
        search = Search(text=query, searched_at=datetime.now(UTC))
        queries += 1
        ours += holds(build_context(search, "ok", works, (), BUDGET, None), sentence)
        cut += holds(equal_cut(works, count_tokens), sentence)
    return queries, ours, cut


def main() -> None:
    from bpe_openai import get_encoding

    encoding = get_encoding("cl100k_base")
    pages = load(Path(sys.argv[1]) if sys.argv[1:] else PAGES)
    print("| Results | Queries | Context | Equal cut |\n|---|---|---|---|")
    for results in (1, 3, 5, 10):
        queries, ours, cut = measure(pages, results, 3, lambda text: len(encoding.encode_ordinary(text)))
        print(f"| {results} | {queries} | {ours / queries:.0%} | {cut / queries:.0%} |")


if __name__ == "__main__":
    main()
