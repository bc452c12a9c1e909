"""`sourcefold dedupe`."""

import sys
from pathlib import Path

import click

from sourcefold.cli.common import config_option, emit, warn

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command("dedupe")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@click.option(
    "--output",
    "-o",
    type=_FILE,
    help="Write the merged list to this file, not to standard output.",
)
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["csv", "tsv", "ris", "bibtex", "csl", "json", "jsonl"], case_sensitive=False),
    help="By default, that of the output's name or else of the first input.",
)
@click.option(
    "--groups",
    is_flag=True,
    help="Print each group of duplicates with its reasons, not the list. --format may be json or jsonl.",
)
@click.option(
    "--review",
    type=_FILE,
    help="Apply the decisions in this CSV, and add the doubtful pairs to it for a person to decide.",
)
@click.option(
    "--against",
    multiple=True,
    metavar="LIBRARY",
    help="Leave out the works that this file already has. It can be given several times.",
)
@click.option("--origins", is_flag=True, help="Give each work a field found_in, with the files that have it.")
@click.option(
    "--account", type=_FILE, help="Write the counts and the overlap to this Markdown or .json file."
)
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1, min_open=True),
    help="The similarity from which two news stories or pages are copies.",
)
@click.option("--encoding", help="The files' encoding, such as cp1252, if it is not UTF-8 or UTF-16.")
@config_option
def command(
    files: tuple[str, ...],
    output: Path | None,
    format_name: str | None,
    groups: bool,
    review: Path | None,
    against: tuple[str, ...],
    origins: bool,
    account: Path | None,
    threshold: float | None,
    encoding: str | None,
    config: str | None,
) -> None:
    """Merge the duplicates in lists of references.

    Reads CSV, RIS, BibTeX, JSON, JSON Lines, EndNote's XML and the text exports of PubMed, Web of Science,
    EndNote and RefWorks; - is standard input. Exits with 1 if a record could not be read and was left out.
    """
    from sourcefold.bibliography.groups import written_groups
    from sourcefold.bibliography.job import Deduplication
    from sourcefold.bibliography.review_file import ReviewFile
    from sourcefold.bibliography.writers import check_paths, encoded
    from sourcefold.cli.bars import progress_bar
    from sourcefold.config import load
    from sourcefold.formats.account import account_file, summary_lines
    from sourcefold.runtime.garbage import collector_paused
    from sourcefold.store.files import save
    from sourcefold.text.cleaning import visible

    settings = load(config)
    output = None if output == Path("-") else output
    if Path("-") in (review, account):
        raise click.UsageError("--review and --account need the name of a file")
    check_paths((*files, *against), {"--output": output, "--review": review, "--account": account})
    decided = ReviewFile(review) if review else None
    with progress_bar() as progress, collector_paused():
        job = Deduplication(progress)
        for path in files:
            job.read(path, encoding)
        for path in against:
            job.read(path, encoding, is_library=True)
        job.match(threshold or settings.ranking.similarity, decided)
        syntax = job.output(format_name, output)
        merged = job.merged(syntax, origins=origins) if output or not groups else ""
        shown = written_groups(job.groups(), format_name) if groups else "" if output else merged
        counts = job.account()
        standing = job.update_review(review) if review else None
        problems = job.problems
        # The collector would otherwise go through every record as soon as it runs again.
        del job

    for problem in problems:
        warn(f"{problem.place}: {'left out: ' * problem.left_out}{problem.message}")
    if output:
        save(output, encoded(merged, syntax))
    if account:
        save(account, account_file(counts, account))
    emit(visible(shown) if sys.stdout.isatty() else shown)

    left_out = sum(problem.left_out for problem in problems)
    totals = {
        "records": counts.records,
        "works": counts.works,
        "duplicates merged": counts.duplicates,
        "already in the library": counts.already_known,
        "left out": left_out or None,
    }
    for line in filter(None, [*(summary_lines(counts) if len(files) > 1 else ()), standing]):
        warn(line)
    warn("; ".join(f"{name}: {count:,}" for name, count in totals.items() if count is not None))
    sys.exit(1 if left_out else 0)
