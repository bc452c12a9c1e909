from contextlib import ExitStack

import pytest

from sourcefold import Client
from support.reference_lists import CATALOGUE, Crossref
from support.upstreams import loopback_config


@pytest.fixture
def config(server):
    server.route("*", Crossref(CATALOGUE))
    return loopback_config(server.url, plan=["crossref"])


@pytest.fixture
def connect():
    with ExitStack() as stack:
        yield lambda config: stack.enter_context(Client(config))
