"""The options that say what to search for, and those that adjust the configuration."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from sourcefold.cli.common import warn

if TYPE_CHECKING:
    from sourcefold.config.settings import Settings

FORMATS = ("text", "json", "jsonl", "markdown", "csv", "context", "bibtex", "ris", "csl")
_EXCLUSION = re.compile(rf'-(?!n\d+$|f(?:{"|".join(FORMATS)})$)["\w(].')


def _by_source(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    native: dict[str, str] = {}
    for name, equals, text in (each.partition("=") for each in given):
        if not equals:
            raise click.BadParameter("write the source first, as in pubmed='asthma[mh]'")
        if native.setdefault(name, text) != text:
            raise click.BadParameter(f"{name} is given twice")
    return native


_CRITERIA = {
    "sources": click.option(
        "--sources", "--source", "sources", metavar="A,B", multiple=True, help="Ask just these sources."
    ),
    "kinds": click.option(
        "--kinds",
        "--kind",
        "kinds",
        metavar="A,B",
        multiple=True,
        help="paper, news, blog, video, web, forum, code.",
    ),
    "feeds": click.option(
        "--feed", "feeds", metavar="URL|PATH", multiple=True, help="Also search this feed or OPML list."
    ),
    "limit": click.option(
        "--limit", "-n", type=int, metavar="N", help="Results to show, from 1 to 1000.  [default: 10]"
    ),
    "since": click.option(
        "--since", metavar="WHEN", help="A date, a timestamp, a span (36h, 7d) or day|week|month|year."
    ),
    "until": click.option("--until", metavar="WHEN", help="The same; a date includes its whole day."),
    "sites": click.option(
        "--site", "sites", metavar="DOMAIN", multiple=True, help="Only results from this site."
    ),
    "exclude_sites": click.option(
        "--exclude-site", "exclude_sites", metavar="DOMAIN", multiple=True, help="None from this site."
    ),
    "language": click.option("--language", metavar="CODE", help="Such as en or pt-BR."),
    "region": click.option("--region", metavar="CODE", help="A country, such as US."),
    "safe_search": click.option("--safe-search", metavar="LEVEL", help="off, moderate or strict."),
    "types": click.option(
        "--type", "types", metavar="A,B", multiple=True, help="Only papers of this type, such as review."
    ),
    "open_access": click.option("--open-access", is_flag=True, help="Only papers with a free copy."),
    "native": click.option(
        "--native",
        metavar="SOURCE=TEXT",
        multiple=True,
        callback=_by_source,
        help="A query in a source's own syntax, sent as it is.",
    ),
    "expansions": click.option(
        "--expand", "expansions", metavar="TEXT", multiple=True, help="Another phrasing to search too."
    ),
}

rerank_option = click.option(
    "--rerank/--no-rerank", default=None, help="Reorder the results with a small model, downloaded once."
)


class QueryCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        # `-urchin` excludes a word. Behind a space, it is not taken for a row of one-letter options.
        return super().parse_args(ctx, [f" {each}" if _EXCLUSION.match(each) else each for each in args])


def criteria_named[F: Callable[..., Any]](*names: str) -> Callable[[F], F]:
    """Each is passed on under the name of the library's argument, except `feeds`."""

    def add(command: F) -> F:
        for name in reversed(names):
            command = _CRITERIA[name](command)
        return command

    return add


def criteria_options[F: Callable[..., Any]](command: F) -> F:
    return criteria_named(*_CRITERIA)(command)


def adjusted_settings(
    config: str | None,
    *,
    feeds: tuple[str, ...] = (),
    proxy: str | None = None,
    browser: str | None = None,
    no_cache: bool = False,
    rerank: bool | None = None,
) -> Settings:
    from msgspec.structs import replace

    from sourcefold.config import load, with_feeds
    from sourcefold.net.proxies import check_proxy

    settings = load(config)
    check_proxy(proxy, "--proxy")
    if browser:
        from sourcefold.net.browser import find_browser

        find_browser(browser)
    settings = replace(
        settings,
        proxy=proxy or settings.proxy,
        browser=browser or settings.browser,
        cache=not no_cache and settings.cache,
        ranking=settings.ranking if rerank is None else replace(settings.ranking, rerank=rerank),
    )
    return with_feeds(settings, feeds)


def prepare_model(settings: Settings, *, download: bool = True) -> None:
    """If reranking is on, a missing extra or model is an error now. A download here has no deadline."""
    if settings.ranking.rerank:
        from sourcefold.reranking.files import fetched_files, local_files

        if not local_files(settings.ranking.model, may_download=True) and download:
            warn(f"Downloading the reranking model {settings.ranking.model}, which is needed only once.")
            fetched_files(settings.ranking.model)
