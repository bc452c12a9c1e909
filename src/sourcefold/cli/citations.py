from typing import Any

import click

from sourcefold.cli.literature import filter_options, identifier_options, limit_option, run


@click.command("citations")
@identifier_options
@limit_option
@filter_options
def command(**options: Any) -> int:
    """List the works that cite the given ones. Those that cite more of them come first.

    Identifiers are given as for `lookup`. Exits with 1 if the search failed, 2 on bad usage.
    """
    from sourcefold.literature.graph import citations

    return 1 if run(citations, **options).status == "failed" else 0
