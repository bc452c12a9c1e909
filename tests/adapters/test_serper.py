import pytest

from sourcefold.adapters.serper import Serper
from support.vendors import KEY, applied, configured, reply, run

EMPTY = {"organic": []}


def test_request():
    query = {"text": "tide site:a.org", "region": "GB", "language": "en", "since": "year"}
    [request] = run(configured(Serper, spellcheck=False), EMPTY, page_size=10, **query).requests
    assert request.headers == {"X-API-KEY": KEY}
    assert request.json == {
        "q": "tide site:a.org",
        "num": 10,
        "page": 1,
        "gl": "gb",
        "hl": "en",
        "tbs": "qdr:y",
        "autocorrect": False,
    }
    assert applied(Serper, **query) == {"sites", "region", "since"}


def test_other_windows_are_operators():
    body = run(Serper, EMPTY, since="2026-01", until="2026-01").requests[0].json
    assert (body["q"], body.get("tbs")) == ("tide pools after:2026-01-01 before:2026-02-01", None)


@pytest.mark.parametrize(("wanted", "answers"), [(True, ["Twice a day"]), (False, [])])
def test_the_answer_box_is_no_result(wanted, answers):
    organic = [
        {"link": "https://a.org/", "date": "May 3, 2024"},
        {"link": "https://b.org/", "date": "1 day ago"},
    ]
    done = run(
        configured(Serper, answer=wanted), {"organic": organic, "answerBox": {"answer": "Twice a day"}}
    )
    assert [hit.published for hit in done.hits] == ["2024-05-03", None]
    assert [answer.text for answer in done.delivery.answers] == answers


def test_credits_add_up_over_pages():
    pages = [{"organic": [{"link": f"https://a.org/{page}"}], "credits": 1} for page in "ab"]
    done = run(Serper, *pages, limit=20)
    assert ([request.json["page"] for request in done.requests], done.delivery.usage) == (
        [1, 2],
        {"credits": 2},
    )


@pytest.mark.parametrize(
    ("status", "message", "kind"),
    [(400, "Not enough credits", "quota"), (400, "Missing query", "invalid_request"), (403, "No.", "auth")],
)
def test_errors(status, message, kind):
    assert run(Serper, reply({"message": message, "statusCode": status}, status)).failure.kind == kind
