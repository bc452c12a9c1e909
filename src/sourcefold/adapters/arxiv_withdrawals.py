"""Whether an arXiv record says that its paper is withdrawn. arXiv has no field for it, only free text."""

import re

_PAPER = (
    r"(?:(?:current|present|whole|entire|arxiv)\s)?"
    r"(?:paper|article|manuscript|submission|pre-?print|e-?print|work|version|draft|note|report|letter|entry"
    r"|study|thesis|comment|review|research|survey|document|publication|contribution)"
    r"(?:\s\([^()]{1,30}\)|\s[\"“][^\"”]{1,300}[\"”]|,\swhich\s[^,.]{1,120},)?"
)
_VERBS = (
    r"(?:\s(?:h?as|have|had|is|was|been|being|be|to|needs?|must|should|will"
    r"|now|hereby|therefore|thus|\w+ly))*"
)
# After a preposition the paper is not the subject, as in `an earlier version of this paper was withdrawn`.
_AS_SUBJECT = r"(?<!\bof\s)(?<!\bin\s)(?<!\bto\s)(?<!\bfrom\s)\b"
_CLAUSE = r"(?:^|[.,;:!(\[*-]\s?|\b(?:so|therefore|thus|hence|and)\s)"
# A paper that was taken back from a journal or a conference still stands.
_FROM_ARXIV = r"(?!\sfrom\s(?!(?:the\s)?(?:arxiv|archive|publi|circulation|further)))"
_GONE = rf"(?:(?:withdrawn?|withdrew|retracted)\b{_FROM_ARXIV}|removed\sby\sarxiv(?:\sadmin\w*)?)"
_TAKE_BACK = (
    r"(?<!not\s)(?<!not\sto\s)\b"
    r"(?:withdr[ae]w(?:n|s|ing)?|retract(?:s|ed|ing)?|(?:withdrawal|retraction)\sof)"
)
_AUTHORS = r"\b(?:we|i|the\sauthors?)(?:\s(?!not\b)[\w']+){0,4}?"
_NO_OBJECT = (
    r"(?=\s?(?:$|[^\w\s])|\s(?:by|due|because|owing|for|as|since|after|following|pending|until|at|on|upon|in|to"
    r"|per|according|and|from|while|with|temporarily)\b)"
)
_NO_OTHER_SUBJECT = r"(?:(?!which|that)[^\s;]+\s){1,12}"
_OBJECT_ENDS = rf"\b(?!['’]s){_FROM_ARXIV}"

_ANYWHERE = "|".join(
    (
        rf"(?:{_AS_SUBJECT}this|{_CLAUSE}(?:the|our))\s{_PAPER}{_VERBS}\s{_GONE}",
        rf"{_TAKE_BACK}\sthis\s{_PAPER}{_OBJECT_ENDS}",
        rf"^\W*(?:{_PAPER}\s)?(?:withdrawn|retracted){_FROM_ARXIV}{_NO_OBJECT}",
    )
)
_IN_TITLE = rf"{_ANYWHERE}|[(\[]withdrawn[)\]]"
# A comment is about the paper, so it may leave out what an abstract about withdrawals would have to name.
_IN_COMMENT = "|".join(
    (
        _ANYWHERE,
        rf"(?:{_AS_SUBJECT}(?:the|our)\s{_PAPER}|{_CLAUSE}(?:{_PAPER}|this)|^it|^(?:has|was|needs?|to|should|must)){_VERBS}\s{_GONE}",
        rf"{_AS_SUBJECT}(?:this|the)\s{_PAPER}\s(?:has|is|contains)\s{_NO_OTHER_SUBJECT}and{_VERBS}\s{_GONE}",
        rf"(?:^|[.;:!*]\s?|(?<=[a-z]),\s)(?:(?!previously|formerly)\w+ly\s)?{_GONE}{_NO_OBJECT}",
        rf"^\W*(?:request|need|want|wish)\w*\sto\swithdraw{_FROM_ARXIV}{_NO_OBJECT}",
        rf"{_TAKE_BACK}\s(?:the|our|my)\s{_PAPER}{_OBJECT_ENDS}",
        rf"{_AUTHORS}\s(?:withdraw|withdrawing|withdrawn|retract)(?:\sit)?{_FROM_ARXIV}{_NO_OBJECT}",
        rf"^withdrawn\s{_PAPER}\W*$",
        r"^\W*withdrawal\b(?:\W*$|:|\s(?:requested|due|by|because)\b)",
    )
)
_VERSION_LABEL = re.compile(r"\bv(?:ersion )?(\d{1,3}):")


def is_withdrawn(title: str, abstract: str, comment: str) -> bool:
    """Only a statement about this paper counts, and not one about a part, a predecessor or its subject."""
    texts = ((title, _IN_TITLE), (abstract, _ANYWHERE), (_about_latest_version(comment.lower()), _IN_COMMENT))
    return "reinstated" not in comment and any(_says(text.lower(), pattern) for text, pattern in texts)


def _says(text: str, pattern: str) -> bool:
    # Few texts have these words, so the long patterns are seldom compiled or run.
    worth_reading = "withdr" in text or "retract" in text or "removed by" in text
    return worth_reading and re.search(pattern, " ".join(text.split())) is not None


def _about_latest_version(comment: str) -> str:
    """A comment may keep a history, such as `v2: withdrawn; v3: proof repaired`."""
    general, *history = _VERSION_LABEL.split(comment)
    _, latest = max(zip(map(int, history[::2]), history[1::2], strict=True), default=(0, ""))
    return f"{general}; {latest}" if general and latest else general or latest
