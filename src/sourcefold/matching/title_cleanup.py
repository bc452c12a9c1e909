"""What indexes, citation parsers, news desks and sites add to a title."""

import re
from collections.abc import Callable

from sourcefold.matching.alphabet import plain_words
from sourcefold.model import Hit
from sourcefold.text.patterns import regex

_SEPARATOR = regex(" [-|–—·•»] ")
SITE_SUFFIX = regex(rf"(.+\S) *{_SEPARATOR.pattern} *(.{{2,60}})")

_LEADING_NOTE = regex(
    r"^(?:(?:[\[(](?:pdf|html|book|citation|[bc](?=\])|\d{4}\.\d{4,5}(?:v\d+)?)[\])]"
    r"|(?:retracted(?: article)?|withdrawn):)\s*)+",
    re.I,
)
_TRAILING_NOTE = regex(
    r"(?<=[\]. ?])\[(?:[^\[\]]{0,30}\][. ]*(?=\[|$)|(?:(?:published )?erratum |version \d+;).*)"
    # Chinese references follow the title with the kind of document (GB/T 7714).
    r"|\[[CDJMR](?:/OL)?\](?://.*|\.?$)",
    re.I,
)
# A letter that an export could not encode, and UTF-8 that was read as Windows-1252.
_LOST_LETTER = regex(r"(?<=[a-z])[?\ufffd]+(?=[a-z:])|(?-i:Ã)[\xa1-\xbf]", re.I)
_LOST_PUNCTUATION = regex(r"â(?:€[^\x00-\x7f]?|\?\?)")

# Initials and a surname. Both must start in the same case, which rules out a species such as "E. coli".
_NAME = r"(?:(?:[A-Z]\. ?-?){1,3}[A-Z]|(?:[a-z]\. ?-?){1,3}[a-z])[\w'-]+"
_LEADING_AUTHORS = regex(
    rf"(?:(?:{_NAME},? ){{1,12}}(?:and |& )?|and ?){_NAME}(?:[.,] \(?\d{{4}}\)?)?\. (?=\S+ \S+ \S)"
)
_SENTENCE = regex(r".+?(?:\. |$)")
_YEAR = regex(r"(?:19|20)\d\d[a-z]?")
_TRAILING_VENUE = regex(
    r"(?:[.,][\"”']* (?:in:? )?| in: )(?:the )?(?:proc\b|proceedings of|lecture notes in|to appear"
    r"|submitted (?:to|for)|tech(?:nical|\.) rep|unpublished manuscript"
    r"|(?:ph\.? ?d\.?|master'?s|doctoral) (?:thesis|dissertation))"
    r"(?!.{0,200}\bpart\b)",
    re.I,
)
_SHORTEST_TITLE = 15

_DESK_LABEL = regex(
    r"(?:(?:UPDATE|WRAPUP) \d+|RPT|REFILE|CORRECTED|EXCLUSIVE|BREAKING|Exclusive|Breaking(?: [Nn]ews)?)"
    r" ?[-:]\s*"
)
_BRACKETED_LABEL = regex(
    r"[\[(（【](?:속보|단독|종합|(?:종합)?\d보|速報|詳報|独自|快讯|快訊|独家|獨家)[\])）】]"
)
_NAMES_A_PUBLISHER = regex(
    r"(?:\b(?:News|Times|Post|Herald|Tribune|Gazette|Journal|Daily|Reuters|Zeitung)\b"
    r"|新闻|新聞|日报|日報|晚报|频道|[网網]$|通信(?=[)）])|ニュース|뉴스|일보|신문)"
)
_MOST_CLOSING_PARTS = 3
_CLOSING_PART = regex(r"(?: [-|–—] |｜|(?<=[^\x00-\x7f])[-_|（])[^-|–—｜_（]{2,30}$")


def without_notes(title: str) -> str:
    if title.startswith(("[", "(", "RETR", "Retr", "WITH")):
        title = _LEADING_NOTE.sub("", title)
    if "[" in title:
        title = _TRAILING_NOTE.sub("", title).rstrip() or title
    return without_lost_characters(title) if "?" in title or not title.isascii() else title


def has_lost_a_letter(text: str) -> bool:
    return ("?" in text or not text.isascii()) and _LOST_LETTER.search(text) is not None


def without_lost_characters(text: str) -> str:
    return _LOST_LETTER.sub("", _LOST_PUNCTUATION.sub(" ", text))


def paper_title(title: str, surnames: tuple[str, ...]) -> str:
    """`title` without the authors before it and the venue after it, where a citation was split badly."""
    if ". " in title:
        title = title[_byline_end(title, surnames) :]
    if ". " in title or ", " in title or "n: " in title:
        venue = _TRAILING_VENUE.search(title, _SHORTEST_TITLE)
        return title[: venue.start()] if venue else title
    return title


def _byline_end(title: str, surnames: tuple[str, ...]) -> int:
    end = authors.end() if (authors := _LEADING_AUTHORS.match(title)) else 0
    for part in _SENTENCE.finditer(title, end):
        found = plain_words(part[0])
        closing = [word in surnames or word == "al" or _YEAR.fullmatch(word) for word in found]
        if not all(
            known or len(word) < 3 or word == "and" for word, known in zip(found, closing, strict=True)
        ):
            break
        if any(closing) and len(title) - part.end() >= _SHORTEST_TITLE:
            end = part.end()
    return end


def headline(hit: Hit, site: Callable[[], str]) -> str:
    """The title of a page without a label such as "UPDATE 2-" and without the name of its publisher."""
    if hit.title == hit.url:
        return ""
    title = _without_site(hit, site()) if _SEPARATOR.search(hit.title) else hit.title
    if label := _DESK_LABEL.match(title):
        title = title[label.end() :]
    if not title.isascii():
        title = _BRACKETED_LABEL.sub("", title).strip()
    if not hit.url:
        title = paper_title(title, ())
    return _without_publisher(title) if " - " in title or "|" in title or not title.isascii() else title


def _without_publisher(title: str) -> str:
    for _ in range(_MOST_CLOSING_PARTS):
        part = _CLOSING_PART.search(title, max(_SHORTEST_TITLE // 2, len(title) - 33))
        if not part or not _NAMES_A_PUBLISHER.search(part[0]):
            break
        title = title[: part.start()]
    return title


def _without_site(hit: Hit, site: str) -> str:
    title = hit.title
    if parts := SITE_SUFFIX.fullmatch(title):
        found = plain_words(parts[2])
        name = "".join(found).removeprefix("the")
        labels = site.replace("-", "").split(".")[:-1]
        if name and (
            parts[2] == hit.venue
            or name in site.replace(".", "").replace("-", "")
            or any(
                label in name if len(label) > 3 else name.startswith(label)
                for label in labels
                if len(label) > 2
            )
            or "".join(word[0] for word in found if word != "the") in labels
        ):
            return parts[1]
    return title
