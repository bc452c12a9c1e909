"""Accuracy, time and scaling of `sourcefold.dedupe` on labelled corpora.

    python benchmarks/dedup.py [PART ...] [--bib-dedupe PYTHON]

The parts are accuracy, others, review, held-out, noise, scaling and search.
PYTHON is an interpreter that has bib-dedupe installed. Times are CPU seconds of one process.
"""

import argparse
import gzip
import json
import os
import random
import subprocess
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import accumulate, combinations
from math import comb
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

Record = dict[str, Any]
Groups = list[list[int]]

SHARED = Path(os.environ.get("SOURCEFOLD_SHARED", Path(__file__).resolve().parents[2] / "shared"))
PAPER_SETS = ("dblp-acm", "stroke", "haematology", "diabetes", "preprints-medrxiv")
SETS = (*PAPER_SETS, "news-scoop")
OTHER_SETS = ("cora", "srsr-hard", "preprints-arxiv")
REVIEW_SETS = ("stroke", "haematology", "diabetes", "srsr-hard")


class Accuracy(NamedTuple):
    precision: float
    recall: float
    f1: float
    works_lost: int


def load(name: str) -> list[Record]:
    with gzip.open(SHARED / "corpora" / "dedup" / f"{name}.jsonl.gz") as lines:
        return [json.loads(line) for line in lines]


def unlabelled(records: Iterable[Record]) -> list[Record]:
    return [
        {name: value for name, value in each.items() if name not in ("id", "cluster")} for each in records
    ]


def score(records: Sequence[Record], groups: Groups) -> Accuracy:
    """Pairwise figures. A group that holds n true works loses n - 1 of them."""
    true = sum(comb(size, 2) for size in Counter(record["cluster"] for record in records).values())
    predicted = sum(comb(len(group), 2) for group in groups)
    works = [Counter(records[index]["cluster"] for index in group) for group in groups]
    right = sum(comb(size, 2) for sizes in works for size in sizes.values())
    lost = sum(len(sizes) - 1 for sizes in works)
    return Accuracy(right / (predicted or 1), right / (true or 1), 2 * right / (predicted + true or 1), lost)


def run_sourcefold(records: Sequence[Record]) -> tuple[Groups, float]:
    from sourcefold import dedupe

    plain = unlabelled(records)
    start = time.process_time()
    return dedupe(plain), time.process_time() - start


def run_bib_dedupe(records: Sequence[Record]) -> tuple[Groups, float]:
    """Its automatic decisions, in one process. This runs in the peer's interpreter."""
    import pandas
    from bib_dedupe.bib_dedupe import block, cluster, match, prep

    columns = {"journal": "venue", "number": "issue"} | {
        name: name for name in ("title", "year", "volume", "pages", "abstract", "doi")
    }
    frame = pandas.DataFrame(
        {"ID": str(index), "ENTRYTYPE": "article", "author": " and ".join(record["authors"])}
        | {column: str(record[field] or "") for column, field in columns.items()}
        for index, record in enumerate(records)
    )
    start = time.process_time()
    found = cluster(match(block(prep(frame, verbosity_level=0, cpu=1), cpu=1), cpu=1))
    seconds = time.process_time() - start
    groups = [[int(index) for index in group] for group in found]
    grouped = {index for group in groups for index in group}
    return groups + [[index] for index in range(len(records)) if index not in grouped], seconds


def _ask_peer(python: str, name: str) -> tuple[Groups, float]:
    output = subprocess.run([python, __file__, "--as-peer", name], check=True, stdout=subprocess.PIPE).stdout
    groups, seconds = json.loads(output.splitlines()[-1])
    return groups, seconds


def cut_title(record: Record, rng: random.Random) -> Record:
    title = record["title"] or ""
    size = rng.randint(40, 70)
    return {"title": title[:size] + rng.choice(("", "...", "…"))} if len(title) > size else {}


def mistype_title(record: Record, rng: random.Random) -> Record:
    title = record["title"] or " "
    at = rng.randrange(len(title))
    return {"title": title[:at] + title[at + 1 :]}


def drop_year(record: Record, rng: random.Random) -> Record:
    return {"year": None}


def drop_details(record: Record, rng: random.Random) -> Record:
    return dict.fromkeys(("doi", "volume", "issue", "pages", "abstract"))


def first_author_only(record: Record, rng: random.Random) -> Record:
    return {"authors": [*record["authors"][:1], "et al."]}


def drop_authors(record: Record, rng: random.Random) -> Record:
    return {"authors": []}


Fault = Callable[[Record, random.Random], Record]
FAULTS: tuple[Fault, ...] = (
    cut_title,
    mistype_title,
    drop_year,
    drop_details,
    first_author_only,
    drop_authors,
)


def damaged(records: Iterable[Record], faults: Sequence[Fault], share: float = 0.3) -> list[Record]:
    """A copy in which each fault strikes `share` of the records."""
    rng = random.Random(0)
    copies = [dict(record) for record in records]
    for record in copies:
        for fault in faults:
            if rng.random() < share:
                record |= fault(record, rng)
    return copies


def synthetic(count: int, *, title: str | None = None) -> list[Record]:
    """Invented papers whose words and names follow Zipf's law. About a fifth repeat an earlier one."""
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices("abcdefghiklmnoprstuvy", k=rng.randint(4, 10))) for _ in range(20_000)]
    weights = list(accumulate(1 / (rank + 10) for rank in range(len(vocabulary))))
    records: list[Record] = []
    for number in range(count):
        if records and rng.random() < 0.2:
            original = rng.choice(records)
            records.append(original | {"title": original["title"].upper(), "doi": None})
            continue
        words = rng.choices(vocabulary, cum_weights=weights, k=rng.randint(10, 18))
        page = rng.randint(2, 2000)
        records.append(
            {
                "cluster": number,
                "title": title or " ".join(words[4:]),
                "authors": [f"{word.title()}, A." for word in words[:3]],
                "year": rng.randint(1990, 2025),
                "venue": f"Journal of {words[3]}",
                "volume": str(rng.randint(1, 120)),
                "pages": f"{page}-{page + 9}",
                "doi": f"10.5555/{number}",
            }
        )
    return records


def report_accuracy(names: Sequence[str], peer: str | None) -> None:
    print("| set | method | precision | recall | F1 | works lost | seconds |\n" + "|---" * 7 + "|")
    rows: dict[str, list[tuple[Accuracy, float]]] = {}
    for name in names:
        records = load(name)
        runs = {"sourcefold": run_sourcefold(records)}
        if peer and name != "news-scoop":
            runs["bib-dedupe"] = _ask_peer(peer, name)
        for method, (groups, seconds) in runs.items():
            found = score(records, groups)
            rows.setdefault(method, []).append((found, seconds))
            figures = " | ".join(f"{value:.3f}" for value in found[:3])
            print(f"| {name} | {method} | {figures} | {found.works_lost} | {seconds:.2f} |")
    for method, results in rows.items():
        mean = sum(found.f1 for found, _ in results) / len(results)
        lost = sum(found.works_lost for found, _ in results)
        total = sum(seconds for _, seconds in results)
        print(f"| all {len(results)} | {method} | | | {mean:.4f} | {lost} | {total:.2f} |")


def review(records: Sequence[Record]) -> tuple[int, int, int]:
    """The doubtful pairs, the true pairs missed, and how many of those a "same" in the list would join."""
    from sourcefold import dedupe, doubtful_pairs

    works, doubtful = dedupe(unlabelled(records)), doubtful_pairs(unlabelled(records))
    work_of = {index: number for number, indexes in enumerate(works) for index in indexes}
    asked = {frozenset((work_of[each.first], work_of[each.second])) for each in doubtful}
    clusters = defaultdict(list)
    for index, record in enumerate(records):
        clusters[record["cluster"]].append(work_of[index])
    missed = [{a, b} for each in clusters.values() for a, b in combinations(each, 2) if a != b]
    return len(doubtful), len(missed), sum(pair in asked for pair in missed)


def report_review() -> None:
    print(
        "| set | records | doubtful pairs | true pairs missed | of those, in the list |\n" + "|---" * 5 + "|"
    )
    for name in (*REVIEW_SETS, "dblp-acm", "cora", "preprints-medrxiv", "preprints-arxiv"):
        records = load(name)
        print(f"| {name} | {len(records)} | {' | '.join(map(str, review(records)))} |")


def report_held_out() -> None:
    """Each set at the bar of points that is best on the others, if a work lost costs 0.002 of F1."""
    from unittest.mock import patch

    sets = {name: load(name) for name in (*SETS, *OTHER_SETS)}
    results: dict[int, dict[str, Accuracy]] = {}
    for bar in range(80, 121, 10):
        with patch("sourcefold.matching.pairs.ENOUGH", bar):
            results[bar] = {name: score(each, run_sourcefold(each)[0]) for name, each in sets.items()}
    print("| held out | bar chosen | F1 | works lost |\n" + "|---" * 4 + "|")
    for name in sets:
        merit = {
            bar: sum(found.f1 - 0.002 * found.works_lost for other, found in each.items() if other != name)
            for bar, each in results.items()
        }
        bar = max(merit, key=merit.__getitem__)
        print(f"| {name} | {bar} | {results[bar][name].f1:.3f} | {results[bar][name].works_lost} |")


def report_noise() -> None:
    print(
        "| fault in 30% of records | mean precision | mean recall | mean F1 | works lost |\n"
        + "|---" * 5
        + "|"
    )
    sets = [load(name) for name in PAPER_SETS]
    for label, faults in {
        "none": (),
        **{fault.__name__: (fault,) for fault in FAULTS},
        "all": FAULTS,
    }.items():
        results = [score(records, run_sourcefold(damaged(records, faults))[0]) for records in sets]
        means = " | ".join(f"{sum(found[n] for found in results) / len(results):.3f}" for n in range(3))
        print(f"| {label.replace('_', ' ')} | {means} | {sum(found.works_lost for found in results)} |")


def scaling_run(count: int, title: str | None) -> tuple[float, float]:
    records = synthetic(count, title=title)
    run_sourcefold(records[:200])  # Imports
    groups, seconds = run_sourcefold(records)
    return score(records, groups).f1, seconds


def report_scaling() -> None:
    """The sizes take turns, each run in a new process."""
    print("| records | F1 | seconds |\n|---|---|---|")
    cases = (10_000, None), (100_000, None), (10_000, "A study of the effects of treatment")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        rounds = [[pool.submit(scaling_run, *case).result() for case in cases] for _ in range(5)]
    for (count, title), runs in zip(cases, zip(*rounds, strict=True), strict=True):
        f1, seconds = map(median, zip(*runs, strict=True))
        label = f"{count:,} with one title" if title else f"{count:,}"
        print(f"| {label} | {f1:.3f} | {seconds:.2f} |")


def report_search() -> None:
    from sourcefold.bibliography.records import hit_from_record
    from sourcefold.matching.merging import merge
    from sourcefold.model import Found

    print("| hits merged | ms |\n|---|---|")
    pages = [record for record in load("news-scoop") if "arxiv" not in record["url"]]
    for label, records in (("pages", pages[:40]), ("pages", pages[:60]), ("papers", load("diabetes")[:60])):
        found = [Found(hit_from_record(record), "source", rank, "") for rank, record in enumerate(records, 1)]
        times = []
        for _ in range(50):
            start = time.process_time()
            merge(found)
            times.append(time.process_time() - start)
        print(f"| {len(found)} {label} | {1000 * sorted(times)[25]:.2f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--bib-dedupe", metavar="PYTHON")
    parser.add_argument("--as-peer", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.as_peer:
        json.dump(run_bib_dedupe(load(arguments.as_peer)), sys.stdout)
        return
    reports = {
        "accuracy": lambda: report_accuracy(SETS, arguments.bib_dedupe),
        "others": lambda: report_accuracy(OTHER_SETS, arguments.bib_dedupe),
        "review": report_review,
        "held-out": report_held_out,
        "noise": report_noise,
        "scaling": report_scaling,
        "search": report_search,
    }
    if unknown := set(arguments.parts) - set(reports):
        parser.error(f"unknown part {min(unknown)!r}; choose from {', '.join(reports)}")
    for part in arguments.parts or reports:
        reports[part]()
        print()


if __name__ == "__main__":
    main()
