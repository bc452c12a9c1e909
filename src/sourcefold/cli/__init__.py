"""The `sourcefold` command. Each subcommand is a module that is imported only when it runs."""

import gc
import os
import sys
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn

import click

from sourcefold._version import __version__

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_COMMANDS = {
    "search": "Search papers, news, blogs, video and the web (the default).",
    "sources": "List the sources, with their keys, limits and cool-downs.",
    "doctor": "Check the configuration, the keys and each free source.",
    "read": "Print the main text of a page or a PDF.",
    "lookup": "Fetch works by DOI, PMID, PMCID, arXiv id or link.",
    "references": "List the works that given ones cite.",
    "citations": "List the works that cite given ones.",
    "collect": "Fetch every match of a query, with an account.",
    "dedupe": "Merge the duplicates in reference lists.",
    "audit": "Check that the references of a list exist and are right.",
    "verify": "Check a saved report against its receipt.",
    "watch": "Keep a search, and get what is new each time it runs.",
    "mcp": "Serve agents over MCP on stdio.",
    "serve": "Serve an HTTP API, SearXNG's JSON and a search page.",
    "cache": "Show or clear the cache and the circuits.",
}


def _load(ctx: click.Context, name: str) -> click.Command:
    command: click.Command = import_module(f"{__name__}.{name}").command
    if ctx.resilient_parsing:
        from sourcefold.cli.completion import add_completions

        add_completions(command)
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _load(ctx, cmd_name) if cmd_name in _COMMANDS else None

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        # An option may also begin a search, which needs no command word.
        offered = super().shell_complete(ctx, incomplete)
        search = _load(ctx, "search")
        offered += search.shell_complete(click.Context(search), incomplete)
        return list({item.value: item for item in offered}.values())

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        leading = 2 if args[:1] == ["--config"] else 1 if args and args[0].startswith("--config=") else 0
        if leading and args[leading:] and args[leading] in _COMMANDS:
            args = args[leading:] + args[:leading]
        elif args and args[0] not in (*_COMMANDS, "-h", "--help", "--version"):
            if not ctx.resilient_parsing:
                _refuse_mistyped_command(args)
            args = ["search", *args]
        return super().parse_args(ctx, args)


def _refuse_mistyped_command(args: list[str]) -> None:
    """`sourcefold dedup a.ris -o b.ris` must not search for the file's name, and replace b.ris with that."""
    if len(args) > 1 and "." in args[1] and os.path.isfile(args[1]):  # noqa: PTH113
        from difflib import get_close_matches

        if not args[0].startswith("-") and (meant := get_close_matches(args[0].lower(), _COMMANDS, 1, 0.7)):
            advice = "To search for these words, begin with `sourcefold search`"
            raise click.UsageError(f"unknown command {args[0]!r}; did you mean {meant[0]!r}? {advice}")


@click.group(
    cls=_Commands,
    subcommand_metavar="QUERY | COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, message="sourcefold %(version)s")
def commands() -> None:
    """One query to papers, news, blogs, video and the web; one ranked, citable list.

    \b
      sourcefold "speculative decoding" --since 30d
      sourcefold "crispr off-target" --sources arxiv,pubmed --format bibtex

    `sourcefold search --help` lists the options of a search.
    """


def main() -> NoReturn:
    if sys.stdout is None:
        sys.exit(_complain("standard output is closed", 1))
    if os.environ.get("_SOURCEFOLD_COMPLETE") == "fish_source":
        from click.shell_completion import add_completion_class

        from sourcefold.cli.completion import Fish

        add_completion_class(Fish)
    # Nearly all that a command allocates, such as its modules, lives until it ends. Not so in a server.
    if sys.argv[1:2] not in (["serve"], ["mcp"]):
        gc.set_threshold(100_000)
    try:
        status = commands.main(prog_name="sourcefold", standalone_mode=False)
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as request:
        click.echo(request.format_message(), err=True)
        status = 2
    except click.ClickException as error:
        status = _complain(error.format_message(), error.exit_code)
    except click.Abort, KeyboardInterrupt:
        status = 130
    except OSError as error:
        # Else Python would try the failed write again at exit, and print a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = _complain(f"{error.filename or 'cannot go on'}: {error.strerror or error}", 1)
    except Exception as error:
        from sourcefold.model import Error, UsageError

        if not isinstance(error, Error):
            raise
        status = _complain(str(error), 2 if isinstance(error, UsageError) else 1)
    gc.freeze()  # Otherwise Python's exit spends time looking for garbage in every object.
    sys.exit(status or 0)


def _complain(message: str, status: int) -> int:
    from sourcefold.text.cleaning import tidy

    click.echo(f"sourcefold: {tidy(message)}", err=True)
    return status
