from contextlib import ExitStack

import pytest

from sourcefold import Client, adapters
from support.upstreams import loopback_config


@pytest.fixture
def connect(server):
    """Makes clients whose sources all live on `server`. A keyword that names a source sets its table."""

    def make(*, store=None, remote=False, **settings):
        tables = {name: settings.pop(name) for name in list(settings) if name in adapters.names()}
        config = loopback_config(server.url, tables, **settings)
        return stack.enter_context(Client(config, store=store, remote=remote))

    with ExitStack() as stack:
        yield make
