import pytest

from sourcefold import AsyncClient, Client, ConfigError, UsageError, source
from sourcefold.source import Hit, Info, Source, get
from sourcefold.watch import Watches
from support.upstreams import loopback_config, serve, statuses


class Notes(Source):
    info = Info(name="notes", kind="web", dated=False)

    class Options(source.Options, frozen=True):
        shelf: str = "all"

    def search(self, query):
        response = yield from get(self.endpoint, {"q": query.text, "shelf": self.options.shelf})
        for title in response.json(list[str]):
            yield Hit(title=title, url=f"https://notes.example/{len(title)}")


@pytest.fixture
def config(server):
    server.route("/notes", b'["On otters"]')
    return loopback_config(server.url, {"notes": {"endpoint": f"{server.url}/notes", "shelf": "wild"}})


def test_it_is_asked_configured_and_listed_as_a_plug_in_is(server, config):
    serve(server, "tavily")
    with Client(config, extra_sources=[Notes]) as client:
        report = client.search("otters", sources=["Notes", "tavily"])
        assert statuses(report) == {"notes": "ok", "tavily": "ok"}
        assert "On otters" in [work.title for work in report.results]
        assert "notes" in [state.name for state in client.sources()]
        with pytest.raises(UsageError, match="did you mean 'notes'"):
            client.search("otters", sources=["notse"])
    assert "/notes?q=otters&shelf=wild" in [seen.target for seen in server.seen("/notes")]


@pytest.mark.parametrize("choice", [{"plan": ["notes"]}, {"lanes": {"web": {"tiers": [["notes"]]}}}])
async def test_the_configuration_can_choose_it(config, choice):
    async with AsyncClient(config | choice, extra_sources=[Notes]) as client:
        assert statuses(await client.search("otters", kinds=["web"])) == {"notes": "ok"}


def test_other_clients_do_not_have_it(config):
    Client(config, extra_sources=[Notes])
    with pytest.raises(ConfigError, match="unknown source 'notes'"):
        Client(config)


def test_it_can_be_recorded_and_watched(config, tmp_path):
    with Client(config, extra_sources=[Notes]) as client:
        report = client.search("otters", sources=["notes"], record=tmp_path / "recording")
        assert client.replay(tmp_path / "recording") == report
        watches = Watches(client, tmp_path / "watches")
        watches.add("otters", "otters", sources=["notes"])
        with watches.run() as digest:
            assert [outcome.count for outcome in digest.watches[0].outcomes] == [1]


def named(name):
    return type("Mine", (Source,), {"info": Info(name=name, kind="web")})


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ([Notes()], "subclasses of Source"),
        ([Source], "that have an `info`"),
        ("notes", "not 'notes'"),
        ([named("arxiv")], "already a source named 'arxiv'"),
        ([named("ddg")], "already a source named 'ddg'"),
        ([Notes, named("notes")], "already a source named 'notes'"),
        ([named("My notes")], "lower-case letters"),
    ],
)
def test_what_is_no_usable_source_is_refused(extra, message):
    with pytest.raises(UsageError, match=message):
        Client({}, extra_sources=extra)
