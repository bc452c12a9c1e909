"""Printing a report in the format that the user chose."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

from sourcefold.cli.common import emit, output_style, warn

if TYPE_CHECKING:
    from sourcefold.formats.text import Style
    from sourcefold.report import Report

CITATION_SUFFIXES = {".bib": "bibtex", ".ris": "ris", ".csl": "csl"}

# These say for themselves what failed.
_SELF_ACCOUNTING = ("text", "json", "markdown", "context")

budget_option = click.option(
    "--budget", type=int, metavar="TOKENS", help="The size of --format context.  [default: 4000]"
)


def check_budget(budget: int | None, format_name: str) -> None:
    if budget is not None and format_name != "context":
        raise click.UsageError("--budget goes with --format context")


def shown(run: Callable[[], Report], format_name: str, budget: int | None) -> Report:
    """Print the report of `run`, even if its recording could not be written."""
    from sourcefold.report import RecordingError

    unrecorded = None
    try:
        report = run()
    except RecordingError as error:
        report, unrecorded = error.report, error
    emit(render(report, format_name, budget))
    advise(report, format_name)
    if unrecorded:
        raise click.ClickException(str(unrecorded))
    return report


def render(report: Report, format_name: str, budget: int | None, style: Style | None = None) -> bytes:
    import msgspec

    # These are never made into text, which for a large collection would take three times the memory.
    if format_name in ("json", "jsonl"):
        return msgspec.json.Encoder().encode_lines([report] if format_name == "json" else report.results)
    return _text(report, format_name, budget, style).encode(errors="replace")


def _text(report: Report, format_name: str, budget: int | None, style: Style | None) -> str:
    match format_name:
        case "text":
            from sourcefold.formats.text import to_text

            return to_text(report, style or output_style())
        case "markdown":
            from sourcefold.formats.markdown import to_markdown

            return to_markdown(report)
        case "csv":
            from sourcefold.formats.spreadsheet import to_csv

            return to_csv(report.results)
        case "context":
            return report.context(4000 if budget is None else budget)
    from sourcefold.formats.citations import WRITERS

    return WRITERS[format_name](report.results)


def advise(report: Report, format_name: str) -> None:
    from sourcefold.formats.summary import caveats, headline

    if format_name not in _SELF_ACCOUNTING:
        for line in ([] if report.results else [headline(report)]) + caveats(report):
            warn(line)
    kinds = {outcome.error.kind for outcome in report.outcomes if outcome.error}
    answered = any(outcome.status in ("ok", "empty", "partial") for outcome in report.outcomes)
    if report.status == "failed" and "network" in kinds and not answered:
        warn("No source could be reached: there seems to be no network. Check the connection and any proxy.")
        warn("To try sourcefold offline, run this in a clone: sourcefold --replay examples/offline")
