from typing import Any

import click

from sourcefold.cli.literature import identifier_options, run


@click.command("lookup")
@identifier_options
@click.option("--ask-all", is_flag=True, help="Ask every source about each one, and merge their records.")
def command(**options: Any) -> int:
    """Fetch the works that DOIs, PMIDs, PMCIDs, arXiv ids or links name, in the order given.

    They come as arguments, in a file or on standard input. Each that was not found, or could not be checked,
    is named. Exits with 1 if one could not be checked or is no identifier, 2 on bad usage.
    """
    from sourcefold.literature.lookup import lookup

    return 0 if run(lookup, **options).status in ("ok", "empty") else 1
