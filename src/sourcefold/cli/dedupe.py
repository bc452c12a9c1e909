"""`sourcefold dedupe`."""

import sys

import click

from sourcefold.cli.common import (
    config_option,
    emit,
    encoding_option,
    format_option,
    quiet_option,
    tell,
    warn,
)
from sourcefold.cli.output import output_files, output_option, write_file


@click.command("dedupe")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@output_option
@format_option(
    *("csv", "tsv", "ris", "bibtex", "csl", "json", "jsonl"),
    default=None,
    help="[default: by the suffix of --output, or that of the first input]",
)
@click.option(
    "--groups",
    is_flag=True,
    help="Print each group of duplicates with its reasons, not the list. --format may be json or jsonl.",
)
@click.option(
    "--review",
    metavar="FILE",
    help="Apply the decisions in this CSV, and add the doubtful pairs to it for a person to decide.",
)
@click.option(
    "--against",
    multiple=True,
    metavar="FILE",
    help="Leave out the works that this file already has. It can be given several times.",
)
@click.option("--origins", is_flag=True, help="Give each work a field found_in, with the files that have it.")
@click.option(
    "--account", metavar="FILE", help="Write the counts and the overlap to this Markdown or .json file."
)
@click.option(
    "--threshold",
    type=click.FloatRange(0, 1, min_open=True),
    help="The similarity from which two news stories or pages are copies.",
)
@encoding_option
@quiet_option
@config_option
def command(
    files: tuple[str, ...],
    output: str | None,
    format_name: str | None,
    groups: bool,
    review: str | None,
    against: tuple[str, ...],
    origins: bool,
    account: str | None,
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
    from sourcefold.bibliography.writers import encoded
    from sourcefold.cli.bars import progress_bar
    from sourcefold.config import load
    from sourcefold.formats.account import account_file, summary_lines
    from sourcefold.runtime.garbage import collector_paused
    from sourcefold.text.cleaning import visible

    settings = load(config)
    file, review_path, account_path = output_files(
        (*files, *against), output=output, review=review, account=account
    )
    decided = ReviewFile(review_path) if review_path else None
    with progress_bar() as progress, collector_paused():
        job = Deduplication(progress)
        for path in files:
            job.read(path, encoding)
        for path in against:
            job.read(path, encoding, is_library=True)
        job.match(threshold or settings.ranking.similarity, decided)
        syntax = job.output(format_name, file)
        merged = job.merged(syntax, origins=origins) if file or not groups else ""
        shown = written_groups(job.groups(), format_name) if groups else "" if file else merged
        counts = job.account()
        standing = job.update_review(review_path) if review_path else None
        problems = job.problems
        # The collector would otherwise go through every record as soon as it runs again.
        del job

    for problem in problems:
        warn(f"{problem.place}: {'left out: ' * problem.left_out}{problem.message}")
    if file:
        write_file(file, encoded(merged, syntax))
    if account_path:
        write_file(account_path, account_file(counts, account_path))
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
        tell(line)
    tell("; ".join(f"{name}: {count:,}" for name, count in totals.items() if count is not None))
    sys.exit(1 if left_out else 0)
