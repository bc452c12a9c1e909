"""The forms that exporters vary between. Each sample is written here in the exporter's manner."""

import json
import sys
from importlib import import_module

import pytest

from sourcefold.bibliography.files import format_of, load, records_in
from sourcefold.bibliography.meaning import as_hit
from sourcefold.bibliography.records import hit_from_record
from support.dedupe import dedupe, lines, rows
from support.shared import CORPORA, ROOT

TITLE = "Otters and the return of kelp"
CITED = {
    "title": TITLE,
    "author": ["Author", "McWriter"],
    "container-title": "Kelp Studies",
    "year": 2021,
    "DOI": "10.5555/k1",
}
PLACE = {"volume": "7", "issue": "2", "page": "31-39"}
RIS = f"TY  - JOUR\nT1  - {TITLE}\nA1  - Author, A\nA1  - McWriter, B\nJF  - Kelp Studies\nY1  - 2021//\n"
EMBASE_SOURCE = "Kelp Studies (2021) 7:2 (31-39). Date of Publication: 1 Mar 2021"
FORMS = {
    "Cochrane": (
        "CENTRAL ID,Author(s),Title,Source,Year,Volume,Issue,Pages,PubMed ID,DOI\n"
        f'CN-1,"Author, &#193;; McWriter, B",{TITLE},Kelp Studies,2021,7,2,31‐39,PUBMED 123,10.5555/k1\n',
        PLACE | {"PMID": "123"},
    ),
    "Cochrane's RIS": (
        f"Record #1 of 1\nProvider: Wiley\n\n{RIS}C3  - PUBMED 123,EMBASE 9\nDO  - 10.5555/k1\nER  - \n",
        {"PMID": "123"},
    ),
    "Embase": (
        "Title,Author Names,Source,Open URL Link\n"
        f'{TITLE},"Author A., McWriter B.C.",{EMBASE_SOURCE},http://a.example/?id=doi:10.5555%2Fk1&a=b\n',
        PLACE,
    ),
    "Embase with a volume column": (
        "Title,Author Names,Source,Volume,DOI\n"
        f'{TITLE},"Author A., McWriter B.",{EMBASE_SOURCE},7,10.5555/k1\n',
        PLACE,
    ),
    "Embase by rows": (
        f'"TITLE","{TITLE}"\n"AUTHOR NAMES","Author A.","McWriter B."\n"SOURCE","{EMBASE_SOURCE}"\n'
        '"DOI","10.5555/k1"\n\n',
        PLACE,
    ),
    "PubMed": (
        "PMID,Title,Authors,Citation,DOI\n"
        f'123,{TITLE},"Author A, McWriter BCD.",Kelp Studies. 2021 Mar;7(2):31-39.,10.5555/k1\n',
        PLACE,
    ),
    "PubMed, with a group": (
        "Title,Authors,Journal/Book,Publication Year,DOI\n"
        f'{TITLE},"Author A, McWriter BC; Kelp Group.",Kelp Studies,2021,10.5555/k1\n',
        {"author": ["Author", "McWriter", "Kelp Group"]},
    ),
    "EBSCO": (
        "Article Title,Author,Journal Title,Publication Date,Volume,DOI\n"
        f'{TITLE},"Author, Ada; McWriter, Bo",Kelp Studies,="Jun2021",="7",10.5555/k1\n',
        {"volume": "7"},
    ),
    "EBSCO's RIS": (f"{RIS}L3  - 10.5555/k1\nER  - \n", {}),
    "Ovid": (
        f"1. \n{RIS}SP  - No\nEP  - Specified\nL1  - https://dx.doi.org/10.5555/k1\nER  -\n"
        "NL  - Kelp Stud\n\nLink to the Ovid Full Text or citation: http://a.example/1\n",
        {"page": None},
    ),
    "PsycNet": (
        RIS.replace("\n", "\nPMID  - 123\n", 1) + "M3  - doi:10.5555/k1\nER  -\n",
        {"PMID": "123", "type": "article-journal"},
    ),
    "ProQuest": (RIS.replace("Author, A", "Author, Ada, MD, MPH") + "DO  - 10.5555/k1\nER\n", {}),
    "RIS with its type last": (
        RIS.removeprefix("TY  - JOUR\n") + "DO  - 10.5555/k1\nTY  - JOUR\nER  - \n",
        {},
    ),
    "TRID": (f"{RIS}SP  - pp 31-39\nDO  - https://doi.org/10.5555/k1\nER  - \n", {"page": "31-39"}),
    "OpenAlex": (
        "display_name,authorships.author.display_name,primary_location.source.display_name,publication_year,"
        "doi,ids.pmid,biblio.volume,biblio.first_page,biblio.last_page,type\n"
        f"{TITLE},Ada Author|Bo McWriter,Kelp Studies,2021,https://doi.org/10.5555/k1,"
        "https://pubmed.ncbi.nlm.nih.gov/123,7,e5,e5,dissertation\n",
        {"PMID": "123", "volume": "7", "page": "e5", "type": "thesis"},
    ),
    "Publish or Perish": (
        "Cites,Authors,Title,Year,Source,Publisher,DOI\n"
        f'3,"MA Author, B McWriter, ...",{TITLE},2021,Kelp Studies,Sea Press,10.5555/k1\n',
        {},
    ),
    "Springer": (
        "Item Title,Publication Title,Item DOI,Authors,Publication Year,Content Type\n"
        f"{TITLE},Kelp Studies,10.5555/k1,Prof. Dr. JoAnn B. AuthorDr. Bo McWriter,2021,Chapter\n",
        {"type": "chapter"},
    ),
    "ERIC": (
        f"OWN - ERIC\nTI  - {TITLE}\nAU  - Author, Ada\nAU  - McWriter, Bo\nJT  - Kelp Studies\n"
        "AID - http://dx.doi.org/10.5555/k1\nDP  - 2021\nISSN - ISSN-1234-5678\nLID - http://a.example/1\n",
        {"URL": "http://a.example/1"},
    ),
    "AIS": (
        f"%T {TITLE}\n%A Author, Ada\n%A McWriter, Bo\n%B Kelp Studies\n%D 2021\n%R 10.5555/k1\n"
        "%X One.\n\nTwo.\n",
        {"abstract": "One. Two."},
    ),
    "RefWorks": (
        f"RT Journal Article\nA1 Author,Ada;McWriter,Bo\nT1 {TITLE}\nJF Kelp Studies\nYR 2021\nVO 7\nIS 2\n"
        "SP 31\nOP 39\nDO 10.5555/k1\n",
        PLACE,
    ),
    "Web of Science, early access": (
        f"PT J\nAU Author, A\n   McWriter, B\nTI {TITLE}\nSO Kelp Studies\nDI 10.5555/k1\nEA JAN 2021\nER\n",
        {},
    ),
    "IEEE's BibTeX": (
        f"@ARTICLE{{123,\n  author={{Author, Ada and McWriter, Bo}},\n  journal={{Kelp Studies}}, \n"
        f"  title={{{TITLE}}}, \n  year={{2021}},\n  number={{}},\n  doi={{10.5555/k1}}}}",
        {},
    ),
}


def cited(item):
    names = [name.get("family") or name["literal"] for name in item.get("author", ())]
    return item | {"author": names, "year": item["issued"]["date-parts"][0][0]}


@pytest.mark.parametrize("form", FORMS)
def test_an_exporters_form_is_read_and_two_records_are_told_apart(form, saved):
    text, more = FORMS[form]
    other = text.replace(TITLE, "Urchin barrens of the north").replace("k1", "k2").replace("123", "456")
    done = dedupe(saved(text + "\n" * (form == "AIS") + other), "--format", "csl")
    first, second = map(cited, json.loads(done.stdout))
    expected = CITED | more
    assert {name: first.get(name) for name in expected} == expected
    assert (second["title"], second["author"]) == ("Urchin barrens of the north", expected["author"])
    assert done.stderr == "records: 2; works: 2; duplicates merged: 0\n"


@pytest.mark.parametrize(
    ("source", "parts"),
    [
        ("Kelp (Oslo) (2021) 7 (31-39). Date of Publication: 2021", ["Kelp (Oslo)", "7", None, "31-39"]),
        ("Kelp (2021) 7:2 Article Number: e5. Date of Publication: 2021", ["Kelp", "7", "2", None]),
        ("Kelp (2021) 7 Supplement 1 (S3). Date of Publication: 2021", ["Kelp", "7", None, "S3"]),
        ("Kelp (2021) 7:2 SUPPL. 1 (S3). Date of Publication: 2021", ["Kelp", "7", "2", "S3"]),
        ("Kelp (2021). Date of Publication: 2021", ["Kelp", None, None, None]),
        ("Kelp. Date of Publication: 3 May 2021", ["Kelp", None, None, None]),
    ],
)
def test_embases_source(source, parts, saved):
    (record,) = lines(dedupe(saved(f"Title,Source\nOtters,{source}\n"), "--format", "jsonl").stdout)
    assert [record.get(name) for name in ("year", "venue", "volume", "issue", "pages")] == [2021, *parts]


@pytest.mark.parametrize("heading", ["Volume", "Decision"])
def test_a_source_that_is_a_database_is_the_users_own(heading, saved):
    sheet = saved(f"Title,DOI,{heading},Source\n{TITLE},10.5555/a,7,PubMed\n{TITLE},10.5555/a,7,Scopus\n")
    assert rows(dedupe(sheet).stdout)[0]["Source"] == "PubMed; Scopus"
    assert "container-title" not in dedupe(sheet, "--format", "csl").stdout


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("Anh LeMinh Tran", ["Le", "Tran"]),
        ("Ann DeWittJiří ČechÉva MacKay", ["DeWitt", "Čech", "MacKay"]),
        ("Ann Alpha Jr.Bo O’Beta", ["Alpha", "O’Beta"]),
        ("Grupo de trabajo de algas", ["Grupo de trabajo de algas"]),
    ],
)
def test_names_that_run_together(cell, names, saved):
    table = f"Item Title,Item DOI,Publication Year,Authors\nOtters,10.5555/a,2021,{cell}\n"
    assert cited(json.loads(dedupe(saved(table), "--format", "csl").stdout)[0])["author"] == names


def test_endnotes_xml_keeps_scripts_unknown_fields_and_types_and_resolves_no_entity(saved):
    secret = saved("hidden", "secret.txt")
    text = f"""<!DOCTYPE xml [<!ENTITY e SYSTEM "{secret.as_uri()}">]><xml><records><record>
    <ref-type name="Patent">25</ref-type><titles><title><style>CO</style><style face="subscript">2</style>
    <style>in\x0b kelp&#xB;</style></title></titles>
    <reviewed-item>Mine &e;</reviewed-item></record></records></xml>"""
    written = dedupe(saved(text)).stdout
    assert "TI  - CO₂ in kelp\n" in written
    assert "N1  - type: Patent\nN1  - reviewed-item: Mine\n" in written
    assert "hidden" not in written


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("DOI,Name,Who\n10.5555/a,Otters,Ada\n", "no titles or authors"),
        ("Title,Who\nOtters,Ada\n", "no authors"),
    ],
)
def test_a_file_without_titles_or_authors_says_so(table, said, saved):
    assert f"refs.txt: {said} were found" in dedupe(saved(table)).stderr


@pytest.mark.parametrize("runs", [1, 2])
def test_a_watchs_json_is_read_back(runs, saved):
    from sourcefold.model import Author, Work
    from sourcefold.watch.model import Digest, Item, WatchDigest

    work = Work(
        id="w1", kind="paper", title=TITLE, url="", authors=(Author("A B"),), ids={"doi": "10.5555/a"}
    )
    item = Item(event="new", work=work, id="i", found_at="")
    watch = WatchDigest(name="n", query="q", status="ok", items=[item], waiting=0, gaps=[], outcomes=[])
    done = dedupe(saved((Digest(watches=[watch], checked_at="").to_json() + "\n") * runs), "--format", "csl")
    assert [(each["title"], each["DOI"]) for each in json.loads(done.stdout)] == [(TITLE, "10.5555/a")]
    assert done.stderr.startswith(f"records: {runs}; works: 1")


def assert_hits_are_the_librarys(paths):
    for path in map(str, paths):
        text = load(path)
        entries = list(records_in(text, path, format_of(text, path), lambda _: None))
        assert [as_hit(each.record) for each in entries] == [hit_from_record(each.record) for each in entries]


def test_the_command_matches_the_same_hits_as_the_library():
    assert_hits_are_the_librarys((ROOT / "tests/bibliography/exports").iterdir())


@pytest.mark.shared
def test_real_exports(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    scores = import_module("exports").scores()
    del sys.modules["exports"], sys.modules["dedup"]
    assert [name for name, score in scores.items() if not score.works_are_right] == []
    wrong = [fault for score in scores.values() for fault in score.wrong]
    assert len(wrong) <= 0.005 * sum(score.fields for score in scores.values()), wrong
    assert_hits_are_the_librarys(CORPORA / "exports" / name for name in scores)
