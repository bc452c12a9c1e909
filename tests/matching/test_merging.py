import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from sourcefold.matching.blocking import blocking_keys
from sourcefold.matching.merging import merge
from sourcefold.model import Author, Found, Hit

TITLE = "Sparse attention for long documents"
TEAM = (Author("A. Alpha"), Author("B. Beta"))
ARXIV = Hit(
    kind="paper",
    title=TITLE,
    url="https://arxiv.org/abs/2401.01234",
    snippet="The whole abstract.",
    authors=TEAM,
    published="2024-01-03T10:00:00Z",
    venue="arXiv",
    type="preprint",
    ids={"arxiv": "2401.01234"},
    revision="v2",
)
JOURNAL = Hit(
    kind="paper",
    title="Reading books with sparse attention",
    url="https://doi.org/10.1000/j.1",
    authors=TEAM,
    published="2025-02",
    venue="Journal of Examples",
    pages="10-20",
    type="article",
    ids={"doi": "10.1000/j.1"},
)
LINKED = replace(ARXIV, ids=ARXIV.ids | JOURNAL.ids)
HEADLINE = "Harbour bridge reopens after storm repairs"
GOOGLE = Hit(
    kind="news",
    title=HEADLINE,
    url="https://news.google.com/rss/articles/AU_abc?oc=5",
    venue="The Example Post",
    publisher_url="https://www.post.example",
    published="2026-03-01T09:00:00Z",
)


def found(*hits):
    return [Found(hit, f"source{n}", 1, "2026-03-02T00:00:00Z") for n, hit in enumerate(hits)]


def works(*hits):
    return [work for work, _ in merge(found(*hits))]


def web(title, url, snippet=""):
    return Hit(title=title, url=url, snippet=snippet)


def entry(title, url, entry_id, **fields):
    return Hit(kind="blog", title=title, url=url, entry_id=entry_id, venue="A podcast", **fields)


def test_every_form_of_a_paper_is_one_work_cited_as_published():
    datacite = replace(
        ARXIV, url="https://doi.org/10.48550/arxiv.2401.01234", ids={"doi": "10.48550/arxiv.2401.01234"}
    )
    [work] = works(web("arxiv.org", "https://arxiv.org/pdf/2401.01234v1"), datacite, LINKED, JOURNAL)
    assert (work.kind, work.title, work.url) == ("paper", JOURNAL.title, JOURNAL.url)
    assert (work.venue, work.published, work.type) == ("Journal of Examples", "2025-02", "article")
    assert work.ids == {"arxiv": "2401.01234", "doi": "10.1000/j.1"}
    assert work.snippet == "The whole abstract."
    assert [(each.stage, each.url, each.revision) for each in work.versions] == [
        ("preprint", ARXIV.url, "v2"),
        ("published", JOURNAL.url, None),
    ]
    assert [hit.merged_by for hit in work.hits] == [None, "same DOI", "same arXiv id", "same arXiv id"]
    assert len(work.sources) == 4


def test_a_declared_version_joins_whatever_its_title():
    preprint = replace(
        JOURNAL, title="First results", url="https://doi.org/10.1101/1", ids={"doi": "10.1101/1"}
    )
    assert len(works(preprint, JOURNAL)) == 2
    [work] = works(replace(preprint, related_dois=("10.1000/J.1",), type="preprint"), JOURNAL)
    assert (work.ids["doi"], work.hits[1].merged_by) == ("10.1000/j.1", "declared as another version")


def test_an_id_survives_another_search_and_a_new_doi():
    [preprint], [page], [article] = (
        works(ARXIV),
        works(web("PDF", "http://arxiv.org/pdf/2401.01234v9")),
        works(JOURNAL),
    )
    [both] = works(JOURNAL, LINKED)
    assert preprint.id == page.id == both.id
    assert article.id in both.aliases
    assert (
        works(web("A", "http://www.a.example/x/?utm_source=y"))[0].id
        == works(web("B", "https://a.example/x"))[0].id
    )


@pytest.mark.parametrize(
    ("flags", "merged"),
    [((False, True), True), ((None, True), True), ((None, False), False), ((None, None), None)],
)
def test_a_retraction_survives_and_unknown_is_not_false(flags, merged):
    [work] = works(*(replace(JOURNAL, retracted=flag) for flag in flags))
    assert work.retracted is merged


def test_a_retraction_that_only_a_title_states_survives():
    [work] = works(JOURNAL, replace(JOURNAL, title=f"RETRACTED: {JOURNAL.title}", pages=None))
    assert (work.retracted, work.title) == (True, f"RETRACTED: {JOURNAL.title}")


def test_fields_are_the_best_of_all_hits():
    [work] = works(
        replace(JOURNAL, citations=3, tags=("a",)),
        replace(JOURNAL, pages=None, published="2025-02-11", citations=9, tags=("b", "a"), text="All of it."),
    )
    assert (work.pages, work.published, work.citations) == ("10-20", "2025-02-11", 9)
    assert (work.tags, work.text) == (("a", "b"), "All of it.")


@pytest.mark.parametrize(
    "page",
    [
        web("[2401.01234] Sparse attention for ...", "https://arxiv.org/abs/2401.01234v1"),
        web(f"{TITLE} | OpenReview", "https://openreview.net/forum?id=abc"),
        web(f"[PDF] {TITLE}", "https://university.example/~alpha/sparse.pdf"),
        entry(TITLE, "https://arxiv.org/abs/2401.01234", "oai:arXiv.org:2401.01234v1"),
    ],
)
def test_a_papers_own_page_is_the_paper(page):
    [work] = works(page, ARXIV)
    assert (work.kind, work.title) == ("paper", TITLE)


@pytest.mark.parametrize(
    "post",
    [
        Hit(kind="forum", title=TITLE, url="https://forum.example/item?id=1", snippet=ARXIV.url),
        Hit(kind="forum", title=TITLE, url=ARXIV.url),
        Hit(kind="video", title=TITLE, url="https://youtube.com/watch?v=abc"),
        web(TITLE, "https://blog.example/sparse", f"My notes on {ARXIV.url}"),
        entry("Worth reading this week", ARXIV.url, "post-7"),
    ],
)
def test_a_post_about_a_paper_is_not_the_paper(post):
    paper, about = sorted(works(ARXIV, post), key=lambda work: work.sources)
    assert paper.id == works(ARXIV)[0].id != about.id


def test_an_opaque_news_link_merges_by_headline_and_publisher():
    [alone] = works(GOOGLE)
    assert (alone.url, alone.venue) == (GOOGLE.url, "The Example Post")
    [work] = works(GOOGLE, web(f"{HEADLINE} - The Example Post", "https://post.example/bridge"))
    assert (work.url, work.venue, work.kind) == ("https://post.example/bridge", "The Example Post", "news")
    assert work.title == HEADLINE
    assert (work.hits[1].url, work.hits[1].merged_by) == (GOOGLE.url, "same headline and publisher")
    assert alone.id in work.aliases


def test_a_publishers_name_need_not_resemble_its_host():
    listed = replace(GOOGLE, venue="Channel 24", publisher_url="https://tv.example")
    assert len(works(listed, web(f"{HEADLINE} | Channel 24", "https://news.tv.example/bridge"))) == 1


def test_a_headline_that_returns_is_the_next_instalment():
    later = replace(
        GOOGLE, url="https://news.google.com/rss/articles/AU_def", published="2026-03-08T09:00:00Z"
    )
    assert len(works(GOOGLE, later)) == 2


@pytest.mark.parametrize("title", ["Home", "Installation", "How to install Docker on Ubuntu 24.04"])
@pytest.mark.parametrize("other", ["https://b.example/docs", "https://a.example/v2/docs"])
def test_pages_that_only_share_a_title_stay_apart(title, other):
    assert len(works(web(title, "https://a.example/docs"), web(title, other))) == 2


@pytest.mark.parametrize("link", ["", "https://show.example/", "https://show.example/log#{}"])
def test_entries_without_a_page_of_their_own_keep_distinct_stable_ids(link):
    entries = [
        entry(f"Talking about {topic}", link.format(topic), link.format(topic) + topic)
        for topic in ("cats", "dogs")
    ]
    ids = [work.id for work in works(*entries)]
    assert len(set(ids)) == 2
    assert ids == [works(each)[0].id for each in entries]
    assert len(works(entries[0], replace(entries[0], title="Retitled"))) == 1


def test_one_post_in_two_feeds_is_one_work():
    post = entry("Notes on garden birds", "https://blog.example/birds", "1")
    assert (
        len(works(post, replace(post, title=f"A. Author: {post.title}", entry_id="x", venue="Planet"))) == 1
    )


def test_a_shared_page_joins_none_of_its_entries():
    link = "https://show.example/episodes"
    merged = works(entry("About cats", link, "1"), entry("About dogs", link, "2"), web("Episodes", link))
    assert len({work.id for work in merged}) == 3


def test_blocking_keys_are_the_same_in_another_process():
    code = (
        "from sourcefold.matching.blocking import blocking_keys; from sourcefold.model import Hit;"
        f"print(sorted(blocking_keys(Hit(title={HEADLINE!r}, url='https://a.example/'))))"
    )
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str(sorted(blocking_keys(web(HEADLINE, "https://a.example/"))))


hits = st.builds(
    Hit,
    kind=st.sampled_from(["paper", "paper", "web", "news", "blog", "forum"]),
    title=st.sampled_from(
        [
            TITLE,
            TITLE.upper(),
            f"{TITLE}: Part I",
            f"{TITLE}: Part II",
            "Sparse attention for lo…",
            "Preface",
            "",
        ]
    ),
    url=st.sampled_from(
        ["", ARXIV.url, JOURNAL.url, "https://a.example/x", "http://a.example/x#y", "https://b.example/"]
    ),
    authors=st.sampled_from([(), TEAM, TEAM[:1], (Author("C. Gamma"),)]),
    published=st.sampled_from([None, "2024", "2024-05-01", "2025"]),
    venue=st.sampled_from([None, "arXiv", "J Ex", "Journal of Examples"]),
    pages=st.sampled_from([None, "10-20", "30"]),
    ids=st.sampled_from([{}, {}, JOURNAL.ids, LINKED.ids, {"doi": "10.1000/j.2"}, {"pmid": "7"}]),
    entry_id=st.sampled_from([None, None, "1", "2"]),
    related_dois=st.sampled_from([(), (), ("10.1000/j.2",)]),
    citations=st.sampled_from([None, 1, 2]),
)


@settings(max_examples=200)
@given(st.lists(hits, max_size=7), st.data())
def test_the_order_of_hits_changes_nothing(some, data):
    given_order = found(*some, *some[:2])
    shuffled = data.draw(st.permutations(given_order))
    merged = merge(shuffled)
    assert [work for work, _ in merged] == [work for work, _ in merge(given_order)]
    assert sorted(index for _, indexes in merged for index in indexes) == list(range(len(shuffled)))
    names = [name for work, _ in merged for name in (work.id, *work.aliases)]
    assert len(names) == len(set(names))
    for work, indexes in merged:
        assert [hit.source for hit in work.hits] == [shuffled[index].source for index in indexes]
        assert [hit.merged_by is None for hit in work.hits] == [True] + [False] * (len(indexes) - 1)


@settings(max_examples=200)
@given(hits, hits)
def test_hits_that_merge_share_a_blocking_key(first, second):
    if len(works(first, second)) == 1:
        assert blocking_keys(first) & blocking_keys(second)
