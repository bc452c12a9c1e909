import json

import pytest

from sourcefold.cli.lists import items_in
from support.upstreams import loopback_config, serve

QUERIES = "otters\nküsten otter\n\n  \notters AND (\n"


@pytest.mark.parametrize(
    "content",
    [QUERIES.encode(), QUERIES.replace("\n", "\r\n").encode("utf-8-sig"), QUERIES.encode("utf-16")],
)
def test_a_file_of_queries_gives_a_report_for_each_line(cli, server, tmp_path, content):
    serve(server, "tavily")
    (file := tmp_path / "queries.txt").write_bytes(content)
    done = cli("--queries", file, "--sources", "tavily", config=loopback_config(server.url))
    reports = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(each["query"]["text"], each["status"]) for each in reports] == [
        ("otters", "ok"),
        ("küsten otter", "ok"),
        ("otters AND (", "failed"),
    ]
    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "Searched 3: 2 ok, 1 failed")


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        (b"\n", [], "has no query"),
        ("a\nküste".encode("cp1252"), [], "queries.txt:2: the text is not utf-8"),
        (b"a", ["otters"], "takes no QUERY"),
        (b"a", ["--format", "bibtex"], "JSON Lines"),
    ],
)
def test_bad_input_is_refused(cli, tmp_path, content, arguments, message):
    (file := tmp_path / "queries.txt").write_bytes(content)
    done = cli("--queries", file, *arguments)
    assert (done.returncode, message in done.stderr) == (2, True)


def test_in_a_single_column_a_query_that_reads_like_a_heading_drops_none_above_it(tmp_path):
    (file := tmp_path / "queries.csv").write_text("Query\notters\n")
    assert items_in(str(file), None, "query") == ["otters"]
    file.write_text("otters\nsearch terms\nkelp\n")
    assert items_in(str(file), None, "query") == ["otters", "search terms", "kelp"]
