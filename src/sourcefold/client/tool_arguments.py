"""The arguments of reading, citing and checking that MCP and HTTP share. A model reads the descriptions."""

from typing import Annotated, ClassVar, Literal, cast

from msgspec import UNSET, Meta
from msgspec.structs import asdict

from sourcefold.client.remote import MAX_RESULTS, Arguments
from sourcefold.model.navigation import Navigation
from sourcefold.query.arguments import MAX_QUERY_CHARS

MAX_TARGETS = 20

_MAX_TARGET_CHARS, _MAX_ANSWER_CHARS = 8000, 200_000

Budget = Annotated[int, Meta(description="The most tokens that the reply may take.", ge=100, le=100_000)]
Target = Annotated[
    str, Meta(description="A result's id, a URL, a DOI, an arXiv id or a PMID.", max_length=_MAX_TARGET_CHARS)
]
Targets = Annotated[
    tuple[str, ...],
    Meta(description="Ids, URLs, DOIs, arXiv ids or PMIDs.", min_length=1, max_length=MAX_TARGETS),
]
Question = Annotated[
    str, Meta(description="Return the passages that best answer this.", max_length=MAX_QUERY_CHARS)
]
SectionName = Annotated[str, Meta(description="Only the section with this heading.")]
PdfPages = Annotated[str, Meta(description="Only these pages of a PDF: 3-5,9.")]
Outline = Annotated[bool, Meta(description="Return only the headings.")]
Links = Annotated[bool, Meta(description="Keep the URLs of links.")]


class CiteArguments(Arguments, frozen=True, kw_only=True):
    synonyms: ClassVar = {"id": "ids"}

    ids: Annotated[
        tuple[str, ...],
        Meta(description="Ids, URLs, DOIs, arXiv ids or PMIDs.", min_length=1, max_length=MAX_RESULTS),
    ]
    format: Annotated[Literal["bibtex", "ris", "csl"], Meta(description="csl is CSL-JSON.")] = "bibtex"


class CheckArguments(Arguments, frozen=True, kw_only=True):
    synonyms: ClassVar = {"text": "answer"}

    answer: Annotated[str, Meta(description="The text, with its citations.", max_length=_MAX_ANSWER_CHARS)]


def navigation(arguments: Arguments) -> Navigation:
    given = asdict(arguments).items()
    return cast(
        Navigation,
        {name: each for name, each in given if name in Navigation.__optional_keys__ and each is not UNSET},
    )
