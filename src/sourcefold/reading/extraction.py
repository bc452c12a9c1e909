"""From a body of any kind to clean text. This runs in a worker process."""

import re

from msgspec.structs import replace
from w3lib.encoding import html_to_unicode

from sourcefold.model import SourceError
from sourcefold.reading.jats import from_jats, is_jats
from sourcefold.reading.jobs import Extract, Job
from sourcefold.reading.markup import from_html
from sourcefold.reading.page_lines import without_page_lines
from sourcefold.text.cleaning import shorten, tidy, visible

_MAX_TITLE = 300
_TEXT_TYPE = re.compile(r"text/.*|.*(?:json|xml|yaml|toml|javascript|x-sh|x-tex|x-bibtex)")
# Servers give these to whatever they do not know, and "PDF" links often lead to a login page.
_UNSURE_TYPE = re.compile(r"|.*(?:octet-stream|download|unknown|pdf)")
_HTML_START = re.compile(
    r"\s*+(?:<\?xml[^>]*+>\s*+|<!--.*?-->\s*+)*+"
    r"<(?:!doctype html|html|head|body|meta|title|div|p|h1|article)\b",
    re.I | re.S,
)


def extract(job: Job) -> Extract:
    found = _by_kind(job)
    # A bare carriage return would let a page overwrite a terminal's line.
    text = visible("\n".join(found.text.splitlines())).strip("\n").rstrip()
    if not found.is_pdf:
        text = without_page_lines(text)
    if text.count("\ufffd") > len(text) / 5:
        raise SourceError("invalid_response", "the text is garbled: the site declares the wrong encoding")
    if len(text) > job.max_chars:
        shortfall = f"cut at {job.max_chars:,} characters; raise `read.max_chars` for more"
        found, text = replace(found, shortfall=shortfall), shorten(text, job.max_chars)
    return replace(found, title=shorten(tidy(found.title), _MAX_TITLE, "…"), text=text)


def _by_kind(job: Job) -> Extract:
    media_type = job.content_type.partition(";")[0].strip().lower()
    unsure = _UNSURE_TYPE.fullmatch(media_type)
    if job.body.startswith(b"%PDF-") or (unsure and b"%PDF-" in job.body[:1024]):
        from sourcefold.reading.pdf.document import from_pdf

        return from_pdf(job)
    if unsure or _TEXT_TYPE.fullmatch(media_type):
        _, text = html_to_unicode(job.content_type, job.body)
        if is_jats(text):
            return from_jats(job.body)
        if "html" in media_type and text.count("\0", 0, 4096) < 8:
            return from_html(text, job)
        if "\0" not in text[:4096]:
            is_html = (unsure or "xml" in media_type) and _HTML_START.match(text[:4096])
            return from_html(text, job) if is_html else Extract(text=text)
    named = f" ({media_type})" if re.fullmatch(r"[a-z]{1,12}/[a-z0-9.+-]{1,80}", media_type) else ""
    raise SourceError(
        "invalid_response", f"this is a binary file{named}; only HTML, PDF and text can be read"
    )
