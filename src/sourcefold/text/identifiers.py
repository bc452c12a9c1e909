"""Identifiers of works: their normal forms, and where they stand in links."""

import re
import unicodedata
from collections.abc import Mapping
from urllib.parse import unquote

from sourcefold.text.cleaning import decode_entities, visible
from sourcefold.text.patterns import regex

ID_NAMES = ("arxiv", "doi", "pmid", "pmcid")
ARXIV_DOI_PREFIX = "10.48550/arxiv."

_DOI = r"10\.\d{4,9}(?:\.\d+)*/"
_ARXIV = (
    r"(?:(?P<new>\d\d(?:0[1-9]|1[0-2])\.\d{4,5})|(?P<archive>[a-z-]{2,12})(?:\.[a-z-]{2,12})?(?P<old>/\d{7}))"
    r"(?:v\d+)?"
)
_DOI_IN_FIELD = regex(rf"(?<![\d.]){_DOI}\S+")
_ARXIV_IN_FIELD = regex(rf"(?:arxiv\s*[:.]?\s*)?{_ARXIV}(?:\s*\[[\w.-]+\])?")
_PMID_IN_FIELD = regex(r"(?:pmid:?\s*)?0*([1-9]\d{0,8})", re.A)
_PMCID_IN_FIELD = regex(r"(?:pmcid:?\s*)?(?:pmc)?([1-9]\d{0,8})(?:\.\d+)?", re.A)
# Quotes, bullets, numbering and arXiv's categories.
_LIST_MARKS = regex(
    r"""["“”|，、；•]|(?<!\S)(?:[-*]|\d{1,3}[.)]|\[\d{1,3}\])(?= )|\[[a-z-]+(?:\.[\w-]+)?\]"""
)
_LABEL = regex(r"\b(doi|arxiv|pmid|pmcid)s?(?: ?[:：] ?| )", re.I)
# A DOI may hold a comma or a semicolon, so these part two items only before the start of another.
_BETWEEN_IDS = regex(r" |[,;](?=10\.\d{4}|https?:|doi:|arxiv:|pm[ic]|\d{4}\.\d{4}|\d{5,9}(?:[,; ]|$))", re.I)
_DOI_QUERY = regex(rf"(?:doi:?\s*)?{_DOI}\S+")

_TEX_COMMAND = regex(r"\\text(underscore|less|greater|e[nm]dash|hyphen) ?")
_TEX_SIGNS = {"underscore": "_", "less": "<", "greater": ">"}
_TYPESETTING = str.maketrans(
    dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2015\u2043\u2212\u2e3a\u2e3b", "-")
    | dict.fromkeys("\u2044\u2215", "/")
    | dict.fromkeys("\\{}$", "")
)
# A dash in UTF-8 that was read as Windows-1252.
_MISREAD_DASH = regex("â€[\x90‘’“”]")
_STRAY_SPACE = regex(r"(?<=\d{4}) (?=/)|(?:(?<=\d{4}/)|(?<=\d{4} /)|(?<=\w-)) ")
_LINK_PARAMETERS = regex(r"(?:[?#][a-z]|[?&#]\w+=|;jsessionid=).*")
_PAGE_VIEW = regex(
    r"(?:[/.+](?:full(?:-?text)?|abstract|abs|e?pdf|pdfdirect|epub|html?|xml|meta|summary|references|long"
    r"|short|download|figures|suppinfo|citedby|metrics))+$"
)
# Wiley, Springer, Taylor & Francis, IOP, Cold Spring Harbor, Emerald and Frontiers put the view of a page
# after its DOI, and end no DOI in such a word. Other registrants do.
_ADDS_PAGE_VIEWS = regex(r"10\.(?:1002|1029|1046|1111|1007|1186|1080|1088|3847|1101|1108|3389)/.*\d")
_ISBN = regex(r"(?<!\d)(?:(97[89])[- ]?)?((?:\d[- ]?){9})[\dx](?!\d)", re.A | re.I)

_ARXIV_PAGE = regex(
    r"(?:(?:export\.|ar5iv\.labs\.|browse\.)?arxiv|ar5iv)\.org/(?:abs|pdf|html|format)/"
    rf"{_ARXIV}(?:\.pdf)?/?(?:[?#]|$)"
)
_PUBMED_PAGE = regex(
    r"(?:pubmed\.ncbi\.nlm\.nih\.gov|pubmed\.gov|ncbi\.nlm\.nih\.gov(?:/m)?/pubmed"
    r"|europepmc\.org/(?:article|abstract)/med)/([1-9]\d{0,8})/?(?:[?#]|$)",
    re.A,
)
_PMC_PAGE = regex(
    r"(?:(?:pmc\.)?ncbi\.nlm\.nih\.gov(?:/pmc)?/articles|europepmc\.org/(?:articles|article/pmc))"
    r"/(?:pmc)?(\d+)(?:/pdf/[^/]*)?/?(?:[?#]|$)",
    re.A,
)
_RESOLVER_PAGE = regex(rf"(?:dx\.)?doi\.org/({_DOI}[^?#]+)")
_RXIV_PAGE = regex(r"(?:bio|med)rxiv\.org/content/(10\.\d+/[\d.]*\d)")
# Publishers put a DOI after one of a few path words. A DOI elsewhere in a link may be another work's.
_PUBLISHER_PAGE = regex(
    r"[^?#]*?/(?:doi(?:/(?:abs|full|fulltext|e?pdf|pdfdirect|epub|book))?|articles?|chapter|content/pdf"
    rf"|abstract|article(?:/file)?\?id=)/?(?<=[/=])({_DOI}[^?#&]+?)"
    r"(?:\.pdf|/(?:full|abstract|pdf|epub|meta|html|fulltext\.html))?/?(?:[?#&]|$)"
)
_NATURE_PAGE = regex(r"nature\.com/articles/([a-z]+\d[a-z\d.-]*?)(?:\.pdf)?/?(?:[?#]|$)")
_MAY_HOLD_AN_ID = regex(r"/10\.|=10\.|ar[x5]iv\.org|nih\.gov|pubmed\.gov|europepmc|nature\.com")
_SCHEME = regex(r"(?:https?://)?(?:www\.)?")


def clean_ids(ids: Mapping[str, str]) -> dict[str, str]:
    """`ids` in their normal forms, without empty or malformed ones.

    arXiv's own DOI also gives the arXiv id.
    """
    clean = {}
    for name, value in ids.items():
        if value and (normal := _normal(name, value.strip())):
            clean[name] = normal
    doi = clean.get("doi", "")
    if doi.startswith(ARXIV_DOI_PREFIX) and (arxiv := _normal("arxiv", doi.removeprefix(ARXIV_DOI_PREFIX))):
        clean["doi"] = ARXIV_DOI_PREFIX + arxiv
        clean.setdefault("arxiv", arxiv)
    return clean


def ids_in_url(url: str) -> dict[str, str]:
    """The identifiers of the paper whose own page or PDF is at `url`."""
    link = unquote(url).lower()
    if not _MAY_HOLD_AN_ID.search(link):
        return {}
    link = _SCHEME.sub("", link.strip(), count=1)
    if page := _ARXIV_PAGE.match(link):
        return {"arxiv": _arxiv_id(page)}
    if page := _PUBMED_PAGE.match(link):
        return {"pmid": page[1]}
    if page := _PMC_PAGE.match(link):
        return {"pmcid": f"PMC{page[1]}"}
    if page := _NATURE_PAGE.match(link):
        return {"doi": f"10.1038/{page[1]}"}
    if page := _RESOLVER_PAGE.match(link) or _RXIV_PAGE.match(link) or _PUBLISHER_PAGE.match(link):
        return clean_ids({"doi": page[1]})
    return {}


def ids_in_query(text: str) -> dict[str, str]:
    """The identifiers of the work that `text` names, if it is just an identifier or a link to one."""
    text = text.strip().strip("\"'").lower().replace("doi:http", "http")
    if _DOI_QUERY.fullmatch(text):
        return clean_ids({"doi": text})
    if found := _ARXIV_IN_FIELD.fullmatch(text):
        return {"arxiv": _arxiv_id(found)}
    if text.startswith(("pmid", "pmc")):
        return clean_ids({"pmid" if text.startswith("pmid") else "pmcid": text})
    return ids_in_url(text) if len(text.split()) == 1 else {}


def ids_in_list(text: str) -> list[dict[str, str]]:
    """The identifiers of each work, if `text` names one or several and says nothing else."""
    works: list[dict[str, str]] = []
    for item in _BETWEEN_IDS.split(_LABEL.sub(r"\1:", _LIST_MARKS.sub(" ", text))):
        if (item := item.lstrip("([<").rstrip(".,;")).lower() in ("", "or", "and"):
            continue
        if not ("/" in item and "(" in item):  # A DOI may end in a bracket of its own.
            item = item.rstrip(")]>")
        # A bare number is a PMID only after one that is labelled.
        follows_pmid = item.isdigit() and works and "pmid" in works[-1]
        if not (ids := ids_in_query(f"pmid:{item}" if follows_pmid else item)):
            return [whole] if (whole := ids_in_query(text)) else []
        if ids not in works:
            works.append(ids)
    return works


def without_page_view(doi: str) -> str:
    """`doi` without an ending such as `/full` or `.pdf`, which may have come from a link or be its own."""
    prefix, _, suffix = doi.partition("/")
    return f"{prefix}/{_PAGE_VIEW.sub('', suffix)}"


def isbn_keys(text: str) -> set[str]:
    """The ISBNs in `text` without their check digits, so that the 10- and 13-digit forms are equal."""
    found = _ISBN.findall(text.translate(_TYPESETTING))
    return {(prefix or "978") + re.sub("[- ]", "", digits) for prefix, digits in found}


def _normal(name: str, value: str) -> str | None:
    lower = value.lower()
    match name:
        case "doi":
            return _doi(lower)
        case "arxiv":
            if found := _ARXIV_IN_FIELD.fullmatch(lower):
                return _arxiv_id(found)
        case "pmid":
            if found := _PMID_IN_FIELD.fullmatch(lower):
                return found[1]
        case "pmcid":
            if found := _PMCID_IN_FIELD.fullmatch(lower):
                return f"PMC{found[1]}"
        case _:
            return value
    return ids_in_url(value).get(name)


def _doi(text: str) -> str | None:
    if text.startswith("http"):
        text = re.split(r"\?|#(?!$)", text, maxsplit=1)[0]
    text = decode_entities(unquote(text))
    if not text.isascii() or "\\" in text or "{" in text or "$" in text:
        text = _TEX_COMMAND.sub(lambda command: _TEX_SIGNS.get(command[1], "-"), _MISREAD_DASH.sub("-", text))
        text = visible(unicodedata.normalize("NFKC", text).lower().translate(_TYPESETTING))
    if not (found := _DOI_IN_FIELD.search(_STRAY_SPACE.sub("", text) if " " in text else text)):
        return None
    doi = _LINK_PARAMETERS.sub("", found[0]).rstrip(".,;/\"'”’。")
    for opening, closing in ("()", "[]", "<>"):
        if doi.endswith(closing) and doi.count(closing) > doi.count(opening):
            doi = doi[:-1].rstrip(".,;")
    if _ADDS_PAGE_VIEWS.match(doi):
        return without_page_view(doi)
    return doi if "/" in doi else None


def _arxiv_id(found: re.Match[str]) -> str:
    return found["new"] or found["archive"] + found["old"]
