"""A reverse proxy that serves a port under a sub-path, and nothing outside it."""

import re
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress


@contextmanager
def sub_path_proxy(port, prefix):
    request_line = re.compile(rb"^(GET|POST|DELETE) (?:%b(/\S*)|\S+) HTTP" % prefix.encode())

    def strip_prefix(data):
        return request_line.sub(
            lambda found: b"%b %b HTTP" % (found[1], found[2] or b"/outside-the-prefix"), data
        )

    def pump(source, sink, rewrite):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(rewrite(data))
            sink.shutdown(socket.SHUT_WR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as upstream:
                threading.Thread(
                    target=pump, args=(self.request, upstream, strip_prefix), daemon=True
                ).start()
                pump(upstream, self.request, bytes)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_address[1]}{prefix}"
        finally:
            proxy.shutdown()
