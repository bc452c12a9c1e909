"""Chosen results as a file to download."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from starlette.responses import Response

from sourcefold.formats.citations import to_bibtex, to_ris
from sourcefold.formats.spreadsheet import to_csv
from sourcefold.model import UsageError, Work, unknown_name


class _Format(NamedTuple):
    write: Callable[[Sequence[Work]], str]
    suffix: str
    media_type: str
    encoding: str = "utf-8"


_FORMATS = {
    "bibtex": _Format(to_bibtex, "bib", "application/x-bibtex"),
    "ris": _Format(to_ris, "ris", "application/x-research-info-systems"),
    # Without a byte-order mark, Excel garbles every accent.
    "csv": _Format(to_csv, "csv", "text/csv", "utf-8-sig"),
}


def download(works: Sequence[Work], format_name: str) -> Response:
    if not (chosen := _FORMATS.get(format_name)):
        raise UsageError(unknown_name("format", format_name, _FORMATS))
    return Response(
        chosen.write(works).encode(chosen.encoding, "replace"),
        headers={"Content-Disposition": f'attachment; filename="sourcefold.{chosen.suffix}"'},
        media_type=f"{chosen.media_type}; charset=utf-8",
    )
