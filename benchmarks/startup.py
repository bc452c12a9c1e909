"""Starting up, beside ddgs."""

import json
import subprocess
import sys
from collections.abc import Callable

from harness import BIN, SCRATCH, heading, interleaved, row

from support.command import to_toml
from support.server import Server
from support.upstreams import answer, loopback_config, serve

FIRST_TIERS = ("arxiv", "openalex", "google_news", "anysearch", "tavily", "keenable")


def running(*command: object) -> Callable[[], bytes]:
    return lambda: subprocess.check_output(list(map(str, command)))


def compare(label: str, ours: Callable[[], bytes], peer: str, theirs: Callable[[], bytes]) -> None:
    mine, peers = interleaved(ours, theirs, rounds=21)
    row([label, mine, peer, peers, f"{mine / peers:.2f}"])


def main() -> None:
    heading("sourcefold", "ms", "Peer", "ms", "Ours ÷ theirs")
    python, ddgs_help = (sys.executable, "-c"), running(BIN / "ddgs", "--help")
    compare(
        "`import sourcefold`",
        running(*python, "import sourcefold"),
        "`import ddgs.ddgs`",
        running(*python, "import ddgs.ddgs"),
    )
    compare("`sourcefold --help`", running(BIN / "sourcefold", "--help"), "`ddgs --help`", ddgs_help)
    with Server() as server:
        serve(server, **{name: answer(name, 10) for name in FIRST_TIERS})
        tables = loopback_config(server.url)["sources"]
        # Only the first tiers are configured, since each table loads its adapter.
        config = {"sources": {name: tables[name] for name in FIRST_TIERS}}
        (SCRATCH / "config.toml").write_text(to_toml(config))
        search = running(
            BIN / "sourcefold", "otters", "--format", "json", "--config", SCRATCH / "config.toml"
        )
        search()
        assert all(each["cached"] for each in json.loads(search())["outcomes"] if each["status"] != "skipped")
        compare("A default search from the cache", search, "`ddgs --help`", ddgs_help)


if __name__ == "__main__":
    main()
