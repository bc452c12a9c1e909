"""A PDF as Markdown, page by page."""

import re
import time
from contextlib import closing
from itertools import islice

import pypdfium2 as pdfium
from pypdfium2 import raw

from sourcefold.model import SourceError
from sourcefold.reading.jobs import Extract, Job
from sourcefold.reading.page_lines import page_line, without_page_lines
from sourcefold.reading.pdf import metadata
from sourcefold.reading.pdf.blocks import Block, Body, as_listing, as_prose, blocks_of, body_of, is_listing
from sourcefold.reading.pdf.headings import Bookmark, mark_headings
from sourcefold.reading.pdf.hyphens import BREAK, rejoined
from sourcefold.reading.pdf.lines import Line, lines_of
from sourcefold.reading.pdf.margins import without_line_numbers, without_running_lines
from sourcefold.reading.pdf.runs import runs_of

# The rest of the time is for finding the structure and handing the text over.
_TIME_SHARE = 0.6
_MOST_BOOKMARKS = 3000
_BLOCK_MARK = re.compile(r"^(?=#+(?: |$)|```|~~~|\$\$|>)", re.M)
# What PDFium makes of such a font: dingbats, or characters for private use.
_NO_LETTER = re.compile("[\\u2460-\\u27bf\\ue000-\\uf8ff]")
_WORD_PROCESSOR = re.compile(r"\bWord\b|Office|Skia|Google Docs")
_END_OF_PAGE = "\f"
_WORD_OVER_PAGES = re.compile(rf"(?<=[^\W\d]{{2}})-{_END_OF_PAGE}([a-zß-ÿ]\S*+) ?")


def from_pdf(job: Job) -> Extract:
    try:
        with closing(pdfium.PdfDocument(job.body)) as document:
            return _read(document, job)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        reason = "the PDF is encrypted and needs a password" if locked else "the PDF is broken or incomplete"
        raise SourceError("invalid_response", reason) from None


def _read(document: pdfium.PdfDocument, job: Job) -> Extract:
    pages, hurried = _pages(document, job)
    if not any(pages):
        raise SourceError("invalid_response", "the PDF has no text; it is probably a scan, which needs OCR")
    pages = without_line_numbers(pages)
    body = body_of(pages)
    title = metadata.title_of(document.get_metadata_value("Title"), next(filter(None, pages)), body)
    described = metadata.described(document.get_metadata_value, title, pages[0])
    pages = without_running_lines(pages, body.size)
    mark_headings(pages, body, _bookmarks(document), title)
    texts = _texts(
        pages, body, is_typeset=not _WORD_PROCESSOR.search(document.get_metadata_value("Producer"))
    )
    text = "\n\n".join(
        f"{page_line(at + 1, document.get_page_label(at))}\n{each}".rstrip() for at, each in enumerate(texts)
    )
    if 2 * len(_NO_LETTER.findall(text)) > len(text):
        raise SourceError(
            "invalid_response", "the PDF's fonts do not say what their letters are, so it needs OCR"
        )
    shortfall = None
    if len(pages) < len(document):
        setting = "the timeout" if hurried else "`read.max_pdf_pages`"
        shortfall = f"cut after page {len(pages)} of {len(document)}; raise {setting} for more"
    return Extract(
        title=title, text=text, described=described, shortfall=shortfall, provisional=hurried, is_pdf=True
    )


def _pages(document: pdfium.PdfDocument, job: Job) -> tuple[list[list[Line]], bool]:
    """The lines of each page, and whether time ran out."""
    stop_at = time.monotonic() + (job.until - time.time()) * _TIME_SHARE
    pages: list[list[Line]] = []
    for at in range(min(len(document), job.max_pdf_pages)):
        if pages and time.monotonic() > stop_at:
            return pages, True
        with closing(document[at]) as page, closing(page.get_textpage()) as characters:
            pages.append(lines_of(runs_of(characters)))
    return pages, False


def _bookmarks(document: pdfium.PdfDocument) -> list[Bookmark]:
    return [
        Bookmark(page, each.level, each.get_title())
        for each in islice(document.get_toc(), _MOST_BOOKMARKS)
        if (place := each.get_dest()) and (page := place.get_index()) is not None
    ]


def _texts(pages: list[list[Line]], body: Body, *, is_typeset: bool) -> list[str]:
    """A word that is broken over two pages goes on the first."""
    text = _END_OF_PAGE.join(
        "\n\n".join(_written(block, body) for block in blocks_of(page, body)) for page in pages
    )
    text = rejoined(_WORD_OVER_PAGES.sub(rf"{BREAK}\1{_END_OF_PAGE}", text), is_typeset=is_typeset)
    return [without_page_lines(each.lstrip("\n")) for each in text.split(_END_OF_PAGE)]


def _written(block: Block, body: Body) -> str:
    if level := block[0].heading:
        return f"{'#' * level} {block[0].text}"
    return as_listing(block, body) if is_listing(block, body) else _BLOCK_MARK.sub(r"\\", as_prose(block))
