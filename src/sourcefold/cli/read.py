import sys
from typing import TYPE_CHECKING, Unpack

import click

from sourcefold.cli.common import config_option, emit, emit_json, format_option, warn, with_client
from sourcefold.cli.options import adjusted_settings

if TYPE_CHECKING:
    from sourcefold.client.asynchronous import AsyncClient
    from sourcefold.model import Page
    from sourcefold.model.navigation import Navigation


@click.command("read")
@click.argument("targets", metavar="TARGET...", nargs=-1, required=True)
@click.option("--outline", is_flag=True, help="Only the headings, with their pages and sizes.")
@click.option("--section", metavar="HEADING", help="Only this section, by its title or number.")
@click.option("--pages", metavar="3-5,9", help="Only these pages of a PDF.")
@click.option("--question", "-q", metavar="TEXT", help="The passages that best answer this.")
@click.option("--budget", type=int, metavar="TOKENS", help="Print a block for a prompt, of this size.")
@click.option("--page", type=int, metavar="N", help="Which block, where the text needs several.")
@click.option("--links/--no-links", default=None, help="Keep link targets.  [default: except in a block]")
@format_option(
    "text",
    "json",
    "bibtex",
    "ris",
    "csl",
    help="text: the title, then the text. json: a line for each target. The others: references.",
)
@click.option("--timeout", type=float, metavar="SECONDS", help="For each read.  [default: 10]")
@click.option("--proxy", metavar="URL", help="In place of the proxy variables.")
@click.option("--no-cache", is_flag=True, help="Neither read nor keep a copy.")
@config_option
def command(
    targets: tuple[str, ...],
    format_name: str,
    timeout: float | None,
    proxy: str | None,
    no_cache: bool,
    config: str | None,
    **asked: Unpack[Navigation],
) -> None:
    """Print the main text of pages, PDFs or papers. A TARGET is a URL, a DOI, an arXiv id or a PMID.

    Exits with 1 if one cannot be read, 2 on bad usage.
    """
    from sourcefold.client.reading import citable, read_each
    from sourcefold.evidence.navigation import wants_block

    cites = format_name not in ("text", "json")
    if cites and any(asked.values()):
        raise click.UsageError(
            f"--format {format_name} cites the whole work, so it goes with no part or question"
        )

    async def read(client: AsyncClient) -> list[Page]:
        async def reference(target: str) -> Page:
            return await citable(client.engine, target, client.engine.deadline(timeout))

        if len(targets) == 1:
            return [
                await (reference(targets[0]) if cites else client.read(targets[0], timeout=timeout, **asked))
            ]
        return await (
            read_each(targets, reference) if cites else client.read_many(targets, timeout=timeout, **asked)
        )

    pages = with_client(adjusted_settings(config, proxy=proxy, no_cache=no_cache), read)
    if cites:
        from sourcefold.formats.citations import WRITERS

        emit(WRITERS[format_name](list({page.work.id: page.work for page in pages if page.work}.values())))
    for page in pages:
        if page.error:
            warn(f"{page.url}: {page.error.message}")
        if format_name == "json":
            emit_json(page)
        elif not (cites or page.error):
            is_part = wants_block(asked) or asked["section"] or asked["pages"]
            text = page.text if is_part else _with_title(page)
            emit(f"==> {page.url} <==\n{text}\n\n" if len(pages) > 1 else f"{text}\n")
    if any(page.error for page in pages):
        sys.exit(1)


def _with_title(page: Page) -> str:
    from sourcefold.text.markdown import plain_text

    repeats = plain_text(page.text[:2000]).partition("\n")[0].strip() == page.title
    return page.text if repeats or not page.title else f"{page.title}\n\n{page.text}"
