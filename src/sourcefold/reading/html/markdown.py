"""An element of an HTML tree as Markdown."""

import re
from urllib.parse import quote, urldefrag, urljoin

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from lxml.etree import strip_elements, strip_tags
from lxml.html import HtmlElement, tostring

from sourcefold.reading.html import code, formulas, tables
from sourcefold.reading.html.tree import BLOCKS, HEADINGS, drop, holds, is_inside, new, rewrite, text_nodes, text_of
from sourcefold.text.cleaning import visible
from sourcefold.text.markup import without_markup

_OPTIONS = ConversionOptions(
    autolinks=False,
    bullets="-",
    compact_tables=True,
    extract_metadata=False,
    max_depth=1024,
    preprocessing=PreprocessingOptions(enabled=False),
)
NOT_TEXT = (
    "script", "style", "template", "svg", "canvas", "iframe", "object", "embed", "video", "audio", "select",
    "input", "textarea", "head", "title", "meta", "link", "rp",
)  # fmt: skip
_UNDERSTOOD = frozenset(
    "a blockquote br code del div em h1 h2 h3 h4 h5 h6 hr li ol p pre strong table td th tr ul".split()
)
_RENAMED = {"b": "strong", "i": "em", "s": "del", "strike": "del", "tt": "code", "kbd": "code", "samp": "code"}
_KEPT_ATTRIBUTES = {"a": "href", "code": "class", "ol": "start"}
# Unicode sets these aside for a program's own use. They take text past the converter's escaping.
_OPEN, _CLOSE, _FORMULA = "\ufde8", "\ufde9", "\ufdea"
_RESERVED = re.compile(f"[{_OPEN}{_CLOSE}{_FORMULA}]")
_FORMULA_NUMBER = re.compile(rf"{_FORMULA}(\d+){_FORMULA}")
_LINK_SYNTAX = re.compile(r"\]\(|^\s*\[[^\]]*\]:")


def to_markdown(element: HtmlElement, base_url: str = "") -> str:
    """All that is in `element`, which is changed in the process. Links are relative to `base_url`."""
    formulas.normalise(element)
    code.normalise(element)
    return write(element, base_url)


def write(element: HtmlElement, base_url: str) -> str:
    """`to_markdown` for an element whose formulas and code are normalised already."""
    root = new("div")
    element.tail = None
    root.append(element)
    strip_elements(root, *NOT_TEXT, with_tail=False)
    _clean_text(root)
    _write_scripts(root)
    _resolve_links(root, base_url)
    tables.normalise(root)
    written = _set_formulas_aside(root)
    _simplify(root)
    text = convert(tostring(root, encoding="unicode"), _OPTIONS).content or ""
    text = _FORMULA_NUMBER.sub(lambda number: written[int(number[1])], text)
    return text.replace(_OPEN, "[").replace(_CLOSE, "]").strip("\n")


def _clean_text(root: HtmlElement) -> None:
    """Invisible characters go before the converter looks for text that would be taken for markup."""
    for element, part, text in text_nodes(root):
        if not (text.isascii() and text.replace("\n", "").isprintable()):
            # The full stop keeps a final line break.
            lines = f"{visible(_RESERVED.sub('', text))}.".splitlines()
            setattr(element, part, "\n".join(lines)[:-1])


def _write_scripts(root: HtmlElement) -> None:
    for element in reversed(list(root.iter("sup", "sub"))):
        text = text_of(element)
        parent = element.getparent()
        is_whole_link = parent.tag == "a" and text_of(parent) == text
        if holds(element, formulas.INLINE) or not text:
            element.tag = "span"
        elif element.tag == "sup" and (is_whole_link or holds(element, "a")):
            element.tag = "span"
            if text[0] not in "[(" and len(text) < 40:
                rewrite(element, "span", f"[{text}]")
        else:
            rewrite(element, "span", without_markup(tostring(element, encoding="unicode", with_tail=False)))


def _resolve_links(root: HtmlElement, base_url: str) -> None:
    page = urldefrag(base_url).url
    for link in list(root.iter("a")):
        target, text = _absolute(link.get("href", ""), base_url), link.text_content().strip()
        leads_away = target and target.partition("#")[0] != page
        if not leads_away and text in ("¶", "#", "§", "🔗", "↩", "↩︎", "↑", "^"):
            drop(link)
        elif not (leads_away and text) or is_inside(link, "code") or holds(link, "pre", "table"):
            link.tag = "span"
        elif text == target:
            link.tag = "span"
        elif holds(link, *HEADINGS, "p", "li"):
            # A card: its heading or first paragraph takes the link, and the rest stays apart.
            first = next(link.iter(*HEADINGS), None)
            first = next(link.iter("p", "li")) if first is None else first
            link.tag, inner = "div", new("a", first.text or "")
            inner.set("href", target)
            inner.extend(first)
            first.text = None
            first.append(inner)
        else:
            link.set("href", target)


def _absolute(reference: str, base_url: str) -> str:
    try:
        url = urljoin(base_url, reference.strip())
    except ValueError:
        return ""
    if not url.lower().startswith(("http://", "https://", "mailto:", "ftp://")):
        return ""
    return re.sub(rf"[\s<>()|\\\"`{_OPEN}-{_FORMULA}]", lambda found: quote(found[0]), url)


def _set_formulas_aside(root: HtmlElement) -> list[str]:
    written: list[str] = []
    for element in list(root.iter(formulas.INLINE, formulas.DISPLAY)):
        tex = element.text_content().replace("\n", " ")
        is_block = element.tag == formulas.DISPLAY and not is_inside(element, "td", "th", "a", *HEADINGS)
        fence = "$$" if is_block or element.get("display") is not None else "$"
        rewrite(element, "p" if is_block else "span", f"{_FORMULA}{len(written)}{_FORMULA}")
        written.append(fence + (tex.replace("|", "\\|") if is_inside(element, "td", "th") else tex) + fence)
    return written


def _simplify(root: HtmlElement) -> None:
    """Leave the converter only tags that Markdown has, so that it drops nothing by rules of its own."""
    for element in root.iter():
        tag = str(element.tag)
        if tag == "q":
            element.insert(0, new("span", f"“{element.text or ''}"))
            element.text = None
            element.append(new("span", "”"))
        tag = _RENAMED.get(tag, tag)
        if tag not in _UNDERSTOOD:
            tag = "div" if tag in BLOCKS else "span"
        element.tag = tag
        for name in element.keys():
            if name != _KEPT_ATTRIBUTES.get(tag):
                del element.attrib[name]
    strip_tags(root, "span")
    # Brackets are common in prose, and need an escape only where they would make a link.
    for element, part, text in text_nodes(root):
        is_label = is_inside(element, "a") or (part == "text" and element.tag == "a")
        if ("[" in text or "]" in text) and not (is_label or _LINK_SYNTAX.search(text)):
            setattr(element, part, text.replace("[", _OPEN).replace("]", _CLOSE))
