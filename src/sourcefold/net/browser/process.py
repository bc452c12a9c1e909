"""One run of a browser: what it is asked, and a process that leaves nothing behind."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from time import monotonic
from typing import Any

from msgspec import Struct

from sourcefold.model import SourceError
from sourcefold.source import Response

# A browser runs strangers' scripts, so it gets only what it needs to start, and never a key.
_INHERITED = frozenset(
    """
    PATH HOME USER LOGNAME LANG LC_ALL TZ LD_LIBRARY_PATH SSL_CERT_FILE SSL_CERT_DIR FONTCONFIG_FILE
    FONTCONFIG_PATH CHROME_DEVEL_SANDBOX XDG_RUNTIME_DIR SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT
    USERPROFILE APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86)
    """.split()  # noqa: SIM905
)
IS_PARSED = "document.readyState != 'loading'"


class Job(Struct, frozen=True, kw_only=True):
    executable: str
    folder: str
    """Temporary: for the profile, and all else that the browser writes."""
    url: str
    wait_for: str
    wait_until: float
    """On the monotonic clock: when to take the page as it is, though `wait_for` has not matched."""
    proxy: str | None
    user_agent: str | None
    max_bytes: int

    @property
    def wait_ms(self) -> int:
        return max(1, int((self.wait_until - monotonic()) * 1000))

    @property
    def is_ready(self) -> str:
        """JavaScript: whether the page is whole and `wait_for` matches."""
        return f"({IS_PARSED} && !!document.querySelector({json.dumps(self.wait_for)}))"

    @property
    def max_output(self) -> int:
        """The most that a page of `max_bytes` takes as JSON, with the fields around it."""
        return 6 * self.max_bytes + 2**20


@asynccontextmanager
async def running(
    job: Job, command: Sequence[str], variables: Mapping[str, str], **options: Any
) -> AsyncIterator[asyncio.subprocess.Process]:
    """Start `command`; on the way out, kill it and its children."""
    environment = {name: value for name, value in os.environ.items() if name.upper() in _INHERITED}
    environment |= dict.fromkeys(("TMP", "TEMP", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"), job.folder)
    # Relative, because Chrome puts a socket there and dies if its path is over 107 bytes.
    environment["TMPDIR"] = "."
    options = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL) | options
    try:
        process = await asyncio.create_subprocess_exec(
            *command,
            env={**environment, **variables},
            cwd=job.folder,
            start_new_session=True,
            **options,
        )
    except OSError:
        raise stopped(job) from None
    try:
        yield process
    finally:
        _kill_tree(process.pid)
        await process.communicate()


def _kill_tree(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        # macOS refuses to signal a group of which only a zombie is left.
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)


def rendered(html: str, status: int, url: str, headers: Mapping[str, str]) -> Response:
    # The other headers describe the server's original body, not the rendered page.
    kept = {name.lower(): value for name, value in headers.items() if name.lower() == "retry-after"}
    return Response(
        # The byte order mark overrides a `<meta charset>` that held before the browser decoded the page.
        body=html.encode("utf-8-sig", "replace"),
        status=status,
        headers={"content-type": "text/html; charset=utf-8", **kept},
        url=url,
    )


def stopped(job: Job) -> SourceError:
    return SourceError(
        "unavailable",
        f"the browser {job.executable} stopped without a page; check that it runs, or choose another",
        transient=False,
    )


def not_loaded(job: Job, code: str = "") -> SourceError:
    """`code` is the browser's name for the fault. Its prose is never used: it can quote the proxy's URL."""
    reason = f" ({code})" if code.isidentifier() else ""
    suspects = "the proxy and the connection" if job.proxy else "the connection"
    return SourceError("network", f"the browser could not load the page{reason}; check {suspects}")


def too_slow() -> SourceError:
    return SourceError("timeout", "the browser did not finish the page in time; allow a longer timeout")


def too_large(job: Job) -> SourceError:
    return SourceError("too_large", f"the page is over {job.max_bytes} bytes; raise `max_response_bytes`")
