"""Telling a new user, once, where their queries go."""

from contextlib import suppress

import click

from sourcefold.config.folders import data_folder

_NOTICE = """\
By default your queries go to arXiv, OpenAlex, Google News, Keenable,
AnySearch and Tavily. If those fall short, they also go to Crossref, Semantic
Scholar, Europe PMC, Wikipedia, Bing, You.com, Exa, DuckDuckGo and Brave.
Google News's and Bing's feeds are for personal, non-commercial use.
`sourcefold sources` lists each service and its terms, and --sources chooses
among them. This is shown once.
"""


def disclose_once() -> None:
    marker = data_folder() / "notice-shown"
    if not marker.exists():
        click.echo(_NOTICE, err=True)
        with suppress(OSError):
            marker.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            marker.touch()
