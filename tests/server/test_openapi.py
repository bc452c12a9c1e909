"""schemathesis against the server's own document, with every source and page on loopback."""

from urllib.parse import quote, urlencode

import pytest
import schemathesis
from hypothesis import assume, given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from sourcefold import adapters
from support.samples import page, pages, plan
from support.server import Reply

# Every argument that names something to fetch.
TARGETS = {"url", "urls", "target", "targets", "id", "ids"}
CHECKS = [not_a_server_error, status_code_conformance, content_type_conformance, response_schema_conformance]


@pytest.mark.timeout(300)
def test_no_request_causes_a_server_error_or_an_undocumented_reply(server, serve):
    text = server.route("*", Reply("The tide turns.", headers={"Content-Type": "text/plain"}))
    config = plan(server, tavily=pages(page("Tidal maps", text)), anysearch=Reply(status=500))
    config["sources"] |= {name: {"enabled": False} for name in adapters.names() if name not in config["plan"]}
    served = serve({**config, "read": {"allow_private": True}})
    schema = schemathesis.openapi.from_url(f"{served.url}/openapi.json")
    operations = [each.ok() for each in schema.get_all_operations()]
    assert len(operations) == 25
    statuses = set()

    def check(case):
        for part in (case.query, case.body):
            for name in TARGETS & part.keys() if isinstance(part, dict) else ():
                link = f"{server.url}/{quote(ascii(part[name])[:500], safe='')}"
                part[name] = [link] if name.endswith("s") else link
        # An address of over 64 KiB is refused before the application sees it.
        assume(len(urlencode(case.query or {})) < 60_000)
        statuses.add(case.call_and_validate(checks=CHECKS).status_code)

    for operation in operations:
        modes = GenerationMode if operation.path != "/v1/sources" else [GenerationMode.POSITIVE]
        for mode in modes:
            settings(max_examples=15)(given(operation.as_strategy(generation_mode=mode))(check))()
    assert {200, 400} <= statuses
