"""What a model or a caller on the network may ask. No field can name an endpoint, a feed, a path or a key."""

import re
from ast import literal_eval
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Annotated, Any, ClassVar, cast, get_args, get_origin

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from sourcefold.client.asynchronous import SearchOptions
from sourcefold.model import Kind, PublicationType, UsageError, unknown_name
from sourcefold.query.arguments import MAX_QUERY_CHARS, Criteria

# Lower than the library's limits, since a source's bill grows with both.
MAX_RESULTS = 100
MAX_EXPANSIONS = 10
MAX_QUERIES = 20

_PLACEHOLDERS = frozenset(("", "null", "none", "nil", "undefined", "n/a", "[]", "{}", '""', "''"))
# Not every text in brackets: `[18F]FDG` is a phrasing, and `[w0123456789a]` an id.
_WRITTEN_LIST = re.compile(r"""\s*\[\s*(?:["'\]]|null\b|None\b)""")


def one_of(choices: Any) -> Meta:
    """Lists the choices in the schema, and leaves the check to the library, which suggests the nearest."""
    return Meta(extra_json_schema={"enum": list(get_args(choices))})


QueryText = Annotated[
    str,
    Meta(
        description='Words, a title, or DOIs, PMIDs or arXiv ids. Syntax: "a phrase" -word site:x.org '
        "AND OR NOT (…) word* title: abstract: author: venue:",
        max_length=MAX_QUERY_CHARS,
    ),
]


class Arguments(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    synonyms: ClassVar[Mapping[str, str]] = {}
    """Other names that callers reach for, and the field that each means."""


class SearchArguments(Arguments, frozen=True, kw_only=True):
    synonyms: ClassVar = {"q": "query"}

    query: QueryText
    kinds: Annotated[
        tuple[Annotated[str, one_of(Kind)], ...],
        Meta(description="Only these kinds of work. Leave out for a mix."),
    ] = ()
    sources: Annotated[
        tuple[str, ...], Meta(description="Ask exactly these sources. Leave out for the usual ones.")
    ] = ()
    since: Annotated[
        str, Meta(description="Published from: a date (2025, 2025-03, 2025-03-01) or a span (36h, 7d, 1y).")
    ] = ""
    until: Annotated[str, Meta(description="Published up to and including: a date or a span.")] = ""
    sites: Annotated[tuple[str, ...], Meta(description="Only these domains, such as python.org.")] = ()
    exclude_sites: Annotated[tuple[str, ...], Meta(description="None of these domains.")] = ()
    language: Annotated[str, Meta(description="A code such as en, zh or pt-BR.")] = ""
    types: Annotated[
        tuple[Annotated[str, one_of(PublicationType)], ...], Meta(description="Only papers of these types.")
    ] = ()
    open_access: Annotated[bool, Meta(description="Only papers with a free copy.")] = False
    native: Annotated[
        dict[str, str], Meta(description="By source: a query in its own syntax, sent as it is.")
    ] = {}
    expansions: Annotated[
        tuple[str, ...],
        Meta(description="Other phrasings, searched too and fused into one list.", max_length=MAX_EXPANSIONS),
    ] = ()
    limit: Annotated[
        Annotated[int, Meta(ge=1, le=MAX_RESULTS)] | UnsetType,
        Meta(description="The most results; 10 if left out."),
    ] = UNSET
    full_text: Annotated[bool, Meta(description="Read each result's page or PDF too. Slower.")] = False
    rerank: Annotated[
        bool | UnsetType, Meta(description="Reorder by meaning, with a small model. Slower.")
    ] = UNSET

    def options(self) -> SearchOptions:
        return cast(
            SearchOptions, {**self.criteria(), "rerank": None if self.rerank is UNSET else self.rerank}
        )

    def criteria(self) -> Criteria:
        given = msgspec.structs.asdict(self).items()
        return cast(
            Criteria, {name: each for name, each in given if each and name in Criteria.__optional_keys__}
        )


Queries = Annotated[
    tuple[str, ...],
    Meta(description="Further queries, each with its own results.", max_length=MAX_QUERIES),
]


def read_arguments[R: Arguments](given: Mapping[str, Any], shape: type[R]) -> R:
    """As models and forms write them: `"null"` or a blank for absent, and lists and numbers as text."""
    is_list = list_fields(shape)
    if unknown := given.keys() - is_list.keys() - shape.synonyms.keys():
        raise UsageError(unknown_name("argument", min(unknown), is_list))
    values: dict[str, Any] = {}
    for written, value in given.items():
        name = shape.synonyms.get(written, written)
        # "null" and "[]" are things to search for.
        items = [value] if name in ("query", "answer") and isinstance(value, str) else _items(value)
        if not items:
            continue
        if name in ("pages", "ids", "targets"):  # Page numbers and PMIDs come as numbers too.
            items = [str(each) if type(each) is int else each for each in items]
        value = items if is_list[name] or len(items) > 1 else items[0]
        if name == "pages" and len(items) > 1:
            value = ",".join(map(str, items))
        if name == "references" and all(isinstance(each, str) for each in items):
            value = "\n\n".join(map(str, items))
        if name == "native" and isinstance(value, str):
            value = _written_mapping(value)
        if type(value) is int and name in _text_fields(shape):
            value = str(value)  # A year, or a query such as 1984.
        if values.setdefault(name, value) is not value:
            raise UsageError(f"{name!r} is given twice")
    if "queries" in is_list:
        # Callers also give all their queries as one list, under either name.
        first = values.get("query", [])
        if every := [*(first if isinstance(first, list) else [first]), *values.get("queries", [])]:
            values["query"], *values["queries"] = every
    try:
        return msgspec.convert(values, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise UsageError(f"bad arguments: {error}") from None


def is_placeholder(value: object) -> bool:
    """Whether `value` is what a caller writes for an argument that it has no use for."""
    return value.strip().lower() in _PLACEHOLDERS if isinstance(value, str) else value in (None, [], {})


def _items(value: object) -> list[object]:
    """The one value or the several that a caller gave, less any placeholders."""
    items = value if isinstance(value, list) else [value]
    return [each for item in items for each in _written_list(item) if not is_placeholder(each)]


def _written_list(value: object) -> list[object]:
    """The items of a list of strings that is written as JSON or as Python prints it; else `value` alone."""
    if isinstance(value, str) and _WRITTEN_LIST.match(value):
        for read in (msgspec.json.decode, literal_eval):
            with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                if isinstance(items := read(value.strip()), list):
                    return items
    return [value]


def _written_mapping(text: str) -> object:
    """From JSON, or from `name=value` as on the command line."""
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        return msgspec.json.decode(text)
    name, equals, value = text.partition("=")
    return {name: value} if equals else text


@cache
def _text_fields(shape: type[Arguments]) -> set[str]:
    return {field.name for field in msgspec.structs.fields(shape) if get_args(field.type)[0] is str}


@cache
def list_fields(shape: type[Arguments]) -> dict[str, bool]:
    """Each field's name, and whether it takes a list."""
    fields = msgspec.structs.fields(shape)
    return {field.name: get_origin(get_args(field.type)[0]) is tuple for field in fields}


def arguments_schema(shape: type[Arguments]) -> dict[str, Any]:
    """A JSON Schema with no references, which many MCP clients cannot follow."""
    schema: dict[str, Any] = msgspec.json.schema(shape)["$defs"][shape.__name__]
    return {key: schema[key] for key in ("type", "properties", "required", "additionalProperties")}
