"""Chrome and Chromium."""

import asyncio
import os
import sys
from time import monotonic
from urllib.parse import unquote, urlsplit

from sourcefold.model import SourceError
from sourcefold.net.browser.devtools import DevTools, Message, launch
from sourcefold.net.browser.process import IS_PARSED, Job, not_loaded, rendered, stopped
from sourcefold.source import Response

_FLAGS = (
    "--headless",
    "--no-startup-window",
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-gpu",
    "--disable-quic",
    "--disable-extensions",
    "--disable-default-apps",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--disable-breakpad",
    "--disable-features=AutofillServerCommunication,OptimizationHints,Translate,MediaRouter",
    "--password-store=basic",
    "--use-mock-keychain",
    "--blink-settings=imagesEnabled=false",
    # Chrome calls Google in spite of the flags above. So its own traffic goes to a proxy that
    # cannot be found, and the page gets a context with a route of its own.
    "--proxy-server=http://nowhere.invalid",
    "--host-resolver-rules=MAP nowhere.invalid ~NOTFOUND",
)
_POLL_SECONDS = 0.05
_SNAPSHOT = "[location.href, document.documentElement.outerHTML]"


async def load(job: Job) -> Response:
    flags = [*_FLAGS, f"--user-data-dir={job.folder}"]
    if job.user_agent:
        flags.append(f"--user-agent={job.user_agent}")
    if sys.platform != "win32" and os.geteuid() == 0:
        # Chrome will not start as root with its sandbox on.
        flags.append("--no-sandbox")
    route = _route(job.proxy)
    async with launch(job, flags) as tools:
        try:
            context = await tools.call("Target.createBrowserContext", **route)
            tab = await tools.call(
                "Target.createTarget", url="about:blank", browserContextId=context["browserContextId"]
            )
            session = await tools.call("Target.attachToTarget", targetId=tab["targetId"], flatten=True)
            tools.session = session["sessionId"]
        except KeyError:
            raise stopped(job) from None
        return await _Tab(job, tools, frame=tab["targetId"]).load()


def _route(proxy: str | None) -> dict[str, str]:
    if not proxy:
        return {"proxyServer": "direct://"}
    parts = urlsplit(proxy)
    # Chrome's `socks5` leaves names to the proxy, as `socks5h` does elsewhere.
    scheme = {"socks5h": "socks5", "socks4a": "socks4"}.get(parts.scheme, parts.scheme)
    if parts.username and scheme.startswith("socks"):
        advice = "Chrome cannot sign in to a SOCKS proxy; use an HTTP proxy or another browser"
        raise SourceError("network", advice, transient=False)
    return {"proxyServer": f"{scheme}://{parts.netloc.rpartition('@')[2]}", "proxyBypassList": "<-loopback>"}


class _Tab:
    def __init__(self, job: Job, tools: DevTools, frame: str) -> None:
        self._job = job
        self._tools = tools
        self._frame = frame
        self._proxy = urlsplit(job.proxy or "")
        self._signed_in: set[str] = set()
        # Of the latest navigation: a script may send the tab on to another page.
        self._request = ""
        self._response: Message = {}
        self._error = ""
        tools.on_event = self._on_event

    async def load(self) -> Response:
        job, tools = self._job, self._tools
        await tools.call("Network.enable")
        await tools.call("Fetch.enable", handleAuthRequests=True)
        navigation = await tools.call("Page.navigate", url=job.url)
        self._error = self._error or navigation.get("errorText", "")
        while True:
            status, headers = self._response.get("status", 0), self._response.get("headers", {})
            if status >= 400:
                return rendered("", status, self._response["url"], headers)
            if self._error:
                raise not_loaded(job, self._error.removeprefix("net::"))
            ready = job.is_ready if monotonic() < job.wait_until else IS_PARSED
            # This fails while one page gives way to the next.
            reply = await tools.call(
                "Runtime.evaluate", expression=f"{ready} && {_SNAPSHOT}", returnByValue=True
            )
            snapshot = reply.get("result", {}).get("value")
            if snapshot and not self._error and 0 < (status := self._response.get("status", 0)) < 400:
                return rendered(snapshot[1], status, snapshot[0], headers)
            await asyncio.sleep(_POLL_SECONDS)

    def _on_event(self, method: str, event: Message) -> None:
        request = event.get("requestId", "")
        match method:
            case "Fetch.requestPaused":
                self._tools.send("Fetch.continueRequest", requestId=request)
            case "Fetch.authRequired":
                answer = self._credentials(request, event["authChallenge"].get("source"))
                self._tools.send("Fetch.continueWithAuth", requestId=request, authChallengeResponse=answer)
            case "Network.requestWillBeSent":
                if event.get("type") == "Document" and event.get("frameId") == self._frame:
                    self._request = request
            case "Network.responseReceived" if request == self._request:
                self._response = event["response"]
            case "Network.loadingFailed" if request == self._request and not event.get("canceled"):
                self._error = event["errorText"]
            case "Inspector.targetCrashed":
                raise stopped(self._job)

    def _credentials(self, request: str, asker: str | None) -> Message:
        """The reply to a request for a password. Only the proxy is given one, and only once."""
        if asker != "Proxy" or not self._proxy.username or request in self._signed_in:
            return {"response": "CancelAuth"}
        self._signed_in.add(request)
        return {
            "response": "ProvideCredentials",
            "username": unquote(self._proxy.username),
            "password": unquote(self._proxy.password or ""),
        }
