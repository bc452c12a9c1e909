import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from sourcefold.cli.common import (
    config_option,
    encoding_option,
    is_terminal,
    no_cache_option,
    quiet_option,
    shows_progress,
    warn,
    with_client,
)
from sourcefold.cli.options import (
    QueryCommand,
    adjusted_settings,
    criteria_options,
    prepare_model,
    rerank_option,
)
from sourcefold.cli.reports import report_options, report_output

if TYPE_CHECKING:
    from sourcefold.config.settings import Settings
    from sourcefold.query.arguments import Criteria
    from sourcefold.report import Report


@click.command("search", cls=QueryCommand)
@click.argument("query", nargs=-1)
@click.option(
    "--queries", metavar="FILE", help="Search for each line of a text or CSV (- is stdin); write JSON Lines."
)
@encoding_option
@criteria_options
@click.option("--full-text", is_flag=True, help="Read each result's page or PDF.")
@rerank_option
@click.option("--timeout", type=float, metavar="SECONDS", help="For the whole search.  [default: 10]")
@report_options
@quiet_option
@click.option("--proxy", metavar="URL", help="For scraped pages and browsers only.")
@click.option("--browser", metavar="NAME|PATH", help="auto, none, moli, lightpanda, chrome or an executable.")
@no_cache_option
@click.option("--record", metavar="DIR", help="Save the responses, without keys, for --replay.")
@click.option("--replay", metavar="DIR", help="Run a recorded search again, offline.")
@config_option
def command(
    query: tuple[str, ...],
    queries: str | None,
    encoding: str | None,
    output: str | None,
    format_name: str | None,
    budget: int | None,
    replay: str | None,
    config: str | None,
    feeds: tuple[str, ...],
    proxy: str | None,
    browser: str | None,
    no_cache: bool,
    rerank: bool | None,
    **options: Any,
) -> int:
    """Search for QUERY: words, a title, a question, or identifiers such as DOIs.

    It may have "a phrase", -word and site:example.org. With AND, OR, NOT, (brackets), word*, title:,
    abstract:, author: or venue: it is matched exactly.

    Exits with 0 if there are results or there are none to find, 1 if the search or its recording
    failed, 2 on bad usage.
    """
    written = report_output(output, format_name, budget, (queries, *feeds))
    settings = adjusted_settings(
        config, feeds=feeds, proxy=proxy, browser=browser, no_cache=no_cache, rerank=rerank
    )
    if feeds and options["sources"]:
        options["sources"] += ("feeds",)
    if feeds and options["kinds"]:
        options["kinds"] += ("blog",)
    text = " ".join(query)
    if queries is not None:
        from sourcefold.cli.batch import search_all
        from sourcefold.cli.lists import items_in

        if text or replay or written.output.format not in ("text", "json", "jsonl"):
            raise click.UsageError(
                "--queries writes JSON Lines, and takes no QUERY, --replay or other --format"
            )
        listed = items_in(queries, encoding, "query")
        prepare_model(settings, download=True)
        _disclose(options, settings)
        return search_all(listed, options, settings, written.output)
    if encoding:
        raise click.UsageError("--encoding goes with --queries")
    run = partial(_replay, replay, rerank=rerank) if replay else _search
    report = written.show(lambda: run(text, options, settings))
    return 1 if report.status == "failed" else 0


def _search(text: str, options: dict[str, Any], settings: Settings) -> Report:
    # A timeout that the user typed holds for the download too.
    prepare_model(settings, download=options["timeout"] is None)
    if text:
        _disclose(options, settings)
    if not shows_progress():
        return with_client(settings, lambda client: client.search(text, **options))
    from sourcefold.cli.progress import live_progress

    with live_progress() as progress:
        return with_client(settings, lambda client: client.search(text, progress=progress, **options))


def _disclose(options: dict[str, Any], settings: Settings) -> None:
    if is_terminal(sys.stderr) and not options["sources"] and not settings.plan:
        from sourcefold.cli.first_run import disclose_once

        disclose_once()


def _replay(
    folder: str, text: str, options: dict[str, Any], settings: Settings, rerank: bool | None
) -> Report:
    from msgspec.structs import asdict

    from sourcefold import adapters
    from sourcefold.query.arguments import make_search, with_full_names
    from sourcefold.replay import format as recording

    if options.pop("record"):
        raise click.UsageError("--record and --replay cannot go together")
    del options["timeout"]
    report = with_client(settings, lambda client: client.replay(folder))
    recorded = asdict(report.query)
    # An earlier release took queries that are now malformed.
    search = make_search(
        text or recorded["text"], cast("Criteria", options), recorded["searched_at"], strict=False
    )
    asked = asdict(with_full_names(search, adapters.full_name))
    for name in ("text", *(name for name, value in options.items() if value)):
        if asked[name] != recorded[name]:
            differs = f"the recording's {name} is {recorded[name]!r}, not {asked[name]!r}"
            raise click.UsageError(f"{differs}; --replay alone repeats it")
    saved = recording.load(Path(folder))
    if rerank not in (None, bool(saved.model_scores or saved.reranking_note)):
        raise click.UsageError(
            f"the recording was {'not ' * bool(rerank)}reranked; --replay alone repeats it"
        )
    if saved.note:
        warn(saved.note)
    return report
