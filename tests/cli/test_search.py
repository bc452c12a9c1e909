import csv
import io
import json
import os
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from markdown_it import MarkdownIt

from support.server import HANG, Reply, closed_port_url
from support.shared import ROOT
from support.upstreams import loopback_config, pages, rss, serve, tavily

EXAMPLE = ROOT / "examples" / "offline"
HOSTILE = {
    "title": "=1+1 \x1b]0;x\x07\x9b31m [a](javascript:b) <script> 水獭",
    "url": "https://a.example/(x)\x1b\\",
    "snippet": "# otters\n\n![x](https://b.example/track.png)",
}


@pytest.fixture
def hostile(server, cli):
    serve(server, tavily=tavily([HOSTILE, *pages("page", 2)]), arxiv=Reply(status=500))
    return lambda *arguments, **options: cli(
        "otters", "--sources", "tavily,arxiv", *arguments, config=loopback_config(server.url), **options
    )


def on_a_terminal(arguments, **environment):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        arguments, stdout=theirs, stderr=theirs, env={**os.environ, "TERM": "xterm", **environment}
    )
    os.close(theirs)
    output = b""
    with suppress(OSError):  # Linux reports the terminal's end as an error.
        while chunk := os.read(ours, 4096):
            output += chunk
    os.close(ours)
    process.wait()
    return output.decode()


@pytest.mark.parametrize(
    "name", ["text", "json", "jsonl", "markdown", "csv", "context", "bibtex", "ris", "csl"]
)
def test_every_format_is_free_of_escape_codes_and_tells_what_failed(hostile, name):
    done = hostile("--format", name, env={"LC_ALL": "C", "PYTHONIOENCODING": "ascii"})
    assert (done.returncode, "水獭" in done.stdout, "arxiv" in done.stdout + done.stderr) == (0, True, True)
    assert not re.search("[\x07\x1b\x9b]", done.stdout + done.stderr)


def test_text_ends_with_what_failed(hostile):
    done = hostile()
    assert done.stdout.splitlines()[-2] == "3 results from tavily."
    assert done.stdout.splitlines()[-1].startswith("arxiv: unavailable: HTTP 500")
    assert done.stderr == ""


def test_machine_formats_hold_one_work_each(hostile):
    assert [json.loads(line)["kind"] for line in hostile("--format", "jsonl").stdout.splitlines()] == [
        "web"
    ] * 3
    rows = list(csv.DictReader(io.StringIO(hostile("--format", "csv").stdout)))
    assert (len(rows), rows[0]["title"][0]) == (3, "'")


def test_markdown_keeps_a_results_text_as_text(hostile):
    html = MarkdownIt().render(hostile("--format", "markdown").stdout)
    assert (html.count("<a "), html.count("<h1>"), "<img" in html, "<script" in html) == (3, 1, False, False)


def test_a_terminal_gets_progress_links_and_a_notice_once(server, cli):
    serve(server, "anysearch", tavily=Reply(tavily(pages("slow")), delay=1))
    arguments = cli.arguments("otters", "--kinds", "web", config=loopback_config(server.url))
    first, second = on_a_terminal(arguments), on_a_terminal(arguments, NO_COLOR="1")
    assert "✓ anysearch 6" in first
    assert "tavily…" in first
    assert "\x1b]8;;https://slow0.example/0" in first
    assert ("non-commercial" in first, "non-commercial" in second) == (True, False)
    assert not re.search(r"\x1b\[[\d;]*3\dm|\x1b\]8", second)


def test_with_no_network_it_says_so_and_points_to_an_example_that_works(cli):
    closed = closed_port_url()
    done = cli("speculative decoding", "--browser", "none", env={"HTTPS_PROXY": closed, "HTTP_PROXY": closed})
    assert (done.returncode, "no network" in done.stderr) == (1, True)
    example = cli(*done.stderr.splitlines()[-1].rpartition("sourcefold ")[2].split(), cwd=ROOT)
    assert (example.returncode, "made-up" in example.stderr, "6 results" in example.stdout) == (0, True, True)


def test_when_every_source_fails_it_exits_with_1(server, cli):
    server.route("*", Reply(status=500))
    done = cli("otters", "--format", "context", config=loopback_config(server.url))
    assert (done.returncode, "failed" in done.stdout, "no network" in done.stderr) == (1, True, False)


def test_it_exits_although_a_source_still_hangs(server, cli):
    serve(server, "arxiv", tavily=HANG)
    done = cli(
        "otters", "--sources", "arxiv,tavily", "--timeout", 2, config=loopback_config(server.url), timeout=30
    )
    assert (done.returncode, done.stderr, "tavily: timeout" in done.stdout) == (0, "", True)


def test_a_search_from_the_cache_loads_no_http_library(server, cli):
    serve(server, "arxiv", "openalex", "google_news", "tavily", "anysearch")
    arguments = cli.arguments("otters", config=loopback_config(server.url))
    command = [sys.executable, "-X", "importtime", "-m", "sourcefold", *arguments[1:]]
    first, second = (
        subprocess.run(command, capture_output=True, text=True, check=True).stderr for _ in range(2)
    )
    assert ("aiohttp" in first, re.findall("aiohttp|http.client|lxml|rich", second)) == (True, [])


def test_feed_adds_to_the_chosen_sources_and_may_be_a_relative_path(server, cli, tmp_path):
    serve(server, "arxiv")
    (tmp_path / "my feed.xml").write_text(rss(pages("feed")))
    arguments = ("search", "sea", "OR", "otters", "--sources", "arxiv", "--feed", "my feed.xml")
    report = cli.report(*arguments, config=loopback_config(server.url), cwd=tmp_path)
    assert [(each["source"], each["count"]) for each in report["outcomes"]] == [("arxiv", 6), ("feeds", 6)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["x", "--sources", "arxv"], "did you mean 'arxiv'"),
        (["x", "--kinds", "papers"], "did you mean 'paper'"),
        (["x", "--since", "13/01/2026"], "is not a date"),
        (["x", "--since", "2026-02-01", "--until", "2026-01-01"], "is after until"),
        (["x", "--limit", "0"], "from 1 to 1000"),
        (["x", "--limit", "1001"], "from 1 to 1000"),
        (["x", "--limit", "ten"], "--limit"),
        (["x" * 2001], "2,001 characters"),
        (["?!"], "no word"),
        ([""], "the query is empty"),
        (["", "--sources", "arxiv"], "arxiv cannot list"),
        (["x", "--timeout", "0"], "timeout"),
        (["x", "--language", "english"], "not a code"),
        (["x", "--site", "a b"], "not a domain"),
        (["x", "--proxy", "gopher://x"], "--proxy"),
        (["x", "--browser", "/no/such/browser"], "browser"),
        (["x", "--format", "xml"], "--format"),
        (["x", "--budget", "100"], "--format context"),
        (["x", "--bogus"], "--bogus"),
        (["x", "--config", "/no/such/file"], "/no/such/file"),
        (["--replay", "/no/such/folder"], "cannot replay"),
        (["sources", "nope"], "unknown source"),
    ],
)
def test_bad_input_gets_one_line_and_exit_2(cli, arguments, cause):
    done = cli(*arguments)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_disk_is_an_error_without_a_traceback(cli):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = cli("--replay", EXAMPLE, capture_output=False, stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, "No space" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_sources_lists_each_with_its_key_and_terms(cli):
    listed = {each["name"]: each for each in json.loads(cli("sources", "--format", "json").stdout)}
    assert len(listed) == 34
    assert all(each["summary"] and each["terms_of_use"] for each in listed.values())
    text = cli("sources", "exa", "google_news", env={"EXA_API_KEY": "CANARY"}).stdout
    assert ("key is set" in text, "non-commercial" in text, "CANARY" in text) == (True, True, False)


class TestVerify:
    @pytest.fixture
    def report(self, cli):
        return cli("--replay", EXAMPLE, "--format", "json").stdout

    def test_an_untouched_report_passes_however_it_was_saved(self, cli, report, tmp_path):
        digest = json.loads(report)["receipt"]["digest"]
        (tmp_path / "report.json").write_text(
            json.dumps(json.loads(report), indent=2, sort_keys=True), "utf-16"
        )
        assert cli("verify", tmp_path / "report.json", "--digest", digest).stdout == f"ok {digest}\n"
        assert cli("verify", "-", "--digest", "0" * 64, input=report).returncode == 1

    @pytest.mark.parametrize(
        ("old", "new", "part"),
        [
            ("tiny draft", "tidy draft", "results"),
            ('"kind":"paper"', '"kind":"paper","extra":1', "results"),
            ('"limit":6', '"limit":7', "query"),
            ('"status":"failed"', '"status":"empty"', "account"),
            ('"fell_short"', '"stop"', "receipt"),
            ('"title":', '"title":"forged","title":', "twice"),
            ('"receipt":', '"receipts":', "no receipt"),
        ],
    )
    def test_any_change_fails(self, cli, report, old, new, part):
        done = cli("verify", "-", input=report.replace(old, new, 1))
        assert (done.returncode, part in done.stdout) == (1, True)


def test_an_exclusion_needs_no_quotes(server, cli):
    serve(server, "arxiv")
    report = cli.report(
        "-news", "otters", "-urchin", "-n3", "--sources", "arxiv", config=loopback_config(server.url)
    )
    assert (report["query"]["text"], report["query"]["limit"]) == ("-news otters -urchin", 3)
