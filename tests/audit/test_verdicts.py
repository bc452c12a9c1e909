import csv
import json

import pytest
import rispy
from pybtex.database import parse_string

from support.reference_lists import CATALOGUE, DOUBTED, KELP, RETRACTED, URCHINS, Crossref, styled
from support.server import Reply, closed_port_url
from support.upstreams import loopback_config

UNLINKED = {**KELP, "doi": None}
INVENTED = {**UNLINKED, "title": "Kelp farming lowers the price of abalone", "pages": "901-909"}
PREPRINT = {
    **URCHINS,
    **dict.fromkeys(("venue", "volume", "pages")),
    "doi": "10.1101/2019.01.01.123456",
    "crossref": {"type": "posted-content", "subtype": "preprint"},
}
BIBTEX = """@article{kelp, title = {{Kelp} forests recover where sea otters return}, year = 2019,
  author = {M{\\"u}ller, A. and others}, mine = {keep}}
@article{stones, title = {Otters sharpen stones before cracking clams}, author = {Zoe Zeta},
  journal = {J Mar Notes}}
@article{other, title = {Urchin barrens spread in a warming ocean}, author = {Nu, N.}}
"""


@pytest.fixture(params=[None, "apa", "vancouver", "ieee"])
def check(request, connect, config):
    def run(record):
        [checked] = (
            connect(config).audit([styled(record, request.param) if request.param else record]).references
        )
        return checked

    return run


def test_differences_of_style_are_confirmed(check):
    for changes in (
        {},
        {"doi": "https://doi.org/10.5555/KELP.1"},
        {"doi": None, "title": KELP["title"].upper(), "venue": "J. Mar. Notes", "pages": "141-9"},
        {"doi": None, "authors": ["Muller A", "van der Berg B"], "volume": None, "pages": None},
    ):
        checked = check({**KELP, **changes})
        assert (checked.verdict, checked.work.ids["doi"], checked.notes) == ("confirmed", KELP["doi"], [])


def test_a_wrong_field_is_named(check):
    for base in (KELP, UNLINKED):
        for field, value in {
            "authors": URCHINS["authors"],
            "year": 2015,
            "volume": "31",
            "pages": "701-709",
            "doi": "10.5555/made-up",
        }.items():
            checked = check({**base, field: value})
            assert (checked.verdict, list(checked.differences)) == ("differs", [field])
    assert list(check({**KELP, "authors": ["Müller, Ann", "Nu, Ned"]}).differences) == ["authors"]
    assert check({**KELP, "doi": "10.55/kelp"}).differences["doi"].note == "it is not a DOI"


def test_a_doi_of_another_paper_is_named_with_its_owner(check):
    for record, own in ((KELP, KELP["doi"]), (INVENTED, None)):
        checked = check({**record, "doi": URCHINS["doi"]})
        difference = checked.differences["doi"]
        assert (checked.verdict, difference.cited, difference.found) == ("differs", URCHINS["doi"], own)
        assert URCHINS["title"] in difference.note


def test_the_best_of_a_searchs_results_is_not_taken_for_the_work(check):
    checked = check(INVENTED)
    assert (checked.verdict, checked.work, checked.looked) == ("not_found", None, ["crossref"])


def test_notices_are_reported(check):
    assert check(RETRACTED).verdict == check({**RETRACTED, "doi": None}).verdict == "retracted"
    doubted = check(DOUBTED)
    assert (doubted.verdict, doubted.notes) == (
        "confirmed",
        ["it has an expression of concern (doi:10.5555/notice)"],
    )


def test_a_reference_without_a_title_is_found_by_its_pages(connect, config):
    texts = [f"D. Delta and E. Eta, J. Mar. Notes 12, {page} (2019)." for page in (241, 777)]
    assert [each.verdict for each in connect(config).audit(texts).references] == ["confirmed", "not_found"]


def test_a_short_or_annotated_reference_is_judged_by_what_it_says(connect, config):
    link = f"https://doi.org/{URCHINS['doi']}"
    verdicts = {
        f"[Delta et al., 2019]({link})": "confirmed",
        f"[Nu et al., 2019]({link})": "differs",
        f"Delta & Eta (2009) {link}": "differs",
        f"Delta D, Eta E (2019) J Mar Notes 12:241. {link}": "confirmed",
        "D. Delta and E. Eta, Science 12, 241 (2019).": "differs",
        f"[{URCHINS['title']}]({link}) - Shows how they have spread since 1990.": "confirmed",
        f"Delta, D. (2019). {URCHINS['title']}. JMN.": "confirmed",
        f"Delta, D. (2019). {URCHINS['title']}. Nature. {link}": "differs",
        f"Delta, D. {URCHINS['title']}. March 2019. [Read More]({link})": "confirmed",
        f"“{URCHINS['title']}” by Dee Delta and Ed Eta, published in J Mar Notes (2019)": "confirmed",
        f"**{URCHINS['title']}** - published in 2019 by Smith et al.": "differs",
        f"**{URCHINS['title']}** (Delta, 2019)": "confirmed",
        f"**{URCHINS['title']}** (Smith, 2019)": "differs",
    }
    checked = connect(config).audit(list(verdicts)).references
    assert {each.text: each.verdict for each in checked} == verdicts


def test_an_invented_title_does_not_pass_for_a_real_one_of_its_authors(server, connect, config):
    server.route("*", Crossref([{**KELP, "title": "Kelp forests"}, PREPRINT]))
    texts = [
        "Müller, A. (2019). Kelp forests: a survey of methods for counting abalone from the air.",
        "Müller, A. (2019). Quantum chemistry of deep cold water: Kelp forests.",
        f"Delta, D., & Eta, E. (2019). Quantum methods for baking bread. doi:{PREPRINT['doi']}",
    ]
    assert "confirmed" not in [each.verdict for each in connect(config).audit(texts).references]


def test_authors_added_to_a_whole_list_are_a_difference(server, check):
    team = [f"{name}, Ann" for name in ("Alpha", "Beta", "Gamma", "Delta", "Kappa")]
    server.route("*", Crossref([{**KELP, "authors": team}]))
    assert list(check({**KELP, "authors": [*team, "Nu, Ned"]}).differences) == ["authors"]


def test_a_preprint_that_became_an_article_may_be_cited_by_its_own_year(server, connect, config):
    relation = {"relation": {"has-preprint": [{"id-type": "doi", "id": PREPRINT["doi"]}]}}
    server.route("*", Crossref([PREPRINT, {**URCHINS, "year": 2022, "crossref": relation}]))
    texts = [f"Delta, D., & Eta, E. ({year}). {URCHINS['title']}." for year in (2019, 2022, 2015)]
    verdicts = [each.verdict for each in connect(config).audit(texts).references]
    assert verdicts == ["confirmed", "confirmed", "differs"]


def test_a_mistyped_title_still_leads_to_its_work(connect, config):
    text = "Delta, D., & Eta, E. (2019). Urchin barrens spread in a warning ocean."
    [checked] = connect(config).audit([text]).references
    assert (list(checked.differences), checked.work.ids["doi"]) == (["title"], URCHINS["doi"])


def test_output_keeps_all_of_a_document(cli, server, config, tmp_path):
    server.route("*", Crossref([KELP, RETRACTED, PREPRINT]))
    kelp, stones, article = (styled({**each, "doi": None}, "apa") for each in (KELP, RETRACTED, URCHINS))
    wrapped = kelp.replace(" Journal", "\n   Journal")
    document = "# Otters\n\nSee [1].\n\n## References\n\n1. {}\n2. {} {}\n\n## Data\n\nNone.\n"
    (tmp_path / "paper.md").write_text(document.format(wrapped, stones, article))
    cli("audit", tmp_path / "paper.md", "-o", tmp_path / "out.md", config=config)
    assert (tmp_path / "out.md").read_text() == document.format(
        f"{wrapped} https://doi.org/{KELP['doi']}",
        f"{stones} https://doi.org/{RETRACTED['doi']} [Retracted]",
        article,  # It does not get its preprint's DOI.
    )


def test_with_every_source_down_each_reference_is_unchecked(connect):
    references = [KELP, UNLINKED, INVENTED, "arXiv:2401.00001", styled(RETRACTED, "apa")]
    audit = connect(loopback_config(closed_port_url())).audit(references)
    assert {each.verdict for each in audit.references} == {"unchecked"}
    assert all(each.failed and not each.looked for each in audit.references)
    assert all(outcome.error for outcome in audit.outcomes)


def test_a_source_that_fails_leaves_unchecked_only_what_the_others_lack(server, connect):
    server.route("*", Crossref(CATALOGUE))
    server.route("/openalex", Reply(status=503))
    audit = connect(loopback_config(server.url)).audit([UNLINKED, INVENTED], sources=["openalex", "crossref"])
    assert [(each.verdict, each.failed) for each in audit.references] == [
        ("confirmed", ["openalex"]),
        ("unchecked", ["openalex"]),
    ]


def test_a_work_that_crossref_lacks_is_found_by_its_title_elsewhere(server, connect):
    work = {
        "id": "https://openalex.org/W1",
        "title": "Why NOT otters: (a) -review",
        "publication_date": "2019-01-01",
    }
    server.route("*", Crossref(CATALOGUE))
    server.route("/openalex", Reply({"meta": {"count": 1}, "results": [work]}))
    audit = connect(loopback_config(server.url)).audit([f"Nu, N. (2019). {work['title']}."])
    assert [(each.verdict, each.looked) for each in audit.references] == [
        ("confirmed", ["crossref", "openalex"])
    ]


def test_a_preprint_elsewhere_does_not_excuse_a_wrong_field(server, connect):
    preprint = {
        "id": "https://openalex.org/W1",
        "title": URCHINS["title"],
        "type": "preprint",
        "publication_date": "2018-01-01",
    }
    server.route("*", Crossref(CATALOGUE))
    server.route("/openalex", Reply({"meta": {"count": 1}, "results": [preprint]}))
    cited = {**URCHINS, "doi": None, "volume": "31"}
    client = connect(loopback_config(server.url))
    [checked] = client.audit([cited], sources=["crossref", "openalex"]).references
    assert (list(checked.differences), checked.looked) == (["volume"], ["crossref", "openalex"])
    [checked] = client.audit([cited], sources=["openalex", "crossref"]).references
    assert list(checked.differences) == ["volume"]


def test_the_command_passes_only_a_list_that_is_all_confirmed(cli, config, tmp_path):
    listed = tmp_path / "refs.md"
    listed.write_text(f"- {styled(KELP, 'apa')}\n- {styled(DOUBTED, 'ieee')}\n")
    passed = cli("audit", listed, config=config)
    assert (passed.returncode, passed.stdout.splitlines()[-1]) == (0, "2 references: 2 confirmed.")
    assert "expression of concern" in passed.stdout

    listed.write_text(f"{styled(UNLINKED, 'apa')}\n{styled(INVENTED, 'apa')} \x1b[2J\n")
    failed = cli("audit", listed, "--output", tmp_path / "out.md", config=config)
    assert failed.returncode == 1
    assert "refs.md:2: not_found" in failed.stdout
    assert "no record of it in crossref" in failed.stdout
    assert "\x1b" not in failed.stdout
    assert (
        (tmp_path / "out.md")
        .read_text()
        .startswith(f"{styled(UNLINKED, 'apa')} https://doi.org/{KELP['doi']}\n")
    )

    cli("audit", listed, "--output", tmp_path / "out.ris", config=config)
    found, missing = rispy.loads((tmp_path / "out.ris").read_text())
    assert (found["doi"], missing["title"]) == (KELP["doi"], INVENTED["title"])


def test_output_fills_in_what_is_missing_and_changes_nothing(cli, config, tmp_path):
    (tmp_path / "refs.bib").write_text(BIBTEX)
    done = cli("audit", tmp_path / "refs.bib", "-f", "json", "-o", tmp_path / "out.bib", config=config)
    verdicts = [each["verdict"] for each in json.loads(done.stdout)["references"]]
    assert (done.returncode, verdicts) == (1, ["confirmed", "retracted", "differs"])
    kelp, stones, other = (
        each.fields for each in parse_string((tmp_path / "out.bib").read_text(), "bibtex").entries.values()
    )
    assert (kelp["doi"], kelp["volume"], kelp["mine"], kelp["title"][:6]) == (
        KELP["doi"],
        "12",
        "keep",
        "{Kelp}",
    )
    assert (stones["journal"], stones["year"], stones["note"]) == ("J Mar Notes", "2019", "Retracted")
    assert list(other) == ["title"]


def test_a_tables_empty_cells_are_filled(cli, config, tmp_path):
    (tmp_path / "refs.csv").write_text(f"Title,Year,DOI,Mine\n{KELP['title']},,,x\n")
    cli("audit", tmp_path / "refs.csv", "-o", tmp_path / "out.csv", config=config)
    [row] = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert (row["Year"], row["DOI"], row["Mine"]) == ("2019", KELP["doi"], "x")


def test_an_entry_that_cannot_be_read_does_not_pass(cli, config, tmp_path):
    (tmp_path / "refs.bib").write_text(
        "@article{broken, title = {Open\n\n" + BIBTEX.partition("@article{stones")[0]
    )
    done = cli("audit", tmp_path / "refs.bib", "-f", "json", config=config)
    assert (done.returncode, [each["verdict"] for each in json.loads(done.stdout)["references"]]) == (
        1,
        ["unchecked", "confirmed"],
    )
    refused = cli("audit", tmp_path / "refs.bib", "-o", tmp_path / "out.bib", config=config)
    assert (refused.returncode, "would lose this entry" in refused.stderr) == (2, True)
