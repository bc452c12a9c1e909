"""Whether Europe PMC has a paper's full text: https://europepmc.org/RestfulWebService"""

from collections.abc import Mapping
from urllib.parse import urlencode

from msgspec import Struct

from sourcefold.source import Response, Term, quoted
from sourcefold.text.identifiers import clean_ids

_QUERIES = {"pmcid": "PMCID:{}", "pmid": "EXT_ID:{} AND SRC:MED", "doi": "DOI:{}"}


class _Record(Struct, rename="camel"):
    pmcid: str = ""
    pmid: str = ""
    doi: str = ""
    is_open_access: str = "N"


class _Results(Struct):
    result: list[_Record]


class _Reply(Struct, rename="camel"):
    result_list: _Results


def may_have(ids: Mapping[str, str]) -> bool:
    """A paper from arXiv that no medical index knows is not worth a request."""
    return "pmcid" in ids or "pmid" in ids or ("doi" in ids and "arxiv" not in ids)


def look_up_url(base: str, ids: Mapping[str, str]) -> str:
    scheme = _scheme(ids)
    value = quoted(Term(ids[scheme]))
    return f"{base}/search?{urlencode({'query': _QUERIES[scheme].format(value), 'format': 'json'})}"


def open_pmcid(response: Response, ids: Mapping[str, str]) -> str:
    """The paper's PMCID if the look-up says that its text is open, else empty."""
    scheme = _scheme(ids)
    for record in response.json(_Reply).result_list.result:
        own = clean_ids({"pmcid": record.pmcid, "pmid": record.pmid, "doi": record.doi})
        if own.get(scheme) == ids[scheme] and record.is_open_access == "Y" and "pmcid" in own:
            return own["pmcid"]
    return ""


def text_url(base: str, pmcid: str) -> str:
    return f"{base}/{pmcid}/fullTextXML"


def _scheme(ids: Mapping[str, str]) -> str:
    return next(scheme for scheme in _QUERIES if scheme in ids)
