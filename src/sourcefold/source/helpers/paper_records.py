"""Links, titles, versions and totals as the scholarly services record them."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING
from urllib.parse import quote_plus

from sourcefold.source import Flow, Total, Truncated, decode_entities, plain, tidy
from sourcefold.source.helpers.identifier_lookup import url_under
from sourcefold.source.helpers.paging import Position
from sourcefold.text.identifiers import clean_ids
from sourcefold.text.patterns import regex

if TYPE_CHECKING:
    from lxml.etree import _Element

_ESCAPED_MARKUP = regex(r"</[A-Za-z][\w:-]*>|&(?:amp|lt|gt|quot|nbsp|#\d+);")
# The publisher may escape its markup, and then the service again.
_MOST_ESCAPES = 2
_LONGEST_IN_URL = 3000


def needs_post(query_text: object) -> bool:
    """Whether a query is too long for the address of a GET."""
    return len(quote_plus(str(query_text))) > _LONGEST_IN_URL


def filter_list(filters: Mapping[str, str | None]) -> str | None:
    return ",".join(f"{name}:{value}" for name, value in filters.items() if value) or None


def with_parameters(text: str, **parameters: str | None) -> str:
    """A query with the parameters that narrow it, as an account of a collection must state it."""
    return " & ".join([text, *(f"{name}={value}" for name, value in parameters.items() if value is not None)])


def counted(total: int, received: int, at: Position) -> Flow:
    """Yield `Total`, and also `Truncated` if a page is empty although the total promises more."""
    yield Total(total)
    if not received and at.offset < total:
        yield Truncated("the service counted more matches than it sent; try again", transient=True)


def paper_url(ids: Mapping[str, str]) -> str | None:
    """The paper's own address, which outlasts an index's page about it."""
    ids = clean_ids(ids)
    if "doi" in ids:
        return url_under("https://doi.org", ids["doi"])
    return f"https://arxiv.org/abs/{ids['arxiv']}" if "arxiv" in ids else None


def plain_title(markup: str | None) -> str:
    """A title as plain text. Publishers often escape its markup, as in `&lt;i&gt;E. coli&lt;/i&gt;`."""
    markup = markup or ""
    # Beside real markup an entity may be the `<` of a formula, which must not be decoded first.
    return plain_abstract(markup if "</" in markup else decode_entities(markup))


def plain_abstract(markup: str | None) -> str:
    """An abstract as plain text. Escaped tags count as markup only beside a closing tag or an entity."""
    text = plain(markup)
    for _ in range(_MOST_ESCAPES):
        if not _has_markup(text):
            break
        text = plain(text)
    return text


def plain_typed(text: str | None) -> str:
    """Text as authors typed it, where `<p>` is an average unless a closing tag shows that it is markup."""
    text = text or ""
    return plain_abstract(text) if _has_markup(text) else tidy(text)


def _has_markup(text: str) -> bool:
    return ("</" in text or "&" in text) and _ESCAPED_MARKUP.search(text) is not None


def content(element: _Element | None) -> str:
    """An element's text, with any child elements as markup, since `<sup>` and MathML carry meaning."""
    if element is None:
        return ""
    if not len(element):
        return element.text or ""
    from lxml import etree

    children = (etree.tostring(child, encoding="unicode") for child in element)
    return escape(element.text or "", quote=False) + "".join(children)


def other_dois(dois: Iterable[str], own: str | None) -> tuple[str, ...]:
    """`dois` in their normal form, each once, without the work's own."""
    mine, *others = (clean_ids({"doi": doi}).get("doi") for doi in (own or "", *dois))
    return tuple(dict.fromkeys(doi for doi in others if doi and doi != mine))
