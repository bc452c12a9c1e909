"""The templates, and the pages that stand in for an error."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.types import Scope

from sourcefold.evidence.explaining import counted, totals
from sourcefold.formats.citations import to_bibtex
from sourcefold.formats.summary import headline
from sourcefold.model import Work
from sourcefold.server.page.address import Address
from sourcefold.server.page.wording import chips, notes, tally, troubles
from sourcefold.server.showing import site, snippet
from sourcefold.text.cleaning import duration, shorten
from sourcefold.text.urls import web_url

_ERRORS = {
    404: "There is no page at this address.",
    421: "This server does not answer to the name in the address. Its owner can allow that name.",
    503: "The server is busy. Try again in a moment.",
}


def render(template: str, address: Address, root: str = "", **values: Any) -> str:
    page: str = _templates().get_template(template).render(address=address, root=root, **values)
    return page


def note_root(scope: Scope) -> None:
    """Sets `scope["root"]`, the relative link from the address asked for to the server's own folder."""
    scope["root"] = "../" * (scope["raw_path"].count(b"/") - 1)


def error_page(request: Request, status: int, message: str, headers: Mapping[str, str] | None) -> Response:
    notice = _ERRORS.get(status) or f"{message[:1].upper()}{message[1:]}."
    page = render("home.html", Address(request.query_params), request["root"], notice=notice)
    return HTMLResponse(page, status, headers)


def identifier(work: Work) -> str:
    """What the citation indexes know a paper by, if anything."""
    schemes = (scheme for scheme in ("doi", "pmid", "arxiv") if scheme in work.ids)
    return next((f"{scheme}:{work.ids[scheme]}" for scheme in schemes), "")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("sourcefold.server"),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    for_a_list = (chips, counted, duration, headline, notes, tally, totals, troubles)
    for_a_result = (Address, identifier, shorten, site, snippet, to_bibtex, web_url)
    templates.globals |= {each.__name__: each for each in (*for_a_list, *for_a_result)}
    return templates
