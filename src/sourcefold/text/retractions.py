"""Titles in which a publisher or an index says that the work itself was retracted."""

import re

from sourcefold.text.patterns import regex

_WORD = r"(?:retracted|withdrawn)"
_LABEL = rf"(?:{_WORD}(?: (?:article|chapter|paper|manuscript|book|abstract))?|(?:article|paper) {_WORD})"
_MARKED = regex(
    rf"^(?:{_LABEL}(?: ?[:：—]| [-–] )|[\[(*]+{_LABEL}[\])*]|retracted article\. )"
    # In capitals a label needs no colon, unless the whole title is in capitals.
    r"|(?-i:^(?=.*[a-z])(?:(?:RETRACTED|WITHDRAWN)(?: ARTICLE)?\.? "
    r"|.*(?::| [-–—]) (?:RETRACTED|WITHDRAWN)\.?$))"
    rf"|[\[(]{_LABEL}(?:[\])]\.?$|\. see\b| in\b[^\[\]]*\]\.?$)",
    re.I,
)
_ON_A_PAGE = regex(r"WITHDRAWN:|(?i:retracted(?: article)?:|\[retracted\]|.*[(\[]retracted[)\]]$)")
# A notice often quotes the marked title of the work that it retracts.
_NOTICE = regex(
    r"\W*(?:(?:retraction|withdrawal)(?: note| notice| statement)?(?: ?:| (?:to|for|of)\b ?[:\"“‘])"
    r"|(?:notice|statement) of retraction|expression of concern|comment on|correction|erratum)",
    re.I,
)


def says_retracted(title: str, is_paper: bool) -> bool:
    """A headline may well open with "Withdrawn:", so outside papers only the publishers' own labels count."""
    if is_paper and title.startswith("REMOVED: "):  # Elsevier's label for an article that it has taken down.
        return True
    lowered = title.lower()
    if "retracted" not in lowered and "withdrawn" not in lowered:
        return False
    return bool(_MARKED.search(title) if is_paper else _ON_A_PAGE.match(title)) and not _NOTICE.match(title)
