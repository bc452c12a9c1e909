"""`sourcefold audit`."""

from typing import Any

import click

from sourcefold.cli.common import (
    config_option,
    emit,
    encoding_option,
    format_option,
    no_cache_option,
    quiet_option,
    with_client,
)
from sourcefold.cli.literature import timeout_option
from sourcefold.cli.options import adjusted_settings, criteria_named
from sourcefold.cli.output import output_files, write_file


@click.command("audit")
@click.argument("file", metavar="FILE")
@criteria_named("sources")
@click.option("--output", "-o", metavar="FILE", help="Write the list here, with missing fields filled in.")
@timeout_option
@format_option("text", "json")
@encoding_option
@quiet_option
@no_cache_option
@config_option
def command(
    file: str,
    output: str | None,
    format_name: str,
    encoding: str | None,
    no_cache: bool,
    config: str | None,
    **options: Any,
) -> int:
    """Check each reference of a list against the catalogues.

    FILE is a plain-text or Markdown list, or any file that dedupe reads; - is standard input. Exits with 1
    unless every reference is confirmed, 2 on bad usage.
    """
    from sourcefold.audit.checking import Auditor
    from sourcefold.audit.completing import check_writable, completed_list
    from sourcefold.audit.references import read_list
    from sourcefold.audit.wording import as_text
    from sourcefold.bibliography.files import load
    from sourcefold.cli.bars import progress_bar

    settings = adjusted_settings(config, no_cache=no_cache)
    if output == "-":
        raise click.UsageError("--output needs the name of a file")
    [completed] = output_files([file], output=output)
    listed = read_list(load(file, encoding), file)
    if completed:
        check_writable(listed)
    with progress_bar("Checking") as show:
        options["progress"] = lambda progress: show("Checking", *progress)
        audit = with_client(settings, lambda client: Auditor(client.engine, options).audit(listed.references))  # type: ignore[arg-type]
    # First, so that a pipe which closes early does not cost the file.
    if completed:
        write_file(completed, completed_list(listed, audit, completed))
    emit(audit.to_json() + "\n" if format_name == "json" else as_text(audit))
    return 0 if audit.passed else 1
