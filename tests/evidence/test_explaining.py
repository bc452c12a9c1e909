"""The words for how a search went, and arguments as remote callers write them."""

import pytest

from sourcefold.client.remote import SearchArguments, read_arguments
from sourcefold.evidence.context import build_context
from sourcefold.mcp.tools import ReadCall
from sourcefold.model import Outcome, UsageError
from sourcefold.query.arguments import make_search
from sourcefold.testing import NOW


def block(dropped, budget=4000, **criteria):
    outcome = Outcome(
        source="bing", status="empty", dropped=dropped, filters=dict.fromkeys(criteria, "local")
    )
    return build_context(make_search("tide", criteria, NOW), "empty", [], [outcome], budget)


@pytest.mark.parametrize("budget", [100, 4000])
@pytest.mark.parametrize(
    ("dropped", "criteria", "words"),
    [
        ({"out_of_window": 4, "undated": 2}, {"since": "7d"}, "date filter removed 6 hits (2 undated)"),
        ({"other_language": 1}, {"language": "de"}, "language filter removed 1 hit."),
        ({"excluded_site": 3}, {"exclude_sites": [f"s{n}.org" for n in range(300)]}, "filter removed 3 hits"),
    ],
)
def test_the_filter_and_its_count_are_named_at_any_budget(dropped, criteria, words, budget):
    text = block(dropped, budget, **criteria)
    assert words in text and "Nothing was found" not in text


def test_hits_dropped_for_other_reasons_are_not_called_filtered():
    text = block({"advertisement": 2, "no_link": 1})
    assert "2 hits could not be used (advertising)" in text and "filter" not in text.lower()


@pytest.mark.parametrize("site", ["null", "None", "undefined", "reddit", "null.", "[]", "https://null/a"])
def test_a_word_is_not_a_site(site):
    with pytest.raises(UsageError, match="is not a domain"):
        make_search("tide", {"sites": [site]}, NOW)


def test_a_top_level_domain_is_a_site():
    sites = make_search("tide site:gov", {"sites": ["de", ".museum", "*.wiki"]}, NOW).sites
    assert sites == ("de", "museum", "wiki", "gov")


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ({"query": "null"}, {"query": "null"}),
        ({"query": 1984, "since": 2024}, {"query": "1984", "since": "2024"}),
        ({"language": ["de"], "full_text": "True"}, {"language": "de", "full_text": True}),
        ({"expansions": "[18F]FDG"}, {"expansions": ("[18F]FDG",)}),
        ({"expansions": '["unclosed'}, {"expansions": ('["unclosed',)}),
        ({"expansions": ' ["\\"sea otter\\"", ""]'}, {"expansions": ('"sea otter"',)}),
    ],
)
def test_arguments_keep_their_meaning(given, meant):
    assert read_arguments({"query": "x", **given}, SearchArguments) == SearchArguments(
        **{"query": "x", **meant}
    )


def test_a_placeholder_does_not_clash_with_a_synonym():
    given = {"target": "null", "url": "https://a.example/", "question": "None", "page": "undefined"}
    assert read_arguments(given, ReadCall) == ReadCall(target="https://a.example/")
