"""A process that extracts text: jobs come on stdin, and it ends when stdin does."""

import os
import signal
import sys
import time
from contextlib import suppress

from sourcefold.model import Failure, SourceError
from sourcefold.reading.extraction import extract
from sourcefold.reading.jobs import Extract, Job, Unreadable, receive, send

_MAX_MEMORY = 2 * 2**30


def main() -> None:
    # Whatever a library prints must not get among the answers.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(ImportError, ValueError, OSError):  # Not every system has this limit.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY, _MAX_MEMORY))
    with suppress(EOFError):
        while True:
            job = receive(sys.stdin.buffer, Job)
            # The parent kills us at the deadline, unless it was killed itself.
            _die_in(max(0, int(job.until - time.time())) + 3)
            send(answers, _answer(job))
            _die_in(0)


def _answer(job: Job) -> Extract | Unreadable:
    try:
        return extract(job)
    except SourceError as error:
        return Unreadable(error.failure)
    except MemoryError, RecursionError:
        return Unreadable(Failure("too_large", "the document is too large or too deeply nested to read"))


def _die_in(seconds: int) -> None:
    if sys.platform != "win32":
        signal.alarm(seconds)


if __name__ == "__main__":
    main()
