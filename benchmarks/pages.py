"""How faithfully `client.read` gives pages of many kinds, beside trafilatura's own Markdown.

    python benchmarks/pages.py [--baseline REVISION]

The scores are those of the corpus's `score.py`. With a Git revision, that version is measured too.
CPU time is that of extraction alone: the least of three passes, which take turns between the extractors.
"""

import argparse
import json
import os
import runpy
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from extraction import CORPORA, ROOT, load, read_all

PASSES = 3
PEER = "trafilatura"


def own_extractor() -> Callable[[bytes], object]:
    from sourcefold.reading.extraction import extract
    from sourcefold.reading.jobs import Job

    limits = {"max_pdf_pages": 1, "max_chars": 1_000_000, "until": time.time() + 3600}
    return lambda html: extract(Job(body=html, content_type="text/html; charset=utf-8", **limits))


def peer_extractor() -> Callable[[bytes], str]:
    import trafilatura

    return lambda html: trafilatura.extract(html, output_format="markdown", include_comments=False) or ""


def one_pass(task: str, is_peer: bool) -> object:
    """This runs in a process of its own, with one version of sourcefold on its path."""
    if task == "texts":
        truths, peer = load("pages"), peer_extractor()
        return [peer(each["html"]) for each in truths] if is_peer else [text for text, _ in read_all(truths)]
    truths, extract = load(task), peer_extractor() if is_peer else own_extractor()
    extract(truths[0]["html"])
    began = time.process_time()
    for truth in truths:
        extract(truth["html"])
    return (time.process_time() - began) / len(truths) * 1000


def ask(name: str, source: Path, task: str):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (source, ROOT / "tests")))}
    command = [sys.executable, __file__, "--task", task, *["--peer"] * (name == PEER)]
    return json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)


def compare(sources: dict[str, Path]) -> None:
    score, truths = runpy.run_path(str(CORPORA / "pages" / "score.py")), load("pages")
    files = [truth["file"] for truth in truths]
    reports = [
        score["evaluate"](truths, dict(zip(files, ask(*each, "texts"), strict=True)))
        for each in sources.items()
    ]
    print(f"{'':24}", *(f"{name:>12}" for name in sources))
    for key in ("f1", "structure", *score["ITEMS"]):
        print(f"{key:24}", *(f"{report['all'][key]:12.3f}" for report in reports))
    for kind in reports[0]["kinds"]:
        print(f"{'f1, ' + kind:24}", *(f"{report['kinds'][kind]['f1']:12.3f}" for report in reports))
    for corpus in ("pages", "extraction"):
        passes = [[ask(*each, corpus) for each in sources.items()] for _ in range(PASSES)]
        print(f"{'CPU ms, ' + corpus:24}", *(f"{min(times):12.1f}" for times in zip(*passes, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--baseline", metavar="REVISION")
    parser.add_argument("--task", help=argparse.SUPPRESS)
    parser.add_argument("--peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.task:
        print(json.dumps(one_pass(options.task, options.peer)))
        return
    sources = {"sourcefold": ROOT / "src", PEER: ROOT / "src"}
    with TemporaryDirectory() as folder:
        if options.baseline:
            archive = subprocess.check_output(["git", "archive", options.baseline, "src"], cwd=ROOT)
            subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
            sources[options.baseline] = Path(folder) / "src"
        compare(sources)


if __name__ == "__main__":
    main()
