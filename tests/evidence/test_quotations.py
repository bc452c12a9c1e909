import pytest
from hypothesis import given
from hypothesis import strategies as st

from sourcefold.evidence.quotations import check_answer
from sourcefold.model import UsageError
from support.evidence import PROSE, context, entries, work

HARBOUR = work(1, PROSE, aliases=("w00112233445",), ids={"doi": "10.1000/pier", "pmid": "123"})
TRIAL = work(2, "The drug was unsafe at 1.5 mg (p < 0.05). It didn’t reach inter-\nnational approval.")
CHINESE = work(3, snippet="研究人员发现，推测解码能够明显降低推理延迟。")
WORKS = [HARBOUR, TRIAL, CHINESE]
IDS = {"A": HARBOUR.id, "B": TRIAL.id, "C": CHINESE.id, "X": "w0123456789a"}
TRUE, FALSE = "the eastern pier needs new piles", "the eastern pier will be demolished"

QUOTING = [
    'Engineers said "{Q}" [{A}].',
    "Engineers said “{Q}.” [{A}]",
    "Engineers said ‘{Q}’ ({A}).",
    "Engineers said '{Q}' [{B}, {A}].",
    "Sie sagten „{Q}“ [{B}][{A}].",
    "Ils ont dit « {Q} » [{A}].",
    'According to [{A}], "{Q}".',
    'They found that "{Q}", which surprised Dr. Author [{A}].',
    'The pier is old [{A}]. Engineers said "{Q}".',
    'Engineers said "{Q}". That is costly [{A}].',
    '- **"{Q}"** [^{A}]\n- Another point [{B}]',
    '| "{Q}" | [{A}] |',
    '"{Q}" [w00112233445]',
    '"{Q}" [doi:10.1000/PIER]',
    '"{Q}" [PMID: 123]',
    '"{Q}" ([the report](https://example.org/reports/1))',
    '"{Q}" [{A}](https://example.org/elsewhere)',
    '"{Q}" [source: {A}, p. 4]',
    '"{Q} [{A}]."',
    '"{Q}"【{A}】',
    'A 5" pipe and "{Q}" [{A}].',
    '"Engineers reported … {Q}" [{A}]',
    '"[E]ngineers reported [...] {Q} [sic]..." [{A}]',
    "> {Q} [{A}]",
    "> Engineers reported that\n> {Q}\n> — The harbour authority [{A}]",
    "> {Q}\n\n— The harbour authority, [{A}]",
    "> {Q}\n\n[{A}]",
    "The report [{A}] says:\n\n> {Q}\n\n[{B}] is about something else.",
    'The report [{A}] says:\r\n\r\n> "{Q}," they said.',
]


def check(answer, quotation=""):
    return check_answer(answer.format(Q=quotation, **IDS), WORKS)


@pytest.mark.parametrize("answer", QUOTING)
def test_a_true_quotation_passes_and_an_invented_one_is_listed(answer):
    assert check(answer, TRUE) == []
    [problem] = check(answer, FALSE)
    assert problem.kind == "misquotation"
    assert FALSE in problem.quotation


@pytest.mark.parametrize(
    ("answer", "invented"),
    [
        *((form, IDS["X"]) for form in ("[{X}]", "({X})", "[{A}; {X}]", "[{A}][{X}]", "see {X}.", "`{X}`")),
        *((form, IDS["X"]) for form in ("[id: {X}]", "[^{X}]", "[{X}](https://a.example)", "[{X}] [{X}]")),
        ('"Some words that nobody wrote" [{X}]', IDS["X"]),
        (f"[{HARBOUR.id[:-1]}]", HARBOUR.id[:-1]),
        (f"[{HARBOUR.id[:-1]}z]", HARBOUR.id[:-1] + "z"),
        ("True[{X}].", IDS["X"]),
        ("[Author2020]", "Author2020"),
        ("[deadbeef]", "deadbeef"),
        ("[w3]", "w3"),
        ("[arXiv:2401.00001]", "arXiv:2401.00001"),
        ("[10.1000/other]", "10.1000/other"),
    ],
)
def test_an_invented_id_is_listed_once(answer, invented):
    assert [(each.kind, each.id) for each in check(answer)] == [("unknown_id", invented)]


@pytest.mark.parametrize(
    "answer",
    [
        "It rose [sic] in [2020] by [1, 2] or [0.5, 2401.1234] [citation needed] [COVID-19] [20240501].",
        "- [x] done\n- [ ] open [!NOTE] [...] [Figure 2] [emphasis added]",
        '[python3](https://example.org/w0123456789a "A title of several words") [{A}]',
        'Use items[row2024] and `print("not a quotation at all")` [{A}].',
        '```\nprint("not a quotation at all")  # [w0123456789a]\n```\n[{A}]',
        'The so-called "ghost ferry" is late [{A}].',
        "It's the workers' view that the '90s weren't the residents' best years [{A}].",
        'You asked "when do the ferries leave in winter".\n\nEvery forty minutes [{A}].',
        "> **Note:** this is my own summary of the matter [{A}]",
        '"It didn\'t reach international approval" [{B}]',
        '"REPORT number 2" [{B}]',
        '"unsafe at 1.5 mg (p<0.05)" [{B}]',
        "研究称“推测解码能够明显降低推理延迟”[{C}]。",
    ],
)
def test_ordinary_writing_raises_no_alarm(answer):
    assert check(answer) == []


@pytest.mark.parametrize(
    "answer",
    [
        '"safe at 1.5 mg" [{B}]',
        '"unsafe at 15 mg" [{B}]',
        '"The drug was unsafe at 1" [{B}]',
        '"unsafe at -1.5 mg" [{B}]',
        '"1.5 mg (p > 0.05)" [{B}]',
        '"international approval … The drug" [{B}]',
        '"harmless" [{B}]',
        "研究称「推测解码能够明显提高推理延迟」[{C}]。",
    ],
)
def test_a_small_change_of_meaning_is_listed(answer):
    assert [each.kind for each in check(answer)] == ["misquotation"]


def test_swapped_citations_name_the_right_work():
    problems = check('One says "{Q}" [{B}] and one "the drug was unsafe" [{A}].', TRUE)
    assert [(each.id, each.found_in) for each in problems] == [(TRIAL.id, HARBOUR.id), (HARBOUR.id, TRIAL.id)]
    assert str(problems[0]) == f'"{TRUE}" is not in the text of {TRIAL.id}, but in {HARBOUR.id}'


def test_every_line_of_a_context_may_be_quoted():
    lines = [(name, line) for name, found in entries(context("pier", WORKS)).items() for line in found]
    assert len(lines) >= 4
    assert check_answer("\n\n".join(f"> {line} [{name}]" for name, line in lines), WORKS) == []


@given(st.lists(st.sampled_from([*"\"'“”[]()>`\n .…—:", "word", "```", HARBOUR.id, IDS["X"]])).map("".join))
def test_any_text_can_be_checked(answer):
    assert {each.id for each in check_answer(answer, WORKS) if each.kind == "misquotation"} <= {HARBOUR.id}


def test_an_answer_must_be_text():
    with pytest.raises(UsageError, match="must be a string"):
        check_answer(None, WORKS)
