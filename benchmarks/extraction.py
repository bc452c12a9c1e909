"""Accuracy and time of `client.read` on labelled news pages, served on loopback.

    python benchmarks/extraction.py

The metric is that of Scrapinghub's article-extraction-benchmark: overlap of runs of four words.
Link targets and fences are removed first.
"""

import gzip
import json
import os
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import harmonic_mean, mean, median
from typing import NamedTuple

import sourcefold

ROOT = Path(__file__).resolve().parents[1]
CORPORA = Path(os.environ.get("SOURCEFOLD_SHARED", ROOT.parent / "shared")) / "corpora"
MARKUP = re.compile(r"(?<=\])\([^()\s]*\)|^[ >]*```.*", re.M)


class Result(NamedTuple):
    precision: float
    recall: float
    f1: float
    seconds: list[float]


def load(corpus: str) -> list[dict]:
    """The labels of each page, with the page as `html`."""
    with gzip.open(CORPORA / corpus / "truth.jsonl.gz") as lines:
        truths = [json.loads(line) for line in lines]
    pages = CORPORA / corpus / "pages"
    return [
        each | {"html": gzip.decompress((pages / Path(each["file"]).name).read_bytes())} for each in truths
    ]


def read_all(truths: list[dict]) -> Iterator[tuple[str, float]]:
    """Each page's text, and the seconds that it took."""
    from support.server import Reply, Server

    config = {"read": {"allow_private": True}, "cache": False, "state": "memory", "timeout": 60}
    with Server() as server, sourcefold.Client(config) as client:
        for number, truth in enumerate(truths):
            # The reader would follow a journal's link to its PDF, and a benchmark stays on loopback.
            html = re.sub(rb"(?i)citation_pdf_url", b"unused", truth["html"])
            reply = Reply(html, headers={"Content-Type": "text/html; charset=utf-8"})
            url = server.route(f"/{number}", reply)
            began = time.perf_counter()
            try:
                text = client.read(url).text
            except sourcefold.Error as error:
                print(f"{truth['file']}: {error}", file=sys.stderr)
                text = ""
            yield text, time.perf_counter() - began


def runs(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[at : at + 4]) for at in range(max(1, len(words) - 3)) if words)


def measure() -> Result:
    truths = load("extraction")
    precisions, recalls, seconds = [], [], []
    for truth, (text, taken) in zip(truths, read_all(truths), strict=True):
        found, wanted = runs(MARKUP.sub("", text)), runs(truth["text"])
        overlap = (found & wanted).total()
        precisions += [overlap / found.total()] if found else []
        recalls += [overlap / wanted.total()] if wanted else []
        seconds.append(taken)
    precision, recall = mean(precisions), mean(recalls)
    return Result(precision, recall, harmonic_mean([precision, recall]), seconds)


if __name__ == "__main__":
    sys.path.append(str(ROOT / "tests"))
    precision, recall, f1, (first, *later) = measure()
    print(f"{1 + len(later)} pages: precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}")
    print(f"first read {first * 1000:.0f} ms; median of the rest {median(later) * 1000:.1f} ms")
