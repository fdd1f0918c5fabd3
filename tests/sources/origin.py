"""A real HTTP server on loopback whose answers a test writes, faults included."""

import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPMessage
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from secrets import token_hex
from urllib.parse import urlsplit


@dataclass
class Asked:
    target: str
    headers: HTTPMessage
    status: int | None = None


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.asked = Asked(self.path, self.headers)
        self.server.asked.append(self.asked)
        with suppress(ConnectionError):
            self.server.pages.get(urlsplit(self.path).path, lambda exchange: exchange.reply(b"", 404))(self)

    def reply(self, body, status=200, **headers):
        """Header names are written with underscores. A header of None is left out."""
        self.asked.status = status
        self.send_response_only(status)
        for name, value in ({"content_length": len(body), "date": self.date_time_string()} | headers).items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def hang(self):
        """Stays silent until the other side hangs up."""
        self.rfile.read(1)
        self.close_connection = True
        self.server.hung_up.set()


class Origin(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Exchange)
        self.address = f"127.0.0.1:{self.server_port}"
        self.pages, self.asked, self.hung_up = {}, [], threading.Event()

    def handle_error(self, *_):
        """Clients that hang up are part of the tests."""

    def add(self, page, name=None):
        """Has `page(exchange)` answer under /img/, and returns its name there."""
        name = name or f"{token_hex(4)}.png"
        self.pages[f"/img/{name}"] = page
        return name

    def file(self, body, name=None, **headers):
        """Serves a file, with a 304 for a request that repeats its validator."""

        def page(exchange):
            repeated = exchange.headers["if-none-match"] or exchange.headers["if-modified-since"]
            if repeated and repeated in (headers.get("etag"), headers.get("last_modified")):
                exchange.reply(b"", 304, content_length=None)
            else:
                exchange.reply(body, **headers)

        return self.add(page, name)

    def requests(self, name):
        return [asked for asked in self.asked if urlsplit(asked.target).path == f"/img/{name}"]

    def statuses(self, name):
        return [asked.status for asked in self.requests(name)]


@contextmanager
def running_origin():
    with Origin() as origin:
        threading.Thread(target=origin.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield origin
        finally:
            origin.shutdown()
