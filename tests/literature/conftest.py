import pytest

from sourcefold import AsyncClient
from support.catalogues import Catalogues


@pytest.fixture
def catalogues(server):
    """Sets the stand-ins up, and fails the test if a request broke one of their rules."""
    made = []

    def make(*papers, **own):
        made.append(Catalogues(server, *papers, **own))
        return made[-1]

    yield make
    assert [each.violations for each in made] == [[]] * len(made)


@pytest.fixture
def call():
    async def run(function, services, *arguments, config=None, **options):
        async with AsyncClient(config or services.config()) as client:
            return await function(client.engine, *arguments, **options)

    return run
