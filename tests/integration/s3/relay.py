"""Stands between Faro and the S3 server, and does to each request what a test says."""

import contextlib
import http.client
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

CUT = "cut"  # The request works, and its reply is cut short.
ERRORS = {403: "AccessDenied", 500: "InternalError", 503: "SlowDown"}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fate = self.server.decide(self.command, self.path)
        if fate in ERRORS:
            content = f"<Error><Code>{ERRORS[fate]}</Code></Error>".encode()
            self.reply(fate, [("Content-Length", len(content))], content)
            return
        with contextlib.closing(http.client.HTTPConnection(self.server.target)) as link:
            link.request(self.command, self.path, body, self.headers)
            reply = link.getresponse()
            content = reply.read()
        headers = dict(reply.getheaders())
        if headers.pop("Transfer-Encoding", None):
            headers["Content-Length"] = len(content)
        self.close_connection = fate == CUT
        if fate != CUT:
            self.reply(reply.status, headers.items(), content)
        elif content:
            self.reply(reply.status, headers.items(), content[: len(content) // 2])

    def reply(self, status, headers, content):
        self.send_response_only(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else content)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = relay


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_):
        """Clients are killed in mid-request."""


@contextlib.contextmanager
def relay(endpoint, decide):
    """Yields its own endpoint. `decide` takes a method and a path, and gives CUT, an error or None."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.target, server.decide = urlsplit(endpoint).netloc, decide
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
