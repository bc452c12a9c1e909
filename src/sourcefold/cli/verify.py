import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

import click

from sourcefold.cli.common import config_option, emit

MAX_BYTES = 256 * 2**20

_NOT_SPACE = re.compile(r"\S")


@click.command("verify")
@click.argument("report", type=click.File("rb"))
@click.option("--digest", metavar="D", help="The digest that the report had when it was made.")
@config_option
def command(report: BinaryIO, digest: str | None, config: str | None) -> int:
    """Check that REPORT, saved with --format json, still matches its receipt.

    A batch's file is checked report by report; - is standard input. Exits with 1 on any mismatch.
    """
    from sourcefold.evidence.receipts import mismatches
    from sourcefold.model import UsageError

    content = report.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise UsageError(f"{report.name} is larger than {MAX_BYTES >> 20} MiB")
    verdicts = []
    try:
        for each in _documents(content):
            problems = mismatches(each, digest) if isinstance(each, dict) else ["this is not a report"]
            verdicts.append([f"mismatch: {p}" for p in problems] or [f"ok {each['receipt']['digest']}"])
    except (ValueError, RecursionError) as error:
        verdicts.append([f"mismatch: this is not a report's JSON: {error}"])
    for number, lines in enumerate(verdicts, 1):
        place = f" (report {number:,})" * (len(verdicts) > 1)
        emit("".join(f"{line}{place}\n" for line in lines))
    return 0 if all(lines[0].startswith("ok") for lines in verdicts) else 1


def _documents(content: bytes) -> Iterator[Any]:
    """At least one, or `ValueError`."""
    text = content.decode(json.detect_encoding(content)).strip()
    decoder, at = json.JSONDecoder(object_pairs_hook=_without_repeats), 0
    while True:
        document, end = decoder.raw_decode(text, at)
        yield document
        if not (following := _NOT_SPACE.search(text, end)):
            return
        at = following.start()


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Parsers differ on which of two equal keys wins, so a forged one could show and yet verify.
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a key stands twice in one object")
    return members
