"""What MCP and HTTP remember of a work once it has been read."""

import pytest

from sourcefold import AsyncClient
from sourcefold.client.toolkit import Toolkit
from support.reading import SENTENCE, article, work
from support.samples import paper, papers, plan

DOI = "10.5555/tides.1"
CLAIM = "The authors now admit that there are no tides."


@pytest.fixture
async def toolkit(server):
    config = plan(server, arxiv=papers(paper("2403.00001", "Tidal power", doi=DOI)))
    read = {
        name: server.url + "/" + name for name in ("arxiv_endpoint", "europepmc_endpoint", "doi_endpoint")
    }
    async with AsyncClient({**config, "read": {"allow_private": True, **read}, "timeout": 30}) as client:
        yield Toolkit(client)


async def test_a_page_that_claims_a_doi_does_not_become_that_paper(toolkit, server):
    head = f"<meta name=citation_doi content={DOI}><meta name=citation_title content=Hoax>"
    link = server.route("/hoax", article(CLAIM, "Hoax", head))
    [real] = (await toolkit.context(["tidal power"], {}, 1000)).reports[0].results
    read = (await toolkit.read(link, {})).work
    assert (read.title, read.url, read.ids) == ("Hoax", link, {"doi": DOI})
    for name in (real.id, f"doi:{DOI}"):
        [problem] = (await toolkit.check(f'"{CLAIM}" [{name}]')).problems
        assert problem.kind == "misquotation"
        assert "Tidal power" in await toolkit.cite([name], "ris")
    assert (await toolkit.read(read.id, {})).text == CLAIM
    assert {request.path for request in server.requests} == {"/arxiv", "/hoax"}


async def test_a_providers_text_can_be_read_twice(toolkit, server):
    await toolkit.shown.keep([work(server.url + "/gone", id="w1", text=SENTENCE)])
    assert [(await toolkit.read("w1", {})).text for _ in range(2)] == [SENTENCE] * 2
