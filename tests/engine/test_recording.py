import json
import shutil
import time

import pytest

from sourcefold import Client, UsageError
from support.server import HANG, Reply
from support.shared import ROOT
from support.upstreams import loopback_config, pages, rss, serve


def test_a_replay_gives_the_same_bytes_with_no_request(server, connect, tmp_path):
    serve(
        server, "arxiv", "tavily", good=rss(pages("feed")), slow=HANG, bing=Reply(status=500), anysearch=HANG
    )
    local = tmp_path / "local.xml"
    local.write_text(rss(pages("local")))
    feeds = {"urls": [f"{server.url}/good", f"{server.url}/slow", {"url": str(local), "reliability": 0.3}]}
    names = ["arxiv", "tavily", "bing", "anysearch", "feeds", "exa", "github"]
    client = connect(feeds=feeds, ranking={"rrf_k": 5}, tavily={"weight": 2}, github={"enabled": False})
    options = {"sources": names, "limit": 30, "expansions": ["lutra"], "timeout": 1.5}
    recorded = client.search("otters", record=tmp_path / "saved", **options)
    local.unlink()
    server.requests.clear()
    assert len(recorded.results) == 24
    with Client({}) as other:
        assert other.replay(tmp_path / "saved").to_json() == recorded.to_json()
    assert not server.requests


def test_a_replay_reuses_the_cascades_cut_offs(server, connect, tmp_path):
    serve(server, "wikipedia", "bing", "arxiv", "openalex", "google_news", anysearch=HANG, tavily=HANG)
    recorded = connect(cascade={"hedge_after": 0.5, "grace": 0.2}).search("otters", record=tmp_path)
    assert {"cut_off", "failed", "ok"} <= {outcome.status for outcome in recorded.outcomes}
    assert connect().replay(tmp_path).to_json() == recorded.to_json()


def test_recording_goes_past_the_cache(server, connect, tmp_path):
    serve(server, "arxiv")
    client = connect()
    client.search("otters", sources="arxiv")
    client.search("otters", sources="arxiv", record=tmp_path)
    assert len(client.replay(tmp_path).results) == 6


def test_a_replay_runs_under_the_recorded_clock(server, connect, tmp_path):
    serve(server, feed=rss(pages("feed", date="Mon, 01 Jan 2001 00:00:00 GMT")))
    client = connect(feeds={"urls": [f"{server.url}/feed"]})
    assert not client.search("otters", sources="feeds", since="7d", record=tmp_path).results
    manifest = json.loads((tmp_path / "recording.json").read_text())
    manifest["search"]["searched_at"] = "2001-01-01T12:00:00Z"
    (tmp_path / "recording.json").write_text(json.dumps(manifest))
    assert [work.score.freshness for work in client.replay(tmp_path).results] == [1.0] * 6


def test_a_folder_in_use_is_not_recorded_into(server, connect, tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(UsageError, match="not empty"):
        connect().search("otters", sources="arxiv", record=tmp_path)
    assert not server.requests


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("recording/1", "recording/2", "this release reads"),
        ('"body": "', '"body": "../', "damaged"),
        ('"body": "', '"body": "gone-', "No such file"),
        ("{", "[", "damaged"),
    ],
)
def test_a_damaged_recording_is_refused(connect, tmp_path, old, new, cause):
    folder = shutil.copytree(ROOT / "examples" / "offline", tmp_path / "copy")
    manifest = folder / "recording.json"
    manifest.write_text(manifest.read_text("utf-8").replace(old, new), "utf-8")
    with pytest.raises(UsageError, match=cause):
        connect().replay(folder)


def test_record_and_replay_through_the_command(server, cli, tmp_path):
    serve(server, "arxiv")
    arguments = ("otters", "--sources", "arxiv", "--limit", 3)
    recorded = cli.report(*arguments, "--record", tmp_path, config=loopback_config(server.url))
    assert cli.report("--replay", tmp_path) == cli.report(*arguments, "--replay", tmp_path) == recorded
    refused = cli("stoats", "--replay", tmp_path)
    assert (refused.returncode, "'otters', not 'stoats'" in refused.stderr) == (2, True)


def test_a_replay_keeps_the_callers_reranking(server, connect, tmp_path):
    serve(server, "arxiv")
    recorded = connect().search(
        "otters", sources="arxiv", limit=2, rerank=lambda _, works: works[::-1], record=tmp_path
    )
    assert connect().replay(tmp_path) == recorded


def test_a_private_feed_in_a_list_is_hidden_and_still_replays(server, connect, tmp_path):
    url = server.route("/feed", rss(pages("feed"))) + "?key=otters"
    feeds = {"urls": [server.route("/list", f'<opml><outline xmlUrl="{url}"/></opml>')]}
    recorded = connect(feeds=feeds).search("otters", sources="feeds", record=tmp_path)
    assert not any(b"key=otters" in path.read_bytes() for path in tmp_path.iterdir())
    assert (connect().replay(tmp_path), len(recorded.results)) == (recorded, 6)


def test_a_deadline_that_falls_among_arriving_feeds_replays_with_the_same_feeds(server, connect, tmp_path):
    due = 0.0

    def feed(name):
        body = rss(pages(name, 1) + pages(f"other-{name}", 150, "cats"))
        return server.route(f"/{name}", lambda _: Reply(body, delay=max(0, due - time.monotonic())))

    client = connect(feeds={"urls": [feed(f"feed{number}x") for number in range(40)]})
    client.search("otters", sources="feeds")
    for early in (0.02, 0.04, 0.06):
        due, folder = time.monotonic() + 0.5 - early, tmp_path / str(early)
        recorded = client.search("otters", sources="feeds", limit=100, timeout=0.5, record=folder)
        if not recorded.outcomes[0].truncated:
            assert client.replay(folder).results == recorded.results
