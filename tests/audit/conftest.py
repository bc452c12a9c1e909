import pytest

from support.reference_lists import CATALOGUE, Crossref
from support.upstreams import loopback_config


@pytest.fixture
def config(server):
    server.route("*", Crossref(CATALOGUE))
    return loopback_config(server.url, plan=["crossref"])
