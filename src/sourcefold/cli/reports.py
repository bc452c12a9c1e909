"""Writing a report in the format that the user chose."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from sourcefold.cli.common import output_style, warn
from sourcefold.cli.options import FORMATS
from sourcefold.cli.output import Output, chosen_output, output_options

if TYPE_CHECKING:
    from sourcefold.formats.text import Style
    from sourcefold.report import Report

# These say for themselves what failed.
SELF_ACCOUNTING = ("text", "json", "markdown", "context", "html")


class ReportOutput(NamedTuple):
    output: Output
    budget: int | None
    style: Style | None
    """For text."""

    def write(self, report: Report) -> None:
        import msgspec

        name = self.output.format
        if name in ("json", "jsonl"):
            # These are never made into text, which for a large collection would take three times the memory.
            data = msgspec.json.Encoder().encode_lines([report] if name == "json" else report.results)
        else:
            data = _text(report, name, self.budget, self.style).encode(errors="replace")
        self.output.write(data, is_failure=report.status == "failed")
        _advise(report, is_told=name in SELF_ACCOUNTING and not self.output.file)

    def show(self, run: Callable[[], Report]) -> Report:
        """Write the report of `run`, even if its recording could not be written."""
        from sourcefold.report import RecordingError

        try:
            report = run()
        except RecordingError as error:
            self.write(error.report)
            raise click.ClickException(str(error)) from None
        self.write(report)
        return report


def report_options[F: Callable[..., Any]](command: F) -> F:
    """The command gets `output`, `format_name` and `budget`, for `report_output`."""
    budget = click.option(
        "--budget", type=int, metavar="TOKENS", help="The size of --format context.  [default: 4000]"
    )
    return output_options(*FORMATS)(budget(command))


def report_output(
    written: str | None, format_name: str | None, budget: int | None, inputs: Iterable[str | None] = ()
) -> ReportOutput:
    output = chosen_output(written, format_name, FORMATS, inputs)
    if budget is not None and output.format != "context":
        raise click.UsageError("--budget goes with --format context")
    return ReportOutput(
        output, budget, output_style() if output.format == "text" and not output.file else None
    )


def _text(report: Report, format_name: str, budget: int | None, style: Style | None) -> str:
    match format_name:
        case "text":
            from sourcefold.formats.text import Style, to_text

            return to_text(report, style or Style())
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


def _advise(report: Report, *, is_told: bool) -> None:
    if not is_told:
        from sourcefold.formats.summary import caveats, headline

        for line in ([] if report.results else [headline(report)]) + caveats(report):
            warn(line)
    kinds = {outcome.error.kind for outcome in report.outcomes if outcome.error}
    answered = any(outcome.status in ("ok", "empty", "partial") for outcome in report.outcomes)
    if report.status == "failed" and "network" in kinds and not answered:
        warn("No source could be reached: there seems to be no network. Check the connection and any proxy.")
        warn("To try sourcefold offline, run this in a clone: sourcefold --replay examples/offline")
