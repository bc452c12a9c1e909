"""A paper in JATS, the XML that Europe PMC and publishers keep: https://jats.nlm.nih.gov/archiving/

It is rewritten as HTML, so that its tables, formulas and exponents come out as a page's do.
"""

import re
from html import escape

from lxml import etree
from lxml.etree import _Element
from lxml.html import HTMLParser, fragment_fromstring

from sourcefold.model import SourceError
from sourcefold.reading.html.markdown import to_markdown
from sourcefold.reading.jats_metadata import authors_of, described, text_of
from sourcefold.reading.jobs import Extract
from sourcefold.text.cleaning import decode_entities
from sourcefold.text.mathml import formula

_START = re.compile(r"\ufeff?\s*+(?:<\?[^>]*+>\s*+|<!--.*?-->\s*+|<!DOCTYPE[^>]*+>\s*+)*+<article[\s>]", re.S)
_AS_HTML = (
    {"bold": "b", "term": "b", "italic": "i", "monospace": "code", "strike": "del", "array": "table"}
    | {"disp-quote": "blockquote", "preformat": "pre", "code": "pre"}
    | {tag: tag for tag in ("sup", "sub", "table", "thead", "tbody", "tfoot", "tr", "th", "td")}
    | dict.fromkeys(("p", "def-item", "def", "attrib", "verse-line", "ref", "speech", "kwd-group"), "div")
)
# With the heading that each has if it names none.
_SECTIONS = dict.fromkeys(("sec", "notes", "bio", "boxed-text", "app-group"), "") | {
    "abstract": "Abstract",
    "trans-abstract": "Abstract",
    "ack": "Acknowledgements",
    "app": "Appendix",
    "floats-group": "Figures and tables",
    "fn-group": "Notes",
    "glossary": "Glossary",
    "ref-list": "References",
}
_LABELLED = frozenset(
    ["fig", "fig-group", "table-wrap", "supplementary-material", "media", "fn", "statement"]
)
_NOT_TEXT = frozenset(["object-id", "sec-meta", "processing-meta"])
_LIST_TYPES = {"order": "1", "alpha-lower": "a", "alpha-upper": "A", "roman-lower": "i", "roman-upper": "I"}
_ID_LABELS = {"doi": "doi:", "pmid": "PMID ", "pmcid": "", "arxiv": "arXiv:"}
_JOINTS = {"issue": "", "fpage": ":", "lpage": "–", "etal": ", "}
_LINK = "{http://www.w3.org/1999/xlink}href"


def is_jats(text: str) -> bool:
    return bool(_START.match(text[:4096])) and "<article-meta" in text


def from_jats(body: bytes) -> Extract:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        article = etree.fromstring(body, parser)
    except etree.XMLSyntaxError:
        raise SourceError("invalid_response", "the paper's XML is broken or incomplete") from None
    hit = described(article)
    markup = f"<div><h1>{escape(hit.title)}</h1>{_article(article, 2)}</div>"
    text = to_markdown(fragment_fromstring(markup, parser=HTMLParser(huge_tree=True)))
    has_body = bool(text_of(article.find("body")))
    shortfall = None if has_body else "the publisher's XML has no more than this"
    return Extract(title=hit.title, text=text, described=hit, shortfall=shortfall, is_jats=has_body)


def _article(article: _Element, level: int) -> str:
    def each_of(*paths: str) -> list[str]:
        return [_html(each, level) for path in paths for each in article.iterfind(path)]

    parts = [f"<p>{escape(', '.join(each.name for each in authors_of(article)))}</p>"]
    parts += each_of("front//abstract", "front//trans-abstract", "front//kwd-group")
    if article.xpath("front//abstract and body/*[1][self::p]"):
        parts.append(_heading("Main text", level))  # Or it would seem to be the abstract's.
    parts += each_of("body", "floats-group", "back")
    if notes := each_of("front//author-notes/fn"):
        parts += [_heading("Notes on the authors", level), *notes]
    # Reviews, replies and translations.
    for each in article.iterchildren("sub-article", "response"):
        parts += [_heading(escape(text_of(each.find(".//article-title"))), level), _article(each, level + 1)]
    return "".join(parts)


def _html(element: _Element, level: int) -> str:
    if not isinstance(element.tag, str):  # An entity that the DTD defines, which is not fetched.
        return escape(decode_entities(element.text or ""))
    match tag := etree.QName(element).localname:
        case _ if tag in _NOT_TEXT:
            return ""
        case _ if tag in _SECTIONS:
            title = _title(element, "title", level) or _SECTIONS[tag]
            inside = _inside(element, level + bool(title), "label", "title")
            return f"{_heading(title, level)}<div>{inside}</div>"
        case _ if tag in _LABELLED:
            label = f"<b>{_title(element, '', level)}</b> " * (element.find("label") is not None)
            return f"<div>{_first_run_in(label, _inside(element, level, 'label'))}</div>"
        case "title":
            return f"<div><b>{_inside(element, level)}</b></div>"
        case "label":
            return f"{_inside(element, level)} "
        case "list":
            sort = _LIST_TYPES.get(element.get("list-type", "")) if element.find("*/label") is None else None
            inside = _inside(element, level)
            return f"<ol type={sort}>{inside}</ol>" if sort else f"<ul>{inside}</ul>"
        case "list-item":
            label = _title(element, "", level) + " "
            return f"<li>{_first_run_in(label, _inside(element, level, 'label'))}</li>"
        case "inline-formula" | "disp-formula":
            return _formula(element, level, is_block=tag == "disp-formula")
        case "math":
            return escape(formula(etree.tostring(element, encoding="unicode", with_tail=False)))
        case "alternatives" | "citation-alternatives" | "name-alternatives":
            return max((_html(each, level) for each in element), key=len, default="")
        case "element-citation" | "nlm-citation" | "citation" | "mixed-citation" | "person-group":
            return _citation(element, level)
        case "name":
            return " ".join(_inside(each, level) for each in element)
        case "pub-id":
            return f"{_ID_LABELS.get(element.get('pub-id-type', ''), '')}{_inside(element, level)}"
        case "kwd":
            return _inside(element, level) + "; " * (element.getnext() is not None)
        case "ext-link" | "uri":
            target = escape(element.get(_LINK, ""))
            return f'<a href="{target}">{_inside(element, level) or target}</a>'
        case "xref" if element.get("ref-type") == "bibr" and _is_bare_number(element):
            return f"[{_inside(element, level)}]"
        case "sup" if element.find("xref[@ref-type='bibr']") is not None:
            return f"[{escape(text_of(element).strip('[]'))}]"
        case "break":
            return "<br>"
        case _ if tag in _AS_HTML:
            spans = "".join(
                f' {name}="{escape(value)}"'
                for name in ("colspan", "rowspan")
                if (value := element.get(name))
            )
            return f"<{_AS_HTML[tag]}{spans}>{_inside(element, level)}</{_AS_HTML[tag]}>"
        case _:
            return _inside(element, level)


def _inside(element: _Element, level: int, *without: str) -> str:
    parts = (
        ("" if each.tag in without else _html(each, level)) + escape(each.tail or "") for each in element
    )
    return escape(element.text or "") + "".join(parts)


def _title(element: _Element, name: str, level: int) -> str:
    """Its label, and then its child of this name."""
    return " ".join(_inside(each, level) for each in element if each.tag in ("label", name)).strip()


def _heading(title: str, level: int) -> str:
    return f"<h{min(level, 6)}>{title}</h{min(level, 6)}>" if title else ""


def _first_run_in(label: str, markup: str) -> str:
    """`markup` with `label` at the start of its first paragraph."""
    opening = re.match(r"(?:\s*<div>)*", markup)
    at = opening.end() if opening else 0
    return markup[:at] + label + markup[at:]


def _formula(element: _Element, level: int, *, is_block: bool) -> str:
    label = _title(element, "", level)
    if tex := element.findtext(".//tex-math"):
        # Some publishers put every formula between double signs, even one inside a sentence.
        tex = tex if is_block else tex.replace("$$", "$")
        written = f"<tex-math display={'block' if is_block else 'inline'}>{escape(tex)}</tex-math>"
    else:
        written = _inside(element, level, "label").strip() or "[a formula that is only a picture]"
    return f"<div>{written} {label}</div>" if is_block else written


def _citation(element: _Element, level: int) -> str:
    """Fields may come with no punctuation between them, and a volume must not run into a page."""
    text = escape(element.text or "")
    for each in element:
        part = _html(each, level).strip() or "et al." * (each.tag == "etal")
        previous, end = each.getprevious(), text.rstrip()[-1:]
        if previous is not None and not (previous.tail or "").strip() and end:
            joint = ", " if each.tag == previous.tag != "person-group" else _JOINTS.get(str(each.tag), ". ")
            text = text.rstrip() + (" " if end in ".?!,;:" else joint)
            if each.tag == "issue":
                part = f"({part})"
            elif each.get("person-group-type") == "editor":
                part += " (ed.)"
        text += part + escape(each.tail or "")
    return text


def _is_bare_number(reference: _Element) -> bool:
    """Whether a citation's number touches the word before it, since the journal's style would raise it."""
    previous, parent = reference.getprevious(), reference.getparent()
    before = (previous.tail if previous is not None else parent.text if parent is not None else "") or ""
    return (reference.text or "")[:1].isdigit() and bool(re.search(r"(?:[^\W_]|[.)%])$", before))
