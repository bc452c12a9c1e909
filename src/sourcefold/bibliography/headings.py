"""What the columns of a table and the keys of a JSON object mean."""

import re
from collections.abc import Iterable
from functools import lru_cache

from sourcefold.bibliography.file_format import slots

_SLOTS = slots(
    title="title articletitle documenttitle itemtitle papertitle primarytitle titleprimary "
    "displayname headline ti",
    authors="authors author authorfullnames authornames creators authorsprimary authorlist "
    "authorshipsauthordisplayname authorshipsrawauthorname contributors au af",
    inverted_authors="authorsfamilyfirst",
    editors="editors editor be",
    year="year publicationyear pubyear publishedyear yearpublished yearofpublication py",
    published="published publicationdate datepublished dateofpublication pubdate coverdate date",
    issued="issued",
    venue="venue journal sourcetitle publicationtitle journalbook containertitle journaltitle journalname "
    "secondarytitle publication booktitle periodicalfull pubtitle publicationname "
    "primarylocationsourcedisplayname primarylocationdisplayname hostvenuedisplayname so",
    volume="volume vol journalvolume bibliovolume vl",
    issue="issue journalissue issuenumber biblioissue is",
    pages="pages page pagerange pagination pageinfo",
    first_page="pagestart startpage firstpage bibliofirstpage bp",
    last_page="pageend endpage lastpage bibliolastpage otherpages ep",
    doi="doi itemdoi digitalobjectidentifier idsdoi di",
    pmid="pmid pubmedid medlinepmid idspmid pm",
    pmcid="pmcid idspmcid",
    arxiv="arxiv arxivid",
    url="url link articleurl documenturl externalurl primarylocationlandingpageurl plink",
    abstract="abstract abstractnote snippet ab",
    type="itemtype documenttype referencetype type dt publicationtype contenttype doctype",
    publisher="publisher bookpublisher pu",
    series="series collectiontitle seriestitle bookseriestitle se",
    open_access_url="openaccessurl openaccessoaurl",
    retracted="retracted isretracted",
    isbn="isbn isbns bn",
    edition="edition",
    kind="kind",
    citation="citation",
    named_ids="extra archivelocation fulltextlink openurllink",
)
_RANKS = {name: rank for rank, name in enumerate(_SLOTS)}


def plain_heading(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def headings_by_slot(headings: Iterable[str]) -> dict[str, str]:
    """The best heading for each slot. Any other heading, even one like it, is the user's own."""
    return _by_slot(tuple(headings))


@lru_cache(256)
def _by_slot(headings: tuple[str, ...]) -> dict[str, str]:
    spelled = {plain_heading(heading): heading for heading in reversed(headings)}
    if "ti" not in spelled:
        # Outside a table from Web of Science, two letters are more likely a reviewer's initials.
        spelled = {name: heading for name, heading in spelled.items() if len(name) > 2}
    found: dict[str, str] = {}
    for name in sorted(spelled.keys() & _SLOTS, key=_RANKS.__getitem__):
        found.setdefault(_SLOTS[name], spelled[name])
    # In a table without volumes, "Number" is more often the row's number than the issue.
    if "number" in spelled and "volume" in found:
        found.setdefault("issue", spelled["number"])
    return found
