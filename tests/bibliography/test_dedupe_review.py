"""Review files, libraries, origins and the account."""

import csv
import io
import json

import pytest

from sourcefold.bibliography import job, mappings
from sourcefold.model import UsageError
from support.dedupe import dedupe, lines, rows

AUTHORS = ["Ørsted, Ada", "Writer, Bo"]
OTTERS = {"title": "=Sea otters and the return of kelp in northern bays", "authors": AUTHORS, "venue": "Kelp"}
EARLY = OTTERS | {"year": 2015, "volume": "3", "pages": "3-10"}
LATE = OTTERS | {"year": 2016, "volume": "4", "pages": "71-80"}
URCHINS = {"title": "Urchin barrens along a warming coast", "authors": ["Scribe, Cy"], "doi": "10.5555/u"}
RIVERS = {"title": "Sediment in rivers after floods", "authors": ["Other, Di"], "doi": "10.5555/r"}


@pytest.fixture
def listed(saved):
    return lambda name, *records: saved("".join(json.dumps(each) + "\n" for each in records), name)


@pytest.fixture
def review(listed, tmp_path):
    dedupe(listed("a.jsonl", EARLY, URCHINS, LATE), "--review", tmp_path / "review.csv")
    return tmp_path / "review.csv"


def resave(path, table, encoding="utf-8", **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, table[0], **dialect)
    writer.writeheader()
    writer.writerows(table)
    path.write_bytes(text.getvalue().encode(encoding, "replace"))


def decide(path, decision, **options):
    (row,) = rows(path.read_text("utf-8-sig"))
    resave(path, [row | {"decision": decision}], **options)


def test_a_doubtful_pair_is_written_with_evidence_that_a_spreadsheet_leaves_alone(review):
    assert review.read_bytes().startswith(b"\xef\xbb\xbf")
    (row,) = rows(review.read_text("utf-8-sig"))
    assert (row["decision"], row["title_1"]) == ("", "'" + OTTERS["title"])
    assert "title" in row["agrees"] and row["differs"]
    assert {row["citation_1"], row["citation_2"]} == {"vol. 3, p. 3-10", "vol. 4, p. 71-80"}


@pytest.mark.parametrize(
    "options",
    [{}, {"encoding": "cp1252", "delimiter": ";"}, {"encoding": "utf-16", "delimiter": "\t"}],
    ids=str,
)
@pytest.mark.parametrize(("decision", "works"), [("Same ", 2), ("YES", 2), ("different", 3), ("No.", 3)])
def test_a_decision_outlasts_a_spreadsheet_and_rearranged_inputs(review, listed, options, decision, works):
    decide(review, decision, **options)
    before = review.read_bytes()
    done = dedupe(listed("x.jsonl", LATE, LATE), listed("y.jsonl", URCHINS, EARLY), "--review", review)
    assert len(lines(done.stdout)) == works
    assert "pairs to decide: 0; decisions applied: 1\n" in done.stderr
    assert review.read_bytes() == before


def test_a_decision_outlasts_another_format(review, saved, tmp_path):
    decide(review, "same")
    converted = saved(dedupe(tmp_path / "a.jsonl", "--format", "ris").stdout, "a.ris")
    assert "works: 2;" in dedupe(converted, "--review", review).stderr


def test_new_pairs_are_added_below_whatever_a_person_typed(review, listed):
    (row,) = rows(review.read_text("utf-8-sig"))
    resave(
        review,
        [{"Notes": "Ask Zoë", **dict(reversed(row.items())), "decision": "same"}],
        "cp1252",
        delimiter=";",
    )
    before = review.read_bytes()
    others = [
        each | {"title": "Wolves and the return of willows to mountain streams"} for each in (EARLY, LATE)
    ]
    for _ in range(2):
        done = dedupe(listed("b.jsonl", *others), "--review", review)
    assert review.read_bytes().startswith(before)
    old, new = rows(review.read_text("cp1252"), ";")
    assert (old["Notes"], new["title_1"], new["decision"]) == ("Ask Zoë", others[0]["title"], "")
    assert "decisions on records that are not in these files: 1" in done.stderr


def test_a_decision_saved_during_a_run_is_kept(review, listed, monkeypatch):
    match = job.Deduplication.match
    monkeypatch.setattr(job.Deduplication, "match", lambda *given: (match(*given), decide(review, "same")))
    others = [
        each | {"title": "Wolves and the return of willows to mountain streams"} for each in (EARLY, LATE)
    ]
    dedupe(listed("b.jsonl", *others), "--review", review)
    assert [row["decision"] for row in rows(review.read_text("utf-8-sig"))] == ["same", ""]


def test_ids_from_the_groups_can_undo_a_merge(listed, saved):
    path = listed("a.jsonl", URCHINS, RIVERS, URCHINS | {"year": 2020})
    (group,) = json.loads(dedupe(path, "--groups", "--format", "json").stdout)
    first, second = group["records"]
    assert {first["place"], second["place"]} == {f"{path}:1", f"{path}:3"}
    assert (first["reason"], second["file"]) == (None, str(path))
    assert "doi" in second["reason"].lower()
    review = saved(f"decision,id_1,id_2\ndifferent,{first['id']},{second['id']}\n", "review.csv")
    assert len(lines(dedupe(path, "--review", review).stdout)) == 3


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ([{"decision": "smae"}], "review.csv:2: the decision is 'smae'"),
        ([{"decision": "✓"}], "review.csv:2: the decision is '✓'"),
        ([{"decision": "same", "id_2": ""}], "review.csv:2: .*id_2"),
        ([{"decision": "same"}, {"decision": "no"}], "review.csv:3: .*other rows"),
    ],
)
def test_an_unclear_review_is_refused_and_nothing_is_written(review, changes, cause, tmp_path):
    (row,) = rows(review.read_text("utf-8-sig"))
    resave(review, [row | change for change in changes])
    before = review.read_bytes()
    with pytest.raises(UsageError, match=cause):
        dedupe(tmp_path / "a.jsonl", "--review", review, "-o", tmp_path / "out.ris")
    assert review.read_bytes() == before
    assert not (tmp_path / "out.ris").exists()


def test_an_open_quotation_mark_hides_no_decision(review, tmp_path):
    (row,) = rows(review.read_text("utf-8-sig"))
    ids = f"{row['id_1']},{row['id_2']}"
    review.write_text(f'decision,id_1,id_2,note\n,{ids},"ask\nsame,{ids},\n')
    with pytest.raises(UsageError, match=r"review.csv:2: a quotation mark"):
        dedupe(tmp_path / "a.jsonl", "--review", review)


def test_no_other_file_is_taken_for_a_review_or_replaced(listed, saved):
    path, other = listed("a.jsonl", EARLY, LATE), saved("Title\nMine\n", "mine.csv")
    with pytest.raises(UsageError, match="not a review file"):
        dedupe(path, "--review", other)
    for options, cause in [
        (["--review", other, "-o", other], "the same file"),
        (["--against", other, "--account", other], "one of the input files"),
    ]:
        refused = dedupe(path, *options)
        assert (refused.exit_code, cause in refused.stderr) == (2, True)
    assert other.read_text() == "Title\nMine\n"


def test_only_new_works_are_kept_and_the_account_adds_up(listed, saved, tmp_path):
    library = saved("@string{x={y}}\n@misc{u, doi={10.5555/u}}\n@misc{z, title={Zinc}}\n", "library.bib")
    first, second = listed("a.jsonl", URCHINS, RIVERS, RIVERS), listed("b.jsonl", EARLY, RIVERS)
    done = dedupe(first, second, "--against", library, "--origins", "--account", tmp_path / "account.json")
    assert [(each["title"], each["found_in"]) for each in lines(done.stdout)] == [
        (RIVERS["title"], [str(first), str(second)]),
        (EARLY["title"], [str(second)]),
    ]
    assert done.stderr.splitlines()[-4:] == [
        f"{first}: records: 3; works: 2; only here: 1",
        f"{second}: records: 2; works: 2; only here: 1",
        f"in both {first} and {second}: 1",
        "records: 5; works: 2; duplicates merged: 2; already in the library: 1",
    ]
    account = json.loads((tmp_path / "account.json").read_text())
    assert [account[name] for name in ("records", "duplicates", "already_known", "works")] == [5, 2, 1, 2]
    assert "@string" not in dedupe(first, "--against", library, "--format", "bibtex").stdout


@pytest.mark.parametrize("name", ["csv", "ris", "bibtex", "csl"])
def test_origins_reach_every_format(name, listed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = [listed(name, RIVERS).name for name in ("a.jsonl", "b.jsonl")]
    written = dedupe(*paths, "--origins", "--format", name).stdout
    assert all(text in written for text in ("found_in", *paths))


def test_a_record_that_could_not_be_read_is_a_shortfall(saved, tmp_path):
    done = dedupe(saved('{"title": "A"}\n{"title\n'), "--account", tmp_path / "account.md")
    assert done.exit_code == 1
    assert "refs.txt: 1 record could not be read" in (tmp_path / "account.md").read_text()


def test_a_doubt_about_the_library_is_asked_only_if_it_bears_on_a_new_work(listed, tmp_path):
    review = tmp_path / "review.csv"
    dedupe(listed("a.jsonl", RIVERS), "--against", listed("old.jsonl", EARLY, LATE), "--review", review)
    assert rows(review.read_text("utf-8-sig")) == []
    arguments = listed("a.jsonl", LATE), "--against", listed("old.jsonl", EARLY), "--review", review
    assert len(lines(dedupe(*arguments).stdout)) == 1
    decide(review, "same")
    assert dedupe(*arguments).stdout == ""


def test_the_library_has_the_same_options():
    records = [EARLY, URCHINS, LATE, RIVERS, RIVERS]
    assert mappings.dedupe(records, against=iter([URCHINS])) == [[0], [2], [3, 4]]
    (doubt,) = mappings.doubtful_pairs(records)
    decisions = [(doubt.first, doubt.second, True), (3, 4, False)]
    assert mappings.dedupe(records, decisions=decisions) == [[0, 2], [1], [3], [4]]
    assert mappings.doubtful_pairs(records, decisions=decisions) == []
    with pytest.raises(UsageError, match="two indexes and True or False"):
        mappings.dedupe(records, decisions=[(0, 2, "different")])
