"""What holds for every built-in source, whatever it is asked and however its reply is damaged."""

import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sourcefold import adapters
from sourcefold.query.parser import parse
from sourcefold.source import Response
from sourcefold.testing import make_query, replay
from support.mutations import mutations
from support.shared import RECORDED
from support.vendors import configured

HERE = Path(__file__).parent
BUILT_IN = [name for name in adapters.names() if adapters.load(name).__module__.startswith("sourcefold.")]
# Feeds are documents of the user's choosing, with a corpus of their own.
SERVICES = [name for name in BUILT_IN if name != "feeds"]
# These leave the list out, or send null, when they find nothing.
MAY_OMIT_THE_LIST = {
    "aliyun_iqs",
    "anysearch",
    "bocha",
    "brave_api",
    "firecrawl",
    "serper",
    "tavily",
    "tencent_wsa",
    "youcom",
}
EXTRAS = {
    "aliyun_iqs": {"images": True},
    "bocha": {"images": True},
    "firecrawl": {"channels": ["web", "news", "images"]},
    "searxng": {"answer": True},
    "serper": {"answer": True},
    "tavily": {"answer": True, "images": True, "favicons": True},
    "tencent_wsa": {"images": True},
}
RECORDINGS = """
    aliyun_iqs/search_lite_advanced.json anysearch/rest_search_anonymous.json arxiv/search_testing.xml
    arxiv_oai/listrecords_oai_dc_2015_first100.xml bing/rss_unrelated_results.xml bing_cn/rss.xml
    bocha/search.json brave/results.html brave_api/search.json crossref/search_widget_cursor.json
    duckduckgo/results_uddg.html europepmc/search_core.json exa/search_highlights.json
    firecrawl/search_with_markdown.json github/search_tetris.json google_news/top_ja_2024_old_links.xml
    hackernews/search_stories.json mojeek/results.html openalex/search_boolean_dated.json
    pubmed/esearch.json,efetch.xml searxng/search.json semantic_scholar/search_full_fields.json
    serper/search_answer_box.json stackexchange/questions.json tavily/search_basic.json
    tinyfish/search_web.json wikipedia/search.json youtube/search_surfing.json
"""
# AnySearch's MCP interface, arXiv's other record formats, and PubMed's search in XML.
OTHER_REQUESTS = """
    anysearch/mcp_search.json anysearch/mcp_error_200_invalid_key.json arxiv_oai/getrecord_arXiv.xml
    arxiv_oai/getrecord_arXivRaw.xml pubmed/esearch_anxiety.xml pubmed/esearch_empty.xml
"""

every_service = pytest.mark.parametrize("name", SERVICES)


def samples(name):
    """Made-up replies to one search, in the order asked for, which hold two results."""
    return sorted((HERE / "samples").glob(f"{name}.*"))


def search(name, replies, text=None, **query):
    """Each page gets the same replies. The text is too slight for any result to be off its topic."""
    source = configured(adapters.load(name), endpoint="https://api.example/search", **EXTRAS.get(name, {}))
    listing = source.info.can_list and text is None
    query = {"limit": 200 if listing else 1, **query}
    return replay(source, make_query("" if listing else text or "1", **query), replies * 12)


def faults(name, files, most):
    """What goes wrong when one of `files` is damaged, in up to `most` ways for each."""
    bodies = [file.read_bytes() for file in files]
    count = len(search(name, bodies).hits)
    assert count >= 2
    for at, file in enumerate(files):
        every = list(mutations(bodies[at], file.suffix))
        for mutation in random.Random(0).sample(every, min(most, len(every))):
            run = search(name, [*bodies[:at], mutation.body(), *bodies[at + 1 :]])
            says_empty = mutation.empties_a_list or (mutation.omits_a_list and name in MAY_OMIT_THE_LIST)
            says_empty |= "private" in run.delivery.dropped
            if run.failure and run.failure.kind == "internal":
                yield f"{mutation.name}: {run.failure.message}"
            elif not (run.hits or run.failure or says_empty):
                yield f"{mutation.name}: passes for nothing found"
            elif mutation.in_one_record and (run.failure or len(run.hits) < count - 1):
                yield f"{mutation.name}: costs more than its record"


@pytest.mark.parametrize("name", BUILT_IN)
def test_has_tests_of_its_own(name):
    source = adapters.load(name)
    tests = (HERE / f"test_{source.__module__.rpartition('.')[2]}.py").read_text("utf-8")
    assert "\ndef test_" in tests and re.search(rf"\b{source.__name__}\b", tests)
    assert samples(name) or name not in SERVICES


@pytest.mark.shared
def test_every_recording_that_answers_a_request_of_ours_is_in_a_test():
    tests = [path.read_text("utf-8") for path in HERE.glob("test_*.py") if path != Path(__file__)]
    untested = {
        f"{file.parent.name}/{file.name}"
        for file in RECORDED.glob("*/*")
        if file.suffix != ".tsv" and not any(file.name in text and file.parent.name in text for text in tests)
    }
    assert untested == set(OTHER_REQUESTS.split())


@every_service
def test_a_damaged_reply_gives_hits_or_a_typed_failure(name):
    assert list(faults(name, samples(name), most=60)) == []


@pytest.mark.shared
@pytest.mark.parametrize("recording", RECORDINGS.split())
def test_a_damaged_recording_gives_hits_or_a_typed_failure(recording):
    name, _, files = recording.partition("/")
    assert list(faults(name, [RECORDED / name / file for file in files.split(",")], most=3)) == []


@every_service
def test_the_same_reply_for_every_page_counts_once(name):
    run = search(name, [file.read_bytes() for file in samples(name)], limit=50, page_size=2, since="7d")
    links = [hit.url for hit in run.hits]
    assert (run.failure, len(links)) == (None, len(set(links)))
    # A harvest goes on to the next day whatever a page holds.
    assert name == "arxiv_oai" or len(run.requests) <= 2 * len(samples(name))


PIECES = [
    "OR",
    "AND",
    "NOT",
    "the",
    "site:a.org",
    "-site:b.org/c",
    "10.5555/a",
    "2101.00001",
    "w" * 600,
    "語" * 200,
]
WORDS = st.text(
    "ab1éİß語😀'\"“\\()[]{}<>:?*|!~-+#%&=,./\u0301\u200d\0", min_size=1, max_size=8
) | st.sampled_from(PIECES)
TEXTS = st.lists(WORDS, min_size=1, max_size=12).map(" ".join).filter(lambda text: parse(text).terms.groups)
FILTERS = st.fixed_dictionaries(
    {},
    optional={
        "since": st.sampled_from(["0001", "2h", "7d", "2020-02-29"]),
        "until": st.sampled_from(["0h", "2026-12-01T11:00Z", "9999"]),
        "language": st.sampled_from(["en", "zh", "xx", "fil"]),
        "region": st.sampled_from(["GB", "TW", "ZZ"]),
        "safe_search": st.sampled_from(["off", "moderate", "strict"]),
        "newest_first": st.booleans(),
    },
)
DOWN = Response(body=b"<html>Bad gateway</html>", status=502)


@settings(max_examples=40)
@given(text=TEXTS, filters=FILTERS)
def test_awkward_text_is_sent_or_skipped(text, filters):
    for name in SERVICES:
        run = search(name, [DOWN], text, **filters)
        assert run.delivery.skipped or (run.failure.kind, bool(run.delivery.sent)) == ("unavailable", True), (
            name
        )
