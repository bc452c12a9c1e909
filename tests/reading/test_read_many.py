import pytest

from sourcefold import UsageError
from support.reading import SENTENCE, article, client, fill, pdf, typed, work
from support.server import HANG


def test_each_target_has_its_answer_in_order(server):
    guide = server.route("/guide", article(f"{SENTENCE}</p><h2>Methods</h2><p>We asked the ferryman."))
    own = work("https://a.example/", text="## Methods\n\nNone.")
    targets = [f"{server.url}/gone", guide, "notes.txt", own, server.route("/short", article()), None]
    with client() as reading:
        pages = reading.read_many(iter(targets), section="methods")
        assert reading.read_many([]) == []
    assert [page.url for page in pages[:3]] == targets[:3]
    assert [bool(page.error) for page in pages] == [True, False, True, False, True, True]
    assert pages[1].text == "## Methods\n\nWe asked the ferryman."
    assert [(each.title, each.level) for each in pages[1].outline] == [("Methods", 2)]
    assert "no headings" in pages[4].error.message


def test_the_timeout_of_a_target_starts_with_its_turn(server):
    stuck = [server.route(f"/stuck{number}", HANG) for number in range(4)]
    with client() as reading:
        reading.read(server.route("/warm", article()))
        *failed, last = reading.read_many([*stuck, f"{server.url}/warm"], timeout=1)
    assert all(page.error for page in failed)
    assert last.text == SENTENCE


@pytest.mark.parametrize(
    ("targets", "options"),
    [("https://a.example/", {}), ([], {"budget": 0}), ([], {"timeout": -1}), (["x"] * 10_001, {})],
    ids=range(4),
)
def test_bad_options_are_raised(targets, options):
    with client() as reading, pytest.raises(UsageError):
        reading.read_many(targets, **options)


def test_a_result_that_a_search_has_read_keeps_its_pdf_pages(server):
    url = server.route(
        "/a.pdf", typed(pdf([SENTENCE], ["The ferry was moored."], ["The end."]), "application/pdf")
    )
    with client(read={"max_pdf_pages": 2}) as reading:
        [page] = reading.read_many(fill(reading, [work(url)]), pages=2)
    assert page.text.startswith("<!-- page 2 -->\nThe ferry was moored.")
    assert page.truncated


def test_a_providers_text_cannot_pass_for_a_pdf(server):
    with client() as reading:
        [page] = reading.read_many(fill(reading, [work(server.url, text="<!-- page 7 -->\nText")]), pages=7)
    assert "only a PDF has pages" in page.error.message
