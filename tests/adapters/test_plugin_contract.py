"""A plug-in's author can work from `Source`'s docstring and the public helpers alone."""

import inspect
import json
import re
import textwrap

import pytest
from msgspec import Raw, Struct

from sourcefold.source import Hit, Info, Response, Source, SourceError, decode_each, get, send_text
from sourcefold.source.helpers.json_api import BAD_KEY, NO_CREDIT, JsonApi, bearer
from sourcefold.source.helpers.paging import Page, paged
from sourcefold.source.helpers.replies import extract, written_date
from sourcefold.testing import make_query, replay


@pytest.fixture
def memos():
    """The source in the docstring's example, which is its only indented block."""
    [example] = re.findall(r"(?m)^ {4}.*\n(?:(?: {4}.*)?\n)*", inspect.getdoc(Source))
    names = {}
    exec(textwrap.dedent(example), names)
    return names["Memos"]()


def test_the_docstrings_example_searches(memos):
    reply = '[{"title": "Otters", "link": "https://memos.example/1"}]'
    run = replay(memos, make_query("otters", page_size=5), [reply])
    assert [request.full_url for request in run.requests] == ["https://memos.example/search?q=otters&count=5"]
    assert [(hit.title, hit.url) for hit in run.hits] == [("Otters", "https://memos.example/1")]
    assert run.failure is None


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (SourceError("network", "no route"), "network"),
        (Response(body=b"", status=503), "unavailable"),
        ("<html>Back soon</html>", "invalid_response"),
    ],
)
def test_the_docstrings_example_fails_with_no_code_for_errors(memos, reply, kind):
    assert replay(memos, "otters", [reply]).failure.kind == kind


class Recipe(Struct):
    name: str
    url: str
    added: str | None = None


class Reply(Struct):
    total: int
    recipes: list[Raw]


class Recipes(JsonApi):
    info = Info(name="recipes", kind="web", endpoint="https://recipes.example/search")
    errors = {"spent": NO_CREDIT, 418: BAD_KEY}

    def search(self, query):
        text = yield from send_text(query.text)

        def fetch(at):
            params = {"q": text, "skip": at.offset, "take": at.size}
            reply = (yield from get(self.endpoint, params, headers=bearer(self.api_key))).json(Reply)
            recipes = yield from decode_each(reply.recipes, Recipe)
            hits = [Hit(title=extract(r.name), url=r.url, published=written_date(r.added)) for r in recipes]
            return Page(hits, at.has_next(len(reply.recipes), reply.total))

        yield from paged(query, fetch)


def page(*names):
    recipes = [
        {"name": name, "url": f"https://recipes.example/{name}", "added": "2026-03-01"} for name in names
    ]
    return json.dumps({"total": 9, "recipes": recipes})


def search(*replies, text="soup"):
    return replay(Recipes(api_key="secret"), make_query(text, limit=4, page_size=2), replies)


def test_a_plugin_pages_until_the_limit():
    run = search(page("leek", "pea"), page("miso", "kale"))
    assert [request.params["skip"] for request in run.requests] == ["0", "2"]
    assert run.requests[0].headers == {"Authorization": "Bearer secret"}
    assert [hit.title for hit in run.hits] == ["leek", "pea", "miso", "kale"]
    assert run.hits[0].published == "2026-03-01"
    assert run.failure is None and not run.delivery.truncated


def test_a_plugin_makes_up_for_excluded_hits_with_another_page():
    run = search(page("leek", "pea"), page("miso", "kale"), page("bean", "corn"), text="soup -pea")
    assert [hit.title for hit in run.hits] == ["leek", "miso", "kale", "bean", "corn"]
    assert run.delivery.dropped == {"not_matching": 1}


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        ('{"error": {"code": "spent", "message": "vendor prose"}}', "quota"),
        (Response(body=b"vendor prose", status=418), "auth"),
        ('{"error": {"code": "vendor prose"}}', "invalid_response"),
    ],
)
def test_a_plugins_error_table_names_the_failure_and_earlier_hits_survive(reply, kind):
    run = search(page("leek", "pea"), reply)
    assert run.failure.kind == kind and "vendor prose" not in run.failure.message
    assert [hit.title for hit in run.hits] == ["leek", "pea"]
