from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

import click

from sourcefold.cli.common import config_option, emit, with_client

if TYPE_CHECKING:
    from sourcefold.client.asynchronous import AsyncClient


@click.group("cache")
def command() -> None:
    """Show or clear the state that all processes share. Watches are never touched."""


@command.command()
@config_option
def info(config: str | None) -> None:
    """Where the state is, and how much of it there is."""
    from sourcefold.config.folders import cache_folder
    from sourcefold.text.private_urls import public_url

    async def describe(client: AsyncClient) -> str:
        store, state = client.engine.resources.store, client.settings.state
        cache, records = await store.usage("cache"), await store.usage("state")
        return (
            f"store: {f'sqlite in {cache_folder()}' if state == 'sqlite' else public_url(state)}\n"
            f"cache: {cache.entries:,} entries, {cache.bytes / 2**20:.1f} MiB\n"
            f"pacing, quotas and circuits: {records.entries:,} records\n"
        )

    _run(config, describe)


@command.command()
@click.option(
    "--circuits", is_flag=True, help="Also close all circuits, so that failing sources are asked again."
)
@click.option(
    "--all", "everything", is_flag=True, help="Also forget cool-downs, pacing and the quota used today."
)
@config_option
def clear(circuits: bool, everything: bool, config: str | None) -> None:
    """Delete the cached answers, feeds and pages."""

    async def delete(client: AsyncClient) -> str:
        store = client.engine.resources.store
        lines = [f"cache entries deleted: {await store.clear('cache'):,}"]
        if circuits or everything:
            lines.append(f"circuits reset: {await store.clear('state', 'circuit:'):,}")
        if everything:
            lines.append(f"pacing and quota records deleted: {await store.clear('state'):,}")
        return "\n".join(lines) + "\n"

    _run(config, delete)


def _run(config: str | None, action: Callable[[AsyncClient], Awaitable[str]]) -> None:
    from sourcefold.store import StoreError

    try:
        emit(with_client(config, action))
    except StoreError as error:
        raise click.ClickException(f"the store cannot be used: {error}") from None
