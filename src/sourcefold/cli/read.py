from collections.abc import Iterator
from typing import TYPE_CHECKING, Unpack

import click

from sourcefold.cli.common import (
    config_option,
    encoding_option,
    no_cache_option,
    quiet_option,
    warn,
    with_client,
)
from sourcefold.cli.options import adjusted_settings
from sourcefold.cli.output import chosen_output, output_options

if TYPE_CHECKING:
    from sourcefold.client.asynchronous import AsyncClient
    from sourcefold.model import Page
    from sourcefold.model.navigation import Navigation

_FORMATS = ("text", "json", "bibtex", "ris", "csl")


@click.command("read")
@click.argument("targets", metavar="[TARGET | -]...", nargs=-1)
@click.option("--file", "files", metavar="FILE", multiple=True, help="Targets, one on each line.")
@encoding_option
@click.option("--outline", is_flag=True, help="Only the headings, with their pages and sizes.")
@click.option("--section", metavar="HEADING", help="Only this section, by its title or number.")
@click.option("--pages", metavar="3-5,9", help="Only these pages of a PDF.")
@click.option("--question", metavar="TEXT", help="The passages that best answer this.")
@click.option("--budget", type=int, metavar="TOKENS", help="Print a block for a prompt, of this size.")
@click.option("--page", type=int, metavar="N", help="Which block, where the text needs several.")
@click.option("--links/--no-links", default=None, help="Keep link targets.  [default: except in a block]")
@output_options(
    *_FORMATS, help="text: the title, then the text. json: a line for each target. The others: references."
)
@quiet_option
@click.option("--timeout", type=float, metavar="SECONDS", help="For each read.  [default: 10]")
@click.option("--proxy", metavar="URL", help="In place of the proxy variables.")
@no_cache_option
@config_option
def command(
    targets: tuple[str, ...],
    files: tuple[str, ...],
    encoding: str | None,
    output: str | None,
    format_name: str | None,
    timeout: float | None,
    proxy: str | None,
    no_cache: bool,
    config: str | None,
    **asked: Unpack[Navigation],
) -> int:
    """Print the main text of pages, PDFs or papers. A TARGET is a URL, a DOI, an arXiv id or a PMID.

    Exits with 1 if one cannot be read, 2 on bad usage.
    """
    from sourcefold.cli.bars import progress_bar
    from sourcefold.client.reading import citable, read_each
    from sourcefold.evidence.navigation import checked

    written = chosen_output(output, format_name, _FORMATS, files)
    cites = written.format not in ("text", "json")
    if cites and any(asked.values()):
        raise click.UsageError(
            f"--format {written.format} cites the whole work, so it goes with no part or question"
        )
    if not (listed := list(_targets(targets, files, encoding))):
        raise click.UsageError("give a URL, a DOI, an arXiv id or a PMID, or a --file of them")
    is_single = len(targets) == 1 and targets != ("-",) and not files
    checked(asked)

    async def read(client: AsyncClient) -> list[Page]:
        done = 0

        async def page(target: str) -> Page:
            nonlocal done
            try:
                if cites:
                    return await citable(client.engine, target, client.engine.deadline(timeout))
                return await client.read(target, timeout=timeout, **asked)
            finally:
                show("Reading", done := done + 1, len(listed))

        client.engine.deadline(timeout)  # A bad one is a mistake in the command, not a failure of each page.
        return [await page(listed[0])] if is_single else await read_each(listed, page)

    with progress_bar("Reading", wanted=not is_single) as show:
        pages = with_client(adjusted_settings(config, proxy=proxy, no_cache=no_cache), read)
    failures = [f"{page.url}: {page.error.message}" for page in pages if page.error]
    for failure in failures:
        warn(failure)
    text = _formatted(pages, written.format, asked)
    written.write(text.encode(errors="replace"), is_failure=len(failures) == len(pages))
    return 1 if failures else 0


def _targets(arguments: tuple[str, ...], files: tuple[str, ...], encoding: str | None) -> Iterator[str]:
    def in_file(path: str) -> list[str]:
        from sourcefold.cli.lists import items_in

        return items_in(path, encoding, "target")

    for each in arguments:
        yield from in_file(each) if each == "-" else [each]
    for each in files:
        yield from in_file(each)


def _formatted(pages: list[Page], format_name: str, asked: Navigation) -> str:
    import msgspec

    from sourcefold.evidence.navigation import wants_block

    if format_name == "json":
        return msgspec.json.Encoder().encode_lines(pages).decode()
    if format_name != "text":
        from sourcefold.formats.citations import WRITERS

        return WRITERS[format_name](list({page.work.id: page.work for page in pages if page.work}.values()))
    is_part = wants_block(asked) or asked["section"] or asked["pages"]
    texts = [(page.url, page.text if is_part else _with_title(page)) for page in pages if not page.error]
    return "".join(f"==> {url} <==\n{text}\n\n" if len(pages) > 1 else f"{text}\n" for url, text in texts)


def _with_title(page: Page) -> str:
    from sourcefold.text.markdown import plain_text

    repeats = plain_text(page.text[:2000]).partition("\n")[0].strip() == page.title
    return page.text if repeats or not page.title else f"{page.title}\n\n{page.text}"
