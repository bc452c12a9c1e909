"""What the front of a JATS article says of it."""

from lxml import etree
from lxml.etree import _Element

from sourcefold.model import Author, Hit
from sourcefold.text.cleaning import plain
from sourcefold.text.dates import from_parts
from sourcefold.text.hits import clean_hit

_ID_NAMES = {"doi": "doi", "pmid": "pmid", "pmcid": "pmcid", "pmc": "pmcid"}
_OF_THE_ISSUE = ("ppub", "collection")


def described(article: _Element) -> Hit:
    def field(path: str) -> str:
        return text_of(article.find(f"front/article-meta/{path}"))

    dates = {
        each.get("pub-type") or each.get("date-type"): date
        for each in article.iterfind("front/article-meta/pub-date")
        if (date := _date(each))
    }
    issued = next((dates[name] for name in _OF_THE_ISSUE if name in dates), None)
    hit = Hit(
        title=": ".join(filter(None, (field("title-group/article-title"), field("title-group/subtitle")))),
        url="",
        snippet=field("abstract"),
        authors=authors_of(article),
        published=dates.get("epub") or dates.get("pub") or issued,
        issued=issued,
        venue=text_of(article.find("front/journal-meta//journal-title")),
        volume=field("volume"),
        issue=field("issue"),
        pages="-".join(dict.fromkeys(filter(None, (field("fpage"), field("lpage")))))
        or field("elocation-id"),
        type="article",
        ids={
            name: value
            for kind, name in _ID_NAMES.items()
            if (value := field(f"article-id[@pub-id-type='{kind}']"))
        },
    )
    return clean_hit(hit, "paper")


def authors_of(article: _Element) -> tuple[Author, ...]:
    # Newer files state the role once, for the group.
    path = "front/article-meta/contrib-group/contrib[@contrib-type='author' or not(@contrib-type)]"
    return tuple(map(_author, article.xpath(f"{path}[not(../@content-type='editor')]")))


def text_of(element: _Element | None) -> str:
    return "" if element is None else plain(etree.tostring(element, encoding="unicode", with_tail=False))


def _author(contributor: _Element) -> Author:
    if (group := contributor.find("collab")) is not None:
        # The group's members may be listed inside it.
        return Author(plain(group.text) or text_of(next(iter(group), None)), organisation=True)
    family, given, suffix = (
        text_of(contributor.find(f".//{part}")) for part in ("surname", "given-names", "suffix")
    )
    return (
        Author.person(family, given, suffix)
        if family or given
        else Author(text_of(contributor.find("string-name")))
    )


def _date(element: _Element) -> str | None:
    parts = (text_of(element.find(part)) for part in ("year", "month", "day"))
    return from_parts(*(int(part) if part.isdecimal() and len(part) < 5 else None for part in parts))
