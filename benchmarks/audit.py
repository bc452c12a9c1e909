"""`audit` against a stand-in Crossref that holds one record of each cluster of the labelled corpora.

python benchmarks/audit.py [SET]...
"""

import random
import re
import sys
from collections import Counter, defaultdict
from functools import partial

from dedup import Record, load, unlabelled
from harness import heading, row

import sourcefold
from sourcefold.text.identifiers import clean_ids
from support.reference_lists import Crossref, styled, words
from support.server import Server
from support.upstreams import loopback_config

SETS = ("dblp-acm", "stroke", "haematology", "diabetes", "srsr-hard", "cora")
PREPRINT_SETS = ("preprints-medrxiv", "preprints-arxiv")
# Their names are written `Alpha Ann B.`, with no comma to show that the family name comes first.
FAMILY_FIRST_SETS = ("srsr-hard",)
STYLES = ("apa", "vancouver", "ieee")
SPOILED = 300


def split(name: str) -> tuple[list[Record], list[Record]]:
    """The catalogue and the references. Each record gets a DOI: its cluster's, or a made-up one."""
    clusters = defaultdict(list)
    for record in load(name):
        clusters[record["cluster"]].append(record)
    catalogue, taken = [], set()
    for number, members in enumerate(clusters.values()):
        dois = [
            each["doi"][each["doi"].find("10.") :].lower() for each in members if "10." in (each["doi"] or "")
        ]
        doi = next((each for each in dois if each not in taken), f"10.5555/made-up.{number}")
        taken.add(doi)
        catalogue.append({**members[0], "doi": doi})
    references = [each for members in clusters.values() for each in members[1:]]
    # A preprint and its article each have a DOI, and this catalogue would call the one that it lacks wrong.
    return catalogue, [{**each, "doi": None} for each in references] if name in PREPRINT_SETS else references


def as_texts(name: str, references: list[Record]) -> list[str]:
    if name in FAMILY_FIRST_SETS:
        references = [{**each, "authors": [*map(with_comma, each["authors"])]} for each in references]
    return [styled(each, STYLES[at % len(STYLES)]) for at, each in enumerate(references)]


def with_comma(name: str) -> str:
    """The family name is the first word, with its particles."""
    if "," in name or re.fullmatch(r"\S+ [A-Z]{1,3}", name):
        return name
    return re.sub(
        r"^(?i:(?:van|von|de[lnr]?|d[aiou]s?|l[ae]|los|al|el) (?=\w\w))*[^\s,]+(?= )", r"\g<0>,", name
    )


def audit(catalogue: list[Record], references: list[Record] | list[str]) -> list[sourcefold.CheckedReference]:
    with Server() as server:
        server.route("*", Crossref(catalogue))
        with sourcefold.Client(loopback_config(server.url, state="memory", cache=False)) as client:
            return client.audit(references, sources=["crossref"]).references


def names(record: Record) -> set[str]:
    return words(" ".join(record["authors"])) - {"anonymous"}


def spoiled(
    catalogue: list[Record], references: list[Record]
) -> dict[str, tuple[list[Record], list[Record]]]:
    chance = random.Random(1)
    sample = chance.sample(references, min(SPOILED, len(references)))
    held = {each["cluster"]: each for each in catalogue}
    gone = {each["cluster"] for each in sample}
    signed = {each["cluster"] for each in catalogue if names(each)}

    def other(record: Record, field: str) -> object:
        """From a work by other people, since one team's names on another of its works may still be right."""
        own = names(record) | names(held[record["cluster"]])
        others = chance.sample(catalogue, min(200, len(catalogue)))
        others = [each for each in others if each["cluster"] != record["cluster"] and names(each)]
        return min(others, key=lambda each: len(own & names(each)))[field]

    return {
        "removed": ([each for each in catalogue if each["cluster"] not in gone], sample),
        "authors": (
            catalogue,
            [{**each, "authors": other(each, "authors")} for each in sample if each["cluster"] in signed],
        ),
        "doi": (catalogue, [{**each, "doi": other(each, "doi")} for each in sample]),
    }


def measure(name: str, *, as_text: bool) -> Counter[str]:
    catalogue, references = split(name)
    as_cited = partial(as_texts, name) if as_text else unlabelled
    # Some of the corpora's DOIs are percent-encoded, and a work has the plain form.
    cluster_of = {clean_ids({"doi": each["doi"]}).get("doi"): each["cluster"] for each in catalogue}
    counts = Counter(references=len(references))
    for reference, checked in zip(references, audit(catalogue, as_cited(references)), strict=True):
        is_right = checked.work and cluster_of.get(checked.work.ids["doi"]) == reference["cluster"]
        counts.update(found=bool(is_right), confirmed=bool(is_right and checked.verdict == "confirmed"))
    for fault, (held, cited) in spoiled(catalogue, references).items():
        counts[fault] = sum(each.verdict == "confirmed" for each in audit(held, as_cited(cited)))
        counts[f"{fault} of"] = len(cited)
    return counts


def show(label: str, counts: Counter[str]) -> None:
    shares = (f"{counts[name] / counts['references']:.1%}" for name in ("found", "confirmed"))
    faults = (f"{counts[name]} of {counts[f'{name} of']}" for name in ("removed", "authors", "doi"))
    row([label, str(counts["references"]), *shares, *faults])


def main() -> None:
    heading(
        "Set", "References", "Found", "Confirmed", "Confirmed though removed", "other authors", "another DOI"
    )
    for form, as_text in (("records", False), ("text", True)):
        measured = {name: measure(name, as_text=as_text) for name in sys.argv[1:] or (*SETS, *PREPRINT_SETS)}
        for name, counts in measured.items():
            show(f"{name}, {form}", counts)
        show(f"All, {form}", sum(measured.values(), Counter()))


if __name__ == "__main__":
    main()
