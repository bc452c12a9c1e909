"""What a shell offers for each value. Loaded only when a shell asks."""

from collections.abc import Iterable
from functools import partial
from typing import get_args

import click
from click.shell_completion import CompletionItem, FishComplete

from sourcefold import adapters
from sourcefold.model import Kind, PublicationType, SafeSearch

_SOURCE_LISTS = ("sources", "plan", "listed", "names")
_CHOICES = {"kinds": Kind, "types": PublicationType, "safe_search": SafeSearch}


class Fish(FishComplete):
    # click's script cuts a value at its first comma, which spoils `arxiv,pubmed`.
    source_template = FishComplete.source_template.replace('string split ","', 'string split --max 1 ","')


def add_completions(command: click.Command) -> None:
    for param in command.params:
        param.shell_complete = partial(_complete, param)  # type: ignore[method-assign]
    for subcommand in getattr(command, "commands", {}).values():
        add_completions(subcommand)


def _complete(param: click.Parameter, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
    placeholder = param.metavar or ""
    if param.name in _SOURCE_LISTS:
        return _last_of_list(adapters.names(), incomplete)
    if param.name in _CHOICES:
        return _last_of_list(get_args(_CHOICES[param.name]), incomplete)
    if "FILE" in placeholder or "PATH" in placeholder:
        return [CompletionItem(incomplete, type="file")]
    if placeholder == "DIR":
        return [CompletionItem(incomplete, type="dir")]
    return param.type.shell_complete(ctx, param, incomplete)


def _last_of_list(names: Iterable[str], incomplete: str) -> list[CompletionItem]:
    *chosen, last = incomplete.split(",")
    offered = (name for name in names if name.startswith(last) and name not in chosen)
    return [CompletionItem(",".join([*chosen, name])) for name in offered]
