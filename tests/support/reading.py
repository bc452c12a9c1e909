"""Pages, PDFs, stub names and proxies for the tests of reading. Everything stays on loopback."""

import select
import socket
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit

from sourcefold import Client
from sourcefold.model import Work
from support.server import Reply

SENTENCE = "The river rose through the night, and by morning the lower town had moved to the hill."
# As TeX writes one: without a name or Unicode values. All its letters are as wide.
_BITMAP_FONT = (
    "<</Type/Font/Subtype/Type3/FontBBox[0 0 500 700]/FontMatrix[.001 0 0 .001 0 0]/CharProcs<<>>"
    f"/FirstChar 0/LastChar 127/Widths[{'500 ' * 128}]>>"
)
OPEN = {"read": {"allow_private": True}}


def client(private=True, read=(), **config):
    return Client({"read": {"allow_private": private, **dict(read)}, **config})


def markup(text=SENTENCE, title="The flood", head=""):
    return (
        f"<!doctype html><html><head>{head}<title>{title}</title></head><body>"
        f"<nav><a href='/'>Home</a> <a href='/a'>About us</a></nav><article><p>{text}</p></article>"
        "<footer>All rights reserved</footer></body></html>"
    )


def typed(body, content_type="text/html", **options):
    return Reply(body, headers={"Content-Type": content_type}, **options)


def article(text=SENTENCE, title="The flood", head="", **options):
    return typed(markup(text, title, head), **options)


def redirect(url):
    return Reply(status=302, headers={"Location": url})


def work(url, **fields):
    return Work(**{"id": "w", "title": "A result", "url": url, "snippet": "The snippet.", **fields})


def fill(reading_client, works, timeout=20):
    async def run(own):
        return await own.engine.fill(works, own.engine.deadline(timeout))

    return reading_client.call(run)


def pdf(*pages, trailer=""):
    """Each page is a list of lines, or of (size, line)."""
    streams = []
    for lines in pages:
        sized = [line if isinstance(line, tuple) else (10, line) for line in lines]
        shown = "".join(f"/F {size} Tf 0 -{size + 3} Td ({line}) Tj " for size, line in sized)
        streams.append(f"BT 50 740 Td {shown}ET")
    return drawn_pdf(streams, trailer=trailer)


def drawn_pdf(streams, catalog="", trailer="", objects=""):
    """A page for each stream of operators. PDFium rebuilds the missing cross-references."""
    kids = " ".join(f"{4 + 2 * at} 0 R" for at in range(len(streams)))
    fonts = {"F": "Helvetica", "B": "Helvetica-Bold", "C": "Courier", "S": "CMSY10", "M": "CMMI10"}
    own = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Count {len(streams)}/Kids[{kids}]>>",
        "<<"
        + "".join(f"/{key}<</Type/Font/Subtype/Type1/BaseFont/{name}>>" for key, name in fonts.items())
        + f"/T{_BITMAP_FONT}>>",
    ]
    for stream in streams:
        own += [
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font 3 0 R>>"
            f"/Contents {len(own) + 2} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(own, 1))
    return f"%PDF-1.4\n{body}{objects}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n".encode()


class Proxy(ThreadingTCPServer):
    """An HTTP and SOCKS5 proxy that finds hosts with `resolve`. `asked` lists (method, host)."""

    daemon_threads = True
    block_on_close = False

    def __init__(self, resolve, tunnels=True):
        super().__init__(("127.0.0.1", 0), _ProxyHandler)
        self.address = f"127.0.0.1:{self.server_address[1]}"
        self.resolve, self.tunnels, self.asked = resolve, tunnels, []
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _ProxyHandler(StreamRequestHandler):
    def handle(self):
        with suppress(OSError):
            (self._socks if self.rfile.peek(1)[:1] == b"\5" else self._http)()

    def _socks(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\5\0")
        by_name = self.rfile.read(4)[3] == 3
        raw = self.rfile.read(self.rfile.read(1)[0] if by_name else 4)
        host, port = raw.decode() if by_name else socket.inet_ntoa(raw), int.from_bytes(self.rfile.read(2))
        self._relay("SOCKS", host, port, answer=b"\5\0\0\1" + bytes(6))

    def _http(self):
        head = b"".join(iter(self.rfile.readline, b"\r\n")) + b"\r\n"
        method, target, _ = head.decode().split(maxsplit=2)
        parts = urlsplit(f"//{target}" if method == "CONNECT" else target)
        if method != "CONNECT":
            self._relay(method, parts.hostname, parts.port, forward=head)
        elif self.server.tunnels:
            self._relay(method, parts.hostname, parts.port, answer=b"HTTP/1.1 200 OK\r\n\r\n")
        else:
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")

    def _relay(self, method, host, port, answer=b"", forward=b""):
        self.server.asked.append((method, host))
        with socket.create_connection((self.server.resolve(host), port)) as far:
            self.wfile.write(answer)
            far.sendall(forward)
            while True:
                for ready in select.select([far, self.connection], [], [])[0]:
                    if not (data := ready.recv(65536)):
                        return
                    (self.connection if ready is far else far).sendall(data)
