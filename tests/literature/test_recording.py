import pytest

from sourcefold.config import load
from sourcefold.literature.graph import citations, references
from sourcefold.literature.lookup import lookup
from sourcefold.literature.replay import play
from sourcefold.replay import format as recording
from support.catalogues import Paper
from support.server import Reply

PAPERS = [Paper(1, [3, 4]), Paper(2, [1, 4]), Paper(3, [1, 2]), Paper(4)]
IDS = [PAPERS[0].doi, "2", "10.5555/none", "nonsense"]


@pytest.mark.parametrize("function", [lookup, references, citations])
async def test_a_replay_gives_the_same_bytes_and_holds_no_key(catalogues, call, tmp_path, function):
    services = catalogues(PAPERS)
    services.faults["crossref"] = lambda seen: Reply(status=503)
    config = services.config(pubmed={"api_key": "a-secret-key"}, semantic_scholar={"enabled": False})
    report = await call(function, services, IDS, record=tmp_path, config=config)
    assert report.results
    saved, requests = recording.load(tmp_path), services.requests.total()
    again = await play(saved, recording.load_bodies(tmp_path, saved), load(saved.config))
    assert (again.to_json(), services.requests.total()) == (report.to_json(), requests)
    assert not any(b"a-secret-key" in path.read_bytes() for path in tmp_path.iterdir())


def test_the_command_replays_a_look_up(catalogues, cli, tmp_path):
    recorded = cli("lookup", *IDS[:2], "--record", tmp_path, config=catalogues(PAPERS).config())
    assert PAPERS[1].title in recorded.stdout
    assert cli("--replay", tmp_path).stdout == recorded.stdout
