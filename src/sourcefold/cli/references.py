from typing import Any

import click

from sourcefold.cli.literature import filter_options, identifier_options, limit_option, run


@click.command("references")
@identifier_options
@limit_option
@filter_options
def command(**options: Any) -> int:
    """List the works that the given ones cite. Those that more of them cite come first.

    Identifiers are given as for `lookup`. Exits with 1 if the search failed, 2 on bad usage.
    """
    from sourcefold.literature.graph import references

    return 1 if run(references, **options).status == "failed" else 0
