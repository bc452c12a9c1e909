from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

import msgspec
import pytest

from sourcefold.adapters.arxiv_oai import ArxivOai
from sourcefold.source import Author
from sourcefold.testing import make_query, replay
from support.server import Reply
from support.shared import RECORDED


def record(arxiv_id, title, submitted="2026-11-27"):
    return f"""<record><header><identifier>oai:arXiv.org:{arxiv_id}</identifier>
      <datestamp>2026-12-01</datestamp><setSpec>cs:cs:AI</setSpec><setSpec>physics:hep-th</setSpec></header>
      <metadata><dc xmlns="http://purl.org/dc/elements/1.1/"><title>{title}</title>
      <creator>Author, A., Jr</creator><creator>The Example Collaboration</creator>
      <description>  When $a&lt;b$ and
      $i&lt;p&gt;j$.</description><description>9 pages</description>
      <date>{submitted}</date><date>2026-11-30</date>
      <identifier>https://arxiv.org/abs/{arxiv_id}</identifier><identifier>J. Ex. 1 (2026)</identifier>
      <identifier>doi:10.5555/{arxiv_id}</identifier></dc></metadata></record>"""


def envelope(content):
    return f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{content}</OAI-PMH>'


def page(*records, token=""):
    return envelope(
        f"<ListRecords>{''.join(records)}<resumptionToken>{token}</resumptionToken></ListRecords>"
    )


def error(code):
    return envelope(f"<error code='{code}'>Vendor prose</error>")


def harvester(**options):
    return ArxivOai(msgspec.convert(options, ArxivOai.Options))


def asked(request):
    return dict(parse_qsl(urlsplit(request.full_url).query))


def test_reads_a_record_and_dates_it_by_its_submission():
    [hit] = replay(harvester(), "agents", [page(record("1701.00001", "Agents", "2017-01-01"))]).hits
    assert (hit.url, hit.published) == ("https://arxiv.org/abs/1701.00001", "2017-01-01")
    assert hit.snippet == "When $a<b$ and $i<p>j$."
    assert hit.authors == (Author.person("Author", "A.", "Jr"), Author("The Example Collaboration"))
    assert hit.ids == {"arxiv": "1701.00001", "doi": "10.5555/1701.00001"}
    assert (hit.type, hit.tags) == ("preprint", ("cs.AI", "hep-th"))
    assert hit.extra == {"updated": "2026-11-30", "journal_ref": "J. Ex. 1 (2026)", "comment": "9 pages"}


@pytest.mark.parametrize(
    ("now", "days", "window", "spans"),
    [
        # 1 December 2026 is a Tuesday.
        ("12-01T12", 1, {}, [("12-01", None)]),
        ("12-01T01", 1, {}, [("11-30", None)]),
        ("11-29T12", 1, {}, [("11-27", None)]),
        ("11-30T01", 1, {}, [("11-27", None)]),
        ("12-01T12", 4, {}, [("12-01", None), ("11-28", "11-30")]),
        ("12-01T12", 5, {}, [("12-01", None), ("11-30", "11-30"), ("11-27", "11-29")]),
        ("12-01T12", 9, {"since": "2026-11-30", "until": "2027"}, [("12-01", None), ("11-30", "11-30")]),
        (
            "12-01T12",
            1,
            {"until": "2026-11-19"},
            [("11-23", "11-23"), ("11-20", "11-22"), ("11-19", "11-19")],
        ),
    ],
)
def test_harvests_the_newest_day_first_and_spends_no_request_on_a_weekend(now, days, window, spans):
    query = make_query("agents", now=datetime.fromisoformat(f"2026-{now}").replace(tzinfo=UTC), **window)
    run = replay(harvester(days=days), query, [error("noRecordsMatch")] * 3)
    sent = [(asked(each)["from"], asked(each).get("until")) for each in run.requests]
    assert sent == [(f"2026-{start}", end and f"2026-{end}") for start, end in spans]
    assert (run.hits, run.failure, run.delivery.truncated) == ([], None, False)


def test_follows_tokens_and_ranks_all_pages_together():
    first = page(
        record("2611.00001", "Storage"), record("2611.00002", "A long survey of RAG"), token="a&amp;b"
    )
    run = replay(harvester(set="cs"), "RAG", [first, page(record("2611.00003", "RAG for RAG"))])
    assert asked(run.requests[0])["set"] == "cs"
    assert asked(run.requests[1]) == {"verb": "ListRecords", "resumptionToken": "a&b"}
    assert [hit.ids["arxiv"] for hit in run.hits] == ["2611.00003", "2611.00002"]
    assert not run.delivery.truncated


@pytest.mark.parametrize(("token", "days", "unfinished"), [("more", 1, "2026-12-01"), ("", 2, "2026-11-30")])
def test_says_where_it_stopped_short(token, days, unfinished):
    run = replay(
        harvester(days=days, max_pages=1), "agents", [page(record("2611.00001", "Agents"), token=token)]
    )
    assert (len(run.hits), run.delivery.truncated) == (1, True)
    assert unfinished in run.delivery.notes[0]


def test_no_text_lists_the_newest_and_skips_deleted_records():
    deleted = (
        '<record><header status="deleted"><identifier>oai:arXiv.org:2611.00009</identifier></header></record>'
    )
    body = page(record("1701.00001", "Old", "2017-01-01"), deleted, record("2611.00002", "New"))
    assert [hit.title for hit in replay(harvester(), "", [body]).hits] == ["New", "Old"]


def test_expansions_share_the_harvest():
    body = page(record("2611.00001", "Agents"), record("2611.00002", "Tools"), record("2611.00003", "Stars"))
    run = replay(harvester(), make_query("agents", expansions=["tools"]), [body])
    assert {hit.title for hit in run.hits} == {"Agents", "Tools"}


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (error("badArgument"), "invalid_request"),
        (error("badResumptionToken"), "unavailable"),
        (envelope(""), "invalid_response"),
        ("Rate exceeded.", "rate_limited"),
    ],
)
def test_a_failure_with_status_200_keeps_the_pages_before_it(reply, kind):
    run = replay(harvester(), "agents", [page(record("2611.00001", "Agents"), token="more"), reply])
    assert (run.failure.kind, run.failure.transient, len(run.hits)) == (kind, False, 1)


def test_looks_up_an_arxiv_id():
    run = replay(
        harvester(), "1701.00001v2", [envelope(f"<GetRecord>{record('1701.00001', 'Old')}</GetRecord>")]
    )
    assert asked(run.requests[0])["identifier"] == "oai:arXiv.org:1701.00001"
    assert [hit.title for hit in run.hits] == ["Old"]
    missing = replay(harvester(), "1701.99999", [error("idDoesNotExist")])
    assert (missing.hits, missing.failure) == ([], None)


def test_a_category_in_place_of_a_set_is_explained():
    with pytest.raises(msgspec.ValidationError, match="cs:cs:AI"):
        harvester(set="cs.AI")


def test_a_default_search_succeeds_at_arxivs_pace(cli, server):
    endpoint = server.route("/oai", page(token="more"), page(record("2611.00001", "Agents")))
    report = cli.report(
        "agents", "--sources", "arxiv_oai", config={"sources": {"arxiv_oai": {"endpoint": endpoint}}}
    )
    assert (report["status"], len(report["results"])) == ("ok", 1)
    first, second = server.requests
    assert second.at - first.at > 2.5


def test_one_harvest_serves_the_next_search(cli, server):
    endpoint = server.route("/oai", page(record("2611.00001", "Agents"), record("2611.00002", "Tools")))
    found = [cli.ask("arxiv_oai", endpoint, text)[0][0]["title"] for text in ("agents", "tools")]
    assert (found, len(server.requests)) == (["Agents", "Tools"], 1)


@pytest.mark.shared
@pytest.mark.parametrize(
    ("file", "text", "count", "published"),
    [
        ("listrecords_oai_dc_2015_first100.xml", "", 100, None),
        ("listrecords_oai_dc_2015_first100.xml", '"irrationality measure"', 1, "2007-09-13"),
        ("getrecord_oai_dc.xml", "1706.03762", 1, "2017-06-12"),
        ("getrecord_oai_dc_with_doi.xml", "1207.7214", 1, "2012-07-31"),
    ],
)
def test_recorded_bodies(cli, server, file, text, count, published):
    endpoint = server.route("/oai", Reply(RECORDED / "arxiv_oai" / file))
    results, outcome = cli.ask("arxiv_oai", endpoint, text, "--limit", 100)
    assert (outcome["status"], outcome["count"], len(results)) == ("ok", count, count)
    assert all(
        work["ids"]["arxiv"] in work["url"] and work["authors"] and work["snippet"] for work in results
    )
    assert published in (None, results[0]["published"])
