from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sourcefold import UsageError
from sourcefold.query.arguments import make_search, to_query
from sourcefold.query.matcher import Matcher
from sourcefold.query.parser import parse
from sourcefold.source import Syntax
from sourcefold.text.cleaning import fold, plain, shorten, tidy
from sourcefold.text.dates import freshness, interval, overlaps, parse_date, window
from sourcefold.text.private_urls import public_url
from sourcefold.text.urls import on_site, web_url

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)

awkward = st.lists(
    st.sampled_from(
        [*'"“-+#()<>&;:/\\.@[]? \x1b\u202e\ud800', " OR ", "site:", "http://", "a", "é", "检", "2026"]
    )
    | st.text(max_size=4)
).map("".join)


@pytest.mark.parametrize(
    ("text", "compiled"),
    [
        ('rag "dense retrieval" -survey', '(rag AND "dense retrieval") NOT survey'),
        ("“dense retrieval” cats OR dogs", '"dense retrieval" AND (cats OR dogs)'),
        ("cats and dogs or mice", "cats AND dogs AND mice"),
        ('-"a b" cats', 'cats NOT "a b"'),
        ("What does the WHO say about .NET?", 'WHO AND say AND ".NET"'),
        ("WHAT IS THE RAG", "RAG"),
        ("to be", "to AND be"),
        ("storage at -80C", "storage AND 80C"),
        ('an "unclosed phrase', "unclosed AND phrase"),
        ("one two three four five", "one AND two AND three AND four AND five"),
        ('"a b" one two three four five six', '"a b" AND one AND two AND three AND four AND five AND six'),
    ],
)
def test_parsing(text, compiled):
    assert Syntax().compile(parse(text).terms) == compiled


def test_site_operators_become_filters_and_the_rest_stays_as_typed():
    query = to_query(
        make_search("Why RAG? site:WWW.Example.org/docs/ OR site:bücher.de -site:x.org", {}, NOW)
    )
    assert (query.text, query.exclude_sites) == ("Why RAG?", ("x.org",))
    assert query.sites == ("example.org/docs", "xn--bcher-kva.de")


@pytest.mark.parametrize(
    ("url", "inside"),
    [
        ("https://docs.example.org/a/b", True),
        ("https://example.org/ab", False),
        ("https://notexample.org/a", False),
        ("https://example.org.evil.example/a", False),
        ("https://example.org@evil.example/a", False),
    ],
)
def test_sites(url, inside):
    assert on_site(url, ["example.org/a"]) == inside


@pytest.mark.parametrize(
    ("since", "until", "expected"),
    [
        ("36h", None, ("2026-03-09 00:00:00", None)),
        ("Week", "day", ("2026-03-03 12:00:00", "2026-03-09 12:00:00")),
        ("2026-01-05", "2026-01-05", ("2026-01-05 00:00:00", "2026-01-05 23:59:59")),
        ("2024", "2024-02", ("2024-01-01 00:00:00", "2024-02-29 23:59:59")),
        ("2026-01-05T10:00+02:00", "20260106", ("2026-01-05 08:00:00", "2026-01-06 23:59:59")),
    ],
)
def test_windows(since, until, expected):
    assert tuple(bound and str(bound)[:19] for bound in window(since, until, NOW)) == expected


@pytest.mark.parametrize(
    "text", ["", "01/02/2026", "2026-02-30", "2026-00-10", "6m", "-7d", "999999y", "soon"]
)
def test_a_bad_or_ambiguous_date_is_refused(text):
    with pytest.raises(UsageError, match="is not a date"):
        window(text, None, NOW)


@pytest.mark.parametrize(
    ("text", "published"),
    [
        ("2014", "2014"),
        ("2014/5", "2014-05"),
        ("Mon, 2 Mar 2026", "2026-03-02"),
        ("Mon, 02 Mar 2026 23:30:00 -01:00", "2026-03-03T00:30:00Z"),
        ("Mon, 02 Mar 2026 10:00 EST", "2026-03-02T15:00:00Z"),
        ("2026-03-02T10:00:00.123Z", "2026-03-02T10:00:00Z"),
        ("last week", None),
    ],
)
def test_publication_dates_keep_their_precision(text, published):
    assert parse_date(text) == published


def test_a_partial_date_passes_if_its_interval_overlaps():
    bounds = window("2026-03-05", None, NOW)
    assert [overlaps(date, *bounds) for date in ("2026", "2026-03", "2026-02", "2025")] == [
        True,
        True,
        False,
        False,
    ]


def test_freshness_steps():
    dates = ("2026-03-10", "2026-03-08", "2026-03-04", "2026-02-20", "2025", "2099", None)
    assert [freshness(date, NOW) for date in dates] == [1.0, 0.8, 0.6, 0.3, 0.1, 0.1, 0.1]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("p < 0.05 in all groups", "p < 0.05 in all groups"),
        ("if a<b and c>d use vector<int>", "if a<b and c>d use vector<int>"),
        ('<p>One</p><p class="x">t<i>w</i>o<br>three</p>', "One two three"),
        ('<img alt="a > b" src=x>text', "text"),
        ("<style>p {}</style>a<!-- b --><script>c < d</script>", "a"),
        ("&lt;b&gt; &amp;amp; ?a&copy=1", "<b> &amp; ?a&copy=1"),
        ("hi\u200d\u200cd\ufe01\ufe02\ufe03d\u3164en\U000e0101", "hidden"),
        ("می\u200cرود ❤\ufe0f\u200d🔥 1\ufe0f\u20e3", "می\u200cرود ❤\ufe0f\u200d🔥 1\ufe0f\u20e3"),
        ("red\x1b[31m&#27;[0m \u202etext", "red[31m[0m text"),
    ],
)
def test_plain_text(markup, text):
    assert plain(markup) == text


@settings(max_examples=500)
@given(awkward)
def test_any_text_is_parsed_or_refused_cleanly(text):
    with suppress(UsageError):
        terms = to_query(make_search(text, {}, NOW)).terms
        assert Syntax().compile(terms).count('"') % 2 == 0
        assert Matcher(terms).relevance(text, "") >= 0
        assert all(pattern.found_in(fold(term.text)) for term, pattern in Matcher(terms).patterns.items())
    with suppress(UsageError):
        make_search("x", {"since": text, "sites": text, "language": text}, NOW)


@settings(max_examples=500)
@given(awkward)
def test_text_links_and_dates_come_out_safe(text):
    assert not {"\x1b", "\u202e", "\ud800", "\n"} & set(plain(text) + tidy(text) + web_url(f"http://{text}"))
    assert len(shorten(text, 9, "…")) <= 9
    assert public_url(public_url(text)) == public_url(text)
    if published := parse_date(text):
        assert interval(published)[0] <= interval(published)[1]


@pytest.mark.parametrize(
    ("url", "private"),
    [
        *(
            (f"https://a.example/feed?{name}=CANARY", True)
            for name in ("token", "auth_code", "pwd", "jwt", "accessKey")
        ),
        ("https://me:CANARY@a.example/", True),
        ("https://a.example/feed/CANARY0123456789abcdef/rss", True),
        ("https://a.example/feed?u=CANARY0123456789abcdef", True),
        ("https://a.example/feed?channel_id=CANARY0123456789abcdef&author=CANARY", False),
        ("https://a.example/CANARY-has-a-long-slug-in-2024/feed", True),
    ],
)
def test_what_looks_like_a_credential_in_a_url_is_hidden(url, private):
    assert ("CANARY" not in public_url(url), public_url(public_url(url))) == (private, public_url(url))


@given(st.text(st.characters(max_codepoint=0x206F) | st.sampled_from("\n …’é\u200d\ufe0f中"), max_size=12))
def test_long_text_is_cleaned_and_folded_like_short_text(piece):
    """Long text takes a quicker way."""
    short, padding = f"A{piece}Z", " Word" * 40
    assert tidy(short + padding) == tidy(short) + padding
    assert fold(short + padding) == fold(short) + padding.lower()


@pytest.mark.parametrize(("text", "other"), [("C/C++", "C/C"), ('"C++ and C"', "C and C++")])
def test_a_sign_belongs_only_to_the_word_that_it_follows(text, other):
    [pattern] = Matcher(to_query(make_search(text, {}, NOW)).terms).patterns.values()
    assert (pattern.found_in(fold(text)), pattern.found_in(fold(other))) == (True, False)
