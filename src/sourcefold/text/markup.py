"""HTML, JATS and publishers' XML as text.

Most tags are simply removed. Those that change what their text says, such as `sup`, `del` and `math`,
are written out in plain characters.
"""

import re
from functools import cache, lru_cache
from html import unescape

from sourcefold.text.exponents import lowered, raised
from sourcefold.text.patterns import regex

_PREFIX = r"(?:[\w.-]++:)?+"
# The commonest come first, as they are tried in turn.
_INLINE_TAGS = (
    "a|em|strong|span|code|b|i|abbr|acronym|bdi|bdo|big|cite|del|dfn|font|ins|kbd|mark|nobr|q|s|samp|small|"
    "strike|sub|sup|time|tt|u|var|wbr|scp|sc|italic|bold|underline|overline|monospace|roman|sans-serif|"
    "small-caps|emphasis|named-content|styled-content|ext-link|xref|inline-graphic|mjx-[\\w-]+"
)
_BLOCK_TAGS = (
    "p|br|li|div|img|address|article|aside|audio|blockquote|body|button|caption|center|col|colgroup|dd|"
    "details|dl|dt|embed|figcaption|figure|footer|form|h[1-6]|head|header|hr|html|iframe|input|main|nav|"
    "noscript|ol|picture|pre|section|source|summary|svg|table|tbody|td|tfoot|th|thead|title|tr|ul|video|"
    "break|\\w+:[\\w-]+"
)
_ATTRIBUTE = r"""\s++[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]*+)"""
_TAG_END = rf"(?:\s*+/?>|(?:\s++[\w:.-]++(?!\s*=))*+(?:{_ATTRIBUTE})++[^<>]*+>)"
# An HTML parser would swallow `vector<int>` and `a<b and c>d`, which are common in titles and
# abstracts. So a tag is markup only if HTML knows its name, or it closes, or it has attributes.
_INLINE = regex(rf"</?+(?ai:{_INLINE_TAGS}|\w++:(?:{_INLINE_TAGS})){_TAG_END}")
_BLOCK = regex(
    rf"<(?:/[a-z][\w:-]*+\s*+>|(?:{_BLOCK_TAGS}){_TAG_END}|[a-z][\w:-]*+(?:{_ATTRIBUTE})++[^<>]*+>|[!?][^<>]*+>)",
    re.I,
)
_BARE_TAG = regex(r"<(/?[A-Za-z][\w-]*+)>")
# Without its semicolon `&copy=1` in a link is text, though HTML's legacy rules decode it.
_ENTITY = regex(r"&#?\w{1,32};")

_SUPERSCRIPTS = ("sup", "superscript")
_SUBSCRIPTS = ("sub", "inf", "subscript")
_STRUCK = ("del", "s", "strike")
_TEX = ("tex-math", "tex", "equationsource")
# These hold one formula in several notations.
_FORMULAS = ("inline-formula", "disp-formula", "alternatives", "formula", "inlineequation")
_NAMES = "|".join((*_SUPERSCRIPTS, *_SUBSCRIPTS, *_STRUCK, *_TEX, *_FORMULAS, "math", "script"))
_STYLES = r"""vertical-align: ?su|line-through|class=.su(?:p|b|perscript|bscript)["']"""
_SHIFT = regex(r"""(?:vertical-align: ?|class=.)su([pb])(?:er)?(?:script)?\b""")
_MARKED = rf"""aria-hidden=.true|katex-html|class=.MathJax|class=.latex|{_STYLES}"""
_MEANINGFUL = regex(
    rf"<{_PREFIX}({_NAMES}|(?:span|div|nobr|svg|img|mjx-math)(?=\s[^<>]*?(?:{_MARKED}))){_TAG_END}", re.I
)
# Whether there is more to do than to remove tags. Each branch starts with a literal, to fail soon.
_NEEDS_CARE = regex(
    r"<(?:/(?:a>(?:(?<=>\d</a>)|(?<=>\d\d</a>))|(?:t[dh]|li)>(?<=\d</...)|xref|ext-link|\w++(?::|-content))|!"
    rf"|(?=[^apAP/])(?ai:(?:{_NAMES}|style)[\s>]|span\s[^<>]*?(?:{_STYLES})|img\s[^<>]*?class=.latex))"
)
_HIDDEN = regex(
    r"<(?:!--.*?(?:-->|\Z)|(script|style)\b(?![^<>]*math/tex)[^<>]*+>(?:(?!<\1\b).)*?</\1\s*>)", re.I | re.S
)
_CDATA = regex(r"<(?:!\[CDATA\[(.*?)(?:\]\]>|\Z)|\?CDATA(.*?)(?:\?>|\Z))", re.S)
# MathJax and Wikipedia repeat the formula in an attribute, and may leave its `<` unescaped.
_FORMULA_ATTRIBUTE = regex(r' (?:data-mathml|data-latex|alttext)="[^"]*+"')
_NOTE_LINK = rf"{_PREFIX}(?:a\s[^<>#]*+#|xref\b|cross-refs?\b)[^<>]*+>"
_IN_A_NOTE = regex(rf"<{_NOTE_LINK}\s*\Z", re.I)
_HAS_A_NOTE = regex(f"<{_NOTE_LINK}", re.I)
_ATTACHED_NOTE = regex(rf"(<(?<=[\w.,;:!?%)”’]<){_NOTE_LINK})(\d{{1,3}})(?=</)", re.I)
_BETWEEN_NUMBERS = regex(r"</(?:t[dh]|li)>(?<=\d</...)(?=(?:\s*+<[^<>]*+>){1,6}+\s*+[-−+]?\d)")
# Publishers drop the spaces around these elements. They hold whole words, except with `fixed-case`.
_WHOLE_WORDS = regex(
    rf"<{_PREFIX}(styled-content|named-content|ext-link)(?![^<>]*fixed-case)[^<>]*+(?<!/)>"
    rf"(?:[^<]++|<(?!/?{_PREFIX}\1))*+</{_PREFIX}\1>"
)
_ORDINAL = regex(r"st|nd|rd|th|er|re|[èe]re|i?[èe]me", re.I)
_PROSE = regex(r"[^\W\d]{2} \S++ [^\W\d]{2}")
_FIRST_NUMBER = regex(r"[-−–+]?\d+")
_TEX_BODY = regex(r"\\begin\s*\{document\}(.*?)(?:\\end\s*\{document\}|\Z)", re.S)
_ALT = regex(r"""\salt=(?:"([^"]*+)"|'([^']*+)')""")
_NUMERIC_FRACTION = regex(r"\d+/\d+")
_DEEPEST = 6


def decode_entities(text: str) -> str:
    return _ENTITY.sub(lambda entity: unescape(entity[0]), text) if "&" in text else text


def without_markup(markup: str) -> str:
    """The text of a fragment, with its white space not yet tidied."""
    if "<" not in markup:
        return decode_entities(markup)
    if needs_care := _NEEDS_CARE.search(markup):
        markup = _HIDDEN.sub(" ", _CDATA.sub(r"\1\2", markup))
    if not (needs_care and _NEEDS_CARE.search(markup)):
        return _without_tags(markup, markup)
    if "math" in markup:
        markup = _FORMULA_ATTRIBUTE.sub("", markup)
    markup = _BETWEEN_NUMBERS.sub(r";\g<0>", _ATTACHED_NOTE.sub(r"\1[\2]", markup))
    return _Fragment(_WHOLE_WORDS.sub(_set_apart, markup)).text()


def _set_apart(element: re.Match[str]) -> str:
    before = element.string[max(0, element.start() - 1) : element.start()]
    after = element.string[element.end() : element.end() + 1]
    return " " * (before.isalnum() or before in (",", ";", ":")) + element[0] + " " * after.isalnum()


def _without_tags(markup: str, whole: str) -> str:
    text = _BLOCK.sub(" ", _INLINE.sub("", markup))
    if "<" in text and "</" in whole:
        names = _bare_tags(whole)
        text = _BARE_TAG.sub(lambda tag: " " if f"/{tag[1]}" in names else tag[0], text)
    return decode_entities(text)


@lru_cache(maxsize=1)
def _bare_tags(markup: str) -> frozenset[str]:
    return frozenset(_BARE_TAG.findall(markup))


@cache
def _tags_named(name: str) -> re.Pattern[str]:
    return re.compile(rf"<(/?+){_PREFIX}{name}{_TAG_END}", re.I)


class _Fragment:
    """Markup in which some elements need more than their tags removed."""

    def __init__(self, markup: str, depth: int = 0) -> None:
        self._markup = markup
        self._depth = depth
        self._closings: dict[str, dict[int, re.Match[str]]] = {}
        self._has_mathml = _tags_named("math").search(markup) is not None if "math" in markup else False
        self._has_tex = "math/tex" in markup
        self._written = [""]
        self._after_mathml = False

    def text(self) -> str:
        markup, at = self._markup, 0
        while self._depth < _DEEPEST and (tag := _MEANINGFUL.search(markup, at)):
            before = markup[at : tag.start()]
            self._write(_without_tags(before, markup))
            name, at = tag[1].lower(), tag.end()
            if closing := self._closing(name, tag):
                self._element(name, tag[0], markup[at : closing.start()], before)
                at = closing.end()
            elif name == "img":
                self._write(
                    _tex("".join(alt.groups("")))
                    if "latex" in tag[0] and (alt := _ALT.search(tag[0]))
                    else " "
                )
            elif name == "sup" and (number := _FIRST_NUMBER.match(markup, at)):
                # A snippet may be cut off inside the element.
                self._written.append(raised(number[0]))
                at = number.end()
            elif not tag[0].endswith("/>"):
                self._write(_without_tags(tag[0], markup))
        self._write(_without_tags(markup[at:], markup))
        return "".join(self._written)

    def _closing(self, name: str, opening: re.Match[str]) -> re.Match[str] | None:
        # All tags of a name are paired at once, so that many unclosed ones take no longer than one.
        if name not in self._closings:
            pairs = self._closings[name] = {}
            opened: list[int] = []
            for tag in _tags_named(name).finditer(self._markup):
                if not tag[1] and not tag[0].endswith("/>"):
                    opened.append(tag.start())
                elif tag[1] and opened:
                    pairs[opened.pop()] = tag
        return self._closings[name].get(opening.start())

    def _element(self, name: str, tag: str, content: str, before: str) -> None:
        shift = _SHIFT.search(tag)
        if name == "math":
            self._mathml(tag, content)
        elif name in _FORMULAS:
            self._formula(name, content)
        elif name in _TEX or name == "script":
            self._tex(name, content)
        elif name in _SUPERSCRIPTS or (shift and shift[1] == "p"):
            is_note = _HAS_A_NOTE.search(content) or _IN_A_NOTE.search(before[-300:])
            self._script(self._inner(content), above=True, is_note=bool(is_note))
        elif name in _SUBSCRIPTS or shift:
            self._script(self._inner(content), above=False)
        elif name in _STRUCK or "line-through" in tag:
            struck = self._inner(content).strip()
            self._write(f" ~~{struck}~~ " if struck else " ")
        elif not self._is_a_drawing(tag, content):
            self._write(self._inner(content))
            self._after_mathml = "<math" in content or self._after_mathml

    def _is_a_drawing(self, tag: str, content: str) -> bool:
        """KaTeX and MathJax lay a formula out in spans, beside the MathML or TeX that says what it means."""
        return "<math" not in content and (self._has_mathml or (self._has_tex and "MathJax" in tag))

    def _inner(self, content: str) -> str:
        return _Fragment(content, self._depth + 1).text() if "<" in content else decode_entities(content)

    def _formula(self, name: str, content: str) -> None:
        inner = _Fragment(content, self._depth + 1)
        margin = " " * (name == "disp-formula")
        for notation in ("math", *_TEX):
            for tag in _tags_named(notation).finditer(content):
                if closing := inner._closing(notation, tag):
                    if text := self._inner(content[tag.start() : closing.end()]):
                        self._write(margin + text + margin)
                        return
                    break
        self._write(margin + inner.text() + margin)

    def _mathml(self, tag: str, content: str) -> None:
        from sourcefold.text.mathml import formula

        margin = " " * ("block" in tag)
        self._write(margin + formula(content) + margin)
        self._after_mathml = True

    def _tex(self, name: str, content: str) -> None:
        if not (name == "script" and self._after_mathml):
            self._write(_tex(content))
        self._after_mathml = False

    def _script(self, content: str, *, above: bool, is_note: bool = False) -> None:
        text = " ".join(content.split())
        if is_note and text:
            text = "[" + text.replace("[", "").replace("]", "") + "]"
        elif _PROSE.search(text):
            text = f" {text} "  # Several words in `sup` or `sub` are small print, not an exponent.
        elif text and not (above and (_ORDINAL.fullmatch(text) or text[0] + text[-1] == "[]")):
            self._undo_indenting(above=above, signed=not text[0].isalnum())
            text = raised(text) if above else lowered(text)
        self._written.append(text + " " * content[-1:].isspace())

    def _undo_indenting(self, *, above: bool, signed: bool) -> None:
        """Crossref may put each element on a line of its own. The 13 of ¹³C belongs to what follows."""
        last = self._written[-1]
        word = last.rstrip()
        if "\n" in last[len(word) :] and (not above or signed or word[-1:].isdecimal()):
            self._written[-1] = word

    def _write(self, text: str) -> None:
        if text:
            # Next to a formula, write (1/2)x and not 1/2x, and keep two numbers apart, as in 2 1/2.
            if self._after_mathml and text[0].isalpha() and _NUMERIC_FRACTION.fullmatch(self._written[-1]):
                self._written[-1] = f"({self._written[-1]})"
            meets_a_number = text[0].isdecimal() and self._written[-1][-1:].isdecimal()
            self._written.append(" " * meets_a_number + text)
            self._after_mathml &= text.isspace()


def _tex(source: str) -> str:
    """TeX stays TeX, as in arXiv's abstracts, but without the document that some publishers put around it."""
    source = decode_entities(body[1] if (body := _TEX_BODY.search(source)) else source).strip()
    source = source.removeprefix("%").strip()
    return source if not source or source.startswith(("\\(", "\\[")) or "$" in source else f"${source}$"
