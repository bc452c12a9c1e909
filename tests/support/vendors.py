"""What the tests of the JSON search APIs share."""

import json

import msgspec

from sourcefold.source import Response
from sourcefold.testing import make_query, replay

KEY = "CANARY-0123456789"


def reply(body, status=200, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return Response(body=json.dumps(body).encode(), status=status, headers=named)


def stream(text, status=200):
    return Response(body=text.encode(), status=status, headers={"content-type": "text/event-stream"})


def configured(source, *, api_key=KEY, endpoint=None, contact=None, **options):
    options = msgspec.convert(options, source.Options)
    return source(options, api_key=api_key, endpoint=endpoint, contact=contact)


def run(source, *replies, text="tide pools", **query):
    """Replay a search. `source` may be a class, and a reply may be the JSON of a 200."""
    source = configured(source) if isinstance(source, type) else source
    responses = [each if isinstance(each, Response) else reply(each) for each in replies]
    return replay(source, make_query(text, **query), responses)


def applied(source, text="tide pools", **query):
    """Those of the filters asked for that the source says the service applies."""
    source = configured(source) if isinstance(source, type) else source
    asked = make_query(text, **query)
    return {name for name in source.upstream_filters(asked) if getattr(asked, name)}
