import gc

from sourcefold.engine.search_run import SearchRun
from sourcefold.matching import merging
from sourcefold.model import Work
from support.upstreams import answer, serve


def test_only_the_works_shown_are_built(server, connect, monkeypatch):
    built = []
    monkeypatch.setattr(merging, "Work", lambda **fields: built.append(Work(**fields)) or built[-1])
    serve(server, tavily=answer("tavily", 10))
    report = connect().search("otters", sources="tavily", limit=3)
    assert report.outcomes[0].count == 10
    assert [work.id for work in built] == [work.id for work in report.results]


def test_a_finished_search_does_not_wait_for_the_garbage_collector(server, connect):
    serve(server, "tavily")
    client = connect()
    gc.collect()
    gc.disable()
    try:
        for number in range(4):
            assert client.search(f"otters {number}", sources="tavily").results
        assert sum(type(each) is SearchRun for each in gc.get_objects()) <= 1
    finally:
        gc.enable()
