"""`sourcefold audit`."""

from pathlib import Path
from typing import Any

import click

from sourcefold.cli.common import config_option, emit, format_option, with_client
from sourcefold.cli.literature import timeout_option
from sourcefold.cli.options import adjusted_settings, criteria_named


@click.command("audit")
@click.argument("file", metavar="FILE")
@criteria_named("sources")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the list to this file, with missing fields filled in.",
)
@timeout_option
@format_option("text", "json")
@click.option("--encoding", help="The file's encoding, such as cp1252, if it is not UTF-8 or UTF-16.")
@click.option("--no-cache", is_flag=True, help="Neither read nor keep answers.")
@config_option
def command(
    file: str,
    output: Path | None,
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
    from sourcefold.bibliography.writers import check_paths
    from sourcefold.cli.bars import progress_bar
    from sourcefold.store.files import save

    settings = adjusted_settings(config, no_cache=no_cache)
    if output == Path("-"):
        raise click.UsageError("--output needs the name of a file")
    check_paths([file], {"--output": output})
    listed = read_list(load(file, encoding), file)
    if output:
        check_writable(listed)
    with progress_bar() as show:
        options["progress"] = lambda progress: show("Checking", *progress)
        audit = with_client(settings, lambda client: Auditor(client.engine, options).audit(listed.references))  # type: ignore[arg-type]
    emit(audit.to_json() + "\n" if format_name == "json" else as_text(audit))
    if output:
        save(output, completed_list(listed, audit, output))
    return 0 if audit.passed else 1
