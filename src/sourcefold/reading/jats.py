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
from sourcefold.reading.jats_metadata import described, name_of, text_of
from sourcefold.reading.jobs import Extract
from sourcefold.text.cleaning import decode_entities
from sourcefold.text.mathml import formula

_START = re.compile(r"\ufeff?\s*+(?:<\?[^>]*+>\s*+|<!--.*?-->\s*+|<!DOCTYPE[^>]*+>\s*+)*+<article[\s>]", re.S)
_AS_HTML = {
    "bold": "b", "italic": "i", "monospace": "code", "strike": "del", "sup": "sup", "sub": "sub",
    "disp-quote": "blockquote", "preformat": "pre", "code": "pre", "p": "div", "def-item": "div", "def": "div",
    "attrib": "div", "verse-line": "div", "ref": "div", "speech": "div", "array": "table", "table": "table",
    "thead": "thead", "tbody": "tbody", "tfoot": "tfoot", "tr": "tr", "th": "th", "td": "td", "term": "b",
    "table-wrap-foot": "div", "kwd-group": "div", "chem-struct-wrap": "div", "author-notes": "div",
}  # fmt: skip
# With the heading that each has if it names none.
_SECTIONS = {
    "sec": "", "app": "Appendix", "notes": "", "bio": "", "fn-group": "", "boxed-text": "", "app-group": "",
    "abstract": "Abstract", "trans-abstract": "Abstract", "ack": "Acknowledgements", "ref-list": "References",
    "glossary": "Glossary", "floats-group": "Figures and tables",
}  # fmt: skip
_LABELLED = frozenset("fig fig-group table-wrap supplementary-material media fn statement".split())
_NOT_TEXT = frozenset("object-id sec-meta processing-meta".split())
_ID_LABELS = {"doi": "doi:", "pmid": "PMID ", "pmcid": "", "arxiv": "arXiv:"}
_NOT_TOUCHING = re.compile(r"[^\s(\[–-]")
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
    names = article.iterfind("front/article-meta/contrib-group/contrib[@contrib-type='author']")
    parts = [f"<p>{escape(', '.join(filter(None, map(name_of, names))))}</p>"]
    for path in ("{0}/abstract", "{0}/trans-abstract", "{0}/kwd-group", "body", "floats-group", "back", "{0}/author-notes/fn"):
        parts += [_html(each, level) for each in article.iterfind(path.format("front/article-meta"))]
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
            return f"{_heading(title, level)}<div>{_inside(element, level + bool(title), 'label', 'title')}</div>"
        case _ if tag in _LABELLED:
            label = f"<b>{_title(element, '', level)}</b> " * (element.find("label") is not None)
            return f"<div>{_first_run_in(label, _inside(element, level, 'label'))}</div>"
        case "title":
            return f"<div><b>{_inside(element, level)}</b></div>"
        case "label":
            return f"{_inside(element, level)} "
        case "list":
            kind = "ol" if element.get("list-type") == "order" and element.find("*/label") is None else "ul"
            return f"<{kind}>{_inside(element, level)}</{kind}>"
        case "list-item":
            return f"<li>{_first_run_in(_title(element, '', level) + ' ', _inside(element, level, 'label'))}</li>"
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
            return f" {_ID_LABELS.get(element.get('pub-id-type', ''), '')}{_inside(element, level)}"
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
            spans = "".join(f' {name}="{escape(value)}"' for name in ("colspan", "rowspan") if (value := element.get(name)))
            return f"<{_AS_HTML[tag]}{spans}>{_inside(element, level)}</{_AS_HTML[tag]}>"
        case _:
            return _inside(element, level)


def _inside(element: _Element, level: int, *without: str) -> str:
    parts = (("" if each.tag in without else _html(each, level)) + escape(each.tail or "") for each in element)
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
    if tex := "".join(source.itertext()) if (source := element.find(".//tex-math")) is not None else "":  # type: ignore[arg-type]
        written = f"<tex-math display={'block' if is_block else 'inline'}>{escape(tex)}</tex-math>"
    else:
        written = _inside(element, level, "label").strip() or "[a formula that is only a picture]"
    return f"<div>{written} {label}</div>" if is_block else written


def _citation(element: _Element, level: int) -> str:
    """Fields come with no punctuation between them, and a volume must not run into a page."""
    text = escape(element.text or "")
    for each in element:
        part = _html(each, level)
        previous = each.getprevious()
        if previous is not None and not (previous.tail or "").strip() and _NOT_TOUCHING.match(text.rstrip()[-1:]):
            is_listed = element.tag == "person-group" or each.tag == previous.tag
            joint = "–" if each.tag == "lpage" else ", " if is_listed or each.tag in ("fpage", "issue") else ". "
            text = text.rstrip() + (" " if text.rstrip()[-1] in ".?!,;:" else joint)
        text += ("et al." if each.tag == "etal" and not part else part.strip() if each.tag != "pub-id" else part) + escape(each.tail or "")
    return text


def _is_bare_number(reference: _Element) -> bool:
    """Whether a citation's number touches the word before it, since the journal's style would raise it."""
    previous, parent = reference.getprevious(), reference.getparent()
    before = (previous.tail if previous is not None else parent.text if parent is not None else "") or ""
    return (reference.text or "")[:1].isdigit() and bool(re.search(r"(?:[^\W_]|[.)%])$", before))
