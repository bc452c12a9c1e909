"""An element of an HTML tree as Markdown."""

import re
from urllib.parse import quote, unquote, urljoin

from html_to_markdown import ConversionOptions, PreprocessingOptions, convert
from lxml.etree import strip_elements, strip_tags
from lxml.html import HtmlElement, tostring

from sourcefold.reading.html import code, formulas, lists, tables
from sourcefold.reading.html.tree import (
    BLOCKS,
    HEADINGS,
    drop,
    holds,
    is_inside,
    new,
    parent_of,
    rewrite,
    text_nodes,
    text_of,
)
from sourcefold.text.cleaning import visible
from sourcefold.text.markup import without_markup

_OPTIONS = ConversionOptions(
    autolinks=False,
    bullets="-",
    compact_tables=True,
    extract_metadata=False,
    preprocessing=PreprocessingOptions(enabled=False),
)
_NOT_TEXT = (
    "script", "style", "template", "svg", "canvas", "iframe", "object", "embed", "video", "audio", "select",
    "input", "textarea", "head", "title", "meta", "link", "rp", "img", "source",
)  # fmt: skip
_UNDERSTOOD = frozenset({
    "a", "blockquote", "br", "code", "del", "div", "em", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "li",
    "ol", "p", "pre", "strong", "table", "td", "th", "tr", "ul",
})  # fmt: skip
_RENAMED = {
    "b": "strong",
    "i": "em",
    "s": "del",
    "strike": "del",
    "tt": "code",
    "kbd": "code",
    "samp": "code",
}
_ENCLOSED = {"q": "“”", "rt": "()"}
_HOLD_ONLY_TEXT = ("p", "pre", "code", "a", "br", *HEADINGS)
_KEPT_ATTRIBUTES = {"a": "href", "code": "class", "ol": "start"}
# Unicode sets these aside for a program's own use. They take text past the converter's escaping.
_OPEN, _CLOSE, _TILDE, _FORMULA = "\ufde8", "\ufde9", "\ufdea", "\ufdeb"
_RESERVED = re.compile(f"[{_OPEN}-{_FORMULA}]")
_FORMULA_NUMBER = re.compile(rf"{_FORMULA}(\d+){_FORMULA}")
_STYLED = re.compile(
    r"vertical-align\s*:\s*(sup|sub)|(line-through)|(?<!\S)(sup|sub)(?:er)?script(?!\S)", re.I
)
_SYMBOL = re.compile(r"[^\s.]{1,12}")
_LONGEST_LABEL = 40
_DEEPEST = 100
_SPACES = re.compile(r"\s+")
_LINK_SYNTAX = re.compile(r"\]\(|^\s*\[[^\]]*\]:")


def to_markdown(element: HtmlElement, base_url: str = "") -> str:
    """All that is in `element`, which is changed in the process. Links are relative to `base_url`."""
    formulas.normalise(element)
    code.normalise(element)
    drop_all_but_text(element)
    return write(element, base_url)


def write(element: HtmlElement, base_url: str) -> str:
    """`to_markdown` for an element that has been through its first three steps."""
    root = new("div")
    element.tail = None
    root.append(element)
    _clean_text(root)
    _tag_styles(root)
    _write_scripts(root)
    lists.normalise(root)
    _resolve_links(root, base_url)
    tables.normalise(root)
    written = _set_formulas_aside(root)
    _simplify(root)
    _spare_escapes(root)
    text = convert(tostring(root, encoding="unicode"), _OPTIONS).content or ""
    text = _FORMULA_NUMBER.sub(lambda number: written[int(number[1])], text)
    return text.replace(_OPEN, "[").replace(_CLOSE, "]").replace(_TILDE, "~").strip("\n")


def drop_all_but_text(root: HtmlElement) -> None:
    """Pictures are left out, but for an emoji, a symbol in a sentence, or all that a table's cell says."""
    for box in root.xpath(".//input[@type = 'checkbox'][@disabled]"):
        rewrite(box, "span", "☐" if box.get("checked") is None else "☑")
    for picture in root.xpath(".//img | .//svg | .//td/*[self::i or self::span][not(node())]"):
        name = next(
            filter(None, map(picture.get, ("alt", "aria-label", "title"))), picture.findtext("title") or ""
        )
        if not 0 < len(name) <= _LONGEST_LABEL:
            continue
        cell = next(picture.iterancestors("td"), None)
        is_emoji = len(name) < 3 and not name.isascii()
        if is_emoji or (cell is not None and len(cell) == 1 and text_of(cell) == text_of(picture)):
            rewrite(picture, "span", name)
        elif _SYMBOL.fullmatch(name) and (picture.tail or "")[:1].isalnum() and parent_of(picture).tag == "p":
            # Older pages draw `μ` as a picture, and without it `5 μg` would be `5 g`.
            rewrite(picture, "span", f"[{name}]")
    strip_elements(root, *_NOT_TEXT, with_tail=False)


def _clean_text(root: HtmlElement) -> None:
    """Invisible characters go before the converter looks for text that would be taken for markup."""
    blocks_of_code = set(root.iterfind(".//pre/code"))
    for element, part, text in text_nodes(root):
        if text.isascii() and text.isprintable():
            continue
        text = visible(_RESERVED.sub("", text))
        is_code = part == "text" and element in blocks_of_code
        setattr(element, part, "\n".join(text.splitlines()) if is_code else _SPACES.sub(" ", text))


def _tag_styles(root: HtmlElement) -> None:
    """Word processors raise, lower and strike text by a style."""
    for span in root.xpath(
        ".//span[@style or @class][not(.//sup or .//sub or ancestor::sup or ancestor::sub)]"
    ):
        if styled := _STYLED.search(f"{span.get('style', '')} {span.get('class', '')}"):
            span.tag = "del" if styled[2] else (styled[1] or styled[3]).lower()


def _write_scripts(root: HtmlElement) -> None:
    """Exponents and subscripts, and the marks of notes, which must not be taken for exponents."""
    for element in reversed(list(root.iter("sup", "sub"))):
        text, parent = text_of(element), parent_of(element)
        links = [parent] if parent.tag == "a" and text_of(parent) == text else element.findall(".//a")
        if text and holds(element, formulas.INLINE):
            element.text = ("^(" if element.tag == "sup" else "_(") + (element.text or "")
            element.append(new("span", ")"))
        elif not links or element.tag == "sub":
            markup = tostring(element, encoding="unicode", with_tail=False)
            rewrite(element, "span", without_markup(markup))
        elif 0 < len(text) <= _LONGEST_LABEL and all("#" in each.get("href", "#") for each in links):
            rewrite(element, "span", text if text[0] in "[(" else f"[{text}]")
        element.tag = "span"


def _resolve_links(root: HtmlElement, base_url: str) -> None:
    page = unquote(base_url.partition("#")[0])
    for link in list(root.iter("a")):
        target, text = absolute(link.get("href", ""), base_url), link.text_content().strip()
        leads_away = target and unquote(target.partition("#")[0]) != page
        if not leads_away and text in ("¶", "#", "§", "🔗", "↩", "↩︎", "↑", "^"):
            drop(link)
        elif not leads_away or text in ("", target) or is_inside(link, "code") or holds(link, "pre", "table"):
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


def absolute(reference: str, base_url: str) -> str:
    """The address, fit to stand in a Markdown link. It is empty for one such as `javascript:`."""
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
        if is_inside(element, "td", "th"):
            # A bar would end the cell, and with a backslash it would be TeX's double bar.
            tex = tex.replace("\\|", "\\Vert ").replace("|", "\\vert ").rstrip()
        written.append(fence + tex + fence)
    return written


def _simplify(root: HtmlElement) -> None:
    """Leave the converter only tags that Markdown has, so that it drops nothing by rules of its own."""
    for element in root.iter():
        tag = str(element.tag)
        if marks := _ENCLOSED.get(tag):
            element.text = marks[0] + (element.text or "")
            element.append(new("span", marks[1]))
        tag = _RENAMED.get(tag, tag)
        if tag not in _UNDERSTOOD:
            tag = "div" if tag in BLOCKS else "span"
        elif tag in ("strong", "em", "del", "code") and not (len(element) or element.text):
            tag = "span"
        element.tag = tag
        for name in list(element.attrib):
            if name != _KEPT_ATTRIBUTES.get(tag):
                del element.attrib[name]
    _flatten(root)
    strip_tags(root, "span")
    for item in reversed(list(root.iter("li"))):
        if not item.text_content().strip():
            drop(item)


def _flatten(root: HtmlElement) -> None:
    """The converter drops what is nested too deeply, and indents every line once for each level."""
    depths = {root: 0}
    for element in list(root.iterdescendants()):
        depth = depths[parent_of(element)]
        if depth >= _DEEPEST and (element.tag not in _HOLD_ONLY_TEXT or depth > 2 * _DEEPEST):
            if element.tag in BLOCKS:
                element.addprevious(new("br"))
                element.append(new("br"))
            element.tag = "span"
        depths[element] = depth + (element.tag != "span")


def _spare_escapes(root: HtmlElement) -> None:
    """Brackets and tildes are common in prose, and need an escape only where they would make markup."""
    for element, part, text in text_nodes(root):
        if "~" in text and "~~" not in text and text.strip() != "~":
            setattr(element, part, text := text.replace("~", _TILDE))
        if (
            ("[" in text or "]" in text)
            and not _LINK_SYNTAX.search(text)
            and not _is_in_a_link(element, part)
        ):
            setattr(element, part, text.replace("[", _OPEN).replace("]", _CLOSE))


def _is_in_a_link(element: HtmlElement, part: str) -> bool:
    return is_inside(element, "a") or (part == "text" and element.tag == "a")
