"""The text of a PDF."""

import re
import time
from contextlib import closing
from itertools import islice, takewhile

import pypdfium2 as pdfium
from pypdfium2 import raw

from sourcefold.model import SourceError
from sourcefold.reading.jobs import Extract, Job

# The rest of the time is for cleaning the text and handing it over.
_TIME_SHARE = 0.8
_TITLE_LINES = 12
# PDFium joins a word that is hyphenated at a line's end, and leaves this in the hyphen's place.
_BREAK = "\ufffe"
_BROKEN_WORD = re.compile(rf"\b(\w++){_BREAK}(?=(\w+))")
_NO_TITLE = re.compile(r"untitled|microsoft word|.*\.(?:pdf|dvi|docx?|tex|indd|qxd)$|\S*$", re.I)


def from_pdf(job: Job) -> Extract:
    try:
        with closing(pdfium.PdfDocument(job.body)) as document:
            return _read(document, job)
    except pdfium.PdfiumError as error:
        locked = error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
        reason = "the PDF is encrypted and needs a password" if locked else "the PDF is broken or incomplete"
        raise SourceError("invalid_response", reason) from None


def _read(document: pdfium.PdfDocument, job: Job) -> Extract:
    stop_at = time.monotonic() + (job.until - time.time()) * _TIME_SHARE
    title = document.get_metadata_value("Title").strip()
    texts: list[str] = []
    wanted = min(len(document), job.max_pdf_pages)
    while len(texts) < wanted and not (texts and time.monotonic() > stop_at):
        with closing(document[len(texts)]) as page, closing(page.get_textpage()) as characters:
            texts.append(characters.get_text_range())
            if len(texts) == 1 and _NO_TITLE.match(title):
                title = _largest_lines(characters, texts[0])
    text = "\n\n".join(filter(None, map(str.strip, texts)))
    if not text:
        raise SourceError("invalid_response", "the PDF has no text; it is probably a scan, which needs OCR")
    hurried = len(texts) < wanted
    shortfall = None
    if len(texts) < len(document):
        setting = "the timeout" if hurried else "`read.max_pdf_pages`"
        shortfall = f"cut after page {len(texts)} of {len(document)}; raise {setting} for more"
    return Extract(title=title, text=_rejoined(text), shortfall=shortfall, provisional=hurried, is_pdf=True)


def _rejoined(text: str) -> str:
    """A hyphen at a line's end stays only in a compound that has one elsewhere too."""
    if _BREAK not in text:
        return text
    compounds = set(re.findall(r"\b(\w++)-(?=(\w+))", text))
    return _BROKEN_WORD.sub(lambda word: word[1] + "-" * (word.groups() in compounds), text)


def _largest_lines(characters: pdfium.PdfTextPage, text: str) -> str:
    """The title as a reader would find it: the largest type near the top."""
    lines = []
    for line in islice(re.finditer(r"\S[^\r\n]{3,}", text), _TITLE_LINES):
        if not line[0].startswith("arXiv:"):
            lines.append((_type_size(characters, line.start()), line[0]))
    if not lines:
        return ""
    sizes = [size for size, _ in lines]
    first = sizes.index(max(sizes))
    largest = [line for _, line in takewhile(lambda each: each[0] == sizes[first], lines[first:])]
    return " ".join(largest) if len(largest) <= 3 else largest[0]


def _type_size(characters: pdfium.PdfTextPage, at: int) -> int:
    # Many producers set every font at size 1 and scale it.
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(characters, at, matrix)
    return round(float(raw.FPDFText_GetFontSize(characters, at) * abs(matrix.d)))
