"""Where a document is parsed. lxml releases the GIL, so on a thread that overlaps with the downloads."""

from collections.abc import Awaitable, Callable
from typing import Any

from sourcefold.model import SourceError
from sourcefold.runtime.tasks import in_thread
from sourcefold.source import Document, Response

# Up to this size, parsing takes less time than waking a thread.
_TINY_BYTES = 32 * 1024
# A larger document gets a thread of its own, so that the others do not queue behind it.
_QUICK_BYTES = 512 * 1024


async def parse_document(
    document: Document, response: Response, run_quick: Callable[..., Awaitable[Any]] = in_thread
) -> Any:
    try:
        if (size := len(response.body)) <= _TINY_BYTES:
            return document.parse(response)
        return await (run_quick if size <= _QUICK_BYTES else in_thread)(document.parse, response)
    except SourceError:
        if document.parse_leniently is None:
            raise
    return await in_thread(document.parse_leniently, response)
