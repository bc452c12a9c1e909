"""Lightpanda and Moli, whose `fetch` command prints one rendered page as JSON."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from subprocess import PIPE
from urllib.parse import urlsplit

from msgspec import Struct, ValidationError, convert

from sourcefold.net.browser.process import Job, not_loaded, rendered, running, stopped, too_large, too_slow
from sourcefold.source import Response, SourceError
from sourcefold.source.http import unexpected

_LOG = "stderr.log"
# Lightpanda shows a page of its own when it cannot load ours, and would go on waiting there.
_LIGHTPANDA_FAILED = "document.querySelector('body > h1')?.textContent == 'Navigation failed'"


class _Header(Struct):
    name: str
    value: str


class _LightpandaPage(Struct):
    url: str
    http_status: int
    content: str | None = None
    headers: list[_Header] = []
    error: str | None = None


class _MoliPage(Struct):
    final_url: str
    status: int
    html: str


async def lightpanda(job: Job) -> Response:
    arguments = ["--dump", "html", "--json", "--wait-ms", str(job.wait_ms)]
    arguments += ["--wait-script", f"{job.is_ready} || {_LIGHTPANDA_FAILED}"]
    # It refuses to start under another browser's name.
    if job.user_agent and "mozilla" not in job.user_agent.lower():
        arguments += ["--user-agent", job.user_agent]
    variables = {"LIGHTPANDA_DISABLE_TELEMETRY": "true", "XDG_DATA_HOME": job.folder}
    if job.proxy:
        # Other users can read a command line, and the URL may hold a password.
        variables["all_proxy"] = job.proxy
    if not (page := await _fetch(job, arguments, variables, _LightpandaPage)):
        raise stopped(job)
    if not page.http_status or page.content is None:
        if reason := re.search(r"<p>Reason: (\w+)", page.content or ""):
            raise not_loaded(job, reason[1])
        raise too_slow() if page.error == "Timeout" else not_loaded(job, page.error or "")
    return rendered(
        page.content, page.http_status, page.url, {each.name: each.value for each in page.headers}
    )


async def moli(job: Job) -> Response:
    arguments = ["--dump", "json", "--wait-until", "load", "--wait-selector", job.wait_for]
    arguments += ["--timeout", str(job.wait_ms)]
    if job.user_agent:
        arguments += ["--user-agent", job.user_agent]
    if job.proxy and urlsplit(job.proxy).username:
        # Moli takes a proxy on its command line, which other users can read.
        advice = "Moli would show the proxy's password to other users; set `browser` to another browser"
        raise SourceError("network", advice, transient=False)
    if job.proxy:
        arguments += ["--http-proxy", job.proxy]
    if page := await _fetch(job, arguments, {}, _MoliPage):
        return rendered(page.html, page.status, page.final_url, {})
    # After any failure Moli prints no page, and only its log says why.
    log = Path(job.folder, _LOG).read_text("utf-8", "replace")  # noqa: ASYNC240
    if status := re.search(r"` returned ([45]\d\d) ", log):
        return rendered("", int(status[1]), job.url, {})
    if "failed while waiting for selector" in log:
        raise unexpected("the page expected")
    if "failed to fetch" in log:
        raise too_slow() if job.wait_ms == 1 else not_loaded(job)
    raise stopped(job)


async def _fetch[T](job: Job, arguments: list[str], variables: Mapping[str, str], shape: type[T]) -> T | None:
    command = [job.executable, "fetch", *arguments, job.url]
    output = bytearray()
    with Path(job.folder, _LOG).open("wb") as log:  # noqa: ASYNC230
        async with running(job, command, variables, stdout=PIPE, stderr=log) as process:
            assert process.stdout
            while chunk := await process.stdout.read(2**16):
                output += chunk
                if len(output) > job.max_output:
                    raise too_large(job)
    try:
        # Unlike msgspec's, this decoder takes the half characters that a script can leave in a page.
        return convert(json.loads(output.decode(errors="replace")), shape)
    except ValueError, ValidationError:
        return None
