"""Serves the live page, to this computer only. Nothing can be sent to the car through it."""

from __future__ import annotations

import json
import math
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files

from drive_stack.errors import InputError

HOST = "127.0.0.1"
WATCHED_S = 2.0  # Nothing is drawn for a page that has not asked for this long.

_OWN, _REPORT = files(__package__), files("drive_stack.evaluation.report") / "web"
_FILES = {
    "/": ("text/html", [_OWN / "live.html"]),
    "/live.css": ("text/css", [_REPORT / "theme.css", _REPORT / "view.css"]),
    "/live.js": ("text/javascript", [_REPORT / "view.js", _OWN / "live.js"]),
}


class Page(ThreadingHTTPServer):
    def __init__(self, port: int) -> None:
        try:
            super().__init__((HOST, port), _Request)
        except OSError as error:
            raise InputError(f"page_port {port}: {error.strerror}; give another, or 0") from None
        self.url = f"http://{HOST}:{self.server_port}/"
        self.documents: dict[str, object] = {"/now": None, "/scenery": None}
        self.asked_at = -math.inf
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @property
    def watched(self) -> bool:
        return time.monotonic() - self.asked_at < WATCHED_S


class _Request(BaseHTTPRequestHandler):
    server: Page

    def handle(self) -> None:
        with suppress(ConnectionError):  # A tab was closed.
            super().handle()

    def do_GET(self) -> None:
        # A web site that points its own name at this computer must not learn where the car is.
        if self.headers.get("Host", "").partition(":")[0] not in (HOST, "localhost"):
            self.send_error(HTTPStatus.FORBIDDEN)
        elif self.path in self.server.documents:
            self.server.asked_at = time.monotonic()
            document = json.dumps(self.server.documents[self.path], default=vars)
            self._send("application/json", document.encode())
        elif self.path in _FILES:
            kind, parts = _FILES[self.path]
            self._send(kind, b"\n".join(part.read_bytes() for part in parts))
        else:
            self.send_error(HTTPStatus.NOT_FOUND)

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is for what the car says."""

    def _send(self, kind: str, body: bytes) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)
