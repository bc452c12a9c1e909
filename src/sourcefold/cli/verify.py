from typing import Any, BinaryIO

import click

from sourcefold.cli.common import config_option, emit

MAX_BYTES = 256 * 2**20


@click.command("verify")
@click.argument("report", type=click.File("rb"))
@click.option("--digest", metavar="D", help="The digest that the report had when it was made.")
@config_option
def command(report: BinaryIO, digest: str | None, config: str | None) -> int:
    """Check that REPORT, saved with --format json, still matches its receipt. Exits with 1 if not."""
    import json

    from sourcefold.evidence.receipts import mismatches
    from sourcefold.model import UsageError

    content = report.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise UsageError(f"{report.name} is larger than {MAX_BYTES >> 20} MiB")
    try:
        decoded = json.loads(content, object_pairs_hook=_without_repeats)
        problems = mismatches(decoded, digest) if isinstance(decoded, dict) else ["this is not a report"]
    except (ValueError, RecursionError) as error:
        problems = [f"this is not a report's JSON: {error}"]
    emit("".join(f"mismatch: {each}\n" for each in problems) or f"ok {decoded['receipt']['digest']}\n")
    return 1 if problems else 0


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Parsers differ on which of two equal keys wins, so a forged one could show and yet verify.
    if len(members := dict(pairs)) < len(pairs):
        raise ValueError("a key stands twice in one object")
    return members
